import errno
import json
import os
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest

import numeric
import reports
from derive import InputError, d20, games
from reports.chapters import checks
from reports.store import output, results
from reports.typesetting import pdf

COMMAND = Path(sys.executable).with_name("report")
SMALL = "d20", "--sides", "4"


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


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


def test_the_printed_command_repeats_the_report(report):
    report("build", "d20", "--sides", "7^200", "--cost", "0.5", "--seed", "3", "--format", "md")
    command = Path("out/report.md").read_text().rpartition("```text\n")[2].partition("```")[0]
    assert report(*shlex.split(command.replace("\\\n", ""))[1:], "--out", "again").status == 0
    assert contents("again") == contents("out")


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
    assert "| new | \\_toss |" in Path("out/report.md").read_text()
    assert "defined in Python" in report("verify").err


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
    assert (status, out) == (1, "")
    assert "a check disagrees" in err
    assert not Path("out").exists()


def test_an_event_too_rare_to_be_seen_does_not_fail_a_check(report):
    assert (
        checks.simulated("x", numeric.Estimate(0, 0, 200_000, 0), Fraction(1, 10**5), 1).verdict
        == "agrees"
    )
    Path("lottery.toml").write_text(
        'draw = {0 = 9999999, 1e9 = 1}\nscore = "latest"\nmax_draws = 1'
    )
    assert report("build", "lottery.toml", "--format", "md").status == 0


def test_a_costly_check_is_named_as_skipped(report):
    assert report("build", "new21", "--n", "1e18", "--k", "1e18", "--format", "md").status == 0
    text = Path("out/report.md").read_text()
    assert text.count("| skipped |") == 4
    assert "agrees" not in text
    assert "certified decimal" in text


def test_only_the_articles_game_is_reconciled(report):
    report("build", "d20", "--format", "md")
    text = Path("out/report.md").read_text()
    assert all(figure in text for figure in ("15.67", "15.17", "15.1754", "15.167", "17.5"))
    report("build", "d20", "--sides", "12", "--format", "md")
    assert "15.67" not in Path("out/report.md").read_text()


class TestOutputFolder:
    @pytest.fixture
    def folder(self, tmp_path):
        output.write(tmp_path, self.files("old", "report.md", "report.tex", "figures/a.svg"))
        (tmp_path / "notes.txt").write_text("mine")
        (tmp_path / "figures/mine.svg").write_text("mine")
        return tmp_path

    @staticmethod
    def files(text, *names):
        made = dict.fromkeys(names, f"{output.MARK} {text}".encode())
        return made | {"results.json": results.dumps({}, {}, made).encode()}

    def test_only_its_own_unchanged_files_are_removed(self, folder):
        (folder / "report.tex").write_text("edited")
        output.write(folder, self.files("new", "report.md"))
        assert set(contents(folder)) == {
            "report.md",
            "report.tex",
            "results.json",
            "notes.txt",
            "figures/mine.svg",
        }

    def test_a_doctored_list_removes_nothing(self, folder):
        stored = json.loads((folder / "results.json").read_text())
        stored["files"]["notes.txt"] = stored["files"]["figures/../notes.txt"] = (
            results.fingerprint(b"mine")
        )
        (folder / "results.json").write_text(json.dumps(stored))
        output.write(folder, self.files("new", "report.md"))
        assert (folder / "notes.txt").exists()

    def test_somebody_elses_file_is_not_overwritten(self, folder):
        (folder / "report.html").write_text("my paper")
        before = contents(folder)
        with pytest.raises(reports.OutputError, match=r"report\.html was not written by a build"):
            output.write(folder, self.files("new", "report.md", "report.html"))
        assert contents(folder) == before

    def test_a_damaged_results_file_is_replaced(self, folder):
        (folder / "results.json").write_text("{")
        output.write(folder, self.files("new", "report.md"))
        assert results.load(folder / "results.json")["format"] == 1

    @pytest.mark.parametrize("call", ["fsync", "replace"])
    @pytest.mark.parametrize("failing", [1, 2, 3])
    def test_a_failure_at_any_step_leaves_the_old_report(self, folder, monkeypatch, call, failing):
        before, honest, calls = contents(folder), getattr(os, call), []

        def flaky(*arguments):
            calls.append(arguments)
            if len(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            return honest(*arguments)

        monkeypatch.setattr(os, call, flaky)
        with pytest.raises(reports.OutputError, match="No space left"):
            output.write(folder, self.files("new", "report.html", "report.md"))
        assert contents(folder) == before

    def test_ctrl_c_waits_until_the_files_are_in_place(self, folder, monkeypatch):
        honest, new = os.replace, self.files("new", "report.md", "report.tex")
        monkeypatch.setattr(
            os, "replace", lambda *a: (signal.raise_signal(signal.SIGINT), honest(*a))
        )
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            output.write(folder, new)
        signal.signal(signal.SIGINT, handler)
        assert new.items() <= contents(folder).items()

    def test_builds_at_once_never_mix(self, folder):
        versions = [
            self.files(str(n), "report.md", "report.tex", f"figures/{n}.svg") for n in range(12)
        ]
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda files: output.write(folder, files), versions))
        assert {k: v for k, v in contents(folder).items() if v != b"mine"} in versions

    def test_a_file_in_place_of_the_folder(self, report):
        Path("out").write_text("mine")
        assert report("build", "--out", "out/deeper") == (
            3,
            "",
            "report: out is a file, not a folder. Choose another --out.\n",
        )


class TestPdf:
    def test_without_an_engine(self, report, monkeypatch):
        monkeypatch.setenv("PATH", "")
        status, _, err = report("build", *SMALL, "--format", "pdf")
        assert status == 3
        assert "texlive-latex-recommended" in err
        assert Path("out/report.tex").exists()

    @pytest.mark.parametrize(
        ("installed", "flag"),
        [
            (["latexmk", "pdflatex"], "-no-shell-escape"),
            (["pdflatex", "tectonic"], "-no-shell-escape"),
            (["tectonic"], "--untrusted"),
        ],
    )
    def test_whichever_engine_runs_has_no_shell(self, tmp_path, monkeypatch, installed, flag):
        for name in installed:
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" > report.pdf\n')
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        words = pdf.compile_report({}).decode().split()
        assert words[0] == installed[0]
        assert flag in words

    @pytest.mark.usefixtures("pdflatex")
    def test_a_failure_shows_the_lines_that_matter(self):
        with pytest.raises(
            reports.OutputError, match=r"says:\n  ! Undefined control sequence.\n.*oops"
        ):
            pdf.compile_report({"report.tex": rb"\documentclass{article}\begin{document}\oops"})

    @pytest.mark.usefixtures("pdflatex")
    def test_the_pdf_repeats_its_bytes(self, report):
        for folder in "a", "b":
            assert report("build", *SMALL, "--format", "pdf", "--out", folder).status == 0
        assert contents("a")["report.pdf"].startswith(b"%PDF")
        assert contents("a") == contents("b")
