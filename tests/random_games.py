"""Hypothesis strategies for game files, and for games in Python, one for each family."""

import json
import math
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from hypothesis import note
from hypothesis import strategies as st

from derive import games
from tests.brute_force import BUST, END, Action, Outcome, TableGame, faces_of

# Hypothesis's own draws cluster: with a few dozen examples, most would be near copies of the
# simplest game. So each game comes from a generator that Hypothesis seeds.
_GENERATORS = st.randoms(use_true_random=True)


class GameFile(NamedTuple):
    text: str
    grows: bool = False  # whether only a look-ahead, and no rule, ends the turn


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {_toml(part)}' for key, part in value.items()) + "}"
    return json.dumps(value)


def _file(keys, grows=False):
    lines = [f"{key} = {_toml(value)}\n" for key, value in keys.items() if value is not None]
    return GameFile("".join(lines), grows)


def _maybe(rng, chance, *options):
    return rng.choice(options) if rng.random() < chance else None


_POSITIVE = [1, 2, 3, 4, 5, 6]
_RISING = [0, 0.5, 1, "3/2", 2, 3, 4]
_SIGNED = [-3, -2, -1, 0, 1, 2, 3]
_FRACTIONAL = ["-3/2", -1, "1/3", 0.5, 1, 2, 2.25, 4]
_DICE = ["d2", "d3", "d4", "d6", "2d2", "2d3", "d3+1", "d3+d2-1"]
_SIGNED_DICE = ["d3-2", "d4-2", "d3-d2"]


def _draw(rng, pools, dice, most_faces=4):
    faces = rng.sample(rng.choice(pools), rng.randint(2, most_faces))
    listed = faces + rng.choices(faces, k=rng.randint(0, 2))
    weighted = {str(face): rng.choice([1, 1, 2, 3, 0.5, "2/3"]) for face in faces}
    return rng.choice([rng.choice(dice), listed, weighted])


def _any_draw(rng, most_faces=4):
    return _draw(rng, [_POSITIVE, _RISING, _SIGNED, _FRACTIONAL], _DICE + _SIGNED_DICE, most_faces)


def _deck(rng, most_cards):
    pool = rng.choice([_POSITIVE, _RISING, _SIGNED, _FRACTIONAL])
    cards = rng.sample(pool, 2)
    cards += rng.choices(cards + rng.sample(pool, 2), k=rng.randint(1, most_cards - 2))
    return rng.choice([cards, {str(card): cards.count(card) for card in cards}])


def _condition(rng, given, high):
    """One that holds at some spots of a game whose scores go up to about ``high``."""
    face, other = rng.sample(list(faces_of(given)), 2)
    level, draws = rng.randint(math.ceil(high / 2), math.ceil(high)), rng.randint(2, 4)
    return rng.choice(
        [
            f"score > {level}",
            f"score >= {level} or score < -1",
            f"draw == {face}",
            f"draw in ({face}, {other}) and draws > 1",
            f"draws >= {draws} and not score <= {level // 2}",
            f"draws == {draws} and draw != {face}",
            f"score % {rng.randint(3, 5)} == 0",
            "score > 1 and isqrt(score)**2 == score",
        ]
    )


def _payoff(rng, counts_draws):
    level = rng.randint(1, 6)
    options = [
        "score**2",
        "-score",
        "score / 3 - 1",
        f"min(score, {level})",
        f"max(score - {level}, 0)",
        f"{level} - abs(score - {level})",
        "score % 3 + score // 2",
        f"score >= {level}",
        "score + draw",
        "score * draw",
        f"2 * score if draw > {level // 2} else score - 0.5",
        f"score + {level} * (draws == 2)",
        "score if draws < 3 else score / 2",
    ]
    if counts_draws:
        options += ["score / draws", "score - draws**2 / 4", "draws * draw", "score * 0.9**draws"]
    return _maybe(rng, 0.7, *options)


def _stakes(rng, given, high, counts_draws):
    return {
        "cost": _maybe(rng, 0.5, 1, 2, 0.5, 0.1, "1/3", "-1/4"),
        "payoff": _payoff(rng, counts_draws),
        "rule": _maybe(rng, 0.6, _condition(rng, given, high)),
    }


def _hazards(rng, given, high):
    return {
        "bust": _maybe(rng, 0.6, _condition(rng, given, high)),
        "must_stop": _maybe(rng, 0.3, _condition(rng, given, high)),
    }


def _scoring(rng, given, draws):
    """A way to score, and about how high the scores go."""
    top = max(*faces_of(given), 1)
    return rng.choice([("latest", top), ("sum", top * draws * Fraction(2, 3))])


def _limited_draws(rng):
    given, most = _any_draw(rng), rng.choice([1, 2, 3, 3, 4, 4, 5])
    score, high = _scoring(rng, given, most)
    limit = rng.choice([{"max_draws": most}] * 3 + [{"must_stop": f"draws >= {most}"}])
    keys = {"draw": given, "score": score} | _hazards(rng, given, high) | limit
    return _file(keys | _stakes(rng, given, high, counts_draws=True))


def _decks(rng):
    given = _deck(rng, most_cards=8)
    score, high = _scoring(rng, given, 3)
    keys = {"deck": given, "score": score, "max_draws": _maybe(rng, 0.3, 2, 3, 4, 9)}
    return _file(keys | _hazards(rng, given, high) | _stakes(rng, given, high, counts_draws=True))


