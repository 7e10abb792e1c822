"""What --formula adds to a game's chapter.

The formula is held against value iteration in floats, at a point inside each of some pieces.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import count

from derive import limits
from derive.decimals import Places, Value
from derive.digits import brief
from derive.errors import InputError
from derive.exact import to_fraction
from derive.games import parametric
from derive.games.language import FileGame, FileSpec, Program
from derive.games.parametric import Piece, Pieces
from derive.samples import spaced
from reports.chapters import evidence
from reports.chapters.base import ChapterOf, Section
from reports.chapters.evidence import Found, Route
from reports.chapters.formulas import plot, text
from reports.chapters.formulas.page import Page
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting import figures
from reports.typesetting.figures import Drawing

_MOST_CHECKS = 7


class FormulaSection(Section):
    template = "chapters/formula.j2"

    def __init__(
        self, source: Source, request: Request, parameter: str, chapter_of: ChapterOf
    ) -> None:
        """A parameter that can have no formula is refused here, before any work."""
        super().__init__(source, request)
        assert request.formula
        self.parameter = parameter
        _, self.low, self.high = request.formula
        self._chapter_of = chapter_of
        self.is_d20 = source.game is None and (source.name, parameter) == ("d20", "cost")
        instead = f"Try values with --set {parameter}=... instead."
        if isinstance(source.game, FileGame) and not source.program:
            self._question = parametric.ask(
                source.game, parameter, self.low, self.high, no_limits=request.no_limits
            )
        elif source.game:
            problem = "is Python code, which could do anything with a parameter, so no proof covers"
            raise InputError("--formula", f"{source.name} {problem} a range. {instead}")
        elif not self.is_d20:
            problem = f"{parameter} changes which states exist, so the value has no formula in it."
            raise InputError("--formula", f"{problem} {instead}")

    @property
    def program(self) -> Program:
        return self._question.program

    @cached_property
    def formula(self) -> parametric.Pieces:
        if not self.is_d20:
            return parametric.solve(self._question)
        low = self.low
        high = self.high
        no_limits = self.request.no_limits
        return parametric.reroll_formula(self._sides, low=low, high=high, no_limits=no_limits)

    @cached_property
    def page(self) -> Page:
        return Page(self.formula, self._spec, self.places)

    @cached_property
    def curve(self) -> plot.Curve | None:
        return plot.trace(self.formula)

    @property
    def _sides(self) -> int:
        return int(self.request.parameters_of(self.source)[0])

    @property
    def _spec(self) -> FileSpec | None:
        return self.source.game.spec if isinstance(self.source.game, FileGame) else None

    def _values(self) -> Iterator[tuple[str, Value]]:
        pieces = self.formula.pieces
        key = f"formula.{self.parameter}"
        size = self.digits * (len(pieces) + 1)
        limits.RESULT_DIGITS.check("--formula", size, "Ask for fewer.")
        yield f"{key}.pieces", len(pieces)
        yield from self._point(f"{key}.point.0", pieces[0].ends[0])
        for number, piece in enumerate(pieces, start=1):
            yield from ((f"{key}.piece.{number}.{name}", value) for name, value in _stored(piece))
            yield from self._point(f"{key}.point.{number}", piece.ends[1])

    def _point(self, key: str, root: parametric.Root) -> Iterator[tuple[str, Value]]:
        if root.fraction is not None:
            yield key, root.fraction
            return
        yield key, root.certified(self.digits)
        yield f"{key}.root", root.rank + 1
        for power, coefficient in enumerate(root.polynomial.coeffs()):
            yield f"{key}.polynomial.{power}", int(coefficient)

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        yield text.heading(self.formula)
        if self.request.swept(self.source).keys() - {self.parameter}:
            yield "It is for the game of the first answer, not for each setting of the sweep."
        if not headline:
            yield from text.lines(self.formula, self._spec, places)

    def _routes(self) -> Iterator[Route]:
        return routes(self.formula, self.source, self._chapter_of)

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if self.curve:
            own = figures.plain(self.parameter), "value of the best play"
            labels = ("cost $c$", "expected winnings $E$") if self.is_d20 else own
            yield "formula", partial(plot.draw, self.curve, *labels)


def _stored(piece: Piece) -> Iterator[tuple[str, Value]]:
    for part, coefficients in piece.value.whole()._asdict().items():
        yield from ((f"{part}.{power}", c) for power, c in enumerate(coefficients))
    yield "includes_high", int(piece.includes_high)
    for line in () if piece.strategy.fields else piece.strategy.lines:
        if (score := line.threshold()) is not None:
            yield "stop_at", score


def routes(formula: Pieces, source: Source, chapter_of: ChapterOf) -> Iterator[Route]:
    intervals = [piece for piece in formula.pieces if piece.ends[0] is not piece.ends[1]]

    def iterated(point: Fraction) -> list[Found]:
        check = chapter_of(source.at({formula.name: point})).first_check()
        if check.skipped:
            evidence.skip(check.skipped)
        return [Found(check.found, check.allowed)]

    for point in map(inside, spaced(intervals, _MOST_CHECKS)):
        setting = f"{formula.name} = {brief(point)}".replace(" ", "\N{NO-BREAK SPACE}")
        yield Route(f"Value iteration, {setting}", partial(iterated, point), [formula(point)])


def inside(piece: Piece) -> Fraction:
    """A short fraction in the middle half of a piece."""
    low, high = map(to_fraction, piece.inner_ends())
    middle = (low + high) / 2
    near = (middle.limit_denominator(2**bits) for bits in count())
    return next(point for point in near if 4 * abs(point - middle) <= high - low)
