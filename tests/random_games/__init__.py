"""Hypothesis strategies for game files, and for games in Python."""

from tests.random_games.files import GAME_FILES, GameFile
from tests.random_games.python import PYTHON_GAMES, in_python

__all__ = ["GAME_FILES", "PYTHON_GAMES", "GameFile", "in_python"]
