"""The graph of one turn of a game file. Every action is built at once, from the reachable keys."""

import numpy as np

from derive.games.allowance import Allowance
from derive.games.arrays import Indices, Integers, members, offsets
from derive.games.finite.positions import Positions
from derive.games.finite.reaching import reachable
from derive.games.finite.stepping import Draws, Stepping, Turn
from derive.games.graph import BUST, END, UNPAID, Graph, Ratios
from derive.games.language import DRAW, STOP, Spec
from derive.games.language.evaluate import as_number
from derive.games.rules import Number


def unfold(turn: Turn, allowance: Allowance) -> Graph:
    rules = Stepping(turn, allowance.advising(_advice(turn.spec)))
    spec, packing, keys = turn.spec, rules.packing, reachable(rules)
    waits = packing.unpack(keys).phase % 2 == 1
    draws = waits.copy()
    draws[~waits] = ~rules.forced(keys[~waits])
    stops = ~draws if turn.rule else ~waits
    first_action = offsets(stops.astype(np.intp) + draws)
    stop_actions, last_actions = first_action[:-1][stops], first_action[1:] - 1
    # Where the latest draw is the score, drawing again only leads on to a shared draw.
    is_random = waits if spec.is_latest else draws
    leads_on, paid_draws = draws & ~is_random, last_actions[draws & ~waits]

    made = rules.draw(keys[is_random])
    first_outcome, places, weights = _merge_busts(made, first_action[-1], last_actions[is_random])
    targets, rewards = np.full(len(weights), END), np.full(len(weights), UNPAID)
    goes_on, ends = ~(made.busts | made.is_last), made.is_last & ~made.busts
    targets[places[made.busts]] = BUST
    targets[places[goes_on]] = np.searchsorted(keys, made.keys[goes_on])
    awaited = np.searchsorted(keys, rules.awaiting(keys[leads_on]))
    targets[first_outcome[last_actions[leads_on]]] = awaited

    if spec.cost:
        rewards[members(first_outcome, paid_draws)[0]] = 0
    payoffs, rows = rules.formulas.evaluate(spec.payoff, packing.unpack(keys[stops]))
    rewards[first_outcome[stop_actions]] = 1 + rows
    amounts: list[Number] = [-spec.cost, *payoffs]
    payoffs, rows = rules.formulas.evaluate(spec.payoff, packing.unpack(made.keys[ends]))
    rewards[places[ends]] = len(amounts) + rows
    amounts += [as_number(spec.discount * payoff - spec.cost) for payoff in payoffs]

    is_stop, is_draw, is_discounted = np.zeros((3, first_action[-1]), bool)
    is_stop[stop_actions] = is_draw[last_actions[is_random]] = is_discounted[paid_draws] = True
    return Graph(
        allowance.title,
        Positions(packing, keys),
        np.arange(len(keys)),
        first_action,
        np.array([DRAW, STOP], object)[is_stop.astype(np.intp)],
        is_draw,
        is_discounted,
        first_outcome,
        targets % (len(keys) + 2),
        weights,
        rewards,
        Ratios.of(amounts, 1),
        start=int(np.searchsorted(keys, packing.start)),
        discount=spec.discount,
    )


def _merge_busts(made: Draws, actions: int, drawing: Indices) -> tuple[Indices, Indices, Integers]:
    """Each action's first outcome, the place of each outcome of ``made``, and all the weights.

    ``drawing`` lists the actions that ``made`` belongs to. The others have one outcome. The busts
    of a draw all become its last outcome.
    """
    survivors = np.bincount(made.sources[~made.busts], minlength=len(drawing))
    counts = np.ones(actions, np.intp)
    counts[drawing] = survivors + (np.bincount(made.sources, minlength=len(drawing)) > survivors)
    first_outcome = offsets(counts)
    earlier = np.cumsum(~made.busts) - 1 - offsets(survivors)[made.sources]
    places = first_outcome[drawing][made.sources] + np.where(
        made.busts, survivors[made.sources], earlier
    )
    weights = np.ones(first_outcome[-1], made.weights.dtype)
    weights[places] = np.where(made.busts, 0, made.weights)
    np.add.at(weights, places[made.busts], made.weights[made.busts])
    return first_outcome, places, weights


def _advice(spec: Spec) -> str:
    if spec.is_deck:
        return "Set a low max_draws, or use fewer kinds of card."
    if spec.max_draws:
        return "Lower max_draws, or use fewer faces."
    return "End the turn sooner, or use fewer faces."
