"""The checked values of a race, each found only when and as closely as it is needed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from flint import fmpq

from derive import limits
from derive.certified import Enclosure, certify
from derive.errors import FractionsTooLong, LimitError
from derive.exact import to_fraction
from derive.games.budget import Budget
from derive.games.check import race as checker
from derive.games.races import float_bounds
from derive.games.races.model import Race, Values
from derive.games.races.policies import Planner
from derive.games.races.values import Region
from derive.games.solved import Value

FEWEST_BITS = 256  # short integers all cost about the same, and spare bits settle close calls
_PARTS_BEFORE_THE_WHOLE = 4


class Results:
    """Exact if ``try_exact`` and that is within the limits, or else to ``digits`` places."""

    def __init__(
        self,
        race: Race,
        budget: Budget,
        digits: int | None,
        *,
        try_exact: bool = True,
        floats: float_bounds.Floats | None = None,
    ) -> None:
        self.race = race
        self.budget = budget
        self.digits = digits
        self.bounds = float_bounds.guess(race, floats)
        if self.bounds is None:
            outcomes = race.size * race.turn.outcomes
            budget.check(limits.RACE_CLOSE_OUTCOMES, outcomes)
        self.shortlist = checker.confirm_bounds(race, self.bounds)
        self.planner = Planner(race.turn, self.shortlist)
        self._solved: list[Values] = []
        self._refusals: dict[int | None, LimitError] = {}  # of the whole race, by bits
        self.is_exact = try_exact and self._attempt([race.opening]) is not None

    @cached_property
    def value(self) -> Value:
        """The first seat's chance, or a lone player's turns."""
        return self.at_start(self.race.opening, times=-self.race.sign)

    def enclose(self, bits: int | None) -> Enclosure:
        return self.ends(self.values([self.race.opening], bits), self.race.opening)

    def number(
        self, roots: Sequence[int], read: Callable[[Values], Enclosure], *rough: Enclosure
    ) -> Value:
        """What ``read`` makes of the values of ``roots``, unless a ``rough`` enclosure will do."""
        if self.is_exact and (exact := self._attempt(roots)):
            return to_fraction(read(exact)[0])
        assert self.digits is not None
        known = iter(rough)
        (number,) = certify(
            lambda bits: [next(known, None) or read(self.values(roots, bits))], self.digits
        )
        return number

    def at_start(self, start: int, times: int = 1, plus: int = 0) -> Value:
        """``times`` the start's value, ``plus`` a whole number."""

        def changed(ends: Enclosure) -> Enclosure:
            low, high = (times * end + plus for end in ends)
            return (low, high) if times > 0 else (high, low)

        rough = [changed(self.rough(start))] if self.bounds else []
        return self.number([start], lambda values: changed(self.ends(values, start)), *rough)

    def rough(self, start: int) -> Enclosure:
        """The start's value, as closely as it is known without more work."""
        if self.bounds is None:
            return self.ends(self.values([start], FEWEST_BITS), start)
        lower, upper, scale = self.bounds
        return fmpq(int(lower[start]), scale), fmpq(int(upper[start]), scale)

    @staticmethod
    def ends(values: Values, start: int) -> Enclosure:
        return values.enclosure(values.numerators[start])

    def values(self, roots: Sequence[int], bits: int | None) -> Values:
        """Within 2^-bits, or exact for None. Many look-ups are cheaper from one whole solution."""
        if found := self._recall(roots, bits):
            return found
        if len(self._solved) >= _PARTS_BEFORE_THE_WHOLE:
            with suppress(LimitError):
                return self.whole(bits)
        return self._solve(roots, bits)

    def whole(self, bits: int | None) -> Values:
        """The values of every start."""
        everywhere = range(self.race.size)
        if bits not in self._refusals:
            try:
                return self._recall(everywhere, bits) or self._solve(everywhere, bits)
            except LimitError as refusal:
                self._refusals[bits] = refusal
        raise self._refusals[bits]

    def _attempt(self, roots: Sequence[int]) -> Values | None:
        try:
            return self.values(roots, None)
        except FractionsTooLong:
            if self.digits is None:
                raise
        return None

    def _recall(self, roots: Sequence[int], bits: int | None) -> Values | None:
        """Long fractions never stand in for a few digits, as they are slow to work with."""
        for values in self._solved:
            radius = values.radius
            numerators = values.numerators
            fits = not radius if bits is None else 0 < radius << bits <= values.scale
            if fits and (self._is_whole(values) or all(map(numerators.__contains__, roots))):
                return values
        return None

    def _solve(self, roots: Sequence[int], bits: int | None) -> Values:
        region = Region(self.race, self.shortlist, self.planner, roots, self.budget)
        values = region.exact() if bits is None else region.approximate(max(bits, FEWEST_BITS))
        checker.confirm_values(self.race, self.shortlist, values)
        if not self._is_whole(values):  # parts take room, so the first few and the latest are kept
            older = self._solved[_PARTS_BEFORE_THE_WHOLE:]
            self._solved[_PARTS_BEFORE_THE_WHOLE:] = filter(self._is_whole, older)
        self._solved.append(values)
        return values

    def _is_whole(self, values: Values) -> bool:
        return len(values.policies) == self.race.size
