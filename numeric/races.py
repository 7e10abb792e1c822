"""A race by value iteration in floats, and by playing it, from the plain rules of its one turn."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

import numpy as np

from derive.errors import LimitError
from derive.games.race_rules import RacePosition, RaceRules
from derive.games.rules import ActionName, Draw, Effect, Ending, Number, Rule, State, chosen_by
from numeric.estimate import generator
from numeric.tables import Floats

_MOST_POSITIONS = 20_000_000  # the ends of a turn included
_MOST_SWEPT = 10_000_000_000  # outcomes, over all the sweeps of value iteration
_MOST_PLAYED = 100_000_000  # moves, over all the games of a simulation
_ROUND = 3000  # NumPy's fixed cost for a step, in the same units
_SETTLED = 1e-14


@dataclass(frozen=True)
class _Stage:
    """A state of the turn, with the rewards collected so far. The state may be an ending."""

    state: State
    collected: Number


class _Turn:
    """Every stage that a player with nothing banked can meet, each before all that it leads to."""

    def __init__(self, rules: RaceRules) -> None:
        self.rules = rules
        self.shape = (rules.target, rules.target if rules.players == 2 else 1)
        self.actions: dict[_Stage, dict[ActionName, list[tuple[float, _Stage]]]] = {}
        self.in_hand: dict[_Stage, Number] = {}  # what ending the turn at once can bank
        waiting = [start := _Stage(rules.turn.start, 0)]
        while waiting:
            if (stage := waiting.pop()) not in self.actions:
                waiting += self._add(stage)
            if len(self.actions) * self.shape[0] * self.shape[1] > _MOST_POSITIONS:
                raise LimitError(rules.place, f"the race has over {_MOST_POSITIONS:,} positions")
        later = {s: [to for a in self.actions[s].values() for _, to in a] for s in self.actions}
        self.stages = list(TopologicalSorter(later).static_order())[::-1]
        self.start = start

    def _add(self, stage: _Stage) -> list[_Stage]:
        offered: Any = {}
        if not isinstance(stage.state, Ending):
            offered = self.rules.offered(stage.state, self.rules.target - stage.collected)
        self.actions[stage] = {name: _outcomes(stage, action) for name, action in offered.items()}
        sure = [action for action in offered.values() if not isinstance(action, Draw)]
        rewards = [action.reward for action in sure if isinstance(action.state, Ending)]
        can_end = rewards or not offered
        self.in_hand[stage] = stage.collected + max(rewards, default=0) if can_end else 0
        return [to for outcomes in self.actions[stage].values() for _, to in outcomes]

    def asked(self, rule: Rule, stage: _Stage, banked: int, opponent: int, seat: int = 1) -> int:
        """The place of the action that the rule takes."""
        names = list(self.actions[stage])
        position = RacePosition(banked, opponent, stage.state, seat, stage.collected)
        return names.index(chosen_by(rule, position, names)) if names[1:] else 0


def _outcomes(stage: _Stage, action: Effect) -> list[tuple[float, _Stage]]:
    draw: Any = action if isinstance(action, Draw) else Draw((action,))
    weights = draw.weights or [1] * len(draw.outcomes)
    total = sum(weights)
    return [
        (weight / total, _Stage(state, stage.collected + reward))
        for weight, (state, reward) in zip(weights, draw.outcomes, strict=True)
    ]


def value_iteration(rules: RaceRules, rule: Rule | None = None) -> float:
    """The first seat's chance, or a lone player's turns. A ``rule`` meets the best reply to it."""
    turn = _Turn(rules)
    places = _tabulated(turn, rule) if rule else None
    first = second = np.zeros(turn.shape)
    outcomes = sum(len(each) for actions in turn.actions.values() for each in actions.values())
    for _ in range(_MOST_SWEPT // (outcomes * (first.size + _ROUND))):
        before = first
        if rules.players == 1:
            first = _sweep(turn, first, 0, places) - 1
        else:
            # The reply starts from nothing, so that it gains nothing by a game that never ends.
            first = _sweep(turn, 1 - second.T, 1, places)
            second = _sweep(turn, 1 - first.T, 1, None)
        if abs(first - before).max() <= _SETTLED * max(abs(first).max(), 1):
            return float(abs(first[0, 0]))
    raise LimitError(rules.place, "value iteration would take too many sweeps")


def _tabulated(turn: _Turn, rule: Rule) -> dict[_Stage, Any]:
    """By stage and both banks, the place of the rule's action wherever the rule can lead."""
    places = {}
    reached = {stage: np.zeros(turn.shape, bool) for stage in turn.stages}
    reached[turn.start][:] = True
    for stage in turn.stages:
        asked = reached[stage][: max(int(turn.rules.target - turn.in_hand[stage]), 0)]
        chosen = places[stage] = np.zeros(asked.shape, int)
        if len(turn.actions[stage]) > 1:
            chosen[asked] = [turn.asked(rule, stage, *at) for at in np.argwhere(asked).tolist()]
        for place, outcomes in enumerate(turn.actions[stage].values()):
            for _, to in outcomes:
                reached[to][: len(asked)] |= asked & (chosen == place)
    return places


