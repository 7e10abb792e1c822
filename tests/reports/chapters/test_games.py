import json
from fractions import Fraction
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import numeric
import reports
from derive import games
from derive.games import check, horizon
from derive.games.finite import from_program
from reports import chapters, request
from tests import oracles
from tests.brute_force import Play, best_of_file
from tests.limits import lower_limit

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'


def write(text):
    Path("game.toml").write_text(text)
    return "game.toml"


class TestAWrongHorizon:
    @pytest.fixture(autouse=True)
    def _too_low(self, monkeypatch):
        monkeypatch.setattr(horizon, "find", lambda program: 10)

    @pytest.fixture
    def _unchecked(self, monkeypatch):
        monkeypatch.setattr(check, "confirm_horizon", lambda program, score: None)

    @pytest.mark.parametrize("command", ["solve", "build"])
    def test_the_checker_finds_it(self, report, command):
        status, out, err = report(command, "pig")
        assert (status, out) == (1, "")
        assert "not proved best above a score of 10" in err

    @pytest.mark.usefixtures("_unchecked")
    def test_floats_find_it(self, report):
        status, _, err = report("build", write(PIG))
        assert status == 1
        assert "Value iteration gives 8.14179" in err

    @pytest.mark.usefixtures("_unchecked")
    def test_a_rule_that_gains_finds_it(self, report):
        status, _, err = report("solve", "pig")
        assert status == 1
        assert "a rule does better" in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "cause"),
    [("draw == 6", "seems to have no end"), ("1 / (score - 9) > 0", "divides by zero")],
)
def test_a_rule_that_cannot_be_scored_costs_only_its_own_line(report, monkeypatch, rule, cause):
    lower_limit(monkeypatch, "TURN_DRAWS", 200)
    status, out, _ = report("build", write(f'{PIG}rule = "{rule}"'), "--format", "md")
    assert status == 0
    assert "492303203/60466176" in out
    for text in out, Path("out/report.md").read_text():
        assert "could not be scored" in text
        assert cause in text


@pytest.mark.slow
@pytest.mark.parametrize("payoff", ["score/10**320", "score/10**99", "score*10**320", "0"])
def test_no_size_of_number_fails_a_float_check(report, payoff):
    text = f'draw = "d6"\nscore = "latest"\nbust = "draw == 1"\npayoff = "{payoff}"'
    assert report("build", write(text), "--format", "md").status == 0
    assert ("which agrees." in Path("out/report.md").read_text()) == ("320" not in payoff)


def test_thresholds_are_values(report):
    claims = "pig.stop_at=20", "three-rolls.stop_at.draw.2=4", "wheel.stop_at.seat.1=70"
    assert report("check", *claims).out.count("exact") == 3
    assert report("check", "pig.stop_at=21").status == 1


class TestWhereFractionsAreTooLong:
    TEXT = 'draw = {1 = 1000000007, 3 = 998244353}\nscore = "sum"\nbust = "score > 200"\n'

    @pytest.fixture(autouse=True)
    def _low_limit(self, monkeypatch):
        lower_limit(monkeypatch, "VALUE_DIGITS", 90_000)

    def test_the_command_certifies_and_says_so(self, report, pdflatex):
        file = write(self.TEXT + 'rule = "score >= 195"')
        assert "(certified)" in report("solve", file).out
        assert report("build", file).status == 0
        assert report("verify").status == 0
        assert "enclosed between" in Path("out/report.md").read_text()
        assert "Overfull" not in pdflatex(Path("out/report.tex"))
        proved = json.loads(Path("out/results.json").read_text())["values"]
        exact = json.loads(report("solve", file, "--json", "--no-limits").out)["values"]
        assert report("build", file, "--no-limits", "--format", "md").status == 0
        assert "Add --no-limits" in report("verify").err
        assert report("verify", "--no-limits").status == 0
        assert (proved["game.value"]["kind"], exact["game.value"]["kind"]) == ("certified", "exact")
        assert {k: v["decimal"] for k, v in proved.items()} == {
            k: v["decimal"] for k, v in exact.items()
        }

    def test_a_figure_is_judged_to_its_own_digits(self, report):
        truth = games.solve(games.load(write(self.TEXT)), no_limits=True).value
        assert "correctly" in report("check", f"game.value={oracles.rounded(truth, 45)}").out


@pytest.mark.slow
def test_one_build_unfolds_and_proves_once(report, monkeypatch):
    calls = []

    def count(module, name):
        honest = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, **k: calls.append(name) or honest(*a, **k))

    count(horizon, "find")
    count(from_program, "unfold")
    assert report("build", write(PIG)).status == 0
    assert calls == ["find", "unfold"]


def test_a_dead_end_passes_the_checks(report):
    tree = {0: {"risk": games.uniform([games.end(9), games.go(1)]), "leave": games.end(2)}}
    game = games.Game(0, lambda state: tree.get(state, {"dig": games.go(1, 1)}))
    assert numeric.games.value_iteration(game) == (2,)
    assert reports.build(game, formats="md").values["game.value"] == 2
    assert Path("out/report.md").read_text().count("which agrees.") == 2


def drawn(text, figure):
    (chapter,) = chapters.of(request.make([write(text)]))
    chapter.figures[f"game-{figure}"](axes := Figure().add_subplot())
    return axes


@pytest.mark.usefixtures("report")
class TestCurves:
    def test_the_worths_of_the_actions(self):
        best = best_of_file(PIG, True)
        truth = {spot.score: best.action_values(spot) for spot in best.states}
        lines = drawn(PIG, "actions").lines
        assert [(line.get_label(), len(line.get_xdata())) for line in lines] == [
            ("stop", 25),
            ("draw", 25),
        ]
        for line in lines:
            for score, worth in line.get_xydata():
                assert worth == pytest.approx(float(truth[score][line.get_label()]))

    def test_the_distribution(self):
        best = best_of_file(PIG, True)
        truth = Play(best.game, lambda spot: best.best_actions(spot)[0]).distribution()
        axes = drawn(PIG, "distribution")
        bars = {Fraction(x): top for (x, _), (_, top) in axes.collections[0].get_segments()}
        assert bars == pytest.approx({result: float(chance) for result, chance in truth.items()})
        assert axes.lines[0].get_xdata()[0] == pytest.approx(float(best.seat_values[0]))

    def test_the_seats(self):
        text = 'draw = "d4"\nscore = "sum"\nbust = "score > 5"\nplayers = 3'
        heights = [bar.get_height() for bar in drawn(text, "seats").patches]
        assert heights == pytest.approx(list(map(float, best_of_file(text, False).seat_values)))
