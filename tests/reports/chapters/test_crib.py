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
from derive.games import check
from derive.games.rules import Draw, Ending
from derive.games.strategy import boxes, card
from reports import chapters, request
from reports.chapters.finite import crib
from tests import brute_force
from tests.brute_force import Best, Unbounded, best_of_file
from tests.cards import Card, in_file, in_python, is_card
from tests.limits import lower_limit
from tests.python_games import flip_seven, zombie_dice
from tests.random_games import GAME_FILES, PYTHON_GAMES
from tests.random_games import in_python as written_in_python

pytestmark = pytest.mark.usefixtures("report")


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
    monkeypatch.setattr(crib, "_whole", lambda strategy, spec: None)
    monkeypatch.setattr(boxes, "CARD_ROWS", rows)


def test_four_cards_need_four_rows():
    card = true_card(latest_of_deck(13, 4))
    assert (card.headings, len(card.rows), card.losses) == (["Draws made", "Total drawn"], 4, [])


def test_red_and_black_does_not_zigzag():
    card = true_card(red_and_black(26))
    assert [plan for _, plan in card.rows] == [f"stop at {n} or more" for n in range(6, 0, -1)]
    assert not card.losses


def test_the_wheel_keeps_its_whole_table_with_the_ties(report):
    printed = report("solve", "wheel").out
    assert len([line for line in printed.splitlines() if line.strip()[0].isdigit()]) == 11
    assert "when level it makes no difference" in printed


def test_zombie_dice_starts_at_the_opening_and_uses_its_own_names():
    card = true_card(game := zombie_dice(cup=(3, 2, 2)))
    assert card.says["opening"] == "roll"
    assert card.rows[0][-1] == "always roll"
    assert "shots" in card.headings
    assert Fraction(re.search(r"[\d./]+", card.losses[0])[0]) < games.solve(game).value / 100


def test_a_set_is_told_by_its_size_its_total_and_its_members():
    card = true_card(flip_seven(highest=8))
    words = " ".join([*card.headings, *(row[-1] for row in card.rows)])
    assert all(part in words for part in ("size of state", "total of state", "8 in state"))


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
    if chapter.analysis.card:
        note(printed := chapter.summary(headline=False))
        event("a short rule", "Short rule" in printed)
        Card(printed, best, in_file).assert_is_true()
    else:
        assert len(chapter.analysis.strategy.lines) <= 1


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
    assume(chapter.analysis.card)
    note(printed := chapter.summary(headline=False))
    event("a short rule", "Short rule" in printed)
    Card(printed, best, in_python).assert_is_true()


def test_each_seat_has_its_own_loss(monkeypatch):
    allow_rows(monkeypatch, 1)
    card = true_card('draw = "d4"\nscore = "sum"\nbust = "score > 6"\nplayers = 3')
    assert len(set(card.losses)) == 3


def test_a_certified_game_has_a_certified_loss(monkeypatch):
    allow_rows(monkeypatch, 2)
    lower_limit(monkeypatch, "VALUE_DIGITS", 600_000)
    faces = '{1 = 1, 2 = 1, 3 = 1, 4 = 1, 5 = 1, 9 = "1/10 + 1/7**100"}'
    card = true_card(f'draw = {faces}\nscore = "latest"\nmax_draws = 70')
    assert card.losses[0].endswith("(certified)")


def test_a_card_fitted_to_some_positions_is_compared_with_all(monkeypatch):
    monkeypatch.setattr(card, "_MOST_PRICED", 12)
    true_card(red_and_black(16))


def corridor(ways_on):
    """Each room's wrong door leads straight back into it, and costs nothing."""

    def actions(state):
        (room,) = state[0]
        onward = games.go(((room + 1,), "hall")) if ways_on[room + 1 :] else games.end(1)
        return {door: onward if door == ways_on[room] else games.go(state) for door in "ab"}

    return games.Game(((0,), "hall"), actions)


def test_a_rule_under_which_play_never_ends_is_no_rule(monkeypatch):
    assert not true_card(corridor("abab")).losses
    allow_rows(monkeypatch, 1)
    printed = chapter_of(corridor("abab")).summary(headline=False)
    assert "no short rule was found" in printed
    assert "Short rule" not in printed


def test_a_card_says_when_it_leaves_out_dead_ends():
    safe = house_selling({"a": 2, "b": 4})

    def actions(state):
        return {"dig": games.go("pit", 1)} | ({} if state == "pit" else safe.actions(state))

    printed = chapter_of(games.Game("start", actions)).summary(headline=False)
    card = Card(printed, Best(plain_rules(safe)), in_python)
    card.assert_is_true()
    assert card.says["dead_ends"]


def test_the_loss_goes_through_the_checker(monkeypatch):
    allow_rows(monkeypatch, 1)
    chapter, checked, honest = chapter_of(red_and_black(6)), [], check.confirm_values
    assert chapter.analysis.is_exact
    monkeypatch.setattr(check, "confirm_values", lambda *a: checked.append(a) or honest(*a))
    ((_, loss),), ((graph, values, _),) = chapter.play.losses, checked
    assert str(values.at(graph.start)) == str(chapter.best.value - loss)


def test_build_prints_the_card_that_solve_does(report, monkeypatch):
    allow_rows(monkeypatch, 2)
    solved = report("solve", write(red_and_black(9))).out
    assert is_card(solved)
    card = solved[: solved.index("Value of the best play")]
    assert report("build", "game.toml", "--format", "md").out.startswith(card)
    assert "It is not the best play." in Path("out/report.md").read_text()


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
    assert chapter_of(text).analysis.map is None


def test_a_card_may_name_the_count_that_the_others_only_imply(report):
    text = 'deck = [1, 1, 1, 2, 2, 3, 5, 0, 0]\nscore = "sum"\nbust = "draw == 0 and draw in seen"'
    Path("bag.toml").write_text(text)
    rows = [" ".join(line.split()) for line in report("solve", "bag.toml").out.splitlines()[2:5]]
    assert rows == ["0s left Best play", "1 stop at 8 or more", "2 stop at 15 or more"]
