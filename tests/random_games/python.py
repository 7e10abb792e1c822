"""Hypothesis strategies for games in Python, one for each family."""

from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

from hypothesis import note
from hypothesis import strategies as st

from derive import games
from tests.brute_force import BUST, END, Action, Outcome, TableGame
from tests.random_games.writing import GENERATORS

_NAMES = ["stop", "roll", "hold", "pass", 0, 1, 7]
_DISCOUNTS = [Fraction(1, 2), Fraction(9, 10), Fraction(50, 51), Fraction(1, 1000)]
_AMOUNTS = [
    [0, 1],  # so that ties are common
    [-2, -1, 0, 1, 2, 3, 5],
    [Fraction(1, 3), Fraction(-5, 7), Fraction(9, 4), 0, 2],
    [2**62, 2**62 + 1, -(2**63), 10**30, 1],  # past machine integers, and too close for floats
    [1, 1 + Fraction(1, 10**25), 1 - Fraction(1, 10**25)],
]


def _action(rng, targets, rewards):
    """A move or a draw among ``targets``, each of which pays ``rewards(target)``."""
    weights = rng.choice([[1], [1], [1, 2, 3], [1, Fraction(2, 7), 10], [1, 10**12 + 39]])
    weights = rng.choices(weights, k=len(targets))
    total = sum(weights)
    outcomes = tuple(
        Outcome(Fraction(weight, total), rewards(to), to)
        for weight, to in zip(weights, targets, strict=True)
    )
    return Action(outcomes, is_draw=len(targets) > 1)


def _offer(rng, actions):
    rng.shuffle(actions)
    return dict(zip(rng.sample(_NAMES, len(actions)), actions, strict=True))


def _renamed(rng, game):
    """The same game with states whose names say nothing of their order."""
    size = len(game.table)
    names = rng.choice(
        [
            range(size),
            range(size, -size, -2),
            rng.sample(range(-size, size), size),
            [f"room {number}" for number in rng.sample(range(size), size)],
            [divmod(number, 7) for number in rng.sample(range(size), size)],
            [(n, Fraction(1, n + 2), frozenset([n]), (n, None))[n % 4] for n in range(size)],
        ]
    )
    new = dict(zip(game.table, names, strict=True)) | {END: END, BUST: BUST}
    table = {
        new[state]: {
            name: Action(tuple(o._replace(to=new[o.to]) for o in action.outcomes), action.is_draw)
            for name, action in actions.items()
        }
        for state, actions in game.table.items()
    }
    seats = game.seats and {new[state]: seat for state, seat in game.seats.items()}
    return replace(game, start=new[game.start], table=table, seats=seats)


def _acyclic(rng, depths, widths, players=1):
    """Layers of states. A move may skip layers, so a state can be met at several depths."""
    layers, size = [[0]], 1
    for _ in range(rng.randint(*depths)):
        width = min(rng.randint(*widths), 6 * len(layers[-1]))
        layers.append(list(range(size, size + width)))
        size += width
    amounts = rng.choice(_AMOUNTS)
    paying = min(0.5, 2 / size)  # or the results would be too many to list

    def rewards(to):
        pays = to in (END, BUST) or rng.random() < paying
        return tuple(rng.choices(amounts, k=players)) if pays else (0,) * players

    table = {}
    for depth, layer in enumerate(layers):
        below = layers[depth + 1] if depth + 1 < len(layers) else []
        later = [state for other in layers[depth + 1 : depth + 4] for state in other]
        for index, state in enumerate(layer):
            actions = [
                _action(rng, rng.choices([*later, END, BUST], k=rng.randint(1, 3)), rewards)
                for _ in range(rng.randint(0, 2))
            ]
            onward = below[index :: len(layer)] or [rng.choice([*later, END])]
            table[state] = _offer(rng, [*actions, _action(rng, onward, rewards)])
    seats = {state: rng.randint(1, players) for state in table} if players > 1 else None
    return TableGame(0, table, rng.random() < 0.3, players, seats)


def _several_players(rng):
    return _acyclic(rng, depths=(2, 7), widths=(1, 6), players=rng.randint(2, 4))


