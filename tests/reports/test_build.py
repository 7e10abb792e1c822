import os
import shlex
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import numeric
import reports
from derive import InputError, d20, games
from reports.chapters import evidence
from tests.folders import contents

COMMAND = Path(sys.executable).with_name("report")
SMALL = "d20", "--sides", "4"


@pytest.mark.slow
def test_the_main_job_gives_the_same_bytes_anywhere(tmp_path):
    places = {
        tmp_path / "a": {"TZ": "UTC", "PYTHONHASHSEED": "1"},
        tmp_path / "b c": {
            "TZ": "Asia/Tokyo",
            "LC_ALL": "C",
            "PYTHONUTF8": "0",
            "PYTHONCOERCECLOCALE": "0",
        },
    }
    for place, settings in places.items():
        for decoy in "templates", "reports":
            (place / decoy).mkdir(parents=True)
        (place / "templates/report.j2").write_text("not this one")
        (place / "matplotlibrc").write_text(f"axes.facecolor: 0.{len(place.name)}")
        finished = subprocess.run(
            [COMMAND, "build", "--players", "1..5"],
            cwd=place,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            check=True,
        )
        assert "91/6" in finished.stdout
        assert "Wrote out/report.md" in finished.stdout
    first, second = (contents(place / "out") for place in places)
    assert first == second
    assert {"report.md", "report.tex", "report.html", "values.tex", "results.json"} < set(first)


@pytest.mark.slow
def test_the_printed_command_repeats_the_report(report):
    report("build", "d20", "--sides", "7^200", "--cost", "0.5", "--seed", "3", "--format", "md")
    command = Path("out/report.md").read_text().rpartition("```text\n")[2].partition("```")[0]
    assert report(*shlex.split(command.replace("\\\n", ""))[1:], "--out", "again").status == 0
    assert contents("again") == contents("out")


@pytest.mark.slow
def test_python_builds_as_the_command_does(report):
    report("build", *SMALL, "--cost", "1/2")
    built = reports.build("d20", sides=4, cost=Fraction(1, 2), out="python")
    assert contents("python") == contents("out")
    assert built.values["d20.value"] == d20.solve(sides=4, cost="1/2").value
    assert all(path.is_file() for path in built.paths)
    assert "<math" in built._repr_html_()
    with pytest.raises(InputError, match="sides"):
        reports.build(sides=0)


def test_a_python_game_gets_a_chapter(report):
    def actions(state):
        toss = games.uniform([games.go("heads"), games.bust()])
        return (
            {"keep $1": games.end(1), "_toss": toss} if state == "new" else {"take": games.end(3)}
        )

    built = reports.build(games.Game("new", actions, title="Coin Toss"), formats=["md"])
    assert built.values["coin-toss.value"] == Fraction(3, 2)
    assert "Always \\_toss." in Path("out/report.md").read_text()
    assert "defined in Python" in report("verify").err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "module", "name", "doctor"),
    [
        ("d20", numeric.d20, "value_iteration", lambda value: value + 1e-6),
        ("d20", numeric.d20, "value_iteration", lambda value: float("nan")),
        (
            "d20",
            numeric.d20,
            "simulate",
            lambda e: numeric.Estimate(15.67, e.standard_error, e.trials, 0),
        ),
        (
            "new21",
            numeric.new21,
            "sliding_window",
            lambda found: found._replace(probability=0.7327),
        ),
        ("blackjack", numeric.blackjack, "threshold_by_root", lambda root: root + 1e-9),
        ("blackjack", numeric.blackjack, "simulate", lambda seats: seats[::-1]),
        ("pig", numeric.games, "play", lambda results: results + 0.5),
    ],
)
def test_a_check_that_disagrees_fails_the_build(report, monkeypatch, game, module, name, doctor):
    honest = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **kwargs: doctor(honest(*args, **kwargs)))
    status, out, err = report("build", game)
    numeric.blackjack._thresholds.cache_clear()  # it may hold doctored ones
    assert (status, out) == (1, "")
    assert "a check disagrees" in err
    assert not Path("out").exists()


def test_an_event_too_rare_to_be_seen_does_not_fail_a_check(report):
    assert evidence.simulated(numeric.Estimate(0, 0, 200_000, 0), 1).allowed > 10**-5
    Path("lottery.toml").write_text(
        'draw = {0 = 9999999, 1e9 = 1}\nscore = "latest"\nmax_draws = 1'
    )
    assert report("build", "lottery.toml", "--format", "md").status == 0


@pytest.mark.slow
def test_a_costly_check_is_named_as_skipped(report):
    assert report("build", "new21", "--n", "1e18", "--k", "1e18", "--format", "md").status == 0
    text = Path("out/report.md").read_text()
    assert text.count(": skipped, as") == 4
    assert "agrees" not in text
    assert "certified decimal" in text


@pytest.mark.slow
def test_only_the_articles_game_is_reconciled(report):
    report("build", "d20", "--format", "md")
    text = Path("out/report.md").read_text()
    assert all(figure in text for figure in ("15.67", "15.17", "15.1754", "15.167", "17.5"))
    report("build", "d20", "--sides", "12", "--format", "md")
    assert "15.67" not in Path("out/report.md").read_text()
