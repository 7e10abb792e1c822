"""What is asked for: the games, their parameters and the options."""

from reports.request.options import DEFAULTS, GAME_OF_OPTION, Request, flag, from_json, make

__all__ = ["DEFAULTS", "GAME_OF_OPTION", "Request", "flag", "from_json", "make"]
