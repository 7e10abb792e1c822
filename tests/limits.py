"""The table of limits, lowered for a test or set out for the manual."""

import inspect
import re

from derive import limits
from tests import oracles

PAGE = oracles.ROOT / "docs" / "limits.md"
HEAD = "| At most | Remark |\n|---|---|"


def lower_limit(monkeypatch, name, count):
    own = getattr(limits, name)
    monkeypatch.setattr(limits, name, limits.Limit(count, own.unit, own.remark, own.error))


def page():
    """The page's own opening, and then the module as a table."""
    opening = PAGE.read_text(encoding="utf-8").partition(HEAD)[0]
    lines = [opening + HEAD]
    for heading, name in re.findall(r"(?m)^(?:# (.+)|(\w+) = Limit)", inspect.getsource(limits)):
        if heading:
            lines.append(f"| **{heading}** |")
        else:
            limit = getattr(limits, name)
            remark = f" {limit.remark} |" if limit.remark else ""
            lines.append(f"| {limit:,} {limit.unit} |{remark}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
