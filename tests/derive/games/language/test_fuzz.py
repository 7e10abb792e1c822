"""Any text in any key, or under [parameters], is either read or refused with an InputError."""

import json
import re
import warnings

import pytest
from hypothesis import event, given, note, settings
from hypothesis import strategies as st

from derive import InputError, games
from tests.limits import lower_limit
from tests.random_games import GAME_FILES, WIDE_FILES
from tests.random_games.writing import GENERATORS

KEYS = [
    *("title", "description", "draw", "deck", "score", "start", "cost", "discount", "max_draws"),
    *("bust", "must_stop", "payoff", "rule", "players", "ties", "target", "parameters"),
]
WORDS = """
    draws seen p q n0 d d6 2d6 dF d% coin kh kl dl k -L x in not and or if else true
    min( max( abs( isqrt( uniform( normal( (p) (-1) (0) (1/2) ** // >= == .. sum latest
    0 1 2 3 00 0.5 1e9 1e-400 1e400 1_0 0x1 1j inf nan 1,000 1/0 9**99 None
"""
SYMBOLS = "+-*/%<>=!.,(){}[]'\\ \n\0é²٣２−"
PIECES = [*KEYS, *WORDS.split(), *SYMBOLS, "draw in seen", " ", " ", "9" * 35]
LITERALS = [
    "0",
    "-1",
    "2",
    "0.5",
    "1e400",
    "inf",
    "nan",
    "true",
    "[]",
    "{}",
    "2020-01-01",
    "9" * 120,
]


def text(rng):
    return json.dumps(rng.choice(["", " "]).join(rng.choices(PIECES, k=rng.randint(0, 6))))


def value(rng, depth=0):
    kinds = [text] * 4 + [lambda rng: rng.choice(LITERALS), lambda rng: f'"{rng.choice(KEYS)}"']
    if depth < 2:
        kinds.append(lambda rng: f"[{value(rng, depth + 1)}, {value(rng, depth + 1)}]")
        kinds.append(lambda rng: f"{{{text(rng)} = {value(rng, depth + 1)}}}")
        kinds.append(lambda rng: f"{{1 = {value(rng, depth + 1)}, p = 1}}")
    return rng.choice(kinds)(rng)


def spoiled(rng, file):
    """The file with one key or parameter replaced, or with one piece of a value changed."""
    top, _, below = file.partition("[parameters]\n")
    keys, parameters = (dict(re.findall(r"(?m)^(\w+) = (.*)", part)) for part in (top, below))
    parameters |= {"p": "2", "q": '"p / 4"'}
    table = rng.choice([keys, keys, keys, parameters])
    if rng.random() < 0.5:
        name = rng.choice(list(table))
        parts = re.findall(r"\w+|.", table[name])
        at = rng.randrange(len(parts))
        parts[at : at + rng.randint(0, 1)] = [json.dumps(rng.choice(PIECES))[1:-1]]
        table[name] = "".join(parts)
    else:
        names = KEYS if table is keys else [*table, *table, rng.choice(KEYS), text(rng)]
        table[rng.choice(names)] = value(rng)
    top, below = ("".join(f"{k} = {v}\n" for k, v in part.items()) for part in (keys, parameters))
    return top if "parameters" in keys else f"{top}[parameters]\n{below}"


@pytest.mark.parametrize("family", GAME_FILES)
@settings(max_examples=settings.default.max_examples // 6)
@given(data=st.data())
def test_any_text_is_read_or_refused(family, tmp_path, data):
    file, rng, path = data.draw(GAME_FILES[family]), data.draw(GENERATORS), tmp_path / "game.toml"
    for _ in range(20):
        typed = spoiled(rng, file.text)
        note(typed)
        path.write_text(typed, encoding="utf-8")
        try:
            with warnings.catch_warnings(action="ignore"):
                found = games.load(path)
        except InputError as error:
            found = error
        event(type(found).__name__)
        assert isinstance(found, games.Game) or "game.toml" in str(found)


WIDE_WORDS = """
    state next define actions when each reward end bust_payoff minimize count( count(1) value weight
    a b n pot ace throw bank deck [state] [next] [define] [actions.x] [actions] [rule] (a)d6 (n)d2
"""


def scrambled(rng, file):
    """The file with one line moved, doubled or dropped, or with one piece of a line changed."""
    lines = file.splitlines()
    at = rng.randrange(len(lines))
    key, equals, _ = lines[at].partition("=")
    parts = re.findall(r"\w+|.", lines[at]) or [""]
    place = rng.randrange(len(parts))
    parts[place : place + rng.randint(0, 1)] = [rng.choice([*PIECES, *WIDE_WORDS.split() * 3])]
    changed = [[], [lines[at]] * 2, ["".join(parts)], ["".join(parts)], [key + equals + value(rng)]]
    if rng.random() < 0.2:
        lines.insert(rng.randrange(len(lines)), lines.pop(at))
    else:
        lines[at : at + 1] = rng.choice(changed)
    return "\n".join(lines)


@pytest.mark.parametrize("family", WIDE_FILES)
@settings(max_examples=settings.default.max_examples // 15)
@given(data=st.data())
def test_any_slip_in_a_wide_file_is_solved_or_refused(family, tmp_path, monkeypatch, data):
    for name, count in (
        ("STATES", 2_000),
        ("FILE_STATES", 2_000),
        ("TURN_MOVES", 50),
        ("TURN_DRAWS", 50),
    ):
        lower_limit(monkeypatch, name, count)
    file, rng, path = data.draw(WIDE_FILES[family]), data.draw(GENERATORS), tmp_path / "game.toml"
    for _ in range(20):
        typed = scrambled(rng, file.text)
        note(typed)
        path.write_text(typed, encoding="utf-8")
        try:
            with warnings.catch_warnings(action="ignore"):
                found = games.solve(games.load(path))
        except InputError as error:
            found = error
        event(type(found).__name__)
        assert isinstance(found, games.Solution) or "game.toml" in str(found)
