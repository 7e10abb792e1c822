"""CSV that a spreadsheet shows as it is written."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_LONGEST_CELL = 32_767  # Excel's limit
_FIGURES = 15  # that a spreadsheet keeps of a number
_DECIMAL = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
_LIKE_A_DATE = re.compile(r"(1[0-2]|\d)[-/]\d{1,4}|(3[01]|[12]?\d)[-/](1[0-2]|\d)")


def document(rows: Iterable[Sequence[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return stream.getvalue()


def keeps(number: str) -> bool:
    """Whether a spreadsheet keeps every digit of this decimal."""
    return len(re.sub(r"\D", "", number).lstrip("0")) <= _FIGURES


def decimal(number: str) -> str:
    """For a column of decimals, where a long whole number is to be read as one too."""
    return number if "." in number or keeps(number) else f"{number}.0"


def _cell(text: str) -> str:
    """A spreadsheet would run -60/7 and =A1, and would take 7/2 for a day in July.

    It would also round a long whole number, but it leaves a long fraction alone.

    >>> [_cell(text) for text in ("-0.5", "91/6", "7/2", "-60/7", "=A1")]
    ['-0.5', '91/6', ' 7/2', ' -60/7', "'=A1"]
    """
    if re.fullmatch(r"-?\d+", text) and not keeps(text):
        text += "/1"
    if len(text) > _LONGEST_CELL:
        return "too long"
    if _DECIMAL.fullmatch(text):
        return text
    if _LIKE_A_DATE.fullmatch(text) or re.fullmatch(r"-\d+/\d+", text):
        return f" {text}"  # Fraction and SymPy still read this
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
