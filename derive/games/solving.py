"""Solving a game exactly or to proved digits, and scoring a rule against the best play."""

from fractions import Fraction
from typing import NamedTuple, cast

from derive import inputs
from derive.certified import Certified, Enclosure
from derive.certified import certify as certify_enclosures
from derive.errors import InputError, ProofError
from derive.exact import to_fraction
from derive.games import races
from derive.games.finite.answer import Answer
from derive.games.finite.preparing import Prepared, prepare
from derive.games.language import FileGame, Formula, read_rule
from derive.games.racing import RaceRules
from derive.games.rules import Game, Rule
from derive.games.solution import Score, Solution
from derive.inputs import quote

Value = Fraction | Certified


class Scored(NamedTuple):
    value: Value
    loss: Value


def solve(game: Game, *, no_limits: bool = False) -> Solution:
    """The best of all strategies with a finite expected number of moves, exactly and checked.

    >>> from derive import games
    >>> def actions(face):
    ...     roll = games.uniform(games.go(next_face) for next_face in range(1, 21))
    ...     if face is None:
    ...         return {"roll": roll}
    ...     return {"bank": games.end(face), "pay": games.go(None, reward=-1)}
    >>> games.solve(games.Game(None, actions)).value
    Fraction(91, 6)
    """
    if isinstance(rules := _checked(game).actions, RaceRules):
        return races.solve(rules, None, no_limits=no_limits)
    return Solution(answer(prepare(game, no_limits=no_limits)))


def certify(game: Game, digits: int = 30, *, no_limits: bool = False) -> "Solution[Certified]":
    """Like ``solve``, with numbers that are proved to ``digits`` places."""
    digits = inputs.decimal_places(digits)
    if isinstance(game, FileGame) and game.spec.law:
        from derive.games import continuous

        solved = continuous.Analysis(game.spec, digits, no_limits=no_limits)
        return cast("Solution[Certified]", solved.solution)
    if isinstance(rules := _checked(game).actions, RaceRules):
        return races.solve(rules, digits, no_limits=no_limits)
    if game.players > 1:
        problem = "one player's close call could change another's value, so it takes one player."
        raise InputError("certify", f"{problem} Use games.solve.")
    ready = prepare(game, no_limits=no_limits)
    return Solution(Answer(ready.graph, ready.allowance, digits, try_exact=False))


def score(game: Game, rule: Rule | str | None = None, *, no_limits: bool = False) -> Score:
    """What following ``rule`` is worth, and how much that loses against the best play.

    A rule maps a state to the name of an action. For a game file it may be a condition for
    stopping, such as ``"score >= 25"``, and it defaults to the file's own.
    """
    if isinstance(rules := _checked(game).actions, RaceRules):
        return races.score(rules, rule, no_limits=no_limits)
    ruled = following(game, rule, None, no_limits=no_limits)
    value, loss = compare(ruled, answer(prepare(game, no_limits=no_limits)))
    return Score(cast(Fraction, value), cast(Fraction, loss))


def answer(ready: Prepared, digits: int | None = None) -> Answer:
    """The exact answer, or where its fractions are too long, one to ``digits`` places if given."""
    return Answer(ready.graph, ready.allowance, digits)


def following(
    game: Game, rule: Rule | str | None, digits: int | None, *, no_limits: bool
) -> Answer:
    """The ``answer`` of the game in which ``rule`` makes every choice."""
    if game.players > 1:
        raise InputError("rule", "only a game for one player can score a rule.")
    chosen = _read_rule(game, rule)
    try:
        return answer(prepare(game, no_limits=no_limits, rule=chosen), digits)
    except InputError as error:
        if error.place in ("rule", chosen.place if isinstance(chosen, Formula) else ""):
            raise
        raise type(error)(error.place, f"under the rule, {error.problem}") from None


def compare(ruled: Answer, best: Answer) -> Scored:
    """A rule's value and its loss. A rule that gains would show that the best play is wrong."""

    def loss(bits: int) -> list[Enclosure]:
        ends = [each.at(bits).value(each.graph.start) for each in (best, ruled)]
        (high_low, high_high), (low_low, low_high) = ends[:: best.graph.sign]
        if high_high < low_low:
            raise ProofError("a rule does better than what was found as the best play")
        return [(high_low - low_high, high_high - low_low)]

    value = ruled.number(lambda checked: checked.value(checked.graph.start))
    if best.digits is None or (best.is_exact and ruled.is_exact):
        return Scored(value, to_fraction(loss(0)[0][0]))
    return Scored(value, certify_enclosures(loss, best.digits)[0])


def _read_rule(game: Game, rule: Rule | str | None) -> Formula | Rule:
    if callable(rule):
        return rule
    if not isinstance(game, FileGame):
        raise InputError("rule", "must be a function from a state to the name of an action.")
    if isinstance(rule, str):
        return read_rule(game, rule)
    if rule is None and game.spec.rule:
        return game.spec.rule
    raise InputError("rule", 'give a condition for stopping, such as "score >= 25".')


def _checked(game: Game) -> Game:
    if not isinstance(game, Game):
        raise InputError("game", f"{quote(game)} is not a game. Use games.load or games.Game.")
    return game
