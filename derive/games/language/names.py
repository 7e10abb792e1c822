"""The names that a file gives: variables, definitions, and faces with their fields."""

from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from derive import limits
from derive.errors import InputError, doubt
from derive.games.language import expression
from derive.games.language.numbers import (
    Numbers,
    Read,
    is_free_name,
    key_of,
    require_name,
    spelling_of,
)
from derive.games.language.program import Variable
from derive.games.language.tree import Call, Comparison, Formula, Name, Tree, walk
from derive.inputs import describe, quote, suggest


class Names:
    """Formulas are read through it. A name means one thing in a file, whatever its letter case."""

    def __init__(
        self, numbers: Numbers, built_in: tuple[str, ...], reserved: Collection[str]
    ) -> None:
        self.numbers = numbers
        self.place = numbers.place
        self.built_in = built_in
        self.variables: dict[str, Variable] = {}
        self.definitions: dict[str, Formula] = {}  # by their spelling
        self.fields: dict[str, str] = {}  # each with the place where it is first given
        self.labels: set[str] = set()
        self.structural: set[str] = set()  # the parameters of starting values and of counts
        self._reserved = reserved
        self._shadowed: set[str] = set()
        self._kinds = dict.fromkeys(numbers.own, "a parameter")
        self._trees: dict[str, Formula | None] = {}  # None until a definition has been read

    def declare(self, typed: str, kind: str, place: str) -> str:
        key = key_of(typed)
        require_name(typed, kind, place, self._reserved)
        if key in self._kinds:
            kinds = " and as ".join(dict.fromkeys([self._kinds[key], kind]))
            twice = f"{quote(typed)} is given twice, as {kinds}."
            raise InputError(place, f"{twice} Rename one. Letter case makes no difference.")
        self._kinds[key] = kind
        return key

    def declare_for_an_action(self, typed: str, place: str) -> str:
        """Another action may use the name again."""
        key = self.declare(typed, "a name under each", place)
        del self._kinds[key]
        return key

    def add_variables(self, table: Mapping[str, Any]) -> None:
        limits.VARIABLES.check(f"{self.place}: state", len(table))
        keys = [self.declare(typed, "a variable", f"{self.place}: state") for typed in table]
        for key, (typed, value) in zip(keys, table.items(), strict=True):
            start = self.constant(f"{self.place}: state.{describe(typed)}", value)
            self.structural |= start.parameters
            self.variables[key] = Variable(key, start.value, spelling_of(typed))

    def add_face(self, typed: str, place: str) -> None:
        """A face may have any name, but only one that formulas can write is theirs to test."""
        key = key_of(typed)
        if key in self._reserved or not is_free_name(key):
            self._shadowed.add(key)
        elif key not in self.labels:
            self.labels.add(self.declare(typed, "a face", place))

    def add_field(self, typed: str, place: str) -> None:
        if key_of(typed) not in self.fields:
            self.fields[self.declare(typed, "a field", place)] = place

    def add_definitions(self, table: Mapping[str, Any]) -> None:
        limits.DEFINITIONS.check(f"{self.place}: define", len(table))
        keys = [self.declare(typed, "a definition", f"{self.place}: define") for typed in table]
        self._trees = dict.fromkeys(keys)
        for key, (typed, value) in zip(keys, table.items(), strict=True):
            formula = self.formula(value, f"{self.place}: define.{describe(typed)}")
            self.structural |= formula.counting
            self._trees[key] = self.definitions[spelling_of(typed)] = formula

    def binding(self, values: Mapping[str, Read]) -> "Names":
        """The same names, and some numbers that hold for one action."""
        bound = copy(self)
        bound.numbers = self.numbers.binding(values)
        return bound

    def formula(
        self, typed: Any, place: str, *, is_condition: bool = False, more: tuple[str, ...] = ()
    ) -> Formula:
        """It may also read the names in ``more``."""
        if not isinstance(typed, str | int):
            raise InputError(place, f"must be a formula in quotes, not {quote(typed)}.")
        own = (*self.variables, *self.fields)
        formula = expression.read(
            typed if isinstance(typed, str) else quote(typed),
            place,
            condition=is_condition,
            names=(*self.built_in, *more, *own),
            lookup=lambda name: self._look_up(name, place),
            parameters=[*self.numbers.own.values(), *self.definitions],
            own=expression.Own((*own, *self._trees), self.labels, self._shadowed),
        )
        limits.FORMULA_PARTS.check(place, formula.size)
        spelt = " ".join(str(typed).split())
        has_capitals = (own or self._trees) and spelt.lower() == formula.text
        return replace(formula, text=spelt) if has_capitals and isinstance(typed, str) else formula

    def constant(self, place: str, typed: Any, *, is_face: bool = False) -> Read:
        """A number that is fixed before play. A condition counts as 1 or 0."""
        if moving := self.moving_words(typed):
            problem = f"it is fixed before play, so it cannot read {moving[0]}."
            raise InputError(place, f"{problem} Use numbers and parameters.")
        typed = int(typed) if isinstance(typed, bool) else typed
        return self.numbers.read(place, typed, is_face=is_face)

    def moving_words(self, typed: Any) -> list[str]:
        """The words of a text that name something which changes in play."""
        words = expression.words(typed) if isinstance(typed, str) else []
        kinds = "a variable", "a definition", "a field"
        return [word for word in words if word in self.built_in or self._kinds.get(word) in kinds]

    def updates(self, table: Any, place: str) -> dict[str, Formula]:
        """A table of variable = its new value."""
        if not isinstance(table, dict):
            raise InputError(place, 'must be a table such as {total = "total + draw"}.')
        found: dict[str, Formula] = {}
        for typed, value in table.items():
            if (key := key_of(typed)) in found:
                raise InputError(place, f"{quote(typed)} is given twice.")
            if key not in self.variables:
                raise InputError(place, f"{quote(typed)} is no variable. {self._advice(key)}")
            found[key] = self.update(key, value, f"{place}.{describe(typed)}")
        return found

    def update(self, name: str, typed: Any, place: str) -> Formula:
        if isinstance(typed, str) and typed.lstrip().startswith("+"):
            way_out = f"Write {quote(name + ' ' + typed.strip())} to add, or drop the +."
            doubt(place, f"{quote(typed)} could be added, or be the new value. {way_out}")
        return self.formula(typed, place)

    def refuse_stale(self, formula: Formula | None, updates: Mapping[str, Formula]) -> None:
        """With last = "draw", the author of "draw < last" means the draw before."""
        if formula is None:
            return
        tests = [formula.with_tree(part).names for part in walk(formula.tree) if _compares(part)]
        for name, update in updates.items():
            is_of_the_face = isinstance(update.tree, Name) and self.of_the_face(update)
            if is_of_the_face and {name, *update.names} in tests:
                label = self.variables[name].label
                problem = f"here {label} already has its new value, which is the draw itself."
                way_out = f'Keep the old one in another variable, as before = "{label}" does.'
                raise InputError(formula.place, f"{problem} {way_out}")

    def of_the_face(self, formula: Formula) -> list[str]:
        """The names in it that say which face came up."""
        return sorted(formula.names - {*self.variables, "score", "draws", "banked", "opponent"})

    def refuse_idle(self, formulas: Iterable[Formula], changed: Collection[str]) -> None:
        """A variable that nothing changes, or a field that nothing reads, is a slip."""
        read = {name for formula in formulas for name in formula.names}
        for name, variable in self.variables.items():
            if name in changed:
                continue
            problem = "nothing changes it. Give it a next value, or move it under [parameters]."
            if name not in read:
                problem = "nothing reads or changes it. Use it, or remove it."
            raise InputError(f"{self.place}: state.{variable.label}", problem)
        for name, place in self.fields.items():
            if name not in read:
                advice = suggest(name, ["value", "count", "weight"])
                advice = advice if advice.startswith("Did") else "draw reads only value."
                raise InputError(place, f"nothing reads the field {quote(name)}. {advice}")

    def _advice(self, key: str) -> str:
        if key == "score" and key in self.built_in:
            return 'The key score gives the new score, as in score = "score + draw".'
        if key in self._kinds:
            return f"It is {self._kinds[key]}, and only a variable under [state] can be set."
        known = f"{suggest(key, self.variables)} " if self.variables else ""
        return f"{known}A new one needs its starting value under [state], as in {key} = 0."

    def _look_up(self, name: str, place: str) -> tuple[Tree, frozenset[str]] | None:
        if name not in self._trees:
            return self.numbers.look_up(name)
        if formula := self._trees[name]:
            return formula.tree, formula.parameters
        if name == next(key for key, found in self._trees.items() if found is None):
            way_out = "A value that builds on its last one is a variable, under [state]."
            raise InputError(place, f"it is defined in terms of itself. {way_out}")
        raise InputError(place, f"{name} is defined only further down. Move that above this one.")


def _compares(tree: Tree) -> bool:
    return isinstance(tree, Comparison) or (isinstance(tree, Call) and tree.operator == "in")
