import warnings
from pathlib import Path

import pytest

import reports
from derive import d20
from derive.errors import InputWarning, ProofError, note
from reports.command import notes

DOUBTFUL = 'draw = [5,100]\nscore = "latest"\nmax_draws = 1'


def test_every_subcommand_shows_a_doubt_once(report):
    Path("g.toml").write_text(DOUBTFUL)
    for arguments in (
        ["solve", "g.toml"],
        ["solve", "g.toml"],
        ["check", "g.value=52.5", "g.bust_chance=0"],
        ["build", "g.toml", "--format", "md"],
        ["verify"],
    ):
        status, _, err = report(*arguments)
        assert (status, err.count("\n")) == (0, 1)
        assert err.startswith("Note: g.toml: line 1: 5,100 was read as 5 and 100.")


def test_only_distinct_input_warnings_become_notes(capsys):
    with warnings.catch_warnings(record=True, action="always") as others, notes.from_warnings():
        for place in "max_points", "g.toml", "max_points":
            note(place, "read: so.")
        warnings.warn("not ours", RuntimeWarning, stacklevel=1)
    assert capsys.readouterr().err == "Note: --max-points: read: so.\nNote: g.toml: read: so.\n"
    assert [other.category for other in others] == [RuntimeWarning]
    with pytest.raises(InputWarning):  # the caller's own filter is back
        note("g.toml", "read so.")


def test_a_note_comes_before_the_error_that_it_may_explain(report):
    Path("g.toml").write_text(DOUBTFUL.replace("latest", "last"))
    status, _, err = report("solve", "g.toml")
    assert (status, [line.split()[0] for line in err.splitlines()]) == (2, ["Note:", "g.toml:"])


def test_a_failed_proof_is_a_failed_check(report, monkeypatch):
    def reject(**_):
        raise ProofError("the horizon is\ntoo low.")

    report("build", "d20", "--format", "md", "--out", "earlier")
    monkeypatch.setattr(d20, "solve", reject)
    for arguments in "solve d20", "build d20", "check d20.value=1", "verify earlier":
        failure = "report: a check failed: the horizon is too low.\n"
        assert report(*arguments.split()) == (1, "", failure)
    with pytest.raises(reports.CheckError, match="the horizon is too low"):
        reports.build("d20")
    assert not Path("out").exists()
