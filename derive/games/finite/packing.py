"""The positions of one turn of a game file, each packed into one integer, its key.

From the most significant digit down, a key holds the phase, the level, how often each face has been
drawn, and the latest face. The phase is twice the number of draws, plus one while a draw is
awaited. The level stands for the score. So a draw nearly always raises the key, and sorted keys are
already in an order in which the game can be solved.
"""

import math
from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from derive.games.arrays import Indices, Integers, weights_array
from derive.games.finite.levels import ListedLevels, SumLevels
from derive.games.language import Memory, Position, Spec
from derive.games.rules import Number

_MOST_DRAWS = 2**24  # in a turn that has no bound of its own; it takes an hour to get there


class Fields(NamedTuple):
    phase: Integers
    level: Integers
    drawn: Integers  # one digit for each face, if they are counted
    face: Integers  # its place among the faces, or 0 if it is not kept


class Packing:
    def __init__(self, spec: Spec, memory: Memory) -> None:
        self.spec, self.memory, self.faces = spec, memory, list(spec.faces)
        self.longest = spec.most_draws
        self.most_draws = _MOST_DRAWS if self.longest == math.inf else int(self.longest)
        self.draws_cap = int(min(memory.draws_cap, self.most_draws + 1))
        self.counts_draws = memory.draws_cap > 1
        self.levels = SumLevels(spec, self.most_draws) if spec.is_sum else ListedLevels(spec)
        radices = [memory.seen_cap + 1] * len(self.faces) if memory.seen_cap else []
        if spec.is_deck:
            radices = [count + 1 for count in spec.weights]
        self.per_drawn = len(self.faces) if memory.keeps_draw else 1
        self.per_level = self.per_drawn * math.prod(radices)
        self.per_phase = self.per_level * self.levels.count
        fits = 2 * len(self.faces) * self.per_phase * (2 * self.draws_cap + 4) < 2**62
        self.dtype: Any = np.int64 if fits else object
        self.steps = np.array(self.levels.steps, self.dtype)
        self.radices = np.array(radices, self.dtype)
        self.digits = np.cumprod(self.radices) // self.radices
        self.weights = weights_array(spec.weights)

    @property
    def start(self) -> int:
        phase = 1 if self.spec.start is None else 0 if self.counts_draws else 2
        return int(self.pack(phase, self.levels.first, 0, 0))

    def pack(self, phase: Any, level: Any, drawn: Any, face: Any) -> Any:
        return phase * self.per_phase + level * self.per_level + drawn * self.per_drawn + face

    def unpack(self, keys: Any) -> Fields:
        phase = keys // self.per_phase
        keys = keys - phase * self.per_phase
        level = keys // self.per_level
        keys = keys - level * self.per_level
        drawn = keys // self.per_drawn if self.memory.keeps_draw else keys
        return Fields(phase, level, drawn, keys - drawn * self.per_drawn)

    def decks(self, drawn: Integers) -> Integers:
        """A row for each, as in a position's ``deck``: the cards left, or else the faces seen."""
        seen: Integers = drawn[:, None] // self.digits % self.radices
        return self.radices - 1 - seen if self.spec.is_deck else seen

    def times_seen(self, drawn: Integers, faces: Integers) -> Integers:
        places: Indices = faces.astype(np.intp)
        return np.asarray(drawn // self.digits[places] % self.radices[places])

    def face_values(self, places: Integers) -> list[Number]:
        return list(map(self.faces.__getitem__, places.tolist()))

    def positions(self, keys: Integers) -> list[Position]:
        phases, levels, drawn, faces = self.unpack(keys)
        columns = zip(
            phases.tolist(),
            self.levels.scores(levels),
            self.face_values(faces),
            self.decks(drawn).tolist(),
            strict=True,
        )
        return [
            Position(
                None if phase % 2 else score,
                face if self.memory.keeps_draw and phase and not phase % 2 else None,
                phase // 2 if self.counts_draws else None,
                tuple(deck) or None,
            )
            for phase, score, face, deck in columns
        ]

    def key(self, score: Any, draw: Any, draws: Any, deck: Any) -> int | None:
        """The key of these fields, less those that the game forgets, if they have one."""
        draw = draw if self.memory.keeps_draw else None
        try:
            count = min(draws, self.draws_cap) if self.counts_draws else int(score is not None)
            if deck and not self.spec.is_deck:
                deck = tuple(min(count, self.memory.seen_cap) for count in deck)
            seen = deck or ()
            if self.spec.is_deck:
                seen = [full - left for full, left in zip(self.spec.weights, deck, strict=True)]
            drawn = sum(n * int(digit) for n, digit in zip(seen, self.digits, strict=True))
            waiting = 0 if self.spec.is_latest else self.levels.first
            level = waiting if score is None else self.levels.level(score)
            face = 0 if draw is None else bisect_left(self.faces, draw)
            key = int(self.pack(2 * count + (score is None), level, drawn, face))
            (back,) = self.positions(np.array([key], object))
        except (TypeError, ValueError, LookupError, OverflowError):
            return None
        return key if back[:4] == (score, draw, back.draws and count, deck) else None
