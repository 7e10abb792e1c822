"""The checker of races accepts the truth, and rejects each way of doctoring it."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from derive import games
from derive.errors import ProofError
from derive.games.check import race as checker
from derive.games.races import float_bounds
from derive.games.races.model import Bounds, Values
from derive.games.races.policies import Planner
from derive.games.races.values import Region
from tests import races
from tests.races import PIG, ROUND, TO_TEN, file


def solved(race):
    return games.solved_game(race, 30)._results


def forced(answer, shortlist, choose):
    """The exact values when ``choose`` picks among each node's moves, be that best or not."""
    race = answer.race
    region = Region(race, shortlist, Planner(race.turn, shortlist), range(race.size), answer.budget)
    for start, plan in region.plans.items():
        moves = choose(plan.moves)
        region.policies[start] = region.planner.policy({race.turn.moves[m].node: m for m in moves})
    scale = 2 * region._denominator() * race.turn.denominator
    values = Values(race.finished(scale), scale, 0, {})
    for pair in region.pairs:
        region._evaluate(values, *pair)
    return values


@pytest.fixture(scope="module", params=[PIG, TO_TEN, PIG + ROUND], ids=["pig", "ties", "round"])
def answer(request):
    return solved(file(request.param, 26))


def unbounded(answer):
    """Every move that the rules allow."""
    with patch.object(checker, "_confirm_horizon"):
        return checker.confirm_bounds(answer.race, None)


