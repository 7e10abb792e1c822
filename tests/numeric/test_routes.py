from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import numeric
from derive import InputError, LimitError, blackjack, d20, games
from tests import oracles

ALGORITHMS = (
    numeric.new21.recursion_tree,
    numeric.new21.memoised_search,
    numeric.new21.sliding_window,
)


def near(estimate, truth):
    """A value below 0 is the small difference of wins and losses of 1."""
    scale = float(truth) if truth > 0 else 1
    return abs(estimate.mean - float(truth)) < 5 * estimate.standard_error < 0.03 * scale


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(st.integers(0, 20), st.integers(0, 11), st.integers(1, 7))
def test_new21_algorithms_equal_brute_force(algorithm, n, k, points):
    found = algorithm(n=n, k=k, max_points=points).probability
    assert found == pytest.approx(float(oracles.new21_probability(n, k, points)), abs=1e-12)


def test_their_work_is_counted():
    # With two points the tree has 2 F(k + 2) - 1 nodes, and F(12) is 144.
    assert [algorithm(k=10, max_points=2).work for algorithm in ALGORITHMS] == [287, 21, 12]


def test_a_deep_search_needs_no_recursion():
    assert numeric.new21.memoised_search(
        n=10**4, k=10**4, max_points=2
    ).probability == pytest.approx(2 / 3)


@given(st.integers(1, 200), st.fractions(0, 10, max_denominator=10))
def test_value_iteration_equals_the_closed_form(sides, cost):
    found = numeric.d20.value_iteration(sides=sides, cost=cost)
    assert found == pytest.approx(float(d20.solve(sides=sides, cost=cost).value), rel=1e-11)


def test_value_iteration_does_not_return_quietly_at_its_cap():
    with pytest.raises(LimitError):
        numeric.d20.value_iteration(sides=10**9)


@pytest.mark.parametrize("players", [1, 2, 3, 30, 51, 52, 1000, 10**6, 10**9])
def test_scipy_finds_the_threshold(players):
    truth = float(blackjack.threshold(players=players))
    assert numeric.blackjack.threshold_by_root(players=players) == pytest.approx(truth, abs=1e-13)
    assert numeric.blackjack.threshold_by_maximising(players=players) == pytest.approx(
        truth, abs=1e-7
    )


def test_simulations_land_near_the_truth():
    assert near(numeric.new21.simulate(), oracles.new21_probability(21, 17, 10))
    assert near(numeric.d20.simulate(threshold=14), Fraction(91, 6))
    thresholds = [float(blackjack.threshold(players=left)) for left in (3, 2, 1)]
    seats = numeric.blackjack.simulate(thresholds=thresholds)
    assert all(map(near, seats, blackjack.win_probabilities(players=3)))


def test_the_seed_decides_a_simulation():
    first, again, other = (numeric.d20.simulate(threshold=9, trials=99, seed=s) for s in (5, 5, 6))
    assert first == again
    assert first.mean != other.mean
    assert (first.trials, first.seed) == (99, 5)


EXAMPLES = map(games.load, sorted((oracles.ROOT / "reports/examples").glob("*.toml")))
TOO_LARGE = "incan-gold.toml"  # for floats, which take each state in turn
FINITE = [g for g in EXAMPLES if not (g.spec.law or g.spec.target or g.spec.place == TOO_LARGE)]


@pytest.mark.large
@pytest.mark.parametrize("game", FINITE, ids=lambda game: game.spec.place)
def test_every_finite_example_by_floats_and_by_playing(game):
    best = games.solve(game)
    assert numeric.games.value_iteration(game) == pytest.approx(list(map(float, best.seat_values)))
    assert all(map(near, numeric.games.simulate(game, best.action), best.seat_values))


def test_value_iteration_gives_no_credit_for_playing_for_ever():
    game = games.Game(0, lambda state: {"wait": games.go(0), "pay": games.end(-5)})
    assert numeric.games.value_iteration(game) == (-5,)


@pytest.mark.parametrize(
    "arguments", [{"threshold": 20}, {"threshold": 1, "trials": 1}, {"threshold": 1, "seed": -1}]
)
def test_bad_input(arguments):
    with pytest.raises(InputError):
        numeric.d20.simulate(**arguments)
