"""Hypothesis strategies for game files, one for each family."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from hypothesis import note
from hypothesis import strategies as st

from tests.brute_force import faces_of
from tests.random_games.writing import GENERATORS, with_parameters, written


class GameFile(NamedTuple):
    text: str
    grows: bool = False  # whether only a look-ahead, and no rule, ends the turn


def _file(rng, keys, grows=False, may_fade=True):
    """Any game may also get a start, a discount and parameters."""
    keys = {key: value for key, value in keys.items() if value is not None}
    if may_fade and "players" not in keys and rng.random() < 0.35:
        keys["discount"] = rng.choice([0.9, 0.5, "2/3", "19/20", 1])
    if "start" not in keys and rng.random() < 0.35:
        keys["start"] = rng.choice([0, 0, 1, 2, 5, -1, "3/2"])
    for key in keys.keys() & {"must_stop", "rule", "payoff"} if "start" in keys else ():
        if re.search(r"\bdraw\b|/ draws", keys[key]):
            otherwise = "score" if key == "payoff" else "false"
            keys[key] = f"({keys[key]}) if draws > 0 else {otherwise}"
    return GameFile(written(with_parameters(rng, keys) if rng.random() < 0.35 else keys), grows)


def _maybe(rng, chance, *options):
    return rng.choice(options) if rng.random() < chance else None


_POSITIVE = [1, 2, 3, 4, 5, 6]
_RISING = [0, 0.5, 1, "3/2", 2, 3, 4]
_SIGNED = [-3, -2, -1, 0, 1, 2, 3]
_FRACTIONAL = ["-3/2", -1, "1/3", 0.5, 1, 2, 2.25, 4]
_DICE = ["d2", "d3", "d4", "d6", "2d2", "2d3", "d3+1", "d3+d2-1"]
_SIGNED_DICE = ["d3-2", "d4-2", "d3-d2"]
_POOLS = [
    *("3d3kh2", "3d2k2", "2d4kh", "2d4kl1", "3d3kl2", "3d3dl1", "4d2d1"),
    *("3d2-L", "3d3dh2", "3d2-H"),
    *("2dF", "dF", "3dFkh1", "d{1,1,2}", "2d{-1,2}", "3d{0,1,3}kl1", "coin", "1..4", "-1..2"),
    *("d3*2", "2*2d2+1", "(d2+1)*3", "d2*3+d2", "3d4>=3", "2d3<2", "2d2kh-coin", "(2d3>1)+d2"),
]  # fmt: skip


def _draw(rng, pools, dice, most_faces=4):
    faces = rng.sample(rng.choice(pools), rng.randint(2, most_faces))
    listed = faces + rng.choices(faces, k=rng.randint(0, 2))
    weighted = {str(face): rng.choice([1, 1, 2, 3, 0.5, "2/3"]) for face in faces}
    return rng.choice([rng.choice(dice), listed, weighted])


def _any_draw(rng, most_faces=4):
    if rng.random() < 0.25:
        return rng.choice(_POOLS)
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
    high = top * draws * Fraction(2, 3)
    formulas = [
        "2 * score + draw",
        "score / 2 + draw",
        "abs(score - draw)",
        "score + draw * draws",
        "score + draw if draw > 1 else 0",
        "max(score, 1) * draw",
    ]
    return rng.choice([("latest", top), ("sum", high), ("max", top), (rng.choice(formulas), high)])


def _limited_draws(rng):
    given, most = _any_draw(rng), rng.choice([1, 2, 3, 3, 4, 4, 5])
    score, high = _scoring(rng, given, most)
    limit = rng.choice([{"max_draws": most}] * 3 + [{"must_stop": f"draws >= {most}"}])
    keys = {"draw": given, "score": score} | _hazards(rng, given, high) | limit
    return _file(rng, keys | _stakes(rng, given, high, counts_draws=True))


def _decks(rng):
    given = _deck(rng, most_cards=8)
    score, high = _scoring(rng, given, 3)
    keys = {"deck": given, "score": score, "max_draws": _maybe(rng, 0.3, 2, 3, 4, 9)}
    return _file(
        rng, keys | _hazards(rng, given, high) | _stakes(rng, given, high, counts_draws=True)
    )


def _re_rolls(rng):
    given = _maybe(rng, 0.15, "d20", "2d6", "d33") or _any_draw(rng, most_faces=6)
    high = max(*faces_of(given), 1)
    bounded = ["(score + draw) // 1 % 4", "min(score + abs(draw) // 1, 6)", "draw", "-draw"]
    score = rng.choice(["latest", "latest", "max", rng.choice(bounded)])
    score = score if len(faces_of(given)) < 6 else "latest"  # or the oracle is slow
    keys = {"draw": given, "score": score} | _hazards(rng, given, high)
    return _file(rng, keys | _stakes(rng, given, high, counts_draws=False))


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
    return _file(rng, keys | _stakes(rng, given, high, counts_draws=False))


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
    return _file(
        rng, {"draw": given, "score": "sum", "rule": rule} | brake, True, brake is not peak
    )


def _growing_formulas(rng):
    """A score that never falls, held back by a discount or a risk."""
    given = _draw(rng, [_POSITIVE[:3], [0, 1, 2]], ["d2", "d3", "coin", "2d2kl"], 3)
    options = ["sum", "sum", "score + draw**2", "score + 1 + (draw > 1)", "max(score + 1, draw)"]
    keys = {
        "draw": given,
        "score": rng.choice(options),
        "discount": rng.choice([0.5, "2/3", 0.8]),
        "bust": _maybe(rng, 0.4, "draw == 1", "draw == 2 and score > 4", "draws == 3"),
        "cost": _maybe(rng, 0.6, 1, 0.25, -1, "-1/4"),
        "payoff": _maybe(rng, 0.6, "score**2", "score - 3", "max(score - 4, 0)", "score + draw"),
        "rule": _maybe(rng, 0.5, "score >= 7", "draws >= 3"),
    }
    return _file(rng, keys, grows=True, may_fade=False)


def _repeats(rng):
    """The condition "draw in seen", in any of the formulas."""
    if rng.random() < 0.4:
        keys = {"deck": (given := _deck(rng, most_cards=6))}
    else:
        given = _draw(rng, [_POSITIVE, _SIGNED, _FRACTIONAL], ["d3", "2d2", "dF", "coin"], 3)
        keys = {"draw": given, "max_draws": _maybe(rng, 0.6, 2, 3, 4)}
    keys["score"], high = _scoring(rng, given, 3)
    players = _maybe(rng, 0.2, 2)
    uses = {
        key: rng.choice(
            [
                "draw in seen",
                "draw not in seen and draws > 1",
                f"draw in seen and {_condition(rng, given, high)}",
            ]
        )
        for key in ("bust", "must_stop", "rule")
    }
    uses["payoff"] = rng.choice(["score + 3 * (draw in seen)", "0 if draw in seen else score"])
    uses["score"] = rng.choice(["score + draw * (draw not in seen)", "0 if draw in seen else draw"])
    allowed = ["bust", "must_stop", "score"] if players else list(uses)
    keys |= {"players": players} if players else _stakes(rng, given, high, counts_draws=False)
    keys |= {key: uses[key] for key in rng.sample(allowed, rng.randint(1, 2))}
    if "draw" in keys and not keys["max_draws"]:
        if not players and rng.random() < 0.4:
            keys["score"] = rng.choice(["latest", "max"])
        else:
            keys[rng.choice(["bust", "must_stop"])] = "draw in seen"
    return _file(rng, keys)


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
    return _file(rng, keys | {"players": players, "ties": ties})


@st.composite
def _game_files(draw, build):
    file = build(draw(GENERATORS))
    note(file.text)
    return file


GAME_FILES = {
    build.__name__.strip("_"): _game_files(build)
    for build in (
        _limited_draws,
        _decks,
        _re_rolls,
        _sums_between_walls,
        _growing_sums,
        _growing_formulas,
        _repeats,
        _contests,
    )
}
