"""Unfolding one turn of a game file, a whole array of positions at a time.

A first pass finds the keys that can be reached, draw by draw. A second builds every action at once.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from derive import limits
from derive.errors import LimitError
from derive.games.finite import horizon as look_ahead
from derive.games.finite.allowance import Allowance
from derive.games.finite.arrays import Flags, Indices, Integers, distinct, members, offsets
from derive.games.finite.formulas import Formulas
from derive.games.finite.graph import BUST, END, UNPAID, Graph, Ratios
from derive.games.finite.packing import Fields, Packing
from derive.games.finite.positions import Positions
from derive.games.language import DRAW, STOP, Formula, Memory, Spec
from derive.games.rules import Number, Rule, chosen_by


@dataclass(frozen=True)
class Turn:
    """What to unfold: the rules, what positions remember, and what cuts the turn short."""

    spec: Spec
    memory: Memory
    horizon: Number | None = None
    rule: Formula | Rule | None = None


class _Draws(NamedTuple):
    """The outcomes of one draw from each of some keys."""

    sources: Indices
    weights: Integers
    keys: Integers
    busts: Flags
    is_last: Flags  # made above the horizon, so stopping follows


def unfold(turn: Turn, allowance: Allowance) -> Graph:
    unfolding = _Unfolding(turn, allowance)
    return unfolding.graph(unfolding.reachable())


class _Unfolding:
    def __init__(self, turn: Turn, allowance: Allowance) -> None:
        self.spec, self.turn, self.packing = turn.spec, turn, Packing(turn.spec, turn.memory)
        self.allowance = allowance.advising(_advice(turn.spec))
        self.formulas = Formulas(self.packing, self.allowance)
        self.ruled: dict[int, bool] = {}  # where a rule written in Python stops

    def reachable(self) -> Integers:
        packing, spec = self.packing, self.spec
        sources = np.array([packing.start], packing.dtype)
        found, seen = [sources], {packing.start}
        states, outcomes, draws = 1, 0, 0

        def new(keys: Integers) -> Integers:
            nonlocal states
            keys = distinct(keys)
            if draws >= packing.draws_cap:  # until then, the count of draws makes each key new
                keys = np.array([key for key in keys.tolist() if key not in seen], packing.dtype)
                seen.update(keys.tolist())
            found.append(keys)
            states += len(keys)
            return keys

        while len(sources):
            before, draws = (sources, states, outcomes, len(found)), draws + 1
            used_up = draws - 1 if spec.is_deck else 0  # kinds of card, at the most
            self.check(states, outcomes + len(sources) * max(len(spec.faces) - used_up, 1), draws)
            made = self.draw(sources)
            outcomes += len(made.keys)
            positions = new(made.keys[~(made.busts | made.is_last)])
            sources = positions[~self.forced(positions)]
            if not spec.is_sum:
                sources = new(self.awaiting(sources))
            if repeats := self.repeats(before[0], sources, draws):
                states += repeats * (states - before[1])
                outcomes += repeats * (outcomes - before[2])
                self.check(states, outcomes, 0)
                shifts = 2 * packing.per_phase * np.arange(1, repeats + 1).astype(packing.dtype)
                found.append((shifts[:, None] + np.concatenate(found[before[3] :])).ravel())
                sources, draws = sources + shifts[-1], draws + repeats
        self.check(states, outcomes, 0)
        return np.sort(np.concatenate(found))

    def repeats(self, before: Integers, after: Integers, draws: int) -> int:
        """How many more draws are sure to go as this one did, but for their count."""
        rule, packing = self.turn.rule, self.packing
        if not self.spec.max_draws or callable(rule) or len(before) != len(after):
            return 0
        is_same = draws >= self.spec.draws_cap(rule) and np.array_equal(
            before + 2 * packing.per_phase, after
        )
        return self.spec.max_draws - draws - 1 if is_same else 0

    def graph(self, keys: Integers) -> Graph:
        spec, packing = self.spec, self.packing
        waits = packing.unpack(keys).phase % 2 == 1
        draws = waits.copy()
        draws[~waits] = ~self.forced(keys[~waits])
        stops = ~draws if self.turn.rule else ~waits
        first_action = offsets(stops.astype(np.intp) + draws)
        stop_actions, draw_actions = first_action[:-1][stops], first_action[1:] - 1
        # Where the latest draw is the score, drawing again only leads on to a shared draw.
        is_random = draws if spec.is_sum else waits
        leads_on = draws & ~is_random

        made = self.draw(keys[is_random])
        first_outcome, places, weights = _merge_busts(
            made, first_action[-1], draw_actions[is_random]
        )
        targets, rewards = np.full(len(weights), END), np.full(len(weights), UNPAID)
        goes_on, ends = ~(made.busts | made.is_last), made.is_last & ~made.busts
        targets[places[made.busts]] = BUST
        targets[places[goes_on]] = np.searchsorted(keys, made.keys[goes_on])
        awaited = np.searchsorted(keys, self.awaiting(keys[leads_on]))
        targets[first_outcome[draw_actions[leads_on]]] = awaited

        amounts: list[Number] = [-spec.cost]
        if spec.cost:
            rewards[members(first_outcome, draw_actions[draws & ~waits])[0]] = 0
        for paid, outcomes, cost in (
            (keys[stops], first_outcome[stop_actions], 0),
            (made.keys[ends], places[ends], spec.cost),
        ):
            payoffs, rows = self.formulas.evaluate(spec.payoff, packing.unpack(paid))
            rewards[outcomes] = len(amounts) + rows
            amounts += [payoff - cost for payoff in payoffs]

        is_stop, is_draw = np.zeros((2, first_action[-1]), bool)
        is_stop[stop_actions] = is_draw[draw_actions[is_random]] = True
        return Graph(
            self.allowance.title,
            Positions(packing, keys),
            np.arange(len(keys)),
            first_action,
            np.array([DRAW, STOP], object)[is_stop.astype(np.intp)],
            is_draw,
            first_outcome,
            targets % (len(keys) + 2),
            weights,
            rewards,
            Ratios.of(amounts, 1),
        )

    def draw(self, sources: Integers) -> _Draws:
        packing, spec, horizon = self.packing, self.spec, self.turn.horizon
        phase, level, drawn, _ = packing.unpack(sources)
        if spec.is_deck:
            left = packing.cards_left(drawn)
            owners, faces = np.nonzero(left)
            weights = left[owners, faces].astype(packing.weights.dtype)
            drawn = drawn[owners] + packing.card_digits[faces]
        else:
            owners = np.repeat(np.arange(len(sources)), len(packing.faces))
            faces = np.tile(packing.face_places, len(sources))
            weights, drawn = packing.weights[faces], drawn[owners]
        counted = 2 * np.minimum(phase // 2 + 1, packing.draws_cap)
        after = Fields(counted[owners], level[owners] + packing.steps[faces], drawn, faces)
        is_last = np.zeros(len(sources), bool)
        if horizon is not None:
            highest = packing.zero + math.floor(horizon * packing.unit)
            is_last = (level > highest) & (phase % 2 == 0)
        keys = packing.pack(*after[:3], faces if packing.keeps_face else 0)
        return _Draws(owners, weights, keys, self.formulas.holds(spec.bust, after), is_last[owners])

    def awaiting(self, keys: Integers) -> Integers:
        """The keys at which the next draw is awaited, once these scores have been given up."""
        phase, _, drawn, _ = self.packing.unpack(keys)
        awaited: Integers = self.packing.pack(
            phase + (1 if self.packing.counts_draws else -1), 0, drawn, 0
        )
        return awaited

    def forced(self, keys: Integers) -> Flags:
        """Where the player has to stop, by the rules or by the rule that is being followed."""
        fields, rule = self.packing.unpack(keys), self.turn.rule
        stops: Flags = fields.phase >= 2 * self.packing.longest
        for condition in self.spec.must_stop, rule:
            if isinstance(condition, Formula):
                stops[~stops] = self.formulas.holds(
                    condition, Fields(*(part[~stops] for part in fields))
                )
        if callable(rule):
            stops[~stops] = self.stops_by(rule, keys[~stops])
        return stops

    def stops_by(self, rule: Rule, keys: Integers) -> list[bool]:
        known = self.ruled
        unknown = np.array([key for key in keys.tolist() if key not in known], keys.dtype)
        for key, position in zip(unknown.tolist(), self.packing.positions(unknown), strict=True):
            known[key] = chosen_by(rule, position, (STOP, DRAW)) == STOP
        return [known[key] for key in keys.tolist()]

    def check(self, states: int, outcomes: int, draws: int) -> None:
        """Refuse a turn that is too large, or that has gone on for too many draws."""
        spec, longest = self.spec, self.packing.longest
        try:
            self.allowance.check_size(states, outcomes)
            # A turn whose length has no small bound would take minutes to reach the limit above.
            is_due = draws == limits.TURN_DRAWS + 1 and longest > limits.STATES
            is_one_path = is_due and len(spec.faces) == 1 and not self.is_open_ended()
            if is_due and not (is_one_path or self.allowance.no_limits):
                cause = f"a turn is past the limit of {limits.TURN_DRAWS:,} draws."
                raise self.allowance.refusal(cause)
            if draws > self.packing.most_draws:
                raise LimitError(self.allowance.title, f"a turn passes {draws - 1:,} draws.")
        except LimitError:
            if not self.is_open_ended():
                raise
            proof = "" if self.turn.rule else ", and no look-ahead proves that stopping stays best"
            problem = f"the turn seems to have no end{proof}. Add must_stop or max_draws."
            raise LimitError(self.allowance.title, problem) from None

    def is_open_ended(self) -> bool:
        """Whether nothing in the rules is known to bound the number of positions."""
        spec = self.spec
        if spec.max_draws or spec.is_deck:
            return False
        if not spec.is_sum:
            return self.turn.memory.draws_cap == math.inf
        has_ceiling = self.turn.horizon is not None or look_ahead.ends_at_large_scores(spec)
        return min(spec.faces) < 0 or not has_ceiling


def _merge_busts(made: _Draws, actions: int, drawing: Indices) -> tuple[Indices, Indices, Integers]:
    """Each action's first outcome, the place of each outcome of ``made``, and all the weights.

    ``drawing`` lists the actions that ``made`` belongs to. The others have one outcome. The busts
    of a draw all become its last outcome.
    """
    survivors = np.bincount(made.sources[~made.busts], minlength=len(drawing))
    counts = np.ones(actions, np.intp)
    counts[drawing] = survivors + (np.bincount(made.sources) > survivors)
    first_outcome = offsets(counts)
    earlier = np.cumsum(~made.busts) - 1 - offsets(survivors)[made.sources]
    places = first_outcome[drawing][made.sources] + np.where(
        made.busts, survivors[made.sources], earlier
    )
    weights = np.ones(first_outcome[-1], made.weights.dtype)
    weights[places] = np.where(made.busts, 0, made.weights)
    np.add.at(weights, places[made.busts], made.weights[made.busts])
    return first_outcome, places, weights


def _advice(spec: Spec) -> str:
    if spec.is_deck:
        return "Set a low max_draws, or use fewer kinds of card."
    if spec.max_draws:
        return "Lower max_draws, or use fewer faces."
    return "End the turn sooner, or use fewer faces."
