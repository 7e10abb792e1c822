"""Solving a game, component by component from its endings back to its start."""

from fractions import Fraction

from derive.errors import InputError
from derive.exact import to_fmpq, to_fraction
from derive.games.checkers import finite as checker
from derive.games.finite.allowance import Budget
from derive.games.finite.cycles import best_of, iterate, unstick, worth
from derive.games.finite.graph import Graph, Value, components, unfold
from derive.games.finite.shares import nothing
from derive.games.rules import Game, Rule
from derive.games.solution import Score, Solution
from derive.inputs import quote

_HINT_FROM = 300  # nodes in one component; for fewer, importing SciPy takes longer than it saves


def solve(game: Game) -> Solution:
    """The best of all strategies under which play is sure to end, confirmed by the checker.

    >>> from derive import games
    >>> def actions(face):
    ...     roll = games.uniform(games.go(next_face) for next_face in range(1, 21))
    ...     if face is None:
    ...         return {"roll": roll}
    ...     return {"bank": games.end(face), "pay": games.go(None, reward=-1)}
    >>> games.solve(games.Game(None, actions)).value
    Fraction(91, 6)
    """
    graph = unfold(_checked(game)._finite())
    size, budget = len(graph.moves), Budget(graph.title)
    order = list(components(size, graph.successors))
    policy = _first_policy(graph, [nodes for nodes, cyclic in order if cyclic])
    values: list[Value] = [nothing(graph.players)] * (size + 2)
    for nodes, cyclic in order:
        if cyclic:
            local = {node: policy[node] for node in nodes}
            unstick(graph, local)  # a suggestion from floats is not trusted to end
            iterate(graph, local, values, budget)
            for node, index in local.items():
                policy[node] = index
        else:
            (node,) = nodes
            policy[node], values[node] = _choose(graph, node, values, budget)
    checker.confirm(graph, values, policy)
    return Solution(graph, values, policy)


def score(game: Game, rule: Rule | str | None = None) -> Score:
    """What following ``rule`` is worth, and how much that loses against the best play.

    A rule maps a state to the name of an action. For a game file it may be a condition for
    stopping, such as ``"score >= 25"``, and it defaults to the file's own.
    """
    value = rule_value(game, rule)
    return Score(value, loss(value, solve(game).value))


def rule_value(game: Game, rule: Rule | str | None) -> Fraction:
    if _checked(game).players > 1:
        raise InputError("rule", "only a game for one player can score a rule.")
    try:
        return solve(game._following(rule)).value
    except InputError as error:
        if error.place.endswith("rule"):
            raise
        raise type(error)(error.place, f"under the rule, {error.problem}") from None


def loss(value: Fraction, best: Fraction) -> Fraction:
    return to_fraction(abs(to_fmpq(best) - to_fmpq(value)))


def _checked(game: Game) -> Game:
    if not isinstance(game, Game):
        raise InputError("game", f"{quote(game)} is not a game. Use games.load or games.Game.")
    return game


def _first_policy(graph: Graph, cycles: list[list[int]]) -> list[int]:
    """A policy to start from, once it is known that every cycle can be solved."""
    on_cycles = [node for nodes in cycles for node in nodes]
    if not on_cycles:
        return [0] * len(graph.moves)
    if graph.players > 1:
        raise InputError(
            graph.title,
            f"play can return to {graph.name_one_of(on_cycles)}, and with several players no "
            "state may repeat. Limit the number of draws.",
        )
    ending = dict.fromkeys(range(len(graph.moves)), 0)
    if endless := set(unstick(graph, ending)):
        state = graph.name_one_of([node for node in on_cycles if node in endless])
        raise InputError(
            graph.title, f"play cannot end once it reaches {state}. Add a way to stop."
        )
    policy = list(ending.values())
    is_small = max(map(len, cycles)) < _HINT_FROM and len(on_cycles) < 30 * _HINT_FROM
    if is_small or all(len(moves) == 1 for moves in graph.moves):
        return policy
    from derive.games.finite import floats as hint

    return hint.suggest(graph, policy)


def _choose(graph: Graph, node: int, values: list[Value], budget: Budget) -> tuple[int, Value]:
    worths, operations = [], 1
    for move in graph.moves[node]:
        worths.append(worth(move, values))
        operations += len(move.targets)
    index = best_of(graph, node, worths)[0] if len(worths) > 1 else 0
    budget.spend(operations * graph.players, max([worth.height_bits() for worth in worths]))
    return index, worths[index]
