"""A race by value iteration in floats, and by playing it, from the plain rules of its one turn.

If the round is finished, the first seat could play on for ever. It is made to stop at ``top``, and
gets no more. That changes nothing if the best play never passes that total.
"""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from derive.errors import LimitError
from derive.games.race_rules import RacePosition, RaceRules
from derive.games.rules import ActionName, Draw, Effect, Ending, Number, Rule, State, chosen_by
from numeric.estimate import generator
from numeric.tables import Floats

_MOST_POSITIONS = 20_000_000  # the ends of a turn included
_MOST_OUTCOMES = 300_000  # in one turn
_MOST_SWEPT = 10_000_000_000  # outcomes, over all the sweeps of value iteration
_MOST_PLAYED = 100_000_000  # moves, over all the games of a simulation
_ROUND = 3000  # NumPy's fixed cost for a step, in the same units
_SETTLED = 1e-14


class Played(NamedTuple):
    """By game."""

    turns: Floats
    wins: Floats  # the first seat's share


@dataclass(frozen=True)
class _Stage:
    """A state of the turn, with the rewards collected so far. The state may be an ending."""

    state: State
    collected: Number


class _Turn:
    """Every stage that a player with nothing banked can meet, each before all that it leads to."""

    def __init__(self, rules: RaceRules, top: int) -> None:
        self.rules = rules
        self.is_round = rules.ending == "round"
        self.top = top if self.is_round else rules.target
        self.cap = self.top + self.is_round  # no player ever needs more from a turn
        self.shape = (rules.target, rules.target if rules.players == 2 else 1)
        self.opponents = self.cap if self.is_round else self.shape[1]
        self.actions: dict[_Stage, dict[ActionName, list[tuple[float, _Stage]]]] = {}
        self.in_hand: dict[_Stage, int] = {}  # what ending the turn at once can bank
        self.outcomes = 0
        waiting = [start := _Stage(rules.turn.start, 0)]
        while waiting:
            if (stage := waiting.pop()) not in self.actions:
                waiting += (following := self._add(stage))
                self.outcomes += len(following)
            if len(self.actions) * rules.target * self.opponents > _MOST_POSITIONS:
                raise LimitError(rules.place, f"the race has over {_MOST_POSITIONS:,} positions")
            if self.outcomes > _MOST_OUTCOMES:
                raise LimitError(rules.place, f"a turn has over {_MOST_OUTCOMES:,} outcomes")
        later = {s: [to for a in self.actions[s].values() for _, to in a] for s in self.actions}
        self.stages = list(TopologicalSorter(later).static_order())[::-1]
        self.start = start

    def _add(self, stage: _Stage) -> list[_Stage]:
        offered: Any = {}
        if not isinstance(stage.state, Ending):
            offered = self.rules.offered(stage.state, self.cap - stage.collected)
        self.actions[stage] = {name: _outcomes(stage, action) for name, action in offered.items()}
        sure = [action for action in offered.values() if not isinstance(action, Draw)]
        rewards = [action.reward for action in sure if isinstance(action.state, Ending)]
        can_end = rewards or not offered
        points = stage.collected + max(rewards, default=0) if can_end else 0
        self.in_hand[stage] = int(min(points, self.cap))
        return [to for outcomes in self.actions[stage].values() for _, to in outcomes]

    def asked(self, rule: Rule, stage: _Stage, banked: int, opponent: int, seat: int = 1) -> int:
        """The place of the action that the rule takes."""
        names = list(self.actions[stage])
        position = RacePosition(banked, opponent, stage.state, seat, stage.collected)
        return names.index(chosen_by(rule, position, names)) if names[1:] else 0


def _outcomes(stage: _Stage, action: Effect) -> list[tuple[float, _Stage]]:
    """A draw that leaves the stage as it was is made again."""
    draw: Any = action if isinstance(action, Draw) else Draw((action,))
    weights = draw.whole_weights
    targets = (_Stage(state, stage.collected + reward) for state, reward in draw.outcomes)
    leaving = [(weight, to) for weight, to in zip(weights, targets, strict=True) if to != stage]
    total = sum(weight for weight, _ in leaving)
    return [(weight / total, to) for weight, to in leaving]


