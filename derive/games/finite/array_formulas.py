"""A program's formulas on columns of states.

Sums, products and comparisons of small numbers are worked out on whole arrays. Anything else is
evaluated once for each different input, and a million states mostly give a formula few of those.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from derive import limits
from derive.games.arrays import Flags, Indices, Integers, ranks
from derive.games.budget import Budget
from derive.games.finite.packing import Columns, Packing
from derive.games.language import Formula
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
from derive.games.rules import Number

_LARGEST = 2**62
_ON_LIKE_FRACTIONS: dict[str, Operation] = {
    **{name: ARITHMETIC[name] for name in "+-"},
    **{name: FUNCTIONS[name] for name in ("neg", "abs")},
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}


class Results(NamedTuple):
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

    def results(self, formula: Formula, states: Columns, size: int) -> Results:
        if (whole := self._at_once(formula, states)) is None:
            values, places = self._one_by_one(formula, states, size)
            found: dict[Number, int] = {}
            merged = [found.setdefault(as_number(value), len(found)) for value in values]
            return Results(list(found), np.array(merged, np.intp)[places])
        numerators, places = ranks(whole.numerators)
        if whole.denominator == 1:
            return Results(numerators.tolist(), places)
        return Results(
            [as_number(Fraction(top, whole.denominator)) for top in numerators.tolist()], places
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
