"""An author chooses what is printed, and to how many places."""

import json
import re
import subprocess
from itertools import combinations
from pathlib import Path

import pytest

import reports
from derive.games import define
from reports import builder, chapters, request
from reports.chapters import evidence
from reports.request.document import PARTS
from tests.conftest import program

ROUND = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\nplayers = 2\ntarget = 20\nending = "round"'
SUBSETS = [parts for size in range(1, 8) for parts in combinations(PARTS, size)]


def page():
    return Path("out/report.md").read_text(encoding="utf-8")


def headings(text):
    return re.findall(r"(?m)^#+ .*", text)


@pytest.mark.slow
def test_no_choice_of_parts_refers_to_what_it_leaves_out(report, monkeypatch):
    """In Markdown, a reference to a missing table, figure or equation raises."""
    Path("round.toml").write_text(ROUND)
    Path("mixed.toml").write_text(
        'draw = "d20"\nscore = "sum"\nbust = "score > 21"\n'
        "max_draws = 2\nplayers = 2\nhidden = true"
    )
    Path("swept.toml").write_text('draw = "d4"\nscore = "latest"\ncost = "c"\n[parameters]\nc = 1')
    games = [
        "new21",
        "d20",
        "blackjack",
        "continuous-blackjack",
        "round.toml",
        "mixed.toml",
        "swept.toml",
    ]
    options = {"parameters": {"c": "1,2"}, "formula": "c=1..2", "digits": 5}
    solved = chapters.of(request.make(games, **options))
    monkeypatch.setattr("reports.typesetting.figures.draw", lambda drawing: None)
    # Each part, each pair of them, and all but one: no reference hangs on more than two.
    for parts in (each for each in SUBSETS if len(each) in (1, 2, 6)):
        text = builder.Page(request.make(games, parts=parts, **options), solved, {}).markdown
        assert ("Independent checks" in text or "which agrees" in text) == ("checks" in parts)
        assert ("The versions are" in text) == ("about" in parts)
        assert ("**Theorem.**" in text) == ("derivation" in parts)
        assert ("Each draw is" in text) == ("rules" in parts)
        assert not re.search(r"(?m)^(#+) .*\n\n(\1 |\Z)", text), parts  # an empty section


def test_an_exercise_gives_nothing_away(report):
    assert report("build", "pig", "--parts", "rules", "--format", "md").status == 0
    assert headings(page()) == ["# One turn of Pig"]
    assert "20" not in page()
    assert "8.14" not in page()
    assert not Path("out/figures").exists()


def test_the_parts_are_stored_in_their_own_order_and_verified(report):
    report("build", "pig", "--parts", "Strategy, rules", "--format", "md")
    assert json.loads(Path("out/results.json").read_text())["request"]["parts"] == "rules,strategy"
    assert headings(page()) == ["# One turn of Pig", "## Rules", "## Strategy"]
    assert "Chance of bust: $`0.624541`$." in page()
    assert report("verify").status == 0
    built = reports.preview("pig", parts=["rules", "strategy"])
    assert "<h2>Strategy</h2>" in built._repr_html_()
    assert "Derivation" not in built._repr_html_()


def test_the_checks_run_although_they_are_not_printed(report, monkeypatch):
    monkeypatch.setattr(evidence, "_distance", lambda *_: 1e9)
    status, _, err = report("build", "pig", "--parts", "rules")
    assert (status, "a check disagrees" in err) == (1, True)


def test_an_unknown_part_is_named(report):
    status, _, err = report("build", "--parts", "rules,stratgy")
    assert (status, err) == (2, '--parts: unknown part "stratgy". Did you mean strategy?\n')


def test_an_answer_alone_has_the_table_that_it_promises(report):
    report("build", "wheel", "--parts", "answer", "--format", "md")
    assert "A table below" in page()
    assert "| stop at 70 or more |" in page()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["pig", "wheel", "quacks", "round.toml", "higher-number-wins"])
def test_a_sheet_is_one_page_with_no_proof(report, pdf_text, game):
    program("pdflatex")
    Path("round.toml").write_text(ROUND)
    assert report("build", game, "--parts", "rules,strategy", "--format", "pdf").status == 0
    text = pdf_text(Path("out/report.pdf"))
    assert text.count("\f") == 1
    assert "With this play" in text
    assert not re.search("checker|proof|version", text)


def test_an_excerpt_leaves_the_heading_to_its_author(report):
    report("build", "pig", "--parts", "rules", "--format", "fragment,md", "--math", "dollars")
    assert headings(page()) == []
    assert not re.search(r"\\(sub)*section", Path("out/fragment.tex").read_text())


