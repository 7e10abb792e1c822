"""What the chapter on a continuous game says and draws, held against the rules."""

import csv
import json
import math
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from derive.games import Position
from numeric import continuous
from reports import chapters, request
from tests.cards import fits
from tests.charts import curves, drawn, prose
from tests.continuous_games import ALONE, EXPONENTIAL, NORMAL, TABLES, UNIFORM, game, text

BONUS = {"bust": "score > 2", "payoff": "2 if 0.5 <= score < 0.7 else score"}
JUMP = "1 - score if score < 0.5 else 1"


def chapter(digits=4, **keys):
    return chapters.of(request.make([game(**keys)], digits=digits))[0]


@pytest.mark.parametrize(
    ("keys", "sentence"),
    [
        ({"bust": "score > 1"}, "Stop at 0.4142 or more."),
        (BONUS, "Stop from 0.5 to 0.7 and at 1.2361 or more."),
        ({"must_stop": "score > 1"}, "Draw again whenever allowed."),
        ({"cost": 1}, "Always stop."),
        ({"max_draws": 1}, "There is never a choice to make."),
        (
            {"bust": "score > 1", "start": 0.5},
            "Stop at once, before any draw. After a draw, always stop.",
        ),
        (
            {"draw": NORMAL, "score": "latest", "cost": 0.1, "payoff": "score**2"},
            "Stop at -1.8974 or less and 1.8974 or more.",
        ),
        (
            {"score": "latest", "payoff": "min(score, 0.8)"},
            "Stop at 0.8 or more; at 0.8 or more it makes no difference.",
        ),
        (
            {"bust": "score > 3", "payoff": "min(score, 1)"},
            "Stop at 1.0000 or more; from 1.0000 to 2.0000 it is too close to call.",
        ),
        (
            {"score": "latest", "max_draws": 2, "cost": "1/12", "payoff": "(score - 1/2)**2"},
            "Always stop; at exactly 0.5 it makes no difference.",
        ),
        (
            {"score": "latest", "max_draws": 2, "cost": "3/8", "payoff": JUMP},
            "Always stop.",
        ),
        ({"draw": "uniform(10, 11)", "discount": 0.4}, "Always stop."),
        (
            {"score": "latest", "cost": 0.1, "must_stop": "draws == 1 and score <= 1"},
            "There is never a choice to make.",
        ),
        ({"score": "latest", "must_stop": "draws == 2 and score >= 0"}, "Stop at 0.5 or more."),
        (
            {"players": 2, "start": -0.5, "max_draws": 1, "bust": "score > 1"},
            "Nobody stops on the starting score, except the last seat if the others are bust.",
        ),
    ],
)
def test_sentences(keys, sentence):
    assert chapter(**keys).play.text == sentence


def test_draws_that_lie_wholly_above_the_horizon_keep_their_rows():
    found = chapter(draw="uniform(10, 11)", discount=0.6, max_draws=4)
    assert found.play.rows == [("1", "always draw"), ("2 to 3", "always stop")]


def phrase_after(advice, draws):
    """For one player."""
    if not advice.rows:
        return advice.text
    (phrase,) = [phrase for counts, phrase in advice.rows if fits(counts, draws)]
    return phrase


def says_stop(phrase, score):
    plan = phrase.lower().partition(";")[0].rpartition("after a draw, ")[2]
    number = r"(-?[\d./]*\d)"

    def read(pattern):
        found = re.findall(pattern.replace("#", number), plan)
        return [[Fraction(str(n)) for n in np.atleast_1d(parts)] for parts in found]

    return (
        plan.startswith("always stop")
        or any(score >= low for (low,) in read("(?:at|and|,) # or more"))
        or any(score <= high for (high,) in read("at # or less"))
        or any(low <= score <= high for low, high in read("from # to #"))
    )


@settings(max_examples=20)
@given(ALONE)
def test_the_words_agree_with_the_worth_of_each_action(keys):
    made = chapter(digits=8, **keys)
    for line in made.solved.strategy.lines:
        phrase = phrase_after(made.play, line.draws[-1])
        for curve in made.solved.curves(line):
            for score, stop, draw in list(zip(*curve, strict=True))[1:-1:17]:
                worths = made.solved.worths(Position(score, draws=line.draws[-1]))
                assert [stop, draw] == pytest.approx(list(map(float, worths.values())), abs=1e-7)
                if abs(stop - draw) > 1e-6:
                    assert says_stop(phrase, score) == (stop > draw)


@settings(max_examples=15)
@given(st.integers(0, 6), st.sampled_from([0.3, 0.5, 0.7]), st.integers(2, 6), st.data())
def test_every_choice_that_the_rules_offer_is_spoken_of(least, discount, most, data):
    made = chapter(
        digits=8, draw=f"uniform({least}, {least + 1})", discount=discount, max_draws=most
    )
    score = 0
    for draws in range(1, most):
        score += least + Fraction(data.draw(st.integers(1, 100)), 101)
        worths = made.solved.worths(Position(score, draws=draws))
        phrase = phrase_after(made.play, draws)
        assert says_stop(phrase, score) == (float(worths["stop"]) > float(worths["draw"]))


