"""A continuous game solved at a precision that proves the digits asked for."""

from contextlib import suppress

from derive import limits
from derive.algebra.piecewise import Piecewise
from derive.algebra.polynomials import unit
from derive.algebra.signs import NOISE_BITS
from derive.certified import Certified, Enclosure, Unbounded, bits_for, certify
from derive.errors import InputError, LimitError
from derive.games.budget import Budget
from derive.games.continuous import one_player, reader, seats
from derive.games.continuous.model import Model
from derive.games.continuous.one_player import Attempt
from derive.games.language import Formula, Spec
from derive.games.language.tree import walk
from derive.games.solved import HANGS_ON_A_CLOSE_CALL

_FEWEST_DIGITS = 15  # the strategy and the equation are worked out to these at least
_SPARE_BITS = 20
_BITS_FOR_A_SEAT = 10
_ATTEMPTS = 3  # each at twice the precision of the last


class Results:
    """The results at the first precision that makes them narrow enough."""

    def __init__(self, spec: Spec, digits: int, *, no_limits: bool) -> None:
        self.spec = spec
        self.digits = digits
        self.budget = Budget(spec.place, no_limits=no_limits)
        self.budget.advising("Ask for fewer.").check(limits.CONTINUOUS_DIGITS, digits)
        needed = bits_for(max(digits, _FEWEST_DIGITS))
        self.narrow = unit(needed)
        spare = NOISE_BITS + _SPARE_BITS + _BITS_FOR_A_SEAT * spec.players
        self.found = self._refined(needed + spare + 2 * longest_number(spec))
        self.model = self.found.worths[0].turn.model

    def _refined(self, bits: int) -> Attempt:
        """A close call gets more looks. A tangency needs as many times the bits as its order."""
        found = None
        for attempt in range(_ATTEMPTS):
            try:
                found = attempt_at(self.spec, bits << attempt, self.budget)
            except Unbounded:
                continue
            except LimitError:
                if found is None:
                    raise
                break
            numbers = [n for n in (*found.values, found.draws, found.busts) if n is not None]
            widths = [n.error for n in numbers] + [w for c in found.choices for w in c.slivers]
            is_close = found.has_close_call or any(play.has_close_call for play in found.choices)
            is_counted = found.draws is not None or found.is_endless
            if max(widths) <= self.narrow and is_counted and not is_close:
                break
        if found is None or any(value.error > self.narrow for value in found.values):
            raise self._unproved("the value")
        if self.spec.players > 1 and found.has_close_call:
            raise LimitError(
                self.spec.place, f"a seat's chance cannot be proved: {HANGS_ON_A_CLOSE_CALL}"
            )
        return found

    def number(self, ends: Enclosure) -> Certified:
        return certify(lambda bits: [ends], self.digits)[0]

    def measure(self, number: Piecewise | None, what: str) -> Certified:
        if number is None or number.error > self.narrow:
            raise self._unproved(what)
        return self.number(number.enclosure)

    def require_no_close_call(self) -> None:
        if self.found.has_close_call:
            raise LimitError(self.spec.place, HANGS_ON_A_CLOSE_CALL)

    def _unproved(self, what: str) -> LimitError:
        cause = "a stop is too rare, or stopping and drawing stay too close near some score"
        return LimitError(self.spec.place, f"{what} cannot be proved: {cause}.")

    def rule_value(self, rule: Formula) -> Piecewise:
        """A rule that seldom stops needs more precision than the best play did."""
        for attempt in range(_ATTEMPTS):
            model = Model(self.spec, self.model.bits << attempt, self.budget, rule)
            with suppress(Unbounded):
                if (value := one_player.rule_value(model, rule)).error <= self.narrow:
                    return value
        raise self._unproved("the rule's value")


def attempt_at(spec: Spec, bits: int, budget: Budget) -> Attempt:
    model = Model(spec, bits, budget)
    return seats.Seating(model).solve() if spec.players > 1 else one_player.solve(model)


def longest_number(spec: Spec) -> int:
    """The bits of the longest number in the rules. Very large and very small ones cost as many."""
    assert spec.law
    numbers = [*spec.law.arguments, spec.cost, spec.discount]
    rules = [*spec.at_the_draw(), *spec.after_the_draw()]
    for part in (rule.with_tree(tree) for rule in rules for tree in walk(rule.tree)):
        if not part.names:  # a number, though it may be written as 10**100
            with suppress(InputError):  # in a branch that is never read
                numbers.append(reader.exactly(part, None, 0))
    return max(max(abs(n.numerator), n.denominator).bit_length() for n in numbers)
