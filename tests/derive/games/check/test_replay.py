"""Faults planted between the rules and the graph. Each would exactly solve another game."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from derive import games
from derive.errors import ProofError
from derive.games import Game, chance, check, end, go, uniform
from derive.games.finite import aims, from_program, from_python, moves, seats
from derive.games.finite.model import model_of
from derive.games.language import from_text
from derive.games.races import turn
from derive.games.stage import BUST

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'
TO_SEVEN = 'draw = "d3"\nscore = "sum"\nbust = "score > 7"\n'


def refused(game, solve=games.solve):
    with pytest.raises(ProofError, match="differs from the rules"):
        solve(from_text(game, "game.toml") if isinstance(game, str) else game)


def doctor(monkeypatch, owner, name, change):
    honest = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: change(honest(*given, **named)))


def with_heavy_busts(block):
    return block._replace(weights=block.weights * (1 + (block.targets == BUST)))


@pytest.mark.parametrize(
    "text",
    [
        PIG,
        PIG.replace("d6", "d100"),
        'draw = "d5000"\nscore = "latest"\ncost = 1\nbust = "draw < 50"',
        'deck = {1 = 30, -1 = 30}\nscore = "sum"\nbust = "score < -2"',
        'deck = {1 = 300, -1 = 300}\nscore = "sum"\nbust = "draw < 0 and draws % 3 == 0"',
        TO_SEVEN + "players = 3",
    ],
    ids=["small", "large", "one long draw", "deck", "layers", "seats"],
)
def test_a_bust_of_twice_its_weight(monkeypatch, text):
    doctor(monkeypatch, moves.Mover, "block", with_heavy_busts)
    refused(text)


@pytest.mark.slow
@pytest.mark.parametrize("lines", ["", "discount = 0.9\ncost = 0.1", "players = 2\nmax_draws = 2"])
def test_any_one_wrong_entry_in_a_small_game(monkeypatch, lines):
    game = from_text(TO_SEVEN + lines, "game.toml")
    model = model_of(game, no_limits=False)
    choices, rules = model.choices, model.rules
    (stage,) = aims.stages(choices)
    check.Replay(choices, rules).read(stage)
    for at, block in enumerate(stage.blocks):
        for cell in np.ndindex(block.targets.shape):
            is_it = np.zeros(block.targets.shape, np.intp)
            is_it[cell] = 1
            if not (block.weights * is_it).any():
                continue
            changes = [{"targets": (block.targets + 2 + is_it) % (choices.size + 2) - 2}]
            if len(set(block.targets[:, cell[1]])) > 1 and game.players == 1:
                changes.append({"weights": block.weights + is_it})
            if block.rewards is not None and (block.rewards * is_it).any():
                changes.append({"rewards": block.rewards * (1 - is_it)})
            for change in changes:
                blocks = [*stage.blocks[:at], block._replace(**change), *stage.blocks[at + 1 :]]
                with pytest.raises(ProofError, match="differs from the rules"):
                    check.Replay(choices, rules).read(replace(stage, blocks=blocks))


def test_an_action_that_is_left_out(monkeypatch):
    def without_the_last_draw(offers):
        offers[1, np.flatnonzero(offers.all(axis=0))[-1:]] = False
        return offers

    doctor(monkeypatch, moves.Mover, "offers", without_the_last_draw)
    refused(TO_SEVEN)


def test_a_rule_that_is_not_followed(monkeypatch):
    monkeypatch.setattr(moves.Mover, "_follow_rule", lambda *_: None)
    refused(TO_SEVEN, lambda game: games.score(game, "score >= 2"))


def test_a_draw_that_is_not_counted(monkeypatch):
    doctor(monkeypatch, from_program, "unfold", lambda g: replace(g, is_draw=~g.is_draw))
    refused(PIG)


def offers(wages):
    again = uniform(go(wage) for wage in range(wages))
    return Game(0, lambda wage: {"take": end(wage), "wait": again}, discount="0.9")


@pytest.mark.parametrize(
    "game",
    [
        'draw = "d6"\nscore = "latest"\ndiscount = 0.9',
        PIG + "discount = 0.9",
        offers(6),
        offers(99),
    ],
)
@pytest.mark.parametrize("wrong", [Fraction(4, 5), 1])
def test_another_discount(monkeypatch, game, wrong):
    honest = aims._faded
    monkeypatch.setattr(aims, "_faded", lambda block, _: honest(block, wrong))
    refused(game)


def test_a_discount_on_the_opening_draw(monkeypatch):
    def on_all(graph):
        return replace(graph, is_discounted=np.ones_like(graph.is_discounted))

    doctor(monkeypatch, from_program, "unfold", on_all)
    refused(PIG + "discount = 0.9")


@pytest.mark.parametrize("sides", [3, 40])
@pytest.mark.parametrize(
    ("ties", "wrong"), [("split", "later"), ("later", "earlier"), ("earlier", "split")]
)
def test_seats_that_settle_ties_otherwise(monkeypatch, sides, ties, wrong):
    honest = seats.seat_players

    def doctored(turn, players, spec, budget):
        return honest(turn, players, replace(spec, ties=wrong), budget)

    monkeypatch.setattr(seats, "seat_players", doctored)
    refused(f'draw = "d{sides}"\nscore = "latest"\nmax_draws = 2\nplayers = 3\nties = "{ties}"')


@pytest.mark.parametrize(
    "change",
    [
        lambda graph: {"seats": graph.seats[::-1]},
        lambda graph: {"routes": np.where(graph.routes < 0, graph.players, graph.routes)},
        lambda graph: {"routes": np.tile(np.arange(4), (len(graph.kinds), 1))},
    ],
    ids=["who chooses", "a beaten leader's share", "a new leader's share"],
)
def test_seats_that_are_mixed_up(monkeypatch, change):
    doctor(monkeypatch, seats, "seat_players", lambda graph: replace(graph, **change(graph)))
    refused(TO_SEVEN + "players = 3")


def test_a_python_game_with_other_chances(monkeypatch):
    toss = chance([("1/3", end(3)), ("2/3", go(0, -1))])
    doctor(monkeypatch, from_python, "unfold", lambda g: replace(g, weights=g.weights[::-1]))
    refused(Game(0, lambda _: {"toss": toss}))


def test_python_actions_are_called_once_even_for_states_that_equal_nothing_else():
    class Flips:
        def __init__(self, count):
            self.count = count

    calls = []

    def actions(state):
        calls.append(state)
        flip = uniform([go(Flips(state.count + 1)), end()])
        return {"stop": end(state.count**2)} | ({"flip": flip} if state.count < 4 else {})

    assert games.solve(Game(Flips(0), actions)).value == Fraction(9, 8)
    assert len(calls) == 5


def _heavier(listed):
    return [
        move._replace(
            outcomes=tuple(
                (2 * weight if to == ~0 else weight, to) for weight, to in move.outcomes
            ),
            total=move.total + sum(weight for weight, to in move.outcomes if to == ~0),
        )
        for move in listed.moves
    ]


@pytest.mark.parametrize("sides", [6, 40])
@pytest.mark.parametrize(
    "change",
    [
        lambda listed: {"moves": _heavier(listed)},
        lambda listed: {"in_hand": [points + 1 for points in listed.in_hand]},
        lambda listed: {"banking": [moves[-1] for moves in listed.offered]},
        lambda listed: {"offered": [moves[:1] for moves in listed.offered]},
    ],
    ids=["busts", "points in hand", "the move that banks", "actions"],
)
def test_another_turn_in_a_race(monkeypatch, sides, change):
    doctor(monkeypatch, turn.Unfolding, "_listed", lambda made: replace(made, **change(made)))
    refused(PIG.replace("d6", f"d{sides}") + "target = 12")
