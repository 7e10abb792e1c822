"""Games in Python whose states have many parts."""

from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple

from derive import games

SIDES = ((3, 2, 1), (2, 2, 2), (1, 2, 3))  # brains, feet and shots on a green, yellow and red die


class Dice(NamedTuple):
    green: int
    yellow: int
    red: int


class Zombie(NamedTuple):
    cup: Dice
    feet: Dice
    shots: int
    brains: int


@cache
def zombie_rolls(cup, hand):
    """The weight of each cup, feet and shots that a roll can leave. The hand is filled first."""
    found = Counter()
    if sum(hand) < 3:
        for colour, count in enumerate(cup):
            one = [at == colour for at in range(3)]
            rest = Dice(*(n - d for n, d in zip(cup, one, strict=True)))
            more = Dice(*(n + d for n, d in zip(hand, one, strict=True)))
            for result, weight in zombie_rolls(rest, more).items() if count else ():
                found[result] += count * weight
        return found
    colours = [colour for colour, count in enumerate(hand) for _ in range(count)]
    for faces in product(range(3), repeat=3):
        dice = list(zip(colours, faces, strict=True))
        feet = Dice(*(dice.count((colour, 1)) for colour in range(3)))
        a, b, c = (SIDES[colour][face] for colour, face in dice)
        found[cup, feet, faces.count(2)] += a * b * c
    return found


def zombie_dice(cup=(6, 4, 3)):
    """One turn, which also ends when the cup cannot fill the hand."""

    def actions(state):
        stop = {"stop": games.end(state.brains)}
        if sum(state.cup) + sum(state.feet) < 3:
            return stop
        outcomes = []
        for (rest, feet, shots), weight in zombie_rolls(state.cup, state.feet).items():
            after = Zombie(rest, feet, state.shots + shots, state.brains + 3 - shots - sum(feet))
            outcomes.append((weight, games.bust() if after.shots > 2 else games.go(after)))
        return stop | {"roll": games.weighted(outcomes)}

    return games.Game(Zombie(Dice(*cup), Dice(0, 0, 0), 0, 0), actions, title="Zombie Dice")


def flip_seven(highest=12):
    """There are n cards of each number n, and one 0. A repeat is a bust."""

    def actions(hand):
        if len(hand) == 7:
            return {"stay": games.end(sum(hand) + 15)}
        cards = [
            (max(n, 1) - (n in hand), games.bust() if n in hand else games.go(hand | {n}))
            for n in range(highest + 1)
        ]
        return {"stay": games.end(sum(hand)), "hit": games.weighted(cards)}

    return games.Game(frozenset(), actions, title="Flip 7")
