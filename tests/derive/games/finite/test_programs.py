"""Programs with several variables and actions, in arrays and by their plain rules."""

from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive import games
from derive.games import check
from derive.games.budget import Budget
from derive.games.finite import from_program
from derive.games.finite.moves import Mover
from derive.games.finite.results import Results
from derive.games.language import (
    ALWAYS,
    NOTHING,
    Action,
    Faces,
    Play,
    Program,
    Variable,
    expression,
    first_scope,
)
from derive.games.language.memory import memory

NAMES = ("a", "b", "draw", "draws")


def formula(text, condition=False):
    return expression.read(text, "test", condition=condition, names=NAMES)


def condition(text):
    return text and formula(text, condition=True)


@dataclass
class AsItems:
    first: dict
    kept: frozenset

    def state(self, scope):
        return tuple((name, scope[name]) for name in self.first if name in self.kept)

    def scope(self, state):
        return self.first | dict(state)


def plain_rules(program, *watching):
    kept = memory(program, *map(formula, watching))
    view = AsItems(first_scope(program, kept), kept.kept | {"draws", "deck", "awaited"})
    play = Play(program, kept, view)
    return games.Game(play.start, play, discount=program.discount_factor)


def by_arrays(program):
    game, budget = plain_rules(program), Budget("test", no_limits=False)
    check.confirm_memory(game.actions)
    mover = Mover(game.actions, None, None, budget)
    turn = from_program.unfold(mover, lambda _: None, must_store=False)
    return Results(turn, budget, None, rules=check.Rules(game)).value


def test_the_better_of_two_dice_with_one_more_roll():
    def roll(name, faces):
        updates = {"a": formula("max(a, draw)"), "b": formula("b - 1")}
        return Action(name, (condition("b == 0"),), faces, updates)

    even, wild = Faces((2, 3), (1, 1)), Faces((0, 6), (3, 1))
    actions = Action("stop", end=ALWAYS), roll("even", even), roll("wild", wild)
    program = Program((Variable("a", 0), Variable("b", 2)), actions, formula("a"))
    # Either order gives 6 with the chance 1/4, and else the even die.
    assert by_arrays(program) == Fraction(6, 4) + Fraction(3, 4) * Fraction(5, 2)


NUMBERS = ["a", "b", "a + 1", "b - a", "2", "min(a, b)", "a / 2", "draw", "a + draw", "draw * b"]
CONDITIONS = [None, None, "a > 3", "b == a", "draw == 1", "a + b < 0", "draws == 2"]


@st.composite
def programs(draw):
    def number():
        return formula(draw(st.sampled_from(NUMBERS)))

    def maybe():
        return condition(draw(st.sampled_from(CONDITIONS)))

    def action(name):
        faces = Faces((1, 2, 3), tuple(draw(st.integers(1, 3)) for _ in range(3)))
        updates = {name: number() for name in draw(st.sets(st.sampled_from("ab")))}
        bars = tuple(filter(None, [condition("draws >= 3"), maybe()]))
        reward = draw(st.sampled_from([NOTHING, formula("-1/3"), number()]))
        return Action(name, bars, faces, updates, reward, maybe(), maybe())

    return Program(
        (Variable("a", 0), Variable("b", 1)),
        (Action("stop", updates={"a": number()}, end=ALWAYS), action("one"), action("other")),
        payoff=number(),
        bust_payoff=draw(st.sampled_from([NOTHING, number()])),
        discount=formula(draw(st.sampled_from(["1", "3/4"]))),
        opening="one",
    )


@given(programs())
def test_arrays_and_forgetting_change_no_value(program):
    remembering_all = plain_rules(program, *NAMES)
    assert by_arrays(program) == games.solve(remembering_all).value


@pytest.mark.parametrize(
    ("payoff", "update", "kept"),
    [("a", "a + 1", {"a"}), ("a", "b", {"a", "b"}), ("1", "b", set()), ("draw", "a", {"draw"})],
)
def test_only_what_can_be_read_later_is_kept(payoff, update, kept):
    step = Action("step", faces=Faces((1,), (1,)), updates={"a": formula(update)})
    variables = Variable("a", 0), Variable("b", 0)
    program = Program(variables, (Action("stop", end=ALWAYS), step), formula(payoff))
    assert memory(program).kept == kept
