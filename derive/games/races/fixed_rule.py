"""A race in which the first seat follows a rule, and the other makes the best reply to it."""

from collections.abc import Collection
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from derive import limits
from derive.games import check, language
from derive.games.budget import Budget
from derive.games.language import FileGame, RuleTable
from derive.games.race_rules import RacePosition, RaceRules, rules_of
from derive.games.races.model import Race
from derive.games.races.turn import unfold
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
    """The rule is asked only where it leads, and only at the banked scores that it ``reads``."""
    rules = rules_of(game)
    turn = unfold(rules, budget)
    whole = len(turn.offered), rules.target, rules.target if rules.players == 2 else 1
    banks = [size if name in reads else 1 for name, size in zip(_BANKS, whole[1:], strict=True)]
    calls = len(turn.offered) * banks[0] * banks[1]
    budget.check(limits.RACE_RULE_CALLS, calls)
    names = [[turn.moves[move].name for move in moves] for moves in turn.offered]
    onward = [[to for _, to in move.outcomes if to >= 0] for move in turn.moves]
    places = np.zeros((whole[0], *banks), np.min_scalar_type(max(map(len, names))))
    for banked, opponent in product(*map(range, banks)):
        reached = {0}
        for node, stage in enumerate(turn.states):
            if node not in reached or banked + turn.in_hand[node] >= rules.target:
                continue
            place = 0
            if stage and len(names[node]) > 1:
                position = RacePosition(banked, opponent, stage[0], collected=stage[1])
                place = names[node].index(chosen_by(rule, position, names[node]))
                places[node, banked, opponent] = place
            reached.update(onward[turn.offered[node][place]])
    race = Race(turn, rules.target, rules.players, np.broadcast_to(places, whole))
    return Following(race, rules, rule)
