"""The rows of a sweep as a table: for the terminal, for a report and for a spreadsheet."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from derive import decimals, digits
from derive.certified import Certified, bounds
from derive.decimals import Places, Value, plain
from derive.games.rules import Number
from reports.chapters.sweeps.rows import Row
from reports.request.settings import Setting
from reports.typesetting import spreadsheet, typeset
from reports.typesetting.markup import Cell, Math

_MINOR = ("expected_draws", "head_start_value", "tied_threshold")
_BUSTS = ("bust_chance", "turn_bust_chance")
_LONGEST_EXACT = 20  # characters

as_typed = partial(plain, places=8)  # for the value of a parameter


def keys(rows: Sequence[Row]) -> list[str]:
    """The key of each value that some row has. Those that differ by a number stand together."""
    found = list(dict.fromkeys(key for row in rows for key in row.values))
    families = list(dict.fromkeys(_numbered(key)[0] for key in found))
    return sorted(found, key=lambda key: (families.index(_numbered(key)[0]), _numbered(key)[1]))


def columns(rows: Sequence[Row], most: int) -> tuple[list[str], int]:
    """The keys that a table has room for, low numbers first, and how many are left out."""
    every = keys(rows)
    kept = sorted(every, key=lambda key: _numbered(key)[1])[:most]
    return [key for key in every if key in kept], len(every) - len(kept)


def for_people(rows: Sequence[Row]) -> list[Row]:
    """Without the minor values, and without a chance of bust that is always 0."""
    never = [key for key in _BUSTS if not any(any(bounds(row.values.get(key, 0))) for row in rows)]
    shown = []
    for row in rows:
        hidden = {*_MINOR, *never}
        # With several seats, the value is the first seat's. It is no match for a lone player's.
        if not row.values.keys().isdisjoint({"win", "win.1", "value.1"}):
            hidden.add("value")
        values = {key: value for key, value in row.values.items() if key not in hidden}
        shown.append(row._replace(values=values))
    return shown


def heading(key: str) -> str:
    """
    >>> heading("rule_loss"), heading("stop_at.draw.2"), heading("win.1")
    ('Rule loss', 'Stop at (draw 2)', 'Win (seat 1)')
    """
    name, *details = key.replace("_", " ").split(".")
    if len(details) == 1 and name in ("win", "value"):
        details.insert(0, "seat")
    return name.capitalize() + (f" ({' '.join(details)})" if details else "")


def in_words(setting: Setting) -> str:
    return ", ".join(f"{name} = {as_typed(value)}" for name, value in setting.items())


def exact_text(value: Value | None) -> str:
    """The fraction, if it fits a column."""
    if value is None:
        return ""
    if isinstance(value := decimals.as_known(value), Certified):
        return "certified"
    is_short = not digits.is_long(value) and len(digits.ratio(value)) <= _LONGEST_EXACT
    return digits.ratio(value) if is_short else "too long"


def for_terminal(rows: Sequence[Row], shown: Sequence[str], places: Places) -> list[list[str]]:
    """Headings and cells. The first value is also given exactly, if any row has room for that."""
    table = [[*rows[0].setting, *shown]]
    for row in rows:
        cells = (decimals.decimal(row.values[k], places) if k in row.values else "" for k in shown)
        table.append([*map(as_typed, row.setting.values()), *cells])
    exact = ["exactly", *(exact_text(row.values.get(shown[0])) for row in rows)]
    if any(text not in ("", "certified", "too long") for text in exact[1:]):
        for line, text in zip(table, exact, strict=True):
            line.insert(len(rows[0].setting) + 1, text)
    return table


def for_report(rows: Sequence[Row], shown: Sequence[str], places: Places) -> list[list[Cell]]:
    """The cells of the parameters and the values. A column of whole numbers has no decimals."""
    fractional = {key for row in rows for key, value in row.values.items() if not _is_whole(value)}

    def cell(row: Row, key: str) -> Cell:
        if (value := row.values.get(key)) is None:
            return ""
        if isinstance(value, Certified):
            return typeset.cell(value, places)
        if key in fractional:
            return typeset.cell(Fraction(value), places)
        return typeset.cell(value.numerator)

    return [
        [*map(_parameter_cell, row.setting.values()), *(cell(row, key) for key in shown)]
        for row in rows
    ]


def width(rows: Sequence[Row], key: str, places: Places) -> int:
    """About how many characters a report's column takes."""
    values = [row.values[key] for row in rows if key in row.values]
    decimal_places = (decimals.places_for(x, places) for x in values if not _is_whole(x))
    most = min(max(decimal_places, default=0), typeset.LINE_PLACES)
    whole = (len(decimals.decimal(value, 1)) for value in values)
    return max(len(heading(key)), min(max(whole, default=0), _LONGEST_EXACT) + most + most // 12)


def for_spreadsheet(rows: Sequence[Row], places: int) -> list[list[str]]:
    """The parameters, then each value as a decimal and exactly, then any reason for having none."""
    names = list(rows[0].setting)
    every = keys(rows)
    rounded = {n for row in rows for n, v in row.setting.items() if not _survives(v, places)}
    ours = {*every, *(f"{key}_exact" for key in every), "problem"}
    head = []
    for name in names:
        title = f"{name}_parameter" if name in ours else name
        head += [title, f"{title}_exact"] if name in rounded else [title]
    table = [[*head, *(title for key in every for title in (key, f"{key}_exact")), "problem"]]
    for row in rows:
        cells = []
        for name, value in row.setting.items():
            cells += _both_forms(value, places)[: 2 if name in rounded else 1]
        for key in every:
            cells += _both_forms(row.values[key], places) if key in row.values else ["", ""]
        table.append([*cells, row.problem])
    return table


def _both_forms(value: Value, places: int) -> list[str]:
    decimal = str(value) if isinstance(value, Certified) else decimals.decimal(value, places)
    low, high = bounds(value)
    return [spreadsheet.decimal(decimal), digits.ratio(low) if low == high else ""]


def _survives(value: Number, places: int) -> bool:
    """Whether a spreadsheet holds the value itself, if it is given the decimal."""
    return decimals.ends(value, places) and spreadsheet.keeps(decimals.decimal(value, places))


def _parameter_cell(value: Number) -> Cell:
    return Math(digits.tex(value) if digits.is_long(value) else as_typed(value))


def _is_whole(value: Value) -> bool:
    return not isinstance(value, Certified) and value.denominator == 1


def _numbered(key: str) -> tuple[str, int]:
    found = re.fullmatch(r"(.*)\.(\d+)", key)
    return (found[1], int(found[2])) if found else (key, 0)
