"""From a request to the files of a report."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from derive.decimals import Value
from derive.inputs import Amount
from reports import chapters, request
from reports.chapters.base import Chapter
from reports.errors import CheckError, OutputError, proofs_as_checks
from reports.progress import announce
from reports.request import Request
from reports.request.programs import errors_at_their_line
from reports.request.settings import Values
from reports.request.sources import GameArgument
from reports.store import output, results
from reports.typesetting import pdf

_PAGE = "page.md"  # the Markdown that HTML is made from, whatever --math says. It is never written
_TEX_FORMATS = {"tex", "pdf", "fragment"}
_WANTED_BY = {  # a file's name, or a figure's suffix
    "report.md": {"md"},
    "report.html": {"html"},
    "report.tex": {"tex", "pdf"},
    "fragment.tex": {"fragment"},
    "values.tex": _TEX_FORMATS,
    ".svg": {"md"},
    ".pdf": _TEX_FORMATS,
    _PAGE: set(),
}


@dataclass(frozen=True, repr=False)
class Report:
    """A report that was built. In Jupyter it displays as the document."""

    paths: tuple[Path, ...]
    _values: dict[str, Value]
    _markdown: str
    _figures: dict[str, bytes]

    @property
    def values(self) -> dict[str, Value]:
        """Each answer by its name, such as ``d20.value``."""
        return dict(self._values)

    def __repr__(self) -> str:
        return f"Report({len(self._values)} values, {len(self.paths)} files)"

    def _repr_html_(self) -> str:
        from reports.typesetting import html

        return html.fragment(self._markdown, self._figures)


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
    out: str | os.PathLike[str] = "out",
    no_limits: bool = False,
    parameters: Mapping[str, Values] | None = None,
    formula: str | Mapping[str, Values] | None = None,
    title: str | None = None,
    author: str | None = None,
    date: str | None = None,
) -> Report:
    """Build a report as ``report build`` does, with the same defaults.

    A game is a name, a path or a ``derive.games.Game``. ``parameters`` stands for --set, as in
    ``{"cost": "0..3:1/4"}``, and ``formula`` for --formula, as in ``"cost=0..3"``. Raises
    ``CheckError`` if a proof fails or an independent check disagrees, and ``OutputError`` if a
    file cannot be made.
    """
    options = {name: value for name, value in locals().items() if name in request.DECLARED}
    options |= {"title": title, "author": author, "date": date}
    asked = request.make(
        games, no_limits=no_limits, parameters=parameters, formula=formula, **options
    )
    with proofs_as_checks(), errors_at_their_line():
        return publish(asked, chapters.of(asked), Path(out))


def publish(asked: Request, solved: list[Chapter], folder: Path) -> Report:
    output.require_folder(folder)
    values = named_values(asked, solved)
    failed = [
        f"{section.name}: {check}"
        for section in chapters.sections(solved)
        for check in section.checks
        if check.verdict == "disagrees"
    ]
    if failed:
        raise CheckError("\n  ".join(["a check disagrees, so nothing was written.", *failed]))
    made = typeset(asked, solved, results.versions())
    files = {name: content for name, content in made.items() if is_wanted(name, asked)}
    no_engine = "pdf" in asked.formats and not pdf.commands()
    if "pdf" in asked.formats and not no_engine:
        announce("Running TeX")
        files["report.pdf"] = pdf.compile_report(files)
    stored = results.dumps(asked.to_json(), values, files, chapters.unsolved(solved))
    files[results.FILE_NAME] = stored.encode()
    output.write(folder, files)
    if no_engine:
        raise OutputError(pdf.NO_ENGINE)
    figures = {name: content for name, content in made.items() if name.endswith(".svg")}
    return Report(tuple(folder / name for name in files), values, made[_PAGE].decode(), figures)


def named_values(asked: Request, solved: list[Chapter]) -> dict[str, Value]:
    """Every value. A game's full name, if it has one, serves in any company, so it is added."""
    values = chapters.values(solved)
    for source, chapter in zip(asked.games, solved, strict=True):
        if source.full_name:
            for name, value in chapters.values([chapter]).items():
                values.setdefault(source.full_name + name.removeprefix(source.name), value)
    return values


def typeset(asked: Request, solved: list[Chapter], versions: Mapping[str, str]) -> dict[str, bytes]:
    """The Markdown with its figures, and whatever else the formats need, short of the PDF."""
    from reports.typesetting import figures, html, render, texvalues

    files: dict[str, bytes] = {}
    for section in chapters.sections(solved):
        for name, drawing in section.figures.items():
            announce(f"Drawing {name}")
            saved = figures.save(drawing, ("svg", "pdf") if has_tex(asked) else ("svg",))
            files |= {f"figures/{name}.{suffix}": content for suffix, content in saved.items()}
    announce("Typesetting")
    context = {
        "chapters": solved,
        "request": asked,
        "command": asked.command(),
        "versions": versions,
    }
    texts = dict.fromkeys([_PAGE, "report.md"], render.document("github", context))
    if asked.document.math == "dollars":
        texts["report.md"] = render.document("dollars", context)
    for name, dialect in ("report.tex", "latex"), ("fragment.tex", "fragment"):
        if is_wanted(name, asked):
            texts[name] = render.document(dialect, context)
    if has_tex(asked):
        texts["values.tex"] = texvalues.document(named_values(asked, solved), asked.digits)
    if "html" in asked.formats:
        texts["report.html"] = html.page(texts[_PAGE], files)
    return {name: text.encode() for name, text in texts.items()} | files


def has_tex(asked: Request) -> bool:
    return not _TEX_FORMATS.isdisjoint(asked.formats)


def is_wanted(name: str, asked: Request) -> bool:
    formats = _WANTED_BY[name if name in _WANTED_BY else Path(name).suffix]
    return not formats.isdisjoint(asked.formats)
