"""The plain meaning of a ``Program``: the actions in each state, with no horizon or shortcut.

Formulas read a scope. Besides their names it holds ``deck``, which counts the cards left or the
faces seen, and ``awaited``, the action whose draw is about to be made. A ``View`` turns scopes into
the states that callers see.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple, Protocol

from derive.games.language.evaluate import Evaluator, Scope, as_number, evaluator
from derive.games.language.memory import Memory, updates
from derive.games.language.program import Action, Faces, Program
from derive.games.rules import Draw, Effect, Ending, Number, Outcome, State


class View(Protocol):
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
    return dict(program.variables) | own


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
        if name in self.memory.shared and not is_awaited:
            kept = {key: scope[key] for key in (*self.memory.shared[name], "draws", "deck")}
            awaiting = self.view.state(self._first | kept | {"awaited": name})
            return Outcome(awaiting, as_number(readers.reward(scope)))
        weights = scope["deck"] if faces.is_deck else faces.weights
        places = list(compress(range(len(weights)), weights))
        if most_faces:
            places = places[:: math.ceil(len(places) / most_faces)]
        drawn = self._drawn(faces, scope, places)
        outcomes = tuple([self._outcome(readers, each, is_paid=not is_awaited) for each in drawn])
        listed = tuple([weights[place] for place in places])
        # An awaited draw is the opening, or its discount came with the choice of it.
        return Draw(outcomes, listed, sum(weights), is_instant=is_awaited)

    def _drawn(self, faces: Faces, scope: dict[str, Any], places: Sequence[int]) -> Iterator[Scope]:
        """The scope once each of these faces has come up, but before any update."""
        draws = scope["draws"] + (scope["draws"] < self.memory.draws_cap)
        deck = scope["deck"] if faces is self.program.counted else None
        for place in places:
            drawn = scope | {"draw": faces.values[place], "draws": draws, "awaited": None}
            if deck:
                count = deck[place]
                drawn["seen"] = count < faces.weights[place] if faces.is_deck else count > 0
                count = count - 1 if faces.is_deck else min(count + 1, self.memory.seen_cap)
                drawn["deck"] = (*deck[:place], count, *deck[place + 1 :])
            yield drawn

    def _outcome(self, readers: _Readers, before: Scope, *, is_paid: bool) -> Outcome:
        reward = as_number(readers.reward(before)) if is_paid else 0
        after = dict(before)
        for name, update in readers.updates:
            after[name] = as_number(update(before))
        if readers.bust and readers.bust(after):
            return Outcome(Ending.BUST, as_number(reward + self._bust_payoff(after)))
        if readers.end and readers.end(after):
            return Outcome(Ending.END, as_number(reward + self._payoff(after)))
        return Outcome(self.view.state(after), reward)
