"""One score above which stopping is best, for the whole range of the parameter.

Write the score as H + s. The gain from one more draw is a polynomial in s, and if none of its
coefficients is positive, that draw never gains. If no draw leads back down either, no longer plan
gains. Each sign holds as far as its probe reaches, so a few probes cover the range.
"""

import math
from fractions import Fraction
from typing import Any

from derive.errors import InputError, LimitError
from derive.games.parametric.probe import Probe, Unknown
from derive.games.parametric.question import Question
from derive.games.parametric.ratio import ONE, Ratio
from derive.games.parametric.terms import Terms
from derive.games.rules import Number

_MOST_DOUBLINGS = 16
_MOST_COUNTS = 50  # of draws that the formulas tell apart


def find(question: Question) -> Number | None:
    """A low horizon, by doubling and then halving, if there is one that can be proved."""
    spec, faces = question.spec, question.weights
    formulas = [*spec.at_the_draw(), *spec.after_the_draw()]
    if not (spec.grows and spec.is_sum) or spec.draws_cap() > _MOST_COUNTS:
        return None
    if any("seen" in formula.names for formula in formulas):
        return None
    unit = Fraction(1, math.lcm(*(face.denominator for face in faces)))
    failing, enough = -1, max(1, int(max(faces) / unit))
    for _ in range(_MOST_DOUBLINGS):
        if _holds_throughout(question, enough * unit):
            break
        failing, enough = enough, 2 * enough
    else:
        return None
    while enough - failing > 1 + enough // 64:
        middle = (failing + enough) // 2
        holds = _holds_throughout(question, middle * unit)
        failing, enough = (failing, middle) if holds else (middle, enough)
    return enough * unit


def holds(terms: Terms, horizon: Number) -> bool:
    """Whether it is proved where the terms were read. Their probe then reaches no further."""
    try:
        return _never_gains(terms, horizon)
    except LimitError:
        raise
    except (TypeError, InputError):  # such as score % 2, which is no polynomial
        return False


def _holds_throughout(question: Question, horizon: Number) -> bool:
    point = question.low
    while holds(Terms(question, Probe(question.name, point, is_above=False)), horizon):
        if point is question.high:
            return True
        above = Probe(question.name, point, is_above=True)
        if not holds(Terms(question, above), horizon):
            break
        point = above.reach(question.high)
    return False


def _never_gains(terms: Terms, horizon: Number) -> bool:
    question, probe, spec = terms.question, terms.probe, terms.question.spec
    score, payoff = Unknown([Ratio.of(horizon), ONE], probe), probe.reader(spec.payoff)
    bust = probe.reader(spec.bust) if spec.bust else lambda scope: False
    for draws in range(1 if spec.start is None else 0, int(spec.draws_cap()) + 1):
        question.spend(10 * len(question.weights))
        drawing = Unknown([-terms.cost], probe)
        for face, chance in zip(question.weights, terms.chances, strict=True):
            after = face, score + face, draws + 1
            try:
                busts: bool | None = bool(bust(after))
            except TypeError:
                busts = None
            if busts or not chance:
                continue
            if face < 0:
                return False
            # Where bust cannot be decided, grant the player the better of the two.
            paid: Any = max(payoff(after), 0) if busts is None else payoff(after)
            drawing += Unknown([terms.discount * chance], probe) * paid
        for face in question.weights if "draw" in spec.payoff.names else [0]:
            if drawing > payoff((face, score, draws)):
                return False
    return True
