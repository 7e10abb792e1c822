"""A game that never leaves the notebook."""

import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
import sympy

import reports
from derive import InputError, games
from tests import oracles

PIG = {"draw": "d6", "score": "sum", "bust": "draw == 1"}


def test_keys_mean_what_they_do_in_a_file(tmp_path):
    (tmp_path / "bag.toml").write_text(
        'score = "sum"\nbust = "bad > 1"\ncost = 0.1\n[deck]\nskull = {count = 2, harm = 1}\n'
        'gem = {count = 3, value = "1/3"}\n[state]\nbad = 0\n[next]\nbad = "bad + harm"'
    )
    defined = games.define(
        score="sum",
        bust="bad > 1",
        cost=0.1,
        deck={"skull": {"count": 2, "harm": 1}, "gem": {"count": 3, "value": Fraction(1, 3)}},
        state={"bad": 0},
        next={"bad": "bad + harm"},
    )
    assert games.solve(defined).table() == games.solve(games.load(tmp_path / "bag.toml")).table()


@pytest.mark.parametrize(
    "draw",
    [range(1, 4), (1, 2, 3), np.arange(1, 4), {1: 2, 2.0: 2, Decimal(3): 2}, "d3"],
    ids=lambda draw: type(draw).__name__,
)
def test_faces_come_in_any_container(draw):
    assert games.solve(games.define(draw=draw, score="latest", max_draws=2)).value == Fraction(7, 3)


def test_a_number_is_never_ambiguous_in_python():
    assert games.solve(
        games.define(draw=[1.5, 10.001], score="max", max_draws=1)
    ).value == Fraction("5.7505")


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"bustt": "draw == 1"}, "Did you mean bust?"),
        ({"bust": lambda draw: draw == 1}, "bust: must be text, a number, a list or a dict"),
        ({"cost": float("nan")}, "cost"),
    ],
)
def test_a_bad_key_is_named(keys, problem):
    with pytest.raises(InputError, match=problem):
        games.define(**{"draw": "d6", "score": "sum"} | keys)


def test_a_report_on_a_defined_game_verifies(report):
    reports.build(games.define(**PIG, title="My Pig"), formats="md", parts="answer")
    assert report("verify").status == 0


def test_stop_at_is_a_threshold_or_nothing():
    assert games.solve(games.define(**PIG)).stop_at == 20
    assert games.solve(games.define(draw="d6", score="latest", max_draws=3)).stop_at is None
    assert games.solve(games.Game(0, lambda _: {"end": games.end(1)})).stop_at is None
    house = games.define(draw="uniform(0, 100)", score="latest", cost=1)
    assert str(games.certify(house, 6).stop_at) == "85.857864"


def test_pigs_inequality_holds_from_its_threshold():
    best = games.solve(games.define(**PIG))
    assert sympy.solve(best.equation).as_set() == sympy.Interval(20, sympy.oo)
    assert pickle.loads(pickle.dumps(best)).equation == best.equation


@pytest.mark.parametrize(
    "keys",
    [
        {"draw": "uniform(0, 100)", "score": "latest", "cost": "c", "parameters": {"c": 1}},
        {"draw": "normal(0, 1)", "score": "latest", "cost": 0.1},
        {"draw": "exponential(1)", "score": "sum", "bust": "score > 2", "players": 3},
        {"draw": "uniform(0, 1)", "score": "sum", "bust": "score > 1", "players": 3},
        {
            "draw": "uniform(0, 1)",
            "score": "sum",
            "bust": "score > 1",
            "players": 2,
            "hidden": True,
        },
    ],
)
def test_the_threshold_solves_the_equation(keys):
    best = games.certify(games.define(**keys), 20)
    (unknown,) = best.equation.free_symbols
    gap = sympy.lambdify(unknown, best.equation.lhs - best.equation.rhs, "mpmath")
    assert gap(float(best.stop_at) - 1e-6) * gap(float(best.stop_at) + 1e-6) < 0


def test_floats_are_for_plotting():
    best = games.solve(games.define(**PIG))
    frame = pd.DataFrame(best.table(floats=True))
    assert frame["value"].dtype == float
    assert frame["value"].tolist() == [float(row["value"]) for row in best.table()]


def test_a_solution_displays_its_strategy_and_keeps_text_as_text():
    shown = games.solve(games.define(**PIG, title="<b>$1 & $2"))._repr_html_()
    assert "Stop at 20 or more" in shown
    assert "492303203/60466176 (about 8.141795)" in shown
    assert "&lt;b&gt;$1 &amp; $2" in shown


@pytest.mark.slow
def test_a_preview_writes_nothing_and_shows_a_restyled_figure(report):
    shown = reports.preview("pig")
    assert (shown.paths, list(Path().iterdir())) == ((), [])
    assert shown.values["pig.stop_at"] == 20
    before = shown._repr_html_()
    shown.figures["pig-actions"].axes[0].set_title("Mine")
    assert shown._repr_html_() != before


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")  # Jupyter's
def test_the_shipped_notebook_runs_in_a_kernel(tmp_path):
    notebook = nbformat.read(oracles.ROOT / "docs" / "notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} <= {"execute_result", "display_data"}
    assert {"text/html", "text/latex", "image/png"} <= {k for each in outputs for k in each.data}
    assert list(tmp_path.iterdir()) == []
