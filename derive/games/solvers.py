"""The public functions, and the table that hands each game to its solver."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import cast

from derive import inputs
from derive.certified import Certified
from derive.errors import InputError
from derive.games.language import FileGame, read_rule, refuse_continuous
from derive.games.race_rules import RaceRules
from derive.games.rules import Game, Rule
from derive.games.solution import Score, Solution, compare
from derive.games.solved import Solved
from derive.inputs import quote

# By who plays the turn, and by its draws. Each is imported on first use, so a command starts soon.
_SOLVERS = {
    ("alone", "finite"): "finite.solver:FiniteSolver",
    ("seats", "finite"): "finite.solver:FiniteSolver",
    ("race", "finite"): "races.solver:RaceSolver",
    ("hidden", "finite"): "hidden.with_dice:DiceSolver",
    ("alone", "continuous"): "continuous.solver:ContinuousSolver",
    ("seats", "continuous"): "continuous.solver:ContinuousSolver",
    ("hidden", "continuous"): "hidden.with_laws:LawSolver",
}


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
    return Solution(solved_game(game, None, no_limits=no_limits))


def certify(game: Game, digits: int = 30, *, no_limits: bool = False) -> Solution[Certified]:
    """Like ``solve``, with numbers that are proved to ``digits`` places."""
    places = inputs.decimal_places(digits)
    return Solution(solved_game(game, places, try_exact=False, no_limits=no_limits))


def score(
    game: Game, rule: Rule | str | Mapping[str, str] | None = None, *, no_limits: bool = False
) -> Score:
    """What following ``rule`` is worth, and how much that loses against the best play.

    A rule maps a state to the name of an action. For a game file it may be a condition for
    stopping, such as ``"score >= 25"``, or a table of action = condition. The default is its own.
    """
    kind_of(game)
    chosen = read_rule(game, rule)
    best = solved_game(game, None, no_limits=no_limits)
    return cast(Score, compare(best, best.under(chosen)))


def solved_game(
    game: Game, digits: int | None, *, try_exact: bool = True, no_limits: bool = False
) -> Solved:
    """Exactly if that is tried and within the limits, and otherwise to ``digits`` places."""
    solver: type[Solved] = resolve_name(f"derive.games.{_solver_of(game)}")
    return solver(game, digits, try_exact=try_exact, no_limits=no_limits)


def kind_of(game: Game) -> str:
    """The package of its solver."""
    return _solver_of(game).partition(".")[0]


def _solver_of(game: Game) -> str:
    if not isinstance(game, Game):
        raise InputError("game", f"{quote(game)} is not a game. Use games.load or games.Game.")
    turn = game
    contest = "alone" if game.players == 1 else "seats"
    if isinstance(game.actions, RaceRules):
        turn = game.actions.turn
        contest = "race"
    elif isinstance(game, FileGame) and game.spec.hidden:
        contest = "hidden"
    draws = "finite"
    if isinstance(turn, FileGame) and turn.spec.law:
        draws = "continuous"
        if (contest, draws) not in _SOLVERS:
            refuse_continuous(turn.spec)
    return _SOLVERS[contest, draws]
