"""Formulas, worked out for many states or outcomes at once.

Arithmetic and conditions on small numbers are done on whole arrays. Anything else is evaluated once
for each different input, and a million states mostly give a formula few of those. A state's columns
have one axis, and a face's stand across it, so each formula is only as large as what it reads.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from derive import limits
from derive.games.arrays import LARGEST, Flags, Indices, integers, largest, ranks
from derive.games.budget import Budget
from derive.games.language import Formula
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
from derive.games.rules import Number

SMALL = 2**31
_ON_LIKE_FRACTIONS: dict[str, Operation] = {
    **{name: ARITHMETIC[name] for name in "+-"},
    **{name: FUNCTIONS[name] for name in ("neg", "abs")},
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}


class Fractions(NamedTuple):
    numerators: Any  # in int64, or as flags, or one number that stands for all
    denominator: int
    largest: int  # a bound on the sizes of the numerators


class Listed(NamedTuple):
    """A column of any values: a list, and each entry's place in it."""

    values: Sequence[Any]
    places: Indices


Column = Fractions | Listed
Frame = Mapping[str, Column]
Where = Flags | np.bool_  # the entries that exist. What is worked out for others means nothing


def column_of(values: Sequence[Number], places: Any) -> Column:
    """In arrays, if the numbers are small."""
    if set(map(type, values)) <= {int, bool}:
        denominator = 1
        numerators = integers(values)
    else:
        denominator = 1
        for each in set(map(attrgetter("denominator"), values)):
            if (denominator := math.lcm(denominator, each)) >= SMALL:
                return Listed(values, places)
        numerators = integers([int(value * denominator) for value in values])
    if numerators.dtype == object:
        return Listed(values, places)
    return Fractions(numerators[places], denominator, largest(numerators))


def listed(column: Column) -> Listed:
    if isinstance(column, Listed):
        return column
    numerators, places = ranks(np.atleast_1d(np.asarray(column.numerators, np.int64)))
    if column.denominator == 1:
        return Listed(numerators.tolist(), places)
    values = (Fraction(numerator, column.denominator) for numerator in numerators.tolist())
    return Listed(list(map(as_number, values)), places)


def different(columns: Iterable[Column], where: Where) -> tuple[list[tuple[Any, ...]], Indices]:
    """Each combination of values that occurs, and the place of each entry among them."""
    parts = list(map(listed, columns))
    shape = np.broadcast_shapes((1,), *(part.places.shape for part in parts))
    if len(shape) < np.ndim(where) or not parts:
        where = np.any(where, axis=0) if np.ndim(where) > 1 and parts else np.any(where)
    where, *spread = np.broadcast_arrays(np.atleast_1d(where), *(part.places for part in parts))
    codes = [each[where] for each in spread]
    groups = np.zeros(np.count_nonzero(where), np.intp)
    for each in codes if groups.size else ():
        groups = ranks(groups * (int(each.max()) + 1) + each)[1]
    examples = np.zeros(groups.max(initial=-1) + 1, np.intp)
    examples[groups] = np.arange(len(groups))
    pairs = zip(parts, codes, strict=True)
    values = [map(part.values.__getitem__, each[examples].tolist()) for part, each in pairs]
    places = np.zeros(where.shape, np.intp)
    places[where] = groups
    return list(zip(*values, strict=True)) if parts else [()] * len(examples), places


def total(terms: Sequence[tuple[Column, Where, Number]]) -> Column:
    """The sum of the columns, each times a factor, and only where its flags are set."""
    with suppress(Unsettled):
        parts = []
        for column, flags, factor in terms:
            if isinstance(column, Listed):
                raise Unsettled
            column = column if factor == 1 else _product(column, _as_column(factor))
            parts.append(column if flags.all() else _product(column, Fractions(flags, 1, 1)))
        numerators, denominator, bound = like_fractions(parts)
        return Fractions(reduce(np.add, numerators), denominator, bound)
    masked = []
    for column, flags, factor in terms:
        values, places = listed(column)
        masked.append(Listed([0, *(factor * value for value in values)], (places + 1) * flags))
    combinations, places = different(masked, np.True_)
    return column_of([as_number(sum(each)) for each in combinations], places)


