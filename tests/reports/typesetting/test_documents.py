"""One report in every format, as its readers' own programs see it."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib.text import Text

from reports.command import cli
from reports.typesetting import figures, markup
from tests.conftest import program

TITLE = 'A_b {c} <d> $e$ @f ^g^ "h" -- 50% | ~i~ \\j'
AUTHOR = "(a) École, Łódź: £5, €6, ½ × 90° ± 1 © §2"
DATE = "1. May"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("document")
    options = "--players 1..6 --digits 12 --math dollars --format md,tex,html,fragment"
    heading = ["--title", TITLE, "--author", AUTHOR, "--date", DATE]
    assert cli.run(["build", *options.split(), *heading, "--out", str(folder)]) == 0
    return folder


def read(path):
    return path.read_text(encoding="utf-8")


def assert_clean(log):
    assert "Output written" in log
    assert re.findall(r"^(?:!|Overfull|Missing character|LaTeX Warning).*", log, re.M) == []


def font_list(path):
    return subprocess.check_output([program("pdffonts"), path], text=True)


def pandoc(markdown):
    command = [program("pandoc"), "--to", "json"]
    return json.loads(subprocess.check_output(command, input=markdown.encode()))["blocks"]


def nodes(tree, kind):
    """The content of each of pandoc's nodes of one kind."""
    if isinstance(tree, dict) and tree.get("t") == kind:
        yield tree["c"]
    elif isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(branch, kind)


def words(inlines):
    assert {node["t"] for node in inlines} <= {"Str", "Space"}
    return " ".join(nodes(inlines, "Str"))


def test_the_pdf_has_outline_fonts_and_the_markdowns_numbers(built, pdflatex, pdf_text):
    assert_clean(pdflatex(built / "report.tex"))
    fonts = font_list(built / "report.pdf")
    assert "Type 3" not in fonts
    assert set(re.findall(r"\+(\w\w)\S* +CID", fonts)) == {"Cm"}  # the figures'
    text = " ".join(pdf_text(built / "report.pdf").split())
    assert text.startswith(TITLE)
    mention = r"(Table|Figure|[Ee]quation)\s(\(?\d+)"
    assert re.findall(mention, text) == re.findall(mention, read(built / "report.md"))


def test_latex_numbers_just_the_equations_that_it_refers_to(built):
    source = read(built / "report.tex")
    numbered = re.findall(r"\\begin\{equation\}\\label\{(.*?)\}", source)
    assert set(numbered) == set(re.findall(r"\\eqref\{(.*?)\}", source)) != set()
    assert not re.search(r"(Table|Figure)~\d", source)


def test_a_fragment_twice_in_an_article(built, tmp_path, pdflatex, pdf_text):
    for name in "one", "notes/two":
        shutil.copytree(built, tmp_path / name)
    preamble = re.search(r"^% +(\\usepackage.*)", read(built / "fragment.tex"), re.M)[1]
    (tmp_path / "paper.tex").write_text(
        rf"""\documentclass{{article}}{preamble}\newcommand{{\fit}}{{mine}}
        \begin{{document}}\tableofcontents
        \begin{{equation}}1\end{{equation}}
        \input{{one/fragment}}\input{{notes/two/fragment}}
        Still \fit: \ref{{report1:equation:d20-balance}}, \ref{{report2:equation:d20-balance}},
        \ref{{report1:table:blackjack-seats}}, \ref{{report2:table:blackjack-seats}}.
        \end{{document}}"""
    )
    pdflatex(tmp_path / "paper.tex")  # the contents move the pages once more
    log = pdflatex(tmp_path / "paper.tex")
    assert_clean(log)
    assert "notes/two/figures/d20-value.pdf" in log
    assert "Type 3" not in font_list(tmp_path / "paper.pdf")
    assert "Still mine: 3, 7, 6, 12." in " ".join(pdf_text(tmp_path / "paper.pdf").split())


def test_pandoc_reads_every_formula_and_the_heading_as_typed(built):
    blocks, page = pandoc(read(built / "report.md")), read(built / "report.html")
    kinds = [kind["t"] for kind, _ in nodes(blocks, "Math")]
    assert kinds.count("DisplayMath") == page.count('display="block"') > 20
    assert kinds.count("InlineMath") == page.count('display="inline"')
    assert [text[:12] for _, text in nodes(blocks, "CodeBlock")] == ["report build"]
    assert len(list(nodes(blocks, "Table"))) == page.count("<table>")
    assert {target[1] for *_, target in nodes(blocks, "Image")} == {""}  # not captioned again
    _, title, author, date, *_ = (block["c"] for block in blocks)
    assert [words(title[2]), words(author), words(date)] == [TITLE, AUTHOR, DATE]


def test_any_text_stays_text_for_pandoc():
    starts = ["A.  b", "iv) c", "(1) d", "1. e", "#. f", ": g", "- h", "+ i", "---", "::: j", "% k"]
    marks = ["a...b", "a---b", "x {#y}", "[@z]", "^[n]", "$1 and $2", "\\alpha", "<b>", "&amp;"]
    texts = [" ".join(text.split()) for text in [*starts, *marks]]
    blocks = pandoc("\n\n".join(map(markup.pandoc, texts)))
    assert [(block["t"], words(block["c"])) for block in blocks] == [("Para", t) for t in texts]


def test_the_contents_link_to_every_heading(built):
    page = read(built / "report.html")
    headings = re.findall(r'<h[23] id="(.*?)">(.*?)</h', page)
    assert re.findall(r'<a href="#(.*?)">(.*?)</a>', page) == headings
    assert len(dict(headings)) == len(re.findall("<h[23]", page))
    assert html.unescape(re.search("<title>(.*)</title>", page)[1]) == TITLE


def test_each_article_is_listed_with_its_address(built):
    references = read(built / "report.html").rpartition(">References</h2>")[2].partition("<h2")[0]
    assert references.count("<li>") == 3
    assert re.findall(r'href="https?://(.*?)/', references) == [
        "datagenetics.com",
        "www.alexmolas.com",
    ]


@pytest.mark.slow
def test_a_short_report_on_ones_own_game(report, built):
    report("build", "red-and-black", "--format", "md,html", "--math", "dollars")
    page = read(Path("out/report.html"))
    assert "<nav" not in page
    assert "References" not in page
    # A formula that pandoc cannot convert is a warning.
    convert = [program("pandoc"), "--mathml", "--fail-if-warnings"]
    assert b"<math" in subprocess.check_output([*convert, "out/report.md", built / "report.md"])


def test_the_name_of_a_function_is_no_operator(built):
    page = read(built / "report.html")
    assert "<mi>Pr</mi>" in page
    assert ">Pr</mo>" not in page


def test_a_label_leaves_computer_modern_only_for_a_character_that_it_lacks():
    kept, garbled = ["score $n_1$", "2\xa0players", r"\$5"], ["a<b", "top_card", "Ärger"]
    drawn = []

    def drawing(axes):
        axes.bar([*kept, *garbled], 1)
        drawn.append(axes)

    figures.draw(drawing)
    others = [t.get_text() for t in drawn[0].findobj(Text) if "cmr10" not in t.get_fontfamily()]
    assert set(others) == set(garbled)


def test_ticks_keep_their_signs_and_their_names():
    def bars(axes):
        axes.bar(["low", "high"], [-1, 1])
        axes.set_yticks([-0.5, 0.5])

    (axes,) = figures.draw(bars).axes
    labels = [label.get_text() for label in axes.get_xticklabels() + axes.get_yticklabels()]
    assert labels == ["low", "high", "$\\mathdefault{\N{MINUS SIGN}0.5}$", "0.5"]
