"""Dice notation as players write it, such as 2d6+1, 4d6kh3, 4dF and 3d10>=5.

The ways to roll each total are counted. A step that is too large is refused before it starts.
"""

import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import cast

from flint import fmpz_poly

from derive import limits
from derive.errors import InputError, doubt
from derive.games.language import commas
from derive.games.language.evaluate import RELATIONS
from derive.games.rules import Number
from derive.inputs import quote

_SYMBOLS = str.maketrans({"−": "-", "–": "-", "×": "*", "≥": ">=", "≤": "<=", "…": ".."})
_WHOLE = r"\d{1,30}"
# A number of the file in brackets, such as (n + 1). Brackets around dice only group them.
_COUNT = rf"{_WHOLE}|\((?!(?:[^()]*[\d +*-])?(?:d[\d(f%{{]|coin))(?:[^()]|\([^()]*\))+\)"
_DIE = rf"d ?(?P<die>{_COUNT}|f\b|f(?=[kd])|%|\{{[^{{}}]*\}})|coins?\b"
_KEEP = rf"(?P<keep>k[hl]?|d[hl]|(?<! )d(?=[\d(]))(?: ?(?P<kept>{_COUNT}))?|- ?(?P<less>[lh])\b"
_SUCCESS = rf"(?P<relation>[<>]=?|==?) ?(?P<mark>-?{_WHOLE}|{_COUNT})"
_POOL = re.compile(
    rf"(?P<count>{_COUNT})? ?(?:{_DIE})(?: ?(?:{_KEEP}))?(?: ?{_SUCCESS})?", re.ASCII
)
_RANGE = re.compile(rf"(-?{_WHOLE}|{_COUNT}) ?\.\.\.? ?(-?{_WHOLE}|{_COUNT})", re.ASCII)
_CONSTANT = re.compile(rf"{_COUNT}|(?!x\b)[a-z]\w*", re.ASCII)
_EXPLODING = re.compile(r"!(?!=)|[\d)](?:e|x(?! ?[\d(]))|explod")
_DIGIT_DICE = {"66": "d6*10+d6", "666": "d6*100+d6*10+d6"}
_SPECIAL_DICE = {"f": range(-1, 2), "%": range(1, 101), "00": range(1, 101), None: range(2)}
Ways = dict[int, int]

_SPARSE_FROM = 4  # totals in the range for each that can occur


def chances(notation: str) -> dict[int, Fraction]:
    """The chance of each total of some dice, lowest first.

    >>> chances("2d2")
    {2: Fraction(1, 4), 3: Fraction(1, 2), 4: Fraction(1, 4)}
    """
    if not isinstance(notation, str):
        raise InputError("dice", f'must be text such as "2d6", not {quote(notation)}.')
    ways = faces(notation, "dice")
    total = sum(ways.values())
    return {int(face): Fraction(count, total) for face, count in ways.items()}


def faces(
    text: str, place: str, number: Callable[[str], Number] | None = None
) -> dict[Number, Number]:
    """Each total, with the number of ways to roll it. ``number`` reads what is in brackets.

    >>> faces("2d2+1", "draw"), faces("2d3kl1", "draw")
    ({3: 1, 4: 2, 5: 1}, {1: 5, 2: 3, 3: 1})
    """
    limits.FORMULA_CHARACTERS.check(place, len(text))
    ways = _Reader(text, place, number).whole_text()
    return cast(dict[Number, Number], dict(sorted(ways.items())))


def brackets(text: str) -> list[str]:
    """Those that hold a number of the file.

    >>> brackets("(2 * (n + 1))d6 + (d4 + 1) * 2")
    ['(2 * (n + 1))']
    """
    return [found for found in re.findall(_COUNT, text.lower()) if found.startswith("(")]


def counted(
    text: str, place: str, number: Callable[[str], Number], sides: Sequence[int], *, adds: bool
) -> dict[tuple[int, ...], int]:
    """The ways to roll each total, followed by how many dice show each of these ``sides``.

    Unless it ``adds``, every total is given as 0.

    >>> counted("2d2", "draw", int, [1], adds=True)
    {(2, 2): 1, (3, 1): 2, (4, 0): 1}
    """
    limits.FORMULA_CHARACTERS.check(place, len(text))
    count, die = _Reader(text, place, number).like_dice()
    if missing := [side for side in sides if side not in die]:
        problem = f"no die shows {missing[0]}, so count({missing[0]}) is always 0."
        raise InputError(place, f"in {quote(text)}, {problem}")
    one: Counter[tuple[int, ...]] = Counter()
    for side, times in die.items():
        one[side * adds, *(int(side == each) for each in sides)] += times
    ways = Counter({(0,) * (1 + len(sides)): 1})
    pairs = 0
    limits.DICE.check(place, count)
    for _ in range(count):
        limits.PAIRS.check(place, pairs := pairs + len(ways) * len(one))
        earlier, ways = ways, Counter()
        for (so_far, so_many), (step, times) in product(earlier.items(), one.items()):
            ways[tuple(map(operator.add, so_far, step))] += so_many * times
    return dict(sorted(ways.items()))


