"""The table of limits, lowered for a test or set out for the manual."""

import inspect
import re

from derive import limits
from tests import oracles

PAGE = oracles.ROOT / "docs" / "limits.md"


def lower_limit(monkeypatch, name, count):
    own = getattr(limits, name)
    monkeypatch.setattr(limits, name, limits.Limit(count, own.unit, own.remark, own.error))


def page():
    """The page's own opening, and then a table under each heading of the module."""
    lines = [PAGE.read_text(encoding="utf-8").partition("\n\n## ")[0]]
    for heading, name in re.findall(r"(?m)^(?:# (.+)|(\w+) = Limit)", inspect.getsource(limits)):
        if heading:
            lines += ["", f"## {heading}", "", "| At most | Of | |", "|--:|---|---|"]
        else:
            limit = getattr(limits, name)
            lines.append(f"| {limit:,} | {limit.unit} | {limit.remark} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
