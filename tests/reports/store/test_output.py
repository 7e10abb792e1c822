import errno
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import reports
from reports.store import output, results
from tests.folders import contents


@pytest.fixture
def folder(tmp_path):
    output.write(tmp_path, files("old", "report.md", "report.tex", "figures/a.svg"))
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "figures/mine.svg").write_text("mine")
    return tmp_path


def files(text, *names):
    made = dict.fromkeys(names, f"{output.MARK} {text}".encode())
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
    output.write(folder, files("new", "report.md"))
    assert (folder / "notes.txt").exists()


def test_somebody_elses_file_is_not_overwritten(folder):
    (folder / "report.html").write_text("my paper")
    before = contents(folder)
    with pytest.raises(reports.OutputError, match=r"report\.html was not written by a build"):
        output.write(folder, files("new", "report.md", "report.html"))
    assert contents(folder) == before


def test_a_damaged_results_file_is_replaced(folder):
    (folder / "results.json").write_text("{")
    output.write(folder, files("new", "report.md"))
    assert results.load(folder / "results.json")["format"] == 1


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("failing", [1, 2, 3])
def test_a_failure_at_any_step_leaves_the_old_report(folder, monkeypatch, call, failing):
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
