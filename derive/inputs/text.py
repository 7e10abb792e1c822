"""Users' text inside messages."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

from derive import digits

_LONGEST_QUOTE = 60
_HIDDEN = ("Cc", "Cf", "Cs")  # Unicode's categories
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in some scripts and emoji


def one_line(text: str) -> str:
    """Text without line breaks or the control codes that a terminal would obey."""
    return without_controls(" ".join(unicodedata.normalize("NFC", text).split()))


def without_controls(text: str) -> str:
    """The same text, with a space for each line break and nothing for any other control code."""
    if text.isprintable():
        return text
    spaced = re.sub(r"[\t-\r\x85\u2028\u2029]", " ", text)
    return "".join(c for c in spaced if c in _JOINERS or unicodedata.category(c) not in _HIDDEN)


def paragraphs(text: str) -> str:
    """Text whose only line breaks are single blank lines between paragraphs."""
    return "\n\n".join(filter(None, map(one_line, re.split(r"\n\s*\n", text))))


def describe(value: object) -> str:
    """Any value, such as a state of a game, on one short line."""
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return digits.brief(value)
    try:
        text = one_line(str(value))
    except ValueError:  # it holds an integer that Python refuses to print
        text = f"a very long {type(value).__name__}"
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


def quote(value: object) -> str:
    """``describe``, with text in quotation marks."""
    return f'"{describe(value)}"' if isinstance(value, str) else describe(value)


def listing(items: Iterable[str], last: str = "and") -> str:
    """
    >>> listing(["draw", "score", "draws"], "or")
    'draw, score or draws'
    """
    *rest, final = items
    return f"{', '.join(rest)} {last} {final}" if rest else final


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known words, or all of them when none is near."""
    known = list(known)
    near = difflib.get_close_matches(word := word[:_LONGEST_QUOTE], known)
    near.sort(key=lambda name: (-difflib.SequenceMatcher(None, name, word).ratio(), name))
    return f"Did you mean {listing(near, 'or')}?" if near else f"Use {listing(known, 'or')}."
