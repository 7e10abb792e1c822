"""Numbers for tables, figures and equations, in their order of appearance in every format.

Calling the labels gives a reference, such as "Table 2". ``place`` marks what is referred to.
"""

import re
from collections import Counter

from markupsafe import Markup

_PENDING = re.compile("\0(.*?)\0")  # users' text holds no control codes


class Counted:
    """For Markdown. A reference may point ahead, so its number is filled in at the end."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.numbers: dict[str, int] = {}

    def __call__(self, kind: str, key: str) -> Markup:
        number = f"\0{_name(kind, key)}\0"
        return Markup(kind + "\xa0" + (f"({number})" if _is_equation(kind) else number))

    def place(self, kind: str, key: str) -> int:
        self.counts[kind] += 1
        self.numbers[_name(kind, key)] = self.counts[kind]
        return self.counts[kind]

    def resolve(self, text: str) -> str:
        return _PENDING.sub(lambda name: str(self.numbers[name[1]]), text)


class Symbolic:
    """For LaTeX, which does its own counting."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def __call__(self, kind: str, key: str) -> Markup:
        command = "eqref" if _is_equation(kind) else "ref"
        return Markup(rf"{kind}~\{command}{{{self.prefix}{_name(kind, key)}}}")

    def place(self, kind: str, key: str) -> Markup:
        return Markup(rf"\label{{{self.prefix}{_name(kind, key)}}}")

    def resolve(self, text: str) -> str:
        return text


def _name(kind: str, key: str) -> str:
    return f"{kind.lower()}:{key}"


def _is_equation(kind: str) -> bool:
    return kind.lower() == "equation"
