"""Formulas against known answers, and against solving the game at one setting."""

import re
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from derive import InputError, LimitError, d20, games
from derive.games.language import DRAW, STOP
from derive.games.parametric import reroll_formula
from derive.games.parametric.answer import Formula
from tests import parametric
from tests.limits import lower_limit
from tests.parametric import COIN_PIG, PIG, PRIZE, PUT, REROLL, ROLLS, WAITING, at, formula


def following(piece, faces):
    """A piece's strategy as a rule. It has no answer for a position that it does not cover."""

    def seen(position, heading):
        if face := re.fullmatch(r"(.+)s (left|seen)", heading):
            return position.deck[sorted(faces).index(Fraction(face[1]))]
        if heading == "Total drawn":
            return sum(
                x * (faces[x] - n) for x, n in zip(sorted(faces), position.deck, strict=True)
            )
        return {"Draws made": position.draws, "Latest draw": position.draw}[heading]

    def fits(position, context):
        shown = {name: seen(position, name) for name in context}
        return all((cases.numbers or [None])[0] == shown[name] for name, cases in context.items())

    def rule(position):
        (spans,) = [spans for context, spans in piece.strategy.lines if fits(position, context)]
        (span,) = [span for span in spans if span.low <= position.score <= span.high]
        return span.actions[0]

    return rule


def outline(found):
    return [
        (p.low, p.includes_low, p.high, p.includes_high, p.expression)
        for p in Formula(found).pieces
    ]


@given(parametric.small_games(), st.lists(st.fractions(0, 1, max_denominator=999), max_size=3))
@example(WAITING + '; payoff = "score - 2"; discount = "(1 + x)/2"', [])
def test_it_equals_the_solution_at_and_around_every_breakpoint(keys, others):
    found = formula(keys, "x", 0, 1)
    points = parametric.settings_to_try(found)
    for point in points[:: 1 + len(points) // 25] + others:
        assert found(point) == games.solve(at(keys, "x", point)).value


@settings(max_examples=25)
@given(parametric.small_games().filter(lambda keys: "seen" not in keys))
def test_the_play_of_each_piece_attains_it(keys):
    found = formula(keys, "x", 0, 1)
    for piece in found.pieces:
        low, high = (end.fraction for end in piece.ends)
        inside = Fraction(str(sum(piece.inner_ends()) / 2))
        points = [low] * piece.includes_low + [high] * piece.includes_high
        for point in {*points, *[inside] * (piece.ends[0] is not piece.ends[1])} - {None}:
            game = at(keys, "x", point)
            assert games.score(game, following(piece, game.spec.faces)).value == found(point)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "name", "low", "high"),
    [
        (PIG, "cost", 0, 4),
        (PIG, "discount", "1/2", 1),
        (PIG + "; discount = 0.9", "cost", -1, 1),
        (PIG + '; start = 3; payoff = "max(score - 9*x, 0) + (draws > 2)"', "x", 0, 1),
        (PIG + '; payoff = "score + x*draw"', "x", 0, 1),
        (COIN_PIG, "x", "1/10", 1),
        (
            'draw = "d3"; score = "sum"; bust = "score % 4 == 0"; payoff = "min(score, 9*x)"',
            "x",
            0,
            1,
        ),
    ],
)
def test_a_score_that_grows(keys, name, low, high):
    found = formula(keys, name, low, high)
    assert found.horizon is not None
    for point in parametric.settings_to_try(found)[::3]:
        assert found(point) == games.solve(at(keys, name, point)).value


def test_three_rolls_in_the_discount():
    b, root = sympy.Symbol("discount"), sympy.sqrt
    found = Formula(formula(ROLLS, "discount", 0, 1))
    sevenths = [2, 2 * root(142) - 20, 4, 3 * root(23) - 9, 6, root(137) - 5, 7]
    assert [7 * piece.high for piece in found.pieces] == sevenths
    assert found.pieces[0].expression == sympy.Rational(7, 2)
    assert found.pieces[-1].expression == (7 * b**2 + 10 * b + 11) / 6
    for left, right in zip(found.pieces, found.pieces[1:], strict=False):
        assert sympy.expand((left.expression - right.expression).subs(b, left.high)) == 0


