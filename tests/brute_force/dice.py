"""The dice of docs/game-files.md, by listing every roll."""

import itertools
import operator
import re

_POOL = re.compile(
    r"(\d*)(?:d(\d+|f|%|\{.*?\})|coin)"
    r"(?:(k[hl]?|d[hl]?|-[lh])(\d*)|([<>]=?)(-?\d+))?"
)
_SIDES = {"f": [-1, 0, 1], "%": range(1, 101), "00": range(1, 101), None: [0, 1]}
_RELATIONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def rolls(notation):
    """The total of each of the equally likely rolls."""
    text = notation.lower().replace(" ", "")
    if ".." in text:
        low, high = map(int, text.split(".."))
        return list(range(low, high + 1))
    pools = [_pool(*found.groups()) for found in _POOL.finditer(text)]
    arithmetic = _POOL.sub("({})", text)
    return [eval(arithmetic.format(*totals)) for totals in itertools.product(*pools)]


def _pool(count, die, keep, named, relation, mark):
    if die in _SIDES:
        sides = _SIDES[die]
    else:
        sides = list(map(int, die[1:-1].split(","))) if "{" in die else range(1, int(die) + 1)
    thrown = map(sorted, itertools.product(sides, repeat=int(count or 1)))
    if relation:
        return [sum(_RELATIONS[relation](face, int(mark)) for face in roll) for roll in thrown]
    named = int(named or 1)
    kept = {
        (None,): slice(None),
        ("k", "kh"): slice(-named, None),
        ("kl",): slice(named),
        ("d", "dl", "-l"): slice(named, None),
        ("dh", "-h"): slice(-named),
    }
    (part,) = (part for spellings, part in kept.items() if keep in spellings)
    return [sum(roll[part]) for roll in thrown]
