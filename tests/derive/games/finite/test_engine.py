import pickle
import runpy
from fractions import Fraction
from itertools import product

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from derive import InputError, LimitError, d20, games, limits, new21
from derive.games import Game, bust, chance, end, go, uniform
from derive.games.checkers import finite as checker
from derive.games.finite import engine, linear
from derive.games.finite import floats as hint
from derive.games.finite.allowance import Budget
from tests import oracles


def example(name):
    return runpy.run_path(str(oracles.ROOT / "examples" / f"{name}.py"), run_name="__main__")[
        "game"
    ]


def re_rolls(sides, cost, again_first=False):
    first, later = (uniform(go(f, r) for f in range(1, sides + 1)) for r in (0, -cost))

    def actions(face):
        if face == 0:
            return {"roll": first}
        offered = [("bank", end(face)), ("roll", later)]
        return dict(reversed(offered) if again_first else offered)

    return Game(0, actions)


@pytest.mark.parametrize("sides", [1, 2, 6, 20, 31, 32, 100, 400])
@pytest.mark.parametrize("cost", [0, Fraction(1, 3), 1, 7])
def test_the_engine_equals_the_d20_closed_form(sides, cost):
    found, best = games.solve(re_rolls(sides, cost)), d20.solve(sides=sides, cost=cost)
    assert found.value == best.value
    assert min(f for f in range(1, sides + 1) if found.action(f) == "bank") == best.stop_at
    assert found.expected_draws == Fraction(sides, sides - best.threshold)


@pytest.mark.parametrize(("k", "points"), list(product([0, 1, 5, 17, 40], [1, 2, 10, 35])))
def test_the_engine_equals_the_new21_closed_forms(k, points):
    def game(payoff):
        def actions(score):
            if score >= k:
                return {"stop": end(payoff(score))}
            return {"draw": uniform(go(score + d) for d in range(1, points + 1))}

        return games.solve(Game(0, actions))

    n = k + points // 3
    assert game(lambda score: int(score <= n)).value == new21.probability(
        n=n, k=k, max_points=points
    )
    assert game(lambda score: score).distribution() == new21.distribution(k=k, max_points=points)


@st.composite
def tables(draw):
    """For each state, its actions; for each action, (target or None, reward) equally likely."""
    size = draw(st.integers(1, 4))
    outcome = st.tuples(st.none() | st.integers(0, size - 1), st.integers(-3, 2))
    state = st.lists(st.lists(outcome, min_size=1, max_size=3), min_size=1, max_size=3)
    return draw(st.lists(state, min_size=size, max_size=size))


def enumerate_policies(table):
    """The value of every policy that ends, and whether any has a cycle that gains on average."""
    size, values, gains = len(table), {}, False
    for policy in product(*(range(len(actions)) for actions in table)):
        system, rewards = sympy.eye(size), sympy.zeros(size, 1)
        for state, index in enumerate(policy):
            for target, reward in (outcomes := table[state][index]):
                rewards[state] += sympy.Rational(reward, len(outcomes))
                if target is not None:
                    system[state, target] -= sympy.Rational(1, len(outcomes))
        if cycles := system.T.nullspace():
            gains |= any(cycle.dot(rewards) / sum(cycle) > 0 for cycle in cycles)
        else:
            values[policy] = list(system.LUsolve(rewards))
    return values, gains


@given(tables(), st.booleans())
def test_the_engine_equals_enumerating_every_policy(table, minimize):
    sign = -1 if minimize else 1

    def actions(state):
        if state == "start":
            return {"deal": uniform(map(go, range(len(table))))}
        return {
            str(index): uniform(
                end(sign * r) if t is None else go(t, sign * r) for t, r in outcomes
            )
            for index, outcomes in enumerate(table[state])
        }

    game, (values, gains) = Game("start", actions, minimize=minimize), enumerate_policies(table)
    if not values or gains:
        with pytest.raises(InputError, match="no bound" if values else "cannot end"):
            games.solve(game)
        return
    found, best = games.solve(game), max(values.values(), key=sum)
    assert found.value == sign * sum(best) / len(table)
    assert values[tuple(int(found.action(state)) for state in range(len(table)))] == best
    if chances := found.distribution():
        assert sum(chances.values()) == 1
        assert sum(result * share for result, share in chances.items()) == found.value


