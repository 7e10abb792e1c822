"""The plain rules of a race: one turn, repeated until somebody has banked the target."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any, NamedTuple

from derive import inputs
from derive.errors import InputError
from derive.games.rules import (
    ActionName,
    Draw,
    Effect,
    Ending,
    Game,
    Number,
    Outcome,
    State,
    unfit_offer,
)
from derive.inputs import describe, listing, quote

ENDINGS = ("first", "round")
TIES = ("split", "earlier", "later")


class RacePosition(NamedTuple):
    """A state of a race, as the player whose turn it is sees it."""

    banked: int
    opponent: int  # what the other player has banked, and 0 for a lone player
    turn: State  # the state of the one-turn game
    seat: int = 1
    collected: Number = 0  # the rewards of this turn so far, if it pays any before it ends

    def __str__(self) -> str:
        return f"{describe(self.turn)}, with {self.banked} banked against {self.opponent}"


@dataclass(frozen=True)
class RaceRules:
    """Call it with a position for that position's actions."""

    turn: Game
    target: int
    players: int
    place: str  # what errors call the game
    ending: str = "first"
    ties: str = "split"
    banks: tuple[int, ...] = (0, 0)  # at the start, by seat

    def __post_init__(self) -> None:
        if self.players > 2:
            cause = "as a player who cannot win may choose who does"
            problem = f"a race for three or more has no one best play, {cause}. Use 1 or 2."
            raise InputError(f"{self.place}: players", problem)

        if max(self.banks) >= self.target:
            problem = f"each must be below the target of {describe(self.target)}."
            raise InputError(f"{self.place}: banks", problem)

    @property
    def start(self) -> RacePosition:
        return RacePosition(self.banks[0], self.banks[1], self.turn.start)

    @property
    def tie_share(self) -> Number:
        """The second seat's part of the win, if a finished round leaves the banks level."""
        return Fraction(1, 2) if self.ties == "split" else int(self.ties == "later")

    def winning_total(self, seat: int, opponent: int) -> float:
        """That with which a player is sure to win by ending the turn."""
        if self.ending == "first":
            return self.target
        return math.inf if seat == 1 else max(self.target, opponent + (self.tie_share < 1))

    def __call__(self, position: RacePosition) -> dict[ActionName, Effect]:
        banked, opponent, state, seat, collected = position
        offered = self.offered(state, self.winning_total(seat, opponent) - banked - collected)
        return {
            name: leading(action, lambda outcome: self._after(position, outcome))
            for name, action in offered.items()
        }

    def offered(self, state: State, needed: Number | float) -> Mapping[ActionName, Effect]:
        """The turn's actions, except that a player who can end it with enough points does so."""
        offered = self.turn.actions(state)
        if not isinstance(offered, Mapping) or not offered:
            raise InputError(self.place, f"at {quote(state)}, {unfit_offer(offered)}")
        sure = {
            name: self.reward(state, action)
            for name, action in offered.items()
            if isinstance(action, Outcome) and isinstance(action.state, Ending)
        }
        if not sure or max(sure.values()) < needed:
            return offered
        winning = max(sure, key=sure.__getitem__)
        return {winning: offered[winning]}

    def reward(self, state: State, outcome: Outcome) -> Number:
        if isinstance(outcome.reward, tuple):
            problem = f"the reward is {quote(outcome.reward)}. A turn's reward is one amount."
            raise InputError(self.place, f"at {quote(state)}, {problem}")
        return outcome.reward

    def points(self, state: State, result: Number) -> int:
        """The result of a turn that ends in ``state``, which must be fit to bank."""
        ends = f"at {quote(state)}, a turn can end with {quote(result)} points"
        if result < 0:
            problem = "and turns that lose banked points are not supported. Pay 0 or more."
            raise InputError(self.place, f"{ends}, {problem}")
        if result.denominator > 1:
            problem = "but a race needs whole points. Scale the points and the target up."
            raise InputError(self.place, f"{ends}, {problem}")
        return int(result)

    def _after(self, position: RacePosition, outcome: Outcome) -> Outcome:
        banked, opponent, state, seat, collected = position
        collected += self.reward(state, outcome)
        if not isinstance(outcome.state, Ending):
            return Outcome(RacePosition(banked, opponent, outcome.state, seat, collected), 0)
        banked += self.points(state, collected)
        if self.players == 1:
            is_over = banked >= self.target
            return Outcome(Ending.END if is_over else RacePosition(banked, 0, self.turn.start), 1)
        if max(banked, opponent) < self.target or (self.ending, seat) == ("round", 1):
            return Outcome(RacePosition(opponent, banked, self.turn.start, 3 - seat), 0)
        own = self.tie_share if banked == opponent else int(banked > opponent)
        return Outcome(Ending.END, (own, 1 - own) if seat == 1 else (1 - own, own))