class _Reader:
    def __init__(self, text: str, place: str, number: Callable[[str], Number] | None) -> None:
        self.typed = text
        self.place = place
        self.number = number
        self.text = " ".join(text.lower().translate(_SYMBOLS).split())
        self.at = 0
        self.depth = 0
        self.counting = Counting(place)

    def whole_text(self) -> Ways:
        if _EXPLODING.search(self.text):
            problem = "exploding dice have endlessly many totals. List the faces that matter."
            raise InputError(self.place, f"in {quote(self.typed)}, {problem}")
        for _, problem in commas.doubts(self.text):
            doubt(self.place, problem)
        if span := _RANGE.fullmatch(self.text):
            return self.die(range(self.whole(span[1]), self.whole(span[2]) + 1))
        if not re.search("d|coin", self.text):
            raise self.unreadable()
        ways = self.sum()
        if self.at < len(self.text) or not self.counting.dice:
            raise self.unreadable()
        return ways

    def like_dice(self) -> tuple[int, Ways]:
        """How many dice there are, and one of them."""
        found = _POOL.fullmatch(self.text)
        if not found or found["keep"] or found["less"] or found["relation"]:
            problem = f'count needs a sum of like dice, such as "5d6", and not {quote(self.typed)}.'
            raise InputError(self.place, problem)
        return self.count_and_die(found)

    def sum(self) -> Ways:
        total = None
        sign = self.take("[+-]") or "+"
        while sign:
            term = self.product()
            if sign == "-":
                term = {-value: count for value, count in term.items()}
            total = term if total is None else self.counting.add(total, term)
            sign = self.take("[+-]")
        assert total
        return total

    def product(self) -> Ways:
        ways = self.factor()
        while self.take("[*x]"):
            ways = self.counting.combine(ways, self.factor(), operator.mul)
        return ways

    def factor(self) -> Ways:
        self.take("")
        if found := _POOL.match(self.text, self.at):
            word = re.split(r"\W", found[0])[0]
            if word.isidentifier() and self.is_parameter(word):
                doubt(self.place, f"{word} could be dice, or the number of that name. Rename that.")
            self.at = found.end()
            return self.pool(found)
        if found := _CONSTANT.match(self.text, self.at):
            self.at = found.end()
            return {self.whole(found[0]): 1}
        self.depth += 1
        limits.FORMULA_DEPTH.check(self.place, self.depth)
        if self.take(r"\(") and (ways := self.sum()) and self.take(r"\)"):
            return ways
        raise self.unreadable()

    def count_and_die(self, found: re.Match[str]) -> tuple[int, Ways]:
        count = self.whole(found["count"] or "1")
        name = found["die"]
        if name in _SPECIAL_DICE:
            die = self.die(_SPECIAL_DICE[name])
        elif name.startswith("{"):
            die = self.die([self.whole(face) for face in name[1:-1].split(",") if face.strip()])
        else:
            die = self.die(range(1, self.whole(name) + 1))
        if name in _DIGIT_DICE:
            way_out = f"Write d({name}) or {_DIGIT_DICE[name]}."
            doubt(self.place, f"d{name} could have {name} sides, or a d6 for each digit. {way_out}")
        if count < 1:
            raise self.empty()
        return count, die

    def pool(self, found: re.Match[str]) -> Ways:
        count, die = self.count_and_die(found)
        keep = found["keep"] or (f"d{found['less']}" if found["less"] else "")
        if found["less"] and self.is_parameter(found["less"]):
            raise self.unclear(f"-{found['less']} drops a die or is the parameter. Rename that")
        if found["relation"]:
            die = self.successes(die, found)
        if not keep:
            return self.counting.roll(count, die)
        named = self.whole(found["kept"] or "1")
        kept = named if keep[0] == "k" else count - named
        if not 0 < kept <= count:
            problem = f"keeps {quote(kept)} of {quote(count)} dice. Keep from one to all of them."
            raise InputError(self.place, f"{quote(self.typed)} {problem}")
        return self.counting.keep(count, die, kept, highest=keep in ("k", "kh", "d", "dl"))

    def successes(self, die: Ways, found: re.Match[str]) -> Ways:
        """1 for each face that meets the mark, and 0 for any other."""
        before = self.text[: found.start()].strip()
        after = self.text[found.end() :].strip()
        stands_alone = before[-1:] in ("", "(") and after[:1] in ("", ")")
        holds = RELATIONS.get(found["relation"], operator.eq)
        mark = self.whole(found["mark"])
        ways = self.counting.combine(die, {mark: 1}, lambda face, mark: int(holds(face, mark)))
        if (
            found["keep"]
            or found["less"]
            or not stands_alone
            or (len(ways) == 1 and found["mark"].isdigit())
        ):
            way_out = "Successes are counted die by die, as in 3d10>=5 or 2*(3d10>=5)"
            raise self.unclear(f"each die or a total is compared. {way_out}")
        return ways

    def is_parameter(self, name: str) -> bool:
        with suppress(InputError):
            return self.number is not None and self.number(name) is not None
        return False

    def unclear(self, doubt: str) -> InputError:
        return InputError(self.place, f"in {quote(self.typed)}, it is unclear whether {doubt}.")

    def die(self, sides: range | list[int]) -> Ways:
        if not sides:
            raise self.empty()
        size = sides.stop - sides.start if isinstance(sides, range) else len(sides)
        limits.FACES.check(self.place, size)
        return dict.fromkeys(sides, 1) if isinstance(sides, range) else dict(Counter(sides))

    def whole(self, typed: str) -> int:
        if plain := re.fullmatch(rf" ?(\()?([+-]?{_WHOLE})(?(1)\)) ?", typed, re.ASCII):
            return int(plain[2])
        if self.number is None:
            raise self.unreadable()
        value = self.number(typed)
        if not isinstance(value, int):
            problem = f"{typed.strip()} is {quote(value)}, but dice take whole numbers."
            raise InputError(self.place, f"in {quote(self.typed)}, {problem}")
        return value

    def take(self, pattern: str) -> str:
        """Pass over ``pattern`` and the spaces around it, and return it if it is there."""
        found = re.compile(f" ?({pattern}) ?").match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[1] if found else ""

    def empty(self) -> InputError:
        problem = "needs at least one die with at least one side."
        return InputError(self.place, f"{quote(self.typed)} {problem}")

    def unreadable(self) -> InputError:
        problem = 'Write dice such as "d20", "2d6+1" or "4d6kh3", or a list such as [1, 2, 3].'
        if self.number:  # in a game file
            problem += ' A continuous draw is written as in "uniform(0, 1)".'
        return InputError(self.place, f"cannot read {quote(self.typed)}. {problem}")


