"""The keys of stop and draw, as one short way to write a ``Program``."""

from contextlib import suppress

from derive.errors import InputError
from derive.games.language.evaluate import evaluator
from derive.games.language.program import ALWAYS, Action, Faces, Program, Variable
from derive.games.language.spec import Spec
from derive.games.language.tree import Call, Comparison, Constant, Formula, Name, Tree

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

    def formula(key: str, tree: Tree) -> Formula:
        return Formula(key, f"{spec.place}: {key}", tree, isinstance(tree, Comparison))

    limits = {"max_draws": spec.max_draws, "deck": sum(spec.weights) if spec.is_deck else None}
    bars = [
        formula(key, Comparison((">=",), (Name("draws"), Constant(limit))))
        for key, limit in limits.items()
        if limit
    ]
    draw = Action(
        DRAW,
        bars=(*bars, spec.must_stop) if spec.must_stop else tuple(bars),
        faces=Faces(tuple(spec.faces), spec.weights, spec.is_deck, spec.weight_trees),
        updates={"score": spec.new_score or formula("score", _NEW_SCORES[str(spec.scoring)])},
        reward=formula("cost", Call("neg", (spec.trees["cost"],))),
        bust=spec.bust,
    )
    # No face is below the lowest, so a first draw replaces that as the highest.
    lowest = min(spec.weight_trees or spec.faces) if spec.scoring == "max" else 0
    return Program(
        variables=(Variable("score", lowest if spec.start is None else spec.start),),
        actions=(Action(STOP, end=ALWAYS), draw),
        payoff=spec.payoff,
        discount=formula("discount", spec.trees["discount"]),
        opening=DRAW if spec.start is None else None,
    )


def grows(program: Program) -> bool:
    """Whether the score could grow without end, but for the conditions."""
    draw = program.action(DRAW)
    assert draw.faces
    update = draw.updates["score"]
    is_bounded = update.tree == _NEW_SCORES["max"] or draw.faces.is_deck
    return "score" in update.names and not is_bounded


def busts_at_once(program: Program) -> bool:
    """Whether every first draw goes bust, which is seldom meant."""
    draw = program.action(DRAW)
    assert draw.faces
    update = evaluator(draw.updates["score"])
    first = dict(program.variables) | {"draws": 1, "seen": False}
    drawn = (first | {"draw": face} for face in draw.faces.values)
    if draw.bust:
        busts = evaluator(draw.bust)
        with suppress(InputError):  # from a draw that the rules never allow
            return all(busts(scope | {"score": update(scope)}) for scope in drawn)
    return False