def test_an_american_put_in_its_strike():
    found = formula(PUT, "x", 100, 130)
    assert (found(100), found(130)) == (Fraction(19198168671640000, 3486839332641291), 30)


@pytest.mark.parametrize(
    ("sides", "low", "high"), [(20, 0, 3), (20, "3/4", "21/20"), (6, 0, 9), (1, 0, 1), (7, 5, 6)]
)
def test_the_closed_form_of_the_d20_puzzle_is_what_the_general_method_finds(sides, low, high):
    closed = reroll_formula(sides, low=low, high=high)
    general = formula(REROLL.format(sides), "cost", low, high)
    assert outline(closed) == outline(general)
    assert [p.strategy for p in closed.pieces] == [p.strategy for p in general.pieces]


def test_a_vast_die():
    sides = 10**40
    found = reroll_formula(sides, low=0, high=Fraction(5_000, sides))
    assert len(found.pieces) == 100
    for piece in found.pieces[::9]:
        cost = piece.ends[1].fraction - Fraction(1, 3 * sides)
        assert found(cost) == d20.solve(sides=sides, cost=cost).value
    with pytest.raises(LimitError, match="5,000 pieces"):
        reroll_formula(sides, low=0, high=1)
    with pytest.raises(InputError, match="at least 0"):
        reroll_formula(6, low=-1, high=1)


def test_a_point_at_which_play_would_not_end_is_a_piece_of_its_own():
    """Waiting for a 1 is worth 1 however rare it is, but not if it never comes."""
    found = formula(WAITING, "x", 0, 1)
    assert outline(found) == [(0, True, 0, True, 0), (0, False, 1, True, 1)]
    assert [span.actions for span in found.pieces[1].strategy.lines[0].spans] == [(DRAW,), (STOP,)]


def test_irrational_points_that_differ_from_both_sides():
    found = formula(PRIZE.replace(">= x**3", "== x**2"), "x", "5/4", "3/2")
    root, usual = sympy.sqrt(2), sympy.Rational(8, 3)
    assert [row[1:] for row in outline(found)] == [
        (True, root, False, usual),
        (True, root, True, 7),
        (False, sympy.Rational(3, 2), True, usual),
    ]
    assert Formula(found).expression.subs("x", root) == 7


def test_a_touch_ends_no_piece_and_a_tiny_piece_is_not_missed():
    keys = 'draw = [0, 2]; score = "latest"; max_draws = 2; cost = "1 + (x - 1/3)**2 - {}"'
    assert len(formula(keys.format(0), "x", 0, 1).pieces) == 1
    _, tiny, _ = Formula(formula(keys.format("1e-60"), "x", 0, 1)).pieces
    assert tiny.high - tiny.low == sympy.Rational(2, 10**30)


def test_the_expression_is_the_formula_and_is_undefined_outside():
    found = Formula(formula(PRIZE, "x", 0, 2))
    assert isinstance(found.expression, sympy.Piecewise)
    assert found.pieces[1].high.poly.all_coeffs() == [1, 0, 0, -2]
    for point in map(Fraction, ["0", "1", "1.01", "1.2599", "1.26", "2"]):
        assert found.expression.subs("x", sympy.Rational(point)) == found(point)
    assert found.expression.subs("x", 3) is sympy.nan
    assert r"\begin{cases}" in found._repr_latex_()
    assert repr(found) == 'Formula("x", 5 pieces)'
    assert repr(found.pieces[1]) == "Piece(29/3 on (1, 1.259921])"
    for outside in "-1/1000", "2.001":
        with pytest.raises(InputError, match="outside the range"):
            found(outside)


def test_a_parameter_that_is_made_from_another_can_be_the_unknown():
    keys = REROLL.format(6) + '; cost = "2*x"'
    by_cost, by_x = formula(keys, "COST", 0, 2), formula(keys, "x", 0, 1)
    assert by_cost(1) == by_x("1/2") == 4


