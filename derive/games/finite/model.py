"""From any finite game to one that is ready to solve. Each step that shrinks it is checked."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from derive import limits
from derive.errors import LimitError
from derive.games import check, horizon, language
from derive.games.budget import LIFT, Budget
from derive.games.finite import aims, cap, from_program, from_python, seats, structure
from derive.games.finite.moves import Mover
from derive.games.finite.search import Search
from derive.games.graph import Choices, Graph
from derive.games.language import FileGame, Play, RuleTable
from derive.games.rules import Game, Number, Rule
from derive.inputs import describe

_LOOK_AHEAD_AT = (4, 64, 1024)  # draws after which an endless gain is looked for


@dataclass(frozen=True)
class Model:
    choices: Choices
    budget: Budget
    rules: check.Rules  # which the checker holds the stages against


def model_of(
    game: Game, *, no_limits: bool, rule: RuleTable | Rule | None = None, least_cap: int = cap.FIRST
) -> Model:
    """With a ``rule``, it has only the actions that it chooses."""
    if isinstance(game, FileGame):
        model = _of_file(game, rule, least_cap, Budget(game.spec.place, no_limits=no_limits))
    else:
        assert not isinstance(rule, RuleTable)
        budget = Budget(describe(game.title), no_limits=no_limits)
        witnessed = replace(game, actions=check.Witness(game.actions))
        unfolded = structure.arranged(from_python.unfold(witnessed, budget, rule))
        model = Model(unfolded, budget, check.Rules(witnessed, rule))
    graph = model.choices
    rules = model.rules
    if game.players > 1:
        assert isinstance(graph, Graph)
        structure.check_cycles(graph, game.players)
        if isinstance(game, FileGame):
            graph = seats.seat_players(graph, game.players, game.spec, model.budget)
    if game.minimize:
        graph = replace(graph, sign=-1)
    may_be_stuck = game.players == 1 and graph.discount == 1
    if may_be_stuck and isinstance(graph, Graph) and (dead := structure.dead_ends(graph)):
        replay = check.Replay(graph, rules)
        for stage in aims.stages(graph):
            replay.read(stage)
        check.confirm_dead_ends(graph, *dead)
        graph = structure.avoiding(graph, dead)
        rules = replace(rules, has_dead_ends=True)
    return replace(model, choices=graph, rules=rules)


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
        must_store = game.players > 1 or callable(rule)
        if program.states == "positions":
            seeks_most = is_alone and not game.minimize
            turn = _OfOneScore(game, mover, ceiling, seeks_most).turn(must_store)
        else:
            turn = _OfVariables(game, mover).turn(must_store)
        return Model(turn, budget, check.Rules(language.with_play(game, play), rule, ceiling))

    if callable(rule):
        return language.remembering(program, rule, unfold)
    return unfold(language.play_of(program, *watching), rule)


def _capped(game: FileGame, limit: int | None, budget: Budget) -> Model | None:
    """None if there is no cap, or no need of one, as no state repeats."""
    if limit is None:
        return None
    play = language.play_of(cap.capped(game.program, limit))
    plain = Play(game.program, play.memory, play.view)
    check.confirm_memory(plain)
    mover = Mover(play, None, None, budget.advising(game.spec.way_to_shrink))
    graph = _OfVariables(game, mover).turn(must_store=True)
    if not graph.has_cycles:
        return None
    return Model(graph, budget, check.Rules(language.with_play(game, plain), cap=limit))


class _OfVariables:
    """Unfolding a file with variables. If it is too large, the refusal names one that grows."""

    def __init__(self, game: FileGame, mover: Mover) -> None:
        self.game = game
        self.mover = mover
        self.tested = {name for each in game.program.conditions() for name in each.names}
        self.sizes: list[dict[str, int]] = []  # after each move: how many values each name has had

    def turn(self, must_store: bool) -> Choices:
        try:
            return from_program.unfold(self.mover, self._watch, must_store=must_store)
        except LimitError as error:
            if error.limit is None or not (growing := self._growing()):
                raise
            name = growing[0]
            verdict = "the turn seems to have no end"
            if error.limit is not limits.TURN_MOVES and name in self.tested:
                verdict = f"the game is past the limit of {error.limit:,} {error.limit.unit}"
            way_out = "An amount that only adds to the result can be an action's reward instead."
            problem = f"{verdict}, as {self.game.program.label(name)} keeps growing. {way_out}"
            ways_out = f"{self.game.spec.way_to_end} {LIFT}"
            raise LimitError(error.place, f"{problem} {ways_out}", error.limit) from None

    def _watch(self, search: Search) -> None:
        packing = self.mover.packing
        variables = [name for name, _, _ in packing.program.variables if name in packing.digits]
        sizes = {name: packing.digits[name].size for name in variables}
        if packing.memory.draws_cap == math.inf:
            sizes["draws"] = search.draws
        self.sizes.append(sizes)
        if packing.program.most_draws > limits.STATES:
            self.mover.budget.check(limits.TURN_MOVES, len(search.cuts) - 2)
        if search.is_large and (growing := self._growing()) and self.tested.isdisjoint(growing):
            self.mover.budget.check_size(search.states, search.drawn)

    def _growing(self) -> list[str]:
        """Those that still took new values of late. One that no condition reads comes first."""
        if len(self.sizes) < 2 or self.game.program.most_draws < math.inf:
            return []
        earlier = self.sizes[-max(2, len(self.sizes) // 8)]
        latest = self.sizes[-1]
        growing = [name for name in latest if latest[name] > earlier[name]]
        return sorted(growing, key=lambda name: (name in self.tested, -latest[name]))


@dataclass(frozen=True)
class _OfOneScore:
    """Unfolding a file with one score, which is refused early and by its cause if it has no end."""

    game: FileGame
    mover: Mover
    horizon: Number | None
    seeks_most: bool

    def turn(self, must_store: bool) -> Choices:
        try:
            return from_program.unfold(self.mover, self._watch, must_store=must_store)
        except LimitError as error:
            if error.limit is None or not self._is_open_ended:
                raise
            proof = ", and no look-ahead proves that stopping stays best" if self.seeks_most else ""
            problem = f"the turn seems to have no end{proof}. {self.game.spec.way_to_end}"
            raise LimitError(error.place, problem, error.limit) from None

    def _watch(self, search: Search) -> None:
        draws = search.draws
        program = self.game.program
        budget = self.mover.budget
        if draws in _LOOK_AHEAD_AT and self.seeks_most and self.horizon is None:
            highest = max(self.mover.packing.values("score", search.latest["score"]))
            if program.growing and check.gains_without_bound(program, highest - 1):
                raise LimitError(
                    budget.title,
                    f"there is no best rule. From a score of {describe(highest)} up, drawing once "
                    "more and then stopping always beats stopping, and those gains add up without "
                    f"bound. {self.game.spec.way_to_end}",
                )
        if search.is_large and self._is_open_ended:
            budget.check_size(search.states, search.drawn)
        # A turn whose length has no small bound would take minutes to reach the limit on states.
        if draws == limits.TURN_DRAWS and program.most_draws > limits.STATES:
            assert program.counted
            is_one_path = len(program.counted.values) == 1 and not self._is_open_ended
            if not (is_one_path or budget.no_limits):
                raise budget.refusal(limits.TURN_DRAWS)

    @cached_property
    def _is_open_ended(self) -> bool:
        """Whether nothing in the rules is known to bound the number of positions."""
        program = self.game.program
        if program.most_draws < math.inf:
            return False
        if not program.growing:
            return self.mover.memory.draws_cap == math.inf
        has_ceiling = self.horizon is not None or horizon.ends_at_large_scores(program)
        return horizon.may_sink(program) or not has_ceiling
