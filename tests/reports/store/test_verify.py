import json
import shutil
from pathlib import Path

import pytest

import reports
from reports.store import results
from tests import oracles

ALL_MATCH = (0, "All 7 values and 10 files match.\n", "")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "My Coin.toml").write_text('draw = [0, 1]\nscore = "latest"\nmax_draws = 2')
    reports.build("d20", folder / "My Coin.toml", out=folder / "out")
    return folder / "out"


@pytest.fixture
def edit(built, report):
    """Copy the report here, away from its game file, and give a way to change its results.json."""
    shutil.copytree(built, "out")

    def change(*path, to):
        table = stored = json.loads(Path("out/results.json").read_text())
        for key in path[:-1]:
            table = table[key]
        table[path[-1]] = to
        Path("out/results.json").write_text(json.dumps(stored))

    return change


@pytest.mark.slow
@pytest.mark.usefixtures("edit")
def test_an_untouched_report_matches(report):
    assert report("verify") == ALL_MATCH


@pytest.mark.slow
def test_changes_are_named(report, edit):
    edit("values", "my-coin.value", "exact", to="2/3")
    Path("out/report.md").write_text("edited")
    Path("out/figures/d20-value.svg").unlink()
    status, out, _ = report("verify", "out")
    assert status == 1
    assert [line.split()[0] for line in out.splitlines()] == [
        "my-coin.value",
        "figures/d20-value.svg",
        "report.md",
    ]


@pytest.mark.slow
def test_a_file_is_recomputed_and_not_only_fingerprinted(report, edit):
    Path("out/report.md").write_text("edited")
    edit("files", "report.md", to=results.fingerprint(b"edited"))
    assert report("verify")[:2] == (1, "report.md differs from a fresh build.\n")


@pytest.mark.slow
def test_other_versions_excuse_figures_but_not_values(report, edit):
    edit("versions", "matplotlib", to="0.1")
    Path("out/figures/d20-value.svg").write_text("drawn differently")
    status, out, _ = report("verify")
    assert status == 0
    assert "Note: figures/d20-value.svg" in out
    edit("values", "d20.value", "decimal", to="15.67")
    assert report("verify").status == 1


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], 2, "newer than this version"),
        (["format"], "1", "damaged"),
        (["values"], [], "damaged"),
        (["values", "d20.value"], 3, "damaged"),
        (["request"], {}, "damaged"),
        (["request", "games"], [7], "damaged"),
        (["request", "games"], [], "damaged"),
        (["request", "games"], [{"name": "/etc/passwd"}], "damaged"),
        (["request", "sides"], "-1", "damaged"),
        (["request", "sides"], None, "damaged"),
        (["files", "../secret"], "0", "damaged"),
    ],
)
def test_a_damaged_or_newer_file(report, edit, path, value, message):
    edit(*path, to=value)
    status, _, err = report("verify")
    assert (status, err.count("\n")) == (2, 1)
    assert message in err


def test_no_file_or_half_a_file(report):
    assert "Build a report first" in report("verify").err
    Path("results.json").write_text('{"format": 1, "req')
    assert "not valid JSON" in report("verify", ".").err


@pytest.mark.parametrize(
    "stored", sorted(oracles.DATA.glob("format-*.json")), ids=lambda path: path.name
)
def test_every_released_format_still_opens(report, stored):
    status, out, _ = report("verify", stored)
    assert status == 0
    assert f"All {len(json.loads(stored.read_text())['values'])} values" in out


@pytest.mark.slow
@pytest.mark.usefixtures("edit")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("order", [sorted, reversed])
def test_results_saved_by_another_tool_still_match(report, encoding, order):
    path = Path("out/results.json")
    stored = json.loads(path.read_text(), object_pairs_hook=lambda pairs: dict(order(pairs)))
    path.write_text(json.dumps(stored, indent="\t"), encoding=encoding, newline="\r\n")
    assert report("verify") == ALL_MATCH


@pytest.mark.slow
def test_a_report_of_the_first_release_still_verifies(report):
    shutil.copytree(oracles.DATA / "report-0.1.0", "out")
    status, out, _ = report("verify")
    assert status == 0
    assert "other versions of stopping-games" in out
    assert out.endswith("All 11 values match.\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("results.json", "2506/9", "2507/9"), ("values.tex", "278.4", "287.4")],
)
def test_its_age_excuses_no_wrong_value(report, file, old, new):
    path = shutil.copytree(oracles.DATA / "report-0.1.0", Path("out")) / file
    path.write_text(path.read_text().replace(old, new))
    assert report("verify").status == 1


@pytest.mark.parametrize("kind", ["continuous", "formula", "race"])
def test_results_of_version_0_2_0_still_match(report, kind):
    status, out, _ = report("verify", oracles.DATA / "results-0.2.0" / f"{kind}.json")
    assert (status, out.endswith("values match.\n")) == (0, True)


def test_a_certified_value_that_is_now_exact_must_still_be_right(report):
    stored = (oracles.DATA / "results-0.2.0" / "continuous.json").read_text()
    Path("old.json").write_text(stored.replace("0.800000", "0.800001"))
    status, out, _ = report("verify", "old.json")
    assert (status, "pay.stop_at no longer matches" in out) == (1, True)


@pytest.mark.slow
def test_a_report_of_version_0_3_0_still_verifies_and_its_idle_options_stay_idle(report):
    shutil.copytree(oracles.DATA / "report-0.3.0", "out")
    status, out, _ = report("verify")
    assert (status, out.splitlines()[-1]) == (0, "All 7 values match.")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["blackjack", "continuous", "out-of-reach", "per-cent", "race", "sweep", "thousands", "unread"],
)
def test_results_of_version_0_3_0_still_match(report, name):
    status, out, err = report("verify", oracles.DATA / "results-0.3.0" / f"{name}.json")
    assert (status, out.endswith("values match.\n")) == (0, True)
    assert ("as it was for the build" in err) == (name in ("per-cent", "thousands", "unread"))


@pytest.mark.parametrize(
    ("name", "failure"),
    [("close-call", 'is "3.00000000"'), ("remainder", 'stored as "0" but is "47/4"')],
)
def test_what_version_0_3_0_got_wrong_is_named(report, name, failure):
    status, out, _ = report("verify", oracles.DATA / "results-0.3.0" / f"{name}.json")
    assert (status, failure in out) == (1, True)
