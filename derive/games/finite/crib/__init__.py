"""A strategy said briefly: a card of a few rows, and a map where two numbers decide."""

from derive.games.finite.crib.maps import map_of
from derive.games.finite.crib.sheet import Sheet, sheet_of
from derive.games.strategy.card import exact_card, short_rule

__all__ = ["Sheet", "exact_card", "map_of", "sheet_of", "short_rule"]
