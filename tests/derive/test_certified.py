from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from derive import digits
from derive.certified import (
    certify,
    certify_patiently,
    enclosure,
    precision,
    proper_chance,
    readable,
    shorter,
)
from derive.errors import ProofError
from tests import oracles
from tests.balls import around, between, certified

any_size = st.builds(
    lambda value, size: value * Fraction(10) ** size, st.fractions(-9, 9), st.integers(-60, 60)
)


@given(any_size, st.integers(1, 40))
def test_the_digits_and_the_mpmath_number_at_any_size_and_sign(value, places):
    number = certified(value, places)
    assert str(number) == oracles.rounded(value, number.digits)
    is_half = (2 * value * 10**places) % 2 == 1
    assert number.digits == places + is_half
    with mpmath.workdps(200):
        error = number.mpf - mpmath.mpf(value.numerator) / value.denominator
        assert abs(error) < mpmath.mpf(10) ** -(places + 5)


@pytest.mark.parametrize("size", [12, 40, 400])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_large_mpmath_number_has_all_the_places(size, sign):
    number = certified(sign * (10**size + Fraction(1, 3)), 10)
    assert mpmath.nstr(number.mpf, size + 11) == str(number)


@given(st.integers(-999, 999), st.sampled_from([-1, 1]), st.integers(4, 300))
def test_patience_decides_a_near_boundary(units, side, closeness):
    truth = Fraction(2 * units + 1, 2000) + Fraction(side, 10**closeness)
    (number,) = certify_patiently(lambda bits: [around(truth, bits)], 3)
    assert str(number) == digits.point(units + (side > 0), 3)


def test_only_the_number_at_a_half_gets_one_more_place_and_that_takes_few_calls():
    calls, near = [], Fraction(1, 8) + Fraction(1, 10**25)

    def enclose(bits):
        calls.append(bits)
        return [around(value, bits) for value in ("1/8", "-1/8", "1/3", near)]

    numbers = certify(enclose, 2)
    assert list(map(str, numbers)) == ["0.125", "-0.125", "0.33", "0.13"]
    assert [number.digits for number in numbers] == [3, 3, 2, 2]
    assert len(calls) == 3


def test_bits_that_a_large_value_costs_are_made_up_at_once():
    calls = []

    def enclose(bits):
        calls.append(bits)
        with precision(bits):
            return [enclosure(arb(10**3000) / 3)]

    assert str(certify(enclose, 2)[0]) == "3" * 3000 + ".33"
    assert len(calls) == 2


@pytest.mark.parametrize("ball", [arb("nan"), arb("inf"), arb(1) / arb(0, 1)])
def test_a_ball_without_ends_encloses_nothing(ball):
    with pytest.raises(ProofError):
        enclosure(ball)
    with pytest.raises(ProofError):
        certify(lambda bits: [enclosure(ball)], 3)
    for route in certify, certify_patiently:
        (number,) = route(lambda bits: [enclosure(ball if bits < 100 else arb(-7))], 3)
        assert str(number) == "-7.000"


def test_bounds_that_never_narrow_are_an_error():
    with pytest.raises(ProofError, match="does not narrow"):
        between(1, 2, 3)


def test_a_chance_outside_its_range_is_an_error():
    assert proper_chance((fmpq(-1), fmpq(1, 2))) == (0, fmpq(1, 2))
    for ends in (fmpq(-1), fmpq(0)), (fmpq(1), fmpq(2)):
        with pytest.raises(ProofError):
            proper_chance(ends)


def test_fewer_digits_are_rounded_from_the_value_and_not_from_its_digits():
    for sign in "", "-":
        number = certified(f"{sign}0.14996", 3)
        assert (str(number), str(shorter(number, 1))) == (f"{sign}0.150", f"{sign}0.1")
    assert str(shorter(certified("1/8", 30), 2)) == "0.125"


@pytest.mark.parametrize(
    ("lower", "upper", "text"),
    [
        ("0", "0", "0.000"),
        ("-1e-9", "1e-9", "0.000"),
        ("0", "1e-9", "< 1e-3"),
        ("-1e-9", "0", "> -1e-3"),
        ("-2e-9", "-1e-9", "> -1e-3"),
        ("1.2341e-9", "1.2342e-9", "1.23e-9"),
        ("-1.2342e-9", "-1.2341e-9", "-1.23e-9"),
        ("1.23499e-9", "1.23501e-9", "1.235e-9"),
    ],
)
def test_a_number_near_zero_says_only_what_is_proved(lower, upper, text):
    number = between(lower, upper, 3)
    assert (str(number), readable(number)) == ("0.000", text)


@pytest.mark.parametrize(
    ("value", "shown", "typeset"),
    [
        (Fraction(-2, 3), "-0.66667", "-0.66667"),
        (Fraction(10**12, 3), "333333333333.33333", "333333333333.33333"),
        (Fraction(-2 * 10**60, 3), "-6.66666666667e59", r"-6.66666666667 \times 10^{59}"),
    ],
)
def test_repr_never_hides_the_size(value, shown, typeset):
    number = certified(value, 5)
    assert (repr(number), number._repr_latex_()) == (
        f"Certified({shown}, digits=5)",
        f"${typeset}$",
    )
