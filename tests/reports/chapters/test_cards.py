"""Cards and maps, read back from what is printed and drawn, and held against the oracle."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, event, given, note, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import reports
from derive import games
from derive.games.rules import Draw, Ending
from derive.games.strategy import boxes, card, wording
from reports import chapters, request
from tests import brute_force
from tests.brute_force import Best, Unbounded, best_of_file
from tests.cards import Card, in_file, in_python, is_card
from tests.python_games import flip_seven, zombie_dice
from tests.random_games import GAME_FILES, PYTHON_GAMES
from tests.random_games import in_python as written_in_python

pytestmark = pytest.mark.usefixtures("report")
WHOLE = wording._whole_if_readable


def latest_of_deck(highest, max_draws):
    deck = ", ".join(f"{card} = 4" for card in range(1, highest + 1))
    return f'deck = {{{deck}}}\nscore = "latest"\nmax_draws = {max_draws}'


def red_and_black(each):
    return f'deck = {{"1" = {each}, "-1" = {each}}}\nscore = "sum"'


def write(text):
    Path("game.toml").write_text(text)
    return "game.toml"


def chapter_of(game):
    return chapters.of(request.make([write(game) if isinstance(game, str) else game]))[0]


def plain_rules(game):
    """A Python game as the oracle takes it."""
    endings = {Ending.END: brute_force.END, Ending.BUST: brute_force.BUST}

    def action(offer):
        outcomes = offer.outcomes if isinstance(offer, Draw) else [offer]
        weights = getattr(offer, "weights", None) or [1] * len(outcomes)
        steps = [
            brute_force.Outcome(Fraction(weight, sum(weights)), (reward,), endings.get(to, to))
            for weight, (to, reward) in zip(weights, outcomes, strict=True)
        ]
        return brute_force.Action(tuple(steps), isinstance(offer, Draw))

    states = games.solve(game).states
    table = {s: {name: action(offer) for name, offer in game.actions(s).items()} for s in states}
    return brute_force.TableGame(game.start, table, game.minimize)


def true_card(game):
    """The card of a file's text or of a Python game, once it is found to be true."""
    is_file = isinstance(game, str)
    best = best_of_file(game) if is_file else Best(plain_rules(game))
    card = Card(chapter_of(game).summary(headline=False), best, in_file if is_file else in_python)
    card.assert_is_true()
    return card


def allow_rows(monkeypatch, rows):
    """Make a card even of a small game, and make it this short."""
    monkeypatch.setattr(wording, "_whole_if_readable", lambda d: None if d.size else WHOLE(d))
    monkeypatch.setattr(boxes, "CARD_ROWS", rows)


@pytest.mark.slow
def test_four_cards_need_four_rows():
    card = true_card(latest_of_deck(13, 4))
    assert (card.headings, len(card.rows)) == (["Draws made", "Total drawn"], 4)


def test_red_and_black_does_not_zigzag():
    card = true_card(red_and_black(26))
    assert [plan for _, plan in card.rows] == [f"stop at {n} or more" for n in range(6, 0, -1)]


def test_the_wheel_keeps_its_whole_table_with_the_ties(report):
    printed = report("solve", "wheel").out
    assert len([line for line in printed.splitlines() if line.strip()[0].isdigit()]) == 11
    assert "when level it makes no difference" in printed


def test_what_decides_a_python_game_is_named_as_its_states_name_it():
    printed = chapter_of(zombie_dice(cup=(2, 2, 2))).summary(headline=False)
    assert "depends on shots, brains, cup.green, cup.yellow, feet.green and feet.yellow" in printed


def test_a_set_is_told_by_its_size_its_total_and_its_members():
    card = true_card(flip_seven(highest=7))
    words = " ".join([*card.headings, *(row[-1] for row in card.rows)])
    assert all(part in words for part in ("size of state", "total of state", "2 in state"))
    assert card.says["opening"] == "hit"


@dataclass(frozen=True)
class Offer:
    town: str | None
    noise: int
    price: int


def house_selling(towns):
    """An offer can be swapped for an amount that depends on the town, and not on the noise."""

    def actions(offer):
        if offer == "start":
            offers = [Offer(town, n, price) for town in towns for n in (0, 1) for price in range(6)]
            return {"look": games.uniform(map(games.go, offers))}
        return {"sell": games.end(offer.price), "swap": games.end(towns[offer.town])}

    return games.Game("start", actions)


def test_fields_that_do_not_decide_are_dropped_and_words_that_agree_share_a_row():
    card = true_card(house_selling({"a": 2, "b": 4, "c": 2, None: 4}))
    assert card.headings == ["town"]
    assert sorted(row[0] for row in card.rows) == ["a or c", "b or none"]


def test_rare_words_are_not_listed():
    card = true_card(house_selling({f"t{n:02}": 4 if n == 7 else 2 for n in range(60)}))
    assert sorted(row[0] for row in card.rows) == ["any word but t07", "t07"]


