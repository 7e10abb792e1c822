"""Every example in the manual runs, in the order of its page, in an empty folder."""

import doctest
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest

from derive import games
from reports.request import sources
from tests import limits, oracles

PAGES = [oracles.ROOT / "README.md", *sorted((oracles.ROOT / "docs").glob("*.md"))]
SAMPLE = oracles.ROOT / "docs" / "sample"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def run_console(body, report):
    for command, expected in re.findall(r"^\$ report (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
        arguments, _, target = command.partition(" > ")
        _, out, err = report(*shlex.split(arguments))
        if target:
            Path(target).write_text(out)
            out = ""
        assert doctest.OutputChecker().check_output(expected, out + err, doctest.ELLIPSIS), (
            out + err
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_examples(page, report, request):
    names = {}
    for language, body in blocks(page):
        if language == "console":
            run_console(body, report)
        elif language == "pycon":
            if "import stormpy" in body:
                request.getfixturevalue("stormpy")
            examples = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(examples, clear_globs=False).failed == 0
            names = examples.globs
        elif language == "python":
            exec(body, names)
        elif language == "toml":
            Path(body.split()[1]).write_text(body)
        elif language == "latex":
            Path("paper.tex").write_text(body)
            log = request.getfixturevalue("pdflatex")(Path("paper.tex"))
            assert "Output written" in log
            assert "Overfull" not in log
        elif language == "markdown":  # for Quarto
            assert Path(re.search(r"{{< include (\S+) >}}", body)[1]).exists()
        else:
            assert language in ("sh", "text")  # make's targets, which CI runs, and synopses


@pytest.mark.parametrize("page", [*PAGES, SAMPLE / "report.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.slow
def test_the_sample_is_current(report):
    """If this fails, run `make sample`. Floats and versions may differ from machine to machine."""
    report("build", "--players", "1..5", "--format", "md")

    def lasting(folder):
        lines = (folder / "report.md").read_text(encoding="utf-8").splitlines()
        text = [line for line in lines if not re.search(r"which agrees|stopping-games \d", line)]
        return text, json.loads((folder / "results.json").read_text())["values"]

    assert lasting(SAMPLE) == lasting(Path("out"))


@pytest.mark.large
def test_the_gallery_has_every_example_and_its_answer(report):
    gallery = (oracles.ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")
    answers = dict(re.findall(r"^\| `(\S+)` \| (-?[\d.]+) \|", gallery, re.M))
    assert sorted(answers) == [line.split()[0] for line in report("examples").out.splitlines()]
    zombie = runpy.run_path(str(sources.examples()["zombie-dice"]))["game"]()
    assert str(games.certify(zombie, 6).value) == answers.pop("zombie-dice")  # the quick way
    claims = [f"{name}.value={answer}" for name, answer in answers.items()]
    assert report("check", *claims).status == 0


def test_the_page_of_limits_is_current():
    """If this fails, run `make sample`."""
    assert limits.PAGE.read_text(encoding="utf-8") == limits.page()
