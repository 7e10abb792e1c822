import math
from fractions import Fraction
from itertools import pairwise

import mpmath
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import numeric
from derive import InputError, LimitError, blackjack
from derive.blackjack import equation, first_seat, seats_closed, seats_series
from derive.certified import precision
from derive.errors import ProofError
from derive.identities import require_zero
from tests import oracles, quadrature

CONSTANTS = oracles.constants("blackjack.txt")


def solve(name, digits):
    kind, players, *seat = name.split(".")
    if kind == "threshold":
        return blackjack.threshold(players=int(players), digits=digits)
    return blackjack.win_probabilities(players=int(players), digits=digits)[int(seat[0]) - 1]


@pytest.mark.parametrize("name", CONSTANTS)
def test_a_thousand_digits(name):
    assert str(solve(name, 1000)) == oracles.rounded(oracles.fraction_of(CONSTANTS[name]), 1000)


@given(st.sampled_from(sorted(CONSTANTS)), st.integers(1, 900))
def test_containment_width_and_rounding_at_any_precision(name, digits):
    truth, found = oracles.fraction_of(CONSTANTS[name]), solve(name, digits)
    assert found.lower < truth < found.upper
    assert found.upper - found.lower < Fraction(1, 10 ** (digits + 5))
    assert str(found) == oracles.rounded(truth, digits)


def test_the_digits_just_before_a_near_boundary():
    near = [
        (name, place)
        for name, text in CONSTANTS.items()
        for place in range(1, 1000)
        if text[2 + place : 5 + place] in ("499", "500")
    ]
    assert len(near) > 5
    for name, place in near:
        assert str(solve(name, place)) == oracles.rounded(
            oracles.fraction_of(CONSTANTS[name]), place
        )


def test_a_lone_player():
    assert str(blackjack.threshold(players=1, digits=3)) == "0.000"
    (chance,) = blackjack.win_probabilities(players=1)
    assert chance.lower == chance.upper == 1


def test_three_seats():
    assert [str(chance) for chance in blackjack.win_probabilities(players=3, digits=20)] == [
        "0.28591567115768323811",
        "0.32483140271150354542",
        "0.38925292613081321646",
    ]


@pytest.mark.parametrize("players", [2, 7, 13, 40, 1000, 10**6, 10**20])
def test_quadrature_changes_sign_across_the_enclosure(players):
    n, found = players - 1, blackjack.threshold(players=players, digits=30)
    with mpmath.workdps(80):

        def all_bust(gap):
            return mpmath.exp(n * mpmath.log1p(-gap * mpmath.exp(1 - gap)))

        def excess(a):
            gap = 1 - mpmath.mpf(a.numerator) / a.denominator
            return all_bust(gap) - gap * mpmath.quad(lambda t: all_bust(gap * t), [0, 0.2, 1])

        assert excess(found.lower) < 0 < excess(found.upper)


@given(st.integers(1, 80), st.integers(30, 300))
def test_both_forms_of_the_integral_agree(n, bits):
    with precision(bits + n + 60):
        x = (1 - equation.enclose(n, 40)).mid()
        exp_a = (1 - x).exp()
        point = equation.Point(x, exp_a, (1 - x * exp_a) ** n)
        closed, _ = equation.closed(n, point, arb.const_e(), bits)
        series, tail = equation.series(n, point, arb.const_e(), bits)
        assert closed.overlaps(series + arb(0, tail))
        assert tail + closed.rad() + series.rad() < arb(2) ** -bits


@given(st.integers(2, 300) | st.integers(2, 10**120), st.integers(1, 250))
def test_more_digits_stay_inside_and_more_players_stand_higher(players, digits):
    rough = blackjack.threshold(players=players, digits=digits)
    fine = blackjack.threshold(players=players, digits=digits + 260)
    assert rough.lower < fine.lower < fine.upper < rough.upper
    assert fine.upper < blackjack.threshold(players=players + 1, digits=digits + 260).lower


@pytest.mark.parametrize("players", [2, 6, 60])
def test_the_anchored_exponential_agrees_with_the_plain_one(players, monkeypatch):
    anchored = blackjack.threshold(players=players, digits=12_000)
    monkeypatch.setattr(equation, "_ANCHOR_FROM_BITS", math.inf)
    assert str(anchored) == str(blackjack.threshold(players=players, digits=12_000))


def test_a_wrong_start_is_not_certified(monkeypatch):
    monkeypatch.setattr(equation, "_seed", lambda n: arb("0.43"))
    with pytest.raises(ProofError, match="left the interval"):
        blackjack.threshold()


