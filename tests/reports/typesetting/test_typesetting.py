import html
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import reports
from derive.inputs import one_line
from reports.typesetting import markup
from reports.typesetting.html import fragment

TITLE = "$ % & _ # \\ <b> [red] {x} *y* $z$ `q` -- Café"
GAME = 'draw = "d4"\nscore = "latest"\ncost = 1\n'


def assert_clean(log):
    assert "Output written" in log
    assert not re.findall(r"^(?:!|Overfull|Missing character).*", log, re.MULTILINE)


@pytest.mark.parametrize(
    "arguments",
    [
        "--players 1..5",
        "--players 2..12 --sides 6 --cost 1 --n 100 --k 90 --max-points 25 --digits 200",
        "--players 1 --sides 1 --cost 0 --n 0 --k 0 --max-points 1 --digits 1",
        "--players 2,10^100 --sides 7^6000 --cost 1/3 --n 6005 --k 6000 --digits 10000",
        pytest.param("blackjack --players 1..300", marks=pytest.mark.large),
        "pig red-and-black avoid-the-squares dice-21",
    ],
)
def test_the_latex_compiles_without_overfull_lines(report, pdflatex, arguments):
    assert report("build", *arguments.split(), "--format", "tex").status == 0
    assert_clean(pdflatex(Path("out/report.tex")))


def test_python_games_compile(report, pdflatex):
    reports.build("secretary", "four-dice", formats="md,tex")
    assert "pass at 7 or less; hire at 8 or more" in Path("out/report.md").read_text()
    assert_clean(pdflatex(Path("out/report.tex")))


def test_a_title_appears_as_typed_in_every_format(report, pdflatex, pdf_text):
    Path("g.toml").write_text(f"title = '{TITLE}'\n{GAME}", encoding="utf-8")
    assert report("build", "g.toml").out.startswith(TITLE + "\n")
    page = Path("out/report.html").read_text(encoding="utf-8")
    on_github = MarkdownIt().render(Path("out/report.md").read_text(encoding="utf-8"))
    for text in page, re.sub("</?span>", "", on_github):
        assert html.unescape(re.search("<h1>([^<]*)</h1>", text)[1]) == TITLE
    assert_clean(pdflatex(Path("out/report.tex")))
    assert "$ % & _ # \\ <b> [red] {x} *y* $z$" in " ".join(pdf_text("out/report.pdf").split())


@given(
    st.text(st.sampled_from("\\`*_[]()<>|&#~$!-+.:;/\"' a1é"), min_size=1)
    .map(one_line)
    .filter(bool)
)
def test_any_text_stays_text_in_markdown(text):
    heading = re.search("<h1>([^<]*)</h1>", fragment(f"# {markup.markdown(text)}", {}))
    assert html.unescape(heading[1]) == text


def test_every_character_compiles(report, pdflatex):
    Path("g.toml").write_text(f'title = "骰子 Кости 🎲 {"W" * 150}"\n{GAME}', encoding="utf-8")
    assert "cannot set" in report("build", "g.toml", "--format", "tex").err
    everything = " ".join(
        filter(str.isprintable, map(chr, [*range(33, 0x400), *range(0x2000, 0x2300)]))
    )
    source = Path("out/report.tex")
    text = source.read_text(encoding="utf-8").replace(
        r"\end{document}", markup.latex(everything) + r"\end{document}"
    )
    source.write_text(text, encoding="utf-8")
    assert_clean(pdflatex(source))


def test_a_paper_takes_its_numbers_from_values_tex(report, pdflatex, pdf_text):
    Path("my_game.toml").write_text(GAME)
    report(
        "build",
        "d20",
        "blackjack",
        "my_game.toml",
        "--players",
        "7",
        "--digits",
        "200",
        "--format",
        "tex",
    )

    def compile_paper(body):
        Path("paper.tex").write_text(
            rf"\documentclass{{article}}\input{{out/values}}\begin{{document}}{body}\end{{document}}"
        )
        return pdflatex(Path("paper.tex"))

    body = r"\result{d20.value} $\result{d20.stop_at}$ \result{my_game.value} and "
    body += r"\resultdecimal{blackjack.threshold.7}."
    assert_clean(compile_paper(body + r" Again, $\result{blackjack.threshold.7}$."))
    digits = json.loads(Path("out/results.json").read_text())["values"]["blackjack.threshold.7"][
        "decimal"
    ]
    assert "".join(pdf_text("paper.pdf").split()).count(digits) == 2
    assert "Unknown result `d20.valeu'" in compile_paper(r"\result{d20.valeu}")


def test_a_table_loops_over_results_and_tex_computes_with_them(report, pdflatex, pdf_text):
    Path("loss.toml").write_text(GAME + 'payoff = "score / 3 - 2"')
    report(
        "build", "blackjack", "loss.toml", "--players", "2..4", "--digits", "300", "--format=tex"
    )
    Path("paper.tex").write_text(
        r"""\documentclass{article}\usepackage{siunitx,xfp}\input{out/values}
        \newcounter{n}\setcounter{n}{2}\newcommand{\name}{blackjack.threshold.\arabic{n}}
        \begin{document}
        \loop (\fpeval{round(\resultdecimal{\name}, 4)})\stepcounter{n}\ifnum\value{n}<5 \repeat
        (\num[round-mode=places, round-precision=3]{\resultdecimal{loss.value}})
        (\fpeval{round(6 * \resultdecimal{loss.value})})

        \result{\detokenize{blackjack}.threshold.\number\numexpr1+1\relax}
        \end{document}"""
    )
    assert_clean(pdflatex(Path("paper.tex")))
    text = "".join(pdf_text("paper.pdf").split()).replace("−", "-")
    assert text.startswith("(0.5706)(0.6879)(0.7487)(-1.167)(-7)0.570556528295")


MEASURE = """<iframe src="out/report.html" style="width: 360px; border: 0" onload="
  const page = this.contentDocument, all = (name) => [...page.querySelectorAll(name)];
  const fraction = page.querySelector('math[display=block] mfrac');
  const [top, bottom] = [...fraction.children].map((part) => part.getBoundingClientRect());
  document.body.textContent = JSON.stringify({
    sideways: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    stacked: top.bottom <= bottom.top,
    pictures: all('img').filter((image) => image.naturalWidth > 0).length,
    fetched: this.contentWindow.performance.getEntriesByType('resource').length,
    leftovers: all('script, merror').length + (page.body.innerText.match(/[\\\\`]/g) || []).length,
  })"></iframe>"""


def test_the_html_in_a_browser_as_narrow_as_a_phone(report, chromium, tmp_path):
    report("build", "--format", "html", "--digits", "80")
    assert sorted(path.name for path in Path("out").iterdir()) == ["report.html", "results.json"]
    assert not re.search(
        r'(src|link[^>]* href)="(?!data:)', Path("out/report.html").read_text(encoding="utf-8")
    )
    Path("measure.html").write_text(MEASURE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [
        chromium,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    dom = subprocess.run(
        [*command, (tmp_path / "measure.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    found = json.loads(re.search(r"<body>(\{.*\})", dom)[1])
    assert found == {
        "sideways": False,
        "stacked": True,
        "pictures": 6,
        "fetched": 0,
        "leftovers": 0,
    }
