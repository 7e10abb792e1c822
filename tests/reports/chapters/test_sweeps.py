"""Sweeps: their rows, tables, figures and sentences, against solves of their own."""

import csv
import json
import math
import re
from fractions import Fraction as F
from pathlib import Path

import joblib
import pytest
from matplotlib.figure import Figure

import reports
from derive import blackjack, d20, games
from derive.certified import certify
from derive.exact import to_fmpq
from derive.games import finite
from reports import chapters, progress, request
from reports.chapters.d20 import D20
from reports.chapters.sweeps import best_rule, workers
from reports.chapters.sweeps.rows import Row
from reports.typesetting import spreadsheet
from tests.charts import curves

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\nrule = "score >= T"\n[parameters]\nT = 9'


@pytest.fixture
def pig(report):
    Path("hold.toml").write_text(PIG)
    return "hold.toml"


def table(report, *arguments):
    status, out, _ = report("solve", *arguments, "--csv")
    assert status == 0
    return list(csv.DictReader(out.splitlines()))


def swept(game, **parameters):
    asked = request.make([game], parameters=parameters)
    return chapters.sweep(asked.games[0], asked, asked.swept(asked.games[0]))


def drawn(sweep):
    axes = Figure().add_subplot()
    sweep.figures[f"{sweep.name}-sweep"](axes)
    return axes


def test_a_grid_holds_each_solve(report):
    rows = table(report, "d20", "--set", "sides=6,20", "--set", "cost=0..1:1/3", "--digits", 9)
    settings = [(sides, F(thirds, 3)) for sides in (6, 20) for thirds in range(4)]
    assert [(int(row["sides"]), F(row["cost_exact"])) for row in rows] == settings
    for row, (sides, cost) in zip(rows, settings, strict=True):
        best = d20.solve(sides=sides, cost=cost)
        assert (F(row["value_exact"]), int(row["stop_at"])) == (best.value, best.stop_at)
        assert F(row["value"]) == round(best.value, 9)


def test_a_file_sweeps_as_the_built_in_game_does(report):
    ours, file = (table(report, game, "--set", "cost=1..3:1/2") for game in ("d20", "d20-puzzle"))
    assert [row["value_exact"] for row in file] == [row["value_exact"] for row in ours]


def test_the_terminal_table_and_a_setting_that_fails(report):
    status, out, _ = report("solve", "three-rolls", "--set", "max_draws=0,2,3", "--digits", 3)
    title, head, failed, *solved = out.splitlines()
    assert status == 0
    assert title == "three-rolls at 3 settings of max_draws, of which 1 cannot be solved"
    assert head.split()[:4] == ["max_draws", "value", "exactly", "stop_at"]
    assert "at least 1" in failed
    assert list(map(str.split, solved)) == [
        ["2", "4.25", "17/4", "4"],
        ["3", "4.667", "14/3", "5", "4"],
    ]
    assert solved[1].index("5") == head.index("stop_at.draw.1")


def test_a_row_pays_only_for_what_it_shows(report, monkeypatch):
    monkeypatch.setattr(games.Solution, "bust_chance", property(pytest.fail))
    monkeypatch.setattr(games.Solution, "expected_draws", property(pytest.fail))
    assert len(table(report, "pig", "--set", "cost=1,2")) == 2


def test_blackjack_has_a_row_for_each_table(report):
    rows = table(report, "blackjack", "--players", "2,3,40", "--digits", 8)
    expected = [str(blackjack.threshold(players=count, digits=8)) for count in (2, 3, 40)]
    assert [row["threshold"] for row in rows] == expected
    assert rows[1]["win.3"] == str(blackjack.win_probabilities(players=3, digits=8)[2])


def test_the_best_rule_takes_one_solve_for_each_game(report, pig, monkeypatch):
    solves, start = [], finite.Solver.__init__
    monkeypatch.setattr(finite.Solver, "__init__", lambda *a, **k: solves.append(start(*a, **k)))
    out = report("solve", pig, "--set", "t=14,19..21", "--set", "cost=0..1").out
    assert len(solves) == 2
    assert out.splitlines()[-2:] == [
        "  At cost = 0, the best rule of the 4 scored is a tie between T = 20 and T = 21. "
        "Each loses nothing.",
        "  At cost = 1, the best rule of the 4 scored has T = 14. It loses nothing.",
    ]
    assert len(re.findall("best rule$", out, re.M)) == 3


