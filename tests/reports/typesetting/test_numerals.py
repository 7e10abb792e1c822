from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.typesetting import numerals, terminal, typeset
from reports.typesetting.markup import Math


@given(st.integers(10**9, 10**40), st.text("0123456789", min_size=10))
def test_groups_are_counted_from_the_point(whole, decimals):
    before, after = numerals.grouped(f"{whole}.{decimals}").split(".")
    assert before == f"{whole:,}".replace(",", r"\,")
    assert after.split(r"\,") == [decimals[at : at + 5] for at in range(0, len(decimals), 5)]


def test_short_numbers_and_names_are_left_alone():
    tex = r"123456789.123456789 + \mathit{x12345678901} \times 10^{-1234}"
    assert numerals.grouped(tex) == tex


@given(st.floats(-1e9, 1e9).filter(lambda x: abs(x) > 1e-9), st.integers(2, 8))
def test_one_notation_keeps_the_significant_figures(value, figures):
    rows = [[typeset.inexact(number, figures)] for number in (value, 1e-20)]
    (cell,), _ = numerals.uniform(rows, "r")
    found = Decimal(cell.replace(r" \times 10^{", "e").rstrip("}"))
    assert found.as_tuple() == Decimal(f"{value:.{figures - 1}e}").as_tuple()
    assert cell.lstrip("-")[1] == "."


def test_only_numbers_in_columns_of_numbers_change():
    tiny = Math(r"1.0 \times 10^{-9}")
    rows = [["0.5", "0.5", "0.5"], [tiny, tiny, "0.25"], ["a", "too long", ""], ["b", "20", "2"]]
    assert list(zip(*numerals.uniform(rows, "lrr"), strict=True)) == [
        ("0.5", tiny, "a", "b"),
        (r"5 \times 10^{-1}", tiny, "too long", "20"),
        ("0.5", "0.25", "", "2"),
    ]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(91, 6), "91/6 (exact), about 15.1667"),
        (Fraction(7, 2), "7/2 (exact) = 3.5"),
        (Fraction(10**11, 3 * 10**11 + 1), "about 0.3333, or 100000000000/300000000001 (exact)"),
        (Fraction(10**20 + 1, 2), "50000000000000000000.5 = 100000000000000000001/2 (exact)"),
    ],
)
def test_on_the_terminal_a_long_fraction_follows_its_decimal(value, text):
    assert terminal.amount(value, 4) == text
