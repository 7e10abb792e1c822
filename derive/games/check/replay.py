"""Holding a solver's graph against the plain rules, so that the right game is solved.

The plain rules give the actions of a state once more. Each must have the same outcomes in the
graph, with the same chances and rewards, after these steps have been taken anew:

- A player who wants a low result wants its negative to be high.
- A discount b keeps the share b of each outcome that goes on, with its reward divided by b. The
  rest of that chance ends the game with nothing.
- A draw that is made above the horizon is followed by stopping.
- A score is held at its cap, and the payoff of what passes the cap is paid at once.
- The seats of a file do not record who leads. One column holds the share of any present leader.

A small game is replayed whole. Of a large one, evenly spaced states of each seat are, and of a long
draw, evenly spaced faces.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise, starmap
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np

from derive.errors import ProofError
from derive.games.arrays import Flags, Indices, members
from derive.games.graph import NO_STATE, UNPAID, Graph
from derive.games.language import Play, RuleTable, Seats
from derive.games.rules import (
    ActionName,
    Draw,
    Effect,
    Ending,
    Game,
    Number,
    Outcome,
    Reward,
    Rule,
    State,
)
from derive.inputs import quote

WHOLE = 1_000  # outcomes that are always replayed
_SAMPLED_EVERY = 1_000  # beyond those, one in this many is
_MOST_OUTCOMES = 10_000
_MOST_FACES = 64  # of one draw in a large game
_ZERO = -1  # the column of a seat that has played and does not lead

Outcomes = list[tuple[State, Reward, int]]  # with their weights


class Witness:
    """A Python game's ``actions``. It keeps some of what they return, so none is called twice."""

    def __init__(self, actions: Callable[[State], Any], every: int = _SAMPLED_EVERY) -> None:
        self.kept: dict[State, Mapping[ActionName, Effect]] = {}
        self._actions = actions
        self._every = every
        self._calls = self._outcomes = 0

    def __call__(self, state: State) -> Any:
        self._calls += 1
        if self._outcomes > WHOLE and self._calls % self._every:
            return self._actions(state)
        if state not in self.kept:
            self.kept[state] = offered = copy(self._actions(state))
            for effect in offered.values() if isinstance(offered, Mapping) else ():
                self._outcomes += len(effect.outcomes) if isinstance(effect, Draw) else 1
        return self.kept[state]

    def offered(self, state: State) -> list[ActionName]:
        return list(self.kept[state])

    def effect(self, state: State, name: ActionName, most_faces: int | None) -> Effect:
        effect = self.kept[state][name]
        if not isinstance(effect, Draw) or not most_faces or len(effect.outcomes) <= most_faces:
            return effect
        some = slice(None, None, -(-len(effect.outcomes) // most_faces))
        weights = effect.weights[some] if effect.weights else (1,) * len(effect.outcomes[some])
        total = effect.total or len(effect.outcomes)
        return Draw(effect.outcomes[some], weights, total, effect.is_instant)


@dataclass(frozen=True)
class Rules:
    """What a graph should mean. The game's ``actions`` are a file's, or a ``Witness``."""

    game: Game
    rule: RuleTable | Rule | None = None  # which makes every choice
    horizon: Number | None = None
    cap: int | None = None
    has_dead_ends: bool = False  # if so, the actions that risk them are left out


def confirm_rows(graph: Graph, rules: Rules) -> None:
    """Raise ``ProofError`` if a replayed state differs in ``graph``, which has no discount left."""
    _Replay(graph, rules).run()


def is_safe_at_the_cap(graph: Graph, rules: Rules, may_be_best: Flags) -> bool:
    """Whether no action that may be best there risks a bust."""
    play = rules.game.actions
    assert isinstance(play, Play)
    risks = np.logical_or.reduceat(graph.targets == graph.size + 1, graph.first_outcome[:-1])
    states = graph.states.representatives(graph.origins[graph.action_nodes[risks & may_be_best]])
    scopes = map(play.view.scope, states)
    score = str(play.program.growing)
    return all(scope["awaited"] or scope[score] < rules.cap for scope in scopes)


class _Replay:
    def __init__(self, graph: Graph, rules: Rules) -> None:
        self.graph = graph
        self.rules = rules
        self.game = rules.game
        assert isinstance(rules.game.actions, Play | Seats | Witness)
        self.plain = rules.game.actions
        self.is_seated = isinstance(self.plain, Seats)
        self.discount = Fraction(cast(Number, rules.game.discount))
        self.sign = -1 if rules.game.minimize else 1
        self.most_faces = None if len(graph.targets) <= WHOLE else _MOST_FACES
        self.states: dict[int, State] = {graph.size: Ending.END, graph.size + 1: Ending.BUST}
        self.paid: dict[int, Reward] = {UNPAID: 0 if graph.columns == 1 else (0,) * graph.columns}
        self.shared: set[tuple[int, int]] = set()  # large draws that have been replayed

    def run(self) -> None:
        graph = self.graph
        nodes = self._sample()
        is_alone = self.game.players == 1 and self.rules.rule is None
        if (self.rules.horizon, self.rules.cap) != (None, None) and not is_alone:
            raise ProofError("a horizon is used although it holds only for one player's best play")
        if graph.discount != 1 or graph.sign != self.sign:
            differs(self.game.start, "discount or aim")
        actions, first = members(graph.first_action, np.array(nodes))
        rows = self._rows(actions)
        self._name([graph.start, *nodes])
        if self.states[graph.start] not in (self.game.start,):  # as a dictionary would compare
            differs(self.game.start, "start")
        for node, (low, high) in zip(nodes, pairwise(first.tolist()), strict=True):
            self._replay(node, rows[low:high])

    def _sample(self) -> list[int]:
        graph = self.graph
        if isinstance(self.plain, Witness):
            return [node for node in map(graph.node, self.plain.kept) if node is not None]
        if self.most_faces is None:
            return list(range(graph.size))
        count = sample_size(graph.size, len(graph.targets))
        if graph.seats is None:
            return [graph.start, *evenly(np.arange(graph.size), count)]
        seats = [np.flatnonzero(graph.seats == seat) for seat in range(graph.players)]
        return [node for nodes in seats for node in evenly(nodes, count // len(seats))]

    def _rows(self, actions: Indices) -> list["_Row"]:
        """Those of long draws are left without outcomes, until it is known which are wanted."""
        graph = self.graph
        lengths = graph.first_outcome[actions + 1] - graph.first_outcome[actions]
        is_short = lengths <= (self.most_faces or WHOLE)
        outcomes = iter(self._outcomes(members(graph.first_outcome, actions[is_short])[0]))
        listed = [list(islice(outcomes, length)) for length in (lengths * is_short).tolist()]
        names = graph.names[actions].tolist()
        is_draw = graph.is_draw[actions].tolist()
        return list(map(_Row, actions.tolist(), names, is_draw, listed))

    def _outcomes(self, outcomes: Indices) -> list[tuple[int, Reward, int]]:
        graph = self.graph
        amounts = self.graph.amounts
        targets = graph.targets[outcomes].tolist()
        rewards = graph.rewards[outcomes].tolist()
        self._name(targets)
        new = [row for row in set(rewards) if row not in self.paid]
        for row, numerators, over in zip(
            new, amounts.numerators[new].tolist(), amounts.over[new], strict=True
        ):
            denominator = int(amounts.denominators[over])
            paid = [
                int(numerator) if denominator == 1 else Fraction(int(numerator), denominator)
                for numerator in numerators
            ]
            self.paid[row] = paid[0] if len(paid) == 1 else tuple(paid)
        weights = graph.weights[outcomes].tolist()
        return list(zip(targets, map(self.paid.__getitem__, rewards), weights, strict=True))

    def _name(self, nodes: list[int]) -> None:
        """Look up the states of these nodes. One that only holds a large draw gets none."""
        new = np.array([node for node in set(nodes) if node not in self.states], np.intp)
        new = new[self.graph.origins[new] != NO_STATE]
        if new.size:
            states = self.graph.states.representatives(self.graph.origins[new])
            self.states.update(zip(new.tolist(), states, strict=True))

    def _replay(self, node: int, rows: list["_Row"]) -> None:
        state = self.states[node]
        names = [row.name for row in rows]
        offered = self._offered(state)
        if self.rules.has_dead_ends:
            offered = [name for name in offered if name in names]
        if names != offered:
            differs(state, "actions" if self.rules.rule is None else "choice by the rule")
        if self.game.players > 1:
            assert self.game.turn
            if self.graph.seats is None or self.graph.seats[node] + 1 != self.game.turn(state):
                differs(state, "seat")
        for row in rows:
            if not self._agrees(state, row):
                differs(state, f"outcomes of {quote(row.name)}")

    def _offered(self, state: State) -> list[ActionName]:
        offered = self.plain.offered(state)
        rule = self.rules.rule
        if rule is None or len(offered) == 1:
            return offered
        if not isinstance(rule, RuleTable):
            return [rule(state)]
        assert isinstance(self.plain, Play)
        return [rule.choose(self.plain.view.scope(state), list(map(str, offered)))]

    def _agrees(self, state: State, row: "_Row") -> bool:
        if row.outcomes and row.outcomes[0][0] not in self.states:
            return self._shares(state, row)
        effect = self.plain.effect(state, row.name, self.most_faces)
        if isinstance(effect, Draw) != row.is_draw:
            return False
        ours, our_total = self._plain_outcomes(state, effect)
        outcomes = row.outcomes
        total = sum([weight for _, _, weight in row.outcomes])
        if not outcomes:
            outcomes, total = self._long_row(row.action, [target for target, _, _ in ours])
        theirs = [(self.states.get(node), reward, weight) for node, reward, weight in outcomes]
        if self.is_seated:
            ours, theirs = _by_seat(self.graph, state, row.action, ours, theirs)
        if (ours, our_total) == (theirs, total):
            return True
        # The faces that were left out can only add to a chance. If none was, both sides sum to 1.
        weights = _merged(theirs)
        return all(
            weight * total <= weights.get(key, 0) * our_total
            for key, weight in _merged(ours).items()
        )

    def _shares(self, state: State, row: "_Row") -> bool:
        """For an action that leads, for nothing, to the node that holds its large draw."""
        (target, reward, _), *others = row.outcomes
        if others or row.is_draw or reward != self.paid[UNPAID]:
            return False
        assert isinstance(self.plain, Witness)
        pair = target, id(self.plain.kept[state][row.name])
        if pair in self.shared:
            return True
        self.shared.add(pair)
        (held,) = self._rows(np.array(self.graph.actions(target)))
        return self._agrees(state, held._replace(name=row.name))

    def _long_row(
        self, action: int, wanted: list[State]
    ) -> tuple[list[tuple[int, Reward, int]], int]:
        """The outcomes that lead to these states or end the game, and the weight of them all."""
        graph = self.graph
        outcomes = np.arange(graph.first_outcome[action], graph.first_outcome[action + 1])
        nodes = [node for node in map(graph.node, wanted) if node is not None]
        is_wanted = np.isin(graph.targets[outcomes], [*nodes, graph.size, graph.size + 1])
        return self._outcomes(outcomes[is_wanted]), int(graph.weights[outcomes].sum())

    def _plain_outcomes(self, state: State, effect: Effect) -> tuple[Outcomes, int]:
        """With the weight of the whole draw."""
        if isinstance(effect, Outcome):
            outcomes: Outcomes = [(effect.state, effect.reward, 1)]
            total = 1
            is_instant = False
        else:
            weights = effect.weights or (1,) * len(effect.outcomes)
            outcomes = [
                (*each, weight) for each, weight in zip(effect.outcomes, weights, strict=True)
            ]
            total = effect.total or len(weights)
            is_instant = effect.is_instant
        players = self.game.players
        if self._is_above_the_horizon(state):
            outcomes = list(starmap(self._stopped, outcomes))
        if self.rules.cap is not None:
            outcomes = list(starmap(self._capped, outcomes))
        if players > 1:
            outcomes = [(to, reward or (0,) * players, weight) for to, reward, weight in outcomes]
        if self.sign < 0:
            outcomes = [(to, _times(reward, -1), weight) for to, reward, weight in outcomes]
        if self.discount.denominator == 1 or is_instant:
            return outcomes, total
        return list(self._faded(outcomes)), total * self.discount.denominator

    def _is_above_the_horizon(self, state: State) -> bool:
        if self.rules.horizon is None:
            return False
        assert isinstance(self.plain, Play)
        scope = self.plain.view.scope(state)
        return not scope["awaited"] and scope[str(self.plain.program.growing)] > self.rules.horizon

    def _stopped(self, target: State, reward: Any, weight: int) -> tuple[State, Reward, int]:
        if isinstance(target, Ending):
            return target, reward, weight
        assert isinstance(self.plain, Play)
        return Ending.END, reward + self.discount * self.plain.payoff(target), weight

    def _capped(self, target: State, reward: Any, weight: int) -> tuple[State, Reward, int]:
        if isinstance(target, Ending):
            return target, reward, weight
        assert isinstance(self.plain, Play)
        held = self.plain.capped(target, cast(int, self.rules.cap))
        return held, reward + self.plain.payoff(target) - self.plain.payoff(held), weight

    def _faded(self, outcomes: Outcomes) -> Iterator[tuple[State, Reward, int]]:
        kept, whole = self.discount.as_integer_ratio()
        for target, reward, weight in outcomes:
            if isinstance(target, Ending):
                yield target, reward, weight * whole
            else:
                yield target, _times(reward, 1 / self.discount), weight * kept
                yield Ending.END, _times(reward, 0), weight * (whole - kept)


class _Row(NamedTuple):
    """An action of the graph."""

    action: int
    name: ActionName
    is_draw: bool
    outcomes: list[tuple[int, Reward, int]]  # the target, the reward and the weight


def _by_seat(
    graph: Graph, position: State, action: int, ours: Outcomes, theirs: Outcomes
) -> tuple[Outcomes, Outcomes]:
    """Both with each target in terms of the columns from which the seats' values are read."""
    played = position.seat - 1
    routes = [graph.source_column(action, column) for column in range(graph.columns)]
    is_paid = any(any(cast(tuple[Number, ...], reward)[:played]) for _, reward, _ in theirs)
    if is_paid or any(routes[seat] not in (seat, _ZERO) for seat in range(played)):
        differs(position, "seats that have played")
    read = [column if column == _ZERO else routes[column] for column in _columns(position, graph)]

    def label(target: State, columns: list[int] | None = None) -> State:
        if target is None or isinstance(target, Ending):
            return target
        columns = columns or _columns(target, graph)
        live = [_ZERO if column < target.seat - 1 else column for column in columns]
        return *target[:-1], len(target.leaders), *live

    def shares(reward: Any) -> Reward:
        return tuple([0 if column == _ZERO else reward[column] for column in read])

    return (
        [(label(target), reward, weight) for target, reward, weight in ours],
        [(label(target, read), shares(reward), weight) for target, reward, weight in theirs],
    )


def _columns(position: State, graph: Graph) -> list[int]:
    """For each seat, the column that holds its value in this position."""
    return [
        graph.players if seat in position.leaders else _ZERO if seat < position.seat else seat - 1
        for seat in range(1, graph.players + 1)
    ]


def _merged(outcomes: Outcomes) -> dict[Hashable, int]:
    weights: dict[Hashable, int] = {}
    for target, reward, weight in outcomes:
        weights[target, reward] = weights.get((target, reward), 0) + weight
    return weights


def _times(reward: Reward, factor: Number) -> Reward:
    return tuple(each * factor for each in reward) if isinstance(reward, tuple) else reward * factor


def sample_size(states: int, outcomes: int) -> int:
    replayed = min(WHOLE + outcomes // _SAMPLED_EVERY, _MOST_OUTCOMES)
    return min(states, states * replayed // outcomes)


def evenly(nodes: Indices, count: int) -> list[int]:
    """With the first and the last."""
    places = np.linspace(0, len(nodes) - 1, max(count, 2)).round().astype(np.intp)
    return list(dict.fromkeys(nodes[places].tolist()))


def differs(state: State, what: str) -> NoReturn:
    raise ProofError(f"at {quote(state)}, the solver's game differs from the rules in the {what}")
