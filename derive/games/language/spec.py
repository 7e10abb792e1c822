"""The keys of a game file, checked one by one and against each other."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from derive import inputs, limits
from derive.errors import InputError
from derive.games.language import dice, formula
from derive.games.language.tree import Formula
from derive.games.rules import Number, number
from derive.inputs import listing, one_line, quote, suggest

_KEYS = (
    "title",
    "draw",
    "deck",
    "score",
    "cost",
    "max_draws",
    "bust",
    "must_stop",
    "payoff",
    "rule",
    "players",
    "ties",
)


_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


@dataclass(frozen=True)
class Spec:
    """What a game file says. docs/game-files.md gives the meaning of each key."""

    place: str
    title: str
    faces: dict[Number, Number]  # face: weight, or card: count
    dice: str | None
    is_deck: bool
    is_sum: bool
    cost: Number
    max_draws: int | None
    bust: Formula | None
    must_stop: Formula | None
    payoff: Formula
    rule: Formula | None
    players: int
    ties: str

    @property
    def grows(self) -> bool:
        """Whether the score could grow without end, but for the conditions."""
        return self.is_sum and not self.is_deck

    @cached_property
    def weights(self) -> tuple[int, ...]:
        """The weight of each face as a whole number, or the count of each card."""
        unit = math.lcm(*{weight.denominator for weight in self.faces.values()})
        return tuple(map(int, (w * unit for w in self.faces.values())))

    def draws_cap(self, *others: Formula | None) -> float:
        """A count from which on no formula can tell ``draws`` apart. It may be infinite."""
        formulas = filter(None, (self.bust, self.must_stop, self.payoff, *others))
        return max(each.draws_cap for each in formulas)


def read(table: dict[str, Any], place: str) -> Spec:
    keys = _Keys(table, place)
    if not table:
        raise InputError(
            place, 'the file is empty. A game needs draw = "d6" and score = "sum", say.'
        )
    if ("draw" in keys.given) == ("deck" in keys.given):
        raise InputError(place, 'give one of draw and deck, as in draw = "d6".')
    if "score" not in keys.given:
        raise InputError(place, 'score is missing. Add score = "sum" or score = "latest".')
    players = keys.whole("players") or 1
    limits.check(keys.at("players"), players, limits.FILE_PLAYERS, "players")
    for key in ("cost", "payoff", "rule") if players > 1 else ("ties",):
        if key in keys.given:
            reason = "several players, who play only to win" if players > 1 else "one player"
            raise InputError(keys.at(key), f"makes no sense with {reason}. Remove it.")
    draw = keys.given.get("draw")
    return Spec(
        place=place,
        title=keys.title() or one_line(PurePath(place).stem),
        faces=keys.faces("deck" if draw is None else "draw"),
        dice="".join(draw.lower().split()) if isinstance(draw, str) else None,
        is_deck=draw is None,
        is_sum=keys.word("score", "sum", "latest") == "sum",
        cost=keys.amount("cost", keys.given.get("cost", 0)),
        max_draws=keys.whole("max_draws"),
        bust=keys.formula("bust"),
        must_stop=keys.formula("must_stop"),
        payoff=keys.formula("payoff") or formula.read("score", keys.at("payoff"), condition=False),
        rule=keys.formula("rule"),
        players=players,
        ties=keys.word("ties", "split", "earlier", "later"),
    )


class _Keys:
    def __init__(self, table: dict[str, Any], place: str) -> None:
        self.place = place
        self.given: dict[str, Any] = {}
        for typed, value in table.items():
            key = re.sub("[- ]", "_", typed.strip().lower())
            if key not in _KEYS:
                raise InputError(place, f"unknown key {quote(typed)}. {suggest(key, _KEYS)}")
            if key in self.given:
                raise InputError(self.at(key), "this key is given twice.")
            is_code = isinstance(value, str) and key != "title"
            self.given[key] = value.translate(_FULL_WIDTH) if is_code else value

    def at(self, key: str) -> str:
        return f"{self.place}: {key}"

    def title(self) -> str:
        title = self.given.get("title", "")
        if isinstance(title, bool) or not isinstance(title, str | int):
            raise InputError(self.at("title"), f"must be text in quotes, not {quote(title)}.")
        text = one_line(title if isinstance(title, str) else quote(title))
        limits.check(self.at("title"), len(text), limits.TITLE_CHARACTERS, "characters")
        return text

    def word(self, key: str, *known: str) -> str:
        """One of ``known``, the first of which is the default."""
        typed = self.given.get(key, known[0])
        if not isinstance(typed, str) or typed.strip().lower() not in known:
            choices = listing(map(quote, known), "or")
            raise InputError(self.at(key), f"must be {choices}, not {quote(typed)}.")
        return typed.strip().lower()

    def amount(self, key: str, value: object) -> Number:
        exact = inputs.amount(self.at(key), value)
        limits.check_length(self.at(key), exact.height_bits(), limits.FACE_DIGITS)
        return number(exact)

    def whole(self, key: str) -> int | None:
        if key not in self.given:
            return None
        return inputs.integer(self.at(key), self.amount(key, self.given[key]), least=1)

    def formula(self, key: str) -> Formula | None:
        if key not in self.given:
            return None
        value = self.given[key]
        if not isinstance(value, str | int):
            raise InputError(self.at(key), f"must be a formula in quotes, not {quote(value)}.")
        text = value if isinstance(value, str) else quote(value)
        return formula.read(text, self.at(key), condition=key != "payoff")

    def faces(self, key: str) -> dict[Number, Number]:
        value = self.given[key]
        if isinstance(value, str) and key == "draw":
            return dice.faces(value, self.at(key))
        if not isinstance(value, list | dict):
            example = "a list such as [1, 1, 2] or a table such as {1 = 2, 2 = 1}"
            raise InputError(self.at(key), f"must be {example}, not {quote(value)}.")
        weights: dict[Number, Number] = {}
        for typed, count in (
            [(face, 1) for face in value] if isinstance(value, list) else _pairs(value)
        ):
            face, weight = self.amount(key, typed), self.amount(key, count)
            if weight < 0 or (key == "deck" and not isinstance(weight, int)):
                need = "a whole number of cards" if key == "deck" else "a weight of 0 or more"
                raise InputError(self.at(key), f"{quote(face)} needs {need}, not {quote(weight)}.")
            if weight:
                weights[face] = weights.get(face, 0) + weight
        if not weights:
            raise InputError(self.at(key), "there is nothing to draw.")
        if key == "deck":
            limits.check(self.at(key), len(weights), limits.DECK_KINDS, "different cards")
        common = 1
        for weight in weights.values():
            common = math.lcm(common, weight.denominator)
            limits.check_length(self.at(key), common.bit_length(), limits.FACE_DIGITS)
        return dict(sorted(weights.items()))


def _pairs(table: dict[str, Any]) -> list[tuple[str, Any]]:
    """TOML takes the face in {0.5 = 1} for a dotted key, so put it back together."""
    pairs = []
    for face, weight in table.items():
        if isinstance(weight, dict) and weight:
            pairs += [(f"{face}.{decimals}", inner) for decimals, inner in weight.items()]
        else:
            pairs.append((face, weight))
    return pairs
