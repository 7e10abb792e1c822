"""Looking things up in a solved race, and what is refused."""

import pickle
from fractions import Fraction

import pytest

from derive import InputError, LimitError, games
from derive.games import RacePosition
from derive.games.language import from_text
from tests import races
from tests.limits import lower_limit
from tests.races import PIG, PIGLET, TO_TEN, file


class TestLookUps:
    def test_the_best_play_is_not_one_threshold(self):
        best = games.certify(file(PIG, 100), 20)
        plays = [best.action(RacePosition(41, 49, score)) for score in range(2, 60)]
        assert "".join(play[0] for play in plays) == "d" * 20 + "sssssd" + "s" * 29 + "dds"
        stop, draw = map(float, best.action_values((41, 49, 22)).values())
        assert stop > draw
        assert stop == pytest.approx(1 - float(best.action_values((49, 63, None))["draw"]))

    @pytest.mark.slow
    @pytest.mark.parametrize("turn", [PIG, TO_TEN])
    def test_every_row_follows_from_the_plain_rules(self, turn):
        race = file(turn, 12)
        best = games.solve(race)
        values = {s: max(best.action_values(s).values()) for s in best.states}

        def worth(action):
            return sum(
                chance
                * (
                    reward[0]
                    if reward
                    else values[s]
                    if s.seat == 1
                    else 1 - values[s._replace(seat=1)]
                )
                for chance, s, reward in races.outcomes(action)
            )

        rows = best.table()
        assert [row["state"] for row in rows] == [s for s in values if len(race.actions(s)) > 1]
        for row in rows:
            state = row["state"]
            worths = {name: worth(action) for name, action in race.actions(state).items()}
            assert row["value"] == worths[row["action"]] == max(worths.values())
            assert row["best_actions"] == tuple(n for n in worths if worths[n] == row["value"])
            assert (row["banked"], row["opponent"], row["score"]) == (*state[:2], state.turn.score)

    def test_close_calls_are_the_ties(self):
        race = file(TO_TEN, 12)
        exact, proved = games.solve(race), games.certify(race)
        ties = [row["state"] for row in exact.table() if len(row["best_actions"]) > 1]
        assert ties
        assert list(proved.close_calls) == ties
        assert exact.close_calls == ()

    def test_it_is_a_solution_like_any_other(self):
        race = pickle.loads(pickle.dumps(file(PIGLET, 2)))
        best = pickle.loads(pickle.dumps(games.solve(race)))
        assert isinstance(best, games.Solution)
        assert best.seat_values == (Fraction(4, 7), Fraction(3, 7))
        assert best.states[0] == race.start
        assert repr(best) == 'Solution("race", value=4/7)'
        with pytest.raises(InputError, match="expected_draws: is not worked out for this kind"):
            _ = best.expected_draws

    @pytest.mark.parametrize(
        ("state", "message"),
        [
            (7, r"state: 7 is not a position of a race\. Use RacePosition"),
            ((1.5, 0, 2), "is not a position of a race"),
            ((0, 0, [2]), "is not a position of a race"),
            ((10, 0, 2), "banked: must be from 0 to 9 in this race, not 10"),
            ((0, -1, 2), "opponent: must be from 0 to 9 in this race, not -1"),
            ((0, 0, 2, 3), "seat: must be from 1 to 2"),
            ((0, 0, 1), "turn: a score of 1 is not one of the turn's states"),
        ],
    )
    def test_a_bad_position(self, state, message):
        with pytest.raises(InputError, match=message):
            games.solve(file(PIG, 10)).action(state)


