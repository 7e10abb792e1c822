"""The equilibrium among a few actions, exactly for two players and otherwise to many bits.

Take one pure play as the base. Every other play is its flow plus detours, of lengths x >= 0 that
leave the base's own actions a flow of 0 or more, and the law is linear in x. In an equilibrium, no
such change gains against the prizes. For two players those are linear too, so this is a linear
complementarity problem, and a monotone one by the theorem. For more, Newton's method solves one in
each step.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from derive import limits
from derive.algebra import complementarity
from derive.algebra.polynomials import magnitude, shorten, unit
from derive.certified import Unbounded
from derive.exact import to_fmpq, to_fraction
from derive.games.arrays import Flags
from derive.games.hidden.path import Floats, Point, Prizes
from derive.games.hidden.turn import Flow, Play, Turn

Exact = NDArray[Any]  # of fractions

_FLOAT_BITS = 48
_MOST_STEPS = 40
_NEGLIGIBLE = 1e-9


class Mixing:
    def __init__(self, turn: Turn, allowed: Flags) -> None:
        graph = turn.graph
        self.turn = turn
        self.allowed = allowed
        self.base = base = turn.pure(allowed)
        self.own = turn.flow(base, {graph.start: fmpq(1)})
        self.up_to = np.array(turn.up_to(self.own))
        self.others = turn.beside(base, turn.reached(allowed))
        turn.budget.check(limits.HIDDEN_TIES, len(self.others))
        self.detours = [turn.detour(base, action) for action in self.others]
        self.changes = np.array([turn.up_to(detour) for detour in self.detours])
        nodes = graph.action_nodes[self.others].tolist()
        self.replaced = list(dict.fromkeys(action for node in nodes for action in base[node]))
        self.uses = np.array([[d.get(a, fmpq(0)) for d in self.detours] for a in self.replaced])

    def plainest(self, flow: Floats) -> "Mixing":
        """With as few actions as give the law of this flow, where several mixes do."""
        if not self.others or fmpq_mat(self.changes.tolist()).rank() == len(self.others):
            return self
        from scipy.optimize import nnls

        count = len(self.replaced)
        actions = np.array([*self.others, *self.replaced])
        steps = _steps(self.changes).T
        fixed = np.block([[steps, np.zeros((len(steps), count))], [self.uses, -np.eye(count)]])
        fixed = fixed.astype(float) * flow[actions]
        fixed /= np.abs(fixed).max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
        shares, _ = nnls(fixed, fixed.sum(axis=1), maxiter=50 * len(actions))
        graph = self.turn.graph
        kept = self.allowed & ~graph.flags(actions[shares < _NEGLIGIBLE])
        is_left_bare = graph.counts(kept)[graph.action_nodes] == 0
        return Mixing(self.turn, np.where(is_left_bare, self.allowed, kept))

    def equilibrium(self, guess: Point, bits: int) -> tuple[Flow, bool]:
        """Its flow, and whether that was rounded."""
        turn = self.turn
        if not self.detours:
            return self.own, False
        if turn.plain.spec.players == 2:
            problem = self._linear(self.up_to, Prizes.against(self.up_to, turn.plain.spec))
            return self._flow(self._solved(*problem, range(len(self.detours))), fmpq(0)), False
        turn.budget.check(limits.HIDDEN_MIXES, len(self.detours))
        play = self._play(self._flow(self._by_newton(guess, bits), unit(bits - _FLOAT_BITS)))
        simple = _rounded(play, lambda chance: _simplest(chance, bits))
        is_rounded = any(
            magnitude(gap) > _FLOAT_BITS - bits
            for node, chances in play.items()
            for action, chance in chances.items()
            if (gap := chance - simple[node].get(action, 0))
        )
        if is_rounded:
            simple = _rounded(play, lambda chance: shorten(chance, bits)[0])
        return turn.flow(simple, {turn.graph.start: fmpq(1)}), is_rounded

    def _by_newton(self, guess: Point, bits: int) -> list[fmpq]:
        """Each step is held a little to the last, so that it has just one solution."""
        count = len(self.detours)
        near = _from_floats(guess.up_to)
        unknowns = np.append(_from_floats(guess.flow[self.others]), [fmpq(0)] * len(self.replaced))
        working = 2 * _FLOAT_BITS
        for _ in range(_MOST_STEPS):
            prizes = Prizes.against(near, self.turn.plain.spec)
            matrix, constants = self._linear(
                near, Prizes(*(_short(row, working) for row in prizes))
            )
            hold = unit(working)
            matrix[np.diag_indices(len(matrix))] += hold
            found = self._solved(
                matrix, constants - hold * unknowns, unknowns.nonzero()[0].tolist()
            )
            unknowns = _short(found, working)
            up_to = self.up_to + unknowns[:count] @ self.changes
            moved = max(abs(up_to - near))
            known = -magnitude(moved) if moved else bits
            if working == bits and 2 * known > bits + _FLOAT_BITS:
                return list(unknowns)
            working = min(max(4 * known, working), bits)
            near = _short(up_to, working)
        raise Unbounded("Newton's method does not settle")

    def _linear(self, near: Exact, prizes: Prizes) -> tuple[Exact, Exact]:
        """The problem if the prizes were linear from there: in the lengths, and then in a price for
        each replaced action."""
        steps = fmpq_mat(_steps(self.changes).tolist())
        amounts = prizes.amounts + prizes.change(self.up_to - near)
        columns = fmpq_mat([amounts.tolist(), *prizes.change(self.changes).tolist()]).transpose()
        losses = -np.array((steps * columns).tolist())
        zeros = np.full((len(self.replaced),) * 2, fmpq(0))
        matrix = np.block([[losses[:, 1:], -self.uses.T], [self.uses, zeros]])
        return matrix, np.append(losses[:, 0], [self.own.get(a, fmpq(0)) for a in self.replaced])

    def _solved(self, matrix: Exact, constants: Exact, likely: Iterable[int]) -> list[fmpq]:
        spend = self.turn.budget.spend
        found = complementarity.solve(fmpq_mat(matrix.tolist()), constants.tolist(), likely, spend)
        if found is None:
            raise Unbounded("no mix of these actions was found")
        return found

    def _flow(self, lengths: list[fmpq], noise: fmpq) -> Flow:
        flow = dict(self.own)
        for length, detour in zip(lengths, self.detours, strict=False):
            for action, amount in detour.items() if length else ():
                flow[action] = flow.get(action, 0) + length * amount
        return {action: amount for action, amount in flow.items() if amount > noise}

    def _play(self, flow: Flow) -> Play:
        taken: dict[int, Flow] = {}
        for action, amount in flow.items():
            taken.setdefault(self.turn.graph.action_nodes.item(action), {})[action] = amount
        shares = {
            node: {action: amount / sum(own.values()) for action, amount in own.items()}
            for node, own in taken.items()
        }
        return {**self.base, **shares}


def _from_floats(numbers: Floats) -> Exact:
    return np.array([fmpq(round(number * 2**_FLOAT_BITS), 2**_FLOAT_BITS) for number in numbers])


def _short(numbers: Iterable[fmpq], bits: int) -> Exact:
    return np.array([shorten(number, bits)[0] for number in numbers])


def _steps(up_to: Exact) -> Exact:
    return np.hstack([up_to[:, :1], np.diff(up_to)])


def _rounded(play: Play, rounding: Callable[[fmpq], fmpq]) -> Play:
    """The likeliest action of each node takes up the difference."""
    found = dict(play)
    for node, chances in play.items():
        if len(chances) > 1:
            *others, likeliest = sorted(chances, key=chances.__getitem__)
            kept = {action: x for action in others if (x := rounding(chances[action]))}
            found[node] = kept | {likeliest: 1 - sum(kept.values(), fmpq(0))}
    return found


def _simplest(chance: fmpq, bits: int) -> fmpq:
    """A fraction that only a rational chance would come very near to."""
    return to_fmpq(to_fraction(shorten(chance, bits)[0]).limit_denominator(2 ** (bits // 3)))
