"""The plain rules of a game file with variables, named faces or actions, read from its text."""

import ast
import itertools
import re
import tomllib
from collections import Counter
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from tests.brute_force.dice import rolls
from tests.brute_force.solving import BUST, END, Action, Outcome

# The one move of a spot that has no action on offer.
NO_ACTION = "end"
# A file that does not limit its draws may only compare them with numbers below this.
MOST_COUNTED = 4

_SCORINGS = {"latest": "draw", "sum": "score + draw", "max": "max(score, draw)"}


class Face(NamedTuple):
    name: str | Fraction  # what tells it apart
    value: Fraction
    fields: tuple = ()  # pairs of name and number
    dice: tuple = ()  # what each die shows, if a formula counts them


class Spot(NamedTuple):
    """All that a formula could read. Nothing is forgotten because no later formula reads it."""

    variables: tuple  # in the order of WideGame.names
    draws: int = 0
    face: Face | None = None
    is_repeat: bool = False
    seen: tuple = ()  # the names that have come up, sorted and at most twice each
    deck: tuple[int, ...] | None = None  # how many of each card are left, as in WideGame.cards
    collected: Fraction = 0  # the turn's rewards, if seats compare them
    seat: int = 1
    best: Fraction | None = None
    leaders: tuple[int, ...] = ()


class RuleIsSilent(Exception):
    """A rule names each of the actions to choose from, and none of its conditions holds."""


class _Exact(ast.NodeTransformer):
    """Python's `and` gives an operand, and its numbers round. A formula's do neither."""

    def visit_BoolOp(self, node):
        return ast.Call(ast.Name("bool", ast.Load()), [self.generic_visit(node)], [])

    def visit_Constant(self, node):
        return ast.Call(ast.Name("Fraction", ast.Load()), [ast.Constant(str(node.value))], [])


_BUILT_IN = {"Fraction": cache(Fraction), "true": True, "false": False}


@cache
def _compiled(text):
    tree = _Exact().visit(ast.parse(text, mode="eval"))
    return compile(ast.fix_missing_locations(tree), text, "eval")


def _number(given):
    """A whole number is an int, only because that is quicker to hash."""
    assert not isinstance(given, float)
    number = Fraction(given)
    return number.numerator if number.denominator == 1 else number


class _Names(dict):
    """What the names stand for at one moment. A definition is read wherever its name stands."""

    def __init__(self, game, known):
        super().__init__(known)
        self.game = game

    def __missing__(self, name):
        return Fraction(self.read(self.game.keys.get("define", {})[name]))

    def read(self, typed):
        if not isinstance(typed, str):
            return _number(typed)
        return _number(eval(_compiled(self.game.in_python(typed)), _BUILT_IN, self))