def test_a_rule_is_scored_as_python_scores_it(pig):
    sweep = swept(pig, T="12,5,30")
    scores = {t: games.score(games.load(pig), f"score >= {t}") for t in (5, 12, 30)}
    assert {r.setting["T"]: r.values["rule_loss"] for r in sweep.rows} == {
        t: score.loss for t, score in scores.items()
    }
    best = min(scores, key=lambda t: scores[t].loss)
    loss = scores[best].loss
    assert f"has T = {best}. It loses about {loss:.6f}, or {loss} (exact)" in next(
        sweep.sentences(6)
    )
    line, ring = curves(drawn(sweep)).values()
    assert line == [(t, float(score.value)) for t, score in scores.items()]
    assert ring == [(best, float(scores[best].value))]


def test_losses_that_overlap_are_too_close_to_call():
    def row(t, loss):
        ends = [(to_fmpq(loss - F(1, 10**9)), to_fmpq(loss + F(1, 10**9)))]
        return Row({"T": t}, {"rule_loss": certify(lambda _: ends, 3)[0]}, "")

    rows = [row(1, F(1, 2)), row(2, F(1, 3)), row(3, F(1, 3) + F(1, 10**10))]
    (best,) = best_rule.find(rows, frozenset("T"))
    assert "too close to call among T = 2 and T = 3. The first loses 0.333" in best.sentence(3)


def test_the_figure_has_a_line_for_each_value_of_the_second():
    lines = curves(drawn(swept("d20", cost="2,-1,1/2", sides="6,20")))
    for sides in 6, 20:
        gap, *points = lines[f"sides = {sides}"]
        assert math.isnan(gap[1])
        assert points == [(c, float(d20.solve(sides=sides, cost=c).value)) for c in (0.5, 2)]
    assert drawn(swept("d20", sides="10,100,10000")).get_xscale() == "log"
    assert swept("d20", sides="6,10^400").figures == {}


@pytest.mark.slow
def test_several_cores_give_the_same_bytes(report, monkeypatch):
    Path("slow.py").write_text(
        "import os, pathlib\nfrom derive import games\nfrom derive.errors import note\n"
        "print('loaded')\ndef game(n=1):\n"
        "    print('made', n)\n"
        "    pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "    note('n', f'is {n % 4}')\n"
        "    return games.Game(0, lambda _: {'stop': games.end(60 // (n - 7))})\n"
    )
    monkeypatch.setattr(workers, "WORTH_SPREADING", 1)
    runs = []
    for cores in 1, 2:
        monkeypatch.setattr(joblib, "cpu_count", lambda cores=cores: cores)
        runs.append(report("solve", "slow.py", "--set", "n=1..40"))
        assert (len(list(Path().glob("*.pid"))) > 1) == (cores > 1)
    assert runs[0] == runs[1]
    assert "slow.py, line 9: ZeroDivisionError" in runs[1].out
    assert runs[1].err.count("Note") == 4


@pytest.mark.parametrize(
    "arguments",
    ["pig --set cost=0..2:1/4", "house-selling --set cost=1..3", "d20 --set sides=2..9"],
)
def test_workers_give_the_values_of_one_process(report, monkeypatch, arguments):
    alone = report("solve", *arguments.split(), "--csv")
    monkeypatch.setattr(workers, "WORTH_SPREADING", 1)
    assert report("solve", *arguments.split(), "--csv") == alone
    assert alone.status == 0


def test_progress_counts_the_settings():
    steps = []
    token = progress._LISTENER.set(steps.append)
    swept("d20", cost="1,2").values  # noqa: B018
    progress._LISTENER.reset(token)
    assert steps[1:] == [f"Sweeping d20: {done} of 2 settings" for done in (1, 2)]


@pytest.mark.slow
def test_a_built_sweep_is_stored_typeset_and_verified(report):
    built = reports.build("d20", parameters={"cost": "-1,1/2,2", "sides": [6, 20]}, formats="md")
    assert built.values["d20.value"] == F(91, 6)
    assert built.values["d20.value[cost=2,sides=20]"] == d20.solve(cost=2).value == F(122, 9)
    text = Path("out/report.md").read_text(encoding="utf-8")
    assert "| $`2`$ | $`20`$ | 13.555556 | 11 | 12 |  |" in text
    assert "Of these, 2 cannot be solved." in text
    assert "--set cost=-1,1/2,2 --set sides=6,20" in text.replace("\\\n", "")
    assert report("verify").status == 0
    stored = json.loads((path := Path("out/results.json")).read_text())
    assert "at least 0" in stored["unsolved"].pop("d20[cost=-1,sides=6]")
    stored["values"]["d20.value[cost=1/2,sides=6]"]["exact"] = "5"
    path.write_text(json.dumps(stored))
    status, out, _ = report("verify")
    assert status == 1
    assert "d20.value[cost=1/2,sides=6] no longer matches" in out
    assert "settings that cannot be solved" in out


