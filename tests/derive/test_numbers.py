import copy
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from multiprocessing import get_context

import flint
import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from derive import InputError, LimitError, blackjack, d20, digits, games, new21
from derive.certified import readable
from derive.inputs import read_number
from tests import oracles


@given(st.fractions(), st.integers(1, 40))
def test_decimal_rounds_as_python_does(value, places):
    assert digits.decimal(value, places) == oracles.rounded(value, places)


@given(st.fractions().filter(bool), st.integers(-400, 400))
def test_scientific_is_within_half_a_unit(value, shift):
    value *= Fraction(10) ** shift
    mantissa, exponent = digits.scientific(value).split("e")
    assert 1 <= abs(Fraction(mantissa)) < 10
    assert abs(Fraction(mantissa) - value / Fraction(10) ** int(exponent)) <= Fraction(1, 200)


def test_a_small_value_is_never_shown_as_zeros():
    assert digits.readable(Fraction(1, 10**9), 3) == "1.00e-9"
    assert digits.readable(0, 3) == "0.000"
    tiny = new21.certified_probability(n=1, k=1, max_points=10**50, digits=5)
    assert str(tiny) == "0.00000"
    assert readable(tiny) in ("1.00e-50", "< 1e-5")


@pytest.mark.parametrize(
    "half",
    [
        Fraction(1, 2),
        Decimal("0.50"),
        0.5,
        np.float64(0.5),
        np.float32(0.5),
        sympy.Rational(1, 2),
        "1/2",
        " 1 / 2 ",
        ".5",
        "0,5",
        "$0.50",
        "0,50 €",
        "½",
        "5e-1",
        "50%",
        "50 cents",
        "+0.5",
        "０.５",
    ],
)
def test_every_way_to_write_an_amount(half):
    assert d20.solve(cost=half) == d20.solve(cost=Fraction(1, 2))


def test_a_float_stands_for_its_shortest_decimal():
    assert d20.solve(cost=0.1) == d20.solve(cost="1/10")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("15 1/6", "91/6"),
        ("15⅙", "91/6"),
        ("15 ¹⁄₆", "91/6"),
        ("−1 1/2", "-3/2"),
        ("10²", "100"),
        ("1,234.5", "2469/2"),
        ("1.234,5", "2469/2"),
        ("1 000 000", "1000000"),
        ("-$2", "-2"),
        ("0,125", "1/8"),
        ("0.123 45", "0.12345"),
        ("2**10", "1024"),
        ("$2$", "2"),
    ],
)
def test_reading_numbers(text, value):
    assert read_number(text, "x").value == Fraction(value)


@pytest.mark.parametrize(
    "text",
    [
        *(f"1.50{times}10^1" for times in ("×", " × ", "x", " X ", "*", "·", "⋅", r"\times")),
        *("1.50×10¹", "1,50·10¹", "1.50*10**1", "1.50×10^+1", "150×10⁻¹", "150 x 10^(−1)"),
        *(r"1.50 \times 10^{1}", r"$1.50\,\cdot\,10^{1}$", r"150\times10^{-1}", "1.50×10^3 %"),
    ],
)
def test_a_multiple_of_a_power_of_ten_keeps_its_precision(text):
    written = read_number(text, "x")
    assert (written.value, written.places) == (15, 1)


@pytest.mark.parametrize("text", ["1.5×10", "1.5×2^3", "1/2×10^3", "×10^3", "1×10^1.5", "1×10^{2"])
def test_other_products_are_refused(text):
    with pytest.raises(InputError, match="cannot read"):
        read_number(text, "x")


@given(st.text("0123456789.,/e^*-+ %$½²_×", max_size=8) | st.text(max_size=5))
def test_any_text_is_read_or_refused(text):
    try:
        value = read_number(text, "x").value
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert isinstance(value, Fraction)


