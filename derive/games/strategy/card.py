"""Finding a card: one that is the best play if that fits, and else the one that loses least.

Both come from one search, with different costs. At first every departure from the best play costs
1. If no card is free of them, a slip costs its regret times how often play comes there. That
depends on the card itself, so the search is repeated with the visits of the cards found so far.
A card is called the best play only after it has been compared with that in every position.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from derive.errors import LimitError
from derive.games.arrays import Indices
from derive.games.finite.crib.losses import endless_nodes, losses
from derive.games.finite.crib.rows import Reading
from derive.games.finite.crib.sheet import Sheet
from derive.games.finite.crib.stakes import Stakes
from derive.games.strategy.boxes import Floats, fit, rank
from derive.games.strategy.spans import Card

_MOST_PRICED = 30_000  # positions, for each of two reasons
_MOST_ROUNDS = 4
_ROUNDS_TIMES_OUTCOMES = 600_000
_STRAYING = 1e-6  # visits shared among all positions, so that a card is sound off its own path too
_BREAKING_A_TIE = 1e-15  # the regret of an action that is as good as the one played


def exact_card(sheet: Sheet) -> Card | None:
    if not sheet.nodes.size:
        return None
    costs = (sheet.offers != sheet.played).astype(float)
    rows = _priced(sheet, np.ones(len(sheet.nodes)))
    for _ in range(_MOST_ROUNDS):
        boxes = min((fit(sheet.columns, axes, costs, rows) for axes in sheet.axes), key=rank)
        if rank(boxes)[0]:
            break
        reading = Reading(sheet, boxes)
        if not (missed := np.flatnonzero(reading.actions != sheet.played)).size:
            return reading.card()
        rows = np.union1d(rows, missed[:_MOST_PRICED])
    return None


def short_rule(sheet: Sheet) -> Card | None:
    """None if play under each rule that is found may never end, or it is too costly to score."""
    with suppress(LimitError, OverflowError):
        if sheet.nodes.size and (found := list(_rules(sheet))):
            reading, best = min(found, key=lambda rule: rule[0])[1], sheet.answer
            # With several players, how a tie is broken matters to the others.
            if best.graph.players == 1 and best.may_be_best[reading.actions].all():
                return reading.card()
            return replace(reading.card(), losses=losses(best, reading.policy))
    return None


def _rules(sheet: Sheet) -> Iterator[tuple[float, Reading]]:
    """Rules under which play ends, each with an estimate of its loss."""
    best, nodes, stakes = sheet.answer, sheet.nodes, Stakes(sheet.answer)
    regrets = stakes.regrets()
    slips = regrets[sheet.taken] + _BREAKING_A_TIE * (sheet.offers != sheet.played)
    visits, options = stakes.first_guess()[nodes] + _STRAYING / len(nodes), sheet.axes
    rounds = min(_MOST_ROUNDS, 1 + _ROUNDS_TIMES_OUTCOMES // len(best.graph.targets))
    is_large = rounds == 1
    for _ in range(2 * _MOST_ROUNDS):
        costs = slips * visits
        rows = _priced(sheet, costs.max(axis=0))
        found = {axes: fit(sheet.columns, axes, costs, rows) for axes in options}
        options = [min(found, key=lambda axes: rank(found[axes]))]
        reading = Reading(sheet, found[options[0]])
        is_endless = endless_nodes(best, reading.policy)[nodes]
        if is_endless.any():
            is_to_blame = is_endless & (sheet.taken != sheet.played)
            slips += is_to_blame * (1 + costs.sum()) / visits
            continue
        own = visits if is_large else stakes.visits(reading.policy)[nodes]
        yield float((own * regrets[reading.actions]).sum()), reading
        visits, rounds = (visits + own) / 2, rounds - 1
        if not rounds:
            return


def _priced(sheet: Sheet, stakes: Floats) -> Indices:
    """In a large game: the positions nearest to a change of play, and those with most at stake."""
    if len(stakes) <= 2 * _MOST_PRICED:
        return np.arange(len(stakes))
    heaviest = np.argsort(-stakes, kind="stable")
    nearest = heaviest[np.argsort(sheet.depths[heaviest], kind="stable")]
    return np.union1d(heaviest[:_MOST_PRICED], nearest[:_MOST_PRICED])
