import re

import pytest

from reports.typesetting import figures


@pytest.mark.parametrize(
    ("low", "high", "is_text"), [(0, 25, True), (0.001, 0.004, True), (-3, 3, False)]
)
def test_each_tick_shows_its_place_and_only_a_minus_needs_mathematics(low, high, is_text):
    drawn = []

    def drawing(axes):
        axes.set_ylim(low, high)
        drawn.append(axes)

    figures.save(drawing, ("svg",))
    labels = [tick.label1.get_text() for tick in drawn[0].yaxis.majorTicks]
    shown = [float(re.sub(r"[^\d.-]", "", text.replace("\N{MINUS SIGN}", "-"))) for text in labels]
    step = shown[1] - shown[0]
    assert shown == pytest.approx([low + n * step for n in range(len(shown))])
    assert shown[-1] == high
    assert {"$" not in text for text in labels} == {is_text}
