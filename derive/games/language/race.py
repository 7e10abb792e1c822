"""A game file with a target: it describes one turn, and means the race of such turns."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from derive.errors import InputError
from derive.games.language.play import Play, busts_at_once
from derive.games.language.position import Memory, remembering
from derive.games.language.spec import Spec
from derive.games.race_rules import RacePosition, RaceRules
from derive.games.rules import Game, Rule

G = TypeVar("G", bound=Game)
T = TypeVar("T")
_NO_START = "in a race, each turn opens with a draw. Remove it. The answer gives a fair head start."


def raced(turn: G, spec: Spec) -> G:
    """The file's own game, which is its ``turn`` unless it has a target."""
    if spec.target is None:
        return turn
    refuse_continuous(spec)
    for key, is_unfit, problem in (
        ("cost", spec.cost, "would lose banked points, and a race's turns cannot. Remove it."),
        ("discount", spec.discount != 1, "makes no sense in a race to a target. Remove it."),
        ("start", spec.start is not None, _NO_START),
    ):
        if is_unfit:
            raise InputError(f"{spec.place}: {key}", problem)
    if busts_at_once(spec):
        raise InputError(
            spec.place, f"no turn can score, so the race would never end. {spec.why_it_busts}"
        )
    rules = RaceRules(replace(turn, players=1), spec.target, spec.players, spec.place)
    return replace(turn, start=rules.start, actions=rules, minimize=spec.players == 1)


def refuse_continuous(spec: Spec) -> None:
    if spec.law:
        problem = "a race needs whole points, so its draws cannot be continuous. Use dice."
        raise InputError(f"{spec.place}: draw", problem)


def with_memory(rules: RaceRules, spec: Spec, memory: Memory) -> RaceRules:
    """The same race, with positions that remember this much of the turn."""
    play = Play(spec, memory)
    return replace(rules, turn=replace(rules.turn, start=play.start, actions=play))


def remembering_race(rules: RaceRules, rule: Rule, play: Callable[[RaceRules, Rule], T]) -> T:
    """``remembering``, for a rule that reads the positions of a race."""
    if not isinstance(turn := rules.turn.actions, Play):
        return play(rules, rule)

    def attempt(memory: Memory, watched: Rule) -> T:
        def asked(position: RacePosition) -> object:
            return rule(position._replace(turn=watched(position.turn)))

        return play(with_memory(rules, turn.spec, memory), asked)

    return remembering(turn.spec, lambda position: position, attempt)