@pytest.mark.slow
def test_a_root_outside_the_game_is_not_certified(monkeypatch):
    form = sympy.lambdify(blackjack.derivation().a, blackjack.closed_form(players=9), "mpmath")
    with mpmath.workdps(40):
        other = mpmath.findroot(form, -2.498)
        assert -2.499 < other < -2.497
    monkeypatch.setattr(equation, "_seed", lambda n: arb(1 - float(other)))
    monkeypatch.setattr(equation, "choose", lambda n, bits: (equation.closed, 80, 0))
    with pytest.raises(ProofError, match=r"outside \[0, 1\]"):
        blackjack.threshold(players=9)


@pytest.mark.parametrize("x", [-0.01, 1, 3.5])
def test_the_series_refuses_a_point_where_its_tail_bound_fails(x):
    with pytest.raises(ProofError):
        equation.series(9, equation.Point.at(9, arb(x), arb(1 - x).exp()), arb.const_e(), 30)


@pytest.mark.parametrize("route", [seats_closed, seats_series])
@pytest.mark.parametrize("thresholds", [(0, 0.7, 0.6), (0.1, 0.6, 0.7), (0, 0.6, 9), (0, -2.5)])
def test_the_seats_refuse_thresholds_out_of_order(route, thresholds):
    with pytest.raises(ProofError):
        route.chances(list(map(arb, thresholds)), 60)


def test_a_googol_of_players_is_near_the_approximation():
    n = 10**100
    gap = 1 - blackjack.threshold(players=n + 1, digits=150).lower
    assert float(gap * n) == pytest.approx(math.log(math.e * n + 1) / math.e, rel=1e-12)


@settings(max_examples=20)
@given(st.integers(2, 11), st.integers(30, 300))
def test_both_routes_to_the_seats_agree(players, bits):
    thresholds = [equation.enclose(n, bits + 80) for n in range(players)]
    closed, series = (
        seats_closed.chances(thresholds, bits + 80),
        seats_series.chances(thresholds, bits),
    )
    for one, other in zip(closed, series, strict=True):
        assert other.contains(one)
        assert other.rad() < arb(2) ** (16 - bits)


def test_terms_that_are_cut_off_still_count(monkeypatch):
    thresholds = [equation.enclose(n, 200) for n in range(5)]
    monkeypatch.setattr(seats_series, "_length", lambda growth, bits: 4)
    rough, fine = seats_series.chances(thresholds, 200), seats_closed.chances(thresholds, 200)
    assert all(
        wide.contains(narrow) and wide.rad() < 0.1 for wide, narrow in zip(rough, fine, strict=True)
    )


@pytest.mark.parametrize("players", [2, 5, 9, 40])
def test_seats_sum_to_one_and_later_is_better(players):
    seats = blackjack.win_probabilities(players=players)
    assert sum(seat.lower for seat in seats) < 1 < sum(seat.upper for seat in seats)
    assert all(early.upper < late.lower for early, late in pairwise(seats))


