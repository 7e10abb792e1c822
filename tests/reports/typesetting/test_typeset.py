from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive import decimals
from reports.typesetting import texvalues, typeset
from tests import oracles
from tests.balls import between, certified

never_ending = st.builds(
    lambda units, size: (units + Fraction(1, 7)) * Fraction(10) ** size,
    st.integers(-999, 999),
    st.integers(0, 80),
)


@given(never_ending, st.integers(1, 70))
def test_a_certified_number_is_shown_like_the_fraction(value, places):
    number = certified(value, places)
    shows = typeset.decimal, typeset.cell, typeset.needs_block, typeset.block, decimals.decimal
    for show in shows:
        assert show(number, places) == show(value, places)
    assert typeset.equals(value, places).endswith(typeset.equals(number, places))


@given(never_ending, st.integers(1, 70))
def test_a_block_holds_the_digits_with_the_sign_joined_to_them(value, places):
    lines = typeset.block(certified(value, places), places)
    assert "".join(lines).replace(" ", "") == oracles.rounded(value, places)
    assert "- " not in lines[0]


def test_a_block_says_how_many_places_it_has():
    half = certified(Fraction(1, 2 * 10**40) + 1, 40)
    assert typeset.block_places(half, 40) == 41
    assert typeset.block_places(certified("1/3", 35), 50) == 35


@pytest.mark.parametrize(
    ("lower", "upper", "formula"),
    [
        ("-7", "-7", "= -7"),
        ("1e40", "1e40", "= 10^{40}"),
        ("-1e-9", "1e-9", r"\approx 0.000"),
        ("0", "1e-9", "< 10^{-3}"),
        ("-1e-9", "0", "> {-}10^{-3}"),
        ("-0.66667", "-0.66666", r"\approx -0.667"),
    ],
)
def test_a_formula_has_the_relation_that_is_proved(lower, upper, formula):
    assert typeset.equals(between(lower, upper, 3), 3) == formula


def test_values_tex_takes_certified_numbers_of_any_size():
    values = {"loss": certified("-2/3", 3), "vast": certified(Fraction(10**30_000, 3), 3)}
    text = texvalues.document(values, 3)
    assert r"{decimal}{loss}{-0.667}" in text
    assert r"{decimal}{vast}{\result@error{This result is too long" in text
