import importlib
import os
import shutil
import subprocess
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from reports.command import cli

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=2000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_collection_modifyitems(items):
    """Properties and typesetting are slow by nature. Other slow tests say so themselves."""
    for item in items:
        is_property = hasattr(getattr(item, "obj", None), "hypothesis")
        if is_property or {"pdflatex", "chromium"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def program(name):
    """A program's path. A missing one skips the test, except in CI."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


@pytest.fixture
def report(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = cli.run(list(map(str, arguments)))
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def pdflatex():
    """Compile a file twice, and return its log. Failure is the caller's to judge."""
    engine = program("pdflatex")

    def run(path):
        for _ in range(2):
            command = [engine, "-interaction=nonstopmode", "-halt-on-error", path.name]
            subprocess.run(command, cwd=path.parent, capture_output=True)
        return path.with_suffix(".log").read_text(errors="replace")

    return run


@pytest.fixture
def pdf_text():
    tool = program("pdftotext")
    return lambda path: subprocess.check_output([tool, "-enc", "UTF-8", path, "-"]).decode()


@pytest.fixture
def chromium():
    return program("chromium")


@pytest.fixture(scope="session")
def stormpy():
    """It has no wheel for some Pythons, so CI says where it is required."""
    find = importlib.import_module if os.environ.get("WITH_STORM") else pytest.importorskip
    return find("stormpy")