@given(st.integers(1, 40), st.integers(1, 40), st.randoms(use_true_random=True))
def test_sparse_and_dense_elimination_solve_the_system(size, width, random):
    rows = {
        i: {j: fmpq(1, width + 1) for j in random.sample(range(size), min(width, size))}
        for i in range(size)
    }
    constants = {i: fmpq(random.randint(-9, 9)) for i in rows}
    x = linear.solve({i: dict(row) for i, row in rows.items()}, dict(constants), Budget("test"))
    assert all(x[i] == constants[i] + sum(p * x[j] for j, p in rows[i].items()) for i in rows)


def test_a_tie_that_would_never_end_is_listed_but_not_played():
    best = games.solve(re_rolls(20, 0, again_first=True))
    assert (best.value, best.best_actions(20), best.action(20)) == (20, ("roll", "bank"), "bank")
    assert best.action_values(7) == {"roll": 20, "bank": 7}
    assert best.distribution() == {20: 1}


@pytest.mark.parametrize("suggestion", [0, -1])
def test_floats_never_decide(monkeypatch, suggestion):
    monkeypatch.setattr(
        hint, "suggest", lambda graph, _: [suggestion % len(m) for m in graph.moves]
    )
    assert games.solve(re_rolls(400, 1)).value == d20.solve(sides=400).value


def test_a_gain_too_small_for_floats_is_found():
    tiny = Fraction(1, 10**40)
    sides = engine._HINT_FROM + 25  # with a cost of 1, two thresholds tie
    for cost in 1 - tiny, 1 + tiny:
        assert games.solve(re_rolls(sides, cost)).value == d20.solve(sides=sides, cost=cost).value


def test_a_large_draw_is_stored_once():
    graph = games.solve(re_rolls(2000, 1))._graph
    assert sum(len(move.targets) for moves in graph.moves for move in moves) < 5 * 2000


def test_a_long_game_needs_no_recursion():
    best = games.solve(Game(0, lambda s: {"on": go(s + 1, 1)} if s < 20_000 else {"off": end()}))
    assert best.distribution() == {20_000: 1}


def test_gamblers_ruin_has_finitely_many_results_although_rewards_repeat():
    def actions(purse):
        if purse in (0, 10):
            return {"leave": end() if purse else bust()}
        return {"bet": chance([("1/2", go(purse + 1, 1)), (0.5, go(purse - 1, -1))])}

    best = games.solve(Game(3, actions))
    assert best.distribution() == {-3: Fraction(7, 10), 7: Fraction(3, 10)}
    assert (best.expected_draws, best.bust_chance) == (21, Fraction(7, 10))
    assert games.solve(re_rolls(20, 1)).distribution() is None


def test_each_player_chooses_by_their_own_result():
    tree = {1: {"take": end((2, 0)), "pass": go(2)}, 2: {"take": end((1, 4)), "share": end((3, 3))}}
    best = games.solve(Game(1, tree.get, players=2, turn=lambda seat: seat))
    assert (best.seat_values, best.action(1)) == ((2, 0), "take")
    assert best.action_values(2) == {"take": 4, "share": 3}
    assert pickle.loads(pickle.dumps(best)).seat_values == (2, 0)


def test_scoring_a_rule():
    score = games.score(re_rolls(20, 1), lambda face: "bank" if face > 10 else "roll")
    assert score.value == d20.expected_value(threshold=10)
    assert score.loss == Fraction(91, 6) - score.value
    with pytest.raises(InputError, match="under the rule, play cannot end"):
        games.score(re_rolls(20, 1), lambda face: "roll")
    with pytest.raises(InputError, match=r'says "stay"\. Use "bank" or "roll"'):
        games.score(re_rolls(20, 1), lambda face: "stay")


