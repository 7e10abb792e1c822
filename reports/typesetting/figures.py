"""Drawing and saving figures in one style, with the same bytes on every build."""

import io
import logging
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import resources
from typing import TYPE_CHECKING, Any

from reports.store.output import MARK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Drawing = Callable[["Axes"], None]
RING: dict[str, Any] = {"markersize": 8, "markerfacecolor": "none", "zorder": 3}

_LOCK = threading.Lock()  # Matplotlib's settings are global
# Computer Modern keeps other glyphs in these places, such as an inverted ! in that of <.
_MISPLACED = re.compile(r'[<>|\\{}"_^~`]|[^ -~]')
_MATHEMATICS = re.compile(r"(?<!\\)\$.*?\$")
_METADATA = {
    "svg": {"Creator": MARK, "Date": None},
    "pdf": {"Creator": MARK, "Producer": None, "CreationDate": None},
}

# Matplotlib's Computer Modern files carry an odd date, which fontTools would report on each save.
logging.getLogger("fontTools.ttLib.tables._h_e_a_d").addFilter(
    lambda record: "timestamp seems very low" not in record.getMessage()
)


def draw(drawing: Drawing) -> "Figure":
    with _in_style():
        from reports.typesetting.canvas import NotebookFigure, simplify_ticks

        figure = NotebookFigure(layout="constrained")
        axes = figure.add_subplot()
        drawing(axes)
        simplify_ticks(figure)
        if labels := axes.get_legend_handles_labels()[1]:
            figure.legend(loc="outside upper center", ncols=5 if sum(map(len, labels)) < 55 else 3)
        _keep_every_character(figure)
    return figure


def save(figure: "Figure", suffixes: tuple[str, ...]) -> dict[str, bytes]:
    saved = {}
    with _in_style():
        layout = figure.get_layout_engine()
        figure.draw_without_rendering()
        figure.set_layout_engine(None)  # or each save would lay it out again, a little differently
        for suffix in suffixes:
            figure.savefig(stream := io.BytesIO(), format=suffix, metadata=_METADATA[suffix])
            saved[suffix] = stream.getvalue()
        figure.set_layout_engine(layout)
    return saved


@contextmanager
def _in_style() -> Iterator[None]:
    _import_matplotlib()
    from matplotlib import style

    sheet = resources.files("reports.templates") / "figures.mplstyle"
    with _LOCK, style.context(["default", str(sheet)]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the caption has the same words
        yield


def _import_matplotlib() -> None:
    """Saving needs no backend, but the import fails if MPLBACKEND names one that is missing.

    A notebook sets it for every program that it starts, and those may not have its backend.
    """
    with _LOCK:
        if "matplotlib" in sys.modules:
            return
        backend = os.environ.pop("MPLBACKEND", "")
        try:
            import matplotlib
        finally:
            if backend:
                os.environ["MPLBACKEND"] = backend
        if backend:
            with suppress(ValueError):  # otherwise it still serves the caller's own plots
                matplotlib.rcParams["backend"] = backend


def _keep_every_character(figure: "Figure") -> None:
    """Set a label that Computer Modern would garble in the fonts that follow it."""
    from matplotlib.text import Text

    # Ticks get their text only when they are asked for.
    ticks = [t for axes in figure.axes for t in axes.get_xticklabels() + axes.get_yticklabels()]
    for label in [*ticks, *figure.findobj(Text)]:
        label.set_text(label.get_text().replace("\N{NO-BREAK SPACE}", " "))
        if _MISPLACED.search(_MATHEMATICS.sub("", label.get_text()).replace(r"\$", "")):
            label.set_fontfamily([name for name in label.get_fontfamily() if name != "cmr10"])


def plain(text: str, longest: int = 24) -> str:
    """Users' text as a label: never mathematics, and never hidden for its leading underscore."""
    return " " * text.startswith("_") + text[:longest].replace("$", r"\$")