def test_sympy_is_not_imported_until_it_is_asked_for():
    code = (
        "import sys; from derive import games; from derive.games.language import from_text;"
        f"game = from_text({parametric.text(ROLLS)!r}, 'rolls.toml');"
        "repr(games.formula(game, 'discount', low=0, high=1).pieces);"
        "sys.exit('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("keys", "name", "low", "high", "message"),
    [
        (ROLLS, "max_draws", 1, 5, "which states exist.*--set max_draws"),
        (ROLLS, "start", 1, 5, "which states exist"),
        ('draw = "d(4*x)"; score = "latest"', "x", 1, 5, "which states exist.*--set x"),
        (ROLLS + '; bust = "draw < x"', "x", 1, 5, "which states exist"),
        (ROLLS + '; rule = "score > x"', "x", 1, 5, "only in the rule"),
        (ROLLS, "cots", 0, 1, 'no parameter "cots".*cost'),
        (ROLLS, "cost", 1, 1, "must run upwards"),
        (ROLLS, "cost", "one", 2, "low"),
        (ROLLS + "; players = 2", "x", 0, 1, "several players"),
        (PIG + "; target = 10", "x", 0, 1, "a target"),
        ('draw = "uniform(0, 1)"; score = "latest"', "cost", 0, 1, "a continuous draw"),
        (ROLLS + '; payoff = "score // x"', "x", 1, 2, "payoff has x in an exponent, or under //"),
        (ROLLS + '; cost = "2**(2*x)"', "x", 1, 2, "cost has x in an exponent"),
        (ROLLS + '; payoff = "1/(x*x - 2)"', "x", 1, 2, "x is about 1.414214.*divides by zero"),
        (ROLLS, "discount", 0, 2, "discount is just above 1, the discount is not between"),
        (WAITING, "x", 0, 2, "just above 1, the weight of 0 is negative"),
        ('draw = {1 = "x", 2 = "x"}; score = "latest"', "x", 0, 1, "x is 0, there is nothing"),
        (REROLL.format(6), "cost", -1, 1, "cost is -1, drawing for ever gains without bound"),
        (REROLL.format(6) + "; cost = -1", "discount", 0, 1, "discount is 1, drawing for ever"),
    ],
)
def test_refusals_name_their_cause(keys, name, low, high, message):
    with pytest.raises(InputError, match=message):
        formula(keys, name, low, high)


def test_python_code_is_refused():
    game = games.Game(0, lambda state: {"stop": games.end(1)})
    for code in game, lambda cost=1: game:
        with pytest.raises(InputError, match="needs a game file"):
            games.formula(code, "cost", low=0, high=1)


def test_endlessly_many_pieces_are_refused(monkeypatch):
    """The play stops from (1 - x)/x up, so it changes at every 1/n."""
    lower_limit(monkeypatch, "PIECE_MOVES", 2_000)
    ends = [piece.high for piece in Formula(formula(COIN_PIG, "x", "1/9", "1/2")).pieces]
    assert ends == [sympy.Rational(1, n) for n in range(8, 1, -1)]
    for keys in COIN_PIG, COIN_PIG.replace("draw == 0", "draw == 1").replace("{0", "{2"):
        with pytest.raises(LimitError, match="endlessly many pieces"):
            formula(keys, "x", 0, 1)


@pytest.mark.parametrize(
    ("limit", "size", "unit"),
    [
        ("PIECES", 6, "pieces"),
        ("PIECE_DEGREE", 1, "powers of the parameter"),
        ("PIECE_MOVES", 20, "positions and moves"),
        ("PIECE_STEPS", 500, "steps"),
    ],
)
def test_each_limit_refuses_and_can_be_lifted(monkeypatch, limit, size, unit):
    lower_limit(monkeypatch, limit, size)
    with pytest.raises(LimitError, match=f"{size} {unit}.*--no-limits"):
        formula(ROLLS, "discount", 0, 1)
    assert len(formula(ROLLS, "discount", 0, 1, no_limits=True).pieces) == 7
