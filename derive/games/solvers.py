"""The public functions, which hand each game to the solver for its kind."""

from typing import Any, Literal, Protocol

from derive import inputs
from derive.certified import Certified
from derive.errors import InputError
from derive.games.language import FileGame
from derive.games.race_rules import RaceRules
from derive.games.rules import Game, Rule
from derive.games.solution import Score, Solution
from derive.inputs import quote

Kind = Literal["finite", "continuous", "race"]


class Solver(Protocol):
    """The face of a solver's package. It also has an ``Analysis``, for its chapter."""

    def solve(self, game: Game, digits: int | None, *, no_limits: bool) -> Solution[Any]:
        """Exactly, or to ``digits`` places if they are given."""

    def score(self, game: Game, rule: Rule | str | None, *, no_limits: bool) -> Score: ...


def solve(game: Game, *, no_limits: bool = False) -> Solution:
    """The best of all strategies with a finite expected number of moves, exactly and checked.

    >>> from derive import games
    >>> def actions(face):
    ...     roll = games.uniform(games.go(next_face) for next_face in range(1, 21))
    ...     if face is None:
    ...         return {"roll": roll}
    ...     return {"bank": games.end(face), "pay": games.go(None, reward=-1)}
    >>> games.solve(games.Game(None, actions)).value
    Fraction(91, 6)
    """
    return _solver(game).solve(game, None, no_limits=no_limits)


def certify(game: Game, digits: int = 30, *, no_limits: bool = False) -> Solution[Certified]:
    """Like ``solve``, with numbers that are proved to ``digits`` places."""
    return _solver(game).solve(game, inputs.decimal_places(digits), no_limits=no_limits)


def score(game: Game, rule: Rule | str | None = None, *, no_limits: bool = False) -> Score:
    """What following ``rule`` is worth, and how much that loses against the best play.

    A rule maps a state to the name of an action. For a game file it may be a condition for
    stopping, such as ``"score >= 25"``, and it defaults to the file's own.
    """
    return _solver(game).score(game, rule, no_limits=no_limits)


def kind_of(game: Game) -> Kind:
    if not isinstance(game, Game):
        raise InputError("game", f"{quote(game)} is not a game. Use games.load or games.Game.")
    if isinstance(game.actions, RaceRules):
        return "race"
    return "continuous" if isinstance(game, FileGame) and game.spec.law else "finite"


def _solver(game: Game) -> Solver:
    """Each is imported on first use, so that a command starts soon."""
    match kind_of(game):
        case "finite":
            from derive.games import finite

            return finite
        case "continuous":
            from derive.games import continuous

            return continuous
        case "race":
            from derive.games import races

            return races