class TestWinChance:
    @pytest.mark.parametrize(
        ("players", "threshold", "chance"),
        [(3, 0, "0.1648664409691294054474713556"), (5, "3/10", "0.1193293392936331230744116391")],
    )
    def test_known_answers(self, players, threshold, chance):
        assert str(blackjack.win_chance(players=players, threshold=threshold, digits=28)) == chance

    @pytest.mark.slow
    @pytest.mark.parametrize("players", [1, 2, 3, 6, 25])
    @pytest.mark.parametrize("threshold", ["1e-40", "1/3", "0.6", "0.8", "0.999"])
    def test_it_encloses_the_quadrature(self, players, threshold):
        found = blackjack.win_chance(players=players, threshold=threshold, digits=15)
        truth = quadrature.win_chance(players, Fraction(threshold))
        assert found.lower - Fraction(1, 10**36) < truth < found.upper + Fraction(1, 10**36)
        assert str(found) == oracles.rounded(truth, 15)

    @pytest.mark.slow
    @pytest.mark.parametrize(("players", "threshold"), [(1, 0.5), (3, 0), (4, 0.4), (4, 0.9)])
    def test_playing_the_game_agrees(self, players, threshold):
        later = [float(blackjack.threshold(players=left)) for left in range(players - 1, 0, -1)]
        played = numeric.blackjack.simulate(thresholds=[threshold, *later], trials=10**6)[0]
        chance = float(blackjack.win_chance(players=players, threshold=threshold))
        assert abs(played.mean - chance) < 5 * played.standard_error < 0.002

    @pytest.mark.parametrize("later", [2, 3, 4])
    def test_a_threshold_that_cannot_be_told_from_a_later_seats(self, later):
        own = blackjack.threshold(players=later, digits=400)
        truth = oracles.rounded(quadrature.win_chance(5, own.lower), 30)
        for threshold in own.lower, own.upper:
            assert str(blackjack.win_chance(players=5, threshold=threshold)) == truth

    @pytest.mark.slow
    @pytest.mark.parametrize("players", [2, 3, 12, 40])
    def test_the_best_threshold_wins_the_first_seats_share_and_no_other_does(self, players):
        best = blackjack.threshold(players=players, digits=60).lower
        share = blackjack.win_probabilities(players=players, digits=50)[0]
        assert str(blackjack.win_chance(players=players, threshold=best, digits=50)) == str(share)
        for other in 0, best / 2, best - Fraction(1, 10**9), best + Fraction(1, 10**9):
            assert blackjack.win_chance(players=players, threshold=other).upper < share.lower

    def test_the_ends(self):
        for players, threshold, chance in (1, 0, 1), (1, 1, 0), (10**100, 1, 0):
            found = blackjack.win_chance(players=players, threshold=threshold)
            assert found.lower == found.upper == chance
        almost_bust = blackjack.win_chance(threshold=1 - Fraction(1, 10**1000), digits=9)
        assert repr(almost_bust) == "Certified(< 1e-9, digits=9)"

    def test_a_vast_table_needs_only_the_thresholds_above_the_one_given(self):
        """With the best a, the chance is e^a g(a)^n, which tends to 1 / n."""
        n = 10**40
        best = blackjack.threshold(players=n + 1, digits=100).lower
        chance = blackjack.win_chance(players=n + 1, threshold=best, digits=60)
        assert float(chance.lower * n) == pytest.approx(1, rel=1e-12)

    @pytest.mark.parametrize("threshold", [-0.1, "1.01", "x", True, None, float("nan")])
    def test_a_bad_threshold(self, threshold):
        with pytest.raises(InputError, match=r"^threshold: "):
            blackjack.win_chance(threshold=threshold)

    @pytest.mark.parametrize(("players", "digits"), [(10**6, 30), (10**100, 5), (90, 10**6)])
    def test_past_a_limit(self, players, digits):
        with pytest.raises(LimitError, match="past the limit of"):
            blackjack.win_chance(players=players, threshold=0.5, digits=digits)

    def test_thresholds_out_of_order_are_refused(self, monkeypatch):
        honest = equation.enclose
        monkeypatch.setattr(
            equation, "enclose", lambda n, bits: honest({1: 2, 2: 1}.get(n, n), bits)
        )
        with pytest.raises(ProofError):
            first_seat.enclose(3, fmpq(0), 50)

    def test_the_derivations_chance_holds_from_the_second_seats_threshold_up(self):
        steps = blackjack.derivation()
        formula = steps.chance.replace(steps.g, sympy.Lambda(steps.bust.lhs.args, steps.bust.rhs))

        def shortfall(a):
            true_chance = float(blackjack.win_chance(players=3, threshold=a))
            return true_chance - formula.subs({steps.n: 2, steps.a: a}).evalf()

        assert abs(shortfall(0.571)) < 1e-14
        assert shortfall(0.56) > 1e-6


@pytest.mark.parametrize("players", [2, 3, 5])
def test_the_closed_form_vanishes_at_the_threshold(players):
    root = sympy.Float(str(blackjack.threshold(players=players, digits=40)), 50)
    form = blackjack.closed_form(players=players)
    assert abs(form.subs(blackjack.derivation().a, root).evalf(50)) < 1e-38


def test_the_derivation_can_be_used():
    steps = blackjack.derivation()
    bust = sympy.Lambda(steps.bust.lhs.args, steps.bust.rhs)
    at_root = {steps.n: 1, steps.a: float(blackjack.threshold())}
    for route in steps.by_winning, steps.by_payoff, steps.chance:
        assert route.replace(steps.g, bust).subs(at_root).evalf() == pytest.approx(0.4249857426)
    assert abs(steps.derivative.replace(steps.g, bust).subs(at_root).evalf()) < 1e-14


def test_a_false_step_is_caught():
    with pytest.raises(ProofError):
        require_zero(sympy.exp(sympy.Symbol("x")) - 1)