class TestRefusals:
    @pytest.mark.parametrize(
        ("text", "message"),
        [
            (races.text(PIG, 9, players=3), "players: .*three or more"),
            (races.text(PIG, 9, "cost = 1"), "cost: would lose banked points"),
            (races.text(PIG, 9, "discount = 0.9"), "discount: makes no sense in a race"),
            (races.text(PIG, 9, "start = 0"), "start: in a race, each turn opens with a draw"),
            (races.text(PIG, 9, 'payoff = "score - 3"'), "score of 2, .* lose banked points"),
            (races.text(PIG, 9, 'payoff = "score / 2"'), "3/2 points, but a race needs whole"),
            (races.text(PIG, 9, 'payoff = "0"\nmax_draws = 2'), "no turn can bank a point"),
            (races.text('draw = "d6"\nscore = "latest"', 9), "a turn can return to"),
            (races.text('draw = "uniform(0, 1)"\nscore = "sum"', 9), "cannot be continuous"),
            (races.text(PIG, 10**30), "limit of 1,000,000 combinations of banked scores"),
            (races.text(PIG, 900), "limit of 2,000,000,000 outcomes in all"),
        ],
    )
    def test_files(self, text, message):
        with pytest.raises(InputError, match=message):
            games.solve(from_text(text, "race.toml"))

    @pytest.mark.parametrize(
        ("offer", "message"),
        [
            ({"a": games.end(-1)}, "at 0, a turn can end with -1 points"),
            ({"a": games.end((1, 0))}, "A turn's reward is one amount"),
            ({"a": games.end(1), "b": 5}, 'at 0, the action "b" is 5'),
            ({"a": games.end(1), "b": games.go([])}, "not hashable"),
            ({"a": games.end(1), "b": games.go(0)}, "a turn can return to 0"),
            (None, "at 0, it offers None"),
        ],
    )
    def test_python_turns(self, offer, message):
        with pytest.raises(InputError, match=message):
            games.solve(games.race(races.listed([offer]), 5))

    def test_a_continuous_turn(self):
        turn = from_text('draw = "uniform(0, 1)"\nscore = "sum"', "turn.toml")
        with pytest.raises(InputError, match="cannot be continuous"):
            games.solve(games.race(turn, 5))

    def test_arguments(self):
        turn = races.listed([{"a": games.end(1)}])
        for arguments, options, message in [
            (["pig"], {}, "turn: .* is not a game"),
            ([games.race(turn)], {}, "is a race already"),
            ([games.Game(0, dict, minimize=True)], {}, "who wants a high result"),
            ([turn, 0], {}, "target: "),
            ([turn], {"players": 3}, "three or more"),
        ]:
            with pytest.raises(InputError, match=message):
                games.race(*arguments, **options)

    def test_rules(self):
        python = games.race(races.listed([{"a": games.end(1), "b": games.bust()}]), 3)
        for race, rule, message in [
            (python, "score > 1", "must be a function"),
            (python, lambda position: "c", 'with 0 banked against 0 it says "c"'),
            (file(PIG, 9), None, "give a condition"),
            (file(TO_TEN, 20, players=1), "score > 10", "the race would never end"),
        ]:
            with pytest.raises(InputError, match=message):
                games.score(race, rule)

    def test_long_fractions_point_to_certify(self, monkeypatch):
        race = file(PIGLET, 20)
        expected = games.solve(race).value
        lower_limit(monkeypatch, "RACE_FRACTION_DIGITS", 100)
        with pytest.raises(LimitError, match=r"games\.certify gives proved digits"):
            games.solve(race)
        assert games.certify(race).value.lower < expected == games.solve(race, no_limits=True).value

    @pytest.mark.slow
    @pytest.mark.parametrize(
        "name",
        [
            "RACE_STARTS",
            "RACE_TURN_OUTCOMES",
            "RACE_OUTCOMES",
            "RACE_RULE_CALLS",
            "RACE_CLOSE_OUTCOMES",
            "RACE_ROWS",
            "RACE_VALUE_DIGITS",
            "RACE_ROW_DIGITS",
        ],
    )
    def test_each_limit_refuses_and_can_be_lifted(self, monkeypatch, name):
        def work(**options):
            race = file(TO_TEN, 12)
            return games.score(race, "score > 5", **options), games.solve(race, **options).table()

        expected = work()
        lower_limit(monkeypatch, name, 3)
        with pytest.raises(LimitError, match=r"past the limit of 3 .*--no-limits"):
            work()
        assert work(no_limits=True) == expected
