"""What the chapter on a race says and draws, held against the solution and the plain rules."""

import csv
import json
import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import reports
from derive import LimitError, games
from derive.games.language import from_text
from derive.games.races import Solver
from derive.games.strategy import wording
from numeric import races as floats
from reports import chapters, request
from tests import races
from tests.charts import prose
from tests.limits import lower_limit
from tests.races import PIG, PIGLET, ROUND, TO_TEN, file

LATEST = 'draw = "d6"\nscore = "latest"\nmax_draws = 3'


def chapter_of(race):
    (chapter,) = chapters.of(request.make([race]))
    return chapter


def drawn(chapter, name):
    axes = Figure().add_subplot()
    chapter.figures[f"race-{name}"](axes)
    return axes


def write(*arguments, **options):
    Path("race.toml").write_text(races.text(*arguments, **options))
    return "race.toml"


def is_among(score, ranges):
    """Read ranges such as "at 3 or less, from 5 to 7 and at 9 or more"."""
    return any(
        (way == " or less" or int(low) <= score)
        and (way == " or more" or score <= int(high or low))
        for low, high, way in re.findall(r"(\d+)(?: to (\d+))?( or more| or less)?", ranges)
    )


def told(words, score):
    """The actions that a row's words allow."""
    plan, _, ties = words.partition("; ")
    if plan == "it makes no difference" or is_among(score, ties):
        return "stop", "draw"
    return ("stop",) if plan == "always stop" or is_among(score, plan) else ("draw",)


@pytest.mark.slow
def test_the_example(report):
    status, out, _ = report("solve", "pig-race", "--digits", "30")
    assert status == 0
    assert "While nothing is banked, stop at 21 or more." in out
    assert "Fairest head start for seat 2: 4 (exact)" in out
    assert "about 0.530592725273746911326735562578" in out
    assert "about 0.47761802760881606730" in out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("turn", "target", "players"),
    [(PIG.replace("d6", "d4"), 20, 2), (TO_TEN, 14, 2), (PIG, 50, 1), (LATEST, 9, 2)],
)
def test_the_strategy_table_says_what_the_solution_does(turn, target, players):
    race = file(turn, target, players=players)
    heading, *rows = chapter_of(race).strategy_table()
    said = {}
    for row in (dict(zip(heading, row, strict=True)) for row in rows):
        draws = re.findall(r"draws made (\d+)", row.get("In the turn", ""))
        key = int(row["Banked"]), int(row.get("Opponent", 0)), int(draws[0]) if draws else None
        said[key] = row["Best play"]
    best = games.solve(race)
    for state in (state for state in best.states if len(race.actions(state)) > 1):
        words = said.get((*state[:2], state.turn.draws)) or said[*state[:2], None]
        assert told(words, state.turn.score) == best.best_actions(state)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("turn", "target"), [(PIG.replace("d6", "d4"), 22), (TO_TEN, 14), (PIGLET, 12)]
)
def test_the_map_shows_where_play_first_holds(turn, target):
    race = file(turn, target)
    best, image = games.solve(race), drawn(chapter_of(race), "holds").images[0]
    assert image.origin == "lower"

    def first_hold(banked, opponent):
        waiting, holds = {race.start._replace(banked=banked, opponent=opponent)}, []
        while waiting:
            position = min(waiting, key=lambda p: p.turn.score or 0)
            waiting.remove(position)
            offered, action = race.actions(position), best.action(position)
            if action == "draw":
                waiting |= {s for _, s, _ in races.outcomes(offered[action]) if s.seat == 1}
            elif len(offered) > 1:
                holds.append(position.turn.score)
        return min(holds, default=np.nan)

    expected = [[first_hold(own, other) for own in range(target)] for other in range(target)]
    np.testing.assert_array_equal(image.get_array().filled(np.nan), expected)


@pytest.mark.parametrize(
    ("turn", "target"),
    [
        (PIG, 30),
        (PIG, 2),
        (PIGLET, 9),
        (TO_TEN, 25),
        ('draw = [1]\nscore = "sum"\nmax_draws = 1', 4),
    ],
)
def test_the_head_start_is_the_fairest(turn, target):
    race = file(turn, target)
    chapter, best = chapter_of(race), games.solve(race)
    chances = [best.action_values((0, lead, None))["draw"] for lead in range(target)]
    fairest = min(range(target), key=lambda lead: abs(chances[lead] - Fraction(1, 2)))
    assert chapter.values["race.head_start"] == fairest
    assert chapter.values["race.head_start_value"] == chances[fairest]
    assert chapter.values["race.advantage"] == best.seat_values[0] - best.seat_values[1]
    curve, _, ring = drawn(chapter, "head-start").lines
    assert list(curve.get_ydata()) == pytest.approx(list(map(float, chances)))
    assert list(ring.get_xdata()) == [fairest]


@pytest.mark.parametrize(("turn", "target"), [(PIG, 10), (PIG, 45), (PIG, 80), (TO_TEN, 30)])
def test_a_threshold_is_named_only_if_the_opening_is_one(turn, target):
    race = file(turn, target)
    best, scores = games.certify(race), range(2, min(target, 11 if turn == TO_TEN else target))
    stops = [best.action((0, 0, score)) == "stop" for score in scores]
    expected = scores[stops.index(True)] if stops[-1] and stops == sorted(stops) else None
    assert chapter_of(race).solved.thresholds.get("stop_at") == expected


