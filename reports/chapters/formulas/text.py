"""A formula and its best play in plain text."""

from collections.abc import Iterator

from derive.decimals import CERTIFIED_PLACES, Places
from derive.digits import brief
from derive.games import parametric
from derive.games.language import FileSpec
from derive.games.parametric import Notation, Piece, Pieces, Root
from derive.games.strategy import advice_by_case
from reports.typesetting import terminal

_WIDEST_TABLE = 100
_MOST_CASES = 100


def points(formula: Pieces) -> list[Root]:
    """Piece k runs from point k - 1 to point k."""
    return [formula.pieces[0].ends[0], *(piece.ends[1] for piece in formula.pieces)]


def closed_form(root: Root, notation: Notation) -> str | None:
    if root.fraction is not None:
        return notation.number(root.fraction)
    return notation.surd(surd) if (surd := root.surd) else None


def numbered(formula: Pieces) -> dict[Root, int]:
    """Each point once, with the first number that it has. A piece may be a single point."""
    numbers: dict[Root, int] = {}
    for number, root in enumerate(points(formula)):
        numbers.setdefault(root, number)
    return numbers


def condition(piece: Piece, names: dict[Root, str], symbol: str, at_most: str) -> str:
    low, high = (names[end] for end in piece.ends)
    if piece.ends[0] is piece.ends[1]:
        return f"{symbol} = {low}"
    below, above = (at_most if flag else "<" for flag in (piece.includes_low, piece.includes_high))
    return f"{low} {below} {symbol} {above} {high}"


def play(piece: Piece, spec: FileSpec | None) -> list[tuple[str, str]]:
    """When, and what to do then. The first is empty if the score alone decides."""
    if spec is None:
        stop_at = piece.strategy.lines[0].threshold()
        return [("", f"stop at {brief(stop_at)} or more" if stop_at > 1 else "keep the first roll")]
    rows = advice_by_case(piece.strategy)
    if left_out := len(rows[_MOST_CASES:]):
        rows[_MOST_CASES:] = [(f"{left_out:,} more cases", "not shown")]
    return rows


def heading(formula: Pieces) -> str:
    notation = parametric.plain(formula.name)
    count = len(formula.pieces)
    low, *_, high = points(formula)
    span = f"from {closed_form(low, notation)} to {closed_form(high, notation)}"
    pieces = f"{count:,} pieces" if count > 1 else "one piece"
    return f"The value as an exact formula in {formula.name}, {span}: {pieces}"


def lines(formula: Pieces, spec: FileSpec | None, places: Places) -> Iterator[str]:
    notation = parametric.plain(formula.name)
    name = formula.name
    names = {
        root: closed_form(root, notation) or f"{name}_{number}"
        for root, number in numbered(formula).items()
    }
    entries = [
        (condition(piece, names, name, "<="), notation.function(piece.value), play(piece, spec))
        for piece in formula.pieces
    ]
    table = terminal.table([(where, value, rows[0][1]) for where, value, rows in entries])
    if max(map(len, table)) <= _WIDEST_TABLE and not any(rows[0][0] for *_, rows in entries):
        yield from table
    else:
        for where, value, rows in entries:
            yield f"For {where}: {value}"
            yield from (f"  {when}: {what}" if when else f"  {what}" for when, what in rows)
    if spec:
        yield "Each play is for the positions that it can come to."
    for root, shown in names.items():
        if root.fraction is None:
            kind = "" if root.surd else f" a root of {notation.vanishing(root)},"
            point = root.certified(places or CERTIFIED_PLACES)
            yield f"{shown} is{kind} about {terminal.amount(point, places)}"
