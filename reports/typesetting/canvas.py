"""Our kinds of Matplotlib's objects. They stand apart, as Matplotlib is slow to import."""

import io
import re

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

_DOTS_PER_INCH = 144
_ONLY_DIGITS = re.compile(r"\$\\mathdefault\{([\d.]+)\}\$")


class NotebookFigure(Figure):
    """A notebook can display it, although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        self.savefig(stream := io.BytesIO(), format="png", dpi=_DOTS_PER_INCH)
        return stream.getvalue()


def simplify_ticks(figure: Figure) -> None:
    """Set mere digits as text, as the parser of mathematics would take half of a figure's time."""
    for axes in figure.axes:
        for axis in axes.xaxis, axes.yaxis:
            if type(axis.get_major_formatter()) is ScalarFormatter:
                axis.set_major_formatter(_PlainDigits())


class _PlainDigits(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return _ONLY_DIGITS.sub(r"\1", super().__call__(x, pos))
