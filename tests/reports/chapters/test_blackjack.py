import math
import re
from fractions import Fraction

import pytest

import numeric
from derive import blackjack
from reports import chapters, request
from tests import oracles, quadrature
from tests.charts import curves, drawn, prose


def chapter(**options):
    return chapters.of(request.make(["blackjack"], **options))[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "sizes"), [("1..5", [2, 3, 4, 5]), ("20", [20]), ("1,21", [2, 3, 5])]
)
def test_the_chance_curves_and_their_peaks(players, sizes):
    *lines, (_, rings) = curves(drawn("blackjack", "chance", players=players)).items()
    assert [label for label, _ in lines] == [f"{size} players" for size in sizes]
    for size, (_, points), (peak, top) in zip(sizes, lines, rings, strict=True):
        assert (points[0][0], points[-1][0]) == (0, 1)
        for a, chance in [*points[::25], (peak, top)]:
            assert chance == pytest.approx(quadrature.win_chance(size, Fraction(a)), abs=1e-12)
        assert peak == pytest.approx(float(quadrature.threshold(size - 1)), abs=1e-14)
        assert top >= max(chance for _, chance in points)


def test_the_threshold_curves():
    lines = curves(drawn("blackjack", "thresholds"))
    for players, threshold in lines["certified threshold"]:
        found = numeric.blackjack.threshold_by_root(players=int(players))
        assert threshold == pytest.approx(found, abs=1e-12)
    for players, a in lines["approximation"]:
        rate = math.e * (players - 1)
        all_bust = math.exp(-rate * (1 - a))
        assert all_bust == pytest.approx((1 - all_bust) / rate)


@pytest.mark.parametrize(("players", "sizes"), [("1..4", [2, 3, 4]), ("14", [14])])
def test_the_seat_curves_by_playing(players, sizes):
    lines = curves(drawn("blackjack", "seats", players=players, digits=1))
    for size in sizes:
        thresholds = [float(quadrature.threshold(m)) for m in reversed(range(size))]
        played = numeric.blackjack.simulate(thresholds=thresholds)
        assert [seat for seat, _ in lines[f"{size} players"]] == list(range(1, size + 1))
        for (_, share), wins in zip(lines[f"{size} players"], played, strict=True):
            assert abs(share / size - wins.mean) < 5 * wins.standard_error


def test_the_table_of_approximations():
    for players, threshold, approximation, difference in chapter().approximation_rows:
        n = int(players.replace(",", "")) - 1
        truth = numeric.blackjack.threshold_by_root(players=n + 1)
        near = 1 - math.log1p(math.e * n) / (math.e * n)
        assert [threshold, approximation] == [f"{truth:.12f}", f"{near:.12f}"]
        printed = float(re.sub(r" \\times 10\^\{(.*)\}", r"e\1", difference))
        assert printed == float(f"{truth - near:.2g}")


@pytest.mark.slow
def test_the_articles_slip_is_shown_with_the_right_figures(report):
    text = prose(report, "blackjack --players 1..3 --digits 2")
    squared = quadrature.integral(lambda s: quadrature.bust(s) ** 2, [0, 1])
    published = oracles.rounded(Fraction(str(squared)), 6)
    true_chance = oracles.rounded(quadrature.win_chance(3, Fraction(0)), 6)
    assert f"it gives {published} in place of {true_chance}" in text
    assert r"p_n(a) = \int_{a}^{1} H(s) e^{a}\, ds = e^{a} \int_{a}^{1} H(s)\, ds" in text
    assert "each seat wins more often than the one before it" in text


def test_the_printed_sum_over_who_stands_first_gives_the_middle_seats_chance():
    """For m = 1 and n = 2 it is q_1 V_0(a_1) + e^(a_2) times the integral of V_0 from a_2."""
    mp, bust, integral = quadrature.mp, quadrature.bust, quadrature.integral
    second, first = quadrature.threshold(1), quadrature.threshold(2)

    def v_0(t):
        return mp.exp(t) * integral(bust, [t, 1])

    chance = bust(first) * v_0(second) + mp.exp(first) * integral(v_0, [first, 1])
    assert mp.nstr(chance, 30) == str(blackjack.win_probabilities(players=3)[1])


def test_the_advantage_of_playing_late_is_claimed_only_if_the_chances_show_it(monkeypatch):
    honest = blackjack.win_probabilities
    monkeypatch.setattr(blackjack, "win_probabilities", lambda **table: honest(**table)[::-1])
    assert not chapter(players=3).later_is_better


@pytest.mark.slow
@pytest.mark.parametrize("players", ["1", "2..60", "1000", "10^6", "10^9"])
def test_the_float_checks_agree_at_any_size(players):
    found = chapter(players=players).checks
    assert [check.verdict for check in found[:3]] == ["agrees"] * 3


@pytest.mark.parametrize("route", ["threshold_by_root", "threshold_by_maximising"])
def test_a_threshold_check_can_fail_at_a_vast_table(monkeypatch, route):
    honest = getattr(numeric.blackjack, route)
    monkeypatch.setattr(numeric.blackjack, route, lambda players: honest(players=players) - 5e-12)
    assert "disagrees" in [check.verdict for check in chapter(players="10^9").checks[:2]]


def test_the_articles_curve_would_fail_the_build(report, monkeypatch):
    def published(threshold, players):
        return float(blackjack.chance_against_chasers(players, threshold, 16))

    monkeypatch.setattr(numeric.blackjack, "first_seat_chance", published)
    status, _, err = report("build", "blackjack", "--players", "3")
    assert status == 1
    assert "Chance with threshold" in err
