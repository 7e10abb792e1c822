"""The Bellman equations of a file with variables or actions, in TeX and in its author's names."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from derive import digits
from derive.games.language import (
    DRAW,
    NOTHING,
    Action,
    ActionsSpec,
    Call,
    Comparison,
    Constant,
    FileSpec,
    Formula,
    Name,
    Spec,
    Tree,
    play_of,
    program_of,
    walk,
)
from reports.typesetting import typeset
from reports.typesetting.markup import Math

_OUR_LETTERS = "BEGQRVZau"
_LONGEST = 32  # characters of a formula as typed that can stand within a display
# How tightly each binds.
_CHOICE, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)
_RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_INFIX = {
    "+": ("+", _SUM),
    "-": ("-", _SUM),
    "*": (r"\cdot", _PRODUCT),
    "/": ("/", _PRODUCT),
    "%": (r"\bmod", _PRODUCT),
}


class Worth(NamedTuple):
    """That of one action, or of all that a table with ``each`` stands for."""

    name: str
    display: str
    where: list[Math]  # the new values, and whatever was too long for the display


class Bellman:
    def __init__(self, spec: FileSpec) -> None:
        self.spec = spec
        self.program = program_of(spec)
        self.memory = play_of(self.program).memory
        self.is_contest = spec.players > 1 or spec.target is not None
        self.labels = {name: label for name, _, label in spec.variables}
        self.definitions = {
            formula.tree: label
            for label, formula in spec.definitions.items()
            if isinstance(formula.tree, Call | Comparison) and formula.names
        }
        self.actions = {DRAW: self.program.action(DRAW)} if isinstance(spec, Spec) else {}
        if isinstance(spec, ActionsSpec):
            self.actions = {" ".join([each.name, *each.each]): each.first for each in spec.listed}
        rewards = (action.reward for action in self.actions.values())
        self.collects = self.is_contest and any(map(self._pays, rewards))
        taken = {name.lower() for name in (*self.labels, *spec.parameters, *spec.definitions)}
        taken |= {name for each in getattr(spec, "listed", ()) for name in each.each}
        self.s, self.x, self.r = (_free(letters, taken) for letters in ("szy", "xyw", "rcq"))

    @property
    def state(self) -> list[Math | str]:
        """What a state is made of."""
        memory = self.memory
        names = ["score"] if isinstance(self.spec, Spec) else []
        names += [name for name in self.labels if name in memory.kept]
        parts: list[Math | str] = [Math(self._name(name)) for name in names]
        parts += [Math(self.r)] if self.collects else []
        parts += [Math(self._name("draws"))] if memory.draws_cap > 1 else []
        parts += ["the latest draw"] if memory.kept & self.program.of_the_face else []
        if (faces := self.program.counted) and (faces.is_deck or memory.seen_cap):
            parts.append("the cards left" if faces.is_deck else "the faces seen")
        return parts

    @property
    def value(self) -> str:
        """The right side of the equation for V."""
        best = r"\min" if self.spec.minimize and not self.is_contest else r"\max"
        if isinstance(self.spec, Spec):
            return rf"{best}\bigl({self.final},\ Q({self.s})\bigr)"
        return rf"{best}_a Q_a({self.s})" if self.program.actions[1:] else f"Q_1({self.s})"

    @property
    def final(self) -> str:
        """What ending is worth in a state."""
        paid = f"u({self.s})" if self.payoff else self._tex(self.spec.payoff.tree, ())
        return self._ending(self.r if self.collects else "", paid)

    @property
    def payoff(self) -> Math | None:
        """Its definition, if the displays have no room for it."""
        if len(self.spec.payoff.text) <= _LONGEST:
            return None
        return Math(f"u({self.s}) = {self._tex(self.spec.payoff.tree, ())}")

    @property
    def may_run_out(self) -> bool:
        """Whether there may be a state with no action on offer."""
        return all(action.bars for action in self.actions.values()) and not isinstance(
            self.spec, Spec
        )

    @property
    def worths(self) -> list[Worth]:
        return [self._worth(number, *pair) for number, pair in enumerate(self.actions.items(), 1)]

    def _worth(self, number: int, name: str, action: Action) -> Worth:
        is_classic = isinstance(self.spec, Spec)
        drawn = {"draws"} if action.faces else set()
        where = [
            Math(f"{self._name(variable)}' = {self._tex(update.tree, drawn)}")
            for variable, update in action.updates.items()
        ]
        if action.faces and self.memory.draws_cap > 1:
            where.append(Math(f"{self._name('draws')}' = {self._name('draws')} + 1"))
        reward = self._brief(action.reward, drawn, "R", where) if self._pays(action.reward) else ""
        so_far = self.r if self.collects else ""
        if self.collects and reward:
            so_far += "'"
            where.append(Math(f"{so_far} = {_sum(self.r, reward)}"))
            reward = ""
        discount = ""
        if self.spec.discount != 1:
            discount = self._tex(self.spec.trees["discount"], (), _PRODUCT) + r" \cdot "
        mean = rf"\sum_{self.x} \Pr({self.x}) \cdot " if action.faces else ""
        cases = list(self._endings(action, drawn | action.updates.keys(), so_far, where))
        onward = f"V({self.s}')"
        if is_classic:  # a bust is discounted too
            right = _sum(reward, discount + mean + _by_cases([*cases, (onward, "")]))
        else:
            cases += [(discount + onward, "")] if action.may_go_on else []
            right = _sum(reward, _by_cases(cases))
            is_sum = reward or (not cases[1:] and ("+" in right or "-" in right))
            right = rf"{mean}\left({right}\right)" if mean and is_sum else mean + right
        symbol = "Q" if is_classic else f"Q_{{{number}}}"
        return Worth(name, f"{symbol}({self.s}) = {right}", where)

    def _endings(
        self, action: Action, changed: Collection[str], so_far: str, where: list[Math]
    ) -> Iterator[tuple[str, str]]:
        """What a bust and an end are worth, each with its condition."""
        if action.bust:
            paid = self._brief(self.spec.bust_payoff or NOTHING, changed, "Z", where)
            is_out = self.is_contest and not self.spec.target
            worth = "0" if is_out else self._ending(so_far, paid)
            yield worth, self._brief(action.bust, changed, "B", where)
        if action.end:
            paid = (
                f"u({self.s}')" if self.payoff else self._tex(self.spec.payoff.tree, changed, _SUM)
            )
            condition = self._brief(action.end, changed, "E", where) if action.may_go_on else ""
            yield self._ending(so_far, paid), condition

    def _brief(
        self, formula: Formula, primed: Collection[str], letter: str, where: list[Math]
    ) -> str:
        """A long one gives way to a letter, which is then explained in ``where``."""
        level = _CHOICE if formula.is_condition else _SUM
        tex = self._tex(formula.tree, primed, level, is_condition=formula.is_condition)
        if len(formula.text) <= _LONGEST:
            return tex
        joint = r"\iff" if formula.is_condition else "="
        where.append(Math(f"{letter} {joint} {tex}"))
        return letter

    def _pays(self, reward: Formula) -> bool:
        return reward != NOTHING and not (isinstance(self.spec, Spec) and not self.spec.cost)

    def _ending(self, so_far: str, paid: str) -> str:
        return f"G({_sum(so_far, paid)})" if self.is_contest else paid

    def _name(self, name: str) -> str:
        if name == "draw":
            return self.x
        if name == "seen":
            return rf"{self.x} \in \mathit{{seen}}"
        if name.startswith("draw == "):
            return rf"{self.x} = {self._name(name.removeprefix('draw == '))}"
        if name.startswith("count("):
            return rf"\mathrm{{count}}{name.removeprefix('count')}"
        return typeset.name(self.labels.get(name) or name, _OUR_LETTERS)

    def _tex(
        self,
        tree: Tree,
        primed: Collection[str],
        least: int = _CHOICE,
        *,
        is_condition: bool = False,
    ) -> str:
        """In brackets unless it binds as tightly as ``least``. A test gets square ones."""
        tex, level = self._bare(tree, primed)
        is_truth = _OR <= level <= _RELATION
        if is_condition and not is_truth and not isinstance(tree, Constant):
            tex = rf"{self._tex(tree, primed, _SUM)} \ne 0"
            level = _RELATION
        if is_truth and not is_condition:
            return f"[{tex}]"
        return tex if level >= least else f"({tex})"

    def _bare(self, tree: Tree, primed: Collection[str]) -> tuple[str, int]:
        def part(operand: Tree, least: int) -> str:
            return self._tex(operand, primed, least)

        def test(operand: Tree, least: int) -> str:
            return self._tex(operand, primed, least, is_condition=True)

        if tree in self.definitions:
            is_new = any(isinstance(each, Name) and each.name in primed for each in walk(tree))
            return self._name(self.definitions[tree]) + "'" * is_new, _ATOM
        match tree:
            case Constant(value, name):
                if name:
                    return self._name(name), _ATOM
                level = _PRODUCT if value.denominator > 1 else _SIGN if value < 0 else _ATOM
                return digits.ratio(+value), min(level, _SUM) if value < 0 else level
            case Name(name):
                is_test = name == "seen" or name.startswith("draw == ")
                return self._name(name) + "'" * (name in primed), _RELATION if is_test else _ATOM
            case Comparison(relations, (first, *rest)):
                pairs = zip(relations, rest, strict=True)
                chain = (f" {_RELATIONS[sign]} {part(side, _SUM)}" for sign, side in pairs)
                return part(first, _SUM) + "".join(chain), _RELATION
            case Call("if", (condition, then, otherwise)):
                words = rf"\text{{ if }} {test(condition, _OR)} \text{{ else }}"
                return f"{part(then, _SUM)} {words} {part(otherwise, _CHOICE)}", _CHOICE
            case Call("and" | "or" as word, operands):
                level = _AND if word == "and" else _OR
                return rf" \text{{ {word} }} ".join(
                    test(each, level + 1) for each in operands
                ), level
            case Call("not", (operand,)):
                return rf"\text{{not }} {test(operand, _SUM)}", _NOT
            case Call("in", (member, *options)):
                listed = ", ".join(part(option, _SUM) for option in options)
                return rf"{part(member, _SUM)} \in \{{{listed}\}}", _RELATION
            case Call("neg", (operand,)):
                return f"-{part(operand, _PRODUCT)}", _SUM
            case Call("**", (base, exponent)):
                return f"{{{part(base, _ATOM)}}}^{{{part(exponent, _CHOICE)}}}", _POWER
            case Call("//", (left, right)):
                return rf"\lfloor {part(left, _PRODUCT)} / {part(right, _POWER)} \rfloor", _ATOM
            case Call(sign, (left, right)) if sign in _INFIX:
                symbol, level = _INFIX[sign]
                return f"{part(left, level)} {symbol} {part(right, level + 1)}", level
        assert isinstance(tree, Call)
        inner = ", ".join(part(operand, _SUM) for operand in tree.operands)
        if tree.operator == "isqrt":
            return rf"\lfloor \sqrt{{{inner}}} \rfloor", _ATOM
        return (f"|{inner}|" if tree.operator == "abs" else rf"\{tree.operator}({inner})"), _ATOM


def _sum(one: str, other: str) -> str:
    if not one or other == "0":
        return one or other
    return f"{one} - {other[1:]}" if other.startswith("-") else f"{one} + {other}"


def _free(letters: str, taken: Collection[str]) -> str:
    return next((letter for letter in letters if letter not in taken), r"\xi")


def _by_cases(cases: list[tuple[str, str]]) -> str:
    """The first whose condition holds. The last has none."""
    if not cases[1:]:
        return cases[0][0]
    words = [rf"\text{{if }} {cases[0][1]}"]
    words += (
        rf"\text{{else if }} {test}" if test else r"\text{otherwise}" for _, test in cases[1:]
    )
    rows = (f"{amount} & {when}" for (amount, _), when in zip(cases, words, strict=True))
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
