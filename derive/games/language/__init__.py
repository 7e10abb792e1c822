"""Game files: a few untrusted lines of TOML, and their meaning as the rules of a ``Game``."""

from derive.games.language.file import (
    FileGame,
    from_text,
    load,
    read_rule,
    spec_of,
    with_parameters,
)
from derive.games.language.play import Play, busts_at_once
from derive.games.language.position import DRAW, STOP, Memory, Position, memory, remembering
from derive.games.language.race import remembering_race, with_memory
from derive.games.language.spec import Law, Spec, Typed
from derive.games.language.tree import Call, Comparison, Constant, Formula, Name, Tree

__all__ = [
    "DRAW",
    "STOP",
    "Call",
    "Comparison",
    "Constant",
    "FileGame",
    "Formula",
    "Law",
    "Memory",
    "Name",
    "Play",
    "Position",
    "Spec",
    "Tree",
    "Typed",
    "busts_at_once",
    "from_text",
    "load",
    "memory",
    "read_rule",
    "remembering",
    "remembering_race",
    "spec_of",
    "with_memory",
    "with_parameters",
]
