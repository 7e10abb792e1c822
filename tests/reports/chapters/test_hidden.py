"""What the command and the report say of a game with hidden scores."""

import csv
import re
from fractions import Fraction
from pathlib import Path

import pytest

from derive.games.hidden.with_dice import DiceSolver
from reports.chapters.game.hidden import HiddenChapter
from tests import hidden_games as oracle
from tests.hidden_games import BLACKJACK, NO_MEMORY, PIG, TO_TEN, TWO_SPINS


def saved(*game):
    Path("game.toml").write_text(oracle.text(*game))
    return "game.toml"


def built(report, *game):
    assert report("build", saved(*game), "--format", "md", "--digits", "12").status == 0
    return " ".join(Path("out/report.md").read_text().split())


@pytest.mark.parametrize("game", [(PIG, 2), (PIG, 3), (TWO_SPINS, 2), (TO_TEN, 4)])
def test_the_printed_play_is_an_equilibrium(report, game):
    printed = report("solve", saved(*game), "--digits", "30").out
    surely = int(re.search(r"Stop at (\d+) or more", printed)[1])
    chances = {int(s): Fraction(p) for s, p in re.findall(r"(?m)^  (\d+) +(0\.\d+)$", printed)}

    def play(state):
        stopping = 1 if state.score >= surely else chances.get(state.score, 0)
        return {name: x for name, x in (("stop", stopping), ("draw", 1 - stopping)) if x}

    rules = oracle.hidden(*game)
    assert oracle.regret(rules, oracle.law(rules, play)) < Fraction(1, 10**25)
    assert "symmetric" in printed
    assert "no difference" not in printed


def test_the_csv_has_the_chances(report):
    file = saved(TWO_SPINS, 2)
    rows = csv.DictReader(
        report("solve", file, "--strategy", "--csv", "--digits", "4").out.splitlines()
    )
    stopping = {row["score"]: row["stop_chance"] for row in rows}
    assert [stopping[score] for score in ("11", "12", "13")] == ["0", "0.9256", "1"]
    assert report("check", file, "game.stop_chance.12=112/121", "game.stop_at=13").status == 0


def test_the_shipped_examples_keep_their_values(report):
    claims = [
        "higher-number-wins.stop_at=0.618033988749894848204586834366",
        "hidden-blackjack.stop_at=0.58865002899843537497",
        "hidden-blackjack.win=0.466477494064295369002914601794",
        "hidden-blackjack.stop_at[players=10]=0.87506825163763664209",
    ]
    assert report("check", *claims).out.count("correctly rounded") == len(claims)
    assert "(sqrt(5) - 1)/2" in report("solve", "higher-number-wins").out


def test_a_sweep_gives_the_table_of_thresholds(report):
    lines = report(
        "solve", "hidden-blackjack", "--set", "players=2..3", "--digits", "4"
    ).out.splitlines()
    assert [line.split()[:3] for line in lines[1:]] == [
        ["players", "win", "stop_at"],
        ["2", "0.4665", "0.5887"],
        ["3", "0.3129", "0.6989"],
    ]


@pytest.mark.slow
def test_a_report_has_the_theorem_the_prizes_the_equation_and_the_scores_seen(report):
    text = built(report, TWO_SPINS, 2)
    for part in "**Theorem.**", "121 p - 112", "| Result | Chance of standing on it | Prize |":
        assert part in text
    assert "Seen, seat 2" in text
    assert "only symmetric equilibrium" not in text
    assert report("verify", "out").status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "part"),
    [
        ((BLACKJACK, 2), r"F(t) = 1 - (1 - t) e^{t}"),
        (('draw = "uniform(0, 1)"; score = "sum"; max_draws = 2', 2), "their regret by $`0`$"),
        ((NO_MEMORY, 2), "if the others did so too, it would pay to draw"),
    ],
)
def test_a_report_on_continuous_draws(report, game, part):
    text = built(report, *game)
    assert part in text
    assert "Best other threshold" in text


@pytest.mark.slow
def test_the_simulated_rival_catches_a_play_that_is_no_equilibrium(report, monkeypatch):
    honest = HiddenChapter._routes

    def timid(_, state):
        return {"stop": int(state.score >= 15), "draw": int(state.score < 15)}

    monkeypatch.setattr(DiceSolver, "play", timid)
    monkeypatch.setattr(HiddenChapter, "_routes", lambda c: list(honest(c))[-1:])
    status, _, err = report(
        "build", saved(TO_TEN.replace("10", "20"), 3, "shared"), "--format", "md"
    )
    assert status == 1
    assert "Best other threshold" in err
