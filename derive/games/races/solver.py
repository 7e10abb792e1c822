"""Solving a race. It answers for any banked scores."""

import gc
import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, groupby
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from derive import limits
from derive.certified import Certified, Enclosure, certify
from derive.decimals import Places
from derive.errors import FractionsTooLong, InputError, LimitError
from derive.exact import to_fraction
from derive.games.budget import Budget
from derive.games.check import race as checker
from derive.games.language import Play, RuleTable
from derive.games.race_rules import rules_of
from derive.games.races import length
from derive.games.races.best_moves import Best, BestMoves
from derive.games.races.fixed_rule import Following, following
from derive.games.races.horizon import race_of
from derive.games.races.model import Values
from derive.games.races.positions import RacePositions
from derive.games.races.results import FEWEST_BITS, Results
from derive.games.races.turn import Unfolding
from derive.games.rules import ActionName, Game, Number, Rule, State
from derive.games.solved import HANGS_ON_A_CLOSE_CALL, Quantity, Value, known
from derive.games.strategy import Advice, Decisions, Strategy, brief_advice, of_best, stop_name

_LEAST_WORK = 10_000
_OUTCOMES_IN_A_STEP = 5


class HeadStart(NamedTuple):
    points: int  # for the second seat, or if negative for the first
    chance: Value  # that the first seat then wins


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A large turn is millions of tuples with no cycles, which Python would search many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class RaceSolver:
    stop_at = None  # the play depends on the banks too
    relation = None

    @_without_collecting()
    def __init__(
        self, game: Game, digits: int | None, *, try_exact: bool = True, no_limits: bool = False
    ) -> None:
        self._rules = rules = rules_of(game)
        way_out = "Lower the target."
        budget = Budget(rules.place, no_limits=no_limits, way_out=way_out, subject="race")
        self._race, floats = race_of(Unfolding(rules, budget))
        self._turn = self._race.turn
        self._results = Results(self._race, budget, digits, try_exact=try_exact, floats=floats)
        self._best = BestMoves(self._results)
        self._positions = RacePositions(rules, self._race)
        self._followed: tuple[RuleTable | Rule, Following] | None = None
        self._is_exact_wanted = try_exact
        self.title = game.title
        self.digits = digits
        self.is_exact = self._results.is_exact
        self.value = self._results.value
        self.has_bounds = self._results.bounds is not None
        self.starts = self._race.size
        self.turn_states = sum(map(bool, self._turn.states))
        self.highest_total = self._race.gaps  # of seat 1, if the round is finished
        # The total from which seat 1 stops, if the round is finished and the turn has no end.
        is_cut = self._turn.results[-1] == self._turn.cap
        self.horizon = self._race.horizon if self._race.gaps and is_cut else None
        self.work = _LEAST_WORK + self.starts * self._turn.outcomes // _OUTCOMES_IN_A_STEP

    def enclose(self, bits: int | None) -> Enclosure:
        return self._results.enclose(bits)

    @cached_property
    def seat_values(self) -> tuple[Value, ...]:
        if self._race.players == 1:
            return (self.value,)
        return self.value, self._results.at_start(self._race.opening, times=-1, plus=1)

    def quantities(self) -> Iterator[Quantity]:
        yield Quantity("turn_bust_chance", "Chance of bust in the first turn", self._first_bust)
        if self._race.players == 1:
            yield known("value", "Expected turns with the best play", self.value)
            return
        for seat, value in enumerate(self.seat_values, start=1):
            yield known(f"win.{seat}", f"Seat {seat}'s chance of winning", value)
        yield Quantity("advantage", "Seat 1's advantage", self._advantage)
        label = "Fairest head start for seat 2"  # if negative, it goes to seat 1
        yield Quantity("head_start", label, lambda: self.head_start.points)
        label = "Seat 1's chance against that head start"
        yield Quantity("head_start_value", label, lambda: self.head_start.chance)
        yield Quantity("expected_turns", "Expected turns of both players", self._expected_turns)

    def under(self, rule: RuleTable | Rule) -> Results:
        """The second seat makes the best reply."""
        return Results(self.following(rule).race, self._results.budget, self.digits)

    def following(self, rule: RuleTable | Rule) -> Following:
        if self._followed is None or self._followed[0] is not rule:
            self._followed = rule, following(self._rules, rule, self._results.budget)
        return self._followed[1]

    def worths(self, state: State) -> dict[ActionName, Value]:
        start, node = self._positions.find(state)
        latest: dict[Any, dict[int, Any]] = {}
        return {
            self._turn.moves[move].name: self._worth(start, move, latest)
            for move in self._best.allowed(start, node)
        }

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        return self._names(self._best.best(*self._positions.find(state)))

    def play(self, state: State) -> Mapping[ActionName, Value]:
        return {self.action(state): Fraction(1)}

    def action(self, state: State) -> ActionName:
        return self._turn.moves[self._best.move(*self._positions.find(state))].name

    def states(self) -> tuple[State, ...]:
        return tuple(self._positions.position(start, node) for start, node in self._everywhere())

    def close_calls(self) -> tuple[State, ...]:
        return tuple(
            self._positions.position(start, node)
            for start in (() if self.is_exact else range(self.starts))
            if not self._best.is_settled(start)
            for node in range(len(self._turn.offered))
            if len(self._best.best(start, node)) > 1
        )

    def table(self) -> list[dict[str, Any]]:
        choices = [place for place in self._everywhere() if len(self._best.allowed(*place)) > 1]
        if self.digits is None:
            digits = len(choices) * self._results.whole(None).scale.bit_length() * math.log10(2)
            budget = self._results.budget.advising("games.certify gives a table of decimals.")
            budget.check(limits.RACE_ROW_DIGITS, digits)
        rows = []
        latest: dict[Any, dict[int, Any]] = {}
        for start, node in choices:
            state = self._positions.position(start, node)
            move = self._best.move(start, node)
            rows.append(
                {"state": state, "banked": state.banked, "opponent": state.opponent}
                | ({"seat": state.seat} if self._race.gaps else {})
                | self._positions.parts[node]
                | {
                    "action": self._turn.moves[move].name,
                    "best_actions": self._names(self._best.best(start, node)),
                    "value": self._worth(start, move, latest),
                }
            )
        return rows

    def distribution(self) -> NoReturn:
        raise InputError("distribution", "is not worked out for this kind of game.")

    @cached_property
    def decisions(self) -> Decisions:
        """Those of the first turn."""
        return self.decisions_at(self._race.banks[0], self._race.banks[1], seat=1)

    def decisions_at(self, banked: int, opponent: int, seat: int) -> Decisions:
        start = self._race.start(banked, opponent, seat)
        return self._decisions(self._best.verdict(start), start)

    @property
    def strategy(self) -> Strategy:
        return self.decisions.strategy

    @cached_property
    def thresholds(self) -> Mapping[str, Number]:
        """The opening's, if it plays on below one score and ends the turn from there."""
        decisions = self.decisions
        turn = self._turn
        numbers = decisions.lone_number
        if not (decisions.size and numbers and decisions.settled_by(numbers)):
            return {}
        choices = [move for move in turn.moves if len(turn.offered[move.node]) > 1]
        playing_on = {move.name for move in choices if not move.is_sure_ending}
        (line,) = decisions.along(numbers).lines
        score = line.threshold(lambda name: name not in playing_on)
        return {} if score is None else {stop_name(): score}

    @property
    def opening(self) -> str:
        """When ``decisions`` hold, in words."""
        is_plain = self._rules.ending == "first" and not any(self._rules.banks)
        return "while nothing is banked" if is_plain else "in the first turn"

    def advice(self, places: Places) -> Advice:
        advice = brief_advice(self.decisions)
        first, *others = advice.clauses
        return replace(advice, clauses=(f"{self.opening}, {first}", *others))

    def strategies(self) -> Iterator[tuple[int, int, int, Strategy]]:
        """The best play at both banks and for each seat. Equal plays are the same object."""
        self._results.budget.check(limits.RACE_STRATEGY, self.starts * self.turn_states)
        found: dict[tuple[Best, int, int], Strategy] = {}
        race = self._race
        for start in chain(range(race.last_turns.start), reversed(race.last_turns)):
            banked, opponent, seat = race.seated(start)
            if not opponent:
                found.clear()
            verdict = self._best.verdict(start, at_once=True)
            key = verdict, race.needed(start), seat
            if key not in found:
                found[key] = self._decisions(verdict, start).strategy
            yield banked, opponent, seat, found[key]

    @cached_property
    def head_start(self) -> HeadStart:
        """From banks of 0. Points never hurt, so the favourite's chance falls as it grows."""
        sign = 1 if self._is_above(1, 0, 1, 0, 1) else -1  # of the head start
        leads = self._distinct_leads()

        def is_above(level: int, first: int, times: int, second: int) -> bool:
            return self._is_above(level, sign * first, times, sign * second, sign)

        fairest = bisect_left(leads[:-1], True, key=lambda lead: not is_above(1, lead, 1, lead))
        if fairest and not is_above(1, leads[fairest - 1], 1, leads[fairest]):
            fairest -= 1

        def is_as_fair(lead: int) -> bool:
            return not is_above(0, lead, -1, leads[fairest])

        fewest = sign * leads[bisect_left(leads[:fairest], True, key=is_as_fair)]
        return HeadStart(fewest, self._results.at_start(self._with_lead(fewest)))

    def chances(self) -> dict[int, float]:
        """For a figure: the first seat's chance against each head start, for whoever needs one."""
        leads = range(self._race.target)
        signed = (lead if self.head_start.points >= 0 else -lead for lead in leads)
        return {lead: float(self._results.rough(self._with_lead(lead))[0]) for lead in signed}

    @cached_property
    def holds(self) -> list[NDArray[np.float64]]:
        """The fewest points that the best play chooses to bank, or NaN, by seat and both banks."""
        first_hold = cache(self._first_hold)

        def hold(start: int) -> float:
            return first_hold(self._best.played(start, at_once=True), self._race.needed(start))

        sides = self._race.sides[:2]
        return [np.reshape([*map(hold, side.starts)], (side.banks, -1)) for side in sides]

    def _with_lead(self, lead: int) -> int:
        return self._race.start(max(-lead, 0), max(lead, 0))

    def _first_bust(self) -> Value:
        race = self._race
        chance = checker.bust_chance(race, self._results.shortlist, self._best.played(race.opening))
        if self.digits is None or self._is_exact_wanted:
            return to_fraction(chance)
        return certify(lambda bits: [(chance, chance)], self.digits)[0]

    def _advantage(self) -> Value:
        """The first seat's chance less the second's."""
        return self._results.at_start(self._race.opening, times=2, plus=-1)

    def _expected_turns(self) -> Certified:
        assert self.digits
        return length.expected_turns(self._best, self.digits)

    def _names(self, moves: list[int]) -> tuple[ActionName, ...]:
        return tuple(self._turn.moves[move].name for move in moves)

    def _decisions(self, verdict: Best, start: int) -> Decisions:
        """To stop when sure to win is no choice, but to stop at the horizon is one."""
        turn = self._turn
        needed = self._race.needed(start)
        has_horizon = self._race.gaps and self._race.seated(start)[2] == 1
        pays_early = any(stage and stage[1] for stage in turn.states)
        policy = self._best.policy(verdict)
        best = {}
        played = []
        for node, moves in groupby(verdict.best, lambda move: turn.moves[move].node):
            stage = turn.states[node]
            is_open = self._race.floors[node] < needed
            is_chosen = is_open or (has_horizon and self._positions.is_solved(start, node))
            if stage and len(turn.offered[node]) > 1 and is_chosen:
                first, *others = moves
                best[stage if pays_early else stage[0]] = self._names([first, *others])
                played.append(turn.moves[policy.get(node, first)].name)
        play = self._rules.turn.actions
        of_file = play if isinstance(play, Play) and not pays_early else None
        return of_best(best, played, of_file, is_exact=verdict.is_exact)

    def _worth(self, start: int, move: int, latest: dict[Any, dict[int, Any]]) -> Value:
        """``latest`` keeps the last pass through a turn, for the next move of the same start."""

        def read(values: Values) -> Enclosure:
            if (key := (start, id(values))) not in latest:
                latest.clear()
                latest[key] = self._best.worths(start, values)
            # A draw that changes nothing is followed by the best move, and not by itself again.
            node, *_, stays = self._turn.moves[move]
            best = max(map(latest[key].__getitem__, self._best.allowed(start, node)))
            part, whole = stays.as_integer_ratio()
            worth = part * best + (whole - part) * latest[key][move]
            low, high = values.enclosure(worth, whole * self._turn.denominator)
            return (low, high) if self._race.players == 2 else (-high, -low)

        return self._results.number(self._best.later(start), read)

    def _everywhere(self) -> Iterator[tuple[int, int]]:
        count = self._race.size * len(self._positions.nodes)
        budget = self._results.budget.advising("Look up the positions that you need.")
        budget.check(limits.RACE_ROWS, count)
        return (
            (start, node)
            for start in range(self._race.size)
            for node in self._positions.nodes.values()
            if self._positions.is_solved(start, node)
        )

    def _distinct_leads(self) -> list[int]:
        """The least of each run of head starts that the same sums bring to the target."""
        target = self._race.target
        results = self._turn.results
        if self._race.gaps:  # the lead itself then counts too, in steps of the results
            step = math.gcd(*(points for points in results if points < self._turn.cap)) or 1
            return [h for h in range(target) if h % step < 2 or (target - h) % step == 0]
        is_sum = [True]
        for total in range(1, target):
            is_sum.append(any(0 < points <= total and is_sum[total - points] for points in results))
        return [lead for lead in range(target) if not lead or is_sum[target - lead]]

    def _first_hold(self, policy: tuple[int, ...], needed: int) -> float:
        turn = self._turn
        chosen = (m for m in map(turn.moves.__getitem__, policy) if len(turn.offered[m.node]) > 1)
        points = (~move.outcomes[0][1] for move in chosen if move.is_sure_ending)
        return min((float(each) for each in points if each < needed), default=np.nan)

    def _is_above(self, level: int, first: int, times: int, second: int, sign: int) -> bool:
        """Whether a chance at one head start, plus ``times`` that at another, is above ``level``.

        They are the first seat's, or for a negative ``sign`` the second's.
        """
        results = self._results
        starts = self._with_lead(first), self._with_lead(second)
        if sign < 0:
            level -= 1 + times

        def enclosures() -> Iterator[list[Enclosure]]:
            yield list(map(results.rough, starts))
            with suppress(FractionsTooLong):
                for bits in [FEWEST_BITS, None] if self.is_exact else [FEWEST_BITS]:
                    yield [results.ends(results.values(starts, bits), start) for start in starts]

        for ones, others in enclosures():
            sums = [sign * (one + times * other) for one in ones for other in others]
            if min(sums) > level or max(sums) <= level:
                return min(sums) > level
        raise LimitError(results.budget.title, HANGS_ON_A_CLOSE_CALL)
