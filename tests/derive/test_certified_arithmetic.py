"""A certified number acts as a number, and says nothing that its enclosure does not prove."""

import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from derive import Certified, InputError, blackjack, d20, new21
from tests import oracles
from tests.balls import between, certified

alpha = blackjack.threshold(players=3, digits=20)
TRUTH = Fraction("0.6879155420282572001598746558675810855757")

fractions = st.builds(
    lambda value, size: value * Fraction(10) ** size, st.fractions(-9, 9), st.integers(-12, 12)
)
OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv, operator.mod]


def undecided():
    return pytest.raises(InputError, match="Ask for more digits")


def assert_is_true_of(number, truth):
    assert number.lower <= truth <= number.upper
    assert abs(Fraction(Decimal(str(number))) - truth) <= Fraction(10) ** -number.digits / 2


def test_the_everyday_uses():
    assert alpha == pytest.approx(0.687915542)
    assert pytest.approx(0.687915542) == alpha
    assert pytest.approx(alpha) == 0.687915542
    assert [alpha, 1 - alpha] == pytest.approx([0.687915542, 0.312084458])
    assert alpha != pytest.approx(0.68792, abs=1e-9)
    assert 0 < alpha < 1 < math.inf > alpha
    assert str(1 - alpha) == "0.31208445797174279984"
    assert round(alpha, 3) == 0.688 == round(alpha, 3)
    assert (str(round(alpha, 3)), round(alpha), int(alpha), math.ceil(alpha)) == ("0.688", 1, 0, 1)
    assert f"{alpha:.4f} {alpha} {alpha:>24}" == f"0.6879 {alpha!s}   {alpha!s}"
    assert math.isclose(alpha, TRUTH, rel_tol=1e-15)
    assert np.array([alpha], float)[0] == float(TRUTH)


def test_approx_needs_no_proof_of_equality():
    three = certified(3, 30)
    assert three == pytest.approx(3)
    assert three == pytest.approx(3.0, abs=1e-25)
    with undecided():
        assert three == pytest.approx(3, abs=1e-60)


@pytest.mark.parametrize("digits", [5, 20, 21, 22, 23, 60, 5000])
def test_sympy_and_mpmath_get_every_digit(digits):
    number = blackjack.threshold(players=3, digits=digits)
    assert str(sympy.N(number, digits)) == str(number)
    assert (sympy.Symbol("x") + number).subs("x", 0) == sympy.sympify(number)
    with mpmath.workdps(digits + 10):
        assert mpmath.nstr(mpmath.mpf(number), digits, strip_zeros=False) == str(number)
        assert abs(mpmath.log(number) - mpmath.log(number.mpf)) < mpmath.mpf(10) ** -digits


def test_sympy_keeps_the_size_of_a_number_below_its_last_place():
    assert sympy.N(certified(Fraction(1, 3 * 10**5), 4), 3) == sympy.Float("3.33e-6", 3)


@given(fractions, fractions, st.integers(1, 30), st.sampled_from(OPERATIONS), st.integers(0, 2))
def test_arithmetic_encloses_the_truth_and_shows_only_proved_places(x, y, places, operation, exact):
    assume(y != 0)
    left = x if exact == 1 else certified(x, places)
    right = y if exact == 2 else certified(y, places)
    try:
        number = operation(left, right)
    except InputError:
        assert operation in (operator.truediv, operator.mod)
    else:
        assert_is_true_of(number, operation(x, y))
        assert_is_true_of(-number, -operation(x, y))
        assert_is_true_of(abs(number), abs(operation(x, y)))


@given(st.fractions(Fraction(1, 9), 9), st.integers(-40, 40), st.integers(1, 30))
def test_powers(base, exponent, places):
    assert_is_true_of(certified(-base, places) ** exponent, (-base) ** exponent)
    assert_is_true_of(certified(base**2, places) ** 0.5, base)
    assert_is_true_of(3 ** certified(exponent, places), Fraction(3) ** exponent)
    assert float(base ** certified(exponent, places)) == pytest.approx(base**exponent)


def test_places_go_only_as_the_enclosure_widens():
    assert [(alpha * 10**size).digits for size in (0, 3)] == [20, 20]
    assert 0 <= (alpha * 10**20).digits < 20
    assert str(alpha * 10**60).startswith("6.8791554202825720015")
    assert str(alpha * 10**60).endswith("e59")
    assert repr(alpha / 10**30) == "Certified(6.88e-31, digits=20)"


def test_repeated_arithmetic_keeps_its_ends_short():
    number = alpha
    for _ in range(200):
        number = (number * number + 1) / 3
    assert number.lower.denominator.bit_length() < 1000
    assert number == pytest.approx((3 - 5**0.5) / 2)


