"""The whole strategy of a race in words: the best play of a turn, for all the banked scores."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

from derive.games.language import DRAW, STOP, Spec
from derive.games.strategy.spans import Strategy
from derive.inputs import listing
from reports.chapters.game import play_text
from reports.chapters.game.play_text import plain


def table(
    strategies: Iterable[tuple[int, int, Strategy]], spec: Spec | None, *, is_alone: bool
) -> list[list[str]]:
    """A heading and rows. A turn that offers no choice has none."""
    rows = [
        (str(banked), str(opponent), where, words)
        for banked, opponent, strategy in strategies
        for where, words in _plays(strategy, spec)
    ]
    shown = True, not is_alone, any(row[2] for row in rows), True
    return [
        list(compress(row, shown))
        for row in [("Banked", "Opponent", "In the turn", "Best play"), *rows]
    ]


def in_brief(strategy: Strategy, spec: Spec | None) -> str:
    """What holds in every line of a strategy that is too long for a table."""
    if spec is None:
        return "The best action depends on the state."
    spans = [span for line in strategy.lines for span in line.spans]
    # A play that is too close to call is not known to be best.
    sure = [span for span in spans if strategy.is_exact or len(span.actions) == 1]
    drawing, stopping = ({span for span in sure if name in span.actions} for name in (DRAW, STOP))
    least, most = min(span.low for span in spans), max(span.high for span in spans)
    low = min((span.low for span in spans if span not in drawing), default=most + 1)
    high = max((span.high for span in spans if span not in stopping), default=least - 1)
    parts = [f"draw below {plain(low)}"] if least < low else []
    parts += [f"stop above {plain(high)}"] if high < most else []
    rest = "the best play depends on more than the score."
    return f"{listing(parts)}. At other scores, {rest}" if parts else rest


def _plays(strategy: Strategy, spec: Spec | None) -> Iterable[tuple[str, str]]:
    """Each part is worded alone, so that no row is left out, as it might be from a summary."""
    parts = [replace(strategy, lines=[line]) for line in strategy.lines]
    parts += [replace(strategy, scattered={s: best}) for s, best in strategy.scattered.items()]
    for part in parts:
        advice = play_text.advise(part, spec if part.lines and not part.scattered else None)
        if not advice.rows:
            words = advice.sentence.removeprefix("In terms of the state: ").removesuffix(".")
            yield "", words[0].lower() + words[1:] if spec else words
        for *labels, words in advice.rows:
            yield advice.when(labels), words