def rules_of(race: Game) -> RaceRules:
    assert isinstance(race.actions, RaceRules)
    return race.actions


def leading(action: Any, change: Callable[[Outcome], Outcome]) -> Any:
    """The action with each outcome changed. What is ill-formed is left for a solver to name."""
    if isinstance(action, Draw):
        outcomes = tuple([leading(outcome, change) for outcome in action.outcomes])
        return Draw(outcomes, action.weights, action.total, action.is_instant)
    return change(action) if isinstance(action, Outcome) else action


def read_banks(place: str, banks: object, players: int) -> tuple[int, ...]:
    """A lone player's opponent has 0."""
    if isinstance(banks, str) or not isinstance(banks, Sequence) or not players <= len(banks) <= 2:
        raise InputError(place, f"must list each seat's points, as in [0, 3], not {quote(banks)}.")
    first, second, *_ = (*(inputs.integer(place, bank, least=0) for bank in banks), 0)
    return first, second if players > 1 else 0


def race(
    turn: Game,
    target: int = 100,
    *,
    players: int = 2,
    ending: str = "first",
    ties: str = "split",
    banks: Sequence[int] = (0, 0),
) -> Game:
    """The race in which each result of ``turn`` is banked, and the first to ``target`` wins.

    Two players alternate, and each wants to win. A lone player wants the fewest turns. With
    ``ending="round"``, both get as many turns, and the higher bank wins.

    >>> from derive import games
    >>> def piglet(heads):
    ...     flip = games.uniform([games.go(heads + 1), games.bust()])
    ...     return {"hold": games.end(heads), "flip": flip} if heads else {"flip": flip}
    >>> games.solve(games.race(games.Game(0, piglet), target=2)).value
    Fraction(4, 7)
    """
    if not isinstance(turn, Game):
        raise InputError("turn", f"{quote(turn)} is not a game. Use games.load or games.Game.")
    if isinstance(turn.actions, RaceRules):
        raise InputError("turn", "this game is a race already. Give the game of one turn.")
    if turn.players > 1 or turn.minimize or turn.discount != 1:
        problem = "must be a game for one player who wants a high result, with no discount."
        raise InputError("turn", problem)
    target = inputs.integer("target", target, least=1)
    players = inputs.integer("players", players, least=1)
    for name, word, known in ("ending", ending, ENDINGS), ("ties", ties, TIES):
        if word not in known:
            raise InputError(
                name, f"must be {listing(map(quote, known), 'or')}, not {quote(word)}."
            )
    if ending == "round" and players == 1:
        raise InputError("ending", "a lone player has no round to finish. Remove it.")
    if ending == "first" and ties != "split":
        raise InputError("ties", 'a race that ends at once has none. Use ending="round".')
    banks = read_banks("banks", banks, min(players, 2))
    rules = RaceRules(turn, target, players, describe(turn.title), ending, ties, banks)
    return Game(
        rules.start,
        rules,
        title=f"{turn.title}, to {describe(target)}",
        minimize=players == 1,
        players=players,
        turn=attrgetter("seat"),
        description=turn.description,
    )
