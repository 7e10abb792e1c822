"""Reading back what a chapter draws and says."""

from pathlib import Path

from matplotlib.figure import Figure

from reports import chapters, request


def drawn(game, figure, **options):
    (chapter,) = chapters.of(request.make([game], **options))
    axes = Figure().add_subplot()
    chapter.figures[f"{game}-{figure}"](axes)
    return axes


def curves(axes):
    """The points of each line, by its label."""
    return {
        line.get_label().replace("\N{NO-BREAK SPACE}", " "): [tuple(p) for p in line.get_xydata()]
        for line in axes.lines
    }


def prose(report, arguments):
    """The Markdown of a build, on one line and without the marks around mathematics."""
    status, _, err = report("build", *arguments.split(), "--format", "md")
    assert (status, err) == (0, "")
    text = Path("out/report.md").read_text(encoding="utf-8")
    return " ".join(text.replace("$`", "").replace("`$", "").split())
