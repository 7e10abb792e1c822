import pickle
from fractions import Fraction
from itertools import product

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from derive import InputError, LimitError, d20, games, new21
from derive.games import Game, bust, chance, end, go, solved_game, uniform
from derive.games.budget import Budget
from derive.games.finite import cycles, float_cycles, linear
from tests import oracles
from tests.limits import lower_limit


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
    x = linear.solve(
        {i: dict(row) for i, row in rows.items()},
        dict(constants),
        Budget("test", no_limits=False),
    )
    assert all(x[i] == constants[i] + sum(p * x[j] for j, p in rows[i].items()) for i in rows)


def test_a_tie_that_would_never_end_is_listed_but_not_played():
    best = games.solve(re_rolls(20, 0, again_first=True))
    assert (best.value, best.best_actions(20), best.action(20)) == (20, ("roll", "bank"), "bank")
    assert best.action_values(7) == {"roll": 20, "bank": 7}
    assert best.distribution() == {20: 1}


def test_where_first_choices_would_circle_each_state_takes_its_shortest_way_out():
    tree = {
        "in": {"a": go(0), "b": end()},
        0: {"a": go(1), "b": bust()},
        1: {"a": go(0), "b": end()},
    }
    best = games.solve(Game("in", tree.get))
    assert ([best.action(state) for state in tree], best.bust_chance) == (["a", "b", "b"], 1)


def two_tables(sides, cost):
    """Re-rolls that go to either of two dealers, so that no one node closes every cycle."""
    rolls = uniform(map(go, range(1, sides + 1)))

    def actions(face):
        if face in ("left", "right"):
            return {"roll": uniform(rolls.outcomes)}
        return {"bank": end(face), "roll": go("left" if face % 2 else "right", -cost)}

    return Game("left", actions)


@pytest.mark.parametrize("side", [0, 1])
def test_floats_never_decide(monkeypatch, side):
    asked = []

    def suggest(stage):
        asked.append(stage.size)
        return stage.first_action[:-1] if side else stage.first_action[1:] - 1

    monkeypatch.setattr(float_cycles, "suggest", suggest)
    assert games.solve(two_tables(400, 1)).value == d20.solve(sides=400).value
    assert asked


@pytest.mark.parametrize("make", [re_rolls, two_tables])
def test_a_gain_too_small_for_floats_is_found(make):
    tiny = Fraction(1, 10**40)
    sides = cycles.FLOATS_FROM + 25  # with a cost of 1, two thresholds tie
    for cost in 1 - tiny, 1 + tiny:
        assert games.solve(make(sides, cost)).value == d20.solve(sides=sides, cost=cost).value


@pytest.mark.parametrize("size", [10**400, Fraction(1, 10**400)])
def test_a_loop_whose_numbers_do_not_fit_floats(size):
    roll = uniform(map(go, range(1, 501)))
    game = Game(0, lambda f: {"bank": end(f * size), "pay": go(0, -size)} if f else {"roll": roll})
    assert games.solve(game).value == size * d20.solve(sides=500).value


def test_a_large_draw_is_stored_once():
    assert solved_game(re_rolls(2000, 1), 10).outcomes < 5 * 2000


@pytest.mark.slow
def test_unrelated_denominators_do_not_pile_up(monkeypatch):
    lower_limit(monkeypatch, "VALUE_DIGITS", 5_000_000)  # their common one has 8,700 digits
    size = 20_000
    game = Game(
        1, lambda n: {"take": end(Fraction(1, n))} | ({"on": go(n + 1)} if n < size else {})
    )
    assert games.solve(game).action_values(7) == {"take": Fraction(1, 7), "on": Fraction(1, 8)}


def test_weights_too_large_for_machine_integers():
    rare = Fraction(1, 2**70 + 1)
    step = lambda n: chance([(rare, end(1)), (1 - rare, go(n + 1) if n < 9 else end())])  # noqa: E731
    assert games.solve(Game(0, lambda n: {"on": step(n)})).value == 1 - (1 - rare) ** 10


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


