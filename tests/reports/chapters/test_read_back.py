"""The printed strategy, read as a person would read it, must be true on the plain rules.

A person takes "or more" at its word, so every spot that any play can reach is looked up in the
text: those far above a horizon too, and those that no best play visits.
"""

import math
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import event, example, given, note, settings
from hypothesis import strategies as st

from tests.brute_force import NeverEnds, Play, Unbounded, best_of_file
from tests.cards import ABOVE, Card, fits, in_file, is_card
from tests.random_games import GAME_FILES, GameFile

STOP, DRAW, EITHER = ("stop",), ("draw",), ("stop", "draw")
NUMBER = r"-?\d+(?:[./]\d+)?"


def matched(pattern, text):
    match = re.fullmatch(pattern, text)
    assert match, f"cannot read {text!r}"
    return match


def read_scores(text):
    """A test of whether a spot's score is in "at 3, from 5 to 8 and at 12 or more"."""
    assert text.startswith(("at ", "from "))
    ranges = []
    for part in re.split(", | and ", text):
        one, side, first, last = matched(
            rf"(?:at )?({NUMBER})(?: or (more|less))?|from ({NUMBER}) to ({NUMBER})", part
        ).groups()
        low = -math.inf if side == "less" else Fraction(one or first)
        high = math.inf if side == "more" else Fraction(one or last)
        assert low <= high
        ranges.append((low, high))
    return lambda spot: any(low <= spot.score <= high for low, high in ranges)


def read_plan(text):
    """A test of whether to stop."""
    fixed = {
        "always stop": lambda spot: True,
        "always draw": lambda spot: False,
        "draw again whenever allowed": lambda spot: False,
        "stop when ahead": lambda spot: spot.score > spot.best,
        "stop when level or ahead": lambda spot: spot.score >= spot.best,
    }
    return fixed.get(text) or read_scores(matched("stop (.+)", text)[1])


def read_ties(text, stops):
    """A test of whether it is said to make no difference."""
    if text is None:
        return lambda spot: False
    if text == "when level":
        return lambda spot: spot.score == spot.best
    if match := re.fullmatch(rf"from there up to ({NUMBER})", text):
        return lambda spot: stops(spot) and spot.score <= Fraction(match[1])
    return read_scores(text.replace("at exactly ", "at "))


def read_phrase(text):
    """The advice at a spot: STOP, DRAW or EITHER."""
    if text == "it makes no difference":
        return lambda spot: EITHER
    plan, where = matched("([^;]+)(?:; (.+) it makes no difference)?", text).groups()
    stops = read_plan(plan)
    is_tie = read_ties(where, stops)
    return lambda spot: EITHER if is_tie(spot) else STOP if stops(spot) else DRAW


def read_table(lines, game):
    """The advice at a spot."""
    (*headings, last), *body = (re.split(" {2,}", line.strip()) for line in lines)
    assert last == "Best play"
    rows = [(labels, read_phrase(phrase)) for *labels, phrase in body]

    def advice(spot):
        seen = [in_file(game, spot, heading) for heading in headings]
        found = [says(spot) for labels, says in rows if all(map(fits, labels, seen))]
        assert len(found) == 1, f"{len(found)} rows speak of {spot}"
        return found[0]

    return advice


def read_sure_scores(sentence):
    """Where no table is given, the advice at a spot, or None if the text leaves it open."""
    low = re.search(rf"draw below ({NUMBER})", sentence)
    high = re.search(rf"stop above ({NUMBER})", sentence)

    def advice(spot):
        if low and spot.score < Fraction(low[1]):
            return DRAW
        return STOP if high and spot.score > Fraction(high[1]) else None

    return advice


