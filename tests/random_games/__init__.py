"""Hypothesis strategies for game files, and for games in Python."""

from tests.random_games.files import GAME_FILES, GameFile
from tests.random_games.python import PYTHON_GAMES, in_python
from tests.random_games.wide import WIDE_FILES

__all__ = ["GAME_FILES", "PYTHON_GAMES", "WIDE_FILES", "GameFile", "in_python"]
