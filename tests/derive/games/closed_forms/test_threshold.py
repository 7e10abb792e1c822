"""A game's own threshold equation, and its closed forms."""

from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from sympy import LambertW, Rational, exp, log, sqrt

from derive.errors import ProofError
from derive.games.closed_forms import solutions, threshold
from derive.games.closed_forms.terms import t
from tests.continuous_games import ALONE, EXPONENTIAL, NORMAL, UNIFORM, analysis, game

a, b, c, r = sympy.symbols("a b c r")
HOUSE = {"draw": "uniform(a, b)", "score": "latest", "cost": "c"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "root"),
    [
        ({"bust": "score > 1"}, sqrt(2) - 1),
        ({"bust": "score > 1", "max_draws": 3}, sqrt(2) - 1),
        ({"bust": "score > 2", "payoff": "2 if 0.5 <= score < 0.7 else score"}, sqrt(5) - 1),
        ({"discount": 0.5}, Rational(1, 2)),
        ({"draw": "uniform(0, 100)", "score": "latest", "cost": 1}, 100 - 10 * sqrt(2)),
        ({"score": "latest", "discount": 0.9}, (10 - sqrt(19)) / 9),
        ({"score": "latest", "max_draws": 3}, Rational(1, 2)),
        ({"draw": EXPONENTIAL, "score": "latest", "cost": 0.1}, log(10)),
        ({"draw": EXPONENTIAL, "score": "latest", "discount": 0.9}, LambertW(9)),
        ({"draw": EXPONENTIAL, "bust": "score > 3"}, 3 - log(4)),
        ({"draw": EXPONENTIAL, "bust": "draw > 1"}, exp(1) - 2),
    ],
)
def test_closed_forms(keys, root):
    assert sympy.simplify(analysis(digits=5, **keys).equation(1).number - root) == 0


@pytest.mark.parametrize(
    ("keys", "parameters", "root"),
    [
        (HOUSE, {"a": 0, "b": 100, "c": 1}, b - sqrt(2 * c * (b - a))),
        ({**HOUSE, "max_draws": 2}, {"a": 0, "b": 100, "c": 7}, (a + b) / 2 - c),
        ({**HOUSE, "draw": "exponential(r)"}, {"r": 2, "c": 0.1}, -log(c * r) / r),
        ({"draw": "uniform(0, a)", "bust": "score > b"}, {"a": 1, "b": 2}, sqrt(a**2 + b**2) - a),
    ],
)
def test_parameters_stay_symbols_and_the_formula_holds_for_others(keys, parameters, root):
    formula = analysis(digits=5, parameters=parameters, **keys).equation(1).formula
    formula = formula.xreplace({each: sympy.Symbol(each.name) for each in formula.free_symbols})
    moved = {
        name: Fraction(str(n)) + Fraction(1, 50 + len(str(n))) for name, n in parameters.items()
    }
    numbers = {sympy.Symbol(name): Rational(n) for name, n in moved.items()}
    other = analysis(digits=15, parameters={k: str(n) for k, n in moved.items()}, **keys)
    truth = pytest.approx(float(other.thresholds["stop_at"]), abs=1e-12)
    assert float(formula.doit().subs(numbers)) == truth
    assert float(root.subs(numbers)) == truth


@pytest.mark.parametrize(
    ("keys", "parameters"),
    [
        ({"score": "latest", "cost": "t"}, {"t": 0.1}),
        ({"bust": "score > b + b // 2"}, {"b": 1}),
        ({"draw": "uniform(a, 1)", "bust": "draw < b or score > 1"}, {"a": 0, "b": 0}),
    ],
)
def test_parameters_become_numbers_where_a_formula_would_mislead(keys, parameters):
    found = analysis(digits=5, parameters=parameters, **keys).equation(1)
    assert (found.formula, found.parameters) == (None, {})
    assert found.number is not None


def test_an_equation_without_a_closed_form_is_still_given():
    wheel = analysis(bust="score > 1", max_draws=2, players=3).equation(2)
    assert (wheel.polynomial, wheel.number) == (t**3 + 3 * t**2 - 1, None)
    search = analysis(NORMAL, "latest", cost=0.1).equation(1)
    assert (search.is_plain_search, search.number) == (True, None)
    assert not analysis(UNIFORM, "latest", cost=0.1, payoff="2*score").equation(1).is_plain_search


def test_a_threshold_at_a_jump_has_no_equation():
    found = analysis(UNIFORM, "latest", cost=0.1, payoff="score > 0.7")
    assert (found.thresholds, found.equation(1)) == ({"stop_at": Fraction(7, 10)}, None)


def test_a_doctored_threshold_is_rejected():
    keys = {"bust": "score > 1"}
    end, shift = analysis(**keys).thresholds["stop_at"], Fraction(1, 10**35)
    for ends in (end.lower + shift, end.upper + shift), (Fraction(2, 5), Fraction(2, 5)):
        with pytest.raises(ProofError):
            threshold.derive(game(**keys).spec, 1, ends, repeats=True)


def test_a_closed_form_must_be_the_only_root_in_the_ball():
    near = Fraction(14142, 10**4), Fraction(14143, 10**4)
    assert solutions.closed_form(t**2 - 2, {}, near) == sqrt(2)
    assert solutions.closed_form(t**2 - 3, {}, near) is None
    assert solutions.closed_form((t**2 - 2) * (t**3 - Rational("2.8285")), {}, near) is None


@settings(max_examples=20)
@given(ALONE)
def test_a_random_threshold_solves_its_equation_in_floats(keys):
    found = analysis(digits=5, **keys)
    if derived := found.equation(1):
        left, right = derived.integrated
        normal = {r"\varphi": mpmath.npdf, r"\Phi": mpmath.ncdf}
        gap = (left - right).subs(t, float(found.balanced(1).spans[-1].low))
        gap = gap.replace(
            lambda f: type(f).__name__ in normal,
            lambda f: normal[type(f).__name__](float(f.args[0])),
        )
        assert float(gap) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "keys",
    [
        {"payoff": "max(a, b) * score"},
        {"cost": "c + abs(a - b)"},
        {"payoff": "score if c <= 0.1 else 2 * score"},
        {"payoff": "max(a * score, b * score)"},
    ],
)
def test_no_formula_where_the_rules_compare_two_things_that_are_equal_by_chance(keys):
    keys = {"score": "latest", "cost": "c", "parameters": {"a": 1, "b": 1, "c": 0.1}} | keys
    equation = analysis(digits=5, **keys).equation(1)
    assert equation.formula is None
    assert sympy.simplify(equation.number - (1 - sqrt(5) / 5)) == 0


def test_the_first_of_three_seats_has_a_closed_form():
    found = analysis("exponential(1)", bust="score > 2", players=3, digits=5)
    assert found.failing[0] == (0, sympy.exp(t - 2))
    assert (found.equation(1).number, found.equation(2).number) == (2 - sympy.log(2), 1)
