"""Reading a printed card as a person would, and following it on the oracle's plain rules."""

import math
import operator
import re
from fractions import Fraction

from tests.brute_force import Play

NUMBER = r"-?\d+(?:[./]\d+)?"
ABOVE = rf"(?: Above a score of (?P<horizon>{NUMBER}), stop: drawing is never better\.)?"
_SENTENCES = re.compile(
    r"(?P<dead_ends>Never take an action that risks a dead end, [^.]+\. )?"
    r"Each row gives a best action\."
    rf"(?: At the start, (?P<opening>[^.]+)\.)?{ABOVE}"
    r"(?: With no score to beat, you are ahead\.)?"
)


def is_card(printed):
    return "Each row gives a best action" in printed


def in_file(game, spot, heading):
    """What a player of a game file sees under this heading."""
    if match := re.fullmatch(rf"({NUMBER})s (left|seen)", heading):
        face = Fraction(match[1])
        return (
            spot.deck[[*game.faces].index(face)] if match[2] == "left" else spot.shown.count(face)
        )
    if heading == "Total drawn":
        cards = zip(game.faces.items(), spot.deck, strict=True)
        return sum(face * (count - left) for (face, count), left in cards)
    return {
        "Score": spot.score,
        "Seat": spot.seat,
        "Score to beat": spot.best,
        "Leaders": len(spot.leaders),
        "Draws made": spot.draws,
        "Latest draw": spot.draw,
        "draw in seen": "yes" if spot.shown.count(spot.draw) > 1 else "no",
    }[heading]


def in_python(game, state, heading):
    """The same for a state of a Python game. A part that the state lacks is None."""
    if heading == "Seat":
        return game.turn(state)
    if match := re.fullmatch(r"(size|total) of (.+)", heading):
        group = _part(state, match[2])
        is_group = isinstance(group, tuple | frozenset)
        return {"size": len, "total": sum}[match[1]](group) if is_group else None
    if match := re.fullmatch(r"(.+) in (.+)", heading):
        group = _part(state, match[2])
        return "yes" if isinstance(group, frozenset) and match[1] in map(str, group) else "no"
    part = _part(state, heading)
    return {tuple: "a tuple", frozenset: "a set"}.get(type(part), part)


def _part(state, path):
    for name, index in re.findall(r"([a-z_]+)|\[(\d+)\]", path.removeprefix("state")):
        items = dict(enumerate(state)) if isinstance(state, tuple) else {}
        state = getattr(state, name) if name else items.get(int(index))
    return state


def fits(cell, value):
    if cell == "any":
        return True
    words, low, high, is_open = re.fullmatch(
        rf"(.*?)(?:(?:^|, or )({NUMBER})(?: to ({NUMBER})|( or more))?)?", cell
    ).groups()
    if type(value) in (int, Fraction):
        return bool(low) and Fraction(low) <= value <= (
            math.inf if is_open else Fraction(high or low)
        )
    named = re.split(", | or ", words.removeprefix("any word but "))
    return (("none" if value is None else str(value)) in named) != words.startswith("any word")


class Card:
    def __init__(self, printed, best, sees):
        _title, sentences, *lines = map(str.strip, printed.splitlines())
        self.best, self.game, self.sees = best, best.game, sees
        self.says = _SENTENCES.fullmatch(sentences)
        assert self.says, sentences
        lines = lines[: next(at for at, line in enumerate(lines) if "the whole of the" in line)]
        (*self.headings, last), *self.rows = (re.split(" {2,}", line) for line in lines)
        assert len(self.rows) <= 20
        assert last == "Best play"

    def action(self, state):
        offered = {str(name): name for name in self.game.actions(state)}
        if len(offered) == 1:
            return next(iter(offered.values()))
        if self.says["horizon"] and state.score > Fraction(self.says["horizon"]):
            return "stop"
        seen = [self.sees(self.game, state, heading) for heading in self.headings]
        plans = [plan for *cells, plan in self.rows if all(map(fits, cells, seen))]
        assert len(plans) == 1, f"{len(plans)} rows speak of {state}"
        return offered[self._named(plans[0], state)]

    def assert_is_true(self):
        """The card is complete, names only best actions, and attains every seat's value."""
        best, game = self.best, self.game
        actions = {state: self.action(state) for state in best.states}
        if self.says["opening"]:
            assert str(actions[game.start]) == self.says["opening"]
        assert all(name in best.best_actions(state) for state, name in actions.items())
        play = Play(game, actions.get)
        assert tuple(play.value(seat + 1) for seat in range(game.players)) == best.seat_values

    def _named(self, plan, state):
        if match := re.fullmatch(rf"(.+) if (.+) is ({NUMBER}) or more, else (.+)", plan):
            return match[1 if self.sees(self.game, state, match[2]) >= Fraction(match[3]) else 4]
        if match := re.fullmatch(rf"stop at ({NUMBER}) or (more|less)", plan):
            holds = operator.ge if match[2] == "more" else operator.le
            return "stop" if holds(state.score, Fraction(match[1])) else "draw"
        if match := re.fullmatch("(stop|draw) when (level or )?ahead", plan):
            holds = state.best is None or (operator.ge if match[2] else operator.gt)(
                state.score, state.best
            )
            return "stop" if holds == (match[1] == "stop") else "draw"
        return re.fullmatch("always (.+)", plan)[1]
