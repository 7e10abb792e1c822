"""A formula as a report sets it: in one display if it is short, and else piece by piece."""

from functools import cached_property
from typing import NamedTuple

from derive import decimals
from derive.decimals import Places
from derive.games import parametric
from derive.games.language import FileSpec
from derive.games.parametric import Piece, Pieces, Root
from reports.chapters.formulas import text
from reports.chapters.game import tables
from reports.typesetting import typeset
from reports.typesetting.markup import Cell, Math, signed

_SYMBOLS = {"cost": "c", "discount": "b"}
_MOST_PIECES = 40
_MOST_CASES = 20  # in one display, which cannot break across pages
_MOST_PLAY_ROWS = 100
# These are counted in characters of the plain text.
_LONGEST_POINT = 20
_LONGEST_CASE = 70
_LONGEST_LINE = 80
_MOST_LINES = 8
_BESIDE_A_PIECE = 55


class PieceAsTex(NamedTuple):
    """A piece as TeX: one display, two for a numerator and a denominator, or none if too long."""

    condition: str
    displays: list[str]
    degree: int


class Page:
    def __init__(self, formula: Pieces, spec: FileSpec | None, places: Places) -> None:
        self.formula = formula
        self.spec = spec
        self.places = decimals.at_most(places, typeset.TABLE_PLACES)
        name = formula.name
        is_letter = len(name) == 1 or (typeset.is_greek(name) and name.isalpha())
        self.symbol = symbol = typeset.name(name) if is_letter else _SYMBOLS.get(name, "x")
        self.notation = parametric.tex(symbol, is_stacked=True)
        self._inline = parametric.tex(symbol, is_stacked=False)
        self._measure = parametric.plain("x")
        self.value_symbol = "E" if spec is None else "W" if symbol == "V" else "V"
        self.top_symbol, self.bottom_symbol = ("A", "B") if symbol in ("P", "Q") else ("P", "Q")
        self.shown = formula.pieces[:_MOST_PIECES]
        numbers = text.numbered(formula).items()
        self._names = {root: self._name(root, n) for root, n in numbers if n <= _MOST_PIECES}

    @cached_property
    def cases(self) -> list[str]:
        """The bodies of displays in which each piece is a row, unless one is too long for that."""
        if not all(map(self._is_short, self.shown)):
            return []
        rows = [
            rf"{self.notation.function(piece.value)} & \text{{if }} {self._condition(piece)}"
            for piece in self.shown
        ]
        return [
            r" \\ ".join(rows[at : at + _MOST_CASES]) for at in range(0, len(rows), _MOST_CASES)
        ]

    @cached_property
    def written(self) -> list[PieceAsTex]:
        return [
            PieceAsTex(self._condition(p), self._displays(p), p.value.degree) for p in self.shown
        ]

    @cached_property
    def point_rows(self) -> list[list[Cell]]:
        """The points that are not short fractions."""
        return [
            [Math(name), self._exactly(root), Math(self._decimal(root))]
            for root, name in self._names.items()
            if root.fraction is None or not self._fits(root, _LONGEST_POINT)
        ]

    @cached_property
    def _plays(self) -> list[list[list[Cell]]]:
        """The rows of as many whole pieces as there is room for."""
        plays: list[list[list[Cell]]] = []
        for piece in self.shown:
            rows = text.play(piece, self.spec)
            if plays and sum(map(len, plays)) + len(rows) > _MOST_PLAY_ROWS:
                break
            places = [Math(self._condition(piece)), *[""] * (len(rows) - 1)]
            plays.append([[at, *map(signed, row)] for at, row in zip(places, rows, strict=True)])
        return plays

    @property
    def pieces_with_play(self) -> int:
        return len(self._plays)

    @property
    def play_rows(self) -> list[list[Cell]]:
        """There is no middle column if the score alone always decides."""
        rows = [row for play in self._plays for row in play]
        return rows if any(row[1] for row in rows) else [row[::2] for row in rows]

    @property
    def play_alignment(self) -> str:
        texts = [["", *map(str, row[1:])] for row in self.play_rows]  # the first is mathematics
        return tables.alignment(texts, is_numeric=False, page=_BESIDE_A_PIECE)

    def _condition(self, piece: Piece) -> str:
        return text.condition(piece, self._names, self.symbol, r"\le")

    def _name(self, root: Root, number: int) -> str:
        is_plain = root.fraction is not None and self._fits(root, _LONGEST_POINT)
        form = text.closed_form(root, self._inline) if is_plain else None
        return form or f"{self.symbol}_{{{number}}}"

    def _fits(self, root: Root, longest: int) -> bool:
        form = text.closed_form(root, self._measure)
        return form is not None and len(form) <= longest

    def _exactly(self, root: Root) -> Cell:
        if self._fits(root, _LONGEST_CASE):
            return Math(text.closed_form(root, self._inline))
        if root.fraction is not None:
            return "a long fraction"
        if len(self._measure.vanishing(root)) > _LONGEST_CASE:
            return f"a root of a polynomial of degree {root.polynomial.degree()}"
        return "a root of ", Math(self.notation.vanishing(root))

    def _decimal(self, root: Root) -> str:
        exact = root.fraction
        value = root.certified(self.places or decimals.CERTIFIED_PLACES) if exact is None else exact
        return typeset.cell(value, self.places)

    def _is_short(self, piece: Piece) -> bool:
        return len(self._measure.function(piece.value)) <= _LONGEST_CASE

    def _displays(self, piece: Piece) -> list[str]:
        if self._is_short(piece):
            return [f"{self.value_symbol} = {self.notation.function(piece.value)}"]
        top, bottom = piece.value.whole()
        parts = {self.top_symbol: top, self.bottom_symbol: bottom}
        displays = [
            self._broken(symbol, coefficients)
            for symbol, coefficients in (
                {self.value_symbol: top} if bottom == [1] else parts
            ).items()
        ]
        return displays if all(displays) else []

    def _broken(self, symbol: str, coefficients: list[int]) -> str:
        """A polynomial over several lines, or nothing if it is too long."""
        lines = [f"{symbol} ="]
        width = 0
        terms = self.notation.terms(coefficients), self._measure.terms(coefficients)
        for term, plain in zip(*terms, strict=True):
            size = len(plain.replace("*", ""))
            if size > _LONGEST_LINE:
                return ""
            if width + size > _LONGEST_LINE:
                lines.append(r"\qquad {}")
                width = 0
            lines[-1] += f" {term}"
            width += size
        if len(lines) == 1:
            return lines[0]
        body = r" \\ ".join(lines)
        return rf"\begin{{array}}{{l}} {body} \end{{array}}" if len(lines) <= _MOST_LINES else ""