class Formulas(Domain):
    def __init__(self, first: Scope, budget: Budget) -> None:
        """A name that a frame lacks is as it was at the start, in ``first``."""
        self.first = first
        self.budget = budget
        self._exact: dict[int, Evaluator] = {}
        self._on_arrays: dict[int, Evaluator | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Formulas, (self.first, self.budget)

    def holds(self, condition: Formula, frame: Frame, where: Where) -> Where:
        """Of the entries that exist, those for which it does."""
        column = self.column(condition, frame, where)
        if isinstance(column, Listed):
            flags = np.array(column.values, bool)[column.places]
        else:
            flags = np.asarray(column.numerators).astype(bool, copy=False)
        return flags if where is np.True_ else flags & where

    def column(self, formula: Formula, frame: Frame, where: Where) -> Column:
        if (whole := self.at_once(formula, frame)) is not None:
            return whole
        scopes, places = self.scopes(formula.names, frame, where)
        self.spend(formula.size * len(scopes))
        if id(formula) not in self._exact:
            self._exact[id(formula)] = evaluator(formula, self)
        results = map(as_number, map(self._exact[id(formula)], scopes))
        return column_of(list(results) or [0], places)

    def scopes(
        self, names: Iterable[str], frame: Frame, where: Where
    ) -> tuple[list[Scope], Indices]:
        """One for each way in which the entries differ in these names, and each entry's place."""
        read = sorted(name for name in names if name in frame)
        combinations, places = different(map(frame.__getitem__, read), where)
        scopes: list[Scope] = [
            {**self.first, **dict(zip(read, x, strict=True))} for x in combinations
        ]
        return scopes, places

    def renew(self) -> None:
        """Each pass over the states may take the whole limit on steps."""
        self.budget = replace(self.budget)

    def spend(self, steps: int) -> None:
        self.budget.charge(limits.FILE_STEPS, steps)

    def at_once(self, formula: Formula, frame: Frame) -> Fractions | None:
        if id(formula) not in self._on_arrays:
            self._on_arrays[id(formula)] = compiled(formula.tree, _Arrays())
        if not (evaluate := self._on_arrays[id(formula)]):
            return None
        scope = {name: frame[name] if name in frame else self.first[name] for name in formula.names}
        if Listed in map(type, scope.values()):
            return None
        try:
            return _as_column(evaluate(scope))
        except (Unsettled, ArithmeticError):
            self._on_arrays[id(formula)] = None
        return None


class _Arrays(Domain):
    """Columns of fractions. A formula that could overflow, or divides by a column, is unsettled."""

    branches = False

    def operation(self, name: str) -> Operation:
        on_numbers = _ON_NUMBERS.get(name) or super().operation(name)
        on_columns = _ON_COLUMNS.get(name) or partial(_over_one_denominator, name)

        def apply(*values: Any) -> Any:
            if Fractions not in map(type, values):
                return on_numbers(*values)
            return on_columns(*map(_as_column, values))

        return apply


def _as_column(value: Any) -> Fractions:
    if type(value) is Fractions:
        return value
    if max(size := abs(value.numerator), value.denominator) >= LARGEST:
        raise Unsettled
    return Fractions(value.numerator, value.denominator, size)


def _truth(flags: Any) -> Fractions:
    return Fractions(flags, 1, 1)


def _quotient(left: Fractions, right: Fractions) -> Fractions:
    if not isinstance(right.numerators, int) or not right.numerators:
        raise Unsettled
    return _product(left, _as_column(Fraction(right.denominator, right.numerators)))


def _choice(test: Fractions, then: Fractions, otherwise: Fractions) -> Fractions:
    if isinstance(test.numerators, int):
        taken = then if test.numerators else otherwise
        if isinstance(taken.numerators, int):
            raise Unsettled
        return taken
    (one, other), denominator, largest = like_fractions([then, otherwise])
    return Fractions(np.where(test.numerators, one, other), denominator, largest)


def _joined(join: Operation, *parts: Fractions) -> Fractions:
    return _truth(reduce(join, [part.numerators for part in parts]))


def _negation(part: Fractions) -> Fractions:
    return _truth(np.logical_not(part.numerators))


def _among(*parts: Fractions) -> Fractions:
    member, *options = like_fractions(parts)[0]
    return _truth(reduce(np.logical_or, [member == each for each in options], member < member))


def _division(name: str, left: Fractions, right: Fractions) -> Fractions:
    """A floor or a remainder."""
    (number, divisor), denominator, largest = like_fractions([left, right])
    if not np.all(divisor):
        raise Unsettled
    return Fractions(ARITHMETIC[name](number, divisor), denominator if name == "%" else 1, largest)


def _product(left: Fractions, right: Fractions) -> Fractions:
    if max(left.largest, 1) * max(right.largest, 1) >= LARGEST:
        raise Unsettled
    return Fractions(
        _whole(left.numerators) * right.numerators,
        left.denominator * right.denominator,
        left.largest * right.largest,
    )


def _whole(numerators: Any) -> Any:
    return (
        numerators.astype(np.int64)
        if getattr(numerators, "dtype", None) == np.bool_
        else numerators
    )


def like_fractions(parts: Sequence[Fractions]) -> tuple[list[Any], int, int]:
    """Their numerators over one denominator, that denominator, and a bound on their sum."""
    common = 1
    for part in parts:
        common = common if part.denominator == common else math.lcm(common, part.denominator)
    found = []
    bound = 0
    for numerators, denominator, size in parts:
        factor = common // denominator
        bound += (size or 1) * factor
        if bound >= LARGEST:
            raise Unsettled
        numerators = _whole(numerators) if size == 1 else numerators
        found.append(numerators if factor == 1 else numerators * factor)
    return found, common, bound


def _over_one_denominator(name: str, *parts: Fractions) -> Fractions:
    numerators, denominator, largest = like_fractions(parts)
    if name in RELATIONS:
        return _truth(RELATIONS[name](*numerators))
    if name not in _ON_LIKE_FRACTIONS:
        raise Unsettled
    return Fractions(_ON_LIKE_FRACTIONS[name](*numerators), denominator, largest)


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
