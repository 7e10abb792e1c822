"""Notes on a comma in an option that could either be part of a number or separate two."""

import re
import unicodedata

from derive.errors import note
from derive.inputs import describe, quote

_LIST = re.compile(r"\d[\d.]*(?:[, ](?:0|[1-9]\d*)(?:\.\d+)?)+")
_THOUSANDS = re.compile(r"(?<![\d,])[1-9]\d{0,2}(?:,\d{3}|(?:,\d{3})*,0\d\d(?:,\d{3})*)(?!,?\d)")


def note_number(key: str, typed: str, read: str) -> None:
    """6,100 could be meant as a list, but 1,000 could not."""
    if _LIST.fullmatch(unicodedata.normalize("NFKC", typed).strip("$€£¥₹%c¢ ")):
        note(key, f"{quote(typed)} was read as the one number {describe(read)}, not as a list.")


def note_list(key: str, typed: str, read: str) -> None:
    """1,500 could be meant as one number, but 2,4,100 could not."""
    if found := _THOUSANDS.search(typed):
        sizes, joined = describe(read.replace(",", ", ")), describe(found[0].replace(",", ""))
        note(
            key,
            f"{quote(typed)} was read as the list {sizes}. If that is right, put a space after "
            f"the comma. For one number, write {joined}.",
        )
