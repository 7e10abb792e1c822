"""One turn of Farkle. Try: report solve farkle --set goal=1000..3000:1000"""

from collections import Counter, namedtuple
from functools import cache
from itertools import product

from derive import games

STORY = """Roll six dice, and set aside at least one that scores. A 1 is worth 100 and a 5 is worth
50. Three of a kind are worth 100 times their face, or 1,000 if they are 1s. Then bank the points,
or roll the other dice. If all six have scored, roll them all again. A roll with no score loses
everything. A turn that reaches the goal of the whole game is banked.

Busche and Neller solved the game with these scores, in Advances in Computer Games, 2017."""

Turn = namedtuple("Turn", "points dice offer")  # the strategy is told in these names
UNROLLED = "(not rolled yet)"
OFFERS = {}  # by its text: the most points for each number of dice that a roll lets you set aside


def ways_to_keep(roll):
    best = {0: 0}
    for face, count in Counter(roll).items():
        single = {1: 100, 5: 50}.get(face)
        triple = 1000 if face == 1 else 100 * face
        counts = range(0, count + 1, 1 if single else 3)
        own = {n: n // 3 * triple + n % 3 * (single or 0) for n in counts}
        for (used, points), (more, gain) in product(list(best.items()), own.items()):
            best[used + more] = max(best.get(used + more, 0), points + gain)
    del best[0]
    text = " ".join(f"{used}:{best[used]}" for used in sorted(best))
    OFFERS[text] = best
    return text


@cache
def rolls(dice):
    return Counter(ways_to_keep(roll) for roll in product(range(1, 7), repeat=dice))


def game(goal=10_000):
    def actions(turn):
        points, dice, offer = turn
        if offer != UNROLLED:
            return {
                f"keep {used}": games.go(Turn(points + gain, dice - used or 6, UNROLLED))
                for used, gain in OFFERS[offer].items()
            }
        bank = {"bank": games.end(points)} if points else {}
        outcomes = (
            (ways, games.go(Turn(points, dice, offer)) if offer else games.bust())
            for offer, ways in rolls(dice).items()
        )
        return bank if points >= goal else bank | {"roll": games.weighted(outcomes)}

    return games.Game(Turn(0, 6, UNROLLED), actions, title="One turn of Farkle", description=STORY)
