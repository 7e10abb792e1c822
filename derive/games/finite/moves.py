"""The actions of a ``Program``, taken in many states at once.

Sums, products and comparisons of small numbers are worked out on whole arrays. Anything else is
evaluated once for each different input, and a million states mostly give a formula few of those.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from derive import limits
from derive.games.arrays import Flags, Indices, Integers, ranks, weights_array
from derive.games.budget import Budget
from derive.games.finite.packing import Columns, Packing, take
from derive.games.language import Action, Comparison, Constant, Formula, Name, Play, updates
from derive.games.language.evaluate import (
    ARITHMETIC,
    FUNCTIONS,
    RELATIONS,
    Domain,
    Evaluator,
    Operation,
    Unsettled,
    as_number,
    compiled,
    evaluator,
)
from derive.games.rules import Number, Rule, State, chosen_by

_LARGEST = 2**62
_ON_LIKE_FRACTIONS: dict[str, Operation] = {
    **{name: ARITHMETIC[name] for name in "+-"},
    **{name: FUNCTIONS[name] for name in ("neg", "abs")},
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}


class Moves(NamedTuple):
    """The outcomes of one action in some states, state by state."""

    sources: Indices
    weights: Integers
    before: Columns  # once the face is drawn, but before any update
    after: Columns
    busts: Flags
    ends: Flags
    is_cut: Flags  # made above the horizon, so that stopping follows

    @property
    def goes_on(self) -> Flags:
        return ~(self.busts | self.ends | self.is_cut)


class Mover:
    """A ``rule`` makes every choice. As a condition, it says where to take the first action."""

    def __init__(
        self, play: Play, horizon: Number | None, rule: Formula | Rule | None, budget: Budget
    ) -> None:
        self.program = play.program
        self.memory = play.memory
        self.view = play.view
        self.rule = rule
        self.budget = budget
        self.packing = Packing(self.program, self.memory)
        self.formulas = Formulas(self.packing, budget)
        self._is_free = self.packing.awaited.index(None)
        self._chosen: Callable[[State, tuple[str, ...]], str] = cache(self._ask_rule)
        self._above = None
        if horizon is not None:
            tree = Comparison((">",), (Name("score"), Constant(horizon)))
            self._above = Formula("the horizon", "", tree, is_condition=True)
        actions = self.program.actions
        self._updates = {a.name: updates(self.program, a, self.memory.kept) for a in actions}
        self._weights = {a.name: weights_array(a.faces.weights) for a in actions if a.faces}

    def is_awaiting(self, states: Columns) -> Flags:
        return np.asarray(states["awaited"] != self._is_free)

    def offers(self, states: Columns) -> Flags:
        """By action and state, whether the graph is to have that action there."""
        actions = self.program.actions
        awaited = states["awaited"]
        (free,) = (awaited == self._is_free).nonzero()
        offers = np.zeros((len(actions), len(awaited)), bool)
        for row, action in zip(offers, actions, strict=True):
            rows = free
            for bar in action.bars if free.size else ():
                read = {name: states[name][rows] for name in bar.names & states.keys()}
                rows = rows[~self.formulas.holds(bar, read, len(rows))]
            row[rows] = True
            if action.name in self.packing.awaited and len(free) < len(awaited):
                row |= awaited == self.packing.awaited.index(action.name)
        if self.rule is not None:
            self._follow_rule(states, offers)
        return offers

    def draws_now(self, action: Action, *, is_awaited: bool) -> bool:
        return action.faces is not None and (is_awaited or action.name not in self.memory.shared)

    def moves(self, action: Action, states: Columns, *, is_awaited: bool) -> Moves:
        """The states either all await this action's draw, or all choose it."""
        size = len(states["awaited"])
        if self.draws_now(action, is_awaited=is_awaited):
            sources, weights, before = self._drawn(action, states, size)
        else:
            sources = np.arange(size)
            weights = np.ones(size, np.int64)
            before = states
            if action.faces:
                never = np.zeros(size, bool)
                return Moves(sources, weights, states, self._awaiting(action, states), *[never] * 3)
        after = before | {
            name: self._updated(name, formula, before, len(sources))
            for name, formula in self._updates[action.name].items()
        }
        busts = self.formulas.holds(action.bust, after, len(sources))
        ends = np.zeros(len(sources), bool)
        if action.end:
            standing = np.flatnonzero(~busts)
            ends[standing] = self.formulas.holds(action.end, take(after, standing), len(standing))
        is_above = self.formulas.holds(None if is_awaited else self._above, states, size)
        return Moves(
            sources, weights, before, after, busts, ends, is_above[sources] & ~busts & ~ends
        )

    def _drawn(
        self, action: Action, states: Columns, size: int
    ) -> tuple[Indices, Integers, Columns]:
        faces = action.faces
        deck = self.packing.deck
        weights = self._weights[action.name]
        assert faces
        if faces.is_deck and deck:
            left = deck.counts(states["deck"])
            (cells,) = left.ravel().nonzero()
            sources, places = np.divmod(cells, len(weights))
            weights = left.ravel()[cells].astype(weights.dtype, copy=False)
        else:
            sources, places = np.divmod(np.arange(size * len(weights)), len(weights))
            weights = weights[places]
        counted = states | {"awaited": np.full(size, self._is_free)}
        if "draws" in states:
            counted["draws"] = np.minimum(states["draws"] + 1, self.packing.draws_cap)
        drawn = take(counted, sources) | {"draw": self.packing.faces[action.name][places]}
        if deck and faces is deck.faces:
            units = deck.units[places]
            if self.memory.seen_cap:
                times = deck.times(drawn["deck"], places)
                drawn["seen"] = (times > 0).astype(np.intp)
                units = units * (times < deck.radices[places] - 1)
            drawn["deck"] = drawn["deck"] + units
        return sources, weights, drawn

    def _awaiting(self, action: Action, states: Columns) -> Columns:
        forgotten = self.memory.kept - self.memory.shared[action.name]
        scope = self.packing.first | {"awaited": action.name}
        return states | self.packing.filled(scope, [*forgotten, "awaited"], len(states["awaited"]))

    def _updated(self, name: str, formula: Formula, before: Columns, size: int) -> Indices:
        values, places = self.formulas.results(formula, before, size)
        levels = self.packing.levels[name]
        codes = levels.add(values)
        if levels.numerators is None:
            self.budget.check(limits.SCORES, len(levels.values))
        return codes[places]

    def _follow_rule(self, states: Columns, offers: Flags) -> None:
        rows = np.flatnonzero(offers.sum(axis=0) > 1)
        choices = take(states, rows)
        open_ones = offers[:, rows]
        if isinstance(self.rule, Formula):
            open_ones[0] &= self.formulas.holds(self.rule, choices, len(rows))
            taken = open_ones.argmax(axis=0)
        else:
            names = [action.name for action in self.program.actions]
            asked = zip(self.packing.scopes(choices), open_ones.T.tolist(), strict=True)
            answers = (
                self._chosen(self.view.state(scope), tuple(compress(names, is_open)))
                for scope, is_open in asked
            )
            taken = np.fromiter(map(names.index, answers), np.intp, len(rows))
        offers[:, rows] = False
        offers[taken, rows] = True

    def _ask_rule(self, state: State, offered: tuple[str, ...]) -> str:
        assert callable(self.rule)
        return str(chosen_by(self.rule, state, offered))


