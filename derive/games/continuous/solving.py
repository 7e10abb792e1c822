"""Solving a game with continuous draws to proved digits. It has no exact solver."""

from typing import Any, NoReturn

from derive.errors import InputError
from derive.games.continuous.results import Answer
from derive.games.continuous.solution import ContinuousSolution
from derive.games.language import spec_of
from derive.games.rules import Game, Rule
from derive.games.solution import Solution


def solve(game: Game, digits: int | None, *, no_limits: bool) -> Solution[Any]:
    if digits is None:
        _refuse(game, "Use games.certify, or report solve.")
    return ContinuousSolution(Answer(spec_of(game), digits, no_limits=no_limits))


def score(game: Game, rule: Rule | str | None, *, no_limits: bool) -> NoReturn:
    _refuse(game, "Put the rule in the file, and use reports.build, or report solve.")


def _refuse(game: Game, way_out: str) -> NoReturn:
    raise InputError(spec_of(game).place, f"continuous draws have no exact solver. {way_out}")
