"""A file's formulas on arrays of positions.

Most formulas read only the score or only the draw, so a million positions give them few different
inputs. Each of those is evaluated once, by the same exact interpreter that the plain rules use.
"""

from typing import Any

import numpy as np

from derive import limits
from derive.games.allowance import Allowance
from derive.games.arrays import Flags, Indices, ranks
from derive.games.finite.packing import Fields, Packing
from derive.games.language import Formula
from derive.games.language.evaluate import Evaluator, evaluator


class Formulas:
    def __init__(self, packing: Packing, allowance: Allowance) -> None:
        self.packing, self.allowance = packing, allowance
        self.evaluators: dict[str, Evaluator] = {}
        self.steps = 0

    def holds(
        self, condition: Formula | None, fields: Fields, is_repeat: Flags | None = None
    ) -> Flags:
        if condition is None:
            return np.zeros(len(fields.phase), bool)
        results, places = self.evaluate(condition, fields, is_repeat)
        return np.array(results, bool)[places]

    def evaluate(
        self, formula: Formula, fields: Fields, is_repeat: Flags | None = None
    ) -> tuple[list[Any], Indices]:
        """The result for each distinct input, and the place of each position's among them."""
        packing, names = self.packing, formula.names
        codes = np.zeros(len(fields.face), packing.dtype)
        if "draws" in names:
            codes += fields.phase * packing.per_phase
        if "score" in names:
            codes += fields.level * packing.per_level
        if "draw" in names:
            codes = codes * len(packing.faces) + fields.face
        if "seen" in names:
            if is_repeat is None:
                is_repeat = packing.times_seen(fields.drawn, fields.face) > 1
            codes = 2 * codes + is_repeat
        inputs, places = ranks(codes)
        examples = np.empty(len(inputs), np.intp)
        examples[places] = np.arange(len(places))
        unread = [0] * len(inputs)
        scopes = zip(
            packing.face_values(fields.face[examples]) if "draw" in names else unread,
            packing.levels.scores(fields.level[examples]) if "score" in names else unread,
            (fields.phase[examples] // 2).tolist() if "draws" in names else unread,
            unread,
            unread,
            unread if is_repeat is None else is_repeat[examples].tolist(),
            strict=True,
        )
        self.spend(formula.size * len(inputs))
        if formula.place not in self.evaluators:
            self.evaluators[formula.place] = evaluator(formula, self.spend)
        return list(map(self.evaluators[formula.place], scopes)), places

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.allowance.most(limits.FILE_STEPS):
            cause = f"its formulas are past the limit of {limits.FILE_STEPS:,} steps."
            raise self.allowance.refusal(cause)
