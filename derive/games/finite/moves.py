"""The actions of a ``Program``, taken in many states at once. Outcomes are by face and state."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np

from derive.games.arrays import Flags, Indices, Integers, distinct, integers, offsets
from derive.games.budget import Budget
from derive.games.finite.columns import (
    Column,
    Formulas,
    Fractions,
    Frame,
    Where,
    column_of,
    like_fractions,
    total,
)
from derive.games.finite.packing import Codes, Packing, take
from derive.games.language import (
    ALWAYS,
    NOTHING,
    Action,
    Comparison,
    Constant,
    Faces,
    Formula,
    Name,
    Play,
    RuleTable,
    updates,
)
from derive.games.language.evaluate import Unsettled
from derive.games.rules import Number, Rule, State, chosen_by
from derive.games.stage import BUST, END, Block

_OUTCOMES = 120_000  # that are made at once
_ONE_FACE = np.ones((1, 1), np.int64)

Find = Callable[[Integers], Indices]  # from keys to targets


class Batch(NamedTuple):
    """Some states that all await the draw of one action, or all choose it."""

    kind: int
    rows: Indices
    is_awaited: bool


class Moves(NamedTuple):
    weights: Integers
    codes: dict[str, Any]  # of the states that follow, but for the names with new values
    new: Frame
    before: Frame  # once the face is drawn, but before any update
    after: Frame
    is_possible: Where
    goes_on: Where
    busts: Where = np.False_
    ends: Where = np.False_
    is_cut: Where = np.False_  # made above the horizon, so that stopping follows


class Mover:
    """A ``rule`` makes every choice."""

    def __init__(
        self, play: Play, horizon: Number | None, rule: RuleTable | Rule | None, budget: Budget
    ) -> None:
        self.program = play.program
        self.memory = play.memory
        self.view = play.view
        self.rule = rule
        self.budget = budget
        self.packing = Packing(self.program, self.memory)
        self.formulas = Formulas(self.packing.first, budget)
        self._is_free = self.packing.awaited.index(None)
        self._chosen: Callable[[State, tuple[str, ...]], str] = cache(self._ask_rule)
        self.has_horizon = horizon is not None
        self._above = None
        if horizon is not None:
            tree = Comparison((">",), (Name(str(self.program.growing)), Constant(horizon)))
            self._above = Formula("the horizon", "", tree, is_condition=True)
        actions = self.program.actions
        self._updates = {a.name: updates(self.program, a, self.memory.kept) for a in actions}
        self._fixed: dict[str, tuple[Integers, Frame]] = {}
        self._listed: set[int] = set()  # dice that depend on the state, and are kept once made
        self._faces_listed = 0

    def __getstate__(self) -> dict[str, Any]:
        """Every offer has been made by then."""
        return vars(self) | {"_chosen": None}

    def offers(self, states: Codes, frame: Frame) -> Flags:
        """By action and state, whether the game is to have that action there."""
        awaited = states["awaited"]
        is_free: Where = awaited == self._is_free
        is_free = np.True_ if _are_all(is_free) else is_free
        offers = np.empty((len(self.program.actions), len(awaited)), bool)
        for row, action in zip(offers, self.program.actions, strict=True):
            is_open = is_free
            for bar in action.bars:
                is_open = is_open ^ self.formulas.holds(bar, frame, is_open)
            row[:] = is_open
            if is_free is not np.True_ and action.name in self.packing.awaited:
                row |= awaited == self.packing.awaited.index(action.name)
        if self.rule is not None:
            self._follow_rule(states, offers)
        return offers

    def batches(self, states: Codes, offers: Flags, kinds: Iterable[int]) -> Iterator[Batch]:
        is_awaiting = states["awaited"] != self._is_free
        groups = {False: offers}
        if np.count_nonzero(is_awaiting):
            groups = {False: offers & ~is_awaiting, True: offers & is_awaiting}
        for kind, (is_awaited, offered) in product(kinds, groups.items()):
            (rows,) = offered[kind].nonzero()
            for width, alike in self._by_width(kind, states, rows, is_awaited) if rows.size else ():
                step = max(_OUTCOMES // width, 1)
                for first in range(0, len(alike), step):
                    yield Batch(kind, alike[first : first + step], is_awaited)

    def draws_now(self, batch: Batch) -> bool:
        action = self.program.actions[batch.kind]
        is_shared = action.name in self.memory.shared
        return action.faces is not None and (batch.is_awaited or not is_shared)

    def moves(self, batch: Batch, states: Codes, frame: Frame) -> Moves:
        action = self.program.actions[batch.kind]
        if len(batch.rows) < len(states["awaited"]):
            states = take(states, batch.rows)
            frame = self.packing.frame(states)
        codes: dict[str, Any] = dict(states)
        weights = _ONE_FACE
        before = frame
        if self.draws_now(batch):
            weights, before = self._drawn(action, codes, frame)
        elif action.faces:
            forgotten = self.memory.kept - self.memory.shared[action.name]
            scope = self.packing.first | {"awaited": action.name}
            codes |= {
                name: self.packing.code(name, scope[name]) for name in (*forgotten, "awaited")
            }
            return Moves(weights, codes, {}, frame, frame, np.True_, np.True_)
        is_possible: Where = np.True_ if _are_all(weights) else weights > 0
        after = dict(before)
        for name, formula in self._updates[action.name].items():
            after[name] = self.formulas.column(formula, before, is_possible)
        goes_on = is_possible
        endings: list[Where] = [np.False_] * 3
        above = None if batch.is_awaited else self._above
        tests = (action.bust, after), (action.end, after), (above, frame)
        for at, (condition, read) in enumerate(tests):
            if condition:
                endings[at] = self.formulas.holds(condition, read, goes_on)
                goes_on = goes_on ^ endings[at]
        kept = self.packing.digits if action.may_go_on else ()
        new = {name: after[name] for name in kept if after[name] is not frame[name]}
        return Moves(weights, codes, new, before, after, is_possible, goes_on, *endings)

    def following(self, moves: Moves, count: int) -> Integers:
        """The keys of the outcomes that go on, from ``count`` states."""
        digits = self.packing.digits
        new = {name: digits[name].codes_of(column) for name, column in moves.new.items()}
        keys = self.packing.pack(moves.codes | new)
        shape = len(moves.weights), count
        keys = keys if keys.shape == shape else np.broadcast_to(keys, shape)
        if moves.goes_on is np.True_:
            return keys.ravel()
        goes_on = moves.goes_on
        return keys[goes_on if goes_on.shape == shape else np.broadcast_to(goes_on, shape)]

    def block(self, batch: Batch, moves: Moves, find: Find, *, is_paid: bool) -> Block:
        """Its actions have yet to be numbered."""
        shape = len(moves.weights), len(batch.rows)
        if not moves.goes_on.any():
            targets = np.broadcast_to(np.where(moves.busts, BUST, END), shape)
        elif moves.goes_on.all():
            keys = self.following(moves._replace(goes_on=np.True_), shape[1])
            targets = find(keys).reshape(shape)
        else:
            targets = np.full(shape, END)
            targets += moves.busts  # which makes those BUST
            targets[np.broadcast_to(moves.goes_on, shape)] = find(self.following(moves, shape[1]))
        is_draw = self.draws_now(batch)
        block = Block(batch.rows, batch.rows, is_draw, not batch.is_awaited, targets, moves.weights)
        paid = self._paid(batch, moves) if is_paid else None
        if paid is None:
            return block
        if isinstance(paid, Fractions):
            numerators = np.array(paid.numerators, np.int64, ndmin=3, copy=None)
            return block.paying(numerators, integers([paid.denominator]))
        places = np.atleast_2d(paid.places)
        numerators, denominators = integers([value.as_integer_ratio() for value in paid.values]).T
        return block.paying(numerators[places][None], denominators[places])

    def _paid(self, batch: Batch, moves: Moves) -> Column | None:
        program = self.program
        reward = NOTHING if batch.is_awaited else program.actions[batch.kind].reward
        terms = [
            (self.formulas.column(formula, frame, flags), flags, factor)
            for formula, frame, flags, factor in (
                (reward, moves.before, moves.is_possible, 1),
                (program.bust_payoff, moves.after, moves.busts, 1),
                (program.payoff, moves.after, moves.ends, 1),
                (program.payoff, moves.after, moves.is_cut, program.discount_factor),
            )
            if formula is not NOTHING and flags.any()
        ]
        return total(terms) if terms else None

    def _counted(self, frame: Frame) -> dict[str, Column]:
        counted = dict(frame)
        if isinstance(draws := frame.get("draws"), Fractions):
            cap = self.packing.draws_cap
            counted["draws"] = Fractions(np.minimum(draws.numerators + 1, cap), 1, cap)
        return counted

    def _drawn(self, action: Action, codes: dict[str, Any], frame: Frame) -> tuple[Integers, Frame]:
        """The weights, and what is known once the face is up. It updates the ``codes``."""
        faces = action.faces
        deck = self.packing.deck
        assert faces
        drawn = self._counted(frame)
        codes["awaited"] = self._is_free
        if isinstance(draws := drawn.get("draws"), Fractions):
            codes["draws"] = draws.numerators
        if faces.values:
            if action.name not in self._fixed:
                self._fixed[action.name] = self._shown([faces], np.zeros(1, np.intp))
            weights, shown = self._fixed[action.name]
            weights = self._weights(faces, drawn) if faces.inputs else weights
        else:
            weights, shown = self._shown(*self._by_state(faces, drawn))
        drawn |= shown
        if deck and faces is deck.faces:
            times = deck.times(codes["deck"])
            weights = deck.counts(times) if faces.is_deck else weights
            units = deck.units if faces.is_deck else deck.units * (times < deck.limits)
            codes["deck"] = codes["deck"] + units
            if self.memory.seen_cap:
                codes["seen"] = times > 0
                drawn["seen"] = Fractions(codes["seen"], 1, 1)
        return weights, drawn

    def _shown(self, found: list[Faces], places: Indices) -> tuple[Integers, Frame]:
        """The weights and what the faces show, for states that have these places in ``found``."""
        first = offsets([len(faces.values) for faces in found])
        widths = np.diff(first)[places]
        steps = np.arange(widths.max())[:, None]
        cells = first[places] + np.minimum(steps, widths - 1)
        weights = integers([weight for faces in found for weight in faces.weights])
        shown = {"draw": column_of([value for faces in found for value in faces.values], cells)}
        for name in self.program.fields:
            columns = (faces.fields.get(name) or (0,) * len(faces.values) for faces in found)
            shown[name] = column_of([value for column in columns for value in column], cells)
        return weights[cells] * (steps < widths), shown

    def _weights(self, source: Faces, frame: Frame) -> Integers:
        """Those of faces whose weights are formulas."""
        columns = [self.formulas.at_once(formula, frame) for formula in source.inputs]
        with suppress(Unsettled):
            if len(known := list(filter(None, columns))) == len(columns):
                weights = np.stack(
                    np.broadcast_arrays(*map(np.atleast_1d, like_fractions(known)[0]))
                )
                if weights.min() >= 0 and weights.any(axis=0).all():  # or else say why
                    return weights
        found, places = self._by_state(source, frame)
        return integers([faces.weights for faces in found]).T[:, places]

    def _by_state(self, source: Faces, frame: Frame) -> tuple[list[Faces], Indices]:
        """The different faces that the states have, and the place of each state's."""
        names = {name for formula in source.inputs for name in formula.names}
        scopes, places = self.formulas.scopes(names, frame, np.True_)
        self.formulas.spend(len(scopes) * sum(formula.size + 10 for formula in source.inputs))
        found = []
        for scope in scopes:
            found.append(faces := source.at(scope))
            if not source.values and id(faces) not in self._listed:
                self._listed.add(id(faces))
                self._faces_listed += len(faces.values)
                self.budget.check_size(0, self._faces_listed)
        return found, places

    def _by_width(
        self, kind: int, states: Codes, rows: Indices, is_awaited: bool
    ) -> list[tuple[int, Indices]]:
        """These rows, in groups that have at most so many faces, and more than half as many."""
        faces = self.program.actions[kind].faces
        if faces is None or not self.draws_now(Batch(kind, rows, is_awaited)):
            return [(1, rows)]
        if faces.values:
            return [(len(faces.values), rows)]
        found, places = self._by_state(faces, self._counted(self.packing.frame(take(states, rows))))
        bits = np.array([len(each.values).bit_length() for each in found])[places]
        bits = np.broadcast_to(bits, len(rows))
        return [(2**each, rows[bits == each]) for each in distinct(bits).tolist()]

    def _follow_rule(self, states: Codes, offers: Flags) -> None:
        rows = np.flatnonzero(offers.sum(axis=0) > 1)
        choices = take(states, rows)
        open_ones = offers[:, rows]
        if not rows.size:
            return
        if isinstance(self.rule, RuleTable):
            taken = self._by_the_table(self.rule, choices, open_ones)
        else:
            names = [action.name for action in self.program.actions]
            asked = zip(self.packing.scopes(choices), open_ones.T.tolist(), strict=True)
            answers = (
                self._chosen(self.view.state(scope), tuple(compress(names, is_open)))
                for scope, is_open in asked
            )
            taken = np.fromiter(map(names.index, answers), np.intp, len(rows))
        offers[:, rows] = False
        offers[taken, rows] = True

    def _by_the_table(self, rule: RuleTable, states: Codes, offers: Flags) -> Indices:
        frame = self.packing.frame(states)
        places = {action.name: place for place, action in enumerate(self.program.actions)}
        taken = np.full(offers.shape[1], -1)
        others = [(name, ALWAYS) for name in places if name not in dict(rule.cases)]
        for name, condition in (*rule.cases, *others):
            is_taken = self.formulas.holds(condition, frame, offers[places[name]] & (taken < 0))
            taken[is_taken] = places[name]
        for scope in self.packing.scopes(take(states, np.flatnonzero(taken < 0)[:1])):
            rule.choose(scope, [])  # which says what is missing
        return taken

    def _ask_rule(self, state: State, offered: tuple[str, ...]) -> str:
        assert callable(self.rule)
        return str(chosen_by(self.rule, state, offered))


def _are_all(entries: Any) -> bool:
    """This is three times as quick as ``all`` on a short array."""
    return bool(np.count_nonzero(entries) == entries.size)
