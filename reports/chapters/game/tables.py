"""The cells of a game's tables. Each column keeps to one notation."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from derive import decimals, digits
from derive.certified import Certified, bounds, shorter
from derive.decimals import Places, Value, plain
from derive.games.strategy import as_text
from derive.inputs import listing, one_line
from reports.typesetting import typeset
from reports.typesetting.markup import Cell, Math

_PLAIN_DENOMINATOR = 10_000
_PAGE = 85  # characters in a row
_WORDS = 30  # characters in a cell that may wrap


def alignment(rows: Sequence[Sequence[str]], *, is_numeric: bool, page: int = _PAGE) -> str:
    """Words wrap if the page is too narrow, and numbers are set flush right."""
    lengths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    longest = _WORDS if sum(lengths) > page else page
    sides = ["p" if length > longest else "r" if is_numeric else "l" for length in lengths]
    return "".join(sides[:-1]) + sides[-1].replace("r", "l")


def exact_cell(value: Value) -> Cell:
    """A fraction is too long just where a formula would shorten it too."""
    if isinstance(value := decimals.as_known(value), Certified):
        return "not found"
    return "too long" if digits.is_long(value) else Math(digits.ratio(value))


def decimal_cell(value: Value, places: Places) -> Cell:
    """A positive number that would show no digit is given a bound, and no exponent."""
    places = min(decimals.places_for(value, places), typeset.TABLE_PLACES)
    unit = Fraction(1, 10**places)
    low, high = bounds(value)
    if low > 0 and 2 * high <= unit and places <= typeset.LINE_PLACES:
        return Math("{<}" + digits.decimal(unit, places))
    return typeset.cell(value, places)


def distribution(chances: Mapping[Fraction, Fraction], places: Places) -> list[list[Cell]]:
    """If one chance needs an exponent, then all get one."""
    places = min(places or decimals.EXACT_PLACES, typeset.TABLE_PLACES)
    shown = [typeset.cell(chance, places) for chance in chances.values()]
    if not all(digits.rounded_units(chance, places) for chance in chances.values()):
        figures = min(places, typeset.LINE_PLACES) + 1
        shown = [Math(digits.tex_decimal(digits.scientific(c, figures))) for c in chances.values()]
    return [list(row) for row in zip(_results(list(chances), places), shown, strict=True)]


def _results(results: list[Fraction], places: Places) -> list[Cell]:
    """All as exact decimals, or else all as fractions, or rounded if those are hard to read."""
    if not any(digits.is_long(result) or "/" in plain(result) for result in results):
        return [Math(plain(result)) for result in results]
    if all(r.denominator < _PLAIN_DENOMINATOR and not digits.is_long(r) for r in results):
        return [Math(digits.ratio(result)) for result in results]
    return [typeset.cell(result, places) for result in results]


def aligned_seats(symbol: str, values: Sequence[Value], places: Places) -> str:
    """TeX, with the fractions under one another, and the decimals too."""
    lines = []
    for seat, value in enumerate(values, start=1):
        sides = typeset.equals(value, places).replace(r" \approx", r" & \approx")
        strut = r"\vphantom{\Bigg(}" if r"\frac" in sides else ""  # or the fractions would touch
        sides = sides.replace(" = ", " & = ").replace(r"\frac", r"\dfrac")
        gap = "" if "&" in sides or sides.startswith("=") else "&"  # digits go under digits
        lines.append(f"{symbol}_{{{seat}}} {strut}{gap} {sides}")
    # The HTML has no "aligned".
    return r"\begin{array}{ll} " + r", \\ ".join(lines) + r". \end{array}"


def decisions(table: list[dict[str, Any]], places: Places, *, is_file: bool) -> list[list[str]]:
    """Headings, and then ``Solution.table``. A state with named fields shows only those."""
    keys = list(table[0]) if table else ["state", "action", "best_actions", "value"]
    fields = keys[1 : keys.index("action")]
    numbers = keys[keys.index("value") :]
    is_named = fields and (is_file or all(row[fields[0]] is not None for row in table))
    shown = fields if is_named else ["state"]
    rows = [
        [
            *(as_text(row[key], _whole) for key in [*shown, "action"]),
            listing(map(_whole, row["best_actions"]), "or"),
            *(decimals.decimal(row[key], places) for key in numbers),
        ]
        for row in table
    ]
    return [[*shown, "action", "best_actions", *numbers], *rows]


def ranges(table: list[dict[str, Any]], columns: list[str], places: Places) -> list[list[str]]:
    """The same for continuous draws. An end that is left empty is infinite."""

    def written(entry: Any) -> str:
        if isinstance(entry, Certified):
            return str(shorter(entry, places or decimals.CERTIFIED_PLACES))
        if isinstance(entry, Fraction):
            return str(entry)
        return listing(entry, "or") if isinstance(entry, tuple) else str(entry or "")

    return [columns, *([written(row[key]) for key in columns] for row in table)]


def _whole(value: Any) -> str:
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return digits.ratio(value)
    return "" if value is None else one_line(str(value))
