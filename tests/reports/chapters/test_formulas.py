"""What --formula prints, stores and draws, read back and held against the solver."""

import json
import math
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from derive import d20, games
from derive.games.parametric import Pieces
from reports import chapters, request
from reports.chapters.formulas import page
from tests import oracles, parametric
from tests.charts import curves, prose
from tests.parametric import COIN_PIG, PRIZE, PUT, ROLLS, WAITING, at

WEIGHTED = (
    'draw = {1 = "x", 2 = 1, 7 = "(1 - x)**2"}; score = "sum"; bust = "score > 8"; cost = 0.1'
)


def section(keys, span):
    game = parametric.game(keys) if "=" in keys else keys
    (chapter,) = chapters.of(request.make([game], formula=span))
    return chapter.extras[0]


def exactly(text, **names):
    """Plain text or TeX, evaluated in fractions."""
    text = re.sub(r"\^\{(\d+)\}", r"**\1", text).replace(r"\,", "*").replace(r"\le", "<=")
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
    text = re.sub(r"(?<![\w_])(\d+)", r"F(\1)", text)
    return eval(text, {"F": Fraction, "sqrt": math.sqrt, **names})


def test_every_printed_line_of_the_d20_puzzle_is_true(report):
    status, out, _ = report("solve", "d20", "--sides", "12", "--formula", "cost=0..7")
    rows = [re.split(r"  +", line.strip()) for line in out.split("12 pieces\n")[1].splitlines()]
    assert status == 0
    for cost in (Fraction(k, 24) for k in range(7 * 24 + 1)):
        ((_, value, play),) = [row for row in rows if exactly(row[0], cost=cost)]
        threshold = 0 if play == "keep the first roll" else int(play.split()[2]) - 1
        best = max(oracles.d20_value(t, 12, cost) for t in range(12))
        assert exactly(value, cost=cost) == best == oracles.d20_value(threshold, 12, cost)


def test_beside_a_sweep_it_says_which_game_it_is_for(report):
    _, out, _ = report("solve", "d20", "--set", "sides=6,8", "--formula", "cost=0..1/20")
    assert "not for each setting of the sweep.\n  0 <= cost <= 1/20  20 - 19*cost" in out


def test_surds_and_plays_that_depend_on_the_draws(report):
    _, out, _ = report("solve", "three-rolls", "--formula", "discount=0..1", "--digits", "8")
    assert "(sqrt(137) - 5)/7 is about 0.95781427 (certified)" in out
    pattern = r"For (.*): (.*)\n((?:    .*\n)+)"
    for b in (Fraction(k, 40) for k in range(1, 41)):
        ((_, value, play),) = [m for m in re.findall(pattern, out) if exactly(m[0], discount=b)]
        stops = [int(score) for score in re.findall(r"stop at (\d) or more", play)] or [1]
        rule = f"score >= ({stops[0]} if draws == 1 else {stops[-1]})"
        scored = games.score(at(ROLLS, "discount", b), rule)
        assert (scored.value, scored.loss) == (exactly(value, discount=b), 0)


@pytest.mark.parametrize(("keys", "span"), [(WEIGHTED, "x=0..1"), (COIN_PIG, "x=1/12..1")])
def test_the_typeset_formula_is_the_value(keys, span):
    shown = section(keys, span)
    for piece, written in zip(shown.formula.pieces, shown.page.written, strict=True):
        x = Fraction(str(sum(piece.inner_ends()) / 2))
        bodies = [re.sub(r".*= |\\end.*|\\\\ \\qquad \{\}", "", d) for d in written.displays]
        top, bottom = [*(exactly(body, x=x) for body in bodies), 1][:2]
        assert top / bottom == games.solve(at(keys, "x", x)).value


def test_the_stored_values_define_the_formula():
    values = {k.split(".x.")[1]: v for k, v in section(PRIZE, "x=0..2").values.items()}
    assert (values["pieces"], values["point.0"], values["point.5"]) == (5, 0, 2)
    assert str(values["point.2"]).startswith("1.25992104989487316476")
    assert [values[f"point.2.polynomial.{power}"] for power in range(4)] == [-2, 0, 0, 1]
    assert values["point.2.root"] == 1
    second = {key[8:]: value for key, value in values.items() if key.startswith("piece.2.")}
    assert second == {"numerator.0": 29, "denominator.0": 3, "includes_high": 1, "stop_at": 2}


def drawn(shown):
    axes = Figure().add_subplot()
    (drawing,) = shown.figures.values()
    drawing(axes)
    return curves(axes)


def test_the_curve_and_its_breakpoints():
    lines = drawn(section("d20", "cost=0..3"))
    assert [cost for cost, _ in lines["breakpoint"]] == [m * (m + 1) / 40 for m in range(1, 11)]
    points = [point for point in lines["exact"] if not math.isnan(point[0])]
    assert (points[0][0], points[-1][0]) == (0, 3)
    assert "limit, not taken" not in lines
    for cost, height in points + lines["breakpoint"]:
        assert height == pytest.approx(d20.solve(cost=cost).value)


