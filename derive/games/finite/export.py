"""A game for one player as a model for the Storm model checker, in its DRN format.

Storm's highest reward is infinite wherever play can go on for ever, so the model asks for a lowest.
Let e be an action's chance of ending, r its mean reward, and M the largest r/e. The action is given
the reward M e - r. Every play that ends collects M in all, so the value is M less the answer.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from derive.exact import to_fmpq
from derive.games.arrays import Indices
from derive.games.finite.model import Model, model_of
from derive.games.finite.solver import FiniteSolver
from derive.games.graph import NO_STATE, Graph, States
from derive.games.language import FileGame
from derive.games.rules import Game
from derive.games.strategy import as_text
from derive.inputs import describe, one_line

QUERY = 'Rmin=? [F "done"]'


class _Action(NamedTuple):
    chances: dict[int, fmpq]  # by target; the last node is the end
    reward: fmpq


def drn(game: Game, *, no_limits: bool = False) -> Iterator[str]:
    """Its lines. Whatever is refused is refused before the first."""
    model = model_of(game, no_limits=no_limits)
    if model.rules.cap is not None:  # only the best play shows whether a cap is high enough
        cap = FiniteSolver(game, 1, try_exact=False, no_limits=no_limits).cap
        model = model_of(game, no_limits=no_limits, least_cap=cap or 0)
    graph = model.choices.stored(model.budget.advising("A model lists every outcome."))
    actions = (_action(graph, action) for action in range(len(graph.kinds)))
    ratios = (reward / chances[graph.size] for chances, reward in actions if graph.size in chances)
    return _lines(game, model, graph, max(ratios))


def _action(graph: Graph, action: int) -> _Action:
    """A discount is a chance of ending with nothing more."""
    chances: dict[int, fmpq] = defaultdict(fmpq)
    reward = fmpq(0)
    for target, chance, paid, fade in graph.outcomes(action):
        reward += chance * paid * graph.sign
        goes_on = chance * to_fmpq(fade) if target < graph.size else 0
        if goes_on:
            chances[target] += goes_on
        if goes_on != chance:
            chances[graph.size] += chance - goes_on
    return _Action(dict(sorted(chances.items())), reward)


def _lines(game: Game, model: Model, graph: Graph, constant: fmpq) -> Iterator[str]:
    yield from (f"// {line}" for line in _comments(game, model, constant))
    yield from ("@type: MDP", "@value_type: rational", "@parameters", "", "@reward_models", "loss")
    yield from ("@nr_states", str(graph.size + 1))
    yield from ("@nr_choices", str(len(graph.kinds) + 1), "@model")
    has_state = graph.origins != NO_STATE
    states = _in_words(game, graph.states, graph.origins[has_state])
    for node, is_named in enumerate(has_state.tolist()):
        names = ", ".join(describe(graph.name(action)) for action in graph.actions(node))
        state = next(states) if is_named else "a shared draw"
        yield one_line(f"// {state}: {names}")
        yield f"state {node}{' init' * (node == graph.start)}"
        for place, action in enumerate(graph.actions(node)):
            chances, reward = _action(graph, action)
            yield f"\taction {place} [{constant * chances.get(graph.size, 0) - reward}]"
            yield from (f"\t\t{target} : {chance}" for target, chance in chances.items())
    # This reward is never counted, but Storm refuses a model in which all are 0.
    yield from (f"state {graph.size} done", "\taction 0 [1]", f"\t\t{graph.size} : 1")


def _in_words(game: Game, positions: States, origins: Indices) -> Iterator[str]:
    states = positions.representatives(origins)
    if not isinstance(game, FileGame):
        return map(as_text, states)
    fields = positions.fields(states)
    return (
        ", ".join(f"{name} = {as_text(getattr(state, name))}" for name in fields)
        for state in states
    )


def _comments(game: Game, model: Model, constant: fmpq) -> Iterator[str]:
    rules = model.rules
    yield one_line(game.title)
    yield f"Query: {QUERY}"
    yield f"Constant: {constant}"
    yield "Value: answer - constant" if game.minimize else "Value: constant - answer"
    yield "Use Storm's exact mode. Its default floats can be wrong from the sixth digit."
    yield "An action's reward is the constant times its chance of ending, less its mean gain."
    if model.choices.discount != 1:
        yield f"The discount, {model.choices.discount}, is a chance of ending with nothing more."
    if isinstance(game, FileGame) and game.program.growing:
        score = one_line(game.program.label(game.program.growing))
        if rules.horizon is not None:
            yield f"Assumed: stopping is best where {score} is above {rules.horizon}."
        if rules.cap is not None:
            yield f"Assumed: {score} can be held at {rules.cap}, with any more paid at once."
    if rules.has_dead_ends:
        yield "Assumed: no action is taken that risks a state from which play cannot end."
    yield "Storm confirms the solving. It cannot confirm that these states match the rules."