class TestDeadEnds:
    TREE = {  # noqa: RUF012
        "start": {"gamble": uniform([end(100), go("ledge")]), "safe": end(1), "on": go("hall", 1)},
        "hall": {"jump": go("pit", 50), "leave": end(2)},
        "ledge": {"wait": go("ledge"), "climb": uniform([end(), go("pit")])},
        "pit": {"dig": go("cave", 1)},
        "cave": {"dig": go("pit", 1)},
    }

    def test_one_that_can_be_avoided_is(self):
        best = games.solve(Game("start", self.TREE.get))
        assert (best.value, best.states) == (3, ("start", "hall"))
        assert best.action_values("start") == {"safe": 1, "on": 3}
        assert str(games.certify(Game("start", self.TREE.get), 3).value) == "3.000"

    def test_the_error_names_where_play_is_stuck_and_not_the_way_there(self):
        with pytest.raises(InputError, match='cannot end once it reaches "pit"'):
            games.solve(Game("ledge", self.TREE.get))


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
        (lambda s: {1.5: end()}, {}, "text or a whole number"),
        (lambda s: None, {}, "Return named actions"),
        (lambda s: {"a": go(1 - s)}, {}, "play cannot end"),
        (lambda s: {"a": go(s, 1), "b": end()}, {}, "no bound"),
        (lambda s: {"a": end(1)}, {"players": 2, "turn": lambda s: 1}, "2 amounts"),
        (lambda s: {"a": end()}, {"players": 2, "turn": lambda s: 0}, "Seats run from 1"),
        (lambda s: {"a": end()}, {"players": 2}, "turn"),
        (
            lambda s: {"a": go(s), "b": end()},
            {"players": 2, "turn": lambda s: 1},
            "keep it going for ever",
        ),
    ],
)
def test_refusals(actions, options, message):
    with pytest.raises(InputError, match=message):
        games.solve(Game(0, actions, **options))


def test_too_many_states(monkeypatch):
    lower_limit(monkeypatch, "STATES", 1000)
    with pytest.raises(LimitError, match="1,000 states"):
        games.solve(Game(0, lambda s: {"on": go(s + 1), "off": end()}))
    corridor = Game(0, lambda s: {"on": go(s + 1, 1)} if s < 2000 else {"off": end()})
    assert games.solve(corridor, no_limits=True).value == 2000
    assert games.score(corridor, lambda state: "on", no_limits=True).loss == 0


@pytest.mark.parametrize(
    ("start", "grow"),
    [(1, lambda pot: 2 * pot), (2, lambda pot: pot**2), ((1, "a"), lambda s: (2 * s[0], "a"))],
)
def test_a_pot_that_grows_without_end(monkeypatch, start, grow):
    lower_limit(monkeypatch, "STATE_DIGITS", 10**6)
    game = Game(start, lambda s: {"stop": end(), "on": uniform([go(grow(s)), bust()])})
    with pytest.raises(LimitError, match="as their numbers keep growing"):
        games.solve(game)


def test_too_long_fractions_are_refused_and_then_certified(monkeypatch):
    lower_limit(monkeypatch, "VALUE_DIGITS", 10**6)
    rare = Fraction(1, 10**20 + 1)

    def actions(s):
        return {"on": chance([(rare, end(1)), (1 - rare, go(s + 1) if s < 999 else end())])}

    game, truth = Game(0, actions), 1 - (1 - rare) ** 1000
    with pytest.raises(LimitError, match=r"1,000,000 digits in all its values\. games\.certify"):
        games.solve(game)
    assert str(games.certify(game, 40).value) == oracles.rounded(truth, 40)
    assert games.solve(game, no_limits=True).value == truth


def test_too_much_elimination(monkeypatch):
    lower_limit(monkeypatch, "FRACTION_STEPS", 100)
    with pytest.raises(LimitError, match="100 steps"):
        games.solve(two_tables(100, 1))