@pytest.mark.slow
def test_pandoc_sets_an_excerpt_among_an_authors_text(report):
    """Quarto's include pastes the file in, and pandoc does the rest."""
    report("build", "pig", "--parts", "results", "--format", "md", "--math", "dollars")
    notes = f"## My heading\n\nMine.\n\n{page()}\nMine again.\n"
    command = [program("pandoc"), "--mathml", "--fail-if-warnings"]
    html = subprocess.check_output(command, input=notes, text=True)
    assert re.findall(r"<h\d.*?>(.*?)<", html) == ["My heading"]
    assert all(Path("out", name).exists() for name in re.findall(r'src="(.*?)"', html))


def places(text):
    """Those of the longest decimal."""
    plain = re.sub(r"\\,|\u2009|\u202f", "", text)
    return max(map(len, re.findall(r"\d\.(\d+)", plain)), default=None)


@pytest.mark.parametrize(("game", "shown"), [("pig", 6), ("house-selling", 12), ("blackjack", 30)])
def test_people_get_few_places_and_programs_get_thirty(report, game, shown):
    assert places(report("solve", game).out) == shown
    assert places(report("solve", game, "--csv").out) == 30
    assert places(report("solve", game, "--json").out.partition('"values"')[2]) == 30


@pytest.mark.slow
def test_the_default_places_of_a_report(report):
    report("build", "pig", "--parts", "answer,strategy,results", "--format", "md,tex")
    assert places(page()) == 6
    assert "to 30 places" in Path("out/values.tex").read_text()
    report("build", "pig", "--parts", "answer", "--format", "md", "--digits", "30")
    assert places(page()) == 30
    assert report("verify").status == 0


@pytest.mark.slow
@pytest.mark.parametrize("digits", [3, 20])
def test_digits_that_are_given_reach_every_table(report, digits):
    games = "new21", "d20", "blackjack", "three-rolls", "house-selling"
    options = "--parts", "answer,results", "--format", "md", "--set", "cost=1,2"
    report("build", *games, *options, "--digits", digits)
    tables = re.findall(r"(?m)(?:^\|.*\n)+", page())
    assert len(tables) > 9
    for table in tables:
        if "Approximation" in table:  # its floats have fewer
            table = "\n".join("|".join(row.split("|")[:3]) for row in table.splitlines())
        assert places(table) in (digits, None), table


@pytest.mark.slow
def test_a_report_is_about_the_game(report):
    Path("round.toml").write_text(ROUND)
    games = "pig", "house-selling", "continuous-blackjack", "round.toml", "secretary", "blackjack"
    report("build", *games, "higher-number-wins", "--format", "md")
    text = page().partition("## How to read")[0]
    assert not re.search(r"SymPy|SciPy|Arb\b|[Ff]loats|sliver|fixed-point", text)
    chapters = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", text))
    assert "bust" not in chapters["The secretary problem"] + chapters["Higher number wins"]
    assert "side by side" not in text  # no chart of two bars


EMBERS = {
    "deck": {"ash": {"count": "a", "soot": 1}, "spark": {"count": 4, "value": 1}, "3": 2},
    "score": "sum",
    "bust": "ashes >= 2",
    "players": 2,
    "target": 12,
    "state": {"ashes": 0},
    "next": {"ashes": "ashes + soot"},
    "parameters": {"a": 3},
}


def previewed(keys, **options):
    return reports.preview(define(**keys), **options)._repr_html_()


def test_a_sheet_has_no_map_of_points_where_more_than_the_points_decides():
    sheet = previewed(EMBERS, parts="rules,strategy")
    assert "Figure" not in sheet
    assert "<code>a</code> = 3</td>" in sheet
    assert "in any state of the turn" in previewed(EMBERS, parts="strategy,results")


def test_a_sweep_of_a_race_says_which_turn_it_describes():
    remark = "chance of bust is that of the first turn"
    assert remark in previewed(EMBERS, parts="results", parameters={"a": "2,3"})


@pytest.mark.parametrize(("update", "matters"), [("ashes + soot", False), ("score * soot", True)])
def test_the_order_of_changes_is_given_where_it_matters(update, matters):
    rules = previewed(EMBERS | {"next": {"ashes": update}}, parts="rules")
    assert ("from their old values" in rules) == matters


def test_a_discounted_result_is_called_one():
    keys = {"draw": "d2", "score": "sum", "max_draws": 3, "discount": 0.9}
    assert "distribution of the discounted result" in previewed(keys, parts="results")
