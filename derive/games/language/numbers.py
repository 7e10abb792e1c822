"""The numbers of a game file, any of which may be a formula in the file's parameters."""

import keyword
import re
from collections.abc import Collection, Mapping
from copy import copy
from typing import Any, NamedTuple

from derive import inputs, limits
from derive.digits import ratio
from derive.errors import InputError, LimitError
from derive.games.language import expression
from derive.games.language.evaluate import value_of
from derive.games.language.tree import NAMES, Constant, Tree, walk
from derive.games.rules import Number, number
from derive.inputs import Written, quote, suggest

_DEFAULTS = {"cost": 0, "discount": 1, "players": 1}
_RESERVED = (*expression.FUNCTIONS, "true", "false", "coin")
_TWO_WHOLE_NUMBERS = re.compile(r"\s*\d+ ?- ?\d+\s*")
_MIXED_OR_DIFFERENCE = re.compile(r"\s*[-+]?\d+-\d+/\d+\s*")


class Read(NamedTuple):
    value: Number
    tree: Tree
    text: str
    parameters: frozenset[str]


class Numbers:
    """Names are matched in lower case. ``spelling`` has them as the file declares them."""

    def __init__(
        self,
        place: str,
        keys: Mapping[str, Any],
        declared: Any,
        settings: Mapping[str, Any],
        numeric_keys: tuple[str, ...],
    ) -> None:
        self.place = place
        self.numeric_keys = numeric_keys
        self.given = {key: keys[key] for key in numeric_keys if key in keys}
        self.spelling = {key: key for key in numeric_keys}
        self._defaults = {key: value for key, value in _DEFAULTS.items() if key in numeric_keys}
        self._known: dict[str, Read] = {}
        self._open: list[str] = []
        if not isinstance(declared, dict):
            problem = "must be a table. Put the line [parameters] above lines such as p = 0.5."
            raise InputError(f"{place}: parameters", problem)
        limits.PARAMETERS.check(f"{place}: parameters", len(declared))
        for name, value in declared.items():
            self._declare(name, value)
        for name, value in settings.items():
            if name not in self.spelling:
                advice = suggest(name, self.spelling.values())
                raise InputError(place, f"it has no parameter {quote(name)}. {advice}")
            self.given[name] = number(inputs.amount(self._at(name), value))

    @property
    def own(self) -> dict[str, str]:
        """The spelling of those that are no keys."""
        return {key: name for key, name in self.spelling.items() if key not in self.numeric_keys}

    def binding(self, values: Mapping[str, Read]) -> "Numbers":
        """The same numbers, and these too."""
        bound = copy(self)
        bound._known = self._known | dict(values)  # noqa: SLF001
        return bound

    def named(self, name: str) -> Read | None:
        """A parameter or a numeric key, unless it has no value."""
        if name in self._open:
            raise InputError(self._at(name), "it is defined in terms of itself.")
        if name not in self._known and name in self.given | self._defaults:
            self._open.append(name)
            typed = (self._defaults | self.given)[name]
            value, tree, text, others = self.read(self._at(name), typed)
            self._open.pop()
            own = self.spelling[name]
            if others:
                limits.PARAMETER_PARTS.check(self._at(name), sum(1 for _ in walk(tree)))
            self._known[name] = Read(
                value, tree if others else Constant(value, own), text, others | {own}
            )
        return self._known.get(name)

    def read(self, place: str, typed: Any, *, is_face: bool = False) -> Read:
        if is_formula(place, typed):
            could_be_range = is_face or bool(_TWO_WHOLE_NUMBERS.fullmatch(typed))
            source = expression.read(
                typed,
                place,
                condition=False,
                names=(),
                lookup=self.look_up,
                parameters=list(self.own.values()),
                is_face=could_be_range,
            )
            value = value_of(source)
            found = Read(value, source.tree, source.text, source.parameters)
        else:
            value = number(inputs.amount(place, typed))
            text = " ".join(typed.split()) if isinstance(typed, str) else ratio(value)
            found = Read(value, Constant(value, text=text), text, frozenset())
        bits = max(found.value.numerator.bit_length(), found.value.denominator.bit_length())
        limits.FACE_DIGITS.check_bits(place, bits)
        return found

    def written(self, typed: Any) -> Written | None:
        """A number as it was typed, here or for the parameter that is named. A formula has none."""
        while isinstance(typed, str) and key_of(typed) in self.given:
            typed = self.given[key_of(typed)]
        is_typed = isinstance(typed, str) and not is_formula(self.place, typed)
        return inputs.read_number(typed, self.place) if is_typed else None

    def look_up(self, name: str) -> tuple[Tree, frozenset[str]] | None:
        found = self.named(name)
        return found and (found.tree, found.parameters)

    def _declare(self, name: str, value: Any) -> None:
        key = key_of(name)
        place = f"{self.place}: parameters"
        if key in self.given and str(self.given[key]).strip().lower() != key:
            raise InputError(
                place, f"{quote(name)} is given twice. Letter case makes no difference."
            )
        require_name(name, "a parameter", place, NAMES)
        self.given[key] = value
        self.spelling.setdefault(key, spelling_of(name))

    def _at(self, name: str) -> str:
        return f"{self.place}: {self.spelling[name]}"


def is_formula(place: str, typed: Any) -> bool:
    """Whether text that is no plain number looks like a formula. The two have different errors."""
    if not isinstance(typed, str) or typed.strip("+-") in ("inf", "nan"):
        return False
    if _MIXED_OR_DIFFERENCE.fullmatch(typed):
        return False
    if re.search(r"\d ?[-−] ?\d+ ?/", typed):  # with a space, as in 1 - 1/6, it subtracts
        return True
    try:
        inputs.amount(place, typed)
    except InputError as error:
        is_like_one = re.search(r"[^\W\d]|[*/(+]|.-", typed)
        return bool(is_like_one) and not isinstance(error, LimitError)
    return False


def is_free_name(key: str) -> bool:
    is_known = key in _RESERVED or keyword.iskeyword(key)
    return not is_known and bool(re.fullmatch("[a-z][a-z0-9_]*", key))


def require_name(typed: str, kind: str, place: str, reserved: Collection[str]) -> None:
    if key_of(typed) in reserved or not is_free_name(key_of(typed)):
        problem = "Use the letters a to z, digits and _, and no word that formulas already know."
        raise InputError(place, f"{quote(typed)} cannot name {kind}. {problem}")


def spelling_of(typed: str) -> str:
    return re.sub("[- ]", "_", typed.strip())


def key_of(typed: str) -> str:
    return spelling_of(typed).lower()
