"""The positions of one turn of a game file, each packed into one integer, its key.

From the most significant digit down, a key holds the phase, the level, the cards that have left the
deck, and the latest face. The phase is twice the number of draws, plus one while a draw is awaited.
The level stands for the score. So a draw nearly always raises the key, and sorted keys are already
in an order in which the game can be solved.
"""

import math
from bisect import bisect_left
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from derive.games.finite.arrays import Indices, Integers, weights_array
from derive.games.language import Memory, Position, Spec
from derive.games.rules import Number

_MOST_DRAWS = 2**24  # in a turn that has no bound of its own; it takes an hour to get there


class Fields(NamedTuple):
    phase: Integers
    level: Integers
    drawn: Integers  # one digit for each kind of card
    face: Integers  # its place among the faces, or 0 if it is not kept


class Packing:
    def __init__(self, spec: Spec, memory: Memory) -> None:
        self.spec, self.memory, self.faces = spec, memory, list(spec.faces)
        cards = sum(spec.weights) if spec.is_deck else math.inf
        self.longest = min(spec.max_draws or math.inf, cards)  # draws in a turn
        self.most_draws = longest = _MOST_DRAWS if self.longest == math.inf else int(self.longest)
        self.draws_cap = int(min(memory.draws_cap, longest + 1))
        self.counts_draws = memory.draws_cap > 1
        # A sum's level counts the score in units, up from the lowest conceivable. The level of the
        # latest draw is its place among the faces.
        self.unit = math.lcm(*{face.denominator for face in self.faces}) if spec.is_sum else 1
        steps = [int(face * self.unit) for face in self.faces] if spec.is_sum else []
        self.zero = -longest * min(steps[0], 0) if steps else 0
        levels = self.zero + longest * max(steps[-1], 0) + 1 if steps else len(self.faces)
        radices = [count + 1 for count in spec.weights] if spec.is_deck else []
        self.keeps_face = memory.keeps_draw and spec.is_sum
        self.per_card = len(self.faces) if self.keeps_face else 1
        self.per_level = self.per_card * math.prod(radices)
        self.per_phase = self.per_level * levels
        fits = len(self.faces) * self.per_phase * (2 * self.draws_cap + 4) < 2**62
        self.dtype: Any = np.int64 if fits else object
        self.steps = np.array(steps or range(len(self.faces)), self.dtype)
        self.radices = np.array(radices, self.dtype)
        self.card_digits = np.cumprod(self.radices) // self.radices
        self.weights = weights_array(spec.weights)
        self.start = self.pack(1, self.zero, 0, 0)

    def pack(self, phase: Any, level: Any, drawn: Any, face: Any) -> Any:
        return phase * self.per_phase + level * self.per_level + drawn * self.per_card + face

    def unpack(self, keys: Any) -> Fields:
        phase = keys // self.per_phase
        keys = keys - phase * self.per_phase
        level = keys // self.per_level
        keys = keys - level * self.per_level
        drawn = keys // self.per_card if self.keeps_face else keys
        return Fields(phase, level, drawn, keys - drawn * self.per_card)

    def cards_left(self, drawn: Integers) -> Integers:
        """A row for each deck, and a column for each kind of card."""
        left: Integers = self.radices - 1 - drawn[:, None] // self.card_digits % self.radices
        return left

    def scores(self, levels: Integers) -> list[Number]:
        if not self.spec.is_sum:
            return self.face_values(levels)
        units: list[int] = (levels - self.zero).tolist()
        return [*units] if self.unit == 1 else [_simplest(top, self.unit) for top in units]

    def face_values(self, places: Integers) -> list[Number]:
        values: list[Number] = self._face_array[places.astype(np.intp)].tolist()
        return values

    def latest_faces(self, fields: Fields) -> Integers:
        return fields.face if self.spec.is_sum else fields.level

    def positions(self, keys: Integers) -> list[Position]:
        fields = self.unpack(keys)
        nothing = [None] * len(keys)
        waits = (fields.phase % 2).tolist()
        faces = self.face_values(self.latest_faces(fields)) if self.memory.keeps_draw else nothing
        draws = (fields.phase // 2).tolist() if self.counts_draws else nothing
        left = self.cards_left(fields.drawn).tolist() if self.spec.is_deck else nothing
        return [
            Position(
                None if is_waiting else score,
                None if is_waiting else face,
                count,
                deck and (*deck,),
            )
            for is_waiting, score, face, count, deck in zip(
                waits, self.scores(fields.level), faces, draws, left, strict=True
            )
        ]

    def key(self, score: Any, draw: Any, draws: Any, deck: Any) -> int | None:
        """The key of these fields, less those that the game forgets, if they have one."""
        try:
            count = min(draws, self.draws_cap) if self.counts_draws else int(score is not None)
            used = [full - left for full, left in zip(self.spec.weights, deck or (), strict=False)]
            drawn = sum(n * int(digit) for n, digit in zip(used, self.card_digits, strict=True))
            if score is None:
                key = int(self.pack(2 * count + 1, self.zero, drawn, 0))
            else:
                is_sum = self.spec.is_sum
                level = self.zero + score * self.unit if is_sum else bisect_left(self.faces, score)
                face = bisect_left(self.faces, draw) if self.keeps_face else 0
                key = int(self.pack(2 * count, int(level), drawn, face))
            (back,) = self.positions(np.array([key], object))
        except (TypeError, ValueError, IndexError, OverflowError):
            return None
        kept_draw = draw if self.memory.keeps_draw else None
        return key if back[:4] == (score, kept_draw, back.draws and count, deck) else None

    @cached_property
    def _face_array(self) -> Any:
        return np.array(self.faces, object)

    @cached_property
    def face_places(self) -> Indices:
        return np.arange(len(self.faces))


def _simplest(top: int, bottom: int) -> Number:
    return Fraction(top, bottom) if top % bottom else top // bottom