def _sweep(turn: _Turn, banking: Floats, won: float, places: dict[_Stage, Any] | None) -> Floats:
    """One more turn, from what it is worth to end a turn with each total banked."""
    target = turn.rules.target
    worths = dict[_Stage, Floats]()
    banking = np.concatenate([banking, np.full(turn.shape, won)])
    for stage in reversed(turn.stages):
        points = min(int(turn.in_hand[stage]), target)
        if not turn.actions[stage]:
            worths[stage] = banking[points : points + target]
            continue
        short = target - points  # with more banked, the player wins at once
        options = np.zeros((len(turn.actions[stage]), short, turn.shape[1]))
        for option, outcomes in zip(options, turn.actions[stage].values(), strict=True):
            for chance, to in outcomes:
                option += chance * worths[to][:short]
        worth = worths[stage] = np.full(turn.shape, float(won))
        if places is None:
            worth[:short] = options.max(axis=0)
        else:
            worth[:short] = np.take_along_axis(options, places[stage][None], 0)[0]
    return worths[turn.start]


def play(rules: RaceRules, rule: Rule, trials: int, seed: int) -> Floats:
    """The turns that each game lasts, when ``rule`` names every action of both seats."""
    random = generator(trials, seed)
    turn = _Turn(rules)
    stages = turn.stages
    numbers = {stage: n for n, stage in enumerate(turn.stages)}
    actions = [outcomes for stage in stages for outcomes in turn.actions[stage].values()]
    first = np.cumsum([0] + [len(turn.actions[stage]) for stage in stages])
    in_hand = np.array([int(min(turn.in_hand[stage], rules.target)) for stage in stages])
    # Effect a owns the stretch from a to a + 1.
    bounds = np.concatenate([a + np.cumsum([c for c, _ in each]) for a, each in enumerate(actions)])
    last = np.cumsum(list(map(len, actions))) - 1
    targets = np.array([numbers[to] for outcomes in actions for _, to in outcomes])
    places = np.full((len(stages), *turn.shape, rules.players), -1, np.int32)
    results = np.zeros(trials)
    moves = 0
    games = np.zeros((5, trials), int)  # number, stage, banked, opponent, turns played
    games[0] = np.arange(trials)
    while games.size:
        if (moves := moves + games.shape[1] + _ROUND) > _MOST_PLAYED:
            raise LimitError(rules.place, "the games are too long to simulate")
        _, stage, banked, opponent, turns = games
        where = stage, banked, opponent, turns % rules.players
        cells = np.ravel_multi_index(where, places.shape)
        new = np.unique(cells[places.flat[cells] < 0])
        places.flat[new] = [
            turn.asked(rule, stages[number], own, other, seat + 1)
            for number, own, other, seat in np.transpose(
                np.unravel_index(new, places.shape)
            ).tolist()
        ]
        action = first[stage] + places.flat[cells]
        drawn = np.searchsorted(bounds, action + random.random(len(action)), side="right")
        stage[:] = targets[np.minimum(drawn, last[action])]
        total = banked + in_hand[stage]
        has_won = total >= rules.target
        results[games[0, has_won]] = turns[has_won] + 1
        ended = first[stage] == first[stage + 1]
        stage[ended] = 0
        banked[ended] = total[ended]
        turns += ended
        if rules.players == 2:
            banked[ended], opponent[ended] = opponent[ended], banked[ended]
        games = games[:, ~has_won]
    return results
