import datetime
import json
import shlex
from pathlib import Path

import pytest

import reports
from derive import InputError
from tests.folders import contents

SMALL = "d20", "--sides", "4", "--format", "md"
HEADING = {"title": "-It's $5 & up", "author": "The  probability\ngroup", "date": "1. May"}
FLAGS = [word for name, text in HEADING.items() for word in (f"--{name}", text)]


def stored():
    return json.loads(Path("out/results.json").read_text())["request"]


@pytest.mark.slow
def test_the_heading_is_stored_repeated_and_verified(report):
    assert report("build", *SMALL, *FLAGS, "--math", "dollars").status == 0
    expected = HEADING | {"author": "The probability group", "math": "dollars"}
    assert {name: stored()[name] for name in expected} == expected
    assert report("verify").status == 0
    command = Path("out/report.md").read_text().rpartition("```text\n")[2].partition("```")[0]
    assert report(*shlex.split(command.replace("\\\n", ""))[1:], "--out", "again").status == 0
    assert contents("again") == contents("out")

    results = Path("out/results.json")
    results.write_text(results.read_text().replace("1. May", "2. May"))
    assert "report.md differs from a fresh build" in report("verify").out


@pytest.mark.slow
def test_python_takes_the_same_heading(report):
    report("build", *SMALL, *FLAGS)
    built = reports.build("d20", sides=4, formats="md", out="python", **HEADING)
    assert contents("python") == contents("out")
    assert "<p>The probability group</p>\n<p>1. May</p>" in built._repr_html_()


def test_nothing_is_added_unasked(report):
    report("build", *SMALL)
    assert stored().keys().isdisjoint([*HEADING, "math"])
    assert "# The d4 puzzle\n\n## The answer\n" in Path("out/report.md").read_text()


@pytest.mark.parametrize(
    ("option", "text", "problem"),
    [
        ("--title", " \x1b ", "is empty"),
        ("--author", "x" * 301, "has 301 characters"),
        ("--math", "dollar", 'unknown notation "dollar". Did you mean dollars?'),
    ],
)
def test_a_bad_option_is_named(report, option, text, problem):
    status, _, err = report("build", option, text)
    assert status == 2
    assert err.startswith(f"{option}: {problem}")


def test_a_date_is_text(tmp_path):
    with pytest.raises(InputError, match="must be text, not the date 2027-05-01"):
        reports.build(date=datetime.date(2027, 5, 1), out=tmp_path)


@pytest.mark.slow
def test_notes_on_what_will_not_show(report):
    err = report("build", *SMALL[:3], "--format", "fragment", "--math=dollars", "--author=骰").err
    assert "cannot set some characters" in err
