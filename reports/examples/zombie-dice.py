"""Zombie Dice for two, with the round finished. It takes about a minute, and a gigabyte."""

from collections import Counter, namedtuple
from functools import cache
from itertools import product
from math import comb, prod
from operator import add, sub

from derive import games

STORY = """A cup holds six green dice, four yellow and three red. They show brains, footprints and
shotguns on 3-2-1, 2-2-2 and 1-2-3 faces. Roll three at a time. Brains and shotguns are set aside,
and footprints are rolled again, with new dice from the cup. Stop to bank the brains, as three
shotguns lose them all. When the cup runs short, the brains' dice go back in."""

DICE = (6, 4, 3)  # green, yellow and red, as in every triple here
FACES = ((3, 2, 1), (2, 2, 2), (1, 2, 3))
NONE = (0, 0, 0)
Turn = namedtuple("Turn", "brains shotguns hand cup is_rolling")


@cache
def fillings(hand, cup, shotguns):
    """The ways to make the hand up to three dice, with the cup that is left."""
    wanted = 3 - sum(hand)
    if sum(cup) < wanted:
        cup = tuple(map(sub, DICE, map(add, hand, shotguns)))
    takes = (take for take in product(range(wanted + 1), repeat=3) if sum(take) == wanted)
    ways = {take: prod(map(comb, cup, take)) for take in takes}
    return [
        (count, tuple(map(add, hand, take)), tuple(map(sub, cup, take)))
        for take, count in ways.items()
        if count
    ]


@cache
def rolls(hand, shotguns):
    """The ways to get each number of brains, with the shotguns and the footprints after it."""
    colours = [colour for colour, count in enumerate(hand) for _ in range(count)]
    found = Counter()
    for shown in product(range(3), repeat=3):
        counts = Counter(zip(shown, colours, strict=True))
        footprints, shot = (tuple(counts[face, colour] for colour in range(3)) for face in (1, 2))
        shot = tuple(map(add, shotguns, shot))
        ways = prod(FACES[colour][face] for face, colour in zip(shown, colours, strict=True))
        found[(shown.count(0), shot, footprints) if sum(shot) < 3 else None] += ways
    return list(found.items())


def roll(brains, shotguns, hand, cup):
    return games.weighted(
        (ways, games.go(Turn(brains + got[0], *got[1:], cup, False)) if got else games.bust())
        for got, ways in rolls(hand, shotguns)
    )


def actions(turn):
    brains, shotguns, hand, cup, is_rolling = turn
    if sum(hand) == 3:
        again = roll(brains, shotguns, hand, cup)
    else:
        again = games.weighted(
            (ways, games.go(Turn(brains, shotguns, full, left, True)))
            for ways, full, left in fillings(hand, cup, shotguns)
        )
    may_stop = not is_rolling and (brains or any(hand) or any(shotguns))
    return {"stop": games.end(brains), "roll": again} if may_stop else {"roll": again}


def game(target=13, finish_round=True):
    turn = games.Game(
        Turn(0, NONE, NONE, DICE, False), actions, title="Zombie Dice", description=STORY
    )
    return games.race(turn, target, ending="round" if finish_round else "first")