def test_the_python_examples(capsys):
    assert float(games.solve(example("solitaire_pig")).value) == pytest.approx(
        12.545232351955443, 1e-15
    )
    assert games.solve(example("four_dice")).value == Fraction(989065, 52488)
    assert round(games.solve(example("secretary")).value, 6) == Fraction("0.398690")
    assert "Pass over the first 3" in capsys.readouterr().out


class TestChecker:
    def test_a_changed_value_is_rejected(self):
        best = games.solve(re_rolls(6, 1))
        for node in range(len(best._policy)):
            values = list(best._values)
            values[node] += fmpq(1, 10**30)
            with pytest.raises(ArithmeticError):
                checker.confirm(best._graph, values, best._policy)

    def test_a_worse_policy_with_its_true_values_is_rejected(self):
        graph = games.solve(re_rolls(6, 1))._graph
        with pytest.raises(ArithmeticError, match="beats"):
            checker.confirm(graph, [fmpq(7, 2), *map(fmpq, range(1, 7))], [0] * 7)

    def test_a_constant_that_satisfies_the_equations_is_rejected(self):
        graph = games.solve(re_rolls(20, 0))._graph
        with pytest.raises(ArithmeticError, match="never end"):
            checker.confirm(graph, [fmpq(25)] * 21, [0] + [1] * 20)

    def test_every_solution_passes_through_it(self, monkeypatch):
        monkeypatch.setattr(engine, "best_of", lambda graph, node, worths: [0])
        with pytest.raises(ArithmeticError):
            games.solve(Game(0, lambda s: {"poor": end(1), "rich": end(2)}))


@pytest.mark.parametrize(
    ("actions", "options", "message"),
    [
        (
            lambda s: {"a": chance([("1/2", end()), ("1/3", end())])},
            {},
            '"a" has chances that sum to 5/6',
        ),
        (lambda s: {"a": chance([(2, end()), (-1, end())])}, {}, "negative chance"),
        (lambda s: {"a": chance([(end(), 1)])}, {}, "pairs"),
        (lambda s: {"a": uniform([])}, {}, "one or more outcomes"),
        (lambda s: {"a": uniform([1, 2])}, {}, "made by go"),
        (lambda s: {"a": [end()]}, {}, "Use go, end"),
        (lambda s: {"a": go([1])}, {}, "not hashable"),
        (lambda s: {"a": end((1, 2))}, {}, "one amount"),
        (lambda s: {"a": end("much")}, {}, "cannot read"),
        (lambda s: {1: end()}, {}, "text for a name"),
        (lambda s: None, {}, "Return named actions"),
        (lambda s: {"a": go(1 - s)}, {}, "play cannot end"),
        (lambda s: {"a": go(s, 1), "b": end()}, {}, "no bound"),
        (lambda s: {"a": end(1)}, {"players": 2, "turn": lambda s: 1}, "2 amounts"),
        (lambda s: {"a": end()}, {"players": 2, "turn": lambda s: 0}, "Seats run from 1"),
        (lambda s: {"a": end()}, {"players": 2}, "turn"),
        (
            lambda s: {"a": go(s), "b": end()},
            {"players": 2, "turn": lambda s: 1},
            "no state may repeat",
        ),
    ],
)
def test_refusals(actions, options, message):
    with pytest.raises(InputError, match=message):
        games.solve(Game(0, actions, **options))


def test_too_many_states(monkeypatch):
    monkeypatch.setattr(limits, "STATES", 1000)
    with pytest.raises(LimitError, match="1,000 states"):
        games.solve(Game(0, lambda s: {"on": go(s + 1), "off": end()}))


def test_too_large_numbers(monkeypatch):
    monkeypatch.setattr(limits, "GAME_SECONDS", 1)
    rare = Fraction(1, 10**500 + 1)

    def actions(s):
        return {"on": chance([(rare, end(1)), (1 - rare, go(s + 1) if s < 5000 else end())])}

    with pytest.raises(LimitError, match="numbers grow too large"):
        games.solve(Game(0, actions))
