"""The whole strategy, a row for each decision, as text."""

from fractions import Fraction
from typing import Any

from derive import digits
from derive.games.language import Spec
from derive.games.strategy.spans import as_text
from derive.inputs import listing, one_line
from reports.typesetting import terminal


def listed(table: list[dict[str, Any]], places: int, spec: Spec | None) -> list[list[str]]:
    """Headings, and then ``Solution.table``. A state with named fields shows only those."""
    closing = ["action", "best_actions", "value"]
    fields = [key for key in (table[0] if table else ()) if key not in ("state", *closing)]
    is_named = fields and (spec or all(row[fields[0]] is not None for row in table))
    shown = fields if is_named else ["state"]
    rows = [
        [
            *(as_text(row[key], _whole) for key in [*shown, "action"]),
            listing(map(_whole, row["best_actions"]), "or"),
            terminal.decimal(row["value"], places),
        ]
        for row in table
    ]
    return [[*shown, *closing], *rows]


def _whole(value: Any) -> str:
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return digits.ratio(value)
    return "" if value is None else one_line(str(value))
