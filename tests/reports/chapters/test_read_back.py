"""The printed strategy, read as a person would read it, must be true on the plain rules.

A person takes "or more" at its word, so every spot that any play can reach is looked up in the
text: those far above a horizon too, and those that no best play visits.
"""

import math
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import event, example, given, note, settings
from hypothesis import strategies as st

from tests.brute_force import NeverEnds, Play, Unbounded, best_of_file
from tests.cards import Card, in_file, is_card
from tests.random_games import GAME_FILES, GameFile

STOP, DRAW, EITHER = ("stop",), ("draw",), ("stop", "draw")
NUMBER = r"-?\d+(?:[./]\d+)?"


def matched(pattern, text):
    match = re.fullmatch(pattern, text)
    assert match, f"cannot read {text!r}"
    return match


def read_range(text):
    """The lowest and the highest number of "3", "3-5", "-2 to 5", "3 or more" or "3 or less"."""
    first, last, side = matched(
        rf"({NUMBER})(?:(?:-| to )({NUMBER})| or (more|less))?", text
    ).groups()
    low = -math.inf if side == "less" else Fraction(first)
    high = math.inf if side == "more" else Fraction(last or first)
    assert low <= high
    return low, high


def read_scores(text):
    """A test of whether a spot's score is in a list of ranges."""
    ranges = list(map(read_range, re.split(", | and ", text)))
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
    return fixed.get(text) or read_scores(matched("stop at (.+)", text)[1])


def read_ties(text, stops):
    """A test of whether it is said to make no difference."""
    if text is None:
        return lambda spot: False
    if text == "when level":
        return lambda spot: spot.score == spot.best
    if match := re.fullmatch(rf"from there up to ({NUMBER})", text):
        return lambda spot: stops(spot) and spot.score <= Fraction(match[1])
    exactly, several = matched(rf"at (?:exactly ({NUMBER})|(.+))", text).groups()
    return read_scores(exactly or several)


def read_phrase(text):
    """The advice at a spot: STOP, DRAW or EITHER."""
    if text == "it makes no difference":
        return lambda spot: EITHER
    plan, where = matched("([^;]+)(?:; (.+) it makes no difference)?", text).groups()
    stops = read_plan(plan)
    is_tie = read_ties(where, stops)
    return lambda spot: EITHER if is_tie(spot) else STOP if stops(spot) else DRAW


def read_label(column, text, cards, tells_repeats):
    """A test of whether a cell of the table speaks of a spot."""
    if column == "Faces seen":
        named = Counter()
        for part in [] if text == "none" else text.split(", "):
            face, again = matched(rf"({NUMBER})( \(again\))?", part).groups()
            named[Fraction(face)] = 2 if again else 1
        return lambda spot: Counter(spot.shown if tells_repeats else set(spot.shown)) == named
    if column == "Cards left":
        named = Counter()
        for part in text.split(", "):
            card, count = matched(rf"({NUMBER})(?: \(x(\d+)\))?", part).groups()
            named[Fraction(card)] += int(count or 1)
        return lambda spot: Counter(dict(zip(cards, spot.deck, strict=True))) == named
    seen = {
        "Seat": lambda spot: spot.seat,
        "Leaders": lambda spot: len(spot.leaders),
        "Score to beat": lambda spot: spot.best,
        "Draws made": lambda spot: spot.draws,
        "Latest draw": lambda spot: spot.draw,
    }[column]
    if text == "none":
        return lambda spot: seen(spot) is None
    low, high = read_range(text)
    return lambda spot: seen(spot) is not None and low <= seen(spot) <= high


def read_table(lines, cards):
    """The advice at a spot."""
    header, *body = (re.split(" {2,}", line) for line in lines)
    assert header[-1] == "Best play"
    tells_repeats = any("(again)" in line for line in lines)
    rows = [
        (
            [
                read_label(*cell, cards, tells_repeats)
                for cell in zip(header[:-1], labels, strict=True)
            ],
            read_phrase(phrase),
        )
        for *labels, phrase in body
    ]

    def advice(spot):
        found = [says(spot) for labels, says in rows if all(fits(spot) for fits in labels)]
        assert len(found) == 1, f"{len(found)} rows speak of {spot}"
        return found[0]

    return advice


def read_strategy(printed, cards):
    _title, *lines = map(str.strip, printed.splitlines())
    results = next(at for at, line in enumerate(lines) if re.match("Value of|Seat 1's", line))
    sentence, *table = lines[:results]
    event("a table", bool(table))
    if table:
        horizon = matched(
            r"The best play depends on more than the score\."
            rf"(?: Above a score of ({NUMBER}), always stop\.)?",
            sentence,
        )[1]
        highest, in_table = Fraction(horizon) if horizon else math.inf, read_table(table, cards)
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
    says = read_strategy(finished.out, best.game.faces)
    advice = {spot: says(spot) for spot in best.states if len(best.game.actions(spot)) > 1}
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
