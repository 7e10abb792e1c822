"""Making printed numbers easy to read. No digit is changed or rounded here."""

import re
from collections.abc import Sequence

from reports.typesetting.markup import Cell, Math

_LONG_RUN = r"\d{10,}"
_NUMERAL = re.compile(r"(-?)(\d+)(?:\.(\d+))?")


def grouped(tex: str) -> str:
    r"""Long runs of digits with thin spaces: in threes before the point, and fives after it.

    Beside a long whole number, shorter ones are grouped too.

    >>> print(grouped("1234567890 + 0.123456789012 + 123456789"))
    1\,234\,567\,890 + 0.12345\,67890\,12 + 123\,456\,789
    """

    def spaced(run: re.Match[str], gaps: str) -> str:
        return re.sub(gaps, r"\g<0>\\,", run[0])

    tex = re.sub(rf"(?<=\d\.){_LONG_RUN}", lambda run: spaced(run, r"\d{5}(?=\d)"), tex)
    if not re.search(rf"(?<![\w.]){_LONG_RUN}", tex):
        return tex
    return re.sub(r"(?<![\w.])(?<!\\,)\d{5,}", lambda run: spaced(run, r"\d(?=(\d{3})+$)"), tex)


def uniform(rows: Sequence[Sequence[Cell]], align: str) -> list[tuple[Cell, ...]]:
    """The rows, with one notation in each column of numbers. Those are aligned to the right."""
    columns = zip(align, zip(*rows, strict=True), strict=bool(rows))
    return list(zip(*(_column(c) if side == "r" else c for side, c in columns), strict=True))


def _column(cells: Sequence[Cell]) -> Sequence[Cell]:
    if any(isinstance(cell, Math) and r"\times 10^" in cell for cell in cells):
        cells = [_scientific(cell) for cell in cells]
    if any(isinstance(c, Math) or (_numeral(c) and re.search(_LONG_RUN, str(c))) for c in cells):
        return [Math(cell) if _numeral(cell) else cell for cell in cells]
    return cells


def _numeral(cell: Cell) -> re.Match[str] | None:
    return _NUMERAL.fullmatch(cell) if type(cell) in (str, Math) and isinstance(cell, str) else None


def _scientific(cell: Cell) -> Cell:
    r"""The same significant figures with a power of ten. A count, which is plain text, stays.

    >>> print(*map(_scientific, ["0.00410", "-15.2", "3.0", "0.00", "20"]), sep=", ")
    4.10 \times 10^{-3}, -1.52 \times 10^{1}, 3.0, 0, 20
    """
    if not (found := _numeral(cell)) or not (found[3] or isinstance(cell, Math)):
        return cell
    sign, whole, decimals = found.groups("")
    if not (figures := (whole + decimals).lstrip("0")):
        return "0"
    exponent = len(figures) - len(decimals) - 1
    mantissa = f"{sign}{figures[0]}.{figures[1:]}".rstrip(".")
    return Math(rf"{mantissa} \times 10^{{{exponent}}}" if exponent else mantissa)
