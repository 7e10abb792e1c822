"""A figure that a notebook can display, although pyplot does not know it."""

import io

from matplotlib.figure import Figure

_DOTS_PER_INCH = 144


class NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        self.savefig(stream := io.BytesIO(), format="png", dpi=_DOTS_PER_INCH)
        return stream.getvalue()
