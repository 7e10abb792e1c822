from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from derive import InputError, blackjack
from reports import judge
from tests import oracles
from tests.balls import certified

VALUE = Fraction(91, 6)


@pytest.mark.parametrize(
    ("verdict", "figures"),
    [
        ("exact", ["91/6", "182/12", "15 1/6", "15⅙", "$15 1/6", "1516 2/3%"]),
        (
            "correctly rounded",
            ["15", "15.2", "$15.17", "15,17 €", "1516.7%", "1.517e1", "2e1", "≈15.17"],
        ),
        ("truncated", ["15.1", "15.16", "15.1666...", "1516%"]),
        ("wrong", ["15.67", "15.170", "16", "-15.17", "15.0", "47/3", "15 1/5"]),
    ],
)
def test_verdicts(verdict, figures):
    assert {figure: judge(figure, VALUE).verdict for figure in figures} == dict.fromkeys(
        figures, verdict
    )


@pytest.mark.parametrize(
    ("figure", "right", "place", "slip"),
    [
        ("15.67", "15.17", 1, "15.167 with a 1 dropped"),
        ("15.71", "15.17", 1, "15.17 with the 1 and the 7 swapped"),
        ("11.57", "15.17", 0, "15.17 with the 5 and the 1 swapped"),
        ("5.17", "15.17", -1, "15.17 with a 1 dropped"),
        ("15.19", "15.17", 2, None),
        ("-15.17", "15.17", None, None),
        ("19/6", "91/6", -1, "91/6 with the 9 and the 1 swapped"),
        ("1599%", "1517%", -1, None),
    ],
)
def test_what_is_said_about_a_wrong_figure(figure, right, place, slip):
    found = judge(figure, VALUE)
    assert (found.ok, found.right, found.first_difference, found.slip) == (
        False,
        right,
        place,
        slip,
    )


@given(st.fractions(-999, 999), st.integers(1, 12), st.integers(2, 50))
def test_rounded_figures_pass_and_distant_ones_fail(truth, places, units):
    assert judge(oracles.rounded(truth, places), truth).verdict in ("exact", "correctly rounded")
    assert not judge(oracles.rounded(truth + Fraction(units, 10**places), places), truth).ok


def test_either_neighbour_of_an_exact_half_is_rounded():
    assert {judge(figure, "1/8").verdict for figure in ("0.12", "0.13")} == {"correctly rounded"}


def test_a_certified_truth_is_never_stretched():
    alpha = blackjack.threshold(digits=5)
    assert judge("0.57056", alpha).verdict == "correctly rounded"
    assert judge("4/7", alpha).first_difference == 3
    with pytest.raises(InputError, match="needs more digits"):
        judge("0.570556528295196476825131015133", alpha)


@pytest.mark.parametrize(
    ("figure", "truth", "right", "place"),
    [
        ("1e2", VALUE, "15.2", -2),
        ("1.517e6", VALUE, "15.17", -6),
        ("1.5e3", 10 * VALUE, "152", -3),
        ("5e1", VALUE, "2e1", -1),
        ("1.3e40", VALUE * 10**39, "1.5e40", -39),
        ("0.5", Fraction(4, 125), "0.0320", 1),
        ("50%", Fraction(-1, 3000), "-0.0333%", -1),
        ("1", Fraction(1, 3 * 10**20), "3.33e-21", 0),
    ],
)
def test_a_figure_of_the_wrong_size_is_told_the_right_size(figure, truth, right, place):
    for known in truth, certified(truth, 30):
        found = judge(figure, known)
        assert (found.verdict, found.right, found.first_difference) == ("wrong", right, place)


@given(
    st.fractions(-999, 999).filter(bool),
    st.integers(-30, 30),
    st.integers(-99, 99),
    st.integers(-9, 9),
)
@example(Fraction(1), 0, 0, 1)
def test_the_right_figure_is_right_and_is_not_zero(truth, size, units, exponent):
    truth *= Fraction(10) ** size
    found = judge(f"{units}e{exponent}", truth)
    assert judge(found.right, truth).verdict in ("exact", "correctly rounded")
    assert found.ok or Fraction(found.right) != 0


