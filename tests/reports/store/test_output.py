import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reports
from derive.errors import InputWarning
from reports.store import output, results
from reports.store.output import MARK
from tests import oracles
from tests.folders import contents


@pytest.fixture
def folder(tmp_path):
    output.write(tmp_path, files("old", "report.md", "report.tex", "figures/a.svg"))
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "figures/mine.svg").write_text("mine")
    return tmp_path


def files(text, *names):
    made = dict.fromkeys(names, f"{MARK} {text}".encode())
    return made | {"results.json": results.dumps({}, {}, made).encode()}


def test_only_its_own_unchanged_files_are_removed(folder):
    (folder / "report.tex").write_text("edited")
    output.write(folder, files("new", "report.md"))
    assert set(contents(folder)) == {
        "report.md",
        "report.tex",
        "results.json",
        "notes.txt",
        "figures/mine.svg",
    }


def test_a_doctored_list_removes_nothing(folder):
    stored = json.loads((folder / "results.json").read_text())
    stored["files"]["notes.txt"] = stored["files"]["figures/../notes.txt"] = results.fingerprint(
        b"mine"
    )
    (folder / "results.json").write_text(json.dumps(stored))
    with pytest.warns(InputWarning, match="results.edited.json"):
        output.write(folder, files("new", "report.md"))
    assert (folder / "notes.txt").exists()


def test_somebody_elses_file_is_not_overwritten(folder):
    (folder / "report.html").write_text("my paper")
    before = contents(folder)
    with pytest.raises(reports.OutputError, match=r"report\.html was not written by a build"):
        output.write(folder, files("new", "report.md", "report.html"))
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("report.md", "report.edited.md"),
        ("report.tex", "report.edited.tex"),
        ("figures/a.svg", "figures/a.edited.svg"),
    ],
)
def test_an_edited_file_is_kept_beside_the_new_one(folder, name, copy):
    new = files("new", "report.md", "report.tex", "figures/a.svg")
    (folder / name).write_text("edited")
    with pytest.warns(InputWarning, match=f"{name}: this file was edited .* kept as .*{copy}"):
        output.write(folder, new)
    assert {k: v for k, v in contents(folder).items() if v != b"mine"} == new | {copy: b"edited"}


def test_no_later_build_touches_a_kept_file(folder):
    for text in "first", "second", "third":
        (folder / "report.md").write_text(text)
        with pytest.warns(InputWarning):
            output.write(folder, files("new", "report.md"))
    output.write(folder, files("newer", "report.html"))
    assert {name: text for name, text in contents(folder).items() if "edited" in name} == {
        "report.edited.md": b"first",
        "report.edited-2.md": b"second",
        "report.edited-3.md": b"third",
    }


def test_an_edit_outlasts_a_build_in_another_format(folder):
    (folder / "report.md").write_text(edited := f"{MARK} edited")
    output.write(folder, files("new", "report.html"))
    with pytest.warns(InputWarning):
        output.write(folder, files("new", "report.md"))
    assert (folder / "report.edited.md").read_text() == edited


@pytest.mark.parametrize("left", [None, b"{", b'{"format": 99}'])
def test_without_fingerprints_whatever_differs_is_kept(folder, left):
    (folder / "results.json").unlink()
    if left:
        (folder / "results.json").write_bytes(left)
    (folder / "report.md").write_text(edited := f"{MARK} edited")
    new = files("old", "report.md", "report.tex")
    with pytest.warns(InputWarning, match="may have been edited"):
        output.write(folder, new)
    kept = {name: text for name, text in contents(folder).items() if "edited" in name}
    assert kept.pop("results.edited.json", None) == left
    assert kept == {"report.edited.md": edited.encode()}
    assert new.items() <= contents(folder).items()


def test_results_are_kept_if_edited_but_not_if_only_laid_out_anew(folder):
    path = folder / "results.json"
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    output.write(folder, files("new", "report.md"))
    assert not list(folder.glob("*.edited.*"))
    path.write_text(edited := path.read_text().replace('"values": {', '"values": {"mine": {}'))
    with pytest.warns(InputWarning):
        output.write(folder, files("new", "report.md"))
    assert (folder / "results.edited.json").read_text() == edited


@pytest.mark.slow
def test_a_rebuild_says_what_it_kept(report):
    shutil.copytree(oracles.DATA / "report-0.1.0", "out")
    Path("out/report.md").write_text("My words")
    status, _, err = report("build", "d20", "--format", "md")
    assert (status, err) == (
        0,
        "Note: out/report.md: this file was edited after the last build, "
        "so it is kept as out/report.edited.md.\n",
    )
    assert Path("out/report.edited.md").read_text() == "My words"
    assert report("verify").status == 0
    Path("out/report.md").write_text("More words")
    with pytest.warns(InputWarning, match=r"kept as out/report\.edited-2\.md"):
        reports.build("d20", formats="md")


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("failing", [1, 2, 3, 4])
def test_a_failure_at_any_step_leaves_the_old_report(folder, monkeypatch, call, failing):
    (folder / "report.md").write_text("edited")
    before, honest, calls = contents(folder), getattr(os, call), []

    def flaky(*arguments):
        calls.append(arguments)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return honest(*arguments)

    monkeypatch.setattr(os, call, flaky)
    with pytest.raises(reports.OutputError, match="No space left"):
        output.write(folder, files("new", "report.html", "report.md"))
    assert contents(folder) == before


def test_ctrl_c_waits_until_the_files_are_in_place(folder, monkeypatch):
    honest, new = os.replace, files("new", "report.md", "report.tex")
    monkeypatch.setattr(os, "replace", lambda *a: (signal.raise_signal(signal.SIGINT), honest(*a)))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        output.write(folder, new)
    signal.signal(signal.SIGINT, handler)
    assert new.items() <= contents(folder).items()


def test_builds_at_once_never_mix(folder):
    versions = [files(str(n), "report.md", "report.tex", f"figures/{n}.svg") for n in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda made: output.write(folder, made), versions))
    assert {k: v for k, v in contents(folder).items() if v != b"mine"} in versions


def test_a_build_waits_for_the_lock_of_another_process(folder):
    script = "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire()"
    script += "; print(flush=True); input()"
    command = [sys.executable, "-c", script, folder / ".stopping-games-lock"]
    new = files("new", "report.md")
    with (
        ThreadPoolExecutor(1) as pool,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder,
    ):
        holder.stdout.readline()
        writing = pool.submit(output.write, folder, new)
        with pytest.raises(TimeoutError):
            writing.result(timeout=0.3)
        holder.kill()  # which leaves its lock file behind
        writing.result()
    assert {k: v for k, v in contents(folder).items() if v != b"mine"} == new


def test_everyone_who_shares_the_folder_can_take_the_lock(folder, monkeypatch):
    honest, modes = os.replace, set()

    def watching(*arguments):
        modes.add((folder / ".stopping-games-lock").stat().st_mode & 0o777)
        honest(*arguments)

    monkeypatch.setattr(os, "replace", watching)
    output.write(folder, files("new", "report.md"))
    assert modes == {0o666}


def test_a_file_system_without_locks(folder, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    output.write(folder, new := files("new", "report.md"))
    assert {k: v for k, v in contents(folder).items() if v != b"mine"} == new


def test_a_file_in_place_of_the_folder(report):
    Path("out").write_text("mine")
    assert report("build", "--out", "out/deeper") == (
        3,
        "",
        "report: out is a file, not a folder. Choose another --out.\n",
    )