class Counting:
    def __init__(self, place: str) -> None:
        self.place = place
        self.dice = self.pairs = self.pool_steps = 0

    def roll(self, count: int, die: Ways) -> Ways:
        self._take(count)
        if count == 1 or _is_sparse(die):
            return reduce(self.add, [die] * count)
        self._check_totals(count * _span(die))
        return _ways(_polynomial(die) ** count, count * min(die))

    def keep(self, count: int, die: Ways, kept: int, *, highest: bool) -> Ways:
        """The sum of the highest or the lowest ``kept`` dice."""
        self._take(count)
        limits.POOL_SIDES.check(self.place, len(die))
        # For each side, and each number of dice that show it, every total so far is carried on.
        self.pool_steps += len(die) * count * kept * kept * max(_span(die), 1)
        limits.POOL_STEPS.check(self.place, self.pool_steps)
        import icepool

        pool = icepool.Die(die).pool(count)
        return dict((pool.highest(kept) if highest else pool.lowest(kept)).sum().items())

    def add(self, one: Ways, other: Ways) -> Ways:
        if _is_sparse(one) or _is_sparse(other):
            return self.combine(one, other, operator.add)
        self._check_totals(_span(one) + _span(other))
        return _ways(_polynomial(one) * _polynomial(other), min(one) + min(other))

    def combine(self, one: Ways, other: Ways, operation: Callable[[int, int], int]) -> Ways:
        self.pairs += len(one) * len(other)
        limits.PAIRS.check(self.place, self.pairs)
        ways: Ways = {}
        for left, left_ways in one.items():
            for right, right_ways in other.items():
                total = operation(left, right)
                ways[total] = ways.get(total, 0) + left_ways * right_ways
        limits.FACE_DIGITS.check_bits(self.place, max(map(abs, ways)).bit_length())
        return ways

    def _take(self, count: int) -> None:
        self.dice += count
        limits.DICE.check(self.place, self.dice)

    def _check_totals(self, span: int) -> None:
        limits.FACES.check(self.place, (span + 1) * self.dice)


def _span(ways: Ways) -> int:
    return max(ways) - min(ways)


def _is_sparse(ways: Ways) -> bool:
    return _span(ways) > _SPARSE_FROM * len(ways)


def _polynomial(ways: Ways) -> fmpz_poly:
    return fmpz_poly([ways.get(total, 0) for total in range(min(ways), max(ways) + 1)])


def _ways(polynomial: fmpz_poly, lowest: int) -> Ways:
    return {total: int(n) for total, n in enumerate(polynomial.coeffs(), start=lowest) if n}