class Evaluated(NamedTuple):
    """The different values that a formula gives, and for each state the place of its own result."""

    values: list[Any]
    places: Indices


class Formulas(Domain):
    def __init__(self, packing: Packing, budget: Budget) -> None:
        self.packing = packing
        self.budget = budget
        self._exact: dict[int, Evaluator] = {}
        self._on_arrays: dict[int, Evaluator | None] = {}

    def holds(self, condition: Formula | None, states: Columns, size: int) -> Flags:
        if condition is None:
            return np.zeros(size, bool)
        if (whole := self._at_once(condition, states)) is not None:
            return np.asarray(whole.numerators != 0)
        values, places = self._one_by_one(condition, states, size)
        return np.array(values, bool)[places]

    def results(self, formula: Formula, states: Columns, size: int) -> Evaluated:
        if (whole := self._at_once(formula, states)) is None:
            values, places = self._one_by_one(formula, states, size)
            found: dict[Number, int] = {}
            merged = [found.setdefault(as_number(value), len(found)) for value in values]
            return Evaluated(list(found), np.array(merged, np.intp)[places])
        numerators, places = ranks(whole.numerators)
        if whole.denominator == 1:
            return Evaluated(numerators.tolist(), places)
        return Evaluated(
            [
                as_number(Fraction(numerator, whole.denominator))
                for numerator in numerators.tolist()
            ],
            places,
        )

    def spend(self, steps: int) -> None:
        self.budget.charge(limits.FILE_STEPS, steps)

    def _at_once(self, formula: Formula, states: Columns) -> "_Fractions | None":
        if id(formula) not in self._on_arrays:
            self._on_arrays[id(formula)] = compiled(formula.tree, _Arrays())
        if evaluate := self._on_arrays[id(formula)]:
            with suppress(Unsettled, ArithmeticError):
                whole = evaluate({name: self._column(name, states) for name in formula.names})
                if isinstance(whole, _Fractions):
                    return whole
            self._on_arrays[id(formula)] = None
        return None

    def _column(self, name: str, states: Columns) -> Any:
        if name not in states:
            return self.packing.first[name]
        if name not in self.packing.levels:
            return _Fractions(states[name], 1, self.packing.draws_cap)
        levels = self.packing.levels[name]
        if levels.numerators is None:
            raise Unsettled
        numerators = np.frombuffer(levels.numerators, np.int64)[states[name]]
        return _Fractions(numerators, levels.denominator, levels.largest)

    def _one_by_one(
        self, formula: Formula, states: Columns, size: int
    ) -> tuple[list[Any], Indices]:
        read = {name: states[name] for name in sorted(formula.names & states.keys())}
        places = np.zeros(size, np.intp)
        for codes in read.values() if size else ():
            places = ranks(places * (int(codes.max()) + 1) + codes)[1]
        examples = np.zeros(places.max(initial=-1) + 1, np.intp)
        examples[places] = np.arange(size)
        self.spend(formula.size * len(examples))
        if id(formula) not in self._exact:
            self._exact[id(formula)] = evaluator(formula, self)
        inputs = {name: codes[examples] for name, codes in read.items()}
        scopes = self.packing.scopes(inputs) if read else [self.packing.first] * len(examples)
        return list(map(self._exact[id(formula)], scopes)), places


