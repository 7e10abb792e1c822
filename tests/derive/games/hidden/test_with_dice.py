"""Symmetric equilibria with dice and cards."""

import pickle
from fractions import Fraction

import pytest
from flint import fmpq_mat
from hypothesis import given
from hypothesis import strategies as st

from derive import InputError, LimitError, games
from derive.algebra import complementarity
from derive.games import Position
from derive.games.language import from_text
from tests import hidden_games as oracle
from tests.hidden_games import DECK, PIG, THREE_SPINS, TO_TEN, TWO_SPINS, hidden
from tests.limits import lower_limit

TINY = Fraction(1, 10**25)
WIDE = (
    'payoff = "score"; [state]; score = 0; [actions.bank]; end = true; [actions.throw]; '
    'each = {n = "1..2"}; when = "draws < 3"; draw = "(n)d3"; reward = "-n / 2"; '
    'next = {score = "score + draw"}; bust = "count(1) > 0"; end = "score > 8"'
)


def solved(game, digits=20):
    return games.solved_game(game, digits)


def named(game):
    found = solved(game)
    return {q.name: str(q.find()) for q in found.quantities()} | {
        name: str(value) for name, value in found.thresholds.items()
    }


@pytest.mark.parametrize(
    ("game", "known"),
    [
        (
            (TWO_SPINS, 2),
            {"win": "4745751/9680000", "turn_bust_chance": "307/2200"}
            | {"stop_at": "13", "stop_chance.12": "112/121"},
        ),
        (
            (TO_TEN, 3),
            {"win": "0.31585764764581862566", "turn_bust_chance": "0.37427012300059489644"}
            | {"stop_at": "9", "stop_chance.8": "0.57517487342597453588"},
        ),
        (
            (TO_TEN, 3, "shared"),
            {"win": "1/3", "turn_bust_chance": "2403887/5038848", "stop_at": "9"},
        ),
        (
            (PIG, 2),
            {"win": "56290183832835453383/138322663790035419648", "stop_at": "16"}
            | {"stop_chance.2": "1297279483294100125/7684592432779745536"}
            | {"stop_chance.15": "770385179801253166/3295922822231207971"},
        ),
        (
            (PIG, 3),
            {"win": "0.28041054618383342827", "turn_bust_chance": "0.54148694141444062541"},
        ),
        ((DECK, 3), {"win": "580537/1778112", "turn_bust_chance": "23/84"}),
        (
            (THREE_SPINS, 3),
            {"win": "0.31994713544084845385", "turn_bust_chance": "0.34244657892003618330"},
        ),
    ],
)
def test_known_answers(game, known):
    assert known.items() <= named(hidden(*game)).items()


@pytest.mark.parametrize(
    ("players", "scores"), [(2, [*range(2, 16)]), (3, [2, 4, 6, 8, *range(10, 24)])]
)
def test_pig_mixes_on_many_scores(players, scores):
    best = games.certify(hidden(PIG, players), 12)
    assert [row["score"] for row in best.table() if len(best.play(row["state"])) > 1] == sorted(
        scores, key=[row["score"] for row in best.table()].index
    )
    assert best.play(Position(30)) == {"stop": 1}
    with pytest.raises(InputError, match="mixes there"):
        best.action(Position(2))


turns = st.builds(
    "{}; score = {!r}; bust = {!r}; max_draws = {}; {}".format,
    st.sampled_from(['draw = "d3"', 'draw = "d6"', "draw = [-1, 1, 4]", "deck = [1, 1, 2, 3, 5]"]),
    st.sampled_from(["sum", "latest", "max", "2 * score + draw"]),
    st.sampled_from(["draw == 1", "score > 7", "score % 4 == 3", "draw in seen", "false"]),
    st.integers(1, 4),
    st.sampled_from(
        ["", "start = 2", "minimize = true", 'payoff = "score % 5"', 'must_stop = "score == 4"']
    ),
)


@given(
    turns | st.sampled_from([PIG.replace("d6", "d3"), WIDE]),
    st.integers(2, 5),
    st.sampled_from(["nobody", "shared"]),
)
def test_no_reply_gains_on_the_play_that_is_given(keys, players, all_bust):
    game = hidden(keys, players, all_bust)
    found = solved(game, 30)
    law = oracle.law(game, found.play)
    slack = 0 if found.is_exact else TINY
    assert abs(oracle.regret(game, law)) <= slack
    assert abs(found.value - oracle.win(game, law)) <= slack
    for result, chance, prize in found.standings:
        signed = -result if game.spec.minimize else result
        assert abs(chance - law[signed]) <= slack
        assert abs(prize - oracle.prize(game, law, signed)) <= slack


