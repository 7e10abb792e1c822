"""The values of races, against known answers and against routes that know only the plain rules."""

import math
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derive import digits, games
from derive.games.races import float_bounds
from tests import races
from tests.races import PIG, PIGLET, TO_TEN, file, turns, unfolded

PIG_TO_100 = "0.53059272527374691132673556257833246513597810725816"


class TestKnownAnswers:
    def test_pig_to_100(self):
        race = file(PIG, 100)
        exact = games.solve(race).value
        assert digits.decimal(exact, 50) == PIG_TO_100
        assert len(digits.ratio(exact.denominator)) == 20_855
        for places in 12, 50:
            found = games.certify(race, places).value
            assert str(found) == digits.decimal(exact, places)
            assert found.lower < exact < found.upper

    @pytest.mark.parametrize(
        ("turn", "target", "value"),
        [
            (PIG, 10, "7776/10961"),
            (PIGLET, 2, "4/7"),
            (PIGLET, 10, "5556238701119487884/10634368774326171875"),
        ],
    )
    def test_fractions(self, turn, target, value):
        assert games.solve(file(turn, target)).value == Fraction(value)

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("turn", "target", "players", "value"),
        [
            (PIG, 50, 2, "0.54615084416678797451483766"),
            (PIGLET, 100, 2, "0.507055475461880075282516347095"),
            (TO_TEN, 30, 2, "0.72513670604726968592916930"),
            (PIG, 100, 1, "12.545232351955443"),
        ],
    )
    def test_decimals(self, turn, target, players, value):
        places = len(value.partition(".")[2])
        race = file(turn, target, players=players)
        assert str(games.certify(race, places).value) == value
        assert digits.decimal(games.solve(race).value, places) == value

    def test_the_target_and_the_players_are_parameters(self):
        race = races.from_text(PIG, "pig.toml", {"target": 10, "players": 2})
        assert games.solve(race).value == Fraction(7776, 10961)

    @pytest.mark.slow
    def test_holding_at_20(self):
        score = games.score(file(PIG, 100, 'rule = "score >= 20"'))
        assert digits.decimal(score.value, 20) == "0.47761802760881606730"
        assert digits.decimal(score.value + score.loss, 50) == PIG_TO_100


