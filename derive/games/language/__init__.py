"""Game files: a few untrusted lines of TOML, and the ``Program`` that they mean."""

from derive.games.language.classic import DRAW, STOP
from derive.games.language.evaluate import evaluator
from derive.games.language.file import (
    FileGame,
    busts_at_once,
    from_text,
    load,
    program_of,
    read_rule,
    refuse_continuous,
    spec_of,
    under_rule,
    with_parameters,
    with_play,
    with_scores_seen,
)
from derive.games.language.memory import Memory, updates
from derive.games.language.play import Play, Step, View, first_scope
from derive.games.language.position import Position, Seats, play_of, remembering
from derive.games.language.program import (
    ALWAYS,
    NOTHING,
    ONE,
    Action,
    Face,
    Faces,
    Program,
    RuleTable,
    Variable,
)
from derive.games.language.spec import ActionsSpec, FileSpec, Law, ListedAction, Spec, Typed
from derive.games.language.tree import Call, Comparison, Constant, Formula, Name, Tree, walk

__all__ = [
    "ALWAYS",
    "DRAW",
    "NOTHING",
    "ONE",
    "STOP",
    "Action",
    "ActionsSpec",
    "Call",
    "Comparison",
    "Constant",
    "Face",
    "Faces",
    "FileGame",
    "FileSpec",
    "Formula",
    "Law",
    "ListedAction",
    "Memory",
    "Name",
    "Play",
    "Position",
    "Program",
    "RuleTable",
    "Seats",
    "Spec",
    "Step",
    "Tree",
    "Typed",
    "Variable",
    "View",
    "busts_at_once",
    "evaluator",
    "first_scope",
    "from_text",
    "load",
    "play_of",
    "program_of",
    "read_rule",
    "refuse_continuous",
    "remembering",
    "spec_of",
    "under_rule",
    "updates",
    "walk",
    "with_parameters",
    "with_play",
    "with_scores_seen",
]
