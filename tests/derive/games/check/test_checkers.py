"""Every proof has mutants: a doctored answer, horizon or bound that its checker must reject."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive import games
from derive.errors import ProofError
from derive.games import Game, check, end, go, horizon, uniform
from derive.games.budget import Budget
from derive.games.finite import engine, from_python, structure
from derive.games.finite.induction import Induction
from derive.games.finite.model import model_of
from derive.games.graph import Ratios
from derive.games.language import from_text, position

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'
GAMES = [
    PIG,
    'draw = "d12"\nscore = "latest"\ncost = "2/3"',
    'deck = [1, 1, -1, -1, -1]\nscore = "sum"',
    'draw = [0, 1, 3]\nscore = "sum"\nbust = "score > 7"\npayoff = "score / 7"',
]


def prepared(text):
    ready = model_of(from_text(text, "game.toml"), no_limits=False)
    return ready.graph, ready.budget


def moved(values, node, units, column=0):
    numerators = values.numerators.copy()
    numerators[node, column] += units
    return replace(values, numerators=numerators)


def constant(graph, values):
    return Ratios.of([*values, 0, 0], graph.columns)


class TestValues:
    @pytest.mark.parametrize(
        "text", [*GAMES, 'draw = "d3"\nscore = "sum"\nmax_draws = 2\nplayers = 3']
    )
    @pytest.mark.parametrize("units", [1, -1])
    def test_any_changed_value_is_rejected(self, text, units):
        graph, budget = prepared(text)
        values = engine.exact_values(graph, budget)
        assert check.confirm_values(graph, values, values).any()
        for node in range(graph.size + 2):
            doctored = moved(values, node, units, node % graph.columns)
            with pytest.raises(ProofError):
                check.confirm_values(graph, doctored, doctored)

    @pytest.mark.parametrize("text", GAMES)
    def test_a_bound_on_the_wrong_side_is_rejected(self, text):
        graph, budget = prepared(text)
        lower, upper = engine.bounds(graph, 40, budget)
        assert check.confirm_values(graph, lower, upper).any()
        for node in range(graph.size):
            far = int(lower.denominators[lower.over[node]]) >> 30
            with pytest.raises(ProofError):
                check.confirm_values(graph, moved(lower, node, far), upper)
            far = int(upper.denominators[upper.over[node]]) >> 30
            with pytest.raises(ProofError):
                check.confirm_values(graph, lower, moved(upper, node, -far))

    def test_a_worse_policy_with_its_true_values_is_rejected(self):
        graph, _ = prepared('draw = "d6"\nscore = "latest"\ncost = 1')
        values = constant(graph, [Fraction(7, 2), *range(1, 7)])
        with pytest.raises(ProofError, match="beats"):
            check.confirm_values(graph, values, values)

    def test_a_constant_that_satisfies_the_equations_is_rejected(self):
        graph, _ = prepared('draw = "d20"\nscore = "latest"')
        values = constant(graph, [25] * 21)
        with pytest.raises(ProofError, match="never end"):
            check.confirm_values(graph, values, values)

    def test_a_tie_must_go_to_the_action_listed_first(self):
        game = Game(0, lambda _: {"a": end((1, 0)), "b": end((1, 5))}, players=2, turn=lambda _: 1)
        graph, values = (
            model_of(game, no_limits=False).graph,
            Ratios.of([(1, 5), (0, 0), (0, 0)], 2),
        )
        with pytest.raises(ProofError):
            check.confirm_values(graph, values, values)

    @pytest.mark.parametrize("solve", [games.solve, games.certify])
    def test_every_solution_passes_through_it(self, monkeypatch, solve):
        monkeypatch.setattr(Induction, "values", lambda self, known, gains: gains[:1])
        with pytest.raises(ProofError):
            solve(Game(0, lambda s: {"poor": end(1), "rich": end(2)}))


class TestHorizon:
    @pytest.mark.parametrize("wrong", [10, 19, Fraction(39, 2), -5])
    def test_one_that_is_too_low_fails_the_solve(self, monkeypatch, wrong):
        monkeypatch.setattr(horizon, "find", lambda program: wrong)
        with pytest.raises(ProofError, match="not proved best above"):
            games.solve(from_text(PIG, "pig.toml"))

    @pytest.mark.parametrize(
        "text",
        [
            PIG + 'payoff = "score + (999 if score > 500 else 0)"',
            PIG + 'payoff = "score + (999 if score == 500 else 0)"',
            PIG + 'payoff = "score * (9 if draws >= 40 else 1)"',
            PIG + 'payoff = "score * draw"',
            PIG + 'payoff = "score * draws"',
            PIG + 'payoff = "score % 1000"',
            PIG + 'payoff = "2**score"',
            PIG + "cost = -50",
            PIG.replace("== 1", "== 1 and score < 400"),
            PIG.replace("== 1", "== 1 and score % 2 == 0"),
            PIG.replace('"d6"', "[-1, 1, 2]"),
            PIG.replace('draw = "d6"', "deck = [1, 2, 3]"),
            PIG.replace("sum", "2 * score + draw") + 'payoff = "-score"\ndiscount = 0.9',
            PIG.replace("sum", "latest"),
        ],
    )
    def test_one_that_the_rules_do_not_support(self, text):
        check.confirm_horizon(from_text(PIG, "pig.toml").program, 100)
        with pytest.raises(ProofError):
            check.confirm_horizon(from_text(text, "game.toml").program, 100)

    @given(
        st.sampled_from(["score", "score**2 - 30 * score", "min(score, 12) / 2", "abs(score - 9)"]),
        st.sampled_from(["draw == 1", "draw < 3 and draws > 1", "draw == 1 or score % 7 == 0"]),
        st.integers(0, 60),
    )
    def test_whatever_it_accepts_is_true(self, payoff, bust, claimed):
        text = f'draw = "d4"\nscore = "sum"\nbust = "{bust}"\npayoff = "{payoff}"\n'
        program = from_text(text, "game.toml").program
        try:
            check.confirm_horizon(program, claimed)
        except ProofError:
            assert claimed < horizon.find(program)
        else:
            cut = from_text(text + 'must_stop = "score > 120"', "game.toml")
            best = games.solve(Game(cut.start, cut.actions))
            above = [state for state in best.states[1:] if state.score > claimed]
            assert {best.action(state) for state in above} == {"stop"}


@pytest.mark.parametrize(
    ("lines", "forgetting"),
    [
        ('payoff = "score + draw"', {"kept": frozenset({"score"})}),
        ('must_stop = "draw == 6"', {"kept": frozenset({"score"})}),
        ('must_stop = "draw in seen"', {"seen_cap": 1}),
        ('must_stop = "draws >= 3"', {"draws_cap": 3}),
        ('payoff = "score - draws"', {"draws_cap": 50}),
        ("max_draws = 3", {"draws_cap": 3}),
        ("max_draws = 3", {"shared": {"draw": frozenset()}}),
        ('must_stop = "draw == 6"\ntarget = 5', {"kept": frozenset({"score"})}),
    ],
)
def test_a_position_that_forgets_too_much_fails_the_solve(monkeypatch, lines, forgetting):
    enough = position.memory
    monkeypatch.setattr(position, "memory", lambda *read: enough(*read)._replace(**forgetting))
    with pytest.raises(ProofError, match="position"):
        games.solve(from_text(PIG + lines, "game.toml"))


def test_only_true_dead_ends_may_be_dropped():
    tree = {
        0: {"a": go(1), "b": go(2), "c": end()},
        1: {"a": go(1)},
        2: {"a": uniform([go(2), end()])},
    }
    graph = from_python.unfold(Game(0, tree.get), Budget("test", no_limits=False))
    rounds, safe = structure.dead_ends(graph)
    check.confirm_dead_ends(graph, rounds, safe)
    for doctored in ([0, 1, 1], [0, 1, 2], [0, 0, 0]):
        with pytest.raises(ProofError):
            check.confirm_dead_ends(graph, np.array(doctored), safe & (graph.names != "b"))
