"""Holding a solver's stages against the plain rules, so that the right game is solved.

The plain rules give the actions of a state once more. Each must have the same outcomes in its
stage, with the same chances and rewards, after these steps have been taken anew:

- A player who wants a low result wants its negative to be high.
- A discount b keeps the share b of each outcome that goes on, with its reward divided by b. The
  rest of that chance ends the game with nothing.
- A draw that is made above the horizon is followed by stopping.
- A score is held at its cap, and the payoff of what passes the cap is paid at once.
- The seats of a file do not record who leads. One column holds the share of any present leader.

A small game is replayed whole. Of a large one, evenly spaced states of each seat are, and of a long
draw, evenly spaced faces.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from itertools import starmap
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np

from derive.errors import ProofError
from derive.games.arrays import Flags, members
from derive.games.graph import NO_STATE, Choices, Graph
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
from derive.games.stage import BUST, END, Block, Stage
from derive.inputs import quote

WHOLE = 1_000  # outcomes that are always replayed
_SAMPLED_EVERY = 1_000  # beyond those, one in this many is
_MOST_OUTCOMES = 10_000
_MOST_FACES = 64  # of one draw in a large game
_MOST_LISTED = 2 * _MOST_FACES  # faces of a row that is compared whole
_ZERO = -1  # the column of a seat that has played and does not lead

Outcomes = list[tuple[State, Reward, int]]  # with their weights
Listed = list[tuple[int, Reward, int]]  # the same, with nodes for states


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
        weights = effect.whole_weights[some]
        total = effect.total or len(effect.outcomes)
        return Draw(effect.outcomes[some], weights, total, effect.is_instant)


@dataclass(frozen=True)
class Rules:
    """What the stages should mean. The game's ``actions`` are a file's, or a ``Witness``."""

    game: Game
    rule: RuleTable | Rule | None = None  # which makes every choice
    horizon: Number | None = None
    cap: int | None = None
    has_dead_ends: bool = False  # if so, the actions that risk them are left out


def is_safe_at_the_cap(graph: Graph, rules: Rules, may_be_best: Flags) -> bool:
    """Whether no action that may be best there risks a bust."""
    play = rules.game.actions
    assert isinstance(play, Play)
    risks = np.logical_or.reduceat(graph.targets == graph.size + 1, graph.first_outcome[:-1])
    states = graph.states.representatives(graph.origins[graph.action_nodes[risks & may_be_best]])
    scopes = map(play.view.scope, states)
    score = str(play.program.growing)
    return all(scope["awaited"] or scope[score] < rules.cap for scope in scopes)


class Replay:
    """It reads every stage, the last first, and then raises ``ProofError`` if a state differs."""

    def __init__(self, choices: Choices, rules: Rules) -> None:
        self.choices = choices
        self.rules = rules
        self.game = rules.game
        assert isinstance(rules.game.actions, Play | Seats | Witness)
        self.plain = rules.game.actions
        self.is_seated = isinstance(self.plain, Seats)
        self.discount = Fraction(cast(Number, rules.game.discount))
        self.sign = -1 if rules.game.minimize else 1
        self.most_faces = None if choices.outcome_count <= WHOLE else _MOST_FACES
        self.states: dict[int, State] = {END: Ending.END, BUST: Ending.BUST}
        self.shared: set[tuple[int, int]] = set()  # large draws that have been replayed
        self.sample = self._sample()
        self.rows: dict[int, list[_Row]] = defaultdict(list)
        self._wanted = np.array(sorted({*self.sample, *self._holding_draws()}), np.intp)

    def read(self, stage: Stage) -> None:
        wanted = self._wanted[
            slice(*self._wanted.searchsorted([stage.low, stage.low + stage.size]))
        ]
        is_wanted = np.zeros(stage.size, bool)
        is_wanted[wanted - stage.low] = True
        for block in stage.blocks if wanted.size else ():
            for node, row in _rows(stage, block.only(np.flatnonzero(is_wanted[block.nodes]))):
                self.rows[node].append(row)
        if not stage.low:
            self._run()

    def _run(self) -> None:
        choices = self.choices
        is_alone = self.game.players == 1 and self.rules.rule is None
        if (self.rules.horizon, self.rules.cap) != (None, None) and not is_alone:
            raise ProofError("a horizon is used although it holds only for one player's best play")
        if choices.sign != self.sign:
            differs(self.game.start, "aim")
        rows = [row for rows in self.rows.values() for row in rows if row.outcomes]
        self._name([choices.start, *self.sample, *(to for r in rows for to, _, _ in r.outcomes)])
        if self.states[choices.start] not in (self.game.start,):  # as a dictionary would compare
            differs(self.game.start, "start")
        for node in self.sample:
            self._replay(node, sorted(self.rows[node], key=lambda row: row.action))

    def _sample(self) -> list[int]:
        choices = self.choices
        if isinstance(self.plain, Witness):
            return [node for node in map(choices.node, self.plain.kept) if node is not None]
        if self.most_faces is None:
            return list(range(choices.size))
        count = sample_size(choices.size, choices.outcome_count)
        if choices.seats is None:
            return [choices.start, *evenly(choices.size, count)]
        seats = [np.flatnonzero(choices.seats == seat) for seat in range(choices.players)]
        return [
            n for nodes in seats for n in nodes[evenly(len(nodes), count // len(seats))].tolist()
        ]

    def _holding_draws(self) -> list[int]:
        """The nodes without a state that the sample leads to."""
        graph = self.choices
        if not (isinstance(self.plain, Witness) and isinstance(graph, Graph)):
            return []
        actions = members(graph.first_action, np.array(self.sample))[0]
        targets = graph.targets[graph.first_outcome[actions]]
        targets = targets[targets < graph.size]
        return list(targets[graph.origins[targets] == NO_STATE].tolist())

    def _name(self, nodes: list[int]) -> None:
        """Look up the states of these nodes. One that only holds a large draw gets none."""
        new = np.array([node for node in set(nodes) if node not in self.states], np.intp)
        new = new[self.choices.origins[new] != NO_STATE]
        if new.size:
            states = self.choices.states.representatives(self.choices.origins[new])
            self.states.update(zip(new.tolist(), states, strict=True))

    def _replay(self, node: int, rows: list["_Row"]) -> None:
        state = self.states[node]
        names = [self.choices.name(row.action) for row in rows]
        offered = self._offered(state)
        if self.rules.has_dead_ends:
            offered = [name for name in offered if name in names]
        if names != offered:
            differs(state, "actions" if self.rules.rule is None else "choice by the rule")
        if self.game.players > 1:
            assert self.game.turn
            if any(row.seat + 1 != self.game.turn(state) for row in rows):
                differs(state, "seat")
        for name, row in zip(names, rows, strict=True):
            if not self._agrees(state, name, row):
                differs(state, f"outcomes of {quote(name)}")

    def _offered(self, state: State) -> list[ActionName]:
        offered = self.plain.offered(state)
        rule = self.rules.rule
        if rule is None or len(offered) == 1:
            return offered
        if not isinstance(rule, RuleTable):
            return [rule(state)]
        assert isinstance(self.plain, Play)
        return [rule.choose(self.plain.view.scope(state), list(map(str, offered)))]

    def _agrees(self, state: State, name: ActionName, row: "_Row") -> bool:
        if row.outcomes and row.outcomes[0][0] not in self.states:
            return self._shares(state, name, row)
        effect = self.plain.effect(state, name, self.most_faces)
        if isinstance(effect, Draw) != row.is_draw:
            return False
        ours, our_total = self._plain_outcomes(state, effect)
        outcomes = row.outcomes
        total = sum([weight for _, _, weight in row.outcomes])
        if row.long:
            outcomes, total = self._long_row(row.long, [target for target, _, _ in ours])
        theirs = [(self.states.get(node), reward, weight) for node, reward, weight in outcomes]
        if self.is_seated:
            ours, theirs = _by_seat(state, row.routes, ours, theirs)
        if (ours, our_total) == (theirs, total):
            return True
        # The faces that were left out can only add to a chance. If none was, both sides sum to 1.
        weights = _merged(theirs)
        return all(
            weight * total <= weights.get(key, 0) * our_total
            for key, weight in _merged(ours).items()
        )

    def _shares(self, state: State, name: ActionName, row: "_Row") -> bool:
        """For an action that leads, for nothing, to the node that holds its large draw."""
        (target, reward, _), *others = row.outcomes
        if others or row.is_draw or reward not in (0, (0,) * self.game.players):
            return False
        assert isinstance(self.plain, Witness)
        pair = target, id(self.plain.kept[state][name])
        if pair in self.shared:
            return True
        self.shared.add(pair)
        (held,) = self.rows[target]
        return self._agrees(state, name, held)

    def _long_row(self, row: "_Long", wanted: list[State]) -> tuple[Listed, int]:
        """The outcomes that lead to these states or end the game, and the weight of them all."""
        block, columns = row
        nodes = [node for node in map(self.choices.node, wanted) if node is not None]
        faces = np.isin(block.targets[:, 0], [*nodes, END, BUST])
        rewards = block.rewards
        if rewards is not None and rewards.shape[1] > 1:
            rewards = rewards[:, faces]
        few = block._replace(
            targets=block.targets[faces], weights=block.weights[faces], rewards=rewards
        )
        (outcomes,) = _listed(few, columns)
        self._name([target for target, _, _ in outcomes])
        return outcomes, sum(block.weights[:, 0].tolist())

    def _plain_outcomes(self, state: State, effect: Effect) -> tuple[Outcomes, int]:
        """With the weight of the whole draw."""
        if isinstance(effect, Outcome):
            outcomes: Outcomes = [(effect.state, effect.reward, 1)]
            total = 1
            is_instant = False
        else:
            weights = effect.whole_weights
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


class _Long(NamedTuple):
    block: Block  # of one action, with the game's own numbers for its targets
    columns: int


class _Row(NamedTuple):
    """An action of a stage. A long draw is listed only once it is known which faces are wanted."""

    action: int
    is_draw: bool
    seat: int
    routes: list[int]
    outcomes: Listed
    long: _Long | None


def _rows(stage: Stage, block: Block) -> Iterator[tuple[int, _Row]]:
    """With their nodes."""
    block = block._replace(targets=stage.in_game[block.targets])
    is_long = len(block.targets) > _MOST_LISTED
    listed = [] if is_long or not block.nodes.size else _listed(block, stage.columns)
    for at, (node, action) in enumerate(
        zip(block.nodes.tolist(), block.actions.tolist(), strict=True)
    ):
        seat = 0 if stage.seats is None else stage.seats.item(node)
        routes = [*range(stage.columns)] if block.routes is None else block.routes[:, at].tolist()
        long = _Long(block.only(slice(at, at + 1)), stage.columns) if is_long else None
        outcomes = [] if is_long else listed[at]
        yield stage.low + node, _Row(action, block.is_draw, seat, routes, outcomes, long)


def _listed(block: Block, columns: int) -> list[Listed]:
    """By action."""
    shape = block.targets.shape
    numerators = np.zeros((columns, 1, 1), np.int64) if block.rewards is None else block.rewards
    amounts: Any = np.broadcast_to(numerators, (columns, *shape))
    if (block.denominators != 1).any():
        amounts = np.frompyfunc(_ratio, 2, 1)(amounts, block.denominators)
    if columns == 1:
        rewards = amounts[0].T.tolist()
    else:
        rewards = [list(map(tuple, each)) for each in amounts.T.tolist()]
    weights = np.broadcast_to(block.weights, shape).T.tolist()
    by_action = map(zip, block.targets.T.tolist(), rewards, weights)
    return [[outcome for outcome in outcomes if outcome[2]] for outcomes in by_action]


def _ratio(numerator: int, denominator: int) -> Number:
    return Fraction(numerator, denominator) if numerator else 0


def _by_seat(
    position: State, routes: list[int], ours: Outcomes, theirs: Outcomes
) -> tuple[Outcomes, Outcomes]:
    """Both with each target in terms of the columns from which the seats' values are read."""
    played = position.seat - 1
    players = len(routes) - 1
    is_paid = any(any(cast(tuple[Number, ...], reward)[:played]) for _, reward, _ in theirs)
    if is_paid or any(routes[seat] not in (seat, _ZERO) for seat in range(played)):
        differs(position, "seats that have played")
    read = [column if column == _ZERO else routes[column] for column in _columns(position, players)]

    def label(target: State, columns: list[int] | None = None) -> State:
        if target is None or isinstance(target, Ending):
            return target
        columns = columns or _columns(target, players)
        live = [_ZERO if column < target.seat - 1 else column for column in columns]
        return *target[:-1], len(target.leaders), *live

    def shares(reward: Any) -> Reward:
        return tuple([0 if column == _ZERO else reward[column] for column in read])

    return (
        [(label(target), reward, weight) for target, reward, weight in ours],
        [(label(target, read), shares(reward), weight) for target, reward, weight in theirs],
    )


def _columns(position: State, players: int) -> list[int]:
    """For each seat, the column that holds its value in this position."""
    return [
        players if seat in position.leaders else _ZERO if seat < position.seat else seat - 1
        for seat in range(1, players + 1)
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


def evenly(size: int, count: int) -> list[int]:
    """Places below ``size``, with the first and the last."""
    places = np.linspace(0, size - 1, max(count, 2)).round().astype(np.intp)
    return list(dict.fromkeys(places.tolist()))


def differs(state: State, what: str) -> NoReturn:
    raise ProofError(f"at {quote(state)}, the solver's game differs from the rules in the {what}")