def test_a_wrong_swept_value_fails_its_check(report, monkeypatch):
    solve = d20.solve
    monkeypatch.setattr(d20, "solve", lambda sides, cost: solve(sides=sides, cost=min(cost, 2)))
    status, _, err = report("build", "d20", "--set", "cost=1..3")
    assert status == 1
    assert "cost = 3" in err.replace("\xa0", " ")
    assert not Path("out").exists()


@pytest.mark.slow
def test_a_setting_stands_in_for_a_game_that_has_no_answer(report):
    Path("paid.toml").write_text('draw = "d2"\nscore = "latest"\ncost = -1')
    asked = "paid.toml", "--set", "cost=-1..0"
    stored = json.loads(report("solve", *asked, "--json").out)
    assert stored["values"]["paid.value"]["exact"] == "2"
    for text in stored["unsolved"]["paid"], report("build", *asked, "--format", "md").out:
        assert "plain names are for cost = 0" in text


def test_a_paper_takes_swept_values(report, pdflatex, pdf_text):
    from reports.typesetting import texvalues

    values = {"d20.value": 7} | swept("d20", cost="1/2,1", sides="6,20").values
    Path("values.tex").write_text(texvalues.document(values, 2))
    body = (
        r"\result{d20.value}; \result[cost=1/2,sides=20]{d20.stop_at};"
        r" \resultdecimal[sides = 6, cost = 0.5]{d20.value};"
        r" \the\numexpr 2*\result[cost=1,sides=20]{d20.stop_at}\relax"
    )
    paper = r"\documentclass{article}\input{values}\begin{document}%s\end{document}"
    Path("paper.tex").write_text(paper % body)
    assert "Output written" in pdflatex(Path("paper.tex"))
    assert pdf_text("paper.pdf").splitlines()[0] == "7; 16; 4.50; 30"
    Path("paper.tex").write_text(paper % r"\result[cost=3]{d20.value}")
    assert "Unknown result `d20.value[cost=3]'" in pdflatex(Path("paper.tex"))


def test_check_takes_settings(report, pig):
    assert report("check", "d20.value=4", "--set", "sides=6") == (0, "d20.value = 4: exact.\n", "")
    assert report("check", "hold.rule_loss=0", "--set", "T=20").status == 0
    assert report("check", "d20.value[sides=6,", "cost=0.5]=4.5", "d20.value=91/6").status == 0
    status, out, _ = report("check", "d20.stop_at=15", "--set", "cost=1,-1,2")
    verdicts = [line.partition(": ")[2].split(".")[0] for line in out.splitlines()]
    assert (status, verdicts) == (2, ["exact", "cannot be judged", "wrong"])
    assert "no parameter" in report("check", "d20.value=4", "--set", "k=6").err


def test_text_stays_text_in_a_spreadsheet():
    cells = ["=1+1", "@x", "-a", "+1", "-2.5", "1/2", "-60/7", 'a,"b"', "9" * 40_000]
    (read,) = csv.reader([spreadsheet.document([cells])])
    assert read == ["'=1+1", "'@x", "'-a", "'+1", "-2.5", " 1/2", " -60/7", 'a,"b"', "too long"]


@pytest.mark.parametrize(("sides", "cost"), [(20, 1), (6, 1), (6, F(1, 9)), (4, 9), (1, 1)])
def test_the_d20_strategy_table_follows_from_the_value(sides, cost):
    asked = request.make(["d20"], sides=sides, cost=cost)
    again, told = d20.solve(sides=sides, cost=cost).value - cost, []
    for rolls, action in D20(asked.games[0], asked).strategy_table()[1:]:
        ends = list(map(int, rolls.split(" to ")))
        told += [(roll, action) for roll in range(ends[0], ends[-1] + 1)]
    assert told == [
        (roll, "stop" if roll > again else "either" if roll == again else "roll again")
        for roll in range(1, sides + 1)
    ]


def test_other_strategy_tables(report):
    rows = table(report, "blackjack", "--players", 3, "--strategy", "--digits", 6)
    assert [list(row.values()) for row in rows] == [
        [str(left), str(blackjack.threshold(players=left + 1, digits=6))] for left in range(3)
    ]
    assert "no choice" in report("solve", "new21", "--strategy").err
    assert "past the limit" in report("solve", "blackjack", "--players", "1e9", "--strategy").err


def test_a_lone_player_s_score_shares_no_column_with_chances_of_winning(report):
    out = report("solve", "dice-21", "--set", "players=1,2", "--digits", "4").out
    head, alone, table = out.splitlines()[1:4]
    value = slice(head.index("value"), head.index("value") + 5)
    assert (float(alone[value]) > 1, table[value].strip()) == (True, "")


def test_one_parameter_can_have_its_table_and_its_formula(report):
    status, out, _ = report("solve", "d20", "--set", "cost=1,2", "--formula", "cost=1..2")
    assert (status, "2 settings of cost" in out, "exact formula in cost" in out) == (0, True, True)
