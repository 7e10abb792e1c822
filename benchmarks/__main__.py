"""Print each row beside its target. Words as arguments select the rows that contain them."""

import sys
from functools import cache

from benchmarks import continuous, hidden, table
from benchmarks.measure import Job, Measurement, Refusal, measure
from benchmarks.rows import rows

_PATIENCE = 12  # seconds; a job is run up to five times while it has taken less in all


@cache
def best(job: Job) -> Measurement:
    runs = [measure(job)]
    while len(runs) < 5 and sum(run.seconds for run in runs) < _PATIENCE:
        runs.append(measure(job))
    return min(runs, key=lambda run: run.seconds)


def main(words: list[str]) -> int:
    print(table.HEADER)
    disagreements = 0
    refusals = {}
    for row in (*rows(), *continuous.rows(), *hidden.rows()):
        if not all(word in f"{row.work} {row.against}" for word in words):
            continue
        ours = best(row.ours)
        theirs = best(row.baseline) if row.baseline and not row.missing else None
        wrong = table.is_wrong(row, ours, theirs)
        disagreements += wrong
        if isinstance(ours.answer, Refusal):
            refusals[row.work] = ours.answer.reason
        print(table.line(row, ours, theirs, wrong), flush=True)
    for work, reason in refusals.items():
        print(f"\n{work}: {reason}")
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
