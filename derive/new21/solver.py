"""Choosing a route to the New 21 chances, and putting the result in lowest terms.

With few points, ``overshoot_weights`` jumps to step k by powering modulo the recurrence's
polynomial. ``binomial`` has the route for many points, and ``root_sum`` the one for huge k.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import fmpq, fmpz, fmpz_poly

from derive import inputs, limits
from derive.certified import Certified, Enclosure, certify_patiently, proper_chance
from derive.digits import brief
from derive.errors import ProofError
from derive.exact import from_coprime
from derive.new21 import binomial, root_sum

_Route = Callable[[int, int, int, int], Enclosure]
_MOST_POWERING_DIGITS = 250_000_000  # in all of its coefficients, which then take about 1 GB


def probability(*, n: int = 21, k: int = 17, max_points: int = 10) -> Fraction:
    """The chance that the final score is at most ``n``.

    >>> probability(n=6, k=1, max_points=10)
    Fraction(3, 5)
    """
    k, points, good = _game(n, k, max_points)
    if good in (0, points):
        return from_coprime(good // points, 1)
    way_out = "certified_probability gives its decimal."
    size = fraction_digits(k, points)
    limits.FRACTION_DIGITS.check("k", size, way_out)
    return _reduced(_weight(k, points, good), points, fmpz(points) ** k)


def distribution(*, k: int = 17, max_points: int = 10) -> dict[int, Fraction]:
    """The chance of each final score, lowest score first.

    >>> distribution(k=2, max_points=2)
    {2: Fraction(3, 4), 3: Fraction(1, 4)}
    """
    k, points, _ = _game(0, k, max_points)
    if k == 0 or points == 1:
        return {k: from_coprime(1, 1)}
    size = fraction_digits(k, points)
    way_out = "Ask probability for the scores that matter."
    limits.DISTRIBUTION_SCORES.check("max_points", points, way_out)
    limits.FRACTION_DIGITS.check("k", size, way_out)
    limits.DISTRIBUTION_DIGITS.check("k", size * points, way_out)
    weights = overshoot_weights(k, points) if k > points else _short_game(k, points)
    total = fmpz(points) ** k
    return {k + over: _reduced(weight, points, total) for over, weight in enumerate(weights)}


def certified_probability(
    *, n: int = 21, k: int = 17, max_points: int = 10, digits: int = 30
) -> Certified:
    """``probability`` to ``digits`` proved decimal places, for k of any size.

    >>> print(certified_probability(n=10**18, k=10**18, max_points=10, digits=10))
    0.1818181818
    """
    k, points, good = _game(n, k, max_points)
    digits = inputs.decimal_places(digits)
    limit = root_sum.limit(points, good)
    limit_ends_here = (2 * limit * fmpz(10) ** digits).q == 1

    def enclose(bits: int) -> list[Enclosure]:
        if good in (0, points):
            return [(limit, limit)]
        if root_sum.has_settled(k, points, bits) and not limit_ends_here:
            reach = fmpq(1, fmpz(2) ** bits)
            return [proper_chance((limit - reach, limit + reach))]
        seconds, route = min(_routes(k, points, bits), key=lambda option: option[0])
        what = f"k = {brief(k)} with {brief(points)} points at this precision"
        limits.check_seconds("digits", seconds, what, "Ask for fewer digits.")
        return [proper_chance(route(k, points, good, bits))]

    return certify_patiently(enclose, digits)[0]


def fraction_digits(k: int, points: int) -> int:
    """The length of points**k, which the denominator divides."""
    return k * math.ceil(math.log10(points) * 1000) // 1000


def _game(n: int, k: int, max_points: int) -> tuple[int, int, int]:
    """k, the number of points, and how many of that many final scores are at most n."""
    n = inputs.integer("n", n, least=0)
    k = inputs.integer("k", k, least=0)
    points = inputs.integer("max_points", max_points, least=1)
    return k, points, points if k == 0 else min(max(n - k + 1, 0), points)


def _weight(k: int, points: int, good: int) -> fmpz:
    if _powering_is_quicker(k, points):
        return sum(overshoot_weights(k, points)[:good], fmpz(0))
    return binomial.exact_sum(binomial.terms(k, points, good), k, points)


def _powering_is_quicker(k: int, points: int) -> bool:
    """By costs fitted to measurements: the switch is near 25 points, and higher for a large k."""
    if points > 1000 or points * fraction_digits(k, points) > _MOST_POWERING_DIGITS:
        return False
    rounds = k / points
    by_binomials = 2.5e-9 * rounds**2 * math.sqrt(points) + 3e-5 * rounds + 1e-6 * k
    return 5e-9 * (k + 10 * points) * points**2 < by_binomials


def _routes(k: int, points: int, bits: int) -> Iterator[tuple[float, _Route]]:
    """The ways to an enclosure that can work here, each with its estimated seconds."""
    size = fraction_digits(k, points)
    if size <= limits.FRACTION_DIGITS:
        # The denominator is at least 2^k, so only a small k can put the chance exactly on a
        # rounding boundary. No ball would decide that.
        yield (0 if k <= 2 * bits else 2e-6 * size), _enclose_fraction
    yield binomial.seconds(k, points, bits), binomial.enclose
    yield root_sum.seconds(k, points, bits), root_sum.enclose


def _enclose_fraction(k: int, points: int, good: int, bits: int) -> Enclosure:
    weight = _weight(k, points, good)
    total = fmpz(points) ** k
    if total.bit_length() <= 4 * bits:
        return (chance := fmpq(weight, total)), chance
    unit = fmpq(1, fmpz(2) ** bits)
    units, rest = divmod(weight << bits, total)
    return units * unit, (units + (rest > 0)) * unit


def _short_game(k: int, points: int) -> list[fmpz]:
    """``overshoot_weights`` when k <= W, where only the first binomial term is left."""
    if not 0 < k <= points:
        raise ProofError("a single binomial term needs 0 < k <= W")
    passed = [fmpz(points + 1) ** s * fmpz(points) ** (k - 1 - s) for s in range(k)]
    return [passed[-1]] * (points - k + 1) + [passed[-1] - before for before in passed[:-1]]


def _reduced(weight: fmpz, points: int, total: fmpz) -> Fraction:
    """weight / total, where total is a power of ``points``, without a gcd of two huge numbers."""
    common = fmpz(1)
    probe = fmpz(points)
    while (found := weight.gcd(min(probe, total))) != common:
        common = found
        probe = probe * probe
    return from_coprime(weight // common, total // common)


def overshoot_weights(k: int, points: int) -> list[fmpz]:
    """The chance of each final score from k on, times points**k.

    Write the distance below k as a power of x. A draw replaces x^W by the mean of the W powers
    below it, so reducing x^(k + W - 1) plays the whole game. With y = Wx it stays in the integers.
    """
    modulus = fmpz_poly([-(points ** (points - 1 - i)) for i in range(points)] + [1])
    power = fmpz_poly([1])
    for bit in bin(k + points - 1)[2:]:
        power = (power * power).left_shift(int(bit)) % modulus
    return [power[points - 1 - over] // points**over for over in range(points)]
