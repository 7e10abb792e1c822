"""A file that lists its own actions, and the ``Program`` that it means."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from typing import Any

from derive import inputs, limits
from derive.digits import ratio
from derive.errors import InputError
from derive.games.language import doubts, faces
from derive.games.language.expression import is_face_named
from derive.games.language.memory import memory
from derive.games.language.names import Names
from derive.games.language.numbers import Read, key_of
from derive.games.language.program import (
    ALWAYS,
    NOTHING,
    Action,
    Faces,
    Program,
    RuleTable,
    Variable,
)
from derive.games.language.spec import ActionsSpec, ListedAction
from derive.games.language.tree import (
    Call,
    Comparison,
    Constant,
    Formula,
    Name,
    Tree,
    joined_by,
    opposite,
    substituted,
)
from derive.games.rules import Number
from derive.inputs import describe, listing, one_line, quote, suggest

KEYS = ("when", "each", "draw", "reward", "next", "bust", "end")
_OTHER_WORDS = {
    "cost": "A cost is a negative reward, as in reward = -1.",
    "if": "Did you mean when?",
    "must_stop": "An action is on offer only where its when holds.",
    "deck": 'Give one [deck] for the file, and write draw = "deck" here.',
    "stop": "To end play, write end = true.",
}
# No formula can write these names.
_CARDS_LEFT = Variable("cards left", 0, "cards_left")
_COLLECTED = Variable("so far", 0, "result_so_far")
_IS_OVER = Variable("is over", 0, "is_over")

Binding = dict[str, Read]


class Reader:
    """It reads the tables under [actions], and the parameters that they use."""

    def __init__(self, tables: Any, deck: Any, names: Names) -> None:
        self.names = names
        self.place = f"{names.place}: actions"
        self.deck = deck
        self.tables = dict(self._tidied(tables))
        self.structural: set[str] = set()
        self.in_amounts: set[str] = set()
        self._bindings: dict[str, list[Binding]] = {}
        self._faces = 0
        faces.declare(deck, f"{names.place}: deck", names)
        for name, table in self.tables.items():
            faces.declare(table.get("draw"), self._at(name, "draw"), names)

    def read(self, ending: list[Formula]) -> tuple[tuple[ListedAction, ...], tuple[Action, ...]]:
        """``ending`` has the payoffs, which any move may read."""
        for name in self.tables:
            self._bindings[name] = self._each(name)
            limits.ACTIONS.check(self.place, sum(map(len, self._bindings.values())))
        moves = [
            (name, binding, self._without_faces(name, binding))
            for name, bindings in self._bindings.items()
            for binding in bindings
        ]
        # Any move may ask for a face by name, even if its own draw has none.
        named = set(map(is_face_named, self.names.labels))
        named &= {name for _, _, action in moves for name in _wanted(action, ending)}
        deck = self._deck([a for name, _, a in moves if self._takes_cards(name)], ending, named)
        wanted: dict[str, set[str]] = defaultdict(named.copy)  # so that equal draws get equal faces
        for name, _, action in moves:
            wanted[self._draw_as_typed(name)] |= _wanted(action, ending)
        actions = []
        listed: dict[str, ListedAction] = {}
        for name, binding, action in moves:
            source = deck
            if not self._takes_cards(name):
                source = self._source(name, binding, wanted[self._draw_as_typed(name)])
            for formula in _read_by(action, ending):
                doubts.of_twins(formula, source.typed if source else ())
            actions.append(action._replace(faces=source.faces if source else None))
            each = {
                key: _as_text(values) for key, values in self.tables[name].get("each", {}).items()
            }
            when = self._formula(name, "when", binding, is_condition=True)
            dice = source.text if source else None
            listed.setdefault(name, ListedAction(name, each, when, dice, actions[-1]))
        if len({action.name for action in actions}) < len(actions):
            raise InputError(self.place, "two actions have the same name. Rename one.")
        return tuple(listed.values()), _sharing_faces(actions)

    def rule(self, table: Any, place: str, more: tuple[str, ...]) -> RuleTable:
        """An entry for an action with ``each`` holds for all that it stands for."""
        if not isinstance(table, Mapping) or not table:
            example = f'{{{next(iter(self.tables))} = "draws >= 3"}}'
            raise InputError(place, f"with actions, a rule is a table such as {example}.")
        known = {
            _full_name(name, binding): (name, binding)
            for name, bindings in self._bindings.items()
            for binding in bindings
        }
        cases = []
        for typed, condition in table.items():
            key = key_of(str(typed))
            meant = [full for full, (name, _) in known.items() if key in map(key_of, (full, name))]
            if not meant:
                advice = suggest(str(typed), self.tables)
                raise InputError(place, f"there is no action {quote(typed)}. {advice}")
            for full in meant:
                names = self.names.binding(known[full][1])
                at = f"{place}.{describe(typed)}"
                cases.append((full, names.formula(condition, at, is_condition=True, more=more)))
        text = ", ".join(f"{one_line(str(name))} when {_as_text(c)}" for name, c in table.items())
        return RuleTable(tuple(cases), text, place)

    def _tidied(self, tables: Any) -> Iterator[tuple[str, dict[str, Any]]]:
        if not isinstance(tables, dict) or not tables:
            problem = "give each action a table of its own, such as [actions.roll]."
            raise InputError(self.place, problem)
        if len(set(map(key_of, tables))) < len(tables):
            problem = "an action is given twice. Letter case makes no difference."
            raise InputError(self.place, problem)
        for typed, table in tables.items():
            name = one_line(typed)
            limits.NAME_CHARACTERS.check(self.place, len(name))
            if not (name and isinstance(table, dict)):
                problem = f"{quote(typed)} is no table. Start each action with a line such as"
                raise InputError(self.place, f"{problem} [actions.roll].")
            tidied = {key_of(key): value for key, value in table.items()}
            if len(tidied) < len(table):
                raise InputError(f"{self.place}.{describe(name)}", "a key is given twice.")
            for key in (key for key in tidied if key not in KEYS):
                advice = _OTHER_WORDS.get(key) or suggest(key, KEYS)
                if key in self.names.variables or key == "score":
                    advice = f'A variable is set by next, as in next = {{{key} = "{key} + 1"}}.'
                problem = f"unknown key {quote(key)}. {advice}"
                raise InputError(f"{self.place}.{describe(name)}", problem)
            yield name, tidied

    def _each(self, name: str) -> list[Binding]:
        """The values of its own names, for each action that a table stands for."""
        table = self.tables[name].get("each", {})
        place = self._at(name, "each")
        if not isinstance(table, dict):
            raise InputError(place, 'must be a table such as {n = "1..6"}.')
        ranges = []
        for typed, given in table.items():
            if key_of(typed) in KEYS:
                problem = f"{key_of(typed)} is a key of the action, but stands within each."
                raise InputError(place, f"{problem} Move it above, or rename it.")
            key = self.names.declare_for_an_action(typed, place)
            if moving := self.names.moving_words(given):
                way_out = f'List all that may be needed, and add when = "{key} <= {moving[0]}".'
                raise InputError(place, f"it cannot read {moving[0]}, which changes. {way_out}")
            values = inputs.lists.read(place, given, self._number, limits.ACTIONS)
            own = (Read(x, Constant(x, key), ratio(x), frozenset()) for x in values)
            ranges.append([(key, value) for value in own])
        limits.ACTIONS.check(place, prod(map(len, ranges)))
        return list(map(dict, product(*ranges)))

    def _number(self, place: str, typed: Any) -> Number:
        found = self.names.constant(place, typed, is_face=True)
        self.structural |= found.parameters
        return found.value

    def _without_faces(self, name: str, binding: Binding) -> Action:
        read = partial(self._formula, name, binding=binding)
        when = read("when", is_condition=True)
        updates = self.names.binding(binding).updates(
            self.tables[name].get("next", {}), self._at(name, "next")
        )
        action = Action(
            _full_name(name, binding),
            bars=_bars(when) if when else (),
            updates=updates,
            reward=read("reward") or NOTHING,
            bust=read("bust", is_condition=True),
            end=read("end", is_condition=True),
        )
        for test in action.bust, action.end:
            self.names.refuse_stale(test, updates)
        for formula in filter(None, (when, *updates.values(), action.bust, action.end)):
            self.structural |= formula.parameters
        self.structural |= action.reward.counting
        self.in_amounts |= action.reward.parameters
        return action

    def _formula(
        self, name: str, key: str, binding: Binding, *, is_condition: bool = False
    ) -> Formula | None:
        if (typed := self.tables[name].get(key)) is None:
            return None
        names = self.names.binding(binding)
        return names.formula(typed, self._at(name, key), is_condition=is_condition)

    def _takes_cards(self, name: str) -> bool:
        typed = self.tables[name].get("draw")
        return isinstance(typed, str) and key_of(typed) == "deck"

    def _deck(
        self, actions: list[Action], ending: list[Formula], named: set[str]
    ) -> faces.DrawnFrom | None:
        place = f"{self.names.place}: deck"
        if actions and self.deck is None:
            raise InputError(place, 'an action has draw = "deck", but the file has no [deck].')
        if self.deck is None:
            return None
        if not actions:
            raise InputError(place, 'no action draws from it. Give one draw = "deck".')
        wanted = named.union(*(_wanted(action, ending) for action in actions))
        return self._noted(faces.read(self.deck, place, self.names, wanted, is_deck=True), place)

    def _draw_as_typed(self, name: str) -> str:
        return "".join(repr(self.tables[name].get("draw")).lower().split())

    def _source(self, name: str, binding: Binding, wanted: set[str]) -> faces.DrawnFrom | None:
        if (typed := self.tables[name].get("draw")) is None:
            return None
        place = self._at(name, "draw")
        names = self.names.binding(binding)
        found = faces.read(typed, place, names, wanted, is_deck=False)
        if found.law:
            problem = "a continuous draw does not go with actions."
            raise InputError(place, f"{problem} Use dice, or the keys of stop and draw.")
        return self._noted(found, place)

    def _noted(self, source: faces.DrawnFrom, place: str) -> faces.DrawnFrom:
        assert source.faces
        self.structural |= source.structural
        self.in_amounts |= source.in_weights
        self._faces += len(source.faces.values)
        limits.ACTION_FACES.check(place, self._faces)
        return source

    def _at(self, name: str, key: str) -> str:
        return f"{self.place}.{describe(name)}.{key}"


def program_of(spec: ActionsSpec) -> Program:
    is_contest = spec.players > 1 and not spec.target
    program = Program(
        spec.variables,
        spec.actions,
        spec.payoff,
        spec.bust_payoff or NOTHING,
        Formula("discount", f"{spec.place}: discount", spec.trees["discount"], False),
        states="seated records" if spec.has_seats else "records",
        shown=spec.shown,
        definitions=spec.definitions,
    )
    program = _with_cards_counted(program)
    _refuse_late_reading(_with_an_end(program), spec)
    return _with_an_end(_with_one_result(program) if is_contest else program)


def _full_name(name: str, binding: Binding) -> str:
    return " ".join([name, *(value.text for value in binding.values())])


def _as_text(typed: Any) -> str:
    if isinstance(typed, list):
        return ", ".join(map(_as_text, typed))
    return one_line(str(typed).lower() if isinstance(typed, bool) else str(typed))


def _bars(when: Formula) -> tuple[Formula, ...]:
    parts = [part for part in joined_by("and", when.tree) if part != ALWAYS.tree]
    return tuple(when.with_tree(opposite(part)) for part in parts)


def _read_by(action: Action, ending: list[Formula]) -> Iterator[Formula]:
    own = action.reward, *action.updates.values(), action.bust, action.end
    return filter(None, (*own, *(ending if action.bust or action.end else ())))


def _wanted(action: Action, ending: list[Formula]) -> set[str]:
    """The names that a move may read."""
    return {name for formula in _read_by(action, ending) for name in formula.names}


def _sharing_faces(actions: list[Action]) -> tuple[Action, ...]:
    """Actions that roll the same dice also share the record of which faces have come up."""
    shared: dict[Any, Faces] = {}
    for place, action in enumerate(actions):
        if (own := action.faces) and own.values:
            weights = tuple(face.weight.tree for face in own.typed) or own.weights
            key = own.values, own.labels, weights, tuple(own.fields.items()), own.is_deck
            actions[place] = action._replace(faces=shared.setdefault(key, own))
    return tuple(actions)


def _made(tree: Tree, program: Program) -> Formula:
    return program.payoff.with_tree(tree)


def _with_cards_counted(program: Program) -> Program:
    """An action that draws from the deck is not on offer once that is empty."""
    deck = program.counted
    if not (deck and deck.is_deck):
        return program
    size = sum(deck.weights)
    is_only_draw = all(action.faces in (deck, None) for action in program.actions)
    left = Name(_CARDS_LEFT.name)
    is_empty = Comparison(("<=",), (left, Constant(0)))
    fewer = {left.name: _made(Call("-", (left, Constant(1))), program)}
    if is_only_draw:
        is_empty = Comparison((">=",), (Name("draws"), Constant(size)))
        fewer = {}
    actions = (
        action._replace(
            bars=(_made(is_empty, program), *action.bars), updates={**action.updates, **fewer}
        )
        if action.faces is deck
        else action
        for action in program.actions
    )
    counter = () if is_only_draw else (_CARDS_LEFT._replace(start=size),)
    return replace(program, variables=(*program.variables, *counter), actions=tuple(actions))


def _with_one_result(program: Program) -> Program:
    """Seats compare results, so each must be paid at once, by a last move that draws nothing."""
    collects = any(action.reward != NOTHING for action in program.actions)
    ends_by_chance = any(action.faces and action.end for action in program.actions)
    so_far = Name(_COLLECTED.name)
    actions = []
    for action in program.actions:
        updates = dict(action.updates)
        if action.reward != NOTHING:
            updates[so_far.name] = action.reward.with_tree(Call("+", (so_far, action.reward.tree)))
        if action.faces and action.end:
            busts = action.bust.tree if action.bust else Constant(False)
            ends = Call("and", (Call("not", (busts,)), action.end.tree))
            new = {name: update.tree for name, update in action.updates.items()}
            updates[_IS_OVER.name] = action.end.with_tree(substituted(ends, new))
            action = action._replace(end=None)
        over = (_made(Name(_IS_OVER.name), program),) if ends_by_chance else ()
        actions.append(action._replace(bars=(*over, *action.bars), updates=updates, reward=NOTHING))
    added = [_COLLECTED] * collects + [_IS_OVER] * ends_by_chance
    payoff = Call("+", (so_far, program.payoff.tree)) if collects else program.payoff.tree
    variables = (*program.variables, *added)
    return replace(
        program, variables=variables, actions=tuple(actions), payoff=_made(payoff, program)
    )


def _with_an_end(program: Program) -> Program:
    """Play ends, with the payoff, where no action is on offer."""
    if not all(action.bars for action in program.actions):
        return program
    offers: dict[Tree, Formula] = {}
    for action in program.actions:
        is_barred = Call("or", tuple(bar.tree for bar in action.bars))
        offers.setdefault(is_barred, action.bars[-1].with_tree(opposite(is_barred)))
    name = "end"
    while any(action.name == name for action in program.actions):
        name = f"({name})"
    last = Action(name, bars=tuple(offers.values()), end=ALWAYS)
    return replace(program, actions=(*program.actions, last))


def _refuse_late_reading(program: Program, spec: ActionsSpec) -> None:
    """A face is known only within the move that draws it."""
    drawing = {id(action.faces) for action in program.actions if program.remembers(action)}
    if len(drawing) > 1:
        problem = 'only one draw can remember its faces, as a deck or "draw in seen" does.'
        raise InputError(f"{spec.place}: actions", f"{problem} Keep the others in variables.")
    late = [bar for action in program.actions for bar in action.bars]
    for action in program.actions:
        late += [] if action.faces else [*program.before(action), *program.after(action)]
    refuse_faces([*late, *(spec.rule.formulas if spec.rule else ())], program.variables)
    if memory(program).seen_cap and program.counted:
        faces.require_fixed(program.counted, spec.place, "actions")
        for action in () if program.counted.is_deck else program.actions:
            own = action.faces
            if own and own is not program.counted and _shows(own) == _shows(program.counted):
                problem = 'it has the faces that "draw in seen" tests, but is another draw.'
                way_out = "Write both draws alike, or keep what has come up in variables."
                raise InputError(
                    f"{spec.place}: actions.{action.name}.draw", f"{problem} {way_out}"
                )


def _shows(source: Faces) -> set[tuple[Number, str]]:
    labels = source.labels or ("",) * len(source.values)
    return set(zip(source.values, map(key_of, labels), strict=True))


def refuse_faces(formulas: list[Formula], variables: tuple[Variable, ...]) -> None:
    known = {"draws", "banked", "opponent", *(variable.name for variable in variables)}
    for formula in formulas:
        if names := sorted(formula.names - known):
            shown = listing("draw in seen" if name == "seen" else name for name in names)
            way_out = 'Keep it in a variable, as next = {last = "draw"} does.'
            problem = f"it reads {shown} outside the move that draws it. {way_out}"
            raise InputError(formula.place, problem)