@pytest.mark.parametrize("kind", [Fraction, Decimal, mpmath.mpf, sympy.Float, sympy.Rational])
def test_any_real_number_is_compared_to_the_last_digit(kind):
    with mpmath.workdps(40):
        below, above = kind("0.687915542028257200159"), kind("0.687915542028257200161")
    assert alpha > below
    assert alpha < above
    assert below != alpha
    assert 0 < abs(alpha - below) < 1e-21


def test_what_the_enclosure_cannot_decide_raises():
    finer = blackjack.threshold(players=3, digits=40)
    for test in operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt:
        for other in TRUTH, finer:
            with undecided():
                test(alpha, other)
    zero = alpha - finer
    for use in bool, math.floor, "{:.3e}".format, lambda x: 1 / x, lambda x: x**0.5:
        with undecided():
            use(zero)
    for use in "{:.40f}".format, lambda x: round(x, 40):
        with undecided():
            use(alpha)
    assert f"{zero:.9f}" == "0.000000000"


def test_an_end_on_a_boundary_still_decides():
    chance = new21.certified_probability(n=10**18, k=10**18, max_points=15, digits=2)
    assert Fraction(1, 8) in (chance.lower, chance.upper)
    assert f"{chance:.2f}" == str(round(chance, 2)) == str(chance)
    assert between(0, "1e-9", 3) > 0
    assert 1 - between(0, "1e-9", 3) < 1


@given(
    st.floats(-1e9, 1e9).filter(lambda x: abs(x) > 1e-9),
    st.sampled_from(["", "+", "*^25", "<20", "025", ",", "_"]),
    st.sampled_from(["", ".0", ".3", ".11"]),
    st.sampled_from("feEgG"),
)
def test_formats_are_those_of_a_float(value, layout, precision, kind):
    spec, exact = layout + precision + kind, between(value, value, 5)
    assume(float(format(value, precision + kind)) != 0)  # we write no sign on a zero
    assert format(exact, spec) == format(value, spec)


def test_a_long_format():
    number = blackjack.threshold(players=3, digits=5000)
    assert f"{number:.5000f}" == str(number)
    assert f"{alpha:.2%} {alpha:.20f}" == f"68.79% {oracles.rounded(TRUTH, 20)}"


def test_equal_ends_put_no_numbers_in_order():
    with undecided():
        assert alpha + Fraction(1, 10**200) < alpha + Fraction(2, 10**200)


def test_a_copy_is_equal_and_other_things_are_not():
    copy = pickle.loads(pickle.dumps(alpha))
    assert {alpha: 1}[copy] == 1
    assert alpha not in (None, str(alpha), 0.5, math.nan)
    assert {blackjack.threshold(players=1), 0} == {0}
    with pytest.raises(TypeError):
        alpha + "1"


def test_an_exact_solver_never_takes_it_for_its_digits():
    with pytest.raises(InputError, match="must be an exact number"):
        d20.solve(cost=alpha)
    assert d20.solve(cost=round(alpha, 1)) == d20.solve(cost="0.7")


@pytest.mark.parametrize("players", [1, 2, 3, 6])
def test_the_chance_at_the_best_threshold_is_the_first_seats(players):
    best = blackjack.threshold(players=players, digits=20)
    chance = blackjack.win_chance(players=players, threshold=best)
    assert str(chance) == str(blackjack.win_probabilities(players=players)[0])


@given(st.fractions(Fraction(1, 100), Fraction(99, 100)), st.integers(1, 5), st.integers(1, 12))
def test_the_chance_at_a_certified_threshold_has_only_proved_places(total, players, places):
    chance = blackjack.win_chance(players=players, threshold=certified(total, places))
    truth = blackjack.win_chance(players=players, threshold=total, digits=60)
    assert isinstance(chance, Certified)
    assert chance.digits >= places
    assert_is_true_of(chance, truth.lower)


def test_sympy_rounds_from_the_enclosure_and_stops_where_that_does():
    short = blackjack.threshold(players=3, digits=4)
    assert sympy.Rational(68791, 10**5) < short
    assert str(sympy.N(short, 8)) == "0.68791554"
    assert str(sympy.N(alpha**115, 5)) == "2.0727e-19"
    assert str(sympy.N(blackjack.threshold(players=7, digits=10), 9)) == "0.834190512"
    text = str(sympy.N(short, 35))
    assert abs(Fraction(text) - TRUTH) <= Fraction(1, 2 * 10 ** (len(text) - 2))


def test_a_rounded_number_is_exact_wherever_it_goes():
    assert mpmath.mpf(round(alpha, 3)) == mpmath.mpf("0.688")
    assert sympy.sympify(round(alpha, 2) / 8) == sympy.Rational(69, 800)
    assert (round(alpha, 0) + alpha).digits == 20
    assert divmod(alpha, 0.25)[0] == 2


def test_equal_ends_do_not_make_equal_numbers():
    with pytest.raises(InputError, match="cannot be told"):
        assert alpha + 1e-100 == alpha + 2e-100
    assert alpha != pytest.approx(math.inf)
    assert alpha != pytest.approx(-math.inf)
