"""What is particular to the chapter on a race to a target."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress

import numpy as np

from derive.decimals import Places, Value
from derive.errors import LimitError
from derive.games import races
from derive.games.language import FileGame, Spec
from derive.games.race_rules import RaceRules, rules_of
from derive.games.rules import Rule
from derive.games.strategy import advice_by_case
from numeric import races as floats
from reports.chapters import evidence
from reports.chapters.evidence import Found, Route
from reports.chapters.game import figures
from reports.chapters.game.chapter import GameChapter, Labelled, Scored
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting.figures import Drawing

_TRIALS = 50_000
_PAST_THE_HORIZON = 20  # points, at the least, by which floats look further than the solver
_LAST_IN_A_SWEEP = ("turn_bust_chance", "head_start", "expected_turns")


class RaceChapter(GameChapter[races.Solver]):
    details = "chapters/race.j2"
    is_play_whole = False
    sweep_remark = "Any threshold or chance of bust is that of the first turn."
    minor = (*GameChapter.minor, "win.2")

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self.rules = rules_of(self.game)
        self.is_alone = self.rules.players == 1
        self.is_round = self.rules.ending == "round"
        if self.is_alone:
            self.rule_label = "Expected turns with the rule"
            self.loss_unit = " turns"
        else:
            self.rule_label = "Seat 1's chance with the rule"
            self.loss_against = " against the best reply to it"
        # Only games.race lets a file's turn have a cost, which no race file could state.
        turn = self.rules.turn
        self.spec = None
        if isinstance(turn, FileGame) and not (isinstance(turn.spec, Spec) and turn.spec.cost):
            self.spec = replace(turn.spec, target=self.rules.target)

    @property
    def play_caption(self) -> str:
        return f"The best play {self.solved.opening}."

    @property
    def off_the_sheet(self) -> list[str]:
        """Where more than the points decides, whoever went by the map would hold too soon."""
        return ["holds"] if self.solved.decisions.fields else []

    @property
    def expected_turns(self) -> Value | None:
        """For two players, unless it is withheld."""
        return self.values.get(f"{self.name}.expected_turns")

    @property
    def has_head_start(self) -> bool:
        return f"{self.name}.head_start" in self.values

    @cached_property
    def hold_range(self) -> tuple[int, int] | None:
        """The least and the most on the maps, unless they are empty or past the limits."""
        with suppress(LimitError):
            if not np.isnan(holds := np.array(self.solved.holds)).all():
                return int(np.nanmin(holds)), int(np.nanmax(holds))
        return None

    def strategy_table(self, *, as_csv: bool = True) -> list[list[str]]:
        return self._every_decision(None)

    def _every_decision(self, places: Places) -> list[list[str]]:
        """The play of a turn, for all banked scores. A turn that offers no choice has no row."""
        rows = [("Seat", "Banked", "Opponent", "In the turn", "Best play")]
        for banked, opponent, seat, strategy in self.solved.strategies():
            if strategy.lines:
                cases = advice_by_case(strategy, is_abridged=False)
                banks = str(banked), str(opponent)
                if opponent >= self.rules.target:
                    banks = "last turn", f"{opponent - banked} ahead"
                rows += ((str(seat), *banks, *case) for case in cases)
        shown = self.is_round, True, not self.is_alone, any(row[3] for row in rows[1:]), True
        return [list(compress(row, shown)) for row in rows]

    def _main_values(self, rule: Scored | None) -> dict[str, Value]:
        """A sweep plots the first, and leaves out the last if it has no room."""
        found = super()._main_values(rule)
        first = {key: found.pop(key) for key in ["advantage"] if key in found}
        last = {key: found.pop(key) for key in _LAST_IN_A_SWEEP if key in found}
        return first | found | last

    def _labelled(self, rule: Scored | None) -> list[Labelled]:
        """A negative head start has to say whose it is."""
        return [
            row._replace(label=f"{row.label} (if negative, for seat 1)")
            if row.name == "head_start" and row.value < 0
            else row
            for row in super()._labelled(rule)
        ]

    def _play_lines(self, places: Places, headline: bool) -> Iterator[str]:
        if headline:
            yield self.play.text
        else:
            yield from self._advice_lines(replace(self.play, is_whole=True))
            yield "--strategy gives the best play with any points banked."

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if self.hold_range:
            yield (
                "holds",
                partial(figures.holds_alone if self.is_alone else figures.holds, self.solved.holds),
            )
        if self.has_head_start and self.rules.target > 1:
            fairest = self.solved.head_start.points
            yield "head-start", partial(figures.head_start, self.solved.chances(), fairest)

    def _routes(self) -> Iterator[Route]:
        value = self.solved.value
        seed = self.request.seed
        highest = self.solved.highest_total
        top = highest + max(highest - self.rules.target, _PAST_THE_HORIZON)
        yield Route("Value iteration", partial(_iterated, self.rules, None, top, value), [value])
        if self.rule and self.spec and self.spec.rule:
            race, rules, rule = self.solved.following(self.spec.rule)
            find = partial(_iterated, rules, rule, race.gaps, self.rule.value)
            yield Route("Value iteration, with the rule", find, [self.rule.value])
        yield Route("Simulation", self._simulated, [value])
        if self.expected_turns is not None:
            with suppress(LimitError):  # the route above has given the reason
                find = partial(evidence.sampled, [self._played.turns], 1, seed)
                yield Route("Simulation, turns", find, [self.expected_turns])

    def _simulated(self) -> list[Found]:
        results = self._played.turns if self.is_alone else self._played.wins
        return evidence.sampled([results], 1, self.request.seed)

    @cached_property
    def _played(self) -> floats.Played:
        top = self.solved.highest_total
        return floats.play(self.rules, self.solved.action, _TRIALS, self.request.seed, top)


def _iterated(rules: RaceRules, rule: Rule | None, top: int, truth: Value) -> list[Found]:
    return [Found(floats.value_iteration(rules, rule, top), 1e-9 * max(float(truth), 1))]