def value_iteration(rules: RaceRules, rule: Rule | None = None, top: int = 0) -> float:
    """The first seat's chance, or a lone player's turns. A ``rule`` meets the best reply to it."""
    turn = _Turn(rules, top)
    places = _tabulated(turn, rule) if rule else None
    first = second = np.zeros(turn.shape)
    won = np.full((1, turn.shape[1]), rules.players - 1.0)
    past_target = 1 - _last_turns(turn).T if turn.is_round else won
    for _ in range(_MOST_SWEPT // (turn.outcomes * (first.size + _ROUND))):
        before = first
        if rules.players == 1:
            first = _sweep(turn, np.vstack([first, won]), places) - 1
        else:
            # The reply starts from nothing, so that it gains nothing by a game that never ends.
            first = _sweep(turn, np.vstack([1 - second.T, past_target]), places)
            second = _sweep(turn, np.vstack([1 - first.T, won]), None)
        if abs(first - before).max() <= _SETTLED * max(abs(first).max(), 1):
            return float(abs(first[rules.banks]))
    raise LimitError(rules.place, "value iteration would take too many sweeps")


def _last_turns(turn: _Turn) -> Floats:
    """The second seat's chance, by its bank and the first seat's total from the target up."""
    lead = np.arange(turn.cap + 1)[:, None] - np.arange(turn.rules.target, turn.cap)
    return _sweep(turn, np.where(lead, lead > 0, float(turn.rules.tie_share)), None)


def _tabulated(turn: _Turn, rule: Rule) -> dict[_Stage, Any]:
    """By stage and both banks, the place of the rule's action wherever the rule can lead."""
    places = {}
    reached = {stage: np.zeros(turn.shape, bool) for stage in turn.stages}
    reached[turn.start][:] = True
    for stage in turn.stages:
        asked = reached[stage][: max(turn.top - turn.in_hand[stage], 0)]
        chosen = places[stage] = np.zeros(asked.shape, int)
        if len(turn.actions[stage]) > 1:
            chosen[asked] = [turn.asked(rule, stage, *at) for at in np.argwhere(asked).tolist()]
        for place, outcomes in enumerate(turn.actions[stage].values()):
            for _, to in outcomes:
                reached[to][: len(asked)] |= asked & (chosen == place)
    return places


def _sweep(turn: _Turn, banking: Floats, places: dict[_Stage, Any] | None) -> Floats:
    """One more turn, from the worth of ending it on each total. On the last, the player stops."""
    target = turn.rules.target
    stop_at = len(banking) - 1
    worths = dict[_Stage, Floats]()
    banking = np.pad(banking, [(0, turn.cap + target), (0, 0)], "edge")
    for stage in reversed(turn.stages):
        points = turn.in_hand[stage]
        worth = worths[stage] = banking[points : points + target]
        short = min(stop_at - points, target)  # with more banked, the player stops
        if short <= 0 or not turn.actions[stage]:
            continue
        options = np.zeros((len(turn.actions[stage]), short, banking.shape[1]))
        for option, outcomes in zip(options, turn.actions[stage].values(), strict=True):
            for chance, to in outcomes:
                option += chance * worths[to][:short]
        worth = worths[stage] = worth.copy()
        if places is None:
            worth[:short] = options.max(axis=0)
        else:
            worth[:short] = np.take_along_axis(options, places[stage][None], 0)[0]
    return worths[turn.start]


def play(rules: RaceRules, rule: Rule, trials: int, seed: int, top: int = 0) -> Played:
    """``rule`` names every action of both seats."""
    random = generator(trials, seed)
    turn = _Turn(rules, top)
    stages = turn.stages
    numbers = {stage: n for n, stage in enumerate(turn.stages)}
    actions = [outcomes for stage in stages for outcomes in turn.actions[stage].values()]
    first = np.cumsum([0] + [len(turn.actions[stage]) for stage in stages])
    in_hand = np.array([turn.in_hand[stage] for stage in stages])
    # Effect a owns the stretch from a to a + 1.
    bounds = np.concatenate([a + np.cumsum([c for c, _ in each]) for a, each in enumerate(actions)])
    last = np.cumsum(list(map(len, actions))) - 1
    targets = np.array([numbers[to] for outcomes in actions for _, to in outcomes])
    places = np.full((len(stages), rules.target, turn.opponents, rules.players), -1, np.int32)
    results = Played(np.zeros(trials), np.zeros(trials))
    moves = 0
    games = np.zeros((5, trials), int)  # number, stage, banked, opponent, turns played
    games[0] = np.arange(trials)
    games[2], games[3] = rules.banks
    while games.size:
        if (moves := moves + games.shape[1] + _ROUND) > _MOST_PLAYED:
            raise LimitError(rules.place, "the games are too long to simulate")
        number, stage, banked, opponent, turns = games
        is_second = turns % rules.players
        where = stage, banked, opponent, is_second
        cells = np.ravel_multi_index(where, places.shape)
        new = np.unique(cells[places.flat[cells] < 0])
        places.flat[new] = [
            turn.asked(rule, stages[at], own, other, seat + 1)
            for at, own, other, seat in np.transpose(np.unravel_index(new, places.shape)).tolist()
        ]
        action = first[stage] + places.flat[cells]
        drawn = np.searchsorted(bounds, action + random.random(len(action)), side="right")
        stage[:] = targets[np.minimum(drawn, last[action])]
        enough = np.maximum(rules.target, opponent + (rules.tie_share < 1))
        stop_at = np.where(is_second, enough if turn.is_round else rules.target, turn.top)
        total = np.minimum(banked + in_hand[stage], stop_at)
        ended = (first[stage] == first[stage + 1]) | (total == stop_at)
        is_over = ended & (np.maximum(total, opponent) >= rules.target)
        if turn.is_round:
            is_over &= is_second > 0
        share = np.where(total == opponent, float(rules.tie_share), total > opponent)
        results.wins[number[is_over]] = abs(is_second - share)[is_over]
        results.turns[number[is_over]] = turns[is_over] + 1
        stage[ended] = 0
        banked[ended] = total[ended]
        turns += ended
        if rules.players == 2:
            banked[ended], opponent[ended] = opponent[ended], banked[ended]
        games = games[:, ~is_over]
    return results
