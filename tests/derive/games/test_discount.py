import math
from fractions import Fraction

import pytest

import numeric
from derive import InputError, games
from derive.games import Game, bust, end, go, uniform, weighted


def two_states(state):
    if state == 1:
        return {0: go(1, -1)}
    return {0: uniform([go(0, 5), go(1, 5)]), 1: go(1, 10)}


def test_the_textbook_example_in_which_play_never_ends():
    game = Game(0, two_states, discount="0.95")
    best = games.solve(game)
    assert (best.value, best.action(0), best.expected_draws) == (Fraction(-60, 7), 0, 2)
    assert games.score(game, lambda state: 1).value == -9
    assert str(games.certify(game, 4).value) == "-8.5714"
    assert numeric.games.value_iteration(game) == pytest.approx([-60 / 7])
    (played,) = numeric.games.simulate(game, best.action, trials=5000)
    assert abs(played.mean + 60 / 7) < 5 * played.standard_error


def test_a_large_draw_is_discounted_once():
    for size in 2, 200:
        draw = uniform([go(1)] * size)
        game = Game(0, lambda s, draw=draw: {"a": end(8) if s else draw}, discount=0.5)
        assert games.solve(game).distribution() == {4: 1}
        assert numeric.games.value_iteration(game) == pytest.approx([4])


def test_counts_are_of_the_game_as_it_is_really_played():
    def actions(state):
        return {"on": uniform([go(1), go(1)]) if state else weighted([(1, bust()), (3, go(1))])}

    best = games.solve(Game(0, actions, discount="1/2"))
    assert (best.bust_chance, best.expected_draws) == (Fraction(1, 4), math.inf)


@pytest.mark.parametrize("discount", [0, -1, 1.01, "much", None])
def test_a_bad_discount(discount):
    with pytest.raises(InputError, match=r"^discount: "):
        Game(0, two_states, discount=discount)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([(0, end())], "one or more outcomes"),
        ([(2, end()), (-1, end())], "negative"),
        ([1], "pairs"),
    ],
)
def test_bad_weights(pairs, message):
    with pytest.raises(InputError, match=message):
        games.solve(Game(0, lambda state: {"a": weighted(pairs)}))
