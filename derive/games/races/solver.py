"""A race solved once, with everything that a report says about it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from derive import limits
from derive.certified import Certified, Enclosure
from derive.errors import FractionsTooLong, LimitError
from derive.games.language import Position
from derive.games.race_rules import rules_of
from derive.games.races import length, solving
from derive.games.races.best_moves import Decisions, Verdict
from derive.games.races.fixed_rule import Following, following
from derive.games.races.results import FEWEST_BITS, Answer
from derive.games.races.solution import RaceSolution
from derive.games.rules import Game, Number
from derive.games.solution import Value
from derive.games.solved import HANGS_ON_A_CLOSE_CALL, Analysis, Scored
from derive.games.strategy import table
from derive.games.strategy.spans import Strategy


class HeadStart(NamedTuple):
    points: int  # for the second seat
    chance: Value  # that the first seat then wins


class RaceAnalysis(Analysis):
    def __init__(self, game: Game, digits: int, *, no_limits: bool = False) -> None:
        self._rules, self._digits = (rules := rules_of(game)), digits
        self._answer = answer = solving.answer(rules, digits, no_limits=no_limits)
        self._decisions, self._race, self._turn = Decisions(answer), answer.race, answer.race.turn
        self.solution = RaceSolution(rules, self._decisions)
        self.is_exact, self.has_bounds = answer.is_exact, answer.bounds is not None
        self.starts, self.turn_states = self._race.size, sum(map(bool, self._turn.states))

    @cached_property
    def advantage(self) -> Value:
        """The first seat's chance less the second's."""
        return self._answer.value(0, times=2, plus=-1)

    @cached_property
    def head_start(self) -> HeadStart:
        """Points never hurt, so the first seat's chance falls as the head start grows."""
        leads = self._distinct_leads()

        def is_past_a_half(lead: int) -> bool:
            return not self._is_above(1, lead, 1, lead)

        fairest = bisect_left(leads[:-1], True, key=is_past_a_half)
        if fairest and not self._is_above(1, leads[fairest - 1], 1, leads[fairest]):
            fairest -= 1

        def is_as_fair(lead: int) -> bool:
            return not self._is_above(0, lead, -1, leads[fairest])

        fewest = leads[bisect_left(leads[:fairest], True, key=is_as_fair)]
        return HeadStart(fewest, self._answer.value(fewest))

    def _distinct_leads(self) -> list[int]:
        """The least of each run of head starts that the same sums bring to the target."""
        target, results = self._race.target, self._turn.results
        is_sum = [True]
        for total in range(1, target):
            is_sum.append(any(0 < points <= total and is_sum[total - points] for points in results))
        return [lead for lead in range(target) if not lead or is_sum[target - lead]]

    def chances(self) -> list[float]:
        """For a figure: the first seat's chance against each head start."""
        return [float(self._answer.rough(lead)[0]) for lead in range(self._race.target)]

    @cached_property
    def opening(self) -> Strategy:
        """The best play while nothing is banked."""
        return self._strategy(self._decisions.verdict(0), self._race.target)

    @cached_property
    def thresholds(self) -> Mapping[str, Number]:
        """The opening's, if it plays on below one score and ends the turn from there."""
        opening, turn = self.opening, self._turn
        if [line.context for line in opening.lines] != [()]:
            return {}
        choices = [move for move in turn.moves if len(turn.offered[move.node]) > 1]
        playing_on = {move.name for move in choices if not move.is_sure_ending}
        score = table.threshold(
            opening.lines[0].spans, lambda name: name not in playing_on, is_exact=opening.is_exact
        )
        return {} if score is None else {"stop_at": score}

    def strategies(self) -> Iterator[tuple[int, int, Strategy]]:
        """The best play at both banked scores. Equal plays are one and the same object."""
        count, budget = self.starts * self.turn_states, self._answer.budget
        budget.check(limits.RACE_STRATEGY, count)
        known: dict[Verdict, Strategy] = {}
        for start in range(self.starts):
            banked, opponent = self._race.banks(start)
            if not opponent:
                known.clear()
            if (verdict := self._decisions.verdict(start, at_once=True)) not in known:
                known[verdict] = self._strategy(verdict, self._race.target - banked)
            yield banked, opponent, known[verdict]

    @cached_property
    def holds(self) -> NDArray[np.float64]:
        """By both banked scores, the fewest points that the best play chooses to bank, or NaN."""
        first_hold, onward = cache(self._first_hold), self._race.onward
        holds = [
            first_hold(self._decisions.played(start, at_once=True), onward[start][1])
            for start in range(self.starts)
        ]
        return np.array(holds, float).reshape(self._race.shape[1:])

    @cached_property
    def expected_turns(self) -> Certified:
        """Those of both players together."""
        return length.expected_turns(self._decisions, self._digits)

    @cached_property
    def following(self) -> Following:
        """The race under a game file's own rule."""
        return following(self._rules, None, self._answer.budget)

    def score_rule(self, game: Game) -> Scored:
        best, rules = self._answer, rules_of(game)
        ruled = self.following if rules is self._rules else following(rules, None, best.budget)
        return solving.compare(Answer(ruled.race, best.budget, best.digits), best)

    def _strategy(self, verdict: Verdict, needed: int) -> Strategy:
        """It leaves out the states that offer no choice to a player who needs this many points."""
        turn, best = self._turn, {}
        pays_early = any(stage and stage[1] for stage in turn.states)
        for node, moves in groupby(verdict.best, lambda move: turn.moves[move].node):
            stage = turn.states[node]
            if stage and len(turn.offered[node]) > 1 and turn.in_hand[node] < needed:
                names = tuple(turn.moves[move].name for move in moves)
                best[tuple(stage) if pays_early else stage[0]] = names
        if all(isinstance(state, Position) for state in best):
            return table.of_positions(best, is_exact=verdict.is_exact)
        return table.of_states(best, table.by_last_number(best), is_exact=verdict.is_exact)

    def _first_hold(self, policy: tuple[int, ...], needed: int) -> float:
        turn = self._turn
        chosen = (m for m in map(turn.moves.__getitem__, policy) if len(turn.offered[m.node]) > 1)
        points = (~move.outcomes[0][1] for move in chosen if move.is_sure_ending)
        return min((each for each in points if each < needed), default=np.nan)

    def _is_above(self, level: int, first: int, sign: int, second: int) -> bool:
        """Whether one start's value, plus ``sign`` times another's, is above ``level``."""
        answer, starts = self._answer, (first, second)

        def enclosures() -> Iterator[list[Enclosure]]:
            yield list(map(answer.rough, starts))
            with suppress(FractionsTooLong):
                for bits in [FEWEST_BITS, None] if self.is_exact else [FEWEST_BITS]:
                    yield [answer.ends(answer.values(starts, bits), start) for start in starts]

        for ones, others in enclosures():
            sums = [one + sign * other for one in ones for other in others]
            if min(sums) > level or max(sums) <= level:
                return min(sums) > level
        raise LimitError(answer.budget.title, HANGS_ON_A_CLOSE_CALL)
