"""The command in a notebook's environment, and on a terminal."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-c", "from reports.command.cli import main; main()"]


@pytest.mark.slow
def test_a_notebooks_backend_need_not_be_installed(tmp_path):
    backend = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    command = [*COMMAND, "build", "d20", "--format", "md"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | backend, check=True)
    assert (tmp_path / "out/figures/d20-value.svg").exists()


@pytest.mark.slow
def test_the_callers_own_backend_is_kept(tmp_path):
    script = (
        "import os, reports; reports.build('d20', formats='md'); import matplotlib;"
        "print(matplotlib.get_backend(), os.environ['MPLBACKEND'])"
    )
    environment = os.environ | {"MPLBACKEND": "pdf"}
    out = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert out.split() == [b"pdf", b"pdf"]


def test_what_a_game_prints_on_a_terminal_is_not_markup(tmp_path):
    terminal, screen = pytest.importorskip("pty").openpty()
    (tmp_path / "g.py").write_text(
        "from derive import games\n"
        'print("reading [/data/faces.txt] :dog: ", end="", flush=True)\n'
        'game = games.Game(0, lambda _: {"stop": games.end(1)})'
    )
    environment = os.environ | {"TERM": "xterm"}
    done = subprocess.run([*COMMAND, "solve", "g.py"], cwd=tmp_path, env=environment, stderr=screen)
    shown = os.read(terminal, 10**5)
    os.close(terminal), os.close(screen)
    assert (done.returncode, b"reading [/data/faces.txt] :dog:" in shown) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ENOLCK", "ENOSYS", "ENOTSUP", "EOPNOTSUPP"])
def test_a_file_system_without_locks(report, monkeypatch, name):
    def refuse(*_):
        raise OSError(getattr(errno, name), "no locks")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    assert report("build", "d20", "--format", "md").status == 0
    assert Path("out/report.md").exists()
