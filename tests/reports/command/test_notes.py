import warnings
from pathlib import Path

import pytest

import reports
from derive import d20
from derive.errors import InputWarning, ProofError, note
from reports.command import notes


def test_only_distinct_input_warnings_become_notes(capsys):
    with warnings.catch_warnings(record=True, action="always") as others, notes.from_warnings():
        for place in "max_points", "g.toml", "max_points":
            note(place, "read: so.")
        warnings.warn("not ours", RuntimeWarning, stacklevel=1)
    assert capsys.readouterr().err == "Note: --max-points: read: so.\nNote: g.toml: read: so.\n"
    assert [other.category for other in others] == [RuntimeWarning]
    with pytest.raises(InputWarning):  # the caller's own filter is back
        note("g.toml", "read so.")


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
