"""The strategy that is shown: the whole of it where that is short, and otherwise a card."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derive.certified import bounds
from derive.games.finite import FiniteAnalysis
from derive.games.language import STOP, Spec
from derive.games.strategy.spans import CARD_ROWS, LEAD, Card, Plan, Strategy, Values
from derive.inputs import describe, listing
from reports.chapters.game import play_text
from reports.chapters.game.play_text import Advice, plain
from reports.store.results import Value

_DEAD_ENDS = "Never take an action that risks a dead end, from which play could not finish."


@dataclass(frozen=True)
class Crib(Advice):
    is_whole: bool = True  # whether it says all that the whole strategy does
    losses: list[tuple[str, Value]] = field(default_factory=list)  # only if it is not the best play


def crib(analysis: FiniteAnalysis, spec: Spec | None) -> Crib:
    whole = _whole(analysis.strategy, spec)
    if whole and analysis.has_dead_ends:
        has_choice = analysis.strategy.lines or analysis.strategy.scattered
        rest = whole.sentence
        if not has_choice:
            first = describe(analysis.solution.action(analysis.solution.states[0]))
            rest = f"That leaves one action in each state: at the start, {first}."
        whole = replace(whole, sentence=f"{_DEAD_ENDS} {rest}")
    if whole and not whole.rows:
        return whole
    card = analysis.exact_card if whole else analysis.card
    # The whole table also gives the ties, so a card has to be much shorter to take its place.
    if whole and not (card and 2 * len(card.rows) < len(whole.rows)):
        return whole
    if card is None:
        problem = "no short rule was found that is sure to end and can be scored"
        return Crib(f"The best play is too long to give here, and {problem}.", is_whole=False)
    is_file = spec is not None
    heading = "Short rule" if card.losses else "Best play"
    rows = [(*map(_cell, cells), _plan(plan, is_file=is_file)) for cells, plan in card.rows]
    labels = [f"Seat {seat}'s loss" for seat in range(1, len(card.losses) + 1)]
    labels = [f"{label} from the short rule" for label in (labels if labels[1:] else ["Loss"])]
    return Crib(
        " ".join(_sentences(card, analysis)),
        (*card.fields, heading),
        rows,
        is_whole=False,
        losses=list(zip(labels, card.losses, strict=False)),
    )


def _whole(strategy: Strategy, spec: Spec | None) -> Crib | None:
    """The whole strategy, if it fits. A Python game's does only as one sentence."""
    is_sentence = not strategy.scattered and not any(line.context for line in strategy.lines)
    if not (spec or is_sentence) or not all(map(play_text.is_said_in_full, strategy.lines)):
        return None
    advice = play_text.advise(strategy, spec)
    is_short = len(advice.rows) <= CARD_ROWS
    return Crib(advice.sentence, advice.columns, advice.rows) if is_short else None


def _sentences(card: Card, analysis: FiniteAnalysis) -> Iterator[str]:
    if not card.losses:
        doubt = ", except perhaps where it is too close to call" if card.has_close_calls else ""
        yield f"Each row gives a best action{doubt}."
    else:
        yield f"This short rule is not the best play, which we could not fit in {CARD_ROWS} rows."
        if card.losses[1:]:
            yield (
                "A seat's loss is what it gives up by following the rule from the start, "
                "while all the others keep to the best play."
            )
        elif not any(bounds(card.losses[0])):
            yield "It errs only in positions that it never leads to."
    if card.opening is not None:
        yield f"At the start, {describe(card.opening)}."
    if analysis.horizon is not None:
        yield f"Above a score of {plain(analysis.horizon)}, always stop."
    if any(row.plan.axis == LEAD for row in card.rows):
        yield "With no score to beat, you are ahead."
    if analysis.has_dead_ends:
        yield "An action that risks a dead end counts as not on offer."
    if card.falls_back:
        yield "If the action named is not on offer, take the first that is."


def _cell(values: Values | None) -> str:
    if values is None:
        return "any"
    parts = [listing(values.words, "or")] if values.words else []
    if values.is_negated:
        parts = [" but ".join(["any word", *parts])]
    if values.numbers:
        low, high = values.numbers
        end = " or more" if high is None else "" if high == low else f" to {plain(high)}"
        parts.append(plain(low) + end)
    return ", or ".join(parts)


def _plan(plan: Plan, *, is_file: bool) -> str:
    below, above = describe(plan.below), describe(plan.above)
    if plan.axis is None:
        return f"always {above}"
    if not is_file:
        return f"{above} if {plan.axis} is {plain(plan.first_above)} or more, else {below}"
    if plan.axis == LEAD:
        return f"{above} when {'ahead' if plan.first_above > 0 else 'level or ahead'}"
    if above == STOP:
        return f"stop at {plain(plan.first_above)} or more"
    return f"stop at {plain(plan.last_below)} or less"