class WideGame:
    """The plain rules of a game file, as docs/game-files.md gives them."""

    def __init__(self, text):
        self.keys = keys = tomllib.loads(text, parse_float=Fraction)
        self.players = keys.get("players", 1)
        self._lowest_wins = keys.get("minimize", False)
        # Seats seek the highest chance of a win, whichever result wins.
        self.minimize = self._lowest_wins and self.players == 1
        self.discount = Fraction(keys.get("discount", 1))
        self.has_actions = "actions" in keys
        self._remembers = "seen" in text
        self._counts_dice = "count(" in text

        sources = [keys.get("draw"), keys.get("deck")]
        sources += [action.get("draw") for action in keys.get("actions", {}).values()]
        tables = [source for source in sources if isinstance(source, dict)]
        self.named = {n: t for faces in tables for n, t in faces.items() if isinstance(t, dict)}
        fields = {field for table in self.named.values() for field in table}
        self._fields = sorted(fields - {"count", "weight", "value"})
        self.in_python = cache(self._in_python)

        first = {} if self.has_actions else {"score": keys.get("start", 0)}
        first |= keys.get("state", {})
        self.names = tuple(first)
        self._payoff = keys.get("payoff", "score" if "score" in first else 0)
        constants = _Names(self, {})
        self.cards = self._faces(keys.get("deck", []), constants)
        if not self.named:
            self.cards = dict(sorted(self.cards.items()))
        self.start = Spot(
            variables=tuple(map(constants.read, first.values())),
            deck=tuple(self.cards.values()) or None,
        )
        self.actions = cache(self._listed_actions if self.has_actions else self._stop_or_draw)

    def turn(self, spot):
        return spot.seat

    def remembered_faces(self):
        """The faces of the draw that is tested with seen: names as listed, or numbers rising."""
        sources = [action.get("draw") for action in self.keys.get("actions", {}).values()]
        source = self.keys.get("draw") or next(filter(self._is_tested_with_seen, sources))
        names = [face.name for face in self._faces(source, self._at(self.start))]
        return names if str in map(type, names) else sorted(names)

    def following_rule(self, rule):
        """The policy of a condition for stopping, or of a table of action = condition."""
        table = rule if self.has_actions else {"stop": rule}

        def covers(entry, name):
            return entry in (name, name.split()[0])

        def choose(spot):
            offered = list(self.actions(spot))
            if len(offered) == 1:
                return offered[0]
            for (entry, condition), name in itertools.product(table.items(), offered):
                if covers(entry, name) and self._at(spot).read(condition):
                    return name
            for name in offered:
                if not any(covers(entry, name) for entry in table):
                    return name
            raise RuleIsSilent

        return choose

    def _in_python(self, formula):
        """Faces are compared by name, which Python's numbers cannot do."""

        def by_name(found):
            if found[2] not in self.named or found[2].isdigit():
                return found[0]
            return f"({'not ' * (found[1] == '!=')}is_{found[2]})"

        formula = re.sub(r"\bdraw ([=!]=) (\w+)", by_name, formula)
        formula = formula.replace("draw not in seen", "(not is_repeat)")
        return formula.replace("draw in seen", "is_repeat")

    def _at(self, spot, **others):
        known = dict(zip(self.names, spot.variables, strict=True), draws=spot.draws, **others)
        if face := spot.face:
            known |= dict(face.fields, draw=face.value, is_repeat=spot.is_repeat)
            known |= {f"is_{name}": name == face.name for name in self.named}
        known = {name: Fraction(value) for name, value in known.items()}
        return _Names(self, known | {"count": lambda pips: Fraction(face.dice.count(pips))})

    def _faces(self, source, names):
        """``{face: weight}`` for dice, a list or a table."""
        if isinstance(source, str):
            dice = re.sub(r"\((.*?)\)", lambda bracket: str(names.read(bracket[1])), source)
            return self._rolled(dice)
        if isinstance(source, list):
            blank = self._read_fields({})
            return Counter(Face(value, value, blank) for value in map(names.read, source))
        faces = {}
        for name, given in source.items():
            table = given if isinstance(given, dict) else {"weight": given}
            is_word = name[0].isalpha()
            value = names.read(table.get("value", 0 if is_word else name))
            face = Face(name if name in self.named else value, value, self._read_fields(table))
            faces[face] = names.read(table.get("count", table.get("weight", 1)))
        return faces

    def _read_fields(self, table):
        return tuple((field, Fraction(table.get(field, 0))) for field in self._fields)

    def _rolled(self, dice):
        blank = self._read_fields({})
        if not (self._counts_dice and (like := re.fullmatch(r"(\d*)(d\w+|d\{.*\})", dice))):
            return Counter(Face(total, total, blank) for total in rolls(dice))
        thrown = itertools.product(rolls(like[2]), repeat=int(like[1] or 1))
        return Counter(Face(sum(roll), sum(roll), blank, tuple(sorted(roll))) for roll in thrown)

    def _drawn(self, spot, source, is_remembered, **each):
        """Each chance, with the spot once its face shows and before any variable changes."""
        if spot.draws < MOST_COUNTED or "max_draws" in self.keys or source == "deck":
            spot = spot._replace(draws=spot.draws + 1)
        if source == "deck":
            weights = dict(zip(self.cards, spot.deck, strict=True))
        else:
            weights = self._faces(source, self._at(spot, **each))
        assert min(weights.values()) >= 0
        for index, (face, weight) in enumerate(weights.items()):
            shown = spot._replace(face=face, is_repeat=False)
            if is_remembered:
                shown = shown._replace(is_repeat=face.name in spot.seen)
            if is_remembered and spot.seen.count(face.name) < 2:
                shown = shown._replace(seen=tuple(sorted([*spot.seen, face.name], key=str)))
            if source == "deck":
                left = tuple(count - (at == index) for at, count in enumerate(spot.deck))
                shown = shown._replace(deck=left)
            if weight:
                yield Fraction(weight) / sum(weights.values()), shown

    def _moved(self, spot, changes, **each):
        """Every new value is read from the old ones."""
        before = self._at(spot, **each)
        return spot._replace(variables=tuple(before.read(changes.get(n, n)) for n in self.names))

    def _stop_or_draw(self, spot):
        if spot.face is None and "start" not in self.keys:
            return {"draw": self._draw(spot, cost=0, discount=Fraction(1))}
        actions = {"stop": self._ending(spot)}
        if not (
            self._at(spot).read(self.keys.get("must_stop", False))
            or spot.draws == self.keys.get("max_draws")
            or (spot.deck and not any(spot.deck))
        ):
            actions["draw"] = self._draw(spot, Fraction(self.keys.get("cost", 0)), self.discount)
        return actions

    def _draw(self, spot, cost, discount):
        scoring = self.keys["score"]
        if scoring == "max" and spot.face is None and "start" not in self.keys:
            scoring = "latest"  # one draw is its own highest, even below 0
        changes = self.keys.get("next", {}) | {"score": _SCORINGS.get(scoring, scoring)}
        outcomes = []
        for chance, shown in self._drawn(spot, self.keys.get("draw", "deck"), self._remembers):
            after = self._moved(shown, changes)
            names = self._at(after)
            if names.read(self.keys.get("bust", False)):
                paid = discount * names.read(self.keys.get("bust_payoff", 0))
                outcomes.append(Outcome(chance, *self._bust(after, paid - cost)))
            else:
                outcomes.append(Outcome(chance, *self._go(after, -cost)))
        return Action(tuple(outcomes), is_draw=True, discount=discount)

    def _listed_actions(self, spot):
        actions = {}
        for name, action in self.keys["actions"].items():
            variants = {name: {}}
            for letter, numbers in action.get("each", {}).items():
                variants = {f"{name} {number}": {letter: number} for number in rolls(numbers)}
            for variant, each in variants.items():
                is_dealt_out = action.get("draw") == "deck" and not any(spot.deck)
                if not is_dealt_out and self._at(spot, **each).read(action.get("when", True)):
                    actions[variant] = self._action(spot, action, each)
        return actions or {NO_ACTION: self._ending(spot)}

    def _is_tested_with_seen(self, source):
        """Whether any of the actions that share this draw asks."""
        actions = self.keys["actions"].values()
        return any("seen" in str(action) for action in actions if action.get("draw") == source)

    def _action(self, spot, action, each):
        chances = [(Fraction(1), spot)]
        if source := action.get("draw"):
            chances = self._drawn(spot, source, self._is_tested_with_seen(source), **each)
        outcomes = []
        for chance, shown in chances:
            reward = self._at(shown, **each).read(action.get("reward", 0))
            after = self._moved(shown, action.get("next", {}), **each)
            names = self._at(after, **each)
            if names.read(action.get("bust", False)):
                onward = self._bust(after, reward + names.read(self.keys.get("bust_payoff", 0)))
            elif names.read(action.get("end", False)):
                onward = self._end(after, reward + names.read(self._payoff))
            else:
                onward = self._go(after._replace(face=None, is_repeat=False), reward)
            outcomes.append(Outcome(chance, *onward))
        return Action(tuple(outcomes), is_draw=bool(source), discount=self.discount)

    def _ending(self, spot):
        onward = self._end(spot, self._at(spot).read(self._payoff))
        return Action((Outcome(Fraction(1), *onward),), is_draw=False)

    def _go(self, spot, reward):
        if self.players == 1:
            return (reward,), spot
        return (0,) * self.players, spot._replace(collected=spot.collected + reward)

    def _bust(self, spot, reward):
        if self.players == 1:
            return (reward,), BUST
        return self._pass_on(spot.seat, spot.best, spot.leaders)

    def _end(self, spot, reward):
        if self.players == 1:
            return (reward,), END
        result = spot.collected + reward
        if result == spot.best:
            leaders = {
                "split": (*spot.leaders, spot.seat),
                "earlier": spot.leaders,
                "later": (spot.seat,),
            }[self.keys.get("ties", "split")]
            return self._pass_on(spot.seat, result, leaders)
        if spot.best is None or (result < spot.best) == self._lowest_wins:
            return self._pass_on(spot.seat, result, (spot.seat,))
        return self._pass_on(spot.seat, spot.best, spot.leaders)

    def _pass_on(self, seat, best, leaders):
        if seat < self.players:
            following = self.start._replace(seat=seat + 1, best=best, leaders=leaders)
            return (0,) * self.players, following
        seats = range(1, self.players + 1)
        shares = tuple(Fraction(1, len(leaders)) if one in leaders else 0 for one in seats)
        return shares, END if leaders else BUST