@settings(max_examples=10)
@given(ALONE | TABLES)
def test_random_games_pass_their_checks(keys):
    assert "disagrees" not in {check.verdict for check in chapter(**keys).checks}


def test_the_checks_catch_a_wrong_value_and_a_wrong_strategy():
    made, other = chapter(bust="score > 1"), chapter(bust="score > 1.02")
    made.solved.seat_values = other.solved.seat_values
    assert [check.verdict for check in made.checks[:2]] == ["disagrees", "disagrees"]
    made = chapter(bust="score > 1", max_draws=2, players=2)
    first, last = made.solved.strategy.lines
    assert first.threshold() != last.threshold()
    first.spans[:] = last.spans
    assert "disagrees" in [check.verdict for check in made.checks]


@pytest.mark.parametrize(
    "keys",
    [
        {"draw": "exponential(1/20)", "start": 0, "discount": 0.9},
        {"draw": "lognormal(2.5, 0.5)", "score": "latest", "discount": 0.99, "cost": -0.25},
        BONUS,
    ],
)
def test_a_check_that_agrees_would_catch_a_wrong_third_digit(keys):
    made = chapter(**keys, digits=9)
    grid, *_ = made.checks
    assert grid.verdict == "agrees"
    for check in made.checks:
        share = check.allowed / abs(check.found or 1)
        if check.verdict == "agrees":
            assert share < 1.01e-3
        elif not check.skipped:
            stated = float(re.fullmatch(r"within (.*)%", check.verdict)[1]) / 100
            assert (check.kind, stated) == ("simulated", pytest.approx(share, rel=0.15))


def test_the_checks_read_a_start_on_a_jump_exactly():
    made = chapter(score="latest", cost=0.1, start=0.3, payoff="2 if score < 0.1 + 0.2 else score")
    assert made.checks[0].verdict == "agrees"
    assert "disagrees" not in {check.verdict for check in made.checks}


def test_a_grid_that_is_too_coarse_for_a_third_digit_is_skipped():
    payoff = "1000 if 0.5 < score < 0.50003 else score / 100"
    grid, *_ = chapter(score="latest", max_draws=2, payoff=payoff).checks
    assert "third digit" in grid.skipped


def test_checks_that_floats_cannot_make_are_skipped(monkeypatch):
    distant = chapter(draw="normal(1e20, 1)", score="latest", cost=0.1).checks
    monkeypatch.setattr("numeric.continuous_grid._MOST_WORK", 10**7)  # to give up sooner
    patient = chapter(draw=EXPONENTIAL, score="latest", cost="1e-20").checks
    assert {check.verdict for check in patient + distant} == {"skipped"}


def test_a_simulation_follows_any_strategy():
    spec = game(UNIFORM, "latest", max_draws=3, cost=0.1, discount=0.5).spec
    played = continuous.play(spec, lambda seat, draws, scores: scores > 2, 40_000, 1)
    assert played.results.mean() == pytest.approx(-0.1 - 0.05 + 0.25 * 0.5, abs=2e-3)
    assert (set(played.draws), played.busts.any()) == ({3}, False)


def test_the_curves_are_the_rules():
    found = curves(drawn("showcase-showdown", "actions"))
    for (score, stop), (_, draw) in zip(found["stop"], found["draw again"], strict=True):
        assert math.isnan(score) or (stop < draw) == (score < 0.648654952549)
    assert found["threshold"][0][0] == pytest.approx(0.648654952549)
    found = curves(drawn("house-selling", "actions"))
    assert all(score == pytest.approx(worth) for score, worth in found["stop"])
    assert [worth for _, worth in found["draw again"]] == pytest.approx(
        [100 - 10 * math.sqrt(2)] * len(found["stop"])
    )


def test_the_law_of_the_result_has_its_atom_and_its_density():
    figure = Figure()
    chapter(bust="score > 1").figures["game-distribution"](figure.add_subplot())
    density, stems = figure.axes
    height = math.exp(math.sqrt(2) - 1)
    assert density.patches[0].get_data().values == pytest.approx(height, rel=0.12)
    bust = 1 - (2 - math.sqrt(2)) * height
    assert stems.lines[0].get_xydata().tolist() == [[0, pytest.approx(bust, abs=0.005)]]


@pytest.mark.slow
def test_the_report_shows_why(report):
    words = prose(report, "house-selling --digits 10")
    assert r"\mathrm{E} \max(X - t, 0)" in words
    assert r"t = b - \sqrt{2 c (b - a)}" in words
    assert r"t = 100 - 10 \sqrt{2} \approx 85.85786\,43763" in words
    assert report("verify").status == 0


@pytest.mark.slow
def test_greek_names_are_greek(report):
    Path("burglar.toml").write_text(
        'draw = "exponential(1/mu)"\nscore = "sum"\nstart = 0\ndiscount = "beta"\n'
        "[parameters]\nmu = 20\nbeta = 0.9"
    )
    words = prose(report, "burglar.toml --digits 4")
    assert r"t = \frac{\beta \mu}{1 - \beta}" in words
    assert "`beta`" not in words