def test_jumps_are_drawn_open_where_the_value_is_not_taken():
    lines = drawn(section(WAITING, "x=0..1"))
    assert (lines["breakpoint"], lines["limit, not taken"]) == ([(0, 0)], [(0, 1)])
    lines = drawn(section(PRIZE, "x=1.1..1.3"))
    assert lines["breakpoint"] == [pytest.approx((2 ** (1 / 3), 29 / 3))]
    assert lines["limit, not taken"] == [pytest.approx((2 ** (1 / 3), 9))]


def test_numbers_beyond_floats_have_no_plot_and_no_float_check():
    shown = section(ROLLS + '; payoff = "score * 10**400"', "discount=1/2..0.51")
    assert shown.figures == {}
    assert [check.verdict for check in shown.checks] == ["skipped"]


@pytest.mark.slow
@pytest.mark.parametrize(("keys", "span"), [("d20", "cost=1..2"), (COIN_PIG, "x=1/4..1/2")])
def test_the_float_check_can_fail(monkeypatch, keys, span):
    assert {check.verdict for check in section(keys, span).checks} == {"agrees"}
    true = Pieces.__call__
    monkeypatch.setattr(Pieces, "__call__", lambda *given: true(*given) + Fraction(1, 10**6))
    assert {check.verdict for check in section(keys, span).checks} == {"disagrees"}


@pytest.mark.slow
def test_a_report_is_built_and_verified_and_a_changed_breakpoint_is_caught(report):
    text = prose(report, "three-rolls --formula discount=0..1")
    assert (
        r"\frac{11}{6} + \frac{5}{3}\,b + \frac{7}{6}\,b^{2} & \text{if } b_{6} < b \le 1" in text
    )
    assert r"| b_{6} | (\sqrt{137} - 5)/7 | 0.95781\,42729\,60 |" in text
    assert r"| 2/7 < b \le b_{2} | | stop at 2 or more |" in text
    assert report("verify").status == 0
    path = Path("out/results.json")
    stored = json.loads(path.read_text())
    stored["values"]["three-rolls.formula.discount.point.1"]["exact"] = "3/7"
    path.write_text(json.dumps(stored))
    assert report("verify").status == 1


def test_long_formulas_fit_the_page(report, pdflatex, monkeypatch):
    monkeypatch.setattr(page, "_MOST_PIECES", 3)
    keys = PUT.replace("0.6", '"x"').replace("0.4", '"1 - x"').replace("max(x", "max(100")
    Path("put.toml").write_text(parametric.text(keys))
    assert report("build", "put.toml", "--formula", "x=0.4..0.45", "--format", "tex,html")[0] == 0
    assert "The first 3 are shown here" in " ".join(Path("out/report.tex").read_text().split())
    log = pdflatex(Path("out/report.tex"))
    assert "Output written" in log
    assert "Overfull" not in log


@pytest.mark.parametrize(
    ("sides", "cost"), [(20, 1), (6, 1), (20, 0), (2, "1/4"), (4, 9), (2, "1/2"), (1, 3)]
)
def test_the_costs_over_which_the_threshold_stays_best(sides, cost):
    (chapter,) = chapters.of(request.make(["d20"], sides=sides, cost=cost))
    low, high = chapter.cost_range
    for other in (Fraction(k, 4 * sides) for k in range(4 * sides * (sides + 1))):
        values = [oracles.d20_value(threshold, sides, other) for threshold in range(sides)]
        is_inside = low <= other and (high is None or other <= high)
        assert is_inside == (values[chapter.best.threshold] == max(values))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "passage"),
    [
        ("", r"\frac{3}{4} \le c \le \frac{21}{20}. ``` At the upper end it ties with T = 13, and"),
        ("--cost 0", r"0 \le c \le \frac{1}{20}. ``` At the upper end it ties with T = 18. "),
        ("--sides 4 --cost 9", r"for every cost c \ge \frac{3}{2}."),
        ("--sides 1", "only one threshold, whatever the cost"),
    ],
)
def test_the_passage_on_other_costs(report, options, passage):
    assert passage in prose(report, f"d20 {options}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("d20 --formula sides=6..20", "--set sides="),
        ("blackjack --formula players=2..5", "--set players="),
        ("pig --formula max_draws=2..5", "--set max_draws="),
        ("d20 --formula cost=-1..1", "at least 0"),
        ("d20 --sides 1e30 --formula cost=0..3", "5,000 pieces"),
        ("own.py --formula prize=0..3", "Python code"),
    ],
)
def test_refusals(report, arguments, message):
    Path("own.py").write_text(
        "from derive import games\n"
        "def game(prize=1):\n"
        "    return games.Game(0, lambda state: {'stop': games.end(prize)})\n"
    )
    status, out, err = report("solve", *arguments.split())
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "unused"), [([], "derive.games.parametric"), (["--formula", "cost=0..3"], "sympy")]
)
def test_solving_the_d20_puzzle_loads_only_what_it_needs(options, unused):
    code = (
        f"import sys; from reports.command import cli; cli.run(['solve', 'd20', *{options}]);"
        f"print({{'sympy', 'scipy', 'matplotlib', '{unused}'}} & set(sys.modules))"
    )
    out = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "91/6" in out
    assert out.endswith("set()\n")
