"""Solving a finite game exactly or to proved digits, and scoring a rule against the best play."""

from fractions import Fraction
from typing import Any, cast

from derive.certified import Enclosure, certify
from derive.errors import InputError
from derive.exact import to_fraction
from derive.games.finite.model import prepare
from derive.games.finite.results import Answer
from derive.games.finite.solution import FiniteSolution
from derive.games.language import Formula, read_rule
from derive.games.rules import Game, Rule
from derive.games.solution import Score, Solution
from derive.games.solved import Scored, shortfall


def solve(game: Game, digits: int | None, *, no_limits: bool) -> Solution[Any]:
    if digits and game.players > 1:
        problem = "one player's close call could change another's value, so it takes one player."
        raise InputError("certify", f"{problem} Use games.solve.")
    ready = prepare(game, no_limits=no_limits)
    return FiniteSolution(
        Answer(ready.graph, ready.budget, digits, try_exact=digits is None, rules=ready.rules)
    )


def score(game: Game, rule: Rule | str | None, *, no_limits: bool) -> Score:
    ruled, ready = (
        following(game, rule, None, no_limits=no_limits),
        prepare(game, no_limits=no_limits),
    )
    value, loss = compare(ruled, Answer(ready.graph, ready.budget, None, rules=ready.rules))
    return Score(cast(Fraction, value), cast(Fraction, loss))


def following(
    game: Game, rule: Rule | str | None, digits: int | None, *, no_limits: bool
) -> Answer:
    """The answer of the game in which ``rule`` makes every choice."""
    if game.players > 1:
        raise InputError("rule", "only a game for one player can score a rule.")
    chosen = read_rule(game, rule)
    try:
        ready = prepare(game, no_limits=no_limits, rule=chosen)
        return Answer(ready.graph, ready.budget, digits, rules=ready.rules)
    except InputError as error:
        if error.place in ("rule", chosen.place if isinstance(chosen, Formula) else ""):
            raise
        raise type(error)(error.place, f"under the rule, {error.problem}") from None


def compare(ruled: Answer, best: Answer) -> Scored:
    def loss(bits: int) -> list[Enclosure]:
        ends = [each.at(bits).value(each.graph.start) for each in (best, ruled)]
        return [shortfall(*ends[:: best.graph.sign])]

    value = ruled.number(lambda checked: checked.value(checked.graph.start))
    if best.digits is None or (best.is_exact and ruled.is_exact):
        return Scored(value, to_fraction(loss(0)[0][0]))
    return Scored(value, certify(loss, best.digits)[0])
