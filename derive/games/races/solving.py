"""Solving a race exactly or to proved digits, and scoring a rule against the best reply to it."""

from fractions import Fraction
from typing import Any, cast

from derive.certified import Enclosure, certify
from derive.exact import to_fraction
from derive.games.budget import Budget
from derive.games.race_rules import RaceRules, rules_of
from derive.games.races.best_moves import Decisions
from derive.games.races.fixed_rule import following
from derive.games.races.model import Race
from derive.games.races.results import Answer
from derive.games.races.solution import RaceSolution
from derive.games.races.turn import unfold
from derive.games.rules import Game, Rule
from derive.games.solution import Score, Solution
from derive.games.solved import Scored, shortfall


def solve(game: Game, digits: int | None, *, no_limits: bool) -> Solution[Any]:
    rules = rules_of(game)
    best = answer(rules, digits, no_limits=no_limits, try_exact=digits is None)
    solution: RaceSolution[Any] = RaceSolution(rules, Decisions(best))
    _ = solution.value  # so that any refusal comes now
    return solution


def score(game: Game, rule: Rule | str | None, *, no_limits: bool) -> Score:
    rules = rules_of(game)
    budget = _budget(rules, no_limits)
    ruled = Answer(following(rules, rule, budget).race, budget, None)
    value, loss = compare(ruled, answer(rules, None, no_limits=no_limits))
    return Score(cast(Fraction, value), cast(Fraction, loss))


def answer(
    rules: RaceRules, digits: int | None, *, no_limits: bool, try_exact: bool = True
) -> Answer:
    budget = _budget(rules, no_limits)
    race = Race(unfold(rules, budget), rules.target, rules.players)
    return Answer(race, budget, digits, try_exact=try_exact)


def compare(ruled: Answer, best: Answer) -> Scored:
    def loss(bits: int | None) -> list[Enclosure]:
        return [shortfall(*(each.ends(each.values([0], bits), 0) for each in (best, ruled)))]

    value = ruled.value(0, times=1 if ruled.race.players == 2 else -1)
    if best.digits is None or (best.is_exact and ruled.is_exact):
        return Scored(value, to_fraction(loss(None)[0][0]))
    return Scored(value, certify(loss, best.digits)[0])


def _budget(rules: RaceRules, no_limits: bool) -> Budget:
    return Budget(rules.place, no_limits=no_limits, way_out="Lower the target.", subject="race")