def test_users_words_stay_text(pdflatex, pdf_text):
    reports.build(house_selling({"a_$x$ 5%": 2, "<b>&\x1b": 4}), formats=["tex", "html"])
    assert "Output written" in pdflatex(Path("out/report.tex"))
    assert "$x$ 5%" in pdf_text("out/report.pdf")
    assert "&lt;b&gt;&amp;<" in Path("out/report.html").read_text()


@pytest.mark.parametrize("family", GAME_FILES)
@settings(max_examples=settings.default.max_examples // 6)
@given(data=st.data(), rows=st.sampled_from([1, 2, 20]))
def test_cards_of_files_are_true(monkeypatch, family, data, rows):
    allow_rows(monkeypatch, rows)
    file = data.draw(GAME_FILES[family])
    try:
        best = best_of_file(*file)
    except Unbounded:
        assume(False)
    chapter = chapter_of("\n".join(x for x in file.text.split("\n") if not x.startswith("rule")))
    note(printed := chapter.summary(headline=False))
    event("a card", is_card(printed))
    if is_card(printed):
        Card(printed, best, in_file).assert_is_true()
    else:
        assert rows < 20 or not chapter.solved.decisions.size or len(best.states) > 20


@pytest.mark.parametrize("family", ["small", "free_cycles", "several_players", "discounted"])
@settings(max_examples=settings.default.max_examples // 4)
@given(data=st.data(), rows=st.sampled_from([1, 3, 20]))
def test_cards_of_python_games_are_true(monkeypatch, family, data, rows):
    allow_rows(monkeypatch, rows)
    game = data.draw(PYTHON_GAMES[family])
    try:
        best = Best(game)
    except Unbounded:
        assume(False)
    chapter = chapter_of(written_in_python(game))
    note(printed := chapter.summary(headline=False))
    assume(is_card(printed))
    Card(printed, best, in_python).assert_is_true()


def test_a_card_fitted_to_some_positions_is_compared_with_all(monkeypatch):
    monkeypatch.setattr(card, "_MOST_PRICED", 60)
    true_card(red_and_black(16))


def corridor(ways_on):
    """Each room's wrong door leads straight back into it, and costs nothing."""

    def actions(state):
        (room,) = state[0]
        onward = games.go(((room + 1,), "hall")) if ways_on[room + 1 :] else games.end(1)
        return {door: onward if door == ways_on[room] else games.go(state) for door in "ab"}

    return games.Game(((0,), "hall"), actions)


def test_a_card_never_breaks_a_tie_so_that_play_cannot_end(monkeypatch):
    true_card(corridor("abab"))
    monkeypatch.setattr(boxes, "CARD_ROWS", 1)
    assert not is_card(chapter_of(corridor("abab")).summary(headline=False))


def test_a_card_says_when_it_leaves_out_dead_ends():
    safe = house_selling({"a": 2, "b": 4})

    def actions(state):
        return {"dig": games.go("pit", 1)} | ({} if state == "pit" else safe.actions(state))

    printed = chapter_of(games.Game("start", actions)).summary(headline=False)
    card = Card(printed, Best(plain_rules(safe)), in_python)
    card.assert_is_true()
    assert card.says["dead_ends"]


@pytest.mark.slow
def test_build_prints_the_card_that_solve_does(report):
    solved = report("solve", write(red_and_black(26))).out
    assert is_card(solved)
    card = solved[: solved.index("Value of the best play")]
    assert report("build", "game.toml", "--format", "md").out.startswith(card)
    assert "1 is the crib sheet." in Path("out/report.md").read_text()


SHARE_OF_HEADS = """
draw = "coin"
score = "sum"
payoff = "max(score/draws, 1/2) if draws == 200 else score/draws"
max_draws = 200
"""


@pytest.mark.slow
def test_thresholds_that_fit_no_card_are_given_as_they_are(report):
    """The truth comes from a plain induction over the tosses."""
    values = [max(Fraction(heads, 200), Fraction(1, 2)) for heads in range(201)]
    truth = {}
    for tosses in range(199, 0, -1):
        onward = [(values[heads] + values[heads + 1]) / 2 for heads in range(tosses + 1)]
        truth[tosses] = next(h for h, worth in enumerate(onward) if Fraction(h, tosses) >= worth)
        values = [max(Fraction(heads, tosses), worth) for heads, worth in enumerate(onward)]
    whole = report("solve", write(SHARE_OF_HEADS), "--strategy").out.splitlines()
    said = {}
    for line in whole[1:]:
        first, last, score = re.match(r"(\d+)(?: to (\d+))? +stop at (\d+) or more", line).groups()
        said |= dict.fromkeys(range(int(first), int(last or first) + 1), int(score))
    assert said == truth
    assert said[66] == 36
    summary = report("solve", "game.toml").out.splitlines()
    assert [line.split() for line in summary[2:23]] == [line.split() for line in whole[:21]]
    assert summary[23] == f"  and {len(whole) - 21} more rows"
    assert report("solve", "game.toml", "--strategy", "--csv").out.count("\n") > 20_000
    assert "game-map" in chapter_of(SHARE_OF_HEADS).figures


@pytest.mark.slow
def test_where_nothing_is_short_the_advice_is_true_and_can_be_followed(report):
    deck = ", ".join(f"{card} = {card}" for card in range(1, 13))
    text = f'deck = {{{deck}}}\nscore = "sum"\nbust = "draw in seen"\n'
    advice = report("solve", write(text)).out.splitlines()[1]
    assert "depends on the score" in advice
    assert "the cards left, and no short table" in advice
    low, high = map(int, re.search(r"draw below (\d+) and stop above (\d+)", advice).groups())
    best = games.solve(games.load("game.toml"))
    for action, bound, extreme in ("draw", low, min), ("stop", high, max):
        others = [row["score"] for row in best.table() if action not in row["best_actions"]]
        assert extreme(others) == bound
    rule, first, setting = re.search(
        r"write (.+), with (.+) under .+ --set (\S+)\.$", advice
    ).groups()
    write(f"{text}{rule}\n[parameters]\n{first}")
    assert "The best rule of the" in report("solve", "game.toml", "--set", setting).out
    assert f"rule of thumb, solve with --set {setting}." in report("solve", "game.toml").out


@pytest.mark.slow
def test_a_card_is_the_same_on_every_run_and_needs_no_heavy_library():
    script = """if True:
        import sys
        from derive import games
        from reports import chapters, request
        def actions(hand):
            more = [games.bust() if c in hand else games.go(hand | {c}) for c in "abcdefgh"]
            return {"stay": games.end(sum(ord(c) % 9 for c in hand)), "hit": games.uniform(more)}
        game = games.Game(frozenset(), actions)
        print(chapters.of(request.make([game]))[0].summary(headline=False))
        assert not {"sympy", "scipy", "matplotlib"} & set(sys.modules)
    """
    (printed,) = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert b" in state" in printed


def assert_map_is_true(game, best, place_of, labels):
    chapter_of(game).figures["game-map"](axes := Figure().add_subplot())
    assert (axes.get_xlabel(), axes.get_ylabel()) == labels
    for state in best.states:
        if len(best.game.actions(state)) > 1:
            (shown,) = {
                region.get_label()
                for region in axes.collections
                if any(path.contains_point(place_of(state)) for path in region.get_paths())
            }
            assert set(shown.split(" or ")) == set(best.best_actions(state))


@pytest.mark.parametrize(
    "text", [red_and_black(7), 'draw = [0.5, 1, 2.5, 3]\nscore = "latest"\nmax_draws = 9']
)
def test_the_map_of_a_file(text):
    labels = "draws made", "score"
    assert_map_is_true(text, best_of_file(text), lambda s: (s.draws, float(s.score)), labels)


def test_the_map_of_a_python_game():
    def actions(state):
        left, face = state
        rolls = {"roll": games.uniform(games.go((left - 1, n)) for n in range(7))} if left else {}
        return {"keep": games.end(face)} | rolls

    game = games.Game((5, 0), actions)
    assert_map_is_true(game, Best(plain_rules(game)), tuple, ("state[0]", "state[1]"))


@pytest.mark.parametrize("text", ['draw = "d6"\nscore = "latest"\ncost = 1', latest_of_deck(13, 4)])
def test_there_is_no_map_where_one_number_decides_or_three_do(text):
    assert chapter_of(text).solved.decisions.plane() is None


def test_a_card_may_name_the_count_that_the_others_only_imply(report):
    text = 'deck = [1, 1, 1, 2, 2, 3, 5, 0, 0]\nscore = "sum"\nbust = "draw == 0 and draw in seen"'
    Path("bag.toml").write_text(text)
    rows = [" ".join(line.split()) for line in report("solve", "bag.toml").out.splitlines()[2:5]]
    assert rows[:2] == ["0s left Best play", "1 stop at 8 or more"]
    assert rows[2] == "2 stop at 15 or more; at exactly 15 it makes no difference"


SPOILING = """score = "sum"
bust = "decay - growth >= 4"
bust_payoff = 1
state = {decay = 0, growth = 0}
next = {decay = "decay + red", growth = "growth + green"}
[deck]
cursed = {count = 6, value = 1, red = 1}
soil = {count = 3, value = 1}
pods = {count = 3, value = 4}
cobra = {count = 1, value = 3, red = 2}
blank = {count = 4}
plow = {count = 3, green = 1}
"""


@pytest.mark.slow
def test_a_card_has_no_idle_heading_and_a_definition_shortens_it():
    plain = chapter_of(SPOILING).play
    assert plain.columns == ("decay", "growth", "cobra left", "Best play")
    defined = chapter_of(SPOILING + '[define]\nnet = "decay - growth"').play
    assert defined.columns[0] == "net"
    assert len(defined.rows) < len(plain.rows)