class _Fractions(NamedTuple):
    numerators: Integers
    denominator: int
    largest: int  # a bound on the sizes of the numerators


class _Arrays(Domain):
    """Columns of fractions. A formula that branches on one, or could overflow, is unsettled."""

    def is_true(self, value: Any) -> bool:
        if isinstance(value, _Fractions):
            raise Unsettled
        return bool(value)

    def operation(self, name: str) -> Operation:
        on_numbers = super().operation(name)

        def apply(*values: Any) -> Any:
            if not any(isinstance(value, _Fractions) for value in values):
                return on_numbers(*values)
            parts = [
                value
                if isinstance(value, _Fractions)
                else _Fractions(value.numerator, value.denominator, abs(value.numerator))
                for value in values
            ]
            return _product(*parts) if name == "*" else _over_one_denominator(name, parts)

        return apply


def _product(left: _Fractions, right: _Fractions) -> _Fractions:
    if max(left.largest, 1) * max(right.largest, 1) >= _LARGEST:
        raise Unsettled
    return _Fractions(
        left.numerators * right.numerators,
        left.denominator * right.denominator,
        left.largest * right.largest,
    )


def _over_one_denominator(name: str, parts: Sequence[_Fractions]) -> _Fractions:
    denominator = math.lcm(*[part.denominator for part in parts])
    largest = sum(max(p.largest, 1) * (denominator // p.denominator) for p in parts)
    if largest >= _LARGEST or not (name in RELATIONS or name in _ON_LIKE_FRACTIONS):
        raise Unsettled
    numerators = [
        p.numerators
        if p.denominator == denominator
        else p.numerators * (denominator // p.denominator)
        for p in parts
    ]
    if name in RELATIONS:
        return _Fractions(RELATIONS[name](*numerators).astype(np.int64), 1, 1)
    return _Fractions(_ON_LIKE_FRACTIONS[name](*numerators), denominator, largest)
