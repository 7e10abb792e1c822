"""The best play as data. Sentences, tables, figures and thresholds are all made from it.

A solver with finitely many states gives a table of ``Decisions``, which gives the ``Strategy``, and
perhaps a shorter ``Card``. The solver of continuous draws makes the ``Strategy`` directly.
"""

from derive.games.strategy.card import CARD_ROWS, Card, Plan, card_of
from derive.games.strategy.columns import as_text, name_order, of_best, of_states, of_turn
from derive.games.strategy.spans import (
    DRAWS,
    LEAD,
    LEADERS,
    MIX,
    SCORE,
    SEAT,
    TO_BEAT,
    Cases,
    Line,
    Span,
    Strategy,
    is_same,
    stop_name,
)
from derive.games.strategy.table import WHOLE_STATE, Column, Decisions, Slice
from derive.games.strategy.wording import (
    Advice,
    actions_in_words,
    advice_by_case,
    brief_advice,
    cases_in_words,
    held_in_words,
    whole_advice,
)

__all__ = [
    "CARD_ROWS",
    "DRAWS",
    "LEAD",
    "LEADERS",
    "MIX",
    "SCORE",
    "SEAT",
    "TO_BEAT",
    "WHOLE_STATE",
    "Advice",
    "Card",
    "Cases",
    "Column",
    "Decisions",
    "Line",
    "Plan",
    "Slice",
    "Span",
    "Strategy",
    "actions_in_words",
    "advice_by_case",
    "as_text",
    "brief_advice",
    "card_of",
    "cases_in_words",
    "held_in_words",
    "is_same",
    "name_order",
    "of_best",
    "of_states",
    "of_turn",
    "stop_name",
    "whole_advice",
]