def _re_rolls(rng):
    given = _maybe(rng, 0.15, "d20", "2d6", "d33") or _any_draw(rng, most_faces=6)
    high = max(*faces_of(given), 1)
    keys = {"draw": given, "score": "latest"} | _hazards(rng, given, high)
    return _file(keys | _stakes(rng, given, high, counts_draws=False))


def _sums_between_walls(rng):
    """Faces that are zero or negative make cycles with many ways in."""
    given = _draw(rng, [_POSITIVE, _RISING, _SIGNED, _SIGNED], _DICE + _SIGNED_DICE, most_faces=3)
    high = rng.randint(3, 9)
    above, below = f"score > {high}", f"score < {-rng.randint(1, 3)}"
    walls = rng.choice(
        [
            {"bust": f"{above} or {below}"},
            {"must_stop": f"{above} or {below}"},
            {"bust": above, "must_stop": below},
            {"bust": below, "must_stop": above},
        ]
    )
    keys = {"draw": given, "score": "sum"} | _hazards(rng, given, high) | walls
    return _file(keys | _stakes(rng, given, high, counts_draws=False))


def _growing_sums(rng):
    """Drawing stops paying because of a risk, a cost, or a payoff that levels off."""
    given = _draw(rng, [_POSITIVE[:4], _POSITIVE, _RISING], ["d2", "d3", "d4", "d6", "d3-1"], 3)
    faces = faces_of(given)
    mean = Fraction(sum(face * faces[face] for face in faces), sum(faces.values()))
    likeliest, level, draws = max(faces, key=faces.get), rng.randint(2, 9), rng.randint(1, 4)
    risk = {
        "bust": rng.choice(
            [f"draw == {likeliest}"] * 2
            + [f"draw == {likeliest} or draws > {draws + 1}", f"draw == {likeliest} and score > 4"]
        ),
        "cost": _maybe(rng, 0.4, 0.5, 1, "-1/4"),
        "payoff": _maybe(
            rng,
            0.6,
            "score**2",
            "2 * score - 3",
            "score + draw",
            f"score + {level} * (draws == {draws})",
            f"score + 6 * (score >= {level})",
        ),
    }
    cost = {
        "cost": str(mean + rng.choice([0, 0, Fraction(1, 2)])),
        "payoff": rng.choice(
            [
                f"max(score, {level})",
                f"score + 5 * (score >= {level})",
                f"score + {level} * (draws <= {draws})",
            ]
        ),
    }
    levelling = {
        "bust": _maybe(rng, 0.5, f"draws > {draws + 1}", f"draws == {draws + 1} and draw > 2"),
        "cost": _maybe(rng, 0.4, 0.25, 1),
        "payoff": rng.choice([f"min(score, {level})", f"score >= {level}"]),
    }
    peak = {"cost": _maybe(rng, 0.4, 0.25, 1), "payoff": f"score * ({2 * level} - score)"}
    brake = rng.choice([risk, risk, risk, cost, levelling, levelling, peak])
    rule = _maybe(rng, 0.6, f"score >= {2 * level}", f"draws >= {draws}", "score > 8 or draw == 2")
    return _file({"draw": given, "score": "sum", "rule": rule} | brake, grows=True)


def _contests(rng):
    players = rng.choice([2, 2, 3, 3, 4])
    most = 2 if players == 4 else rng.randint(2, 3)
    kind = rng.choice(["deck", "limited", "target"])
    if kind == "target":
        given = _draw(rng, [_POSITIVE[:3]], ["d2", "d3"], most_faces=3)
        keys = {"draw": given, "score": "sum", "bust": f"score > {rng.randint(3, 9 - players)}"}
    else:
        if kind == "deck":
            given = _deck(rng, most_cards=7 - players)
            keys = {"deck": given, "max_draws": _maybe(rng, 0.5, most)}
        else:
            given = _draw(rng, [_POSITIVE, _SIGNED, _FRACTIONAL], ["d2", "d3", "d3-2"], 3)
            keys = {"draw": given, "max_draws": most}
        keys["score"], high = _scoring(rng, given, most)
        keys |= _hazards(rng, given, high)
    ties = rng.choice([None, "split", "earlier", "later"])
    return _file(keys | {"players": players, "ties": ties})


@st.composite
def _game_files(draw, build):
    file = build(draw(_GENERATORS))
    note(file.text)
    return file


GAME_FILES = {
    build.__name__.strip("_"): _game_files(build)
    for build in (_limited_draws, _decks, _re_rolls, _sums_between_walls, _growing_sums, _contests)
}

_NAMES = ["stop", "roll", "hold", "pass"]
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
    return TableGame(new[game.start], table, game.minimize, game.players, seats)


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


@st.composite
def _python_games(draw, build, **shape):
    rng = draw(_GENERATORS)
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
        return games.chance(list(zip(chances, outcomes, strict=True)))

    def actions(state):
        return {name: convert(action) for name, action in table_game.actions(state).items()}

    seats = {"players": table_game.players, "turn": table_game.turn} if table_game.seats else {}
    return games.Game(table_game.start, actions, minimize=table_game.minimize, **seats)
