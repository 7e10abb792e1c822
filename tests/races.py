"""Races for tests, and two slow ways to solve one that know only its plain rules."""

from fractions import Fraction
from itertools import product

from flint import fmpq, fmpq_mat
from hypothesis import strategies as st

from derive import games
from derive.games.language import from_text
from derive.games.rules import Draw, Ending

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"'
PIGLET = 'draw = [0, 1]\nscore = "sum"\nbust = "draw == 0"'
TO_TEN = 'draw = "d6"\nscore = "sum"\nbust = "score > 10"'  # a player may bust on purpose
ROUND = '\nending = "round"'


def text(turn, target, *more, players=2):
    return "\n".join([turn, f"target = {target}", f"players = {players}", *more])


def file(turn, target, *more, players=2):
    return from_text(text(turn, target, *more, players=players), "race.toml")


def turn_of(turn):
    return from_text(turn, "turn.toml")


def listed(table):
    """The turn whose state n offers ``table[n]``."""
    return games.Game(0, table.__getitem__)


@st.composite
def turns(draw, states=4, may_stall=True):
    """Up to three actions in a state, rewards on the way, ties, and perhaps a way to pass."""
    size, table = draw(st.integers(1, states)), []
    for state in range(size):
        points = st.integers(0 if may_stall else 1, 3).map(games.end)
        if state + 1 < size:
            later = st.builds(
                games.go, st.integers(state + 1, size - 1), st.sampled_from([0, 0, 1])
            )
            points = later | points
        others = st.lists(st.tuples(st.integers(1, 3), points | st.just(games.bust())), max_size=2)
        gamble = st.builds(lambda one, rest: games.weighted([(1, one), *rest]), points, others)
        actions = draw(st.lists(gamble | points, min_size=1, max_size=3))
        table.append(dict(zip("abc", actions, strict=False)))
    table[0]["z"] = games.uniform([games.end(1), games.bust(), games.bust()])
    return listed(table)


def unfolded(race):
    """The same rules, in a form that only the general engine takes."""
    return games.Game(
        race.start,
        lambda position: race.actions(position),
        players=race.players,
        turn=race.turn,
        minimize=race.minimize,
    )


def outcomes(action):
    """Each chance, state and reward."""
    draw = action if isinstance(action, Draw) else Draw((action,))
    weights = draw.weights or [1] * len(draw.outcomes)
    return [(Fraction(w, sum(weights)), *o) for w, o in zip(weights, draw.outcomes, strict=True)]


def positions(race):
    found = [race.start]
    seen = {race.start, Ending.END}
    for position in found:
        for action in race.actions(position).values():
            found += (s for _, s, _ in outcomes(action) if s not in seen and not seen.add(s))
    return found


def best_reply(race, rule, seat):
    """The chance of the seat that follows ``rule``, by the general engine playing the other."""

    def actions(position):
        offered = race.actions(position)
        if position.seat == seat and len(offered) > 1:
            offered = {"rule": offered[rule(position)]}
        return {
            name: games.chance(
                (chance, games.go(state, reward and reward[2 - seat]))
                for chance, state, reward in outcomes(action)
            )
            for name, action in offered.items()
        }

    return 1 - games.solve(games.Game(race.start, actions)).value


def enumerated(race):
    """The first seat's chance of winning, as the best worst case over all pairs of policies."""
    offers = {position: race.actions(position) for position in positions(race)}

    def policies(seat):
        own = {position: offer for position, offer in offers.items() if position.seat == seat}
        choices = product(*([*map(outcomes, offer.values())] for offer in own.values()))
        return [dict(zip(own, chosen, strict=True)) for chosen in choices]

    replies = policies(2)
    return max(min(_chance(own | other, race.start) for other in replies) for own in policies(1))


def _chance(chain, start):
    """Of a win for the first seat, by one linear system over the positions that can lead to it."""
    hopeful = {}
    for _, position in product(chain, chain):
        if any(reward == (1, 0) or state in hopeful for _, state, reward in chain[position]):
            hopeful.setdefault(position, len(hopeful))
    if start not in hopeful:
        return 0
    system, wins = fmpq_mat(len(hopeful), len(hopeful)), fmpq_mat(len(hopeful), 1)
    for position, row in hopeful.items():
        system[row, row] += 1
        for chance, state, reward in chain[position]:
            if reward == (1, 0):
                wins[row, 0] += fmpq(*chance.as_integer_ratio())
            elif state in hopeful:
                system[row, hopeful[state]] -= fmpq(*chance.as_integer_ratio())
    chance = system.solve(wins)[hopeful[start], 0]
    return Fraction(int(chance.p), int(chance.q))
