from pathlib import Path

import pytest

import reports
from reports.typesetting import pdf
from tests.folders import contents

SMALL = "d20", "--sides", "4"


@pytest.mark.slow
def test_without_an_engine(report, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, err = report("build", *SMALL, "--format", "pdf")
    assert status == 3
    assert "texlive-latex-recommended" in err
    assert Path("out/report.tex").exists()


@pytest.mark.parametrize(
    ("installed", "flag"),
    [
        (["pdflatex", "latexmk"], "-no-shell-escape"),
        (["pdflatex", "tectonic"], "-no-shell-escape"),
        (["tectonic"], "--untrusted"),
    ],
)
def test_whichever_engine_runs_has_no_shell(tmp_path, monkeypatch, installed, flag):
    for name in installed:
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" > report.pdf\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    words = pdf.compile_report({}).decode().split()
    assert words[0] == installed[0]
    assert flag in words


@pytest.mark.usefixtures("pdflatex")
def test_a_failure_shows_the_lines_that_matter():
    with pytest.raises(
        reports.OutputError, match=r"says:\n  ! Undefined control sequence.\n.*oops"
    ):
        pdf.compile_report({"report.tex": rb"\documentclass{article}\begin{document}\oops"})


@pytest.mark.slow
@pytest.mark.usefixtures("pdflatex")
def test_the_pdf_repeats_its_bytes(report):
    for folder in "a", "b":
        assert report("build", *SMALL, "--format", "pdf", "--out", folder).status == 0
    assert contents("a")["report.pdf"].startswith(b"%PDF")
    assert contents("a") == contents("b")
