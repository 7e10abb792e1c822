"""Two players whose results always add up to the same amount, in games where states repeat."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from flint import fmpz
from hypothesis import given
from hypothesis import strategies as st

import numeric
from derive import InputError, games
from derive.errors import ProofError
from derive.games import Game, check, end, go, uniform
from derive.games.finite import aims, structure
from derive.games.finite.model import model_of
from derive.games.language import from_text
from derive.games.stage import Numbers

SIZE = 3
# Each action may end the game, with a result for the first seat, or else go to one of its states.
ACTION = st.tuples(st.integers(-3, 3), st.lists(st.integers(0, SIZE - 1), max_size=3))
STATE = st.tuples(st.integers(1, 2), st.lists(ACTION, min_size=1, max_size=2))


def value_of(table, policy):
    system, rewards = sympy.eye(SIZE), sympy.zeros(SIZE, 1)
    for state, index in enumerate(policy):
        result, targets = table[state][1][index]
        share = sympy.Rational(1, 1 + len(targets))
        rewards[state] = share * (result + len(targets))
        for target in targets:
            system[state, target] -= share
    return system.LUsolve(rewards)[0]


@given(st.lists(STATE, min_size=SIZE, max_size=SIZE))
def test_the_value_is_the_best_of_the_worst_over_both_players_policies(table):
    def actions(state):
        return {
            index: uniform([end((result, 10 - result)), *(go(t, (1, -1)) for t in targets)])
            for index, (result, targets) in enumerate(table[state][1])
        }

    worst = {}
    for policy in product(*(range(len(offered)) for _, offered in table)):
        own = tuple(index for index, (seat, _) in zip(policy, table, strict=True) if seat == 1)
        worst[own] = min(worst.get(own, sympy.oo), value_of(table, policy))
    value = max(worst.values())
    best = games.solve(Game(0, actions, players=2, turn=lambda state: table[state][0]))
    assert best.seat_values == (value, 10 - value)


def test_piglet_to_ten():
    def actions(state):
        seat, own, other, at_risk = state
        win = end((1, 0) if seat == 1 else (0, 1))
        heads = win if own + at_risk + 1 >= 10 else go((seat, own, other, at_risk + 1))
        toss = {"toss": uniform([heads, go((3 - seat, other, own, 0))])}
        return ({"hold": go((3 - seat, other, own + at_risk, 0))} if at_risk else {}) | toss

    best = games.solve(Game((1, 0, 0, 0), actions, players=2, turn=lambda state: state[0]))
    assert best.value == Fraction(5556238701119487884, 10634368774326171875)
    assert best.distribution() == {0: 1 - best.value, 1: best.value}


@pytest.mark.parametrize("more", ["", "\nstart = 4", '\nties = "later"'])
def test_a_file_whose_turns_repeat(more):
    text = 'draw = "d5"\nscore = "latest"\nmust_stop = "score <= 2"\nplayers = 2'
    game = from_text(text + more, "game.toml")
    best = games.solve(game)
    plain = games.solve(Game(game.start, game.actions, players=2, turn=game.turn))
    assert (best.seat_values, best.distribution()) == (plain.seat_values, plain.distribution())
    assert numeric.games.value_iteration(game) == pytest.approx(list(map(float, best.seat_values)))


def waiting(state):
    return {"wait": go(1 - state), "concede": end((state, 1 - state))}


@pytest.mark.parametrize(
    ("actions", "players", "reason"),
    [
        (waiting, 2, "keep it going for ever"),
        (lambda s: {"on": uniform([go(0, (1, 0)), end()])}, 2, "do not always add up"),
        (lambda s: {"on": uniform([go(0), end((1, 0)), end((1, 1))])}, 2, "do not always add up"),
        (lambda s: {"on": uniform([go(0), end((1, 0, 0))])}, 3, "three or more"),
    ],
)
def test_other_cycles_are_refused_with_the_reason(actions, players, reason):
    with pytest.raises(InputError, match=f"play can return to 0, and .*{reason}"):
        games.solve(Game(0, actions, players=players, turn=lambda state: state + 1))


def test_the_checker_does_not_take_it_on_trust_that_play_ends(monkeypatch):
    monkeypatch.setattr(structure, "check_cycles", lambda graph, players: None)
    game = Game(
        0, lambda s: {"end": end((0, 0)), "wait": go(1 - s)}, players=2, turn=lambda s: s + 1
    )
    (stage,) = aims.stages(model_of(game, no_limits=False).choices)
    values = Numbers(np.zeros((2, 2), object), fmpz(1))
    with pytest.raises(ProofError, match="for ever"):
        check.Proof(2, 4, None).confirm(stage, values, values)
