"""What a chapter derives for its own game is read back, and held against the rules."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive import d20
from derive.errors import ProofError
from derive.games import solved_game
from derive.games.closed_forms import steps
from derive.games.language import from_text
from tests.brute_force import best_of_file

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'


def derivations(report, *arguments):
    assert report("build", *arguments, "--format", "md", "--digits", "4").status == 0
    text = " ".join(Path("out/report.md").read_text().split())
    return re.findall("### Derivation(.*?)###", text)


@pytest.mark.slow
def test_each_game_shows_its_own_and_the_method_is_given_once(report):
    pig, re_rolls, capped = derivations(report, "pig", "d20-puzzle", "three-rolls")
    assert r"\frac{5 s + 20}{6} \le s" in pig
    assert r"s \ge 20" in pig
    assert r"V = \frac{21}{4} + \frac{7}{10} \cdot \Bigl(V - 1\Bigr)" in re_rolls
    assert re.findall(r"V_\{\d\} = \\frac\{(\d+)\}\{(\d+)\}", capped) == [
        ("7", "2"),
        ("17", "4"),
        ("14", "3"),
    ]
    method = "finite expected number of moves"
    assert [method in text for text in (pig, re_rolls, capped)] == [True, False, False]


def test_the_first_values_of_a_capped_sum(report):
    text = 'draw = "d4"\nscore = "sum"\nbust = "score > 9"\nmax_draws = 4\ncost = "1/3"'
    Path("game.toml").write_text(text)
    (shown,) = derivations(report, "game.toml")
    best = best_of_file(text, False)
    truth = {spot.score: best.action_values(spot) for spot in best.states if spot.draws == 3}
    shown = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", shown)
    found = re.findall(r"V_\{3\}\((\d+)\) = \\max\\Bigl\((\S+),\\ (\S+)\\Bigr", shown)
    assert len(found) == 4
    for score, stopping, drawing in found:
        assert truth[int(score)] == {"stop": Fraction(stopping), "draw": Fraction(drawing)}


@given(
    st.sampled_from(["score", "score**2", "max(score - 5, 0)"]),
    st.sampled_from([0, Fraction(1, 2)]),
    st.sampled_from([1, Fraction(9, 10)]),
    st.integers(1, 40),
)
def test_the_look_ahead_is_one_draw_of_the_plain_rules(payoff, cost, discount, above):
    game = from_text(
        PIG + f'payoff = "{payoff}"', "game.toml", {"cost": cost, "discount": discount}
    )
    horizon = solved_game(game, 5).horizon
    found, score = steps.look_ahead(game.program, horizon), int(horizon) + above
    (symbol,) = found.stopping.free_symbols

    def pays(score):
        return eval(payoff, {"score": score})

    mean = Fraction(sum(pays(score + face) for face in range(2, 7)), 6)
    assert found.drawing.subs(symbol, score).doit() == discount * mean - cost
    assert found.stopping.subs(symbol, score) == pays(score)


def test_a_wrong_horizon_or_value_does_not_pass():
    with pytest.raises(ProofError):
        steps.look_ahead(from_text(PIG, "pig.toml").program, 19)
    spec = from_text('draw = "d20"\nscore = "latest"\ncost = 1', "game.toml").spec
    assert steps.balance(spec, lambda face: face > 14, d20.solve().value).again == Fraction(7, 10)
    with pytest.raises(ProofError):
        steps.balance(spec, lambda face: face > 14, Fraction(1567, 100))


def test_the_horizon_in_the_parameters_holds_for_others():
    text = 'draw = {0 = "p", 1 = "1 - p", 3 = "w"}\nscore = "sum"\nbust = "draw == 0"\ncost = "c"\n'
    text += "[parameters]\np = 0.2\nw = 0\nc = 0.1"
    game, other = from_text(text, "g.toml"), {"p": "1/7", "w": "2", "c": "1/3"}
    formula = steps.look_ahead(
        game.program, solved_game(game, 5).horizon, game.spec.parameters
    ).formula
    numbers = {symbol: other[symbol.name] for symbol in formula.free_symbols}
    assert formula.subs(numbers) == solved_game(from_text(text, "g.toml", other), 5).horizon
