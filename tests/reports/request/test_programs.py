"""Games in Python files: their parameters, their errors, and when they run."""

import hashlib
import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from reports.request import sources

PRIZE = """\
from pathlib import Path
from derive import games
Path("ran").touch()
print("loading")
def game(prize=3):
    return games.Game(0, lambda state: {"take": games.end(prize), "leave": games.end(1)})
if __name__ == "__main__":
    raise SystemExit("only for a script")
"""


def written(text, name="game.py"):
    Path(name).write_text(text)
    return name


def test_keyword_arguments_are_parameters(report):
    status, out, err = report("solve", written(PRIZE), "--set", "Prize=5/2", "--json")
    assert (status, err) == (0, "loading\n")
    assert json.loads(out)["values"]["game.value"]["exact"] == "5/2"
    assert report("check", "game.py", "game.value=7", "--set", "prize=7").status == 0
    assert not Path("__pycache__").exists()


def test_values_follow_the_type_of_their_default(report):
    text = (
        "from decimal import Decimal\nfrom fractions import Fraction\nfrom derive import games\n"
        "def game(n=1, N=1, f=Fraction(1), x=0.5, d=Decimal(1), b=False, none=None, word='a'):\n"
        "    return games.Game(tuple(locals().values()), dict)"
    )
    source = sources.resolve(written(text))
    assert source.settable == ("n", "N", "f", "x", "d", "b", "none")
    half = Fraction(1, 2)
    got = source.at({"n": 2, "N": half, "f": 2, "x": 2, "d": half, "b": 1, "none": 2}).game.start
    assert got == (2, half, 2, 2, half, True, 2, "a")
    assert list(map(type, got)) == [int, Fraction, Fraction, Fraction, Decimal, bool, int, str]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\ny = z", "game.py, line 3: NameError: name 'z' is not defined\n    y = z\n"),
        ("def game(:", "game.py, line 2: SyntaxError: "),
        ("raise SystemExit(0)", "game.py, line 2: SystemExit: 0\n"),
        ("def game():\n    return {}[1]", "game.py, line 3: KeyError: 1\n    return {}[1]\n"),
        ("game = games.Game(0, lambda s: 1 // s)", "game.py, line 2: ZeroDivisionError: "),
        ("game = games.Game(0, lambda s: games.end('x'))", "game.py, line 2: reward: cannot read"),
        ("import helper\ngame = games.Game(0, helper.act)", "helper.py, line 1: OSError: no\n"),
        ("x = 1", "game.py: defines no game."),
        ("game = 3", "game.py: its game is 3."),
        ("def game(): pass", "game.py: game() must return a games.Game, not None."),
        ("def game(n): pass", "game.py: give n a default"),
        ("game = games.Game(0, lambda: 1)", "game.py: actions must take one argument"),
    ],
)
def test_an_error_shows_the_users_line_alone(report, text, message):
    written("def act(state): raise OSError('no')", "helper.py")
    for command in "solve", "build":
        status, out, err = report(command, written(f"from derive import games\n{text}\n"))
        assert (status, out) == (2, "")
        assert err.startswith(message)
        assert err.count("\n") <= 2


@pytest.mark.slow
def test_a_file_runs_only_when_it_is_named(report):
    assert report("build", written(PRIZE), "--set", "prize=0..2", "--format", "md").status == 0
    (stored,) = json.loads(Path("out/results.json").read_text())["request"]["games"]
    assert stored["fingerprint"] == hashlib.sha256(Path("game.py").read_bytes()).hexdigest()
    Path("ran").unlink()
    status, _, err = report("verify")
    assert (status, "Add game.py to the command." in err) == (2, True)
    assert report("check", "game.value=3").status == report("solve", "game").status == 2
    status, out, _ = report("verify", "out", written(PRIZE + "\n", "edited.py"))
    assert (status, "its fingerprint differs" in out) == (1, True)
    assert "needs no such" in report("verify", "out", "game.py", "edited.py").err
    assert not Path("ran").exists()
    status, out, _ = report("verify", Path("game.py").rename("renamed.py"))
    assert (status, out.endswith("files match.\n")) == (0, True)


@pytest.mark.slow
def test_shipped_python_examples(report, tmp_path, monkeypatch):
    (shelf := tmp_path / "shelf").mkdir()
    written(PRIZE, "shelf/big_prize.py")
    monkeypatch.setattr(sources, "_EXAMPLES", shelf)
    assert report("examples").out.splitlines()[-1].startswith("big-prize ")
    assert report("examples", "Big Prize").out == PRIZE
    assert "5 (exact)" in report("solve", "big-prize", "--set", "prize=5").out
    assert report("check", "big-prize.value=3").status == 0
    assert report("build", "big-prize", "--format", "md").status == report("verify").status == 0
