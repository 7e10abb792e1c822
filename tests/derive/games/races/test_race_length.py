"""The expected turns of a race for two, against the general engine, and its checker's mutants."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import games
from derive.errors import ProofError
from derive.games import solved_game
from derive.games.check import race as checker
from derive.games.race_rules import leading
from derive.games.races import length
from derive.games.rules import Ending, Outcome
from tests import races
from tests.races import PIG, TO_TEN, file


def counted(race, best):
    """The game of one player with no choice, which pays 1 whenever a turn of the race ends."""

    def actions(position):
        def paying(outcome):
            is_over = isinstance(outcome.state, Ending) or outcome.state.seat != position.seat
            return Outcome(outcome.state, int(is_over))

        return {"play": leading(race.actions(position)[best.action(position)], paying)}

    return games.solve(games.Game(race.start, actions)).value


def assert_encloses(race):
    analysis = solved_game(race, 20)
    turns = next(q for q in analysis.quantities() if q.name == "expected_turns").find()
    assert turns.lower < counted(race, games.Solution(analysis)) < turns.upper


@pytest.mark.parametrize("turn", [PIG, TO_TEN])
def test_files(turn):
    assert_encloses(file(turn, 14))


@settings(max_examples=25)
@given(races.turns(may_stall=False), st.integers(1, 5))
def test_random_turns_with_ties(turn, target):
    assert_encloses(games.race(turn, target))


class TestChecker:
    @pytest.fixture
    def claim(self):
        decisions = solved_game(file(PIG, 45), 10)._best
        policies = length._played(decisions)
        moves = {start: policy.moves for start, policy in policies.items()}
        turns = length._solve(decisions.race, policies, 2**80)
        return decisions.race, decisions.results.shortlist, moves, turns

    def test_a_wrong_guess_gives_wide_ends_that_still_hold(self, claim):
        *given, turns = claim
        truth = checker.bound_turns(*given, turns, 2**80)
        for start in 0, max(turns):
            low, high = checker.bound_turns(*given, turns | {start: turns[start] + 2**76}, 2**80)
            assert low < truth[0] < truth[1] < high

    @pytest.mark.parametrize(("factor", "scale"), [(3, 2**80), (0, 2**80), (-1, -(2**80))])
    def test_a_wild_one_is_rejected(self, claim, factor, scale):
        *given, turns = claim
        with pytest.raises(ProofError, match="does not solve"):
            checker.bound_turns(*given, {s: factor * n for s, n in turns.items()}, scale)

    def test_a_missing_start_is_rejected(self, claim):
        *given, turns = claim
        del turns[max(turns)]
        with pytest.raises(ProofError, match="no length"):
            checker.bound_turns(*given, turns, 2**80)
