"""Numbers as people type them, read exactly."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpz

from derive import limits
from derive.errors import InputError, doubt
from derive.exact import to_fraction
from derive.inputs.text import quote

_SIGNS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "∕": "/", "’": "'"})
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_FRACTION = re.compile(r"(?:(\d+)(?: | ?[-+] ?))?(\d+) ?/ ?(\d+)", re.ASCII)
_POWER = re.compile(r"(\d+) ?(?:\^|\*\*) ?(\d{1,18})", re.ASCII)
_DECIMAL = re.compile(r"(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d{1,18}))?", re.ASCII)
_TIMES_A_POWER_OF_TEN = re.compile(
    r"(?<=[\d.]) ?(?:[x×✕*∗·⋅∙]|\\times|\\cdot) ?10 ?(?:\^|\*\*) ?"
    r"(?:([-+]?\d+)|\{ ?([-+]?\d+) ?\}|\( ?([-+]?\d+) ?\))"
)
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+"
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?")  # lakhs too


@dataclass(frozen=True)
class Written:
    """A number, and the precision to which it was written."""

    value: Fraction
    places: int | None  # None for a fraction; a percentage has two more than it shows
    percent: bool = False


def read_number(text: str, place: str, *, whole: bool = False) -> Written:
    """Read a decimal, fraction, mixed number, power, multiple of 10^n, percentage or sum of money.

    ``whole`` says that an integer is expected, so that "1,000" can only be a thousand.

    >>> [str(read_number(text, "cost").value) for text in ("$0.50", "15⅙", "0,5", "2%")]
    ['1/2', '91/6', '1/2', '1/50']
    """
    limits.TYPED_CHARACTERS.check(place, len(text))
    body = _tidy(text)
    percent = body.endswith("%")
    sign, body = (body[0], body[1:].lstrip()) if body[:1] in ("+", "-") else ("", body)
    body = body.removesuffix("%").rstrip()
    places = None
    if match := _FRACTION.fullmatch(body):
        units, top, bottom = (fmpz(part or 0) for part in match.groups())
        if bottom == 0:
            raise InputError(place, f"{quote(text)} divides by zero.")
        value = units + fmpq(top, bottom)
        if "-" in body:
            way_out = "Write a mixed number as 1 1/2, or work out the difference."
            doubt(
                place, f"the dash in {quote(text)} could join a mixed number or subtract. {way_out}"
            )
    elif match := _POWER.fullmatch(body):
        base = fmpz(match[1])
        exponent = int(match[2])
        limits.FRACTION_DIGITS.check(place, exponent * base.bit_length() // 4)
        value = fmpq(base**exponent)
        places = 0
    elif match := _DECIMAL.fullmatch(_with_point(body, text, place, whole)):
        decimals = match[2] or ""
        places = len(decimals) - int(match[3] or 0)
        limits.FRACTION_DIGITS.check(place, abs(places))
        value = fmpz(match[1] + decimals) * fmpq(10) ** -places
    else:
        example = "a whole number such as 20" if whole else "a number such as 2, 0.5 or 1/3"
        raise InputError(place, f"cannot read {quote(text)}. Write {example}.")
    if percent:
        value = value / 100
        places = None if places is None else places + 2
    return Written(to_fraction(-value if sign == "-" else value), places, percent)


def as_one_number(run: str) -> list[str]:
    """The ways to write digits with commas as one number without any.

    >>> as_one_number("1,500"), as_one_number("2,5"), as_one_number("1,000")
    (['1500', '1.500'], ['2.5'], ['1000'])
    """
    readings = [run.replace(",", "")] if THOUSANDS.fullmatch(run) else []
    if re.fullmatch(r"-?\d+,\d+", run) and not (readings and run.endswith(",000")):
        readings.append(run.replace(",", "."))
    return readings


def doubt_points(text: str, place: str) -> None:
    """Refuse 10.000 or 1.500, unless another number in the text shows that points are decimal.

    The last 0 would say nothing in a decimal, so 1.025 is beyond doubt.
    """
    pointed = re.findall(r"(?<!\w)\d++\.\d++(?:e|\s*%)?", text)
    if all(re.fullmatch(_GROUPED.format(r"\."), typed) for typed in pointed):
        for typed in pointed:
            if typed.endswith("0"):
                either = f"{typed.rstrip('0').rstrip('.')} or {typed.replace('.', '')}"
                doubt(place, f"the point in {typed} could separate thousands. Write {either}.")


def _tidy(text: str) -> str:
    """Plain characters and single spaces, with e for "times ten to the", and no currency sign."""
    text = text.translate(_SIGNS).replace("\\%", "%").replace("\\$", "$")
    if not text.isascii():
        # Normalising alone would turn 15⅙ into 151/6 and 10² into 102.
        text = re.sub(f"[{_RAISED}]+/|[¼-¾⅐-⅞]", r" \g<0>", text)
        text = re.sub(f"(?<=[0-9])[⁻⁺]?[{_RAISED}]+", r"^\g<0>", text)
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = " ".join(text.lower().replace("\\,", " ").split())
    if len(text) > 2 and text[0] == text[-1] == "$":  # TeX mathematics
        text = text[1:-1].strip()
    text = _TIMES_A_POWER_OF_TEN.sub(r"e\1\2\3", text)
    return re.sub(r"^([-+]?) ?[$€£¥₹] ?| ?[$€£¥₹]$", r"\1", text, count=1)


def _with_point(body: str, text: str, place: str, whole: bool) -> str:
    """Drop the marks that group digits, and turn a decimal comma into a point."""
    if re.fullmatch(_GROUPED.format(",") + r"(?:\.\d*)?", body):
        if body.count(",") == 1 and "." not in body and not whole:
            either = f"{body.replace(',', '.')} or {body.replace(',', '')}"
            raise InputError(place, f"the comma in {quote(text)} is ambiguous. Write {either}.")
        body = body.replace(",", "")
    elif re.fullmatch(_GROUPED.format(r"\.") + r",\d+", body):
        body = body.replace(".", "")
    elif whole and re.fullmatch(_GROUPED.format(r"\."), body):
        return body.replace(".", "") if body.count(".") > 1 else ""  # 1.000 may be 1 or 1000
    units, mark, decimals = body.replace(",", ".").partition(".")
    if re.fullmatch(_GROUPED.format("[ _']"), units):
        units = re.sub("[ _']", "", units)
    return units + mark + re.sub(r"(?<=\d\d\d)[ _](?=\d)", "", decimals)
