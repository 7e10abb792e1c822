"""The actions of a ``Program``, taken in many states at once.

Arithmetic and conditions on small numbers are worked out on whole arrays. Anything else is
evaluated once for each different input, and a million states mostly give a formula few of those.
"""

import math
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from derive import limits
from derive.games.arrays import (
    Flags,
    Indices,
    Integers,
    members,
    offsets,
    owners,
    ranks,
    weights_array,
)
from derive.games.budget import Budget
from derive.games.finite.packing import Columns, Packing, take
from derive.games.language import (
    Action,
    Comparison,
    Constant,
    Faces,
    Formula,
    Name,
    Play,
    RuleTable,
    updates,
)
from derive.games.language.evaluate import (
    ARITHMETIC,
    FUNCTIONS,
    RELATIONS,
    Domain,
    Evaluator,
    Operation,
    Scope,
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
    """A ``rule`` makes every choice."""

    def __init__(
        self, play: Play, horizon: Number | None, rule: RuleTable | Rule | None, budget: Budget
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
            tree = Comparison((">",), (Name(str(self.program.growing)), Constant(horizon)))
            self._above = Formula("the horizon", "", tree, is_condition=True)
        actions = self.program.actions
        self._updates = {a.name: updates(self.program, a, self.memory.kept) for a in actions}
        self._weights = {
            a.name: weights_array(a.faces.weights) for a in actions if a.faces and a.faces.weights
        }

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
        is_cut = np.zeros(len(sources), bool)
        if self._above and not is_awaited:
            is_cut = self.formulas.holds(self._above, states, size)[sources] & ~busts & ~ends
        return Moves(sources, weights, before, after, busts, ends, is_cut)

    def _drawn(
        self, action: Action, states: Columns, size: int
    ) -> tuple[Indices, Integers, Columns]:
        faces = action.faces
        deck = self.packing.deck
        assert faces
        counted = states | {"awaited": np.full(size, self._is_free)}
        if "draws" in states:
            counted["draws"] = np.minimum(states["draws"] + 1, self.packing.draws_cap)
        if faces.inputs:
            sources, places, weights, shown = self._by_state(faces, counted, size)
        else:
            weights = self._weights[action.name]
            if faces.is_deck and deck:
                left = deck.counts(states["deck"])
                (cells,) = left.ravel().nonzero()
                sources, places = np.divmod(cells, len(weights))
                weights = left.ravel()[cells].astype(weights.dtype, copy=False)
            else:
                sources, places = np.divmod(np.arange(size * len(weights)), len(weights))
                weights = weights[places]
            shown = take(self.packing.of_faces(faces), places)
        drawn = take(counted, sources) | shown
        if deck and faces is deck.faces:
            units = deck.units[places]
            if self.memory.seen_cap:
                times = deck.times(drawn["deck"], places)
                drawn["seen"] = (times > 0).astype(np.intp)
                units = units * (times < deck.radices[places] - 1)
            drawn["deck"] = drawn["deck"] + units
        return sources, weights, drawn

    def _by_state(
        self, source: Faces, states: Columns, size: int
    ) -> tuple[Indices, Indices, Integers, Columns]:
        """For chances that depend on the state: each outcome's state, place, weight and face."""
        names = {name for formula in source.inputs for name in formula.names}
        scopes, kinds = self.formulas.different(names, states, size)
        self.formulas.spend(len(scopes) * sum(formula.size + 10 for formula in source.inputs))
        found = []
        listed = 0
        for scope in scopes:
            found.append(source.at(scope))
            listed += len(found[-1].values)
            self.budget.check_size(0, listed)
        first = offsets([len(faces.values) for faces in found])
        self.budget.check_size(0, int(np.diff(first)[kinds].sum()))
        cells, first_outcome = members(first, kinds)
        weights = weights_array([weight for faces in found for weight in faces.weights])[cells]
        is_possible = weights > 0
        sources = owners(first_outcome)[is_possible]
        cells = cells[is_possible]
        codes = list(map(self.packing.of_faces, found))
        shown = {name: np.concatenate([each[name] for each in codes])[cells] for name in codes[0]}
        return sources, cells - first[kinds[sources]], weights[is_possible], shown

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
        if isinstance(self.rule, RuleTable):
            taken = self._by_the_table(self.rule, choices, open_ones)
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

    def _by_the_table(self, rule: RuleTable, states: Columns, offers: Flags) -> Indices:
        conditions = dict(rule.cases)
        places = {action.name: place for place, action in enumerate(self.program.actions)}
        taken = np.full(offers.shape[1], -1)
        for name in conditions | places:  # the named ones first
            rows = np.flatnonzero(offers[places[name]] & (taken < 0))
            if name in conditions:
                rows = rows[self.formulas.holds(conditions[name], take(states, rows), len(rows))]
            taken[rows] = places[name]
        for scope in self.packing.scopes(take(states, np.flatnonzero(taken < 0)[:1])):
            rule.choose(scope, [])  # which says what is missing
        return taken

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
        scopes, places = self.different(formula.names, states, size)
        self.spend(formula.size * len(scopes))
        if id(formula) not in self._exact:
            self._exact[id(formula)] = evaluator(formula, self)
        return list(map(self._exact[id(formula)], scopes)), places

    def different(self, names: Set[str], states: Columns, size: int) -> tuple[list[Scope], Indices]:
        """A scope for each way in which the states differ in these names, and their places."""
        read = {name: states[name] for name in sorted(names & states.keys())}
        places = np.zeros(size, np.intp)
        for codes in read.values() if size else ():
            places = ranks(places * (int(codes.max()) + 1) + codes)[1]
        examples = np.zeros(places.max(initial=-1) + 1, np.intp)
        examples[places] = np.arange(size)
        if not read:
            return [self.packing.first] * len(examples), places
        return self.packing.scopes(take(read, examples)), places


class _Fractions(NamedTuple):
    numerators: Integers
    denominator: int
    largest: int  # a bound on the sizes of the numerators


class _Arrays(Domain):
    """Columns of fractions. A formula that could overflow, or divides by a column, is unsettled."""

    branches = False

    def operation(self, name: str) -> Operation:
        on_numbers = _ON_NUMBERS.get(name) or super().operation(name)
        on_columns = _ON_COLUMNS.get(name) or partial(_over_one_denominator, name)

        def apply(*values: Any) -> Any:
            if _Fractions not in map(type, values):
                return on_numbers(*values)
            return on_columns(*map(_as_column, values))

        return apply


def _as_column(value: Any) -> _Fractions:
    if type(value) is _Fractions:
        return value
    if (size := abs(value.numerator)) >= _LARGEST:
        raise Unsettled
    return _Fractions(value.numerator, value.denominator, size)


def _truth(flags: Any) -> _Fractions:
    return _Fractions(flags.astype(np.int64), 1, 1)


def _quotient(left: _Fractions, right: _Fractions) -> _Fractions:
    if not isinstance(right.numerators, int) or not right.numerators:
        raise Unsettled
    return _product(left, _as_column(Fraction(right.denominator, right.numerators)))


def _choice(test: _Fractions, then: _Fractions, otherwise: _Fractions) -> _Fractions:
    if isinstance(test.numerators, int):
        taken = then if test.numerators else otherwise
        if isinstance(taken.numerators, int):
            raise Unsettled
        return taken
    (one, other), denominator, largest = _like_fractions([then, otherwise])
    return _Fractions(np.where(test.numerators != 0, one, other), denominator, largest)


def _joined(join: Operation, *parts: _Fractions) -> _Fractions:
    return _truth(reduce(join, [part.numerators != 0 for part in parts]))


def _negation(part: _Fractions) -> _Fractions:
    return _truth(part.numerators == 0)


def _among(*parts: _Fractions) -> _Fractions:
    member, *options = _like_fractions(parts)[0]
    return _truth(reduce(np.logical_or, [member == each for each in options], member < member))


def _division(name: str, left: _Fractions, right: _Fractions) -> _Fractions:
    """A floor or a remainder."""
    (number, divisor), denominator, largest = _like_fractions([left, right])
    if not np.all(divisor):
        raise Unsettled
    return _Fractions(ARITHMETIC[name](number, divisor), denominator if name == "%" else 1, largest)


def _product(left: _Fractions, right: _Fractions) -> _Fractions:
    if max(left.largest, 1) * max(right.largest, 1) >= _LARGEST:
        raise Unsettled
    return _Fractions(
        left.numerators * right.numerators,
        left.denominator * right.denominator,
        left.largest * right.largest,
    )


def _like_fractions(parts: Sequence[_Fractions]) -> tuple[list[Any], int, int]:
    """Their numerators over one denominator, that denominator, and a bound on their sum."""
    denominator = math.lcm(*[part.denominator for part in parts])
    factors = [denominator // part.denominator for part in parts]
    largest = sum([(part.largest or 1) * f for part, f in zip(parts, factors, strict=True)])
    if largest >= _LARGEST:
        raise Unsettled
    pairs = zip(parts, factors, strict=True)
    return [p.numerators if f == 1 else p.numerators * f for p, f in pairs], denominator, largest


def _over_one_denominator(name: str, *parts: _Fractions) -> _Fractions:
    numerators, denominator, largest = _like_fractions(parts)
    if name in RELATIONS:
        return _truth(RELATIONS[name](*numerators))
    if name not in _ON_LIKE_FRACTIONS:
        raise Unsettled
    return _Fractions(_ON_LIKE_FRACTIONS[name](*numerators), denominator, largest)


_ON_NUMBERS: dict[str, Operation] = {
    "and": lambda *values: all(values),
    "or": lambda *values: any(values),
    "if": lambda *values: values[1] if values[0] else values[2],
}
_ON_COLUMNS: dict[str, Operation] = {
    "*": _product,
    "/": _quotient,
    "//": partial(_division, "//"),
    "%": partial(_division, "%"),
    "if": _choice,
    "in": _among,
    "not": _negation,
    "and": partial(_joined, np.logical_and),
    "or": partial(_joined, np.logical_or),
}