class TestAgainstThePlainRules:
    @settings(max_examples=30)
    @given(turns(may_stall=False), st.integers(1, 5))
    def test_the_general_engine_agrees(self, turn, target):
        race = games.race(turn, target)
        ours, theirs = games.solve(race), games.solve(unfolded(race))
        assert ours.seat_values == theirs.seat_values
        for position in theirs.states:
            assert ours.action_values(position) == theirs.action_values(position)
            assert ours.best_actions(position) == theirs.best_actions(position)

    @settings(max_examples=30)
    @given(turns(), st.integers(1, 7))
    def test_the_general_engine_agrees_on_a_lone_player(self, turn, target):
        race = games.race(turn, target, players=1)
        ours, theirs = games.solve(race), games.solve(unfolded(race))
        assert ours.value == theirs.value == games.score(race, ours.action).value
        for position in theirs.states:
            assert ours.action_values(position) == theirs.action_values(position)

    @settings(max_examples=40)
    @given(turns(), st.integers(1, 6))
    def test_no_reply_beats_the_play_of_either_seat(self, turn, target):
        race = games.race(turn, target)
        best = games.solve(race)
        assert tuple(races.best_reply(race, best.action, s) for s in (1, 2)) == best.seat_values

    @settings(max_examples=12)
    @given(turns(states=2), st.integers(1, 2))
    def test_all_pairs_of_policies_give_the_same(self, turn, target):
        race = games.race(turn, target)
        assume(math.prod(len(race.actions(p)) for p in races.positions(race)) <= 600)
        assert games.solve(race).value == races.enumerated(race)

    def test_all_pairs_of_policies_in_a_race_with_real_choices(self):
        offer = {"safe": games.uniform([games.end(1), games.end(1), games.bust()])}
        offer["bold"] = games.uniform([games.end(2), games.bust()])
        race = games.race(races.listed([offer]), 2)
        best = games.solve(race)
        assert {row["action"] for row in best.table()} == {"safe", "bold"}
        assert best.value == races.enumerated(race)

    @settings(max_examples=40)
    @given(turns(), st.integers(1, 5), st.integers(0, 1000))
    def test_a_rule_meets_its_best_reply(self, turn, target, salt):
        """These rules may stall, and may reward the opponent for stalling."""
        race = games.race(turn, target)

        def rule(position):
            names = list(race.actions(position))
            return names[hash((salt, *position)) % len(names)]

        score = games.score(race, rule)
        assert score.value == races.best_reply(race, rule, 1)
        assert score.value + score.loss == games.solve(race).value

    @settings(max_examples=25)
    @given(turns(), st.integers(1, 8), st.sampled_from([1, 2]), st.sampled_from([3, 12, 90]))
    def test_certified_digits_are_those_of_the_fraction(self, turn, target, players, places):
        race = games.race(turn, target, players=players)
        exact, proved = games.solve(race), games.certify(race, places)
        pairs = [*zip(exact.seat_values, proved.seat_values, strict=True)]
        worths = (each.action_values(race.start).values() for each in (exact, proved))
        for truth, found in [*pairs, *zip(*worths, strict=True)]:
            assert found.lower <= truth <= found.upper
            assert abs(Fraction(str(found)) - truth) <= Fraction(1, 2 * 10**places)

    @pytest.mark.slow
    @pytest.mark.parametrize(
        "turn",
        [
            'draw = "d4"\nscore = "latest"\nmax_draws = 3\nbust = "draw == 1"',
            'deck = [1, 1, 2, 3]\nscore = "sum"\nbust = "draw in seen"',
            'draw = "d40"\nscore = "max"\nmax_draws = 2\nbust = "draw < 9"\npayoff = "score // 9"',
            f'{PIG}\nmust_stop = "draw == 2"\npayoff = "score // 3"',
        ],
    )
    def test_files(self, turn):
        race = file(turn, 4)
        best = games.solve(race)
        assert tuple(races.best_reply(race, best.action, s) for s in (1, 2)) == best.seat_values

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("condition", "holds"),
        [
            ("banked + score > opponent", lambda p: p.banked + p.turn.score > p.opponent),
            ("score >= 8 - banked", lambda p: p.turn.score >= 8 - p.banked),
            ("score > opponent", lambda p: p.turn.score > p.opponent),
        ],
    )
    @pytest.mark.parametrize("turn", [PIG, TO_TEN])
    def test_rules_that_read_the_banks(self, turn, condition, holds):
        race = file(turn, 13)
        expected = races.best_reply(race, lambda p: "stop" if holds(p) else "draw", 1)
        assert games.score(race, condition).value == expected

    def test_a_rule_may_read_what_the_game_forgets(self):
        race = file(PIG, 15)
        thrice = games.score(race, lambda p: "stop" if p.turn.draws >= 2 else "draw")
        assert thrice == games.score(race, "draws >= 2")
        counted = file(PIG, 15, "max_draws = 9")  # which no turn comes to
        assert thrice == games.score(counted, "draws >= 2")
        assert thrice == games.score(games.race(races.from_text(PIG, "pig.toml"), 15), "draws >= 2")


class TestWhereFloatsFail:
    @pytest.mark.parametrize("gap", [Fraction(1, 10**20), Fraction(1, 10**200)])
    @pytest.mark.parametrize("better", ["first", "second"])
    def test_a_near_tie_is_settled(self, gap, better):
        def gamble(name):
            chance = Fraction(1, 2) + (gap if name == better else 0)
            return games.chance([(chance, games.end(1)), (1 - chance, games.bust())])

        race = games.race(races.listed([{n: gamble(n) for n in ("first", "second")}]), 1)
        best = games.solve(race)
        assert best.best_actions(race.start) == (better,)
        assert best.value == 1 / (2 - Fraction(1, 2) - gap)

    def test_a_turn_that_hardly_ever_scores(self):
        chance = Fraction(1, 10**16)
        rare = games.chance([(chance, games.end(1)), (1 - chance, games.bust())])
        race = games.race(races.listed([{"pass": games.bust(), "try": rare}]), 3)
        best = games.solve(race)
        assert best.value == races.best_reply(race, best.action, 1)

    def test_a_lost_player_does_not_stall(self):
        race = games.race(races.listed([{"pass": games.bust(), "step": games.end(1)}]), 5)
        best = games.solve(race)
        assert best.value == 1
        assert best.best_actions((0, 4, 0)) == ("pass", "step")
        assert best.action((0, 4, 0)) == "step"

    @pytest.mark.parametrize("turn", [PIG, TO_TEN])
    def test_no_answer_depends_on_them(self, monkeypatch, turn):
        expected = games.solve(file(turn, 24)).value
        monkeypatch.setattr(float_bounds, "guess", lambda race, floats: None)
        assert games.solve(file(turn, 24)).value == expected

    def test_improving_in_turn_needs_no_start_from_newton(self, monkeypatch):
        monkeypatch.setattr(float_bounds, "_NEWTON_ROUNDS", 1)
        for turn in PIG, TO_TEN:
            best = games.certify(file(turn, 30), 9)
            assert best._solved.has_bounds
            assert str(best.value) == digits.decimal(games.solve(file(turn, 30)).value, 9)