@pytest.mark.parametrize(
    ("game", "unique"),
    [
        ((TO_TEN, 3), "play"),
        ((TO_TEN, 3, "shared"), "play"),
        ((THREE_SPINS, 3), "law"),
        ((PIG, 2), "chances"),
        (('draw = "d6"; score = "latest"; max_draws = 2', 2), "chances"),
        (('draw = "d3"; score = "latest"; max_draws = 2; bust = "draw == 1"', 2, "shared"), "win"),
    ],
)
def test_no_more_is_called_unique_than_is(game, unique):
    assert solved(hidden(*game)).unique == unique


def test_two_equilibria_can_differ_in_their_busts():
    game = hidden('draw = "d3"; score = "latest"; max_draws = 2; bust = "draw == 1"', 2, "shared")
    laws = [
        oracle.law(game, lambda at, least=least: {"stop" if at.score >= least else "draw": 1})
        for least in (2, 3)
    ]
    assert [oracle.regret(game, law) for law in laws] == [0, 0]
    assert [law[None] for law in laws] == [Fraction(1, 3), Fraction(4, 9)]


def test_states_may_repeat():
    best = games.solve(hidden('draw = "d6"; score = "latest"', 3))
    assert [best.action(Position(face)) for face in (5, 6)] == ["draw", "stop"]
    assert best.seat_values == (Fraction(1, 3),) * 3


def test_solve_is_exact_or_refuses_and_a_solution_can_be_pickled():
    with pytest.raises(InputError, match=r"games\.certify"):
        games.solve(hidden(TO_TEN, 3))
    best = pickle.loads(pickle.dumps(games.solve(hidden(TWO_SPINS, 2))))
    twelve = Position(12, draws=1)
    assert best.play(twelve) == {"stop": Fraction(112, 121), "draw": Fraction(9, 121)}
    assert len(set(best.action_values(twelve).values())) == 1
    assert best.bust_chance == best.turn_bust_chance**2


def test_a_lone_player_s_play_is_one_action():
    best = games.solve(from_text(PIG.replace("; ", "\n"), "pig.toml"))
    assert best.play(Position(5)) == {"draw": 1}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('ties = "later"', "a tie is split"),
        ("cost = 1", "cost"),
        ("discount = 0.9", "discount"),
        ('rule = "score > 3"', "rule"),
        ("target = 10", "a target"),
    ],
)
def test_keys_that_do_not_go_with_it(keys, cause):
    with pytest.raises(InputError, match=cause):
        hidden(f"{PIG}; {keys}", 2)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [("hidden = true", "one player"), ('players = 2; all_bust = "shared"', "hidden = true")],
)
def test_keys_that_need_another(keys, cause):
    with pytest.raises(InputError, match=cause):
        from_text(f"{PIG}; {keys}".replace("; ", "\n"), "game.toml")


@pytest.mark.parametrize("payoff", ["score", "-abs(score - 10)"])
def test_a_sum_with_no_risk_is_refused_without_a_claim_that_it_has_no_equilibrium(payoff):
    keys = f'draw = "d6"; score = "sum"; payoff = "{payoff}"'
    with pytest.raises(LimitError, match=r"no equilibrium was found.*Add must_stop"):
        solved(hidden(keys, 2))
    assert solved(hidden(f'{keys}; must_stop = "score >= 10"', 2)).value == Fraction(1, 2)


@pytest.mark.parametrize(
    "name",
    [
        "HIDDEN_OUTCOMES",
        "HIDDEN_RESULTS",
        "HIDDEN_PAIRS",
        "HIDDEN_TIES",
        "HIDDEN_MIXES",
        "HIDDEN_DIGITS",
    ],
)
def test_limits(monkeypatch, name):
    lower_limit(monkeypatch, name, 10)
    with pytest.raises(LimitError, match="past the limit of 10 "):
        solved(hidden(PIG, 3))


@given(
    st.integers(1, 4).flatmap(
        lambda n: st.tuples(*[st.tuples(*[st.integers(-2, 2)] * (2 * n + 2))] * n)
    )
)
def test_every_feasible_monotone_problem_is_solved(rows):
    size = len(rows)
    root, skew = (fmpq_mat([list(row[at : at + size]) for row in rows]) for at in (0, size))
    matrix = root * root.transpose() + skew - skew.transpose()
    point, room = (fmpq_mat([[abs(row[at])] for row in rows]) for at in (-1, -2))
    constants = room - matrix * point
    found = complementarity.solve(matrix, constants.entries(), range(size), lambda *cost: None)
    slacks = (constants + matrix * fmpq_mat(size, 1, found)).entries()
    assert [min(pair) for pair in zip(found, slacks, strict=True)] == [0] * size
