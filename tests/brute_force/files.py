"""The plain rules of a game file, read from its text."""

import math
import re
import tomllib
from collections import Counter
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from tests.brute_force.dice import rolls
from tests.brute_force.solving import BUST, END, Action, Best, Outcome, Unbounded

_NUMERIC_KEYS = ("cost", "discount", "start", "max_draws", "players")
_FORMULA_KEYS = ("score", "bust", "must_stop", "payoff", "rule")
_SCORINGS = {"latest": "draw", "sum": "score + draw", "max": "max(score, draw)"}


class Spot(NamedTuple):
    """Everything that can be seen at the table, whether or not the rules use it."""

    score: Fraction | None  # None before a draw that must be made
    draw: Fraction | None
    draws: int
    deck: tuple[int, ...] | None  # how many of each card are left, lowest card first
    seat: int
    best: Fraction | None
    leaders: tuple[int, ...]
    shown: tuple = ()  # the turn's draws, sorted and at most twice each, if a formula asks


def _number(given):
    """A whole number is an int, only because that is quicker to hash."""
    number = Fraction(given)
    return number.numerator if number.denominator == 1 else number


def faces_of(given):
    """``{face: weight}``, lowest first, for the value of ``draw`` or ``deck``."""
    if isinstance(given, dict):
        return dict(sorted((_number(face), Fraction(weight)) for face, weight in given.items()))
    if isinstance(given, str):
        given = rolls(given)
    return dict(sorted(Counter(map(_number, given)).items()))


def formula(text):
    """A formula as a function of a spot. Its grammar is Python's, with exact numbers."""
    code = compile(re.sub(r"[\d.]+", r"Fraction('\g<0>')", text), text, "eval")
    names = {"Fraction": cache(Fraction), "true": True, "false": False}
    names["isqrt"] = lambda number: Fraction(math.isqrt(math.floor(number)))

    @cache
    def evaluate(score, draw, draws, is_repeat):
        known = {"score": score, "draw": draw, "draws": draws}
        known = {name: Fraction(value) for name, value in known.items() if value is not None}
        result = eval(code, names, known | {"seen": [draw] * is_repeat})
        assert not isinstance(result, float)
        return _number(result)

    return lambda spot: evaluate(spot.score, spot.draw, spot.draws, spot.shown.count(spot.draw) > 1)


def plain_keys(text):
    """A file's keys, with every parameter replaced by its value."""
    keys = tomllib.loads(text, parse_float=Fraction)
    given = {"cost": 0, "discount": 1, "players": 1}
    given |= {key: keys[key] for key in _NUMERIC_KEYS if key in keys}
    given |= {name.lower(): value for name, value in keys.pop("parameters", {}).items()}

    def value(typed):
        return formula(filled(str(typed)))(Spot(None, None, None, None, 1, None, ()))

    def filled(typed):
        def fill(name):
            if name[0] not in given:
                return name[0]
            digits = str(value(given[name[0]]))
            return digits if digits.isdigit() else f"({digits})"

        return re.sub(r"[a-z_]\w*", fill, typed.lower())

    def source(typed):
        if isinstance(typed, str):
            return re.sub(r"\((\w+)\)", lambda name: str(value(name[1])), typed)
        weights = Counter()
        for face, weight in typed.items() if isinstance(typed, dict) else Counter(typed).items():
            weights[value(face)] += value(weight)
        return dict(weights)

    readers = dict.fromkeys(_NUMERIC_KEYS, value) | dict.fromkeys(_FORMULA_KEYS, filled)
    readers |= {"draw": source, "deck": source}
    return {key: readers.get(key, str)(typed) for key, typed in keys.items()}


def settled_draws(text):
    """The count from which every comparison of ``draws`` with a number keeps its outcome."""
    compared = re.findall(r"draws ([<>=!]+) (\d+)", text)
    return max((int(number) + (sign not in ("<", ">=")) for sign, number in compared), default=0)


