"""Tick labels that are only digits, set as text.

Computer Modern has a minus sign only as mathematics, so the style makes all ticks mathematics.
Parsing them would be half of the time that a figure takes.
"""

import re

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

_DIGITS = re.compile(r"\$\\mathdefault\{([\d.]+)\}\$")


class _TextWherePossible(ScalarFormatter):
    def format_ticks(self, values: list[float]) -> list[str]:
        labels = super().format_ticks(values)
        digits = [match[1] for label in labels if (match := _DIGITS.fullmatch(label))]
        return digits if len(digits) == len(labels) else labels


def set_digits_as_text(figure: Figure) -> None:
    for axes in figure.axes:
        for axis in axes.xaxis, axes.yaxis:
            if type(axis.get_major_formatter()) is ScalarFormatter:
                axis.set_major_formatter(_TextWherePossible())
