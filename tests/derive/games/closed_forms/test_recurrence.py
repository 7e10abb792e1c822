"""The value for any number of draws, held against the solver at other numbers and parameters."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given, settings
from sympy import Rational, exp

from derive import games
from derive.errors import ProofError
from derive.games.closed_forms import recurrence
from derive.games.closed_forms.terms import cumulative, density, t
from tests.continuous_games import EXPONENTIAL, NORMAL, UNIFORM, analysis, game, searches


def found(draw=UNIFORM, **keys):
    return analysis(draw, "latest", digits=5, **{"max_draws": 3} | keys).recurrence


@pytest.mark.parametrize(
    ("draw", "first", "step"),
    [
        (UNIFORM, Rational(1, 2), (1 + t**2) / 2),
        (EXPONENTIAL, 1, t + exp(-t)),
        (NORMAL, 0, t * cumulative(t) + density(t)),
    ],
)
def test_the_textbook_recurrences(draw, first, step):
    rule = found(draw)
    assert (rule.first, sympy.expand(rule.step - step), rule.again) == (first, 0, t)


def followed(rule, draws, numbers):
    """V_draws in 40 digits, or None if a step leaves the range of the formula."""

    def number(term, at=0):
        term = term.xreplace(numbers | {t: at}).replace(
            density, lambda z: exp(-(z**2) / 2) / sympy.sqrt(2 * sympy.pi)
        )
        return term.replace(cumulative, lambda z: sympy.erfc(-z / sympy.sqrt(2)) / 2).evalf(40)

    value = number(rule.first)
    for _ in range(draws - 1):
        again = number(rule.again, value)
        if (span := [number(side, again) for side in rule.span]) != sorted(span):
            return None
        value = number(rule.step, again)
    return float(value)


@settings(max_examples=20)
@given(searches())
def test_it_holds_for_more_draws_than_it_was_derived_from(keys):
    keys = {key: value for key, value in keys.items() if key not in ("start", "score")}
    assume(rule := found(**keys | {"max_draws": 2}))
    assume((value := followed(rule, 7, {})) is not None)
    truth = games.certify(game(score="latest", **keys | {"max_draws": 7}), 14).value
    assert value == pytest.approx(float(truth), abs=1e-12)


def test_it_holds_for_other_parameters():
    keys = {"draw": "uniform(a, b)", "cost": "price", "discount": "q"}
    rule = found(parameters={"a": 1, "b": 5, "price": 0.1, "q": 0.9}, **keys)
    other = {"a": "-1", "b": "2", "price": "1/7", "q": "3/4"}
    truth = games.certify(game(score="latest", max_draws=9, parameters=other, **keys), 14).value
    numbers = {symbol: Rational(other[symbol.name]) for symbol in rule.parameters}
    assert followed(rule, 9, numbers) == pytest.approx(float(truth), abs=1e-12)


@pytest.mark.parametrize(
    "keys",
    [
        {"payoff": "score**2"},
        {"payoff": "score + draws"},
        {"payoff": "score if score < 0.8 else 2 * score", "max_draws": 9},  # w passes 0.8
    ],
)
def test_there_is_none_where_one_formula_would_not_hold(keys):
    assert found(**keys) is None


def test_a_wrong_value_fails_the_proof():
    spec, values = (
        game(UNIFORM, "latest", max_draws=3).spec,
        map(Fraction, ("1/2", "5/8", "88/128")),
    )
    with pytest.raises(ProofError, match="differs from the formula"):
        recurrence.derive(spec, {k: (value, value) for k, value in enumerate(values, start=1)})
