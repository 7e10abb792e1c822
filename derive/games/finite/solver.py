"""Solving a finite game: its ``model`` is made ready, and its ``results`` are found and checked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from derive.certified import Enclosure
from derive.decimals import Places
from derive.errors import InputError
from derive.exact import from_coprime, to_fraction
from derive.games import check
from derive.games.arrays import Indices
from derive.games.finite import decisions, distribution
from derive.games.finite.model import Model, model_of
from derive.games.finite.policy import may_never_end
from derive.games.finite.results import Results
from derive.games.graph import NO_STATE, Graph
from derive.games.language import FileGame, Play, RuleTable, Spec
from derive.games.rules import ActionName, Game, Number, Rule, State
from derive.games.solved import Quantity, Value, first_threshold, no_such_state, turn_quantities
from derive.games.strategy import Advice, Decisions, Slice, Strategy, brief_advice
from derive.inputs import describe

if TYPE_CHECKING:
    from sympy import Rel

    from derive.games.finite.own_steps import OwnSteps

_LEAST_WORK = 5_000
_WORK_IN_PYTHON = 5  # for each outcome, as against 1 in a file
_DEAD_ENDS = "never take an action that risks a dead end, from which play could not finish"


class FiniteSolver:
    def __init__(
        self, game: Game, digits: int | None, *, try_exact: bool = True, no_limits: bool = False
    ) -> None:
        if game.players > 1 and not try_exact:
            problem = "one player's close call could change another's value"
            raise InputError("certify", f"{problem}, so it takes one player. Use games.solve.")
        model, self._results = _solved(game, digits, try_exact=try_exact, no_limits=no_limits)
        self._game = game
        self._is_file = isinstance(game, FileGame)
        self._choices = model.choices
        self.title = game.title
        self.digits = digits
        self.is_exact = self._results.is_exact
        self.horizon = model.rules.horizon
        self.cap = model.rules.cap
        self.has_dead_ends = model.rules.has_dead_ends
        self.state_count = int(np.count_nonzero(model.choices.origins != NO_STATE))
        self.outcomes = model.choices.outcome_count
        each_outcome = 1 if self._is_file else _WORK_IN_PYTHON
        self.work = _LEAST_WORK + each_outcome * self.outcomes

    def __getstate__(self) -> dict[str, Any]:
        """A pickled solution needs neither the game's own code nor a table that is half read."""
        unneeded = "decisions", "_every_decision", "own_steps"
        kept = {name: value for name, value in vars(self).items() if name not in unneeded}
        return kept if self._is_file else kept | {"_game": None}

    @property
    def value(self) -> Value:
        return self._results.value

    def enclose(self, bits: int | None) -> Enclosure:
        return self._results.enclose(bits)

    @cached_property
    def seat_values(self) -> tuple[Value, ...]:
        later = (self._value(self._choices.start, seat) for seat in range(1, self._choices.players))
        return self.value, *later

    def quantities(self) -> Iterator[Quantity]:
        results = self._results
        return turn_quantities(
            self.seat_values, lambda: results.draws, lambda: results.busts, is_file=self._is_file
        )

    def under(self, rule: RuleTable | Rule) -> Results:
        if self._game.players > 1:
            raise InputError("rule", "only a game for one player can score a rule.")
        try:
            model = model_of(self._game, no_limits=self._results.budget.no_limits, rule=rule)
            return Results(model.choices, model.budget, self.digits, rules=model.rules)
        except InputError as error:
            if error.place.startswith(rule.place if isinstance(rule, RuleTable) else "rule"):
                raise
            raise type(error)(error.place, f"under the rule, {error.problem}") from None

    def worths(self, state: State) -> dict[ActionName, Value]:
        return self.worths_in([state])[0]

    def worths_in(self, states: Iterable[State]) -> list[dict[ActionName, Value]]:
        """A large game is solved again for them, but only once."""
        choices = self._choices
        nodes = list(map(self._node, states))
        actions = chain.from_iterable(map(choices.actions, nodes))
        targets = (branch.target for action in actions for branch in choices.outcomes(action))
        if not isinstance(choices, Graph):
            self._results.hold(target for target in targets if target < choices.size)

        def worth(node: int, action: int) -> Value:
            return self._results.number(lambda checked: checked.worth(action, self._seat(node)))

        return [{choices.name(each): worth(n, each) for each in choices.actions(n)} for n in nodes]

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        may_be_best = self._results.policy.may_be_best
        actions = self._choices.actions(self._node(state))
        return tuple(self._choices.name(action) for action in actions if may_be_best[action])

    def play(self, state: State) -> Mapping[ActionName, Value]:
        return {self.action(state): Fraction(1)}

    def action(self, state: State) -> ActionName:
        return self._choices.name(self._results.policy.action(self._node(state)))

    def action_anywhere(self, state: State) -> ActionName:
        """Also above a horizon or a cap, where not every state is solved."""
        play = self._game.actions
        if isinstance(play, Play) and self.cap is not None:
            return self.action(play.capped(state, self.cap))
        if not isinstance(play, Play) or self.horizon is None:
            return self.action(state)
        is_above = play.view.scope(state)[str(play.program.growing)] > self.horizon
        return str(play.program.stop) if is_above else self.action(state)

    def states(self) -> tuple[State, ...]:
        return self._states(np.arange(self._choices.size))

    def close_calls(self) -> tuple[State, ...]:
        if self.is_exact:
            return ()
        return self._states(np.flatnonzero(self._results.policy.has_several))

    def table(self) -> list[dict[str, Any]]:
        states = self._states(self._with_a_choice)
        self._results.hold(map(int, self._with_a_choice))
        fields = self._choices.states.fields(states)
        return [
            {"state": state}
            | {name: getattr(state, name, None) for name in fields if name != "state"}
            | {
                "action": self.action(state),
                "best_actions": self.best_actions(state),
                "value": self._value(node := self._node(state), self._seat(node)),
            }
            for state in states
        ]

    def distribution(self) -> dict[Fraction, Value] | None:
        budget = self._results.budget.advising("A simulation can estimate the distribution.")
        chances = distribution.results(self._results.proved_play.stored(budget), budget)
        if chances is None:
            return None
        return {
            from_coprime(result.numerator, result.denominator): self._exactly(chance)
            for result, chance in sorted(chances.items())
        }

    @cached_property
    def decisions(self) -> Decisions:
        if self.horizon is None:
            return self._every_decision
        return self._every_decision.up_to(self.horizon)

    @property
    def strategy(self) -> Strategy:
        return self.decisions.strategy

    @cached_property
    def thresholds(self) -> Mapping[str, Number]:
        if self._is_file:
            return decisions.file_thresholds(
                self.decisions, self._every_decision, self._choices.players
            )
        return decisions.python_threshold(self._results, self._with_a_choice, self.decisions)

    @property
    def stop_at(self) -> int | Value | None:
        return first_threshold(self.thresholds)

    def advice(self, places: Places) -> Advice:
        advice = brief_advice(self.decisions)
        if not self.has_dead_ends:
            return advice
        clauses = advice.clauses
        if not self.decisions.size:
            first = describe(self._choices.name(self._results.policy.action(self._choices.start)))
            clauses = (f"that leaves one action in each state: at the start, {first}",)
        return replace(advice, clauses=(_DEAD_ENDS, *clauses))

    @cached_property
    def own_steps(self) -> "OwnSteps | None":
        """Those of a file with one score, for one player who wants it high."""
        game = self._game
        if not isinstance(game, FileGame) or game.players > 1 or game.minimize:
            return None
        from derive.games.finite.own_steps import OwnSteps

        spec = game.spec
        return OwnSteps(spec, self) if isinstance(spec, Spec) and spec.is_narrow else None

    @property
    def relation(self) -> "Rel | None":
        found = self.own_steps and (self.own_steps.look_ahead or self.own_steps.balance)
        return found.relation if found else None

    def slice(self) -> tuple[Slice, list[State]]:
        """States along which a figure can compare the actions."""
        found = self._every_decision.longest_slice(decisions.held(self._every_decision))
        origins = self._choices.origins[self._with_a_choice[found.rows]]
        return found, self._choices.states.representatives(origins)

    @cached_property
    def may_never_end(self) -> bool:
        """Whether the best play can go on for ever, as it may with a discount."""
        return may_never_end(self._results.policy.played)

    @property
    def draws_as_played(self) -> float:
        """The expected draws of a player who settles each close call by the first action."""
        return float(self._results.draws_as_played)

    @cached_property
    def largest_amount(self) -> Fraction:
        """About the size of the largest single reward, or value of a state."""
        return to_fraction(self._results.finest.largest)

    @cached_property
    def _with_a_choice(self) -> Indices:
        """The nodes with a choice, in the order in which play can come to them."""
        has_a_choice = np.diff(self._choices.first_action) > 1
        nodes = np.arange(len(has_a_choice), dtype=self._choices.origins.dtype)[has_a_choice]
        if self._is_file:
            return nodes
        return nodes[np.argsort(self._choices.origins[nodes])]

    @cached_property
    def _every_decision(self) -> Decisions:
        found = decisions.of_nodes(self._results, self._with_a_choice)
        if not isinstance(self._game, FileGame):
            return found
        program = self._game.program
        if not found.score and program.growing and program.stop:
            found = found.along_one(program.label(program.growing), program.stop)
        if found.score and self.cap is not None:
            found.score = replace(found.score, is_capped=self.cap in found.score.numbers)
        return found

    def _exactly(self, number: fmpq) -> Value:
        return self._results.number(lambda checked: (number, number))

    def _value(self, node: int, seat: int) -> Value:
        return self._results.number(lambda checked: checked.value(node, seat))

    def _seat(self, node: int) -> int:
        return 0 if self._choices.seats is None else int(self._choices.seats[node])

    def _states(self, nodes: Indices) -> tuple[State, ...]:
        self._results.budget.advising("Look the states up one by one.").check_size(len(nodes), 0)
        origins = self._choices.origins[nodes]
        origins = origins[np.lexsort((origins, nodes != self._choices.start))]
        return tuple(
            self._choices.states.listed(origins[origins != NO_STATE], self._results.budget)
        )

    def _node(self, state: State) -> int:
        node = self._choices.node(state)
        if node is None:
            raise no_such_state(state, self._game and self._game.start)
        return node


def _solved(
    game: Game, digits: int | None, *, try_exact: bool, no_limits: bool
) -> tuple[Model, Results]:
    """A cap is doubled until it is high enough."""
    model = model_of(game, no_limits=no_limits)
    while True:
        graph = model.choices
        rules = model.rules
        results = Results(graph, model.budget, digits, try_exact=try_exact, rules=rules)
        if rules.cap is None:
            return model, results
        assert isinstance(graph, Graph)
        if check.is_safe_at_the_cap(graph, rules, results.policy.may_be_best):
            return model, results
        model = model_of(game, no_limits=no_limits, least_cap=2 * rules.cap)
