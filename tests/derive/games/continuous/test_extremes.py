"""Continuous games with rare stops, extreme scales, and changes of play at the very edge."""

from fractions import Fraction

import mpmath
import pytest

from derive import InputError, LimitError, games
from derive.games import Position
from tests.continuous_games import EXPONENTIAL, NORMAL, UNIFORM, analysis, game, holds, scored


@pytest.mark.parametrize(("law", "income"), [(NORMAL, 1), (EXPONENTIAL, 10)])
def test_the_value_stands_when_a_stop_is_too_rare_to_count_the_draws(law, income):
    best = games.certify(game(law, "latest", cost=-income, discount=0.99), 12)
    assert str(best.value) == f"{100 * income}.000000000000"
    assert holds(best.bust_chance, 0)
    with pytest.raises(LimitError, match="too rare"):
        _ = best.expected_draws


def test_rare_stops_are_counted_at_a_higher_precision():
    best = games.certify(game(NORMAL, "latest", cost=-0.12, discount=0.99), 6)
    assert str(best.expected_draws) == "562910255724699183203714725974785.566569"


def test_a_rule_that_seldom_stops_gets_more_precision():
    value, _ = scored(NORMAL, "latest", cost=0.1, rule="score > 12", digits=12)
    with mpmath.workdps(80):
        chance = mpmath.ncdf(-12)
        truth = Fraction(str((mpmath.npdf(12) - (1 - chance) / 10) / chance))
    assert abs(Fraction(str(value)) - truth) < Fraction(1, 10**12)


def test_a_rule_that_all_but_never_stops_is_a_limit_and_no_failed_check():
    with pytest.raises(LimitError, match="too rare"):
        scored(NORMAL, "latest", cost=0.1, rule="score > 40", digits=12)


def test_a_rule_that_stops_on_the_start_is_worth_the_start():
    value, loss = scored(UNIFORM, "latest", cost=0.1, start=2, rule="draws == 0", digits=12)
    assert holds(value, 2)
    assert holds(loss, 0)


def test_free_waiting_is_not_said_to_beat_a_high_start():
    with pytest.raises(InputError, match="after a first draw there is no best rule"):
        games.certify(game(UNIFORM, "latest", start=2))


@pytest.mark.parametrize("power", [-100, 100])
def test_a_scale_written_as_a_power_changes_no_choice(power):
    found = analysis(UNIFORM, "latest", payoff=f"score * 10**{power}", max_draws=3, digits=12)
    assert holds(games.Solution(found).expected_draws, "31/16")
    assert holds(games.Solution(found).value, Fraction(89, 128) * Fraction(10) ** power)


def test_an_end_that_hides_a_threshold_is_not_exact():
    root = "isqrt(2 * 10**200) / 10**100 - 1"
    found = analysis(bust="score > 1", must_stop=f"score < {root} - 10**-90")
    end = found.thresholds["stop_at"]
    assert (end.lower + 1) ** 2 < 2 < (end.upper + 1) ** 2


@pytest.mark.parametrize(
    ("keys", "score"),
    [
        ({"players": 2, "must_stop": "score > 1"}, 3),
        ({"must_stop": "1 < score < 1.5 or score > 1.5"}, "1.5"),
    ],
)
def test_scores_that_the_induction_does_not_cover_have_no_worth(keys, score):
    with pytest.raises(InputError, match="not a state"):
        games.certify(game(**keys), 6).action_values(Position(score))


def test_a_row_of_the_table_covers_no_forced_stop():
    keys = {"cost": -1, "max_draws": 3, "must_stop": "draws == 2 and score > 0.2"}
    rows = games.certify(game(UNIFORM, "latest", **keys), 6).table()
    assert [(row["draws"], row["high"]) for row in rows] == [(1, 1), (2, Fraction(1, 5))]


@pytest.mark.slow
def test_a_high_power_of_a_normal_draw_is_searched_only_near_its_roots():
    found = analysis(NORMAL, "latest", cost=0.1, payoff="score**24", digits=12)
    end = found.thresholds["stop_from.2"]

    def excess(t):
        tail = 2**12 * mpmath.gammainc(12.5, t * t / 2) / mpmath.sqrt(mpmath.pi)
        return tail - t**24 * 2 * mpmath.ncdf(-t) - mpmath.mpf(1) / 10

    with mpmath.workdps(300):
        low, high = (mpmath.mpf(n.numerator) / n.denominator for n in (end.lower, end.upper))
        assert excess(low) > 0 > excess(high)


def test_a_rule_that_covers_only_the_scores_that_can_occur():
    value, _ = scored(UNIFORM, "latest", cost=0.1, rule="draws == 2 and score >= 0", digits=12)
    assert holds(value, "2/5")


def test_a_choice_on_one_score_alone_has_no_worth():
    best = games.certify(game(UNIFORM, "latest", must_stop="score < 1"), 5)
    with pytest.raises(InputError, match="lone score"):
        best.action_values(Position(1))


def test_standing_on_the_start_has_no_worth_where_it_could_be_tied():
    keys = {"players": 2, "start": 0.3, "bust": "score > 1"}
    best = games.certify(game(ties="later", **keys), 8)
    assert best.action(Position("0.3")) == "draw"
    with pytest.raises(InputError, match="could tie"):
        best.action_values(Position("0.3"))
    # The second seat has to beat 0.3, and one draw from there is bust above 0.7.
    assert holds(
        games.certify(game(ties="earlier", **keys), 8).action_values(Position("0.3"))["stop"], "0.3"
    )
