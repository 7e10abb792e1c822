"""Keeping text as text in Markdown and in LaTeX."""

import re


class Math(str):
    """TeX mathematics, to be set within a line."""


class Code(str):
    """Text that the user typed or can type, to be set in a fixed-width font."""


Cell = str | tuple[str, ...]  # text, mathematics and code, side by side

# The text fonts of a small TeX have these only as bitmaps.
_FROM_MATHEMATICS = {
    "£": r"\mathsterling",
    "§": r"\mathsection",
    "¶": r"\mathparagraph",
    "†": r"\dagger",
    "‡": r"\ddagger",
    "•": r"\bullet",
    "×": r"\times",
    "÷": r"\div",
    "±": r"\pm",
    "·": r"\cdot",
    "¬": r"\neg",
    "µ": r"\mu",
    "°": r"{}^\circ",
    "¹": "{}^1",
    "²": "{}^2",
    "³": "{}^3",
    "¼": r"\frac14",
    "½": r"\frac12",
    "¾": r"\frac34",
    "™": r"{}^\mathrm{TM}",
    "©": r"\mbox{\UseTextAccent{OMS}{\textcircled}{c}}",
    "−": "-",
}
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
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "_": r"\textunderscore{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "€": r"\texteuro{}",
    **{character: "\\" + character for character in "#%&"},
    **{character: rf"\ensuremath{{{tex}}}" for character, tex in _FROM_MATHEMATICS.items()},
}
# Latin letters and the common marks, short of those that LaTeX's T1 and TS1 fonts lack.
_SETTABLE = re.compile("(?![ĦħĸĿŀŉŦŧſ])[ -~\xa0-ſȘ-ț–—‘’‚“”„†‡•…‰‹›€™−]")
_ONLY_IN_T1 = "ĄąĘęĮįŲųÐðĐđÞþŊŋ«»‹›‚„"
_NOT_IN_TYPEWRITER = "ŁłĊċĖėĠġİŻżŐőŰű–—“”¡¿"
_LONGEST_WORD = 16


def markdown(text: str) -> str:
    """For GitHub."""
    if isinstance(text, Math):
        return f"$`{text}`$"
    if isinstance(text, Code):
        return _code_span(text)
    escaped = _escaped(text)
    # GitHub finds mathematics between two dollars even when they are escaped.
    return escaped.replace(r"\$", "<span>$</span>") if text.count("$") > 1 else escaped


def pandoc(text: str) -> str:
    """Markdown with mathematics between dollars, and with more marks that mean something."""
    if isinstance(text, Math):
        return f"${text.strip()}$"
    if isinstance(text, Code):
        return _code_span(text)
    escaped = re.sub(r'[\^@{}"]|(?<=-)-|(?<=\.)\.', r"\\\g<0>", _escaped(text))
    # Its lists may also start as "(a) ", "iv. " or ": " do.
    return re.sub(r"^(\(?(?:\d+|[a-zA-Z]|(?i:[ivxlcdm]+))(?=[.)] )|(?=: ))", r"\1\\", escaped)


def _code_span(text: str) -> str:
    ticks = fence(text, 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def _escaped(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", text)
    # At the start of a paragraph, these would open a list or draw a rule.
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+] |--))", r"\1\\", escaped)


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
    body = re.sub(f"[{_ONLY_IN_T1}]", r"\\typed{\g<0>}", body)
    if not isinstance(text, Code):
        return body
    body = re.sub(f"[{_NOT_IN_TYPEWRITER}]", r"\\textrm{\g<0>}", body)
    return r"\texttt{" + body.replace("'", r"\textquotesingle{}") + "}"


def tex_can_set(text: str) -> bool:
    return all(map(_SETTABLE.match, text))


def _tex_word(word: str) -> str:
    parts = [_TEX.get(c, c) if tex_can_set(c) else f"{{[}}U+{ord(c):04X}{{]}}" for c in word]
    if (len(word) > _LONGEST_WORD and word.strip("0123456789.")) or not tex_can_set(word):
        return r"\anywhere{}".join(parts)
    return re.sub(r"(?<=[-',])(?=[-',])", "{}", "".join(parts))  # -- would become a dash
