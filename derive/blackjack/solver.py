"""Certified thresholds and chances. ``players`` counts everyone at the table."""

from flint import fmpq

from derive import inputs, limits
from derive.blackjack import equation, first_seat, seats_closed, seats_series
from derive.certified import (
    Certified,
    Enclosure,
    bits_for,
    certify,
    certify_patiently,
    enclosure,
    proper_chance,
    proved,
)
from derive.digits import brief
from derive.errors import InputError, Undecided
from derive.exact import to_fmpq
from derive.inputs import Amount, quote


def threshold(*, players: int = 2, digits: int = 30) -> Certified:
    """The total that the first player should pass before standing.

    It is the root of g(a)^n = integral of g^n over [a, 1], where n = players - 1 and g(a) is the
    chance of going bust while trying to beat a.

    >>> print(threshold(players=2, digits=20))
    0.57055652829519647683
    """
    players, digits = _table(players, digits)

    def enclose(bits: int) -> list[Enclosure]:
        _check_cost(players, digits, threshold_seconds(players, bits))
        return [enclosure(equation.enclose(players - 1, bits))]

    return certify_patiently(enclose, digits)[0]


def win_chance(*, players: int = 2, threshold: Amount | Certified, digits: int = 30) -> Certified:
    """The first seat's chance if it draws until past ``threshold``, and the rest play their best.

    With a certified threshold, the chance has as many of the ``digits`` as that proves.

    >>> print(win_chance(players=3, threshold=0, digits=10))
    0.1648664410
    """
    players, digits = _table(players, digits)
    if isinstance(threshold, Certified):
        low = to_fmpq(threshold.lower)
        high = to_fmpq(threshold.upper)
    else:
        low = high = inputs.amount("threshold", threshold)
    if high < 0 or low > 1:
        raise InputError("threshold", f"must lie between 0 and 1, not {quote(threshold)}.")
    if low < 0 or high > 1:
        raise Undecided("threshold", "is not proved to lie between 0 and 1. Ask for more digits.")

    def enclose(total: fmpq, bits: int) -> Enclosure:
        n = players - 1
        if total == 1 or (n == 0 and total == 0):  # a certain bust, or a lone player's single draw
            return 1 - total, 1 - total
        way_out = "Ask for fewer digits or fewer players, or raise the threshold."
        _check_cost(players, digits, first_seat.seconds(n, total, bits), way_out)
        return proper_chance(enclosure(first_seat.enclose(n, total, bits)))

    if low == high:
        return certify_patiently(lambda bits: [enclose(low, bits)], digits)[0]
    ends = [end for total in (low, high) for end in enclose(total, bits_for(digits))]
    bulge = first_seat.bulge(players - 1, high - low)
    return proved(proper_chance((min(ends) - bulge, max(ends) + bulge)), digits)


def chance_against_chasers(players: int, threshold: Amount, digits: int) -> Certified:
    """``win_chance`` at a small table whose later seats stand as soon as they are ahead."""
    n = players - 1
    total = inputs.amount("threshold", threshold)
    return certify(
        lambda bits: [enclosure(first_seat.enclose_against_chasers(n, total, bits))], digits
    )[0]


def win_probabilities(*, players: int = 2, digits: int = 30) -> tuple[Certified, ...]:
    """Each seat's chance of winning when all play their best, first seat first.

    >>> [str(chance) for chance in win_probabilities(players=3, digits=4)]
    ['0.2859', '0.3248', '0.3893']
    """
    players, digits = _table(players, digits)
    limits.SEATS.check("players", players, "The threshold has no such limit.")

    def enclose(bits: int) -> list[Enclosure]:
        _check_cost(players, digits, seats_seconds(players, bits))
        if players == 1:
            return [(fmpq(1), fmpq(1))]
        route = min(seats_closed, seats_series, key=lambda route: route.seconds(players, bits))
        working = bits + (6 * players if route is seats_closed else 3 * players.bit_length()) + 8
        thresholds = [equation.enclose(n, working) for n in range(players)]
        return [enclosure(chance) for chance in route.chances(thresholds, working)]

    return certify_patiently(enclose, digits)


def threshold_seconds(players: int, bits: int) -> float:
    """The estimated cost of ``threshold``."""
    return equation.seconds(players - 1, bits)


def seats_seconds(players: int, bits: int) -> float:
    """The estimated cost of ``win_probabilities``."""
    seats = min(seats_closed.seconds(players, bits), seats_series.seconds(players, bits))
    return seats + 2 * sum(equation.seconds(n, bits) for n in range(players))


def _table(players: int, digits: int) -> tuple[int, int]:
    players = inputs.integer("players", players, least=1)
    limits.PLAYERS_DIGITS.check_bits("players", players.bit_length())
    return players, inputs.decimal_places(digits)


def _check_cost(
    players: int, digits: int, seconds: float, way_out: str = "Ask for fewer digits."
) -> None:
    what = f"{digits:,} digits for {brief(players)} players"
    limits.check_seconds("digits", seconds, what, way_out)
