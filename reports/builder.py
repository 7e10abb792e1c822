"""From a request to the files of a report."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.decimals import Value
from derive.inputs import Amount
from reports import chapters, request
from reports.chapters.base import Chapter
from reports.errors import CheckError, OutputError, proofs_as_checks
from reports.progress import announce
from reports.request import Request
from reports.request.document import Outline
from reports.request.programs import errors_at_their_line
from reports.request.settings import Values
from reports.request.sources import GameArgument
from reports.store import output, results
from reports.typesetting import pdf

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEX_FORMATS = {"tex", "pdf", "fragment"}
_WANTED_BY = {  # a file's name, or a figure's suffix
    "report.md": {"md"},
    "report.html": {"html"},
    "report.tex": {"tex", "pdf"},
    "fragment.tex": {"fragment"},
    "values.tex": _TEX_FORMATS,
    ".svg": {"md"},
    ".pdf": _TEX_FORMATS,
}


@dataclass(frozen=True, repr=False)
class Report:
    """A report that was built. In Jupyter it displays as the document."""

    paths: tuple[Path, ...]
    figures: dict[str, "Figure"]  # by name. The display shows any change to them
    _values: dict[str, Value]
    _markdown: str

    @property
    def values(self) -> dict[str, Value]:
        """Each answer by its name, such as ``d20.value``."""
        return dict(self._values)

    def __repr__(self) -> str:
        return f"Report({len(self._values)} values, {len(self.paths)} files)"

    def _repr_html_(self) -> str:
        from reports.typesetting import html

        return html.fragment(self._markdown, _saved(self.figures, ("svg",)))


def build(
    *games: GameArgument,
    n: int | str | None = None,
    k: int | str | None = None,
    max_points: int | str | None = None,
    sides: int | str | None = None,
    cost: Amount | None = None,
    players: Values | None = None,
    digits: int | str | None = None,
    seed: int | str | None = None,
    formats: str | Iterable[str] | None = None,
    out: str | os.PathLike[str] | None = "out",
    no_limits: bool = False,
    parameters: Mapping[str, Values] | None = None,
    formula: str | Mapping[str, Values] | None = None,
    title: str | None = None,
    author: str | None = None,
    date: str | None = None,
    parts: str | Iterable[str] | None = None,
) -> Report:
    """Build a report as ``report build`` does, with the same defaults.

    A game is a name, a path or a ``derive.games.Game``. ``parameters`` stands for --set, as in
    ``{"cost": "0..3:1/4"}``, and ``formula`` for --formula, as in ``"cost=0..3"``. Raises
    ``CheckError`` if a proof fails or an independent check disagrees, and ``OutputError`` if a
    file cannot be made.
    """
    options = {name: value for name, value in locals().items() if name in request.DECLARED}
    options |= {"title": title, "author": author, "date": date, "parts": parts}
    asked = request.make(
        games, no_limits=no_limits, parameters=parameters, formula=formula, **options
    )
    with proofs_as_checks(), errors_at_their_line():
        solved = chapters.of(asked)
        if out is not None:
            return publish(asked, solved, Path(out))
        values = _checked_values(asked, solved)
        page = Page(asked, solved, results.versions())
        return Report((), page.figures, values, page.markdown)


def preview(*games: GameArgument, **options: Any) -> Report:
    """``build``, with its options and its checks, but nothing is written."""
    return build(*games, out=None, **options)


def _checked_values(asked: Request, solved: list[Chapter]) -> dict[str, Value]:
    values = named_values(asked, solved)
    failed = [
        f"{section.name}: {check}"
        for section in chapters.sections(solved)
        for check in section.checks
        if check.verdict == "disagrees"
    ]
    if failed:
        raise CheckError("\n  ".join(["a check disagrees, so nothing was written.", *failed]))
    return values


def publish(asked: Request, solved: list[Chapter], folder: Path) -> Report:
    output.require_folder(folder)
    values = _checked_values(asked, solved)
    page = Page(asked, solved, results.versions())
    files = page.files()
    no_engine = "pdf" in asked.formats and not pdf.commands()
    if "pdf" in asked.formats and not no_engine:
        announce("Running TeX")
        files["report.pdf"] = pdf.compile_report(files)
    stored = results.dumps(asked.to_json(), values, files, chapters.unsolved(solved))
    files[results.FILE_NAME] = stored.encode()
    output.write(folder, files)
    if no_engine:
        raise OutputError(pdf.NO_ENGINE)
    return Report(tuple(folder / name for name in files), page.figures, values, page.markdown)


def named_values(asked: Request, solved: list[Chapter]) -> dict[str, Value]:
    """Every value. A game's full name, if it has one, serves in any company, so it is added."""
    values = chapters.values(solved)
    for source, chapter in zip(asked.games, solved, strict=True):
        if source.full_name:
            for name, value in chapters.values([chapter]).items():
                values.setdefault(source.full_name + name.removeprefix(source.name), value)
    return values


class Page:
    """A report in GitHub's Markdown, from which the HTML is made, and the figures that it shows."""

    def __init__(self, asked: Request, solved: list[Chapter], versions: Mapping[str, str]) -> None:
        from reports.typesetting import figures

        announce("Typesetting")
        self._asked = asked
        self._solved = solved
        self._versions = versions
        self.markdown = self._document("github")
        self.figures = {}
        for section in chapters.sections(solved):
            for name, drawing in section.figures.items():
                if f"](figures/{name}.svg)" in self.markdown:
                    announce(f"Drawing {name}")
                    self.figures[name] = figures.draw(drawing)

    def _document(self, dialect: str) -> str:
        from reports.typesetting import render

        outline = Outline(self._asked.document, dialect, len(self._solved))
        return render.document(
            dialect, outline, request=self._asked, chapters=self._solved, versions=self._versions
        )

    def files(self) -> dict[str, bytes]:
        """All that the formats need, short of the PDF."""
        from reports.typesetting import html, texvalues

        asked = self._asked
        pictures = _saved(self.figures, ("svg", "pdf") if has_tex(asked) else ("svg",))
        is_github = asked.document.math == "github"
        texts: dict[str, Callable[[], str]] = {
            "report.md": lambda: self.markdown if is_github else self._document("dollars"),
            "report.tex": lambda: self._document("latex"),
            "fragment.tex": lambda: self._document("fragment"),
            "values.tex": lambda: texvalues.document(
                named_values(asked, self._solved), asked.digits
            ),
            "report.html": lambda: html.page(self.markdown, pictures),
        }
        files = {name: text().encode() for name, text in texts.items() if _is_wanted(name, asked)}
        return files | {name: each for name, each in pictures.items() if _is_wanted(name, asked)}


def _saved(drawn: Mapping[str, "Figure"], suffixes: tuple[str, ...]) -> dict[str, bytes]:
    from reports.typesetting import figures

    return {
        f"figures/{name}.{suffix}": content
        for name, figure in drawn.items()
        for suffix, content in figures.save(figure, suffixes).items()
    }


def has_tex(asked: Request) -> bool:
    return not _TEX_FORMATS.isdisjoint(asked.formats)


def _is_wanted(name: str, asked: Request) -> bool:
    formats = _WANTED_BY[name if name in _WANTED_BY else Path(name).suffix]
    return not formats.isdisjoint(asked.formats)
