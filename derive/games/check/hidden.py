"""The proof of a symmetric equilibrium with dice or cards, from the plain rules.

A strategy is claimed as a *flow*: how often each action is taken, on average. That gives the law of
its result, and so the *prize* w that each result wins against n others who play the same. The
*regret* e is what a best reply gains on the strategy itself. Values that no action beats bound it
for all replies, since a state that was not explored counts as a sure win.

If e = 0, the strategy is an equilibrium. Otherwise there must be three or more players. By the
theorem in docs/guarantees.md, the distribution functions F of this law and G of any symmetric
equilibrium have |F - G|^3 F^(n-2) <= 6e, and their prizes differ by at most d = n (6e)^(1/3).

So no equilibrium takes an action that loses by more than 2d. If the others, the *usable* ones, stay
among the explored states, then an equilibrium of that finite game is one of the whole game, so one
exists. Its flow is ours plus a sum of *detours*. Where our own actions can make every change of the
law that those can, they can match its law exactly, and inverting that change encloses their flow.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat

from derive.certified import Enclosure, Unbounded
from derive.errors import ProofError
from derive.games.check.endings import leading_to
from derive.games.language import FileSpec, Play
from derive.games.rules import ActionName, Draw, Effect, Ending, Number, State

Result = Number | None  # None is a bust
Flow = dict[tuple[int, ActionName], fmpq]  # by the number of a state, and an action there

_ZERO = fmpq(0)


class Move(NamedTuple):
    """The weights with which an action leads to states, by their numbers, and to results."""

    goes: dict[int, int]
    ends: dict[Result, int]
    total: int


class Turn:
    """The plain rules of the states nearest the start. The first ``len(moves)`` are explored."""

    def __init__(self, play: Play, spec: FileSpec) -> None:
        self.play = play
        self.spec = spec
        self.states = [play.start]
        self.numbers = {play.start: 0}
        self.moves: list[dict[ActionName, Move]] = []
        self.outcomes = 0
        self._results: set[Number] = set()

    @property
    def is_whole(self) -> bool:
        return len(self.moves) == len(self.states)

    @property
    def results(self) -> list[Result]:
        """The worst first."""
        return [None, *sorted(self._results, reverse=self.spec.minimize)]

    @property
    def result_count(self) -> int:
        return len(self._results)

    def explore(self) -> None:
        """One more state."""
        offered = self.play(self.states[len(self.moves)])
        self.moves.append({name: self._move(effect) for name, effect in offered.items()})

    def _move(self, effect: Effect) -> Move:
        draw = effect if isinstance(effect, Draw) else Draw((effect,), (1,))
        assert draw.weights
        goes: dict[int, int] = defaultdict(int)
        ends: dict[Any, int] = defaultdict(int)
        for (target, reward), weight in zip(draw.outcomes, draw.weights, strict=True):
            if target is Ending.END:
                ends[reward] += weight
            elif reward:
                raise ProofError("a turn pays something before its result")
            elif target is Ending.BUST:
                ends[None] += weight
            else:
                goes[self._number(target)] += weight
        self._results |= ends.keys() - {None}
        self.outcomes += len(draw.outcomes)
        return Move(dict(goes), dict(ends), sum(draw.weights))

    def _number(self, state: State) -> int:
        if (number := self.numbers.setdefault(state, len(self.states))) == len(self.states):
            self.states.append(state)
        return number


class Proof:
    """Call ``confirm`` and then ``pin``. With ``bits``, the prizes are rounded to about so many."""

    def __init__(self, turn: Turn, flow: Flow, bits: int | None) -> None:
        if min(flow.values()) <= 0:
            raise ProofError("an action is taken with a chance that is not positive")
        self.turn = turn
        self.flow = flow
        self._results = turn.results
        self._up_to = self._left_by(flow, entering=1)
        self._error = _ZERO if bits is None else fmpq(turn.spec.players, 2**bits)
        self.prizes = self._prizes(bits)
        self.is_unique = False  # whether every symmetric equilibrium is proved to play like this
        self._flow_spread: Flow = {}
        self._law_spread = [_ZERO] * len(self._results)

    def confirm(self, values: Sequence[fmpq]) -> None:
        """They are claimed for the explored states, in a best reply to ``prizes``."""
        self._values = [*values, *[fmpq(1)] * (len(self.turn.states) - len(values))]
        self._worths = [
            {name: self._worth(move) for name, move in moves.items()} for moves in self.turn.moves
        ]
        pairs = zip(self._worths, values, strict=True)
        if any(max(worths.values()) > value for worths, value in pairs):
            raise ProofError("an action beats the value of its state")
        own = sum((chance * self.prizes[result] for result, chance in self._law.items()), _ZERO)
        self.regret = values[0] - own + 2 * self._error
        others = self.turn.spec.players - 1
        self._margin = others * _root_above(6 * self.regret, 3) + self._error

    def best(self, state: int) -> list[ActionName]:
        """The actions that may be best replies to the equilibrium."""
        least = self._values[state] - 2 * self._margin
        return [name for name, worth in self._worths[state].items() if worth >= least]

    def usable(self, roots: Iterable[int] = (0,)) -> dict[int, list[ActionName]] | None:
        """Those in every state that they lead to. None unless a reply attains all those values."""
        found = {}
        waiting = list(roots)
        while waiting:
            if (state := waiting.pop()) >= len(self.turn.moves):
                return None
            if state not in found:
                found[state] = self.best(state)
                waiting += (to for name in found[state] for to in self.turn.moves[state][name].goes)
        return found if self._is_attained(found) else None

    def pin(self, detours: Sequence[Flow] | None) -> None:
        """Enclose an equilibrium. One with no regret needs ``detours`` only to be proved unique."""
        usable = self.usable()
        has_many_laws = self.turn.spec.players == 2
        if usable is None or detours is None or (has_many_laws and (detours or self.regret)):
            if self.regret:
                raise ProofError("a strategy with a regret is not shown to be near an equilibrium")
            return
        self._confirm_span(detours, {(at, name) for at, names in usable.items() for name in names})
        own_first = sorted(detours, key=lambda detour: not detour.keys() <= self.flow.keys())
        changes = [self._left_by(detour, entering=0) for detour in own_first]
        needed = _independent(list(zip(*changes, strict=True)))
        self.is_unique = len(needed) == len(detours)
        if self.regret:
            self._spread([own_first[at] for at in needed], [changes[at] for at in needed])

    def chances(self, state: int) -> dict[ActionName, Enclosure]:
        """Those of the equilibrium's actions in a state that it comes to."""
        taken = [name for name in self.turn.moves[state] if (state, name) in self.flow]
        visits = sum((self.flow[state, name] for name in taken), _ZERO)
        spread = sum((self._flow_spread.get((state, name), 0) for name in taken), _ZERO)
        error = 2 * spread / (visits - spread) if taken[1:] else _ZERO
        return {name: _around(self.flow[state, name] / visits, error) for name in taken}

    def chance_of(self, result: Result) -> Enclosure:
        place = self._results.index(result)
        if not (chance := self._law[result]):
            return chance, chance
        return _around(chance, sum(self._law_spread[max(place - 1, 0) : place + 1], _ZERO))

    def prize(self, result: Result) -> Enclosure:
        return _around(self.prizes[result], self._margin)

    def settles(self, states: Iterable[int]) -> bool:
        """Whether the ``worths`` in these states hang on none that was not explored."""
        moves = (move for state in states for move in self.turn.moves[state].values())
        return self.usable(target for move in moves for target in move.goes) is not None

    def worths(self, state: int) -> dict[ActionName, Enclosure]:
        """Against the equilibrium."""
        return {name: _around(worth, self._margin) for name, worth in self._worths[state].items()}

    @cached_property
    def _law(self) -> dict[Result, fmpq]:
        steps = zip(self._results, [_ZERO, *self._up_to], self._up_to, strict=False)
        return {result: high - low for result, low, high in steps}

    def _left_by(self, flow: Flow, entering: int) -> list[fmpq]:
        """By result, how much of the flow ends on it or a worse one. It must be conserved."""
        balance: dict[int, fmpq] = defaultdict(fmpq, {0: fmpq(entering)})
        ended: dict[Result, fmpq] = defaultdict(fmpq)
        for (state, name), amount in flow.items():
            goes, ends, total = self.turn.moves[state][name]
            balance[state] -= amount
            share = amount / total
            for target, weight in goes.items():
                balance[target] += share * weight
            for result, weight in ends.items():
                ended[result] += share * weight
        if any(balance.values()):
            raise ProofError("a state is not left as often as it is reached")
        so_far = _ZERO
        return [so_far := so_far + ended[result] for result in self._results]

    def _prizes(self, bits: int | None) -> dict[Result, fmpq]:
        """A tie among k players pays 1/k, which sums to the slope of a chord of F^N / N."""
        players = self.turn.spec.players
        up_to = self._up_to
        if bits is not None:
            up_to = [fmpq((chance * 2**bits).floor(), 2**bits) for chance in up_to]
        prizes = {}
        for result, low, high in zip(self._results, [_ZERO, *up_to], up_to, strict=False):
            if low == high:
                prizes[result] = high ** (players - 1)
            else:
                prizes[result] = (high**players - low**players) / (players * (high - low))
        if self.turn.spec.all_bust == "nobody":
            prizes[None] = _ZERO
        if bits is None:
            return prizes
        return {result: fmpq((x * 2**bits).floor(), 2**bits) for result, x in prizes.items()}

    def _worth(self, move: Move) -> fmpq:
        later = sum((weight * self._values[target] for target, weight in move.goes.items()), _ZERO)
        now = sum((weight * self.prizes[result] for result, weight in move.ends.items()), _ZERO)
        return (now + later) / move.total

    def _is_attained(self, usable: dict[int, list[ActionName]]) -> bool:
        """Whether each of these states can reach an ending by actions that lose nothing."""
        sources = defaultdict(list)
        ending = []
        for state, names in usable.items():
            worths = self._worths[state]
            for name in (name for name in names if worths[name] == self._values[state]):
                goes, ends, _ = self.turn.moves[state][name]
                ending += [state] if ends else []
                for target in goes:
                    sources[target].append(state)
        return len(leading_to(ending, sources)) == len(usable)

    def _confirm_span(self, detours: Sequence[Flow], usable: set[tuple[int, ActionName]]) -> None:
        """They are independent, and as many as the usable actions outnumber their states."""
        uses = Counter(move for detour in detours for move in detour)
        are_independent = all(
            any(amount and uses[move] == 1 for move, amount in detour.items()) for detour in detours
        )
        is_whole = len(detours) == len(usable) - len({state for state, _ in usable})
        if not (are_independent and is_whole and uses.keys() <= usable):
            raise ProofError("the detours do not span the plays that an equilibrium could be")
        if not self.flow.keys() <= usable:
            raise Unbounded("an action is taken that no equilibrium takes")

    def _spread(self, detours: list[Flow], changes: list[list[fmpq]]) -> None:
        """Bound how far along each detour the equilibrium lies."""
        if not all(detour.keys() <= self.flow.keys() for detour in detours):
            raise Unbounded("an action that is never taken may be needed")
        rows = _independent(changes)
        inverse = fmpq_mat([[change[row] for change in changes] for row in rows]).inv()
        power = self.turn.spec.players - 3
        gaps = [_root_above(6 * self.regret / self._up_to[row] ** power, 3) for row in rows]
        for detour, change, weights in zip(detours, changes, inverse.tolist(), strict=True):
            length = sum((abs(x) * gap for x, gap in zip(weights, gaps, strict=True)), _ZERO)
            length = _root_above(length, 1)
            for move, amount in detour.items():
                self._flow_spread[move] = self._flow_spread.get(move, _ZERO) + length * abs(amount)
            for place, amount in enumerate(change):
                self._law_spread[place] += length * abs(amount)
        if any(spread >= self.flow[move] for move, spread in self._flow_spread.items()):
            raise Unbounded("the chance of an action cannot be told from 0")


def _independent(rows: Sequence[Sequence[fmpq]]) -> list[int]:
    """The first columns that span them all."""
    if not rows:
        return []
    reduced, rank = fmpq_mat(list(map(list, rows))).rref()
    return [next(at for at, entry in enumerate(row) if entry) for row in reduced.tolist()[:rank]]


def _root_above(number: fmpq, order: int) -> fmpq:
    """A power of two that is at least this root, or 0 for 0."""
    if not number:
        return number
    above = number.p.bit_length() - number.q.bit_length() + 1
    return fmpq(2) ** -(-above // order)


def _around(middle: fmpq, error: fmpq) -> Enclosure:
    """Doubling the error puts the value strictly inside."""
    return middle - 2 * error, middle + 2 * error