@pytest.mark.slow
def test_a_seats_equation_has_its_function_and_its_root(report):
    Path("three.toml").write_text(text(draw="exponential(1)", bust="score > 2", players=3))
    words = prose(report, "three.toml --digits 4")
    assert words.index("F(t) = e^{t - 2}") < words.index("g = F^{2}")
    assert "e^{2 t - 4} = " in words
    assert re.search(r"t = 2 - \\ln\W*(left)?\W*2.* \\approx 1.3069", words)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "symbol", "definition"),
    [
        ({"draw": "normal(0, 1)", "max_draws": 3}, r"\varphi", r"Write \varphi for"),
        ({"draw": "exponential(1)", "discount": 0.9}, "W", "Write W for"),
    ],
)
def test_a_function_is_named_before_it_is_used(report, keys, symbol, definition):
    Path("game.toml").write_text(text(score="latest", **keys))
    words = prose(report, "game.toml --digits 4")
    assert words.count(definition) == 1
    assert not re.search(rf"(?<!\w){re.escape(symbol)}(?![a-z])", words.partition(definition)[0])


def test_the_command_solves_and_checks(report):
    Path("mine.toml").write_text(text(bust="score > 1", rule="score > 0.5"))
    values = json.loads(report("solve", "mine.toml", "--json", "--digits", "6").out)["values"]
    names = "value", "rule_value", "rule_loss", "expected_draws", "bust_chance", "stop_at"
    assert list(values) == [f"mine.{name}" for name in names]
    assert values["mine.stop_at"] == {"kind": "certified", "decimal": "0.414214"}
    assert report("check", "showcase-showdown.win.2=0.3295").status == 0
    assert report("check", "showcase-showdown.stop_at.seat.1=0.6486548").status == 1


@pytest.mark.slow
def test_a_game_with_no_bust_has_no_line_for_it(report):
    Path("mine.toml").write_text(text(score="latest", max_draws=3))
    assert "bust" not in report("solve", "mine.toml").out
    assert "Chance of bust" not in prose(report, "mine.toml")


def test_a_rule_can_be_swept(report):
    Path("mine.toml").write_text(text(bust="score > 1", rule="score > k", parameters={"k": 0}))
    out = report("solve", "mine.toml", "--set", "k=0.25,0.5", "--csv", "--digits", "9").out
    found = [float(row["rule_value"]) for row in csv.DictReader(out.splitlines())]
    assert found == pytest.approx([math.exp(k) * (1 - k * k) / 2 for k in (0.25, 0.5)], abs=1e-9)


def test_the_examples_typeset(report, pdflatex):
    names = "house-selling", "showcase-showdown", "continuous-blackjack"
    assert report("build", *names, "--format", "tex").status == 0
    log = pdflatex(Path("out/report.tex"))
    assert "Output written" in log
    assert "Overfull" not in log


@pytest.mark.slow
def test_a_puzzle_for_general_n(report):
    Path("spins.toml").write_text(text(score="latest", max_draws="n", parameters={"n": 3}))
    out = report("solve", "spins.toml").out
    assert "89/128 (exact)" in out
    assert "V(k + 1) = V(k)**2/2 + 1/2, as long as 0 <= V(k) <= 1" in out
    rows = csv.DictReader(
        report("solve", "spins.toml", "--set", "n=1..6", "--csv").out.splitlines()
    )
    value = Fraction(0)
    for row in rows:
        assert Fraction(row["value_exact"]) == (value := (1 + value**2) / 2)
    assert value.denominator == 2**63
    assert report("build", "spins.toml", "--format", "md").status == 0
    assert Path("out/report.md").read_text().count(r"V_{k+1} = \frac{V_{k}^{2}}{2}") == 2


@pytest.mark.parametrize(
    ("keys", "parameters"),
    [
        ({"draw": "uniform(a, b)", "cost": "price"}, {"a": 1, "b": 9, "price": 0.3}),
        ({"draw": "exponential(r)", "cost": "c", "payoff": "2 * score + 1"}, {"r": 2, "c": 0.1}),
        ({"discount": "q"}, {"q": 0.9}),
    ],
)
def test_the_closed_forms_that_solve_prints_hold_at_other_parameters(report, keys, parameters):
    Path("g.toml").write_text(text(score="latest", parameters=parameters, **keys))
    line = report("solve", "g.toml").out.splitlines()[-1]
    formulas = re.fullmatch(
        r".*shape, the threshold is (.*) and the value is (.*)\.", line
    ).groups()
    other = {name: round(value * 1.05, 6) for name, value in parameters.items()}
    truth = chapter(12, score="latest", parameters=other, **keys).values
    for formula, name in zip(formulas, ("game.stop_at", "game.value"), strict=True):
        assert eval(formula, vars(math) | other) == pytest.approx(float(truth[name]), abs=1e-10)


def test_a_search_whose_threshold_is_a_fraction_can_be_checked(report):
    Path("pay.toml").write_text(text(score="latest", cost=0.02))
    status, out, _ = report("check", "pay.stop_at=4/5", "pay.value=41/50")
    assert (status, out.count(": exact.")) == (0, 2)