@pytest.mark.parametrize(
    ("function", "name", "value"),
    [
        *((d20.solve, "sides", v) for v in (0, -1, True, 2.5, "20", None, np.True_)),
        *(
            (d20.solve, "cost", v)
            for v in (-1, "x", "1/0", True, float("nan"), float("inf"), "1,234", [1])
        ),
        (d20.expected_value, "threshold", 20),
        (new21.probability, "k", -1),
        (new21.probability, "max_points", 0),
        (blackjack.threshold, "players", 0),
        (blackjack.threshold, "digits", 0),
    ],
)
def test_bad_input_names_its_argument(function, name, value):
    with pytest.raises(InputError, match=f"^{name}: ") as caught:
        function(**{name: value})
    assert isinstance(caught.value, ValueError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (blackjack.threshold, {"digits": 10**9}),
        (blackjack.threshold, {"players": 10**2000}),
        (blackjack.threshold, {"players": 10**4, "digits": 10**6}),
        (blackjack.win_probabilities, {"players": 10**6}),
        (blackjack.win_probabilities, {"players": 100, "digits": 10**4}),
        (blackjack.closed_form, {"players": 1000}),
        (new21.probability, {"n": 10**18, "k": 10**18}),
        (new21.distribution, {"max_points": 10**12}),
        (new21.distribution, {"k": 10**6, "max_points": 10**4}),
        (
            new21.certified_probability,
            {"n": 10**11, "k": 10**11, "max_points": 10**6, "digits": 10**6},
        ),
        (d20.solve, {"cost": "1e999999999"}),
        (d20.solve, {"cost": "9^999999999"}),
    ],
)
def test_past_a_limit(function, arguments):
    with pytest.raises(LimitError, match="past the limit of"):
        function(**arguments)


def test_numpy_and_sympy_integers_count():
    assert d20.solve(sides=np.int64(20)) == d20.solve(sides=sympy.Integer(20)) == d20.solve()


@pytest.mark.parametrize(
    "result",
    [
        lambda: new21.probability(n=6005, k=6000),
        lambda: d20.solve(sides=7**6000),
        lambda: blackjack.threshold(digits=5000),
    ],
)
def test_long_results_print_pickle_and_typeset(result):
    limit, value = sys.get_int_max_str_digits(), result()
    assert len(repr(value)) < 150
    assert len(value._repr_latex_()) < 250
    assert len(str(value)) > 50
    assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
    assert hash(value) == hash(result())
    assert sys.get_int_max_str_digits() == limit


def test_a_long_fraction_goes_into_formatted_text():
    chance = new21.probability(n=6005, k=6000)
    assert f"{chance}" == f"{chance:>10}" == str(chance)
    assert f"{chance:.5000f}" == digits.decimal(chance, 5000)
    assert f"{chance:.2e} {chance:.3g}" == "8.18e-1 0.818"
    value = d20.solve().value
    assert f"{value:6}|{value:*<6}|{value:.2f}" == "  91/6|91/6**|15.17"


def test_numbers_pickled_by_the_first_release_still_load():
    old = pickle.loads((oracles.DATA / "numbers-0.1.0.pickle").read_bytes())
    assert repr(old["fraction"]) == "Fraction(14655555741372161, 20000000000000000)"
    assert old["solution"] == d20.solve(sides=6)
    assert old["score"].value == Fraction(15625, 1944)
    assert old["score"].loss == Fraction(6303203, 60466176)
    alpha, truth = old["certified"], oracles.constants("blackjack.txt")["threshold.2"]
    assert repr(alpha) == "Certified(0.57055652829519647683, digits=20)"
    assert alpha.lower < oracles.fraction_of(truth) < alpha.upper
    assert mpmath.nstr(alpha.mpf, 20) == str(alpha)


def test_results_are_immutable():
    for result, field in (d20.solve(), "value"), (blackjack.threshold(), "digits"):
        with pytest.raises(AttributeError):
            setattr(result, field, 1)


def test_the_mpmath_number_has_all_the_digits():
    alpha = blackjack.threshold(digits=200)
    assert isinstance(alpha.mpf, mpmath.mpf)
    assert mpmath.nstr(alpha.mpf, 200, strip_zeros=False) == str(alpha)


def test_threads_agree_and_leave_the_callers_precision_alone():
    def work(size):
        return (
            str(blackjack.threshold(players=size, digits=20 * size)),
            str(blackjack.win_probabilities(players=size % 4 + 1, digits=size)[0]),
            str(new21.certified_probability(n=10**6, k=10**6, max_points=1000 * size)),
        )

    expected, interval = list(map(work, range(1, 25))), sys.getswitchinterval()
    with mpmath.workdps(7), flint.ctx.workprec(11), ThreadPoolExecutor(6) as pool:
        try:
            sys.setswitchinterval(1e-5)
            assert list(pool.map(work, range(1, 25))) == expected
        finally:
            sys.setswitchinterval(interval)
        assert (mpmath.mp.dps, flint.ctx.prec) == (7, 11)


def test_a_process_pool_carries_games_and_results():
    pig = games.load(oracles.ROOT / "reports/examples/pig.toml")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(games.solve, pig).result().value == Fraction(492303203, 60466176)
        assert pool.submit(blackjack.threshold, players=3).result() == blackjack.threshold(
            players=3
        )
        with pytest.raises(InputError, match="sides"):
            pool.submit(d20.solve, sides=0).result()
