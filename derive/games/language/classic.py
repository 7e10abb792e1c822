"""The keys of stop and draw, as one short way to write a ``Program``."""

from typing import Any

from derive.games.language.program import ALWAYS, NOTHING, Action, Program, Variable
from derive.games.language.spec import Spec
from derive.games.language.tree import Call, Comparison, Constant, Formula, Name, Tree
from derive.games.rules import Number

STOP = "stop"
DRAW = "draw"

_SCORE = Name("score")
_FACE = Name("draw")
_NEW_SCORES: dict[str, Tree] = {
    "sum": Call("+", (_SCORE, _FACE)),
    "latest": _FACE,
    "max": Call("max", (_SCORE, _FACE)),
}


def program_of(spec: Spec) -> Program:
    """For dice or cards."""
    assert spec.source

    def formula(key: str, tree: Tree) -> Formula:
        return Formula(key, f"{spec.place}: {key}", tree, isinstance(tree, Comparison))

    cards = sum(spec.source.weights) if spec.is_deck else None
    limits = {"max_draws": spec.max_draws, "deck": cards}
    bars = [
        formula(key, Comparison((">=",), (Name("draws"), Constant(limit))))
        for key, limit in limits.items()
        if limit
    ]
    first_score, new_score = _scoring(spec)
    draw = Action(
        DRAW,
        bars=(*bars, spec.must_stop) if spec.must_stop else tuple(bars),
        faces=spec.source,
        updates={"score": spec.new_score or formula("score", new_score), **spec.updates},
        reward=formula("cost", Call("neg", (spec.trees["cost"],))),
        bust=spec.bust,
    )
    records: Any = "seated records" if spec.has_seats else "records"
    return Program(
        variables=(Variable("score", first_score), *spec.variables),
        actions=(Action(STOP, end=ALWAYS), draw),
        payoff=spec.payoff,
        bust_payoff=_bust_payoff(spec),
        discount=formula("discount", spec.trees["discount"]),
        opening=DRAW if spec.start is None else None,
        is_stop_or_draw=True,
        states="positions" if spec.is_narrow else records,
        shown=spec.shown,
        definitions=spec.definitions,
    )


def _scoring(spec: Spec) -> tuple[Number, Tree]:
    """The score before any draw, and after each."""
    new_score = spec.new_score.tree if spec.new_score else _NEW_SCORES[str(spec.scoring)]
    if spec.start is not None or spec.scoring != "max":
        return spec.start or 0, new_score
    faces = spec.source
    assert faces
    if not faces.values or any("score" in f.names for f in (*spec.updates.values(), *faces.inputs)):
        is_first = Comparison(("<=",), (Name("draws"), Constant(1)))
        return 0, Call("if", (is_first, _FACE, new_score))
    # No face is below the lowest, so a first draw replaces that as the highest.
    return min((face.value for face in faces.typed), default=faces.values[0]), new_score


def _bust_payoff(spec: Spec) -> Formula:
    """It follows the draw, so it is discounted unless that was the compulsory first."""
    if spec.bust_payoff is None or "discount" not in spec.typed:
        return spec.bust_payoff or NOTHING
    paid = spec.bust_payoff.tree
    later: Tree = Call("*", (spec.trees["discount"], paid))
    if spec.start is None:
        later = Call("if", (Comparison((">",), (Name("draws"), Constant(1))), later, paid))
    return spec.bust_payoff.with_tree(later)