def _cyclic(rng, heads, is_free=False):
    """A line of states. Moves lead on, or back to a head; ``heads(size)`` says how many there are.

    Going back mostly loses. In a free game every cycle sums to nothing, though its moves may pay.
    """
    size, minimize = rng.randint(2, 16), rng.random() < 0.3
    loop_heads = rng.sample(range(size - 1), min(heads(size), size - 1))
    amounts = rng.choice(_AMOUNTS)
    tolls = rng.choice([[0, 1], [0, 0, Fraction(1, 3), 2], [1], [0, 1, 1, Fraction(-1, 2)]])
    heights = rng.choices(rng.choice([[0], [0], [0, 1, Fraction(5, 2)]]), k=size)

    def rewards(state, to):
        if to in (END, BUST):
            return (rng.choice(amounts),)
        if is_free:
            return (heights[to] - heights[state],)
        return (rng.choice(tolls) * (1 if minimize else -1),)

    table = {}
    for state in range(size):
        pay = partial(rewards, state)
        onward = state + 1 if state + 1 < size else END
        back = [head for head in loop_heads if head <= state]
        near = [*range(state + 1, min(state + 4, size)), *back, rng.choice([END, BUST])]
        actions = [_action(rng, [onward, *rng.choices(near, k=rng.randint(0, 3))], pay)]
        if back and (onward is END or rng.random() < 0.7):
            targets = [rng.choice(back), *rng.choices(near, k=rng.choice([0, 0, 1, 2]))]
            actions.append(_action(rng, targets, pay))
        if state and rng.random() < 0.5:
            actions.append(_action(rng, [END], pay))
        table[state] = _offer(rng, actions)
    return TableGame(0, table, minimize)


def _large_shared_draws(rng):
    """Many states offer the same large draw, which leads on to a later round or back again."""
    faces, rounds, minimize = rng.randint(32, 40), rng.randint(1, 2), rng.random() < 0.3
    amounts, toll = rng.choice(_AMOUNTS), rng.choice([0, 1, Fraction(1, 7)])

    def rewards(to):
        return (rng.choice(amounts),) if to is END else (toll if minimize else -toll,)

    draws = [
        _action(rng, [(at, face) for face in range(faces)] + [BUST] * rng.randint(0, 2), rewards)
        for at in range(rounds)
    ]
    draws.append(rng.choice([None, draws[0], draws[-1]]))
    table = {"start": {"roll": draws[0]}}
    for at in range(rounds):
        for face in range(faces):
            again = [draws[at + 1]] if draws[at + 1] and rng.random() < 0.4 else []
            table[at, face] = _offer(rng, [_action(rng, [END], rewards), *again])
    return TableGame("start", table, minimize)


def _discounted(rng):
    build = rng.choice(
        [
            partial(_acyclic, depths=(0, 5), widths=(1, 4)),
            partial(_cyclic, heads=lambda size: 1 + size // 3, is_free=rng.random() < 0.3),
            _large_shared_draws,
            _several_players,
        ]
    )
    return replace(build(rng), discount=rng.choice(_DISCOUNTS))


def _endless(rng):
    """Any move may lead anywhere and pay anything, and there may be no ending at all."""
    states, amounts = range(rng.randint(1, 7)), rng.choice(_AMOUNTS)
    targets = [*states, *rng.choice([[], [END], [END, BUST]])]

    def action():
        chosen = rng.choices(targets, k=rng.choice([1, 1, 2, 3]))
        return _action(rng, chosen, lambda to: (rng.choice(amounts),))

    table = {state: _offer(rng, [action() for _ in range(rng.randint(1, 3))]) for state in states}
    return TableGame(0, table, rng.random() < 0.3, discount=rng.choice(_DISCOUNTS))


@st.composite
def _python_games(draw, build, **shape):
    rng = draw(GENERATORS)
    game = _renamed(rng, build(rng, **shape))
    note(game)
    return game


PYTHON_GAMES = {
    "small": _python_games(_acyclic, depths=(0, 4), widths=(1, 4)),
    "wide": _python_games(_acyclic, depths=(3, 5), widths=(20, 110)),
    "deep": _python_games(_acyclic, depths=(30, 200), widths=(1, 2)),
    "one_loop_head": _python_games(_cyclic, heads=lambda size: 1),
    "several_loop_heads": _python_games(_cyclic, heads=lambda size: 2 + size // 3),
    "free_cycles": _python_games(_cyclic, heads=lambda size: 1 + size // 3, is_free=True),
    "large_shared_draws": _python_games(_large_shared_draws),
    "several_players": _python_games(_several_players),
    "discounted": _python_games(_discounted),
    "endless": _python_games(_endless),
}


def in_python(table_game):
    """The same game, written as a user of the package would."""

    @cache  # so that states which offer the same draw share one copy
    def convert(action):
        outcomes = []
        for _, rewards, to in action.outcomes:
            reward = rewards if table_game.players > 1 else rewards[0]
            finish = {END: games.end, BUST: games.bust}.get(to)
            outcomes.append(finish(reward) if finish else games.go(to, reward))
        chances = [outcome.chance for outcome in action.outcomes]
        if not action.is_draw:
            return outcomes[0]
        if len(set(chances)) == 1:
            return games.uniform(outcomes)
        if len(outcomes) % 2:
            return games.weighted(zip([6 * chance for chance in chances], outcomes, strict=True))
        return games.chance(list(zip(chances, outcomes, strict=True)))

    def actions(state):
        return {name: convert(action) for name, action in table_game.actions(state).items()}

    seats = {"players": table_game.players, "turn": table_game.turn} if table_game.seats else {}
    return games.Game(
        table_game.start,
        actions,
        minimize=table_game.minimize,
        discount=table_game.discount,
        **seats,
    )
