import math
from fractions import Fraction

import pytest
import sympy
from flint import fmpz
from hypothesis import given
from hypothesis import strategies as st

from derive import new21
from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.new21 import binomial, root_sum, solver
from tests import oracles


@st.composite
def undecided_games(draw, rounds=(0, 12), most_points=60):
    """k, the points, and a count of good scores that leaves the chance between 0 and 1."""
    points = draw(st.integers(2, most_points))
    k = draw(st.integers(max(rounds[0] * points, 1), rounds[1] * points))
    return k, points, draw(st.integers(1, points - 1))


def exact(k, points, good):
    return new21.probability(n=k + good - 1, k=k, max_points=points)


@pytest.mark.parametrize(
    ("n", "k", "chance"),
    [(10, 1, "1"), (6, 1, "3/5"), (0, 0, "1"), (3, 17, "0"), (21, 17, "0.73277778706860805")],
)
def test_known_answers(n, k, chance):
    assert new21.probability(n=n, k=k, max_points=10) == Fraction(chance)


def test_a_large_published_case():
    chance = new21.certified_probability(n=9811, k=8776, max_points=1096, digits=15)
    assert str(chance) == "0.996955865206366"


@given(st.integers(0, 130), st.integers(0, 90), st.integers(1, 40))
def test_the_probability_equals_brute_force_in_lowest_terms(n, k, points):
    chance = new21.probability(n=n, k=k, max_points=points)
    assert chance == oracles.new21_probability(n, k, points)
    assert math.gcd(chance.numerator, chance.denominator) == 1


@given(st.integers(0, 50), st.integers(1, 40))
def test_the_distribution_equals_brute_force(k, points):
    chances = new21.distribution(k=k, max_points=points)
    assert chances == oracles.new21_distribution(k, points)
    assert list(chances) == sorted(chances)


@given(undecided_games(rounds=(0, 150), most_points=32))
def test_the_two_exact_routes_agree_on_both_sides_of_the_switch(game):
    k, points, good = game
    by_binomials = binomial.exact_sum(binomial.terms(k, points, good), k, points)
    assert by_binomials == sum(solver.overshoot_weights(k, points)[:good])


@pytest.mark.parametrize("route", [binomial, root_sum])
@given(undecided_games(rounds=(2, 120)), st.integers(20, 400))
def test_each_enclosure_holds_the_fraction_and_is_narrow(route, game, bits):
    lower, upper = route.enclose(*game, bits)
    truth = to_fmpq(exact(*game))
    assert lower < truth < upper or lower == truth == upper
    assert (upper - lower) * 2**bits < 8


@given(undecided_games(rounds=(2, 9)), st.integers(1, 4))
def test_the_roots_left_out_stay_within_their_bound(game, pairs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(root_sum, "_pairs", lambda k, points, bits: min(pairs, points // 2))
        lower, upper = root_sum.enclose(*game, 60)
    assert lower < to_fmpq(exact(*game)) < upper


@given(undecided_games(rounds=(2, 40)))
def test_a_settled_chance_is_as_near_its_limit_as_promised(game):
    k, points, good = game
    gap = abs(to_fmpq(exact(*game)) - root_sum.limit(points, good))
    assert all(gap * 2**bits < 1 for bits in range(60) if root_sum.has_settled(k, points, bits))


@pytest.mark.parametrize("game", [(199, 100, 5), (1, 100, 5), (900, 100, 0), (900, 100, 101)])
def test_the_sum_over_roots_checks_its_conditions(game):
    with pytest.raises(ProofError):
        root_sum.enclose(*game, 30)


def test_a_cost_model_that_picks_an_unfit_route_proves_nothing(monkeypatch):
    monkeypatch.setattr(root_sum, "seconds", lambda k, points, bits: -1)
    with pytest.raises(ProofError):
        new21.certified_probability(n=1000, k=1000, max_points=900)


def test_a_ball_around_no_single_root_is_refused(monkeypatch):
    monkeypatch.setattr(root_sum, "doubling", lambda start, goal: [])
    monkeypatch.setattr(root_sum, "_SEED_BITS", -26)  # leaves two bits of precision
    with pytest.raises(ProofError, match="not isolated"):
        root_sum._root(1, 10, 60)


def test_the_exact_routes_check_their_conditions():
    with pytest.raises(ProofError):
        solver._short_game(11, 10)
    with pytest.raises(ProofError):
        binomial.exact_sum(iter([binomial.BinomialTerm(fmpz(1), 0, 6)]), 5, 10)


@given(undecided_games(rounds=(0, 300)), st.integers(1, 60))
def test_certified_digits_are_the_rounded_fraction(game, digits):
    k, points, good = game
    chance = new21.certified_probability(n=k + good - 1, k=k, max_points=points, digits=digits)
    assert chance.lower <= exact(*game) <= chance.upper
    assert chance.upper - chance.lower < Fraction(1, 10 ** (digits + 5))
    assert str(chance) == oracles.rounded(exact(*game), digits)


@pytest.mark.parametrize(("n", "digits"), [(1, "0.12"), (3, "0.38")])
def test_an_exact_half_rounds_to_even(n, digits):
    assert str(new21.certified_probability(n=n, k=1, max_points=8, digits=2)) == digits


@pytest.mark.parametrize(("beyond", "digits"), [(-1, "0.12"), (0, "0.12"), (1, "0.13")])
def test_a_chance_very_near_a_half_gets_the_digits_asked_for(beyond, digits):
    eighth = 10**2000
    chance = new21.certified_probability(n=eighth + beyond, k=1, max_points=8 * eighth, digits=2)
    assert (str(chance), chance.digits) == (digits, 2)


def test_a_limit_on_a_rounding_boundary_is_approached_from_the_right_side():
    """With 15 points the chance tends to 1/8, which is half-way between 0.12 and 0.13."""
    seen = set()
    for k in range(3000, 3032):
        seen.add(digits := str(new21.certified_probability(n=k, k=k, max_points=15, digits=2)))
        assert digits == oracles.rounded(exact(k, 15, 1), 2)
    far = {
        str(new21.certified_probability(n=k, k=k, max_points=15, digits=2))
        for k in range(10**18, 10**18 + 16)
    }
    assert seen == far == {"0.12", "0.13"}


def test_huge_k_gives_the_triangular_limit():
    chance = new21.certified_probability(n=10**18 + 99, k=10**18, max_points=10_000, digits=50)
    limit = sum(Fraction(2 * (10_000 - j), 10_000 * 10_001) for j in range(100))
    assert str(chance) == oracles.rounded(limit, 50)


def test_a_thousand_digits():
    expected = oracles.constants("new21.txt")["n=2005,k=2000,max_points=12"]
    assert str(new21.certified_probability(n=2005, k=2000, max_points=12, digits=1000)) == expected


def test_the_generating_function_gives_the_chances_of_passing_through():
    steps = new21.derivation()
    series = sympy.series(steps.generating_function.subs(steps.W, 3), steps.x, 0, 8)
    for score in range(1, 8):
        assert series.coeff(steps.x, score) == oracles.new21_distribution(score, 3)[score]
    assert steps.density.subs(steps.W, 3) == sympy.Rational(1, 2)
