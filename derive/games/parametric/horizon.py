"""One score above which stopping is best, for the whole range of the parameter.

Write the score as H + s. The gain from one more draw is a polynomial in s, and if none of its
coefficients is positive, that draw never gains. If no draw leads back down either, no longer plan
gains. Each sign holds as far as its probe reaches, so a few probes cover the range.
"""

import math
from fractions import Fraction

from derive.games.horizon import counts, may_have_one, never_gains
from derive.games.parametric.layout import Coefficients
from derive.games.parametric.probe import AtProbe, Probe
from derive.games.parametric.question import Question
from derive.games.rules import Number

_MOST_DOUBLINGS = 16
_MOST_COUNTS = 50  # of draws that the formulas tell apart


def find(question: Question) -> Number | None:
    """A low horizon, by doubling and then halving, if there is one that can be proved."""
    program = question.program
    faces = [face.value for face in question.faces] or [1]
    if not may_have_one(program) or counts(program) > _MOST_COUNTS:
        return None
    unit = Fraction(1, math.lcm(*(face.denominator for face in faces)))
    failing = -1
    enough = max(1, int(max(faces) / unit))
    for _ in range(_MOST_DOUBLINGS):
        if _holds_throughout(question, enough * unit):
            break
        failing = enough
        enough = 2 * enough
    else:
        return None
    while enough - failing > 1 + enough // 64:
        middle = (failing + enough) // 2
        holds = _holds_throughout(question, middle * unit)
        failing, enough = (failing, middle) if holds else (middle, enough)
    return enough * unit


def holds(terms: Coefficients, horizon: Number) -> bool:
    """Whether it is proved where the terms were read. Their probe then reaches no further."""
    question = terms.question
    question.spend(10 * len(question.faces) * int(counts(question.program)))
    return never_gains(question.program, AtProbe(terms.probe, horizon))


def _holds_throughout(question: Question, horizon: Number) -> bool:
    point = question.low
    while holds(Coefficients(question, Probe(question.name, point, is_above=False)), horizon):
        if point is question.high:
            return True
        above = Probe(question.name, point, is_above=True)
        if not holds(Coefficients(question, above), horizon):
            break
        point = above.reach(question.high)
    return False
