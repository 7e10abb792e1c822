"""From any finite game to a graph that is ready to solve. Each step that shrinks it is checked."""

import math
from dataclasses import dataclass, replace

from derive import limits
from derive.errors import LimitError
from derive.games import check, horizon, language
from derive.games.budget import LIFT, Budget
from derive.games.finite import cap, from_program, from_python, seats, structure
from derive.games.finite.moves import Mover
from derive.games.finite.packing import Columns
from derive.games.graph import Graph
from derive.games.language import FileGame, Play, RuleTable
from derive.games.rules import Game, Number, Rule
from derive.inputs import describe

_LOOK_AHEAD_AT = (4, 64, 1024)  # draws after which an endless gain is looked for


@dataclass(frozen=True)
class Model:
    graph: Graph
    budget: Budget
    rules: check.Rules  # which the checker holds the graph against


def model_of(
    game: Game, *, no_limits: bool, rule: RuleTable | Rule | None = None, least_cap: int = cap.FIRST
) -> Model:
    """With a ``rule``, the graph has only the actions that it chooses."""
    if isinstance(game, FileGame):
        model = _of_file(game, rule, least_cap, Budget(game.spec.place, no_limits=no_limits))
    else:
        assert not isinstance(rule, RuleTable)
        budget = Budget(describe(game.title), no_limits=no_limits)
        witnessed = replace(game, actions=check.Witness(game.actions))
        graph = structure.arranged(from_python.unfold(witnessed, budget, rule))
        model = Model(graph, budget, check.Rules(witnessed, rule))
    graph = model.graph
    rules = model.rules
    if game.players > 1:
        structure.check_cycles(graph, game.players)
        if isinstance(game, FileGame):
            graph = seats.seat_players(graph, game.players, game.spec, model.budget)
    if game.minimize:  # a player who wants a low result wants its negative to be high
        graph = replace(
            graph, sign=-1, amounts=replace(graph.amounts, numerators=-graph.amounts.numerators)
        )
    if game.players == 1 and graph.discount == 1 and (dead := structure.dead_ends(graph)):
        check.confirm_rows(graph, rules)
        check.confirm_dead_ends(graph, *dead)
        graph = structure.avoiding(graph, dead)
        rules = replace(rules, has_dead_ends=True)
    return replace(model, graph=graph, rules=rules)


def _of_file(
    game: FileGame, rule: RuleTable | Rule | None, least_cap: int, budget: Budget
) -> Model:
    program = game.program
    is_alone = not (rule or game.players > 1)
    aim = program.negated() if game.minimize else program
    ceiling = horizon.find(aim) if is_alone else None
    if ceiling is not None:
        check.confirm_horizon(aim, ceiling)
    elif is_alone and (model := _capped(game, cap.lowest(aim, least_cap), budget)):
        return model
    watching = rule.formulas if isinstance(rule, RuleTable) else []

    def unfold(play: Play, rule: RuleTable | Rule | None) -> Model:
        check.confirm_memory(play, *watching)
        mover = Mover(play, ceiling, rule, budget.advising(game.spec.way_to_shrink))
        if program.states == "positions":
            graph = _OfOneScore(game, mover, ceiling, is_alone and not game.minimize).graph()
        else:
            graph = _OfVariables(game, mover).graph()
        rules = check.Rules(language.with_play(game, play), rule, ceiling)
        return Model(structure.arranged(graph), budget, rules)

    if callable(rule):
        return language.remembering(program, rule, unfold)
    return unfold(language.play_of(program, *watching), rule)


def _capped(game: FileGame, limit: int | None, budget: Budget) -> Model | None:
    """None if there is no cap, or no need of one, as no state repeats."""
    if limit is None or game.program.most_draws < math.inf:
        return None
    play = language.play_of(cap.capped(game.program, limit))
    plain = Play(game.program, play.memory, play.view)
    check.confirm_memory(plain)
    mover = Mover(play, None, None, budget.advising(game.spec.way_to_shrink))
    graph = structure.arranged(_OfVariables(game, mover).graph())
    if (graph.targets > graph.sources).all():
        return None
    return Model(graph, budget, check.Rules(language.with_play(game, plain), cap=limit))


