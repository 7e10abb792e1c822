"""The closed forms and the recurrence of a continuous game, in plain text."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from derive.games.closed_forms import Chain, Equation, Recurrence
from derive.games.continuous import Solver
from derive.games.language import Spec
from derive.inputs import listing
from reports.chapters.game.rules_text import free_letter
from reports.typesetting.expressions import plain

if TYPE_CHECKING:
    from derive.games.hidden import LawSolver

_LONGEST = 120  # characters of a formula


def lines(solved: Solver, spec: Spec, thresholds: Mapping[int, str]) -> Iterator[str]:
    """``thresholds`` has the name of each seat's."""
    if found := solved.recurrence:
        yield from _of_recurrence(found, spec)
        return
    for seat, name in thresholds.items():
        if equation := solved.equation(seat):
            yield from _of_equation(equation, name)


def of_an_equilibrium(solved: "LawSolver") -> Iterator[str]:
    if (found := solved.equation) is None:
        return
    name = (
        "the share of the draws that are below the threshold"
        if solved.is_ranked
        else "the threshold"
    )
    name = "each player's chance of bust" if solved.has_no_memory else name
    if found.root is not None and not found.root.is_Rational and _parts({name: found.root}):
        yield f"In closed form, {_parts({name: found.root})}."
    elif found.root is None and _parts({name: found.polynomial}):
        yield f"{name[0].upper()}{name[1:]} is a root of {plain(found.polynomial)}."


def _of_recurrence(found: Recurrence, spec: Spec) -> Iterator[str]:
    k = free_letter(spec, "kjm")
    w = free_letter(spec, "wuz")
    step, chain, again = found.named(f"V({k})", w)
    if len(plain(step)) > _LONGEST:
        return
    yield f"With {k} draws left, a draw is worth V({k}), for any {k}:"
    yield f"  V(1) = {plain(found.first)}"
    where = "" if again is None else f", where {w} = {plain(again)}"
    span = [" <= ".join(map(plain, chain))] if chain[1:] else []
    conditions = span + _inequalities(found.provisos)
    condition = f", as long as {' and '.join(conditions)}" if conditions else ""
    yield f"  V({k} + 1) = {plain(step)}{where}{condition}"


def _of_equation(equation: Equation, name: str) -> Iterator[str]:
    numbers = {name: equation.number, "the value": equation.value_number}
    formulas = {name: equation.formula, "the value": equation.value_formula}
    # A fraction has been given already.
    if parts := _parts({k: v for k, v in numbers.items() if v is not None and not v.is_Rational}):
        yield f"In closed form, {parts}."
    elif equation.number is None and _parts({name: equation.polynomial}):
        yield f"{name[0].upper()}{name[1:]} is a root of {plain(equation.polynomial)}."
    if parts := _parts(formulas):
        if conditions := _inequalities(equation.provisos):
            yield f"In this shape of the rules, {' and '.join(conditions)}, where t is {name}."
        yield f"While the parameters keep the rules and the play in this shape, {parts}."


def _inequalities(chains: list[Chain]) -> list[str]:
    return [" < ".join(map(plain, chain)) for chain in chains]


def _parts(terms: dict[str, object]) -> str:
    texts = {name: plain(term) for name, term in terms.items() if term is not None}
    parts = [f"{name} is {text}" for name, text in texts.items() if len(text) <= _LONGEST]
    return listing(parts) if parts else ""