@pytest.mark.slow
def test_a_report(report):
    text = prose(report, write(TO_TEN, 14, 'rule = "score >= 7 or opponent > 9"'))
    assert "the first to bank 14 points wins" in text
    assert "against the best reply to it" in text
    assert "V is exact" in text
    assert (text.count("agrees."), text.count("to within ")) == (2, 2)
    names = json.loads(Path("out/results.json").read_text())["values"]
    assert {"race.value", "race.win.2", "race.rule_value", "race.rule_loss"} <= set(names)
    assert report("verify")[0] == 0


def test_a_lone_player_and_a_rule_that_never_ends(report):
    text = prose(report, write(TO_TEN, 25, 'rule = "score > 10"', players=1))
    assert "in as few turns as possible" in text
    assert "could not be scored: with" in text
    assert (text.count("agrees."), text.count("to within ")) == (1, 1)


def test_long_fractions_give_way_to_certified_digits(report, monkeypatch):
    name = write(PIGLET, 20, 'rule = "score >= 2"')
    exact = json.loads(report("solve", name, "--json").out)["values"]
    lower_limit(monkeypatch, "RACE_FRACTION_DIGITS", 100)
    proved = json.loads(report("solve", name, "--json").out)["values"]
    assert (exact["race.value"]["kind"], proved["race.value"]["kind"]) == ("exact", "certified")
    assert {n: v["decimal"] for n, v in proved.items()} == {
        n: v["decimal"] for n, v in exact.items()
    }
    assert "The exact fractions would cost far more." in report("solve", name).out


def test_a_strategy_table_past_its_limit(monkeypatch):
    lower_limit(monkeypatch, "RACE_STRATEGY", 100)
    with pytest.raises(LimitError, match="100 positions in its whole strategy"):
        chapter_of(file(PIG, 10)).strategy_table()


@pytest.mark.slow
def test_a_python_race(tmp_path):
    def actions(total):
        roll = games.uniform([games.bust(), games.go(total + 1), games.go(total + 2)])
        return {"hold": games.end(total), "roll": roll} if total else {"roll": roll}

    race = games.race(games.Game(0, actions, title="Race"), 14)
    reports.build(race, out=tmp_path, formats=["md"])
    assert "A turn is defined in Python" in (tmp_path / "report.md").read_text()
    best = games.solve(race)
    for banked, opponent, words in chapter_of(race).strategy_table()[1:]:
        for total in range(1, 14 - int(banked)):
            (action,) = best.best_actions((int(banked), int(opponent), total))
            (part,) = (part for part in words.split("; ") if action in part)
            assert part == f"always {action}" or is_among(total, part)


def test_a_finished_round_in_words_and_in_a_table():
    race = file(PIG + ROUND, 10, "banks = [2, 1]")
    chapter, best = chapter_of(race), games.solve(race)
    assert {check.verdict.split()[0] for check in chapter.checks} == {"agrees", "within"}
    assert chapter.play.text.startswith("In the first turn, ")
    heading, *rows = chapter.strategy_table()
    assert heading == ["Seat", "Banked", "Opponent", "Best play"]
    plays = {tuple(row[:3]): row[3] for row in rows}
    for seat, banked, opponent in product((1, 2), range(10), range(10)):
        stops = [n for n in range(2, 10) if best.action((banked, opponent, n, seat)) == "stop"]
        if stops and banked + stops[0] < 10:
            assert f" {stops[0]} " in plays[str(seat), str(banked), str(opponent)] + " "
    assert plays["2", "last turn", "12 ahead"] == "draw again whenever allowed"


def test_the_checks_can_fail(monkeypatch):
    monkeypatch.setattr(floats, "value_iteration", lambda *given: 0.5)
    halves = np.arange(10_000) % 2.0
    monkeypatch.setattr(floats, "play", lambda *given: floats.Played(halves, halves))
    assert [check.verdict for check in chapter_of(file(PIG, 10)).checks] == ["disagrees"] * 3


BAG = 'deck = [1, 1, 1, 2, 2, 3, 5, 0, 0]\nscore = "sum"\nbust = "draw == 0 and draw in seen"'


def test_an_opening_that_fits_no_table_says_what_always_holds(monkeypatch):
    monkeypatch.setattr(wording, "_MOST_FIELDS", 0)
    monkeypatch.setattr(wording, "card_of", lambda decisions: None)
    made = chapter_of(file(BAG, 30))
    low, high = map(
        int, re.search(r"draw below (\d+) and stop above (\d+)\.", made.play.text).groups()
    )
    choices = {
        (state.score, made.solved.action((0, 0, state)))
        for state in games.solve(from_text(BAG, "bag.toml")).states
        if len(made.solved.worths((0, 0, state))) > 1
    }
    assert not made.play.rows
    assert min(score for score, action in choices if action == "stop") == low
    assert max(score for score, action in choices if action == "draw") == high


def test_a_sweep_gives_what_a_designer_balances(report):
    name = write(PIG, 20, 'rule = "score >= T"', "[parameters]", "T = 9")
    table = report("solve", name, "--set", "target=20,30", "--csv", "--digits", "6").out
    for row in csv.DictReader(table.splitlines()):
        claims = [f"race.{key}={row[key]}" for key in ("head_start", "expected_turns")]
        assert report("check", name, *claims, "--set", f"target={row['target']}").status == 0


def test_a_sweep_of_the_rule_solves_the_race_once(report, monkeypatch):
    solves, start = [], Solver.__init__
    monkeypatch.setattr(Solver, "__init__", lambda *a, **k: solves.append(start(*a, **k)))
    name = write(PIG, 12, 'rule = "score >= T"', "[parameters]", "T = 9")
    assert report("solve", name, "--set", "T=4,8").status == 0
    assert len(solves) == 1


def test_a_file_s_turn_opens_on_a_score_of_0():
    best = games.solve(file(PIG, 12))
    assert best.action_values((0, 0, 0)) == {"draw": best.value}