class _OfVariables:
    """Unfolding a file with variables. If it is too large, the refusal names one that grows."""

    def __init__(self, game: FileGame, mover: Mover) -> None:
        self.game = game
        self.mover = mover
        self.sizes: list[dict[str, int]] = []  # after each move: how many values each name has had

    def graph(self) -> Graph:
        try:
            return from_program.unfold(self.mover, self._watch)
        except LimitError as error:
            if error.limit is None or not (name := self._growing()):
                raise
            tested = {name for each in self.game.program.conditions() for name in each.names}
            verdict = "the turn seems to have no end"
            if error.limit is not limits.TURN_MOVES and name in tested:
                verdict = f"the game is past the limit of {error.limit:,} {error.limit.unit}"
            way_out = "An amount that only adds to the result can be an action's reward instead."
            problem = f"{verdict}, as {self.game.program.label(name)} keeps growing. {way_out}"
            ways_out = f"{self.game.spec.way_to_end} {LIFT}"
            raise LimitError(error.place, f"{problem} {ways_out}", error.limit) from None

    def _watch(self, moves: int, draws: int, states: Columns) -> None:
        packing = self.mover.packing
        variables = [name for name, _, _ in packing.program.variables if name in states]
        sizes = {name: len(packing.levels[name].values) for name in variables}
        self.sizes.append(
            sizes | ({"draws": draws} if packing.memory.draws_cap == math.inf else {})
        )
        if packing.program.most_draws > limits.STATES:
            self.mover.budget.check(limits.TURN_MOVES, moves)

    def _growing(self) -> str | None:
        """Of those that still took new values of late, one that no condition reads if possible."""
        if len(self.sizes) < 2 or self.game.program.most_draws < math.inf:
            return None
        earlier, latest = self.sizes[-max(2, len(self.sizes) // 8)], self.sizes[-1]
        tested = {name for each in self.game.program.conditions() for name in each.names}
        growing = [name for name in latest if latest[name] > earlier[name]]
        return min(growing, key=lambda name: (name in tested, -latest[name]), default=None)


@dataclass(frozen=True)
class _OfOneScore:
    """Unfolding a file with one score, which is refused early and by its cause if it has no end."""

    game: FileGame
    mover: Mover
    horizon: Number | None
    seeks_most: bool

    def graph(self) -> Graph:
        try:
            return from_program.unfold(self.mover, self._watch)
        except LimitError as error:
            if error.limit is None or not self._is_open_ended():
                raise
            proof = ", and no look-ahead proves that stopping stays best" if self.seeks_most else ""
            problem = f"the turn seems to have no end{proof}. {self.game.spec.way_to_end}"
            raise LimitError(error.place, problem, error.limit) from None

    def _watch(self, moves: int, draws: int, states: Columns) -> None:
        program = self.game.program
        budget = self.mover.budget
        if draws in _LOOK_AHEAD_AT and self.seeks_most and self.horizon is None:
            highest = max(self.mover.packing.values("score", states["score"]))
            if program.growing and check.gains_without_bound(program, highest - 1):
                raise LimitError(
                    budget.title,
                    f"there is no best rule. From a score of {describe(highest)} up, drawing once "
                    "more and then stopping always beats stopping, and those gains add up without "
                    f"bound. {self.game.spec.way_to_end}",
                )
        # A turn whose length has no small bound would take minutes to reach the limit on states.
        if draws == limits.TURN_DRAWS and program.most_draws > limits.STATES:
            assert program.counted
            is_one_path = len(program.counted.values) == 1 and not self._is_open_ended()
            if not (is_one_path or budget.no_limits):
                raise budget.refusal(limits.TURN_DRAWS)

    def _is_open_ended(self) -> bool:
        """Whether nothing in the rules is known to bound the number of positions."""
        program = self.game.program
        if program.most_draws < math.inf:
            return False
        if not program.growing:
            return self.mover.memory.draws_cap == math.inf
        has_ceiling = self.horizon is not None or horizon.ends_at_large_scores(program)
        return horizon.may_sink(program) or not has_ceiling
