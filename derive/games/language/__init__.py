"""Game files: a few untrusted lines of TOML, and the ``Program`` that they mean."""

from derive.games.language.classic import DRAW, STOP, busts_at_once, grows, program_of
from derive.games.language.file import (
    FileGame,
    from_text,
    load,
    read_rule,
    refuse_continuous,
    spec_of,
    under_rule,
    with_parameters,
    with_play,
)
from derive.games.language.memory import Memory, updates
from derive.games.language.play import Play, View, first_scope
from derive.games.language.position import Position, Seats, play_of, remembering
from derive.games.language.program import ALWAYS, NOTHING, ONE, Action, Faces, Program, Variable
from derive.games.language.spec import Law, Spec, Typed
from derive.games.language.tree import Call, Comparison, Constant, Formula, Name, Tree

__all__ = [
    "ALWAYS",
    "DRAW",
    "NOTHING",
    "ONE",
    "STOP",
    "Action",
    "Call",
    "Comparison",
    "Constant",
    "Faces",
    "FileGame",
    "Formula",
    "Law",
    "Memory",
    "Name",
    "Play",
    "Position",
    "Program",
    "Seats",
    "Spec",
    "Tree",
    "Typed",
    "Variable",
    "View",
    "busts_at_once",
    "first_scope",
    "from_text",
    "grows",
    "load",
    "play_of",
    "program_of",
    "read_rule",
    "refuse_continuous",
    "remembering",
    "spec_of",
    "under_rule",
    "updates",
    "with_parameters",
    "with_play",
]
