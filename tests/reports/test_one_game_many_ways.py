"""However a game is written, every command gives the same answer."""

import json
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, note, settings

from tests.random_games.writing import GENERATORS, written

SCORES = {"sum": "score + draw", "latest": "draw", "max": "max(score, draw)"}
PYTHON = """
from fractions import Fraction
from derive import games

def game(c=Fraction(1, 10)):
    def drawn(score, draws, paid):
        def outcome(draw):
            new = {score}
            is_bust = (lambda score: {bust})(new)
            return games.bust(paid) if is_bust else games.go((new, draws + 1), paid)

        return games.weighted((weight, outcome(draw)) for draw, weight in {faces}.items())

    def actions(state):
        score, draws = state
        if not draws:
            return {{"draw": drawn(0, 0, 0)}}
        stop = {{"stop": games.end({payoff})}}
        return stop if draws == {max_draws} else stop | {{"draw": drawn(score, draws, -c)}}

    return games.Game((0, 0), actions)
"""


def random_game(rng):
    """The keys in their short form, and the table of the dice."""
    count, sides = rng.choice([(1, 3), (1, 4), (1, 6), (2, 2), (2, 3)])
    faces = Counter(map(sum, product(range(1, sides + 1), repeat=count)))
    keys = {
        "draw": f"{count}d{sides}",
        "score": rng.choice(list(SCORES)),
        "bust": rng.choice([f"draw == {count}", f"score > {rng.randint(4, 9)}"]),
        "payoff": rng.choice(["score", "2 * score - 1", "min(score, 5)", "score**2"]),
        "cost": "c",
        "max_draws": rng.randint(2, 5),
        "parameters": {"c": 0.1},
    }
    return keys, dict(faces)


def files_of(keys, faces):
    table = {str(face): weight for face, weight in faces.items()}
    listed = list(Counter(faces).elements())
    for draw, score in product([keys["draw"], table, listed], [keys["score"], None]):
        yield written(keys | {"draw": draw, "score": score or SCORES[keys["score"]]})


def answers(report, file, *commands):
    def run(options):
        status, out, err = report("solve", file, *options.split())
        assert (status, err) == (0, "")
        return json.loads(out)["values"] if "--json" in options else out

    return [run(options) for options in commands]


def assert_files_agree(report, texts, *commands):
    found = []
    for text in texts:
        note(text)
        Path("game.toml").write_text(text)
        found.append(answers(report, "game.toml", *commands))
        assert found[-1] == found[0]
    return found[0]


@settings(max_examples=8)
@given(GENERATORS)
def test_one_player(report, rng):
    keys, faces = random_game(rng)
    commands = "--json", "--set c=0..1:1/2 --csv", "", "--strategy --csv", "--formula c=0..1"
    values, sweep, *_ = assert_files_agree(report, files_of(keys, faces), *commands)
    Path("game.toml").unlink()
    Path("game.py").write_text(
        PYTHON.format(**keys | {"score": SCORES[keys["score"]]}, faces=faces)
    )
    own_values, own_sweep = answers(report, "game.py", *commands[:2])
    assert own_values == {name: value for name, value in values.items() if "stop_at" not in name}
    for own, row in zip(own_sweep.splitlines(), sweep.splitlines(), strict=True):
        assert set(own.split(",")) <= set(row.split(","))
    assert report("check", "game.py", f"game.value={values['game.value']['decimal']}").status == 0
    Path("game.py").unlink()


@settings(max_examples=8)
@given(GENERATORS)
def test_seats_and_races(report, rng):
    keys, faces = random_game(rng)
    del keys["cost"], keys["parameters"], keys["payoff"]
    keys |= rng.choice([{"players": 2}, {"players": 3}, {"target": 9}, {"target": 9, "players": 2}])
    assert_files_agree(report, files_of(keys, faces), "--json", "", "--strategy")


@pytest.mark.large
def test_a_sum_with_no_end_in_a_report(report):
    keys = {"draw": "d6", "score": "sum", "bust": "draw == 1"}
    found = []
    for text in files_of(keys, dict.fromkeys(range(1, 7), 1)):
        Path("pig.toml").write_text(text)
        built = report("build", "pig.toml", "--formula", "cost=0..1/10", "--format", "md")
        assert (built.status, report("verify").status) == (0, 0)
        found.append((built.out, json.loads(Path("out/results.json").read_text())["values"]))
        assert found[-1] == found[0]
