"""Print the table of docs/performance.md. Words as arguments select the rows that contain them."""

import sys
from functools import cache

from benchmarks.measure import Job, Measurement, measure
from benchmarks.rows import rows

_PATIENCE = 12  # seconds; a job is run up to five times while it has taken less in all


@cache
def best(job: Job) -> Measurement:
    runs = [measure(job)]
    while len(runs) < 5 and sum(run.seconds for run in runs) < _PATIENCE:
        runs.append(measure(job))
    return min(runs, key=lambda run: run.seconds)


def figures(number: float) -> str:
    return f"{float(f'{number:.3g}'):,.10g}"


def comparison(ratio: float) -> str:
    return figures(ratio) if ratio >= 1 else f"1/{figures(1 / ratio)}"


def duration(seconds: float) -> str:
    return f"{figures(seconds)} s" if seconds >= 1 else f"{figures(1000 * seconds)} ms"


def main(words: list[str]) -> int:
    print("| Work | Ours | Peak | Baseline | Its time | Ours over its | Target |")
    print("|---|--:|--:|---|--:|--:|---|")
    disagreements = 0
    for row in rows():
        if not all(word in f"{row.work} {row.against}" for word in words):
            continue
        ours = best(row.ours)
        cells = [row.work, duration(ours.seconds), f"{ours.megabytes:,.0f} MB", row.against]
        if row.missing:
            cells += ["", "", f"not run: {row.missing} is missing"]
        else:
            theirs = best(row.baseline)
            ratio, target = ours.seconds / theirs.seconds, ""
            if row.most:
                target = f"{comparison(row.most)}, {'met' if ratio <= row.most else 'MISSED'}"
            if not row.agree(ours.answer, theirs.answer):
                target, disagreements = "THE ANSWERS DISAGREE", disagreements + 1
            cells += [duration(theirs.seconds), comparison(ratio), target]
        print(f"| {' | '.join(cells)} |", flush=True)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
