"""From the bytes of a hand-typed file to a table of keys."""

import re
import tomllib
from typing import Any

from derive import limits
from derive.errors import InputError, doubt
from derive.games.language import commas
from derive.inputs import THOUSANDS, describe

CURLY_QUOTES = "“”‘’„«»"
_NO_TEXT = "this is not a text file in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
# tomllib's memory grows with the square of the number of parts in a dotted key.
_LONG_DOTTED_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){30}"""
)
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:[^"\\\n]|\\.)*+"?|'''
    r"""'''.*?(?:'{3,5}|\Z)|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_UNQUOTED = re.compile(r"= *(?!true|false)[A-Za-z(]")  # within an inline table
_NUMBER_AS_KEY = re.compile(r"(?<![\w-])(-?\d++)(\.\d++)?(?= *=)")


def decode(data: bytes, place: str) -> str:
    """The text of a file as editors save it: UTF-8, UTF-16 or Windows-1252."""
    from ftfy import guess_bytes

    try:
        return guess_bytes(data)[0]
    except UnicodeDecodeError:
        raise InputError(place, _NO_TEXT) from None


def tidy(text: str) -> str:
    """The same text with plain line ends and spaces, and no byte-order mark or Markdown fence."""
    text = re.sub("\r+\n|\r", "\n", re.sub("[\ufeff\u200b\x1a]", "", text))
    text = re.sub(r"(?m)^```(toml)? *$", "", text)
    return re.sub("[\u00a0\u2000-\u200a\u202f\u3000]", " ", text)


def parse(text: str, place: str) -> dict[str, Any]:
    """The file's keys. A number with a point stays text, so that it can be read exactly."""
    limits.FILE_BYTES.check(place, len(text))
    if "\0" in text:
        raise InputError(place, _NO_TEXT)
    try:
        if _LONG_DOTTED_KEY.search(text):
            raise RecursionError
        table = tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except RecursionError:
        raise InputError(place, "lists, tables or keys are nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        number, reason = _line_and_reason(error, text)
        line = text.split("\n")[number - 1]
        cause = _comma(text, number) or _point_in_a_face(text, number) or _cause(line, reason)
        problem = f"{cause} The line is: {describe(line)}"
        raise InputError(f"{place}: line {number}", problem) from None
    except ValueError:
        raise InputError(place, "an integer has thousands of digits, which is too many.") from None
    for at, problem in commas.doubts(_bare(text)):
        number = text.count("\n", 0, at) + 1
        doubt(f"{place}: line {number}", problem)
    return table


def _bare(text: str) -> str:
    """The text with its strings and comments blanked, and everything else where it was."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(".", " ", found[0]), text)


def _line_and_reason(error: tomllib.TOMLDecodeError, text: str) -> tuple[int, str]:
    reason, _, position = str(error).rpartition(" (at ")
    last = text.rstrip("\n").count("\n") + 1
    found = re.search(r"line (\d+)", position)
    return min(int(found[1]), last) if found else last, reason


def _is_mended(text: str, number: int, changes: dict[re.Match[str], str]) -> bool:
    """Whether these changes, which are in order, get TOML past the line that it refused."""
    pieces = []
    done = 0
    for found, replacement in changes.items():
        pieces += [text[done : found.start()], replacement]
        done = found.end()
    mended = "".join([*pieces, text[done:]])
    try:
        tomllib.loads(mended)
    except tomllib.TOMLDecodeError as error:
        return _line_and_reason(error, mended)[0] > number
    except (RecursionError, ValueError):
        return False
    return True


def _comma(text: str, number: int) -> str | None:
    """The cause, if it is a comma within a number on this line."""
    bare = _bare(text)
    lines = bare.split("\n")
    start = sum(len(line) + 1 for line in lines[: number - 1])
    line = lines[number - 1]
    if re.match(r"(?i)\s*(draw|deck)\s*=\s*-?[\d.]+,", line):
        return "a list goes in square brackets, as in [1, 2, 1000], with no comma within a number."
    runs = list(commas.RUN.finditer(bare, start, start + len(line)))
    thousands = {run: run[0].replace(",", "") for run in runs if THOUSANDS.fullmatch(run[0])}
    decimals = {run: run[0].replace(",", ".") for run in runs if commas.DECIMAL.fullmatch(run[0])}
    for changes in thousands, decimals:
        if changes and _is_mended(text, number, changes):
            # In [100,200, 1,000], only the digits with a leading zero are at fault.
            run = next((run for run in changes if ",0" in run[0]), next(iter(changes)))
            advice = f"Write {describe(changes[run])}"
            if changes is thousands and run in decimals and not run[0].endswith("000"):
                advice += f", or {describe(decimals[run])} if it is a decimal comma"
            return f"the comma in {describe(run[0])} cannot be part of a number. {advice}."
    return None


def _point_in_a_face(text: str, number: int) -> str | None:
    """The cause, if TOML took a face such as 1.5 for the key 5 within the key 1."""
    keys = list(_NUMBER_AS_KEY.finditer(_bare(text)))
    changes = {key: f'"{key[0]}"' for key in keys if key[2]}
    if not changes or not _is_mended(text, number, changes):
        return None
    whole = {key[0] for key in keys if not key[2]}
    key = next((key for key in changes if key[1] in whole), next(iter(changes)))
    return (
        f"TOML takes the face {describe(key[0])} for a part of the face {describe(key[1])}. "
        f"Put a face with a point in quotes: {describe(changes[key])}."
    )


def _cause(line: str, reason: str) -> str:
    key, equals, value = (part.strip() for part in line.partition("="))
    if any(mark in line for mark in CURLY_QUOTES):
        return 'curly quotes do not work here. Use straight ones: "like this".'
    if "overwrite" in reason or "Duplicate" in reason or "twice" in reason:
        return "this key is given twice."
    if any(letter.isalpha() and not letter.isascii() for letter in _bare(key)):
        return "a name has only the letters a to z, digits and _, unless it is in quotes."
    if not equals or ":" in key:
        return 'write each line as key = value, as in draw = "d6".'
    if " " in key:
        return "a key has no spaces. Write max_draws, for example."
    if "\\" in value:
        return "text with a backslash goes in single quotes: 'like this'."
    if not value:
        return "the value is missing."
    if value[0] not in "\"'[{" or _UNQUOTED.search(_bare(value)):
        return 'anything but a plain number such as 0.5 needs quotes, as in "d6" or "1/3".'
    return f"this is not valid TOML ({describe(reason)})."
