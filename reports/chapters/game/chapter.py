"""The values, strategy, tables and summary of a user's game, whichever solver answered it."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, TypeVar, cast

from derive import decimals, games, limits
from derive.certified import Certified, bounds
from derive.decimals import Places, Value
from derive.errors import InputError, LimitError
from derive.games.language import ActionsSpec, FileGame, FileSpec, busts_at_once
from derive.games.solution import Score, compare
from derive.games.solved import Quantity, Solved
from derive.games.strategy import Advice, whole_advice
from derive.inputs import one_line
from reports.chapters.base import Chapter
from reports.chapters.game import figures, rules_text, tables
from reports.chapters.game.bellman import Bellman
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting import terminal, typeset
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, Math, signed

S = TypeVar("S", bound=Solved)
Scored = Score[Fraction | Certified]

# These are of the play, and not of its result.
_COUNTS = ("expected_draws", "turn_bust_chance", "bust_chance", "expected_turns")
_NOT_IN_A_HEADLINE = (*_COUNTS, "advantage", "head_start_value")
_NOT_ON_A_SHEET = ("advantage", "head_start_value", "rule_value", "rule_loss")
_RULES_TRIED = 30
_LONGEST_FORMULA = 260  # characters of TeX; a longer one would not fit on a line


class Labelled(NamedTuple):
    name: str
    label: str
    value: Value


class GameChapter(Chapter, Generic[S]):
    template = "chapters/game.j2"
    details: str  # the template of what differs for this kind of game
    words = rules_text
    rule_label = "Value of the rule"
    loss_unit = ""  # these two follow the loss of the rule in a sentence
    loss_against = ""
    minor: tuple[str, ...] = _NOT_IN_A_HEADLINE

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert source.game
        self.game = source.game
        self.spec = self.game.spec if isinstance(self.game, FileGame) else None
        self.title = one_line(self.game.title)[: limits.TITLE_CHARACTERS] or source.name
        # A game that was handed to ``reports.build`` cannot be named in a command.
        self.whole_strategy = "report solve --strategy" if source.argument else "Solution.table"

    @cached_property
    def solved(self) -> S:
        return cast(S, games.solved_game(self.game, self.digits, no_limits=self.request.no_limits))

    @property
    def work(self) -> int:
        return self.solved.work

    @cached_property
    def play(self) -> Advice:
        """The strategy that the report shows."""
        return self.solved.advice(decimals.at_most(self.places, typeset.LINE_PLACES))

    @property
    def play_caption(self) -> str:
        if self.spec and self.spec.hidden:
            return "Each player's play in the symmetric equilibrium."
        rounding = " Its thresholds are exact or correctly rounded."
        return "The best play." + (rounding if self.solved.decisions is None else "")

    @property
    def is_play_whole(self) -> bool:
        return self.play.is_whole

    @property
    def off_the_sheet(self) -> list[str]:
        """The figures that a player has no use for."""
        return ["map"] if self.play.rows and self.play.is_whole else []

    @property
    def draws_for_ever(self) -> bool:
        """Whether the best play has a chance of never ceasing to draw."""
        return any(isinstance(found, float) for _, found in self._found)

    @property
    def busts_at_once(self) -> bool:
        """Whether every first draw of a game file goes bust, which is seldom meant."""
        return isinstance(self.game, FileGame) and busts_at_once(self.game)

    @cached_property
    def bellman(self) -> Bellman | None:
        """The equations of a file with variables or actions."""
        if self.spec is None or self.spec.is_narrow:
            return None
        return Bellman(self.spec)

    @property
    def seat_measure(self) -> str:
        return "chance of winning" if self.spec else "expected result"

    @property
    def result_measure(self) -> str:
        return "discounted result" if self.game.discount != 1 else "result"

    @property
    def worth_measure(self) -> str:
        return "chance of winning" if self.spec and self.game.players > 1 else "worth"

    @property
    def withheld(self) -> dict[str, str]:
        return {f"{self.name}.{quantity.name}": reason for quantity, reason in self._left_out}

    @property
    def withheld_sentences(self) -> list[str]:
        return [f"{quantity.label}: not given, as {reason}" for quantity, reason in self._left_out]

    @property
    def rule(self) -> Scored | None:
        """The value and the loss of the file's rule."""
        return self._scoring if isinstance(self._scoring, Score) else None

    @property
    def rule_problem(self) -> str | None:
        """Why the file's rule has no score."""
        return self._scoring if isinstance(self._scoring, str) else None

    @property
    def play_rows(self) -> list[list[Cell]]:
        return [list(map(signed, row)) for row in self.play.rows]

    @property
    def chance_rows(self) -> list[list[Cell]]:
        assert self.play.chances
        return [list(map(signed, row)) for row in self.play.chances.rows]

    @property
    def play_alignment(self) -> str:
        return tables.alignment([self.play.columns, *self.play.rows], is_numeric=bool(self.spec))

    @property
    def value_rows(self) -> list[list[Cell]]:
        return [
            [label, tables.exact_cell(value), tables.decimal_cell(value, self.places)]
            for _, label, value in self._shown
        ]

    @property
    def decimal_rows(self) -> list[list[Cell]]:
        return [[label, decimal] for label, _, decimal in self.value_rows]

    @property
    def chances_of_play(self) -> list[Cell]:
        """The results that a player cares about, for a sheet that has no table of them."""
        places = decimals.at_most(self.places, typeset.LINE_PLACES)
        return [
            (f"{label}: ", Math(typeset.decimal(value, places)), ".")
            for name, label, value in self._shown
            if name not in _NOT_ON_A_SHEET
        ]

    @property
    def seats_in_tex(self) -> str:
        """P is a chance of winning, as V with an index already means the value of a state."""
        symbol = "P" if self.spec else "V"
        return tables.aligned_seats(symbol, self.solved.seat_values, self.places)

    @staticmethod
    def formula(*sides: Any) -> Math | None:
        """An equation between SymPy's terms, unless it is too long to show."""
        text = " = ".join(map(typeset.tex, sides)).replace(r"\log", r"\ln")
        shown = text.replace(r"\left", "").replace(r"\right", "").replace(" ", "")
        return Math(text) if len(shown) <= _LONGEST_FORMULA else None

    def main_values(self) -> dict[str, Value]:
        return self._main_values(self.rule)

    def main_values_under(self, variant: Source) -> dict[str, Value]:
        assert isinstance(variant.game, FileGame)
        return self._main_values(self._score_of(variant.game.spec))

    def strategy_table(self, *, as_csv: bool = True) -> Sequence[Sequence[str]]:
        """Thresholds, if they are too many for the summary. Otherwise every decision."""
        if not as_csv and self.solved.decisions and self.play.rows_left_out:
            advice = whole_advice(self.solved.strategy, is_abridged=False)
            return [advice.columns, *advice.rows]
        return self._every_decision(self.digits if as_csv else self.places)

    @abstractmethod
    def _every_decision(self, places: Places) -> Sequence[Sequence[str]]: ...

    def _seats_figure(self) -> Iterator[tuple[str, Drawing]]:
        if self.game.players > 2:  # two numbers need no chart
            yield "seats", partial(figures.seats, self.solved.seat_values, self.seat_measure)

    def _values(self) -> Iterator[tuple[str, Value]]:
        if self.game.players > 1:
            yield "value", self.solved.value
        yield from ((name, value) for name, _, value in self._labelled(self.rule))
        yield from self.solved.thresholds.items()

    def _main_values(self, rule: Scored | None) -> dict[str, Value]:
        found = {name: value for name, _, value in self._labelled(rule)}
        counts = {name: found.pop(name) for name in _COUNTS if name in found}
        return {"value": self.solved.value, **found, **self.solved.thresholds, **counts}

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        yield self.title
        yield from self._play_lines(places, headline)
        rule = rules_text.rule_as_typed(self.spec)
        for name, label, value in self._shown:
            if not (headline and name in self.minor):
                label += rule if name == "rule_value" else ""
                yield f"{label}: {terminal.amount(value, places)}"
        if self.spec and self.busts_at_once:
            yield self.spec.why_it_busts
        if not headline:
            yield from self.withheld_sentences
        if self.rule_problem:
            yield f"The rule{rule} could not be scored: {self.rule_problem}"
        if self.draws_for_ever and not headline:
            yield "Expected draws: infinite, as the best play may draw for ever."
        if not (self.solved.is_exact or (self.spec and (self.spec.law or self.spec.hidden))):
            yield "The exact fractions would cost far more."

    def _play_lines(self, places: Places, headline: bool) -> Iterator[str]:
        if self.solved.decisions:
            return self._advice_lines(self.play)
        advice = self.solved.advice(places)
        return iter([advice.text]) if headline else self._advice_lines(advice)

    def _advice_lines(self, advice: Advice) -> Iterator[str]:
        hint = None if advice.worth_trying is None else self._way_to_score(advice.worth_trying)
        yield replace(advice, clauses=(*advice.clauses, hint)).text if hint else advice.text
        if advice.rows:
            yield from terminal.table([advice.columns, *advice.rows])
        if advice.rows_left_out:
            yield f"and {advice.rows_left_out:,} more rows"
        if not advice.is_whole:
            yield f"{self.whole_strategy} gives the whole of the best play."

    def _way_to_score(self, thresholds: range) -> str | None:
        """How to find the best rule of thumb, where the game can score one."""
        if self.game.players > 1 and not (self.spec and self.spec.target):
            return None
        if isinstance(self.spec, ActionsSpec):
            return "to score a rule of thumb, add a [rule] of action = condition, and use --set"
        if not (self.spec and thresholds):
            return "in Python, games.score finds what a rule of thumb loses"
        step = math.ceil((thresholds[-1] - thresholds[0]) / _RULES_TRIED)
        span = f"{thresholds[0]}..{thresholds[-1]}" + (f":{step}" if step > 1 else "")
        for name in self.spec.rule_only:
            if self.spec.rule and self.spec.rule.text == f"score >= {name}":
                return f"to find the best rule of thumb, solve with --set {name}={span}"
        name = rules_text.free_letter(self.spec, "TUVW")
        return (
            f'to find the best rule of thumb, write rule = "score >= {name}", with {name} = '
            f"{thresholds[0]} under [parameters], and solve with --set {name}={span}"
        )

    def _labelled(self, rule: Scored | None) -> list[Labelled]:
        """The results, then those of the rule, and then the counts."""
        rows = [
            Labelled(quantity.name, quantity.label, found)
            for quantity, found in self._found
            if not isinstance(found, str | float)
        ]
        if rule:
            rows.append(Labelled("rule_value", self.rule_label, rule.value))
            rows.append(Labelled("rule_loss", "Loss from the rule", rule.loss))
        return sorted(rows, key=lambda row: row.name in _COUNTS)

    @cached_property
    def _found(self) -> list[tuple[Quantity, Value | float | str]]:
        """The game's value stands even where another is too costly, or hangs on a close call."""
        found: list[tuple[Quantity, Value | float | str]] = []
        for quantity in self.solved.quantities():
            try:
                found.append((quantity, quantity.find()))
            except LimitError as error:
                found.append((quantity, error.problem))
        return found

    @property
    def _left_out(self) -> list[tuple[Quantity, str]]:
        return [(quantity, found) for quantity, found in self._found if isinstance(found, str)]

    @property
    def _shown(self) -> list[Labelled]:
        """A count of what never happens is still a named value, but is not worth a line."""
        rows = self._labelled(self.rule)
        return [row for row in rows if row.name not in _COUNTS or any(bounds(row.value))]

    @cached_property
    def _scoring(self) -> Scored | str | None:
        _ = self.solved  # a fault of the game is not to be blamed on its rule
        try:
            return self._score_of(self.spec) if self.spec else None
        except InputError as error:
            return error.problem

    def _score_of(self, spec: FileSpec) -> Scored | None:
        return compare(self.solved, self.solved.under(spec.rule)) if spec.rule else None
