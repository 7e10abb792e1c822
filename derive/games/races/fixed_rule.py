"""A race in which the first seat follows a rule, and the other makes the best reply to it."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from derive import limits
from derive.games import check, language
from derive.games.budget import Budget
from derive.games.language import FileGame, RuleTable
from derive.games.race_rules import RacePosition, RaceRules, rules_of
from derive.games.races.horizon import race_of
from derive.games.races.model import Race
from derive.games.races.turn import Unfolding
from derive.games.rules import Game, Rule, chosen_by

_BANKS = ("banked", "opponent")


class Following(NamedTuple):
    race: Race
    rules: RaceRules  # whose positions remember all that the rule reads
    rule: Rule


def following(rules: RaceRules, condition: RuleTable | Rule, budget: Budget) -> Following:
    turn = rules.turn
    race = Game(rules.start, rules)
    if not isinstance(condition, RuleTable):
        return language.under_rule(race, condition, partial(_tabulated, _BANKS, budget))
    assert isinstance(turn, FileGame)
    play = language.play_of(turn.program, *condition.formulas)
    check.confirm_memory(play, *condition.formulas)

    def choice(position: RacePosition) -> str:
        banks = {"banked": position.banked, "opponent": position.opponent}
        return condition.choose(play.view.scope(position.turn) | banks, play.offered(position.turn))

    reads = {name for formula in condition.formulas for name in formula.names}
    return _tabulated(reads, budget, language.with_play(race, play), choice)


def _tabulated(reads: Collection[str], budget: Budget, game: Game, rule: Rule) -> Following:
    """Where the round is finished, the horizon is raised until the rule stops by itself."""
    rules = rules_of(game)
    unfolding = Unfolding(rules, budget)
    race, _ = race_of(unfolding)
    first = race.horizon
    endless = budget.advising("Make the rule stop at some score.")
    while (places := _places(race, reads, budget, rule)) is None:
        endless.check(limits.RACE_RULE_POINTS, race.horizon - first)
        race, _ = race_of(unfolding, race.horizon * 3 // 2 + 1)
    return Following(replace(race, rule=places), rules, rule)


def _places(race: Race, reads: Collection[str], budget: Budget, rule: Rule) -> NDArray[Any] | None:
    """The rule is asked only where it leads, and only at the banked scores that it ``reads``."""
    turn = race.turn
    _, banks, opponents, stop_at = race.sides[0]
    asked = banks if "banked" in reads else 1, opponents if "opponent" in reads else 1
    budget.check(limits.RACE_RULE_CALLS, len(turn.offered) * asked[0] * asked[1])
    names = [[turn.moves[move].name for move in moves] for moves in turn.offered]
    onward = [[to for _, to in move.outcomes if to >= 0] for move in turn.moves]
    places = np.zeros((len(names), *asked), np.min_scalar_type(max(map(len, names))))
    for banked, opponent in product(*map(range, asked)):
        richest = banked if "banked" in reads else banks - 1
        reached = {0}
        for node, stage in enumerate(turn.states):
            has_won = race.tie is None and banked + turn.in_hand[node] >= stop_at
            if node not in reached or has_won:
                continue
            place = 0
            if stage and len(names[node]) > 1:
                position = RacePosition(banked, opponent, stage[0], collected=stage[1])
                place = names[node].index(chosen_by(rule, position, names[node]))
                places[node, banked, opponent] = place
            move = turn.offered[node][place]
            goes_on = move != turn.banking[node] or turn.in_hand[node] == turn.cap
            if race.tie is not None and richest + turn.in_hand[node] >= stop_at and goes_on:
                return None
            reached.update(onward[move])
    return np.broadcast_to(places, (len(names), banks, opponents))
