"""From any finite game to a graph that is ready to solve. Each step that shrinks it is checked."""

from dataclasses import dataclass, replace

from derive.games import check, language
from derive.games.allowance import Allowance
from derive.games.finite import endings, from_python, horizon, order, rivals, seats, turn
from derive.games.finite.stepping import Turn
from derive.games.graph import Graph
from derive.games.language import FileGame, Formula, Memory
from derive.games.rules import Game, Number, Rule
from derive.inputs import describe


@dataclass(frozen=True)
class Prepared:
    graph: Graph
    allowance: Allowance
    horizon: Number | None = None  # the score above which stopping is proved best
    has_dead_ends: bool = False


def prepare(game: Game, *, no_limits: bool, rule: Formula | Rule | None = None) -> Prepared:
    """With a ``rule``, the graph has only the actions that it chooses."""
    title = game.spec.place if isinstance(game, FileGame) else describe(game.title)
    allowance, ceiling = Allowance(title, no_limits=no_limits), None
    if isinstance(game, FileGame):
        if not (rule or game.minimize):
            ceiling = horizon.stopping_horizon(game.spec)
        graph = _unfold_file(game, ceiling, rule, allowance)
    else:
        assert not isinstance(rule, Formula)
        graph = order.arranged(from_python.unfold(game, allowance, rule))
    if game.players > 1:
        rivals.check_cycles(graph, game.players)
        if isinstance(game, FileGame):
            graph = seats.seat_players(graph, allowance)
    elif graph.discount == 1 and (dead := endings.dead_ends(graph)):
        check.confirm_dead_ends(graph, *dead)
        return Prepared(_signed(endings.avoiding(graph, dead), game), allowance, ceiling, True)
    return Prepared(_signed(graph, game), allowance, ceiling)


def _unfold_file(
    game: FileGame, ceiling: Number | None, rule: Formula | Rule | None, allowance: Allowance
) -> Graph:
    spec, condition = game.spec, rule if isinstance(rule, Formula) else None
    if ceiling is not None:
        check.confirm_horizon(spec, ceiling)

    seeks_most = not (rule or game.minimize or game.players > 1)

    def unfold(memory: Memory, rule: Formula | Rule | None) -> Graph:
        check.confirm_memory(spec, memory, condition)
        return order.arranged(turn.unfold(Turn(spec, memory, ceiling, rule, seeks_most), allowance))

    if callable(rule):
        return language.remembering(spec, rule, unfold)
    return unfold(language.memory(spec, condition), condition)


def _signed(graph: Graph, game: Game) -> Graph:
    """A player who wants a low result wants its negative to be high."""
    if not game.minimize:
        return graph
    return replace(graph, sign=-1, amounts=replace(graph.amounts, tops=-graph.amounts.tops))
