"""Answers for the games with no baseline program. Nothing here is timed or uses the package."""

from collections import Counter
from functools import cache

# Sums of a die, with ties split: sides, the highest score that stands, most draws and players, and
# then the chances of the first seat and of the last, to 20 places.
TABLES = (
    (100, 100, None, 3, "0.28713970503938764029", "0.38756576835527063977"),
    (6, 21, None, 10, "0.09655509814052387054", "0.10631098433983013919"),
    (6, 100, None, 6, "0.15110239158420133764", "0.18401190138936120901"),
    (20, 20, 2, 10, "0.09628589640350549069", "0.10379306838377476520"),
)
_ROUNDING = 1e-13  # a smaller gain is a tie, and a player who is indifferent stops


def pig(sides):
    """A roll gains less than sides / 2 and risks score / sides, so nobody rolls from sides**2."""
    values = list(range(sides**2 + sides))
    for score in reversed(range(sides**2)):
        values[score] = max(score, sum(values[score + 2 : score + sides + 1]) / sides)
    return values[0]


def sum_to_target(sides, target):
    values = [0.0] * (target + sides + 1)
    for score in reversed(range(target + 1)):
        values[score] = max(score, sum(values[score + 1 : score + sides + 1]) / sides)
    return values[0]


def latest_roll(sides, draws):
    value = 0.0
    for _ in range(draws):
        value = sum(max(face, value) for face in range(1, sides + 1)) / sides
    return value


def card_table(cards, target, players):
    """Each seat's chance when all draw positive cards towards ``target``, and ties are split."""
    deck = Counter(cards)
    seats = range(1, players + 1)

    @cache
    def turn(seat, best, leaders):
        if seat > players:
            return [1 / len(leaders) if one in leaders else 0.0 for one in seats]

        def stand(score):
            if score < best:
                return turn(seat + 1, best, leaders)
            return turn(seat + 1, score, (*leaders, seat) if score == best else (seat,))

        def draw(hand):
            chances = [0.0] * players
            for card, count in (deck - Counter(hand)).items():
                for at, chance in enumerate(holding(tuple(sorted([*hand, card])))):
                    chances[at] += chance * count / (len(cards) - len(hand))
            return chances

        @cache
        def holding(hand):
            if sum(hand) > target:
                return turn(seat + 1, best, leaders)
            stopped = stand(sum(hand))
            drawn = draw(hand)
            return drawn if drawn[seat - 1] > stopped[seat - 1] + _ROUNDING else stopped

        return draw(())

    return turn(1, 0, ())