def read_strategy(report, printed, game):
    _title, *lines = map(str.strip, printed.splitlines())
    results = next(at for at, line in enumerate(lines) if re.match("Value of|Seat 1's", line))
    sentence, *table = lines[:results]
    if "no short table" in sentence:
        event("nothing short")
        return read_sure_scores(sentence)
    if any(line.endswith("more rows") for line in table):
        event("thresholds")
        table = report("solve", "game.toml", "--strategy").out.splitlines()
    event("a table", bool(table))
    if table:
        horizon = matched(rf"The best play depends on more than the score\.{ABOVE}", sentence)[1]
        highest, in_table = Fraction(horizon) if horizon else math.inf, read_table(table, game)
        return lambda spot: STOP if spot.score > highest else in_table(spot)
    if sentence == "There is never a choice to make.":
        return lambda spot: ()
    return read_phrase(matched(r"([A-Z].*)\.", sentence)[1].lower())


def assert_following_attains_the_value(best, advice):
    def follow(tie_break):
        def choose(spot):
            return (advice.get(spot) or best.best_actions(spot))[tie_break]

        return Play(best.game, choose).value()

    assert follow(tie_break=0) == best.seat_values[0]
    try:
        assert follow(tie_break=-1) == best.seat_values[0]
    except NeverEnds:  # as with free re-rolls, and playing for ever is not an option
        event("drawing at every tie never ends")


def assert_printed_strategy_is_true(report, file):
    Path("game.toml").write_text(re.sub(r"(?m)^rule = .*", "", file.text))  # it may never stop
    finished = report("solve", "game.toml")
    try:
        best = best_of_file(*file)
    except Unbounded:
        event("unbounded")
        assert (finished.status, finished.out) == (2, "")
        return
    assert finished.status == 0, finished.err
    note(finished.out)
    if is_card(finished.out):
        event("a card")
        Card(finished.out, best, in_file).assert_is_true()
        return
    says = read_strategy(report, finished.out, best.game)
    advice = {spot: says(spot) for spot in best.states if len(best.game.actions(spot)) > 1}
    advice = {spot: names for spot, names in advice.items() if names is not None}
    event("a choice", bool(advice))
    event("a tie is claimed", EITHER in advice.values())
    for spot, names in advice.items():
        truth = best.best_actions(spot)
        assert names, f"there is a choice at {spot}"
        assert set(names) <= set(truth), f"at {spot} the text says {names}, not {truth}"
    if best.game.players == 1:
        assert_following_attains_the_value(best, advice)


@pytest.mark.parametrize("family", GAME_FILES)
@settings(max_examples=settings.default.max_examples * 2 // 3)
@given(data=st.data())
def test_printed_strategies_are_true(report, family, data):
    assert_printed_strategy_is_true(report, data.draw(GAME_FILES[family]))


def summed(*keys, grows=False):
    return GameFile("\n".join([*keys, 'score = "sum"']), grows)


@given(file=GAME_FILES["growing_sums"])
# The tie from 3 up ends at draw 5, after which drawing is a certain bust.
@example(file=summed('draw = "d6"', 'payoff = "min(score, 3)"', 'bust = "draws > 5"'))
# Every first draw leaves a tie, but a fourth loses the bonus.
@example(file=summed('draw = "d3"', "cost = 2", 'payoff = "score + 7 * (draws <= 3)"', grows=True))
# The tie ends at a score that is one draw short of a bust.
@example(
    file=summed(
        'draw = [0, 1, "3/2"]',
        'payoff = "min(score, 2)"',
        'bust = "score % 3 == 0"',
        'must_stop = "score > 8"',
    )
)
# Draw 4 comes only above the horizon, so it has no row.
@example(
    file=summed(
        'draw = "d4"', 'payoff = "score >= 2"', 'bust = "draws == 3 and draw > 2"', grows=True
    )
)
def test_claims_hold_beyond_the_horizon(report, file):
    assert_printed_strategy_is_true(report, file)


@settings(max_examples=3)
@given(faces=st.sampled_from(["d3", "d4", "2d2"]))
def test_the_start_has_no_latest_draw(report, faces):
    payoff = 'payoff = "score * draw if draws > 0 else 20"'
    file = summed(f'draw = "{faces}"', "start = 0", "max_draws = 3", payoff)
    assert_printed_strategy_is_true(report, file)