class FileGame:
    """The plain rules of a game file, as docs/game-files.md gives them.

    Two things keep it finite. Nobody may draw above ``ceiling``. And where nothing limits the
    draws, they are counted only to one past ``settled_draws``.
    """

    minimize = False

    def __init__(self, text, ceiling=math.inf):
        self.keys = keys = plain_keys(text)
        self.ceiling = ceiling
        self.faces = faces_of(keys.get("draw") or keys["deck"])
        self.players = keys.get("players", 1)
        self.cost = keys.get("cost", 0)
        self.discount = Fraction(keys.get("discount", 1))
        self._score = formula(_SCORINGS.get(keys["score"], keys["score"]))
        self._remembers = "seen" in str(keys)
        self._bust = formula(keys.get("bust", "false"))
        self._must_stop = formula(keys.get("must_stop", "false"))
        self._payoff = formula(keys.get("payoff", "score"))
        self._full_deck = tuple(map(int, self.faces.values())) if "deck" in keys else None
        is_limited = "deck" in keys or "max_draws" in keys
        self._most_counted = math.inf if is_limited else settled_draws(str(keys)) + 1
        self.start = Spot(keys.get("start"), None, 0, self._full_deck, 1, None, ())
        self.actions = cache(self._actions)

    def turn(self, spot):
        return spot.seat

    def following_rule(self, condition):
        """The policy that stops when the condition holds, wherever there is a choice."""
        says_stop = formula(condition)

        def choose(spot):
            assert spot.score is None or spot.score <= self.ceiling
            names = list(self.actions(spot))
            return names[0] if len(names) == 1 else "stop" if says_stop(spot) else "draw"

        return choose

    def _actions(self, spot):
        if spot.score is None:
            return {"draw": self._draw(spot, cost=0)}
        actions = {"stop": Action((Outcome(Fraction(1), *self._stand(spot)),), is_draw=False)}
        if not (
            self._must_stop(spot)
            or spot.draws == self.keys.get("max_draws")
            or (spot.deck is not None and not any(spot.deck))
            or spot.score > self.ceiling
        ):
            actions["draw"] = self._draw(spot, self.cost)._replace(discount=self.discount)
        return actions

    def _draw(self, spot, cost):
        weights = list(self.faces.values()) if spot.deck is None else spot.deck
        outcomes, total = [], sum(weights)
        for index, (face, weight) in enumerate(zip(self.faces, weights, strict=True)):
            if not weight:
                continue
            first = face if self.keys["score"] == "max" else 0
            is_noted = self._remembers and spot.shown.count(face) < 2
            after = spot._replace(
                score=first if spot.score is None else spot.score,
                shown=tuple(sorted([*spot.shown, face])) if is_noted else spot.shown,
                draw=face,
                draws=min(spot.draws + 1, self._most_counted),
                deck=spot.deck and tuple(n - (at == index) for at, n in enumerate(spot.deck)),
            )
            after = after._replace(score=self._score(after))
            if not self._bust(after):
                rewards, to = (-cost,) * self.players, after
            elif self.players == 1:
                rewards, to = (-cost,), BUST
            else:
                rewards, to = self._pass_on(spot.seat, spot.best, spot.leaders)
            outcomes.append(Outcome(Fraction(weight, total), rewards, to))
        return Action(tuple(outcomes), is_draw=True)

    def _stand(self, spot):
        if self.players == 1:
            return (self._payoff(spot),), END
        if spot.best is None or spot.score > spot.best:
            return self._pass_on(spot.seat, spot.score, (spot.seat,))
        if spot.score < spot.best:
            return self._pass_on(spot.seat, spot.best, spot.leaders)
        leaders = {
            "split": (*spot.leaders, spot.seat),
            "earlier": spot.leaders,
            "later": (spot.seat,),
        }[self.keys.get("ties", "split")]
        return self._pass_on(spot.seat, spot.best, leaders)

    def _pass_on(self, seat, best, leaders):
        if seat < self.players:
            following = self.start._replace(seat=seat + 1, best=best, leaders=leaders)
            return (0,) * self.players, following
        seats = range(1, self.players + 1)
        shares = tuple(Fraction(1, len(leaders)) if one in leaders else 0 for one in seats)
        return shares, END if leaders else BUST


def best_of_file(text, grows=False):
    """Solve a game file. A sum that ``grows`` without end is cut off far above its last draw.

    That is sound for the games of the tests, whose formulas have no surprise above a score of 16.
    """
    if not grows:
        return Best(FileGame(text))
    for ceiling in (32, 64, 128, 256, 512):
        best = Best(FileGame(text, ceiling))
        high = [spot for spot in best.states if (spot.score or 0) > ceiling // 2]
        if all("stop" in best.best_actions(spot) for spot in high):
            return best
    raise Unbounded
