"""Dice notation, such as d20, 2d6 and d8+1."""

import re

from flint import fmpz_poly

from derive import limits
from derive.errors import InputError
from derive.games.rules import Number
from derive.inputs import quote

_TERM = r"(?:(\d{0,30}) ?d ?(\d{1,30})|(\d{1,30}))"
_DICE = re.compile(rf"[+-]? ?{_TERM}(?: ?[+-] ?{_TERM})*", re.ASCII)


def faces(text: str, place: str) -> dict[Number, Number]:
    """Each total, with the number of ways to roll it.

    >>> faces("2d2+1", "draw")
    {3: 1, 4: 2, 5: 1}
    """
    limits.check(place, len(text), limits.FORMULA_CHARACTERS, "characters")
    body = " ".join(text.lower().replace("−", "-").split())
    if "d" not in body or not _DICE.fullmatch(body):
        problem = 'Write dice such as "d20", "2d6" or "d8+1", or a list such as [1, 2, 3].'
        raise InputError(place, f"cannot read {quote(text)}. {problem}")
    lowest, dice = 0, []
    for sign, count, sides, constant in re.findall(rf"([+-]?) ?{_TERM}", body):
        if constant:
            lowest += int(sign + constant)
            continue
        count, sides = int(count or 1), int(sides)
        if count == 0 or sides == 0:
            raise InputError(place, f"{quote(text)} needs at least one die with at least one side.")
        lowest += -count * sides if sign == "-" else count
        dice.append((count, sides))
    totals, rolled = 1 + sum(n * (sides - 1) for n, sides in dice), sum(n for n, _ in dice)
    limits.check(place, rolled, limits.DICE, "dice")
    limits.check(place, totals * rolled, limits.FACES, "totals times dice")
    ways = fmpz_poly([1])
    for count, sides in dice:
        ways *= fmpz_poly([1] * sides) ** count
    return dict(enumerate(map(int, ways.coeffs()), start=lowest))
