"""The few array idioms that the graph is built and read with."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Integers = NDArray[Any]  # int64 where that cannot overflow, and otherwise objects
Objects = NDArray[Any]  # Python's integers, or FLINT's

_DENSE = 32  # whole numbers in a range, for each of the values that lie in it
_FEW = 2000  # values, for which each call of NumPy costs more than its work
_FEW_RUNS = 16
_LARGEST_GROUP = 2**31
LARGEST = 2**62  # of what is held in int64
_KINDS = (np.int8, np.int16, np.int32, np.int64)
_LARGEST_WEIGHT = 2**31  # so that no sum of them overflows


def weights_array(weights: Sequence[int]) -> Integers:
    return np.array(weights, np.int64 if max(weights) < _LARGEST_WEIGHT else object)


def integers(numbers: Any) -> Integers:
    """Whole numbers, in int64 if they are all small."""
    with suppress(OverflowError):
        return widened(np.array(numbers, np.int64), 1)
    return np.array(numbers, object)


def largest(numbers: Integers) -> int:
    """The largest of their sizes."""
    least, most = extremes(numbers) if numbers.size else (0, 0)
    return max(most, -least)


def extremes(numbers: Integers) -> tuple[int, int]:
    """On a short array this is twice as quick as ``min`` and ``max``."""
    if numbers.size > _FEW:
        return int(numbers.min()), int(numbers.max())
    return int(numbers.item(numbers.argmin())), int(numbers.item(numbers.argmax()))


def widened(numbers: Integers, factor: int) -> Integers:
    """The same numbers, in a type that has room for ``factor`` times them."""
    has_room = numbers.dtype == object or max(largest(numbers), 1) * factor < LARGEST
    return numbers if has_room else numbers.astype(object)


def narrowest(count: int) -> Any:
    """A type for the places among so many things."""
    return next((kind for kind in _KINDS if count <= np.iinfo(kind).max), object)


def in_order(codes: Integers, key: Callable[[int], Any] = int) -> tuple[list[int], Integers]:
    """``ranks`` for small codes, in as few bytes as they need. ``key`` gives their order."""
    occurs = np.zeros(int(codes.max(initial=0)) + 1, bool)
    occurs[codes] = True
    found = sorted(np.flatnonzero(occurs).tolist(), key=key)
    places = np.zeros(len(occurs), narrowest(len(found)))
    places[found] = np.arange(len(found))
    return found, places[codes]


def offsets(counts: Integers | Sequence[int]) -> Indices:
    """Where each group starts, and where the last one ends.

    >>> offsets([2, 1, 3]).tolist()
    [0, 2, 3, 6]
    """
    return np.concatenate([[0], np.cumsum(counts, dtype=np.intp)])


def owners(first: Indices) -> Indices:
    """The group of each member.

    >>> owners(offsets([2, 1, 3])).tolist()
    [0, 0, 1, 2, 2, 2]
    """
    return np.repeat(np.arange(len(first) - 1), first[1:] - first[:-1])


def members(first: Indices, groups: Indices) -> tuple[Indices, Indices]:
    """The members of ``groups``, in that order, and the offsets of the groups among them.

    >>> [part.tolist() for part in members(offsets([2, 1, 3]), np.array([2, 0]))]
    [[3, 4, 5, 0, 1], [0, 3, 5]]
    """
    counts = first[groups + 1] - first[groups]
    packed = offsets(counts)
    return np.repeat(first[groups] - packed[:-1], counts) + np.arange(packed[-1]), packed


def changes(values: NDArray[Any]) -> Flags:
    """Where a new run of equal values starts."""
    starts = np.empty(len(values), bool)
    starts[:1] = True
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The values, sorted and without repeats. ``np.unique`` takes several times as long."""
    ordered = values.flatten()
    is_in_few_runs = (
        ordered.size > _FEW // 8 and np.count_nonzero(ordered[1:] < ordered[:-1]) < _FEW_RUNS
    )
    ordered.sort(kind="stable" if is_in_few_runs else None)  # which then only merges them
    return ordered[changes(ordered)]


def ranks(values: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The distinct values, and the place of each value among them."""
    if values.size < _FEW:
        found = distinct(values)
        return found, found.searchsorted(values)
    if values.dtype != object:
        least = int(values.min())
        span = int(values.max()) - least + 1
        if span < min(_DENSE * values.size, 4 * values.size + 2**22):  # then no sorting is needed
            steps = np.subtract(values, least, dtype=np.intp)
            occurs = np.zeros(span, bool)
            occurs[steps] = True
            (found,) = occurs.nonzero()
            table = np.empty(span, np.intp)
            table[found] = np.arange(len(found))
            return found + least, table.take(steps)
    found, places = np.unique(values, return_inverse=True)
    return found, places.reshape(values.shape)


def finer(groups: Integers, places: Integers) -> Integers:
    """Groups that also agree in these places. They sort by the old ones first."""
    count = int(places.max(initial=0)) + 1
    bound = (int(groups.max(initial=0)) + 1) * count
    found = np.multiply(groups, count, dtype=narrowest(bound), casting="unsafe")
    np.add(found, places, out=found, casting="unsafe")
    return found if bound <= _LARGEST_GROUP else ranks(found)[1]


def settles(groups: Integers, labels: Integers) -> bool:
    """Whether members of one group always have the same label."""
    count = int(groups.max(initial=0)) + 1
    if count > _DENSE * len(groups):
        groups = ranks(groups)[1]
        count = len(groups)
    label_of = np.empty(count, labels.dtype)
    label_of[groups] = labels
    return bool((label_of[groups] == labels).all())


def one_of_each(groups: Integers) -> Integers:
    """The first member of each group, in the order of the groups."""
    members = np.arange(len(groups), dtype=narrowest(len(groups)))
    if (groups[1:] >= groups[:-1]).all():
        is_new = changes(groups)
        return members if is_new.all() else members[is_new]
    if (count := int(groups.max()) + 1) > 4 * len(groups):
        return np.unique(groups, return_index=True)[1]
    first = np.full(count, -1, members.dtype)
    first[groups[::-1]] = members[::-1]
    return first[first >= 0]


def first_true(flags: Flags, first: Indices) -> Indices:
    """The first member of each group whose flag is set. Each group must have one."""
    flagged = np.flatnonzero(flags)
    return flagged[np.searchsorted(flagged, first[:-1])]
