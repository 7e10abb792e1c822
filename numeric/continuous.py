"""The plain rules of a game with continuous draws on arrays of floats, and a simulation of them."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from derive.games.language import Call, Comparison, Constant, Formula, Name, Spec, Tree, evaluator
from numeric.estimate import generator
from numeric.laws import in_floats

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Stops = Callable[[int, int, Floats], Flags]  # for a seat that is ahead after so many draws

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "**": np.power,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "neg": np.negative,
    "abs": np.abs,
    "not": np.logical_not,
    "if": np.where,
    "isqrt": lambda number: np.floor(np.sqrt(number)),
    "in": lambda member, *options: member in options,
}
_JOINS = {"min": np.minimum, "max": np.maximum, "and": np.logical_and, "or": np.logical_or}


def evaluate(formula: Formula | None, draw: Any, score: Any, draws: int) -> Floats:
    """A formula on arrays. A condition that the file leaves out never holds."""
    names = {"draw": draw, "score": score, "draws": float(draws)}

    def read(tree: Tree) -> Any:
        match tree:
            case Constant(value):
                return np.float64(value)
            case Name(name):
                return names[name]
            case Comparison(relations, operands):
                pairs = zip(relations, pairwise(map(read, operands)), strict=True)
                return 1.0 * reduce(np.logical_and, (_OPERATIONS[r](*pair) for r, pair in pairs))
            case Call(word, operands) if word in _JOINS:
                return 1.0 * reduce(_JOINS[word], map(read, operands))
        return 1.0 * _OPERATIONS[tree.operator](*map(read, tree.operands))

    with np.errstate(all="ignore"):  # a branch that is not taken may divide by zero
        return np.zeros(np.broadcast(draw, score).shape) + (read(formula.tree) if formula else 0)


def on_the_start(formula: Formula | None, spec: Spec) -> float:
    """It is read exactly, for this one score has a chance, and may lie just where a rule jumps."""
    scope = {"draw": spec.start, "score": spec.start, "draws": 0}
    return float(evaluator(formula)(scope)) if formula else 0.0


class Played(NamedTuple):
    results: Floats  # a row for each game and a column for each seat
    draws: Floats
    busts: Flags


def play(spec: Spec, stops: Stops, trials: int, seed: int) -> Played:
    """Players who are behind draw on. With a start, ``stops`` is also asked before any draw."""
    assert spec.law
    random = generator(trials, seed)
    law = in_floats(spec.law)
    results = np.zeros((trials, spec.players))
    made = np.zeros(trials)
    best = np.full(trials, -np.inf)
    leader = np.full(trials, -1)
    for seat in range(spec.players):
        games = np.arange(trials)
        draws = 0
        weight = 1.0
        draw = score = np.full(trials, float(spec.start or 0))
        while games.size:
            if draws or spec.start is not None:
                must_stop, payoff = (
                    evaluate(rule, draw, score, draws)
                    if draws
                    else np.full(trials, on_the_start(rule, spec))
                    for rule in (spec.must_stop, spec.payoff)
                )
                is_ahead = score > best[games]
                ends = (must_stop != 0) | (draws == spec.max_draws)
                ends |= is_ahead & stops(seat + 1, draws, score)
                results[games[ends], seat] += weight * payoff[ends]
                best[games[ends & is_ahead]] = score[ends & is_ahead]
                leader[games[ends & is_ahead]] = seat
                games = games[~ends]
                score = score[~ends]
                results[games, seat] -= weight * float(spec.cost)
                weight *= float(spec.discount)
            draw = law.sample(random, games.size)
            draws = draws + 1
            score = score + draw if spec.is_sum else draw
            made[games] += 1
            lives = evaluate(spec.bust, draw, score, draws) == 0
            games = games[lives]
            draw = draw[lives]
            score = score[lives]
    if spec.players > 1:
        results = 1.0 * (leader[:, None] == np.arange(spec.players))
    return Played(results, made, leader < 0)
