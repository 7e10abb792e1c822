"""A sum that grows beside other variables is bounded by a horizon or by a cap, with proof."""

import pickle
from fractions import Fraction

import pytest

from derive import games
from derive.errors import ProofError
from derive.games import check
from derive.games.finite import cap
from derive.games.language import from_text

PIG = Fraction(492303203, 60466176)
STRIKES = """
draw = "d6"
score = "score + draw * (draw > 1)"
bust = "strikes == 3"
[state]
strikes = 0
[next]
strikes = "strikes + (draw == 1)"
"""
WITH_ACTIONS = """
payoff = "pot"
[state]
pot = 0
strikes = 0
[actions.hold]
end = true
[actions.roll]
draw = "d6"
next = {pot = "pot + draw * (draw > 1)", strikes = "strikes + (draw == 1)"}
bust = "strikes == 3"
"""
ALWAYS_AT_RISK = STRIKES.replace("strikes == 3", "strikes == 3 or draw == 2")


def load(text):
    return from_text(text, "game.toml")


def cut_short(text, highest):
    return games.solve(load(f'must_stop = "score > {highest}"' + text))


def test_one_strike_is_pig():
    assert games.solve(load(STRIKES.replace("== 3", "== 1"))).value == PIG


def test_a_horizon_holds_in_every_case_of_the_other_variables():
    assert games.solve(load(ALWAYS_AT_RISK)).value == cut_short(ALWAYS_AT_RISK, 80).value
    program = load(ALWAYS_AT_RISK).program
    check.confirm_horizon(program, 18)
    with pytest.raises(ProofError):  # it would do for two strikes
        check.confirm_horizon(program, 17)


def test_three_strikes_are_two_free_runs_and_then_pig():
    def pig(score):
        return score if score >= 20 else sum(map(pigs.get, range(score + 2, score + 7))) / 6

    pigs = {}
    for score in range(26, -1, -1):
        pigs[score] = Fraction(pig(score))
    # A free run adds 20 on average, and Pig adds something only from a score below 20.
    visits = {0: Fraction(1)}
    for score in range(1, 20):
        visits[score] = sum(visits.get(score - face, 0) for face in range(2, 7)) / Fraction(6)
    gain = sum(
        visits[one] * visits[other] / 36 * (pigs[one + other] - one - other)
        for one in range(20)
        for other in range(20 - one)
    )
    for text in STRIKES, WITH_ACTIONS:
        best = pickle.loads(pickle.dumps(games.solve(load(text))))
        assert best.value == 40 + gain
        assert best.distribution() is None
        assert games.certify(load(text), 20).value.lower < 40 + gain


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        'bust_payoff = "score * 0.9"',  # which needs a cap of over 200
        'cost = 1\npayoff = "2 * score - 7 * strikes"',
        'minimize = true\npayoff = "100 - score"\nbust_payoff = 100',
        'payoff = "max(score - 50, 0)"',
    ],
)
def test_a_cap_gives_the_limit_of_games_that_are_cut_short(keys):
    best = games.solve(load(keys + STRIKES))
    cut = cut_short("\n" + keys + STRIKES, 1200)
    for name in "value", "expected_draws", "bust_chance":
        assert abs(getattr(best, name) - getattr(cut, name)) < 1e-15
    for state in best.states:
        assert best.best_actions(state) == cut.best_actions(state)


@pytest.mark.parametrize(
    "text",
    [
        'payoff = "score**2"' + STRIKES,
        'payoff = "score * (3 - strikes)"' + STRIKES,
        'payoff = "score + 99 * (score > 500)"' + STRIKES,
        'payoff = "-score"' + STRIKES,
        'bust_payoff = "2 * score"' + STRIKES,
        "discount = 0.99" + STRIKES,
        "start = 100" + STRIKES,
        'must_stop = "score > 500"' + STRIKES,
        STRIKES.replace("draw * (draw > 1)", "draw - 2"),
        STRIKES.replace("score + draw", "2 * score + draw"),
        STRIKES.replace("draw * (draw > 1)", "100 * draw"),
        STRIKES.replace("(draw == 1)", "(draw == 1 or score > 500)"),
        STRIKES.replace('"d6"', '{1 = "1 + score // 500", 6 = 5}'),
    ],
)
def test_a_cap_that_the_rules_do_not_support(text):
    assert check.allows_cap(load(STRIKES).program, 64)
    assert not check.allows_cap(load(text).program, 64)


def test_a_capped_game_that_pays_wrongly_fails_the_replay(monkeypatch):
    honest = cap.capped
    monkeypatch.setattr(cap, "capped", lambda program, at: honest(program, at + 1))
    with pytest.raises(ProofError):
        games.solve(load(STRIKES))
