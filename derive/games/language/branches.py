"""The plain rules with one parameter left open: every move, with the amounts in it still unread."""

from dataclasses import replace
from typing import NamedTuple

from derive.games.language.evaluate import Evaluator, Scope, as_number, evaluator
from derive.games.language.play import Step
from derive.games.language.position import play_of
from derive.games.language.program import Action, Faces, Program
from derive.games.language.tree import Formula, mentions
from derive.games.rules import Ending, Number, State


class Unread:
    """A formula in the parameter, with the values of its other names. Equal ones are one object."""

    def __init__(self, formula: Formula, scope: Scope, what: str) -> None:
        self.formula = formula
        self.scope = scope
        self.what = what


Amount = Number | Unread


class Branch(NamedTuple):
    weight: Amount
    paid: tuple[Amount, ...]  # to be added up
    target: State | None  # None if play ends


class Move(NamedTuple):
    branches: list[Branch]
    is_discounted: bool


class Branches:
    """A face whose weight has the parameter in it is taken to be possible."""

    def __init__(self, program: Program, parameter: str) -> None:
        self.parameter = parameter
        sources = {id(action.faces): action.faces for action in program.actions if action.faces}
        opened = {key: self._opened(faces) for key, faces in sources.items()}
        actions = (each._replace(faces=opened.get(id(each.faces))) for each in program.actions)
        self.program = replace(program, actions=tuple(actions))
        self.play = play_of(self.program)
        self._readers: dict[int, Evaluator | None] = {}
        self._unread: dict[tuple[object, ...], Unread] = {}

    def move(self, state: State, name: str) -> Move:
        action = self.program.action(name)
        scope = self.play.view.scope(state)
        is_chosen = not scope["awaited"]
        if (awaiting := self.play.awaiting(scope, name)) is not None:
            branches = [Branch(1, (self._amount(action.reward, scope, "cost"),), awaiting)]
        else:
            branches = [self._branch(action, s, is_chosen) for s in self.play.steps(scope, name)]
        return Move(branches, is_chosen)

    def _opened(self, faces: Faces) -> Faces:
        if faces.is_deck or not any(self._has_it(face.weight) for face in faces.typed):
            return faces
        return Faces.of(faces.typed, unknown=self.parameter)

    def _branch(self, action: Action, step: Step, is_paid: bool) -> Branch:
        weight: Amount = step.weight
        if action.faces and action.faces.open_faces:
            face = action.faces.open_faces[step.place]
            weight = self._amount(face.weight, step.before, f"weight of {face}")
        what = "cost" if action.reward.text == "cost" else "reward"
        paid = [self._amount(action.reward, step.before, what)] if is_paid else []
        if step.ending is None:
            return Branch(weight, tuple(paid), self.play.view.state(step.after))
        payoff = self.program.payoff if step.ending is Ending.END else self.program.bust_payoff
        return Branch(weight, (*paid, self._amount(payoff, step.after, "payoff")), None)

    def _amount(self, formula: Formula, scope: Scope, what: str) -> Amount:
        if id(formula) not in self._readers:
            self._readers[id(formula)] = None if self._has_it(formula) else evaluator(formula)
        if read := self._readers[id(formula)]:
            return as_number(read(scope))
        own = {name: scope[name] for name in sorted(formula.names)}
        return self._unread.setdefault((id(formula), *own.values()), Unread(formula, own, what))

    def _has_it(self, formula: Formula) -> bool:
        return mentions(formula.tree, self.parameter)
