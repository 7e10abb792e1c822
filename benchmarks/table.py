"""A row's measurements in words, beside its targets."""

from collections.abc import Iterator

from benchmarks.measure import Measurement, Refusal
from benchmarks.rows import Row

HEADER = """\
| Work | Ours | Peak | Baseline | Its time | We are | Target |
|---|--:|--:|---|--:|---|---|"""


def is_wrong(row: Row, ours: Measurement, theirs: Measurement | None) -> bool:
    if isinstance(ours.answer, Refusal) or row.missing or not row.agree:
        return False
    return not row.agree(ours.answer, theirs and theirs.answer)


def line(row: Row, ours: Measurement, theirs: Measurement | None, wrong: bool) -> str:
    is_refused = isinstance(ours.answer, Refusal)
    did_the_work = is_refused == row.wants_refusal
    ratio = ours.seconds / theirs.seconds if theirs else None
    verdicts = [
        f"{target}: {'met' if is_met and did_the_work else 'MISSED'}"
        for target, is_met in _targets(row, ours, ratio)
    ]
    if row.missing:
        verdicts.append(f"not run: {row.missing} is missing")
    cells = [
        row.work,
        "refused after " * is_refused + _duration(ours.seconds),
        f"{ours.megabytes:,.0f} MB",
        row.against,
        _duration(theirs.seconds) if theirs else "",
        _comparison(ratio) if ratio and did_the_work else "",
        "THE ANSWERS DISAGREE" if wrong else "; ".join(verdicts),
    ]
    return f"| {' | '.join(cells)} |"


def _targets(row: Row, ours: Measurement, ratio: float | None) -> Iterator[tuple[str, bool]]:
    if row.most and ratio:
        wanted = "at most " * (row.most > 1) + _comparison(row.most)
        yield "no slower" if row.most == 1 else wanted, ratio <= row.most
    if row.seconds:
        yield _duration(row.seconds), ours.seconds <= row.seconds
    if row.megabytes:
        yield f"{row.megabytes:,} MB", ours.megabytes <= row.megabytes


def _figures(number: float, significant: int) -> str:
    return f"{float(f'{number:.{significant}g}'):,.10g}"


def _comparison(ratio: float) -> str:
    """Our time divided by the baseline's, in words."""
    times = _figures(max(ratio, 1 / ratio), 2)
    return "level" if times == "1" else f"{times} times {'faster' if ratio < 1 else 'slower'}"


def _duration(seconds: float) -> str:
    return f"{_figures(seconds, 3)} s" if seconds >= 1 else f"{_figures(1000 * seconds, 3)} ms"
