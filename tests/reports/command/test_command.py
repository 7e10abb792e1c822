import json
import os
import pty
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq, fmpz
from hypothesis import given
from hypothesis import strategies as st

from derive import d20
from reports.request.declared import DECLARED

PLAYERS = DECLARED["players"]
COMMAND = Path(sys.executable).with_name("report")


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        *((text, [1, 2, 3, 4, 5]) for text in ("1..5", "1-5", " 1 .. 5 ", "1 – 5", "5,1..4,2")),
        ("3", [3]),
        ("2,4,8", [2, 4, 8]),
        ("1..9:2", [1, 3, 5, 7, 9]),
        ("2, 4 8,", [2, 4, 8]),
        ("2..4, 10", [2, 3, 4, 10]),
        ("10^6,1e3", [1000, 10**6]),
    ],
)
def test_player_lists(text, sizes):
    assert list(PLAYERS.read(text)) == sizes


@given(st.sets(st.integers(1, 30), min_size=1))
def test_player_lists_read_back(sizes):
    assert PLAYERS.read(PLAYERS.write(PLAYERS.read(sizes))) == tuple(sorted(sizes))


def test_an_unquoted_list_with_spaces(report):
    expected = report("solve", "blackjack", "--players", "2..4,7")
    assert report("solve", "blackjack", "--players", "2", "..", "4,", "7") == expected


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--players", "5..1", '"5..1" runs backwards. Did you mean 1..5?'),
        ("--players", "0", "at least 1"),
        ("--players", "-3", "at least 1"),
        ("--players", "abc", 'cannot read "abc"'),
        ("--players", "1..", "cannot read"),
        ("--players", "1..1,000", "Write 1000 without a comma"),
        ("--players", "2.5", "whole number"),
        ("--players", "", "has no value"),
        ("--players", "1..1000000000000", "limit of 10,000"),
        ("--cost", "-1", "at least 0"),
        ("--cost", "1,000", "ambiguous"),
        ("--sides", "0", "at least 1"),
        ("--sides", "1.000", "cannot read"),
        ("--sides", "\x1b[31m\nx", "cannot read"),
        ("--digits", "0", "at least 1"),
        ("--digits", "1000000000", "limit of 5,000,000"),
        ("--max-points", "0", "at least 1"),
        ("--k", "-1", "at least 0"),
        ("--seed", "x", "cannot read"),
        ("--format", "htm", "Did you mean html?"),
    ],
)
def test_bad_options_get_one_line_and_status_2(report, option, value, message):
    status, out, err = report("build", option, value)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(f"{option}: ")
    assert message in err
    assert "\x1b" not in err
    assert not Path("out").exists()


def test_costly_combinations_are_refused(report):
    status, _, err = report("build", "--players", "1..1000", "--digits", "40000")
    assert status == 2
    assert "past the limit" in err


def test_unknown_games_and_examples(report):
    assert "Did you mean blackjack, " in report("solve", "blakjack").err
    assert "Did you mean pig?" in report("examples", "pgi").err
    assert "cannot be read" in report("solve", "none.toml").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["d20"], "Stop at 15 or more."),
        (["D20", "--sides", "6"], "Stop at 3 or more; at exactly 3 it makes no difference."),
        (["d20", "--cost", "50"], "Keep the first roll."),
        (["new21", "--n", "10^18", "--k", "1e18"], "0.181818181818 (certified)"),
        (["new21", "--n", "1", "--k", "1", "--max-points", "3e40"], "3.33e-41"),
        (["blackjack", "--players", "40", "--digits", "1"], "e-2"),
        (["pig"], "Stop at 20 or more; at exactly 20 it makes no difference."),
        (["avoid-the-squares"], "Stop from 30 to 31, from 43 to 45, from 58 to 62, "),
        (["dice-21"], "15 to 20       stop when ahead"),
    ],
)
def test_solve_in_plain_words(report, arguments, words):
    status, out, err = report("solve", *arguments)
    assert (status, err) == (0, "")
    assert words in out


def test_json(report):
    document = json.loads(report("solve", "d20", "--json").out)
    assert list(document) == ["format", "request", "versions", "values", "files", "checksum"]
    assert document["values"]["d20.value"] == {
        "kind": "exact",
        "exact": "91/6",
        "decimal": "15.166666666666666666666666666667",
    }


def test_numbers_of_over_4300_digits(report):
    sides = str(fmpz(7) ** 6000)
    values = json.loads(report("solve", "d20", "--json", "--sides", sides).out)["values"]
    exact = fmpq(values["d20.value"]["exact"])
    assert Fraction(int(exact.p), int(exact.q)) == d20.solve(sides=7**6000).value
    assert values["d20.stop_at"]["exact"] in report("solve", "d20", "--sides", sides).out


@pytest.mark.parametrize("command", ["", "build", "solve", "check", "verify", "examples"])
def test_every_help_has_an_example(report, command):
    status, out, _ = report(*command.split(), "--help")
    assert status == 0
    assert f"Example: report {command}" in out


def modules_after_solving(game):
    script = f"from reports.command import cli; cli.run(['solve', '{game}'])"
    script += "; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "flint" in loaded
    return set(loaded)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["new21", "d20", "blackjack", "pig"])
def test_solve_imports_nothing_heavy(game):
    heavy = {"sympy", "scipy", "matplotlib", "charset_normalizer", "filelock"}
    assert not heavy & modules_after_solving(game)


def test_d20_loads_no_general_solver():
    solvers = ("finite", "races", "continuous", "symbolic", "checkers")
    unneeded = {"numpy", *(f"derive.games.{name}" for name in solvers)}
    assert not unneeded & modules_after_solving("d20")


@pytest.mark.slow
def test_a_closed_pipe_is_quiet():
    arguments = [COMMAND, "solve", "blackjack", "--players", "2", "--digits", "100000"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_full_standard_output():
    with Path("/dev/full").open("w") as full:
        finished = subprocess.run([COMMAND, "solve", "d20"], stdout=full, stderr=subprocess.PIPE)
    assert (finished.returncode, finished.stderr) == (3, b"report: No space left on device.\n")


def test_a_terminal_sees_progress_and_ctrl_c_is_clean():
    screen, device = pty.openpty()
    with subprocess.Popen(
        [COMMAND, "solve", "blackjack", "--players", "2", "--digits", "5000000"],
        stderr=device,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(device)
        seen = b""
        while b"Threshold for 2 players" not in seen:
            seen += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert process.returncode == -signal.SIGINT
    assert seen.rfind(b"\x1b[?25h") > seen.rfind(b"\x1b[?25l")  # the cursor is showing


def test_an_ascii_locale_and_a_hostile_title(tmp_path):
    game = tmp_path / "x.toml"
    game.write_text('title = "[red]é\\u001b[2J"\ndraw = "d2"\nscore = "latest"', encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    out = subprocess.check_output([COMMAND, "solve", game], env=os.environ | ascii_only)
    assert out.startswith(b"[red]\\xe9[2J\n")


@pytest.mark.parametrize(("command", "missing"), [("solve", "GAME"), ("check", "NAME=FIGURE")])
def test_a_missing_argument_is_named(report, command, missing):
    status, _, err = report(command)
    assert status == 2
    assert f"Missing argument '{missing}" in err
