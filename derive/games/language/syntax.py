"""From the bytes of a hand-typed file to a table of keys."""

import codecs
import re
import tomllib
from typing import Any

from derive import limits
from derive.errors import InputError
from derive.inputs import describe

CURLY_QUOTES = "“”‘’„«»"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# tomllib's memory grows with the square of the number of parts in a dotted key.
_LONG_DOTTED_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){30}"""
)


def decode(data: bytes, place: str) -> str:
    """The text of a file as editors save it: UTF-8, UTF-16 or Windows-1252."""
    encodings = [name for mark, name in _MARKS.items() if data.startswith(mark)][:1]
    if not encodings and 0 in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError(place, "this is not a text file. Save it as UTF-8.")


def tidy(text: str) -> str:
    """The same text with plain line ends and spaces, and no byte-order mark or Markdown fence."""
    text = re.sub("\r+\n|\r", "\n", re.sub("[\ufeff\u200b\x1a]", "", text))
    text = re.sub(r"(?m)^```(toml)? *$", "", text)
    return re.sub("[\u00a0\u2000-\u200a\u202f\u3000]", " ", text)


def parse(text: str, place: str) -> dict[str, Any]:
    """The file's keys. A number with a point stays text, so that it can be read exactly."""
    limits.check(place, len(text), limits.FILE_BYTES, "characters")
    try:
        if _LONG_DOTTED_KEY.search(text):
            raise RecursionError
        return tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except RecursionError:
        raise InputError(place, "lists, tables or keys are nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        reason, _, position = str(error).rpartition(" (at ")
        lines = text.rstrip("\n").split("\n")
        found = re.search(r"line (\d+)", position)
        number = min(int(found[1]), len(lines)) if found else len(lines)
        problem = f"{_cause(lines[number - 1], reason)} The line is: {describe(lines[number - 1])}"
        raise InputError(f"{place}: line {number}", problem) from None
    except ValueError:
        raise InputError(place, "an integer has thousands of digits, which is too many.") from None


def _cause(line: str, reason: str) -> str:
    key, equals, value = (part.strip() for part in line.partition("="))
    if any(mark in line for mark in CURLY_QUOTES):
        return 'curly quotes do not work here. Use straight ones: "like this".'
    if "overwrite" in reason or "Duplicate" in reason or "twice" in reason:
        return "this key is given twice."
    if not equals or ":" in key:
        return 'write each line as key = value, as in draw = "d6".'
    if " " in key:
        return "a key has no spaces. Write max_draws, for example."
    if "\\" in value:
        return "text with a backslash goes in single quotes: 'like this'."
    if not value:
        return "the value is missing."
    if value[0] not in "\"'[{":
        return 'anything but a plain number such as 0.5 needs quotes, as in "d6" or "1/3".'
    return f"this is not valid TOML ({describe(reason)})."
