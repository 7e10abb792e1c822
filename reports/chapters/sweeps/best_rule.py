"""The best of the rules that a sweep has tried."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.certified import bounds
from derive.decimals import Places
from derive.games.rules import Number
from derive.inputs import listing
from reports.chapters.sweeps.rows import Row
from reports.chapters.sweeps.tables import in_words
from reports.request.settings import Setting
from reports.typesetting import terminal

_MOST_NAMED = 4


class BestRule(NamedTuple):
    game: Setting  # the swept parameters that change the game itself
    rows: list[Row]  # several if they tie, or are too close to call
    tried: int

    @property
    def is_decided(self) -> bool:
        losses = [row.values["rule_loss"] for row in self.rows]
        return len(losses) == 1 or all(low == high for low, high in map(bounds, losses))

    def sentence(self, places: Places, whole_in: str = "") -> str:
        names = [
            in_words({name: value for name, value in row.setting.items() if name not in self.game})
            for row in self.rows[:_MOST_NAMED]
        ]
        if len(self.rows[0].setting) - len(self.game) > 1:
            names = [f"({name})" for name in names]
        if left := len(self.rows) - len(names):
            names.append(f"{left:,} more")
        opening = f"At {in_words(self.game)}, the" if self.game else "The"
        opening += f" best rule of the {self.tried:,} scored"
        loss = self.rows[0].values["rule_loss"]
        loses = terminal.amount(loss, places, whole_in) if any(bounds(loss)) else "nothing"
        if not self.is_decided:
            verdict = f"is too close to call among {listing(names)}"
            return f"{opening} {verdict}. The first loses {loses}."
        if len(names) > 1:
            return f"{opening} is a tie between {listing(names)}. Each loses {loses}."
        return f"{opening} has {names[0]}. It loses {loses}."


def find(rows: Sequence[Row], rule_only: frozenset[str]) -> list[BestRule]:
    """For each game that the sweep holds, the rules that nothing is proved to beat."""
    by_game: dict[tuple[tuple[str, Number], ...], list[Row]] = {}
    for row in rows:
        if "rule_loss" in row.values:
            game = tuple(pair for pair in row.setting.items() if pair[0] not in rule_only)
            by_game.setdefault(game, []).append(row)
    found = []
    for game, rivals in by_game.items():
        least = min(bounds(row.values["rule_loss"])[1] for row in rivals)
        best = [row for row in rivals if bounds(row.values["rule_loss"])[0] <= least]
        found.append(BestRule(dict(game), best, len(rivals)))
    return found
