"""Exact sparse solution of x = constant + P x, where play under P is sure to end."""

import heapq

from flint import fmpq, fmpq_mat

from derive.games.budget import Budget

Rows = dict[int, dict[int, fmpq]]

_ZERO = fmpq(0)
_DENSE_FROM = 16  # unknowns
_BIT_PRODUCTS_IN_A_STEP = 250_000


def solve(rows: Rows, constants: dict[int, fmpq], budget: Budget) -> dict[int, fmpq]:
    """Eliminate the unknown that causes least fill-in first. Both arguments are used up.

    I - P is a non-singular M-matrix, so no pivot on its diagonal is zero.
    """
    users: dict[int, set[int]] = {unknown: set() for unknown in rows}
    for unknown, row in rows.items():
        for other in row:
            users[other].add(unknown)
    queue = [(len(row) * len(users[unknown]), unknown) for unknown, row in rows.items()]
    heapq.heapify(queue)
    eliminated = []
    while queue:
        expected, pivot = heapq.heappop(queue)
        fill = len(rows[pivot]) * len(users[pivot])
        if fill > expected:
            heapq.heappush(queue, (fill, pivot))
        elif len(rows) >= _DENSE_FROM and 16 * fill > len(rows) ** 2:
            break
        else:
            eliminated.append((pivot, _eliminate(pivot, rows, constants, users, budget)))
    solution = _solve_dense(rows, constants, budget) if rows else {}
    for unknown, row in reversed(eliminated):
        value = constants[unknown]
        for other, weight in row.items():
            value += weight * solution[other]
        solution[unknown] = value
        budget.spend(len(row), value.height_bits())
    return solution


def _eliminate(
    pivot: int,
    rows: Rows,
    constants: dict[int, fmpq],
    users: dict[int, set[int]],
    budget: Budget,
) -> dict[int, fmpq]:
    row = rows.pop(pivot)
    needing = users.pop(pivot)
    if pivot in row:
        needing.remove(pivot)
        repeats = 1 / (1 - row.pop(pivot))
        constants[pivot] *= repeats
        row = {other: weight * repeats for other, weight in row.items()}
    constant = constants[pivot]
    bits = 0
    for other, weight in row.items():
        users[other].remove(pivot)
        users[other] |= needing
        bits = max(bits, weight.height_bits())
    budget.spend(2 * len(row) * len(needing), bits)
    budget.spend(len(needing), constant.height_bits())
    for user in needing:
        target = rows[user]
        share = target.pop(pivot)
        constants[user] += share * constant
        for other, weight in row.items():
            target[other] = target.get(other, _ZERO) + share * weight
    return row


def _solve_dense(rows: Rows, constants: dict[int, fmpq], budget: Budget) -> dict[int, fmpq]:
    """Once the rows have filled in, FLINT's own solver is far quicker."""
    size = len(rows)
    bits = max(weight.height_bits() for row in rows.values() for weight in row.values())
    # It lifts a solution of about size * bits bits, and each word of that takes size^2 products.
    budget.spend(size**3 * (bits + 16) * (bits + 256) / _BIT_PRODUCTS_IN_A_STEP, 0)
    column = {unknown: index for index, unknown in enumerate(rows)}
    matrix = fmpq_mat(size, size)
    for index, row in enumerate(rows.values()):
        for other, weight in row.items():
            matrix[index, column[other]] = -weight
        matrix[index, index] += 1
    right = fmpq_mat(size, 1, [constants[unknown] for unknown in rows])
    return dict(zip(rows, matrix.solve(right).entries(), strict=True))
