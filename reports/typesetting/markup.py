"""Keeping text as text in Markdown and in LaTeX."""

import re


class Math(str):
    """TeX mathematics, to be set within a line."""


class Code(str):
    """Text that the user typed or can type, to be set in a fixed-width font."""


Cell = str | tuple[str, ...]  # text, mathematics and code, side by side

_TEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "$": r"\dollar{}",
    "\N{NO-BREAK SPACE}": "~",
    "−": r"\ensuremath{-}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{character: "\\" + character for character in "#%&_{}"},
}
# Latin letters and the common marks, short of those that LaTeX's T1 and TS1 fonts lack.
_SETTABLE = re.compile("(?![ĦħĸĿŀŉŦŧſ])[ -~\xa0-ſȘ-ț–—‘’‚“”„†‡•…‰‹›€™−]")
_IN_EVERY_FONT = re.compile(r"[^\\~^<>|\"`_{}\xa1-\U0010ffff]*")
_LONGEST_WORD = 16


def markdown(text: str) -> str:
    if isinstance(text, Math):
        return f"$`{text}`$"
    if isinstance(text, Code):
        ticks = fence(text, 1)
        return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"
    escaped = re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", text)
    # At the start of a paragraph, these would open a list or draw a rule.
    escaped = re.sub(r"^(\d+(?=[.)] )|(?=[-+] |--))", r"\1\\", escaped)
    # GitHub finds mathematics between two dollars even when they are escaped.
    return escaped.replace(r"\$", "<span>$</span>") if text.count("$") > 1 else escaped


def signed(text: str) -> str:
    """Our own words, with a true minus sign on negative numbers."""
    return re.sub(r"(?<![\w)])-(?=\d)", "−", text) if type(text) is str else text


def fence(text: str, least: int = 3) -> str:
    """More backticks than ``text`` has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def latex(text: str) -> str:
    if isinstance(text, Math):
        return f"${text}$"
    body = " ".join(map(_tex_word, text.split(" ")))
    if isinstance(text, Code):
        body = body.replace("'", r"\textquotesingle{}")
    if not _IN_EVERY_FONT.fullmatch(text):
        body = rf"\typed{{{body}}}"
    return rf"\texttt{{{body}}}" if isinstance(text, Code) else body


def tex_can_set(text: str) -> bool:
    return all(map(_SETTABLE.match, text))


def _tex_word(word: str) -> str:
    parts = [_TEX.get(c, c) if tex_can_set(c) else f"{{[}}U+{ord(c):04X}{{]}}" for c in word]
    if (len(word) > _LONGEST_WORD and word.strip("0123456789.")) or not tex_can_set(word):
        return r"\anywhere{}".join(parts)
    return re.sub(r"(?<=[-',])(?=[-',])", "{}", "".join(parts))  # -- would become a dash
