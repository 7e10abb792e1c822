"""The signs on which a derivation rests, and the inequalities that say so.

A formula in the parameters is found at their given values. It holds wherever each factor of all
that was compared keeps its sign, so those signs are its conditions.
"""

from collections.abc import Collection, Iterator, Mapping

import sympy
from sympy import Expr, Symbol

Chain = tuple[Expr, ...]  # each term is below the next


class NeedsNumbers(Exception):
    """The terms would be wrong for parameters near these, so the parameters cannot stay symbols."""


def positive_parts(term: Expr, numbers: Mapping[Symbol, Expr]) -> Iterator[Expr]:
    """The factors on which the sign of the term rests, turned to be positive at ``numbers``."""
    for part in sympy.fraction(sympy.together(term)) if term.free_symbols else ():
        for factor, power in sympy.factor_list(part)[1] if part.free_symbols else ():
            if not (sign := sympy.sign(factor.xreplace(numbers))):
                raise NeedsNumbers
            if power % 2:
                yield sympy.expand(sign * factor)


def chains(
    terms: Collection[Expr], first: Symbol, numbers: Mapping[Symbol, Expr], known: Collection[Expr]
) -> tuple[Chain, list[Chain]]:
    """What keeps the sign of each term: the range of ``first``, and conditions on the others.

    The signs of the ``known`` terms go without saying.
    """
    factored = (list(positive_parts(term, numbers)) for term in known)
    given = {parts[0] for parts in factored if len(parts) == 1}  # two could change sign together
    waiting = [part for term in terms for part in positive_parts(term, numbers)]
    ranges: dict[Symbol, tuple[list[Expr], list[Expr]]] = {first: ([], [])}
    others: list[Chain] = []
    for part in waiting:
        if part in given:
            continue
        given.add(part)
        name = first if part.has(first) else min(part.free_symbols, key=str)
        slope = part.diff(name)
        if name == first and slope.has(first):
            raise NeedsNumbers
        if name == first or slope.is_number:
            waiting += positive_parts(slope, numbers)
            lows, highs = ranges.setdefault(name, ([], []))
            bound = sympy.cancel(name - part / slope)
            (lows if slope.xreplace(numbers) > 0 else highs).append(bound)
        else:
            others.append((sympy.S.Zero, part))
    own, *rest = (_chain(name, *bounds) for name, bounds in ranges.items())
    return own, [*sorted(rest, key=str), *others]


def _chain(name: Symbol, lows: list[Expr], highs: list[Expr]) -> Chain:
    below = [sympy.Max(*lows)] if lows else []
    above = [sympy.Min(*highs)] if highs else []
    return (*below, name, *above)
