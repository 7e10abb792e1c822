"""Games with hidden scores, and an oracle for them that counts the ties one by one."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb

from derive.certified import Certified
from derive.games.language import from_text
from derive.games.rules import Draw, Ending

PIG = 'draw = "d6"; score = "sum"; bust = "draw == 1"'
TO_TEN = 'draw = "d6"; score = "sum"; bust = "score > 10"'
TWO_SPINS = 'draw = "d20"; score = "sum"; bust = "score > 21"; max_draws = 2'
THREE_SPINS = 'draw = "d10"; score = "sum"; bust = "score > 10"; max_draws = 3'
DECK = 'deck = {1 = 2, 2 = 2, 3 = 2, 4 = 2}; score = "sum"; bust = "score > 7"'
BLACKJACK = 'draw = "uniform(0, 1)"; score = "sum"; bust = "score > 1"'
HIGHER = 'draw = "uniform(0, 1)"; score = "latest"; max_draws = 2'
NO_MEMORY = 'draw = "exponential(1)"; score = "sum"; bust = "score > 3"'


def text(keys, players, all_bust="nobody"):
    return f'hidden = true; players = {players}; all_bust = "{all_bust}"; {keys}'.replace(
        "; ", "\n"
    )


def hidden(keys, players, all_bust="nobody"):
    return from_text(text(keys, players, all_bust), "game.toml")


def outcomes(effect):
    draw = effect if isinstance(effect, Draw) else Draw((effect,), (1,), 1)
    pairs = zip(draw.outcomes, draw.weights, strict=True)
    return [(Fraction(weight, draw.total), *outcome) for outcome, weight in pairs]


def as_printed(chance):
    return Fraction(str(chance)) if isinstance(chance, Certified) else chance


def law(game, play):
    """Of the result, signed so that the highest wins, and None for a bust. No state may repeat."""
    sign = -1 if game.spec.minimize else 1

    @cache
    def after(state):
        found = Counter()
        offered = game.actions(state)
        for name, chance in (
            play(state) if len(offered) > 1 else dict.fromkeys(offered, 1)
        ).items():
            for share, target, reward in outcomes(offered[name]):
                ending = {Ending.END: {sign * reward: 1}, Ending.BUST: {None: 1}}
                for result, later in (ending.get(target) or after(target)).items():
                    found[result] += as_printed(chance) * share * later
        return found

    return after(game.start)


def prize(game, others, result):
    count = game.players - 1
    if result is None:
        return others[None] ** count / game.players if game.spec.all_bust == "shared" else 0
    worse = sum(chance for each, chance in others.items() if each is None or each < result)
    level = others[result]
    return sum(
        Fraction(comb(count, ties), ties + 1) * level**ties * worse ** (count - ties)
        for ties in range(count + 1)
    )


def win(game, others):
    return sum(chance * prize(game, others, result) for result, chance in others.items())


def regret(game, others):
    """A reply that can make sure of a win does, so even Pig has an end."""
    sign = -1 if game.spec.minimize else 1
    paid = cache(lambda result: prize(game, others, result))

    def worth(effect):
        return sum(
            share
            * (
                paid(None)
                if to is Ending.BUST
                else paid(sign * x)
                if to is Ending.END
                else value(to)
            )
            for share, to, x in outcomes(effect)
        )

    @cache
    def value(state):
        best = 0
        for effect in game.actions(state).values():
            best = best if best > 1 - Fraction(1, 10**28) else max(best, worth(effect))
        return best

    return value(game.start) - win(game, others)
