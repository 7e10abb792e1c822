"""The plain meaning of a ``Program``: the actions in each state, with no horizon or shortcut.

Formulas read a scope. Besides their names it holds ``deck``, which counts the cards left or the
faces seen, and ``awaited``, the action whose draw is about to be made. A ``View`` turns scopes into
the states that callers see.
"""

import math
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple, Protocol

from derive.games.language.evaluate import Evaluator, Scope, as_number, evaluator
from derive.games.language.memory import Memory, updates
from derive.games.language.program import Action, Faces, Program
from derive.games.rules import Draw, Effect, Ending, Number, Outcome, State


class View(Protocol):
    has_seats: bool  # whether a state ends in its seat, the best result, and the leaders

    def state(self, scope: Scope) -> State:
        """The state, which holds no more of the scope than the memory keeps."""

    def scope(self, state: State) -> dict[str, Any]:
        """The scope, in which whatever is forgotten is as it was at the start."""


def first_scope(program: Program, memory: Memory) -> dict[str, Any]:
    deck = None
    if (faces := program.counted) and (faces.is_deck or memory.seen_cap):
        deck = faces.weights if faces.is_deck else (0,) * len(faces.values)
    draws = 0 if memory.draws_cap > 1 else 1
    own = {"draw": None, "seen": False, "draws": draws, "deck": deck, "awaited": program.opening}
    return {name: start for name, start, _ in program.variables} | program.fields | own


class Step(NamedTuple):
    """One way in which a move can go, before any amount is read."""

    place: int  # of the face
    weight: int
    before: Scope
    after: Scope
    ending: Ending | None


class _Readers(NamedTuple):
    """The evaluators of one action."""

    action: Action
    bars: list[Evaluator]
    updates: list[tuple[str, Evaluator]]
    reward: Evaluator
    bust: Evaluator | None
    end: Evaluator | None


class Play:
    """Call it with a state for that state's actions."""

    def __init__(self, program: Program, memory: Memory, view: View) -> None:
        self.program = program
        self.memory = memory
        self.view = view
        self._first = first_scope(program, memory)
        self._readers = {action.name: self._read(action) for action in program.actions}
        self._payoff = evaluator(program.payoff)
        self._bust_payoff = evaluator(program.bust_payoff)
        self.start = view.state(self._first)

    def __reduce__(self) -> tuple[Any, ...]:
        return Play, (self.program, self.memory, self.view)

    def __call__(self, state: State) -> dict[str, Effect]:
        scope = self.view.scope(state)
        return {name: self._effect(scope, name, None) for name in self._offered(scope)}

    def offered(self, state: State) -> list[str]:
        return self._offered(self.view.scope(state))

    def effect(self, state: State, name: str, most_faces: int | None = None) -> Effect:
        """A draw of more faces lists only some, evenly spaced, but keeps its whole total."""
        return self._effect(self.view.scope(state), name, most_faces)

    def payoff(self, state: State) -> Number:
        return as_number(self._payoff(self.view.scope(state)))

    def capped(self, state: State, cap: int) -> State:
        """The same state, but with the variable that grows at no more than ``cap``."""
        scope = self.view.scope(state)
        name = str(self.program.growing)
        return self.view.state(scope | {name: min(scope[name], cap)})

    def steps(self, scope: Scope, name: str) -> Iterator[Step]:
        """Those of an action that is made at once, even if states share its draw."""
        readers = self._readers[name]
        draws = self._draws(readers.action.faces, scope)[0] if readers.action.faces else None
        for place, weight, before in draws or [(0, 1, scope)]:
            yield Step(place, weight, before, *self._after(readers, before))

    def awaiting(self, scope: Scope, name: str) -> State | None:
        """The state that choosing this action leads to, if states share its draw."""
        if name not in self.memory.shared or scope["awaited"]:
            return None
        kept = {key: scope[key] for key in (*self.memory.shared[name], "draws", "deck")}
        return self.view.state(self._first | kept | {"awaited": name})

    def _read(self, action: Action) -> _Readers:
        wanted = updates(self.program, action, self.memory.kept)
        return _Readers(
            action,
            list(map(evaluator, action.bars)),
            [(name, evaluator(formula)) for name, formula in wanted.items()],
            evaluator(action.reward),
            evaluator(action.bust) if action.bust else None,
            evaluator(action.end) if action.end else None,
        )

    def _offered(self, scope: Scope) -> list[str]:
        if scope["awaited"]:
            return [scope["awaited"]]
        return [
            name
            for name, readers in self._readers.items()
            if not (readers.bars and any(bar(scope) for bar in readers.bars))
        ]

    def _effect(self, scope: dict[str, Any], name: str, most_faces: int | None) -> Effect:
        readers = self._readers[name]
        is_awaited = scope["awaited"] is not None
        faces = readers.action.faces
        if faces is None:
            return self._outcome(readers, scope, is_paid=True)
        if (awaiting := self.awaiting(scope, name)) is not None:
            return Outcome(awaiting, as_number(readers.reward(scope)))
        draws, total = self._draws(faces, scope, most_faces)
        outcomes = []
        weights = []
        for _, weight, before in draws:
            outcomes.append(self._outcome(readers, before, is_paid=not is_awaited))
            weights.append(weight)
        # An awaited draw is the opening, or its discount came with the choice of it.
        return Draw(tuple(outcomes), tuple(weights), total, is_instant=is_awaited)

    def _draws(
        self, source: Faces, scope: Scope, most_faces: int | None = None
    ) -> tuple[Iterator[tuple[int, int, Scope]], int]:
        """Each face's place and weight, and the scope once it is up. Then the whole weight."""
        count = scope["draws"] + (scope["draws"] < self.memory.draws_cap)
        counted = {**scope, **self.program.fields, "draws": count, "awaited": None}
        faces = source.at(counted)
        weights = scope["deck"] if faces.is_deck else faces.weights
        places = list(compress(range(len(weights)), weights))
        if most_faces:
            places = places[:: math.ceil(len(places) / most_faces)]
        deck = scope["deck"] if source is self.program.counted else None

        def drawn(place: int) -> tuple[int, int, Scope]:
            before = counted | {"draw": faces.values[place]}
            if faces.fields:
                before |= faces.fields_of(place)
            if deck:
                times = deck[place]
                before["seen"] = times < faces.weights[place] if faces.is_deck else times > 0
                times = times - 1 if faces.is_deck else min(times + 1, self.memory.seen_cap)
                before["deck"] = (*deck[:place], times, *deck[place + 1 :])
            return place, weights[place], before

        return map(drawn, places), sum(weights)

    def _after(self, readers: _Readers, before: Scope) -> tuple[Scope, Ending | None]:
        after = dict(before)
        for name, update in readers.updates:
            after[name] = as_number(update(before))
        if readers.bust and readers.bust(after):
            return after, Ending.BUST
        return after, Ending.END if readers.end and readers.end(after) else None

    def _outcome(self, readers: _Readers, before: Scope, *, is_paid: bool) -> Outcome:
        reward = as_number(readers.reward(before)) if is_paid else 0
        after, ending = self._after(readers, before)
        if ending is None:
            return Outcome(self.view.state(after), reward)
        payoff = self._payoff if ending is Ending.END else self._bust_payoff
        return Outcome(ending, as_number(reward + payoff(after)))