@given(st.fractions(-99, 99), st.integers(1, 6), st.integers(-3, 3))
def test_a_certified_truth_of_either_sign_is_judged_like_the_fraction(truth, places, units):
    truth += Fraction(1, 7 * 10**9)
    figure = oracles.rounded(truth + Fraction(units, 10**places), places)
    assert judge(figure, certified(truth, 60)) == judge(figure, truth)


@pytest.mark.parametrize(
    ("figure", "truth", "verdict"),
    [
        ("-0.66", "-2/3", "truncated. Rounded, it is -0.67."),
        ("-0.68", "-2/3", "wrong. The right figure is -0.67."),
        ("0.00", "0", "correctly rounded."),
        ("0.01", "0", "wrong. The right figure is 0.00."),
        ("0.9", "1/2", "wrong. The right figure is 0.5."),
        ("1/3", "1/2", "wrong. The right figure is 0.500."),
        ("0.125", "1/8", "correctly rounded."),
        ("0.15", "1/8", "wrong. The right figure is 0.125."),
    ],
)
def test_a_certified_truth_that_is_negative_or_round(figure, truth, verdict):
    assert str(judge(figure, certified(truth, 30))).startswith(verdict)


@pytest.mark.parametrize(("figure", "truth"), [("0.13", "1/8"), ("0.4", "1/2"), ("1/2", "1/2")])
def test_no_verdict_is_given_that_the_bounds_leave_open(figure, truth):
    with pytest.raises(InputError, match="needs more digits"):
        judge(figure, certified(truth, 30))


def test_figures_that_cannot_be_judged():
    for figure, message in ("15,167", "ambiguous"), (15.17, "must be text"), ("", "cannot read"):
        with pytest.raises(InputError, match=message):
            judge(figure, VALUE)


def test_the_command(report):
    status, out, _ = report("check", "d20.value=15.67", "blackjack.threshold.11=0.881806")
    assert status == 1
    assert "The right figure is 15.17" in out
    assert "The right figure is 0.881805. The first digit that differs is decimal place 6" in out


@pytest.mark.parametrize(
    "arguments",
    [
        ["d20.value", "=", "15", "1/6"],
        ["D20.Value=15.16", "d20.stop_at=15", "new21.probability=73.3%"],
        ["d20.value=4", "--sides", "6"],
        ["d20.value=1.5×10^1", "d20.value=1.52 × 10¹", r"new21.probability=7.3 \times 10^{-1}"],
        ["blackjack.win.3.2=0.3248", "blackjack.win.30.1=3.2%", "blackjack.threshold.1=0"],
        ["new21.probability=0.2", "--n", "1e18", "--k", "1e18", "--max-points", "9"],
        ["pig.rule_value=7.997", "wheel.win.1=6311/20480"],
        ["blackjack.threshold.2=" + oracles.constants("blackjack.txt")["threshold.2"]],
    ],
)
def test_right_figures_pass(report, arguments):
    status, _, err = report("check", *arguments)
    assert (status, err) == (0, "")


def test_a_file_that_is_given_comes_before_any_other(report):
    Path("games").mkdir()
    Path("pig.toml").write_text('draw = "d6"\nscore = "latest"\nmax_draws = 1')
    Path("games/Pig.toml").write_text('draw = "d2"\nscore = "latest"\nmax_draws = 1')
    assert report("check", "pig.toml", "pig.value=3.5").status == 0
    assert report("check", "games/Pig.toml", "pig.value=1.5").status == 0


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("d20.valeu=1", "Did you mean d20.value"),
        ("d2.value=1", "d20.value"),
        ("blackjack.treshold.7=1", "blackjack.threshold.7"),
        ("blakjack.threshold.7=1", "blackjack.threshold.7"),
        ("blackjack.win.3.4=1", "no seat 4"),
        ("blackjack.threshold.0=1", "at least 1"),
        ("pig.vlaue=1", "pig.value"),
        ("d20.value", "has no figure"),
        ("d20.value=lots", "cannot read"),
    ],
)
def test_bad_claims(report, claim, message):
    status, out, err = report("check", claim)
    assert (status, out) == (2, "")
    assert message in err