class TestBounds:
    def test_they_hold_the_exact_values_closely(self, answer):
        (lower, upper, one), exact = answer.bounds, answer.whole(None)
        for start in range(answer.race.size):
            numerator, low, high = exact.numerators[start], int(lower[start]), int(upper[start])
            assert low * exact.scale < numerator * one < high * exact.scale
            assert high - low < one / 10**12

    @pytest.mark.parametrize("start", [0, 30, 333, 675, -1, -20])
    @pytest.mark.parametrize("end", [0, 1])
    def test_one_that_passes_the_truth(self, answer, start, end):
        ends, exact = [each.copy() for each in answer.bounds[:2]], answer.whole(None)
        start %= answer.race.size
        ends[end][start] = (
            int(exact.numerators[start] * answer.bounds.scale // exact.scale) + 1 - end
        )
        with pytest.raises(ProofError, match="strictly within"):
            checker.confirm_bounds(answer.race, Bounds(*ends, answer.bounds.scale))

    def test_those_of_another_game(self, answer):
        other = solved(file(PIG.replace("== 1", "== 2"), 26))
        with pytest.raises(ProofError, match=r"strictly within|out of range"):
            checker.confirm_bounds(answer.race, other.bounds)

    def test_a_fixed_point_proves_nothing_as_play_may_not_end(self):
        race = solved(games.race(races.listed([{"step": games.end(1)}]), 1)).race
        passing = replace(race.turn, moves=[race.turn.moves[0]._replace(outcomes=((1, ~0),))])
        half = np.full(race.size, 512)
        for margin in 0, 1, 100:
            with pytest.raises(ProofError, match="strictly within"):
                checker.confirm_bounds(
                    replace(race, turn=replace(passing, in_hand=[0])),
                    Bounds(half - margin, half + margin, 1024),
                )

    def test_ones_that_could_overflow(self, answer):
        lower, upper, scale = answer.bounds
        with pytest.raises(ProofError, match="out of range"):
            checker.confirm_bounds(answer.race, Bounds(lower, upper + 2**62, scale))

    def test_ones_over_a_negative_scale(self, answer):
        lower, upper, scale = answer.bounds
        with pytest.raises(ProofError, match="out of range"):
            checker.confirm_bounds(answer.race, Bounds(-upper, -lower, -scale))

    def test_blocks_make_no_difference(self, answer, monkeypatch):
        monkeypatch.setattr(checker, "_CELLS_AT_ONCE", 5000)
        assert checker.confirm_bounds(answer.race, answer.bounds) == answer.shortlist

    @pytest.mark.parametrize("most", [0, 10**9])
    def test_batches_make_no_difference(self, answer, monkeypatch, most):
        monkeypatch.setattr(checker, "_MOST_BATCHED", most)
        assert checker.confirm_bounds(answer.race, answer.bounds) == answer.shortlist


class TestAFinishedRound:
    @pytest.fixture
    def answer(self):
        return solved(file(PIG + ROUND, 20))

    @pytest.mark.parametrize("horizon", [20, 25, 40])
    def test_the_true_bounds_of_a_first_seat_that_stops_too_soon(self, answer, horizon):
        hasty = replace(answer.race, horizon=horizon)
        with pytest.raises(ProofError, match=r"not proved best from the horizon|strictly within"):
            checker.confirm_bounds(hasty, float_bounds.guess(hasty))
        with pytest.raises(ProofError, match="not proved best from the horizon"):
            checker._confirm_horizon(hasty, answer.bounds)

    def test_a_horizon_with_no_bounds(self, answer):
        with pytest.raises(ProofError, match="without proof"):
            checker.confirm_bounds(answer.race, None)

    def test_a_gap_that_is_left_out(self, answer):
        short = replace(answer.race, gaps=answer.race.gaps - 1)
        with pytest.raises(ProofError, match="last turn is left out"):
            checker.confirm_bounds(short, float_bounds.guess(short))

    @pytest.mark.parametrize("tie", [0, 2])
    def test_the_bounds_and_values_of_another_rule_for_ties(self, tie):
        answer = solved(file(PIG + "\nmax_draws = 3" + ROUND, 20))  # so that a tie may have to do
        other = replace(answer.race, tie=tie)
        with pytest.raises(ProofError, match="strictly within"):
            checker.confirm_bounds(other, answer.bounds)
        with pytest.raises(ProofError, match=r"attain|worth more"):
            checker.confirm_values(other, answer.shortlist, answer.whole(None))

    def test_a_tie_that_is_worth_more_than_half(self, answer):
        values = answer.whole(None)
        numerators = values.numerators | {answer.race.size + 1: values.scale}
        with pytest.raises(ProofError, match="out of range"):
            checker.confirm_values(
                answer.race, answer.shortlist, values._replace(numerators=numerators)
            )


def test_a_rule_that_plays_on_past_the_horizon_is_rejected():
    best = games.solved_game(file(PIG + ROUND, 10), 5)
    race = best.following(lambda at: "stop" if at.turn.score >= 8 else "draw").race
    checker.confirm_bounds(race, None)
    always_draws = np.broadcast_to([[[len(own) - 1]] for own in race.turn.offered], race.rule.shape)
    with pytest.raises(ProofError, match="where it would play on"):
        checker.confirm_bounds(replace(race, rule=always_draws), None)


class TestValues:
    @pytest.mark.parametrize("bits", [None, 300])
    @pytest.mark.parametrize("start", [0, 333, 675])
    @pytest.mark.parametrize("sign", [1, -1])
    def test_one_that_is_off_by_more_than_is_claimed(self, answer, bits, start, sign):
        values = answer.whole(bits)
        numerators = values.numerators | {
            start: values.numerators[start] + sign * (values.radius + 1)
        }
        with pytest.raises(ProofError, match=r"attain|worth more"):
            checker.confirm_values(
                answer.race, answer.shortlist, values._replace(numerators=numerators)
            )

    def test_a_radius_that_ignores_the_length_of_the_game(self, answer):
        with pytest.raises(ProofError, match=r"attain|worth more"):
            checker.confirm_values(
                answer.race, answer.shortlist, answer.whole(300)._replace(radius=1000)
            )

    def test_a_missing_start(self, answer):
        values = answer.whole(None)
        numerators = {
            start: numerator for start, numerator in values.numerators.items() if start != 2 * 26
        }
        with pytest.raises(ProofError, match="has no value"):
            checker.confirm_values(
                answer.race, answer.shortlist, values._replace(numerators=numerators)
            )

    def test_a_policy_that_breaks_off(self, answer):
        values = answer.whole(None)
        policies = values.policies | {0: values.policies[0][:-1]}
        with pytest.raises(ProofError, match="has no move somewhere"):
            checker.confirm_values(
                answer.race, answer.shortlist, values._replace(policies=policies)
            )

    def test_a_policy_that_makes_every_move(self, answer):
        everything = unbounded(answer)
        timid = forced(answer, everything, reversed)
        policies = {
            start: tuple(everything.moves(everything.live(start))) for start in timid.policies
        }
        with pytest.raises(ProofError, match="where it has not arrived"):
            checker.confirm_values(answer.race, everything, timid._replace(policies=policies))

    def test_the_true_values_of_a_poor_policy(self, answer):
        everything = unbounded(answer)
        timid = forced(answer, everything, reversed)
        with pytest.raises(ProofError, match="worth more than its value"):
            checker.confirm_values(answer.race, everything, timid)
        with pytest.raises(ProofError, match=r"is not best|worth more"):
            checker.confirm_values(answer.race, answer.shortlist, timid)

    @pytest.mark.parametrize("factor", [-1, 0])
    def test_a_poor_policy_over_a_scale_that_is_not_positive(self, answer, factor):
        everything = unbounded(answer)
        timid = forced(answer, everything, reversed)
        numerators = {start: factor * numerator for start, numerator in timid.numerators.items()}
        with pytest.raises(ProofError, match="out of range"):
            checker.confirm_values(
                answer.race,
                everything,
                timid._replace(numerators=numerators, scale=factor * timid.scale),
            )

    def test_a_policy_that_ties_but_never_scores(self):
        answer = solved(games.race(races.listed([{"pass": games.bust(), "step": games.end(1)}]), 3))
        values, lost = answer.whole(None), answer.race.start(0, 2)
        doctored = values._replace(policies=values.policies | {lost: (0,)})
        with pytest.raises(ProofError, match="may never end"):
            checker.confirm_values(answer.race, answer.shortlist, doctored)


@pytest.mark.parametrize("name", ["confirm_bounds", "confirm_values"])
def test_no_answer_is_given_without_it(monkeypatch, name):
    def reject(*claim):
        raise ProofError("rejected")

    monkeypatch.setattr(checker, name, reject)
    for solve in games.solve, games.certify:
        with pytest.raises(ProofError, match="rejected"):
            solve(file(PIG, 10))
