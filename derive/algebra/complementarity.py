"""The linear complementarity problem: z >= 0 and q + M z >= 0, with one of each pair zero.

If M is positive semidefinite and both can be non-negative at once, then Lemke's method finds a
solution (Cottle, Pang and Stone, The Linear Complementarity Problem, section 4.4).
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from typing import Any

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

Spend = Callable[[int, int], None]  # charges so many operations on numbers of so many bits

_MOST_SWAPS = 60
_MOST_PIVOTS = 20  # for each unknown


def solve(
    matrix: fmpq_mat, constants: list[fmpq], likely: Iterable[int], spend: Spend
) -> list[fmpq] | None:
    """None says that it failed. Swaps from those ``likely`` to be positive mostly suffice."""
    size = len(constants)
    free = set(likely)
    fewest = size + 1
    with suppress(ZeroDivisionError):
        for _ in range(_MOST_SWAPS):
            unknowns = _with_only(matrix, constants, sorted(free))
            spend(len(free) * size, max(unknown.height_bits() for unknown in unknowns) // 8)
            slacks = fmpq_mat(size, 1, constants) + matrix * fmpq_mat(size, 1, unknowns)
            wrong = [at for at in range(size) if min(unknowns[at], slacks[at, 0]) < 0]
            if not wrong:
                return unknowns
            free ^= set(wrong if len(wrong) < fewest else wrong[:1])
            fewest = min(fewest, len(wrong))
    return _by_lemke(matrix, constants, spend)


def _with_only(matrix: fmpq_mat, constants: list[fmpq], free: list[int]) -> list[fmpq]:
    """These unknowns have no slack, and the others are zero."""
    part = fmpq_mat(len(free), len(free), [matrix[row, column] for row in free for column in free])
    found = part.solve(fmpq_mat(len(free), 1, [-constants[row] for row in free])).entries()
    known = dict(zip(free, found, strict=True))
    return [known.get(place, fmpq(0)) for place in range(len(constants))]


def _by_lemke(matrix: fmpq_mat, constants: list[fmpq], spend: Spend) -> list[fmpq] | None:
    """In whole numbers. The columns hold the constants, the slacks, the unknowns and one helper."""
    size = len(constants)
    if min(constants) >= 0:
        return [fmpq(0)] * size
    rows: list[list[Any]] = []
    for place, (constant, entries) in enumerate(zip(constants, matrix.tolist(), strict=True)):
        unit = reduce(fmpz.lcm, (entry.q for entry in entries), constant.q)
        slacks = [int(other == place) for other in range(size)]
        rows.append(
            [(constant * unit).p, *slacks, *(-(entry * unit).p for entry in entries), -unit]
        )
    table = fmpz_mat(rows)
    basis = list(range(1, size + 1))
    entering = helper = 2 * size + 1
    divisor = fmpz(1)
    for _ in range(_MOST_PIVOTS * size):
        column = [table[row, entering] for row in range(size)]
        sizes = [-x if entering == helper or divisor < 0 else x for x in column]
        row = _leaving(table, sizes, -1 if divisor < 0 else 1)
        if row is None:
            break
        pivot = column[row]
        spend(size * helper, pivot.bit_length())
        column[row] -= divisor  # so that its own row stays as it is
        own = fmpz_mat([[table[row, place] for place in range(helper + 1)]])
        table = (table * pivot - fmpz_mat(size, 1, column) * own) / divisor
        divisor = pivot
        left, basis[row] = basis[row], entering
        if left == helper:
            found = {variable: fmpq(table[at, 0], divisor) for at, variable in enumerate(basis)}
            return [found.get(size + 1 + place, fmpq(0)) for place in range(size)]
        entering = left + size if left <= size else left - size
    return None


def _leaving(table: fmpz_mat, sizes: list[fmpz], sign: int) -> int | None:
    """The row with the least ratio. Later columns break ties, so that no basis can come back."""
    rows = [row for row, size in enumerate(sizes) if size > 0]
    for column in range(len(sizes) + 1):
        if len(rows) < 2:
            break
        least = rows[:1]
        for row in rows[1:]:
            gap = sign * (
                table[row, column] * sizes[least[0]] - table[least[0], column] * sizes[row]
            )
            if gap <= 0:
                least = [row] if gap else [*least, row]
        rows = least
    return rows[0] if rows else None
