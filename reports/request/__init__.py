"""What is asked for: the games, their parameters and the options."""

from reports.request.declared import DECLARED, GAME_OF, flag
from reports.request.options import Request, from_json, make

__all__ = ["DECLARED", "GAME_OF", "Request", "flag", "from_json", "make"]
