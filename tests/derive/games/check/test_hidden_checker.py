"""The checkers of an equilibrium reject doctored claims."""

from dataclasses import replace

import pytest
from flint import fmpq

from derive import LimitError, games
from derive.algebra.piecewise import constant
from derive.errors import ProofError
from derive.games.check import continuous
from derive.games.check import hidden as checker
from derive.games.hidden.mixing import Mixing
from derive.games.hidden.search import Search
from derive.games.hidden.turn import Turn
from tests.hidden_games import BLACKJACK, HIGHER, NO_MEMORY, PIG, THREE_SPINS, TO_TEN, hidden

SLIP = fmpq(1, 10**12)


def doctor(monkeypatch, owner, name, change):
    honest = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: change(honest(*given), *given))


def is_rejected(*game):
    with pytest.raises((ProofError, LimitError)) as caught:
        games.certify(hidden(*game), 20)
    return caught.type is ProofError or "was found" in str(caught.value)


def with_last(flow, change):
    last = max(flow)
    return flow | {last: change(flow[last])}


@pytest.mark.parametrize("game", [(PIG, 2), (TO_TEN, 3)])
@pytest.mark.parametrize(
    "change",
    [
        lambda flow: with_last(flow, lambda amount: amount + SLIP),
        lambda flow: {move: 2 * amount for move, amount in flow.items()},
        lambda flow: {move: amount for move, amount in flow.items() if move != max(flow)},
        lambda flow: flow | {(1, "stop"): fmpq(-1)},
    ],
)
def test_a_flow_that_no_strategy_has(monkeypatch, game, change):
    doctor(monkeypatch, Turn, "named", lambda flow, *_: change(flow))
    assert is_rejected(*game)


@pytest.mark.parametrize("game", [(PIG, 2), (TO_TEN, 3)])
@pytest.mark.parametrize("place", [0, 5, -1])
def test_a_value_that_a_reply_beats(monkeypatch, game, place):
    def lowered(found, *_):
        values, reply = found
        values[place] -= SLIP
        return values, reply

    doctor(monkeypatch, Turn, "best_reply", lowered)
    assert is_rejected(*game)


@pytest.mark.parametrize("game", [(TO_TEN, 2), (TO_TEN, 3), (THREE_SPINS, 3)])
def test_a_true_strategy_that_is_no_equilibrium(monkeypatch, game):
    def nudged(found, mixing, *_):
        turn = mixing.turn
        graph = turn.graph
        drawing = turn.pure(graph.flags(graph.first_action[1:] - 1))
        other = turn.flow(drawing, {graph.start: fmpq(1)})
        flow = found[0]
        mixed = {a: (1 - SLIP) * flow.get(a, 0) + SLIP * other.get(a, 0) for a in flow | other}
        return mixed, found[1]

    doctor(monkeypatch, Mixing, "equilibrium", nudged)
    assert is_rejected(*game)


@pytest.mark.parametrize(
    "change",
    [
        lambda detours: None,
        lambda detours: detours[1:],
        lambda detours: [detours[0]] * len(detours),
        lambda detours: [with_last(detour, lambda amount: amount + SLIP) for detour in detours],
    ],
)
def test_detours_that_do_not_span_every_equilibrium(monkeypatch, change):
    honest = Search._detours
    monkeypatch.setattr(Search, "_detours", lambda *given, **more: change(honest(*given, **more)))
    assert is_rejected(THREE_SPINS, 3)


def test_an_unexplored_state_counts_as_a_sure_win():
    game = hidden(PIG, 2)
    turn = checker.Turn(game.actions, game.spec)
    for _ in range(6):
        turn.explore()
    flow = {(0, "draw"): fmpq(1)} | {(state, "stop"): fmpq(1, 6) for state in range(1, 6)}
    proof = checker.Proof(turn, flow, None)
    standing = [proof.prizes[state.score] for state in turn.states[1:6]]
    with pytest.raises(ProofError, match="beats"):
        proof.confirm([sum(standing) / 6, *standing])


def shifted(functions):
    return [function + constant(SLIP) for function in functions]


@pytest.mark.parametrize(
    ("game", "change"),
    [
        *(
            (game, lambda claim: claim._replace(thresholds=[t + SLIP for t in claim.thresholds]))
            for game in ((HIGHER, 2), (BLACKJACK, 3))
        ),
        *(
            (game, lambda claim: claim._replace(onward=shifted(claim.onward)))
            for game in ((HIGHER, 2), (BLACKJACK, 3))
        ),
        ((BLACKJACK, 3), lambda claim: claim._replace(densities=shifted(claim.densities))),
        ((NO_MEMORY, 2), lambda claim: claim._replace(densities=shifted(claim.densities))),
        ((NO_MEMORY, 2), lambda claim: claim._replace(thresholds=[claim.thresholds[0] + SLIP])),
        ((BLACKJACK, 3), lambda claim: claim._replace(top=claim.top - SLIP)),
        (
            ('draw = "uniform(0, 1)"; score = "latest"; bust = "score < 0.2"', 3),
            lambda claim: claim._replace(top=claim.top + SLIP),
        ),
        (
            (BLACKJACK, 3),
            lambda claim: claim._replace(shortened=lambda curve: curve.times(1 + SLIP)),
        ),
        (
            (HIGHER, 2),
            lambda claim: claim._replace(
                regions=[replace(claim.regions[0], cuts=(fmpq(1, 2), fmpq(1))), claim.regions[1]]
            ),
        ),
    ],
)
def test_a_doctored_claim_about_thresholds(monkeypatch, game, change):
    doctor(monkeypatch, continuous, "Claim", lambda claim, *_: change(claim))
    assert is_rejected(*game)
