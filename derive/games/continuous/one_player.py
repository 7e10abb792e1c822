"""One player's results: the value, and the draws and busts of the play that attains it."""

from dataclasses import dataclass

from derive.algebra.piecewise import ONE, ZERO, Piecewise, constant, maximum
from derive.certified import Unbounded
from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.check import continuous as checker
from derive.games.continuous import proofs, reader
from derive.games.continuous.induction import Induction, Worth
from derive.games.continuous.model import Model
from derive.games.continuous.verdicts import Verdicts
from derive.games.language import DRAW, STOP, Formula, Spec


@dataclass(frozen=True)
class Attempt:
    """A game solved at one precision. The lists have an entry for each seat."""

    values: list[Piecewise]
    draws: Piecewise | None  # None if the play never ends, or is too long for its doubts
    busts: Piecewise | None
    worths: list[Worth]
    choices: list[Verdicts]
    proofs: list[checker.Turn]
    opening: tuple[str, ...] = ()  # the best actions on the starting score, if it has a choice
    is_endless: bool = False  # whether the best play may draw for ever
    is_opening_close: bool = False  # whether the start has two actions that are not proved to tie

    @property
    def has_close_call(self) -> bool:
        """If so, all but a lone player's value is for one of the plays that may be best."""
        if STOP in self.opening:  # play goes no further
            return self.is_opening_close
        return any(play.has_close_call for play in self.choices)


def solve(model: Model) -> Attempt:
    turn = Induction(model, model.stages, model.discount, model.cost)
    worth = turn.solve()
    proof = proofs.of_turn(worth)
    worth, best = proofs.best(worth, proof)
    value = worth.first
    opening = {}
    if model.spec.start is not None:
        opening = options_at_start(worth)
        value = maximum(opening[STOP], opening.get(DRAW, opening[STOP]), model.bits)
    actions = best_of(opening)
    is_close = len(actions) > 1 and any(option.error for option in opening.values())
    if opening:
        value, is_tie = _confirmed(value, actions, proof)
        is_close |= len(actions) > 1 and not is_tie
    draws, busts = (ZERO, ZERO) if STOP in actions else _draws_and_busts(turn, best, proof)
    regions = best.draws_on
    is_endless = STOP not in actions and all(regions) and model.can_last(regions[-1])
    if STOP not in actions and is_endless != proof.is_endless:
        raise ProofError("the checker does not agree on whether play can go on for ever")
    actions = actions if DRAW in opening else ()
    return Attempt([value], draws, busts, [worth], [best], [proof], actions, is_endless, is_close)


def _confirmed(
    value: Piecewise, actions: tuple[str, ...], proof: checker.Turn
) -> tuple[Piecewise, bool]:
    """The value of the start, and whether its actions tie. The best ones are among ``actions``."""
    found, may_stop, may_draw = proof.rules.best_opening(proof.first)
    if (may_stop and STOP not in actions) or (may_draw and DRAW not in actions):
        raise ProofError("the best action on the start is not proved")
    return proofs.agreed(value, found), may_stop and may_draw and not found.error


def rule_value(model: Model, rule: Formula) -> Piecewise:
    """``model`` has to be made with the rule."""
    spec = model.spec
    if spec.start is not None and not _may_open(spec, rule):
        stopping, drawing = model.checked.opening(checker.NOTHING)
        if drawing is not None:
            raise ProofError("the rule does not stop on the start")
        return proofs.agreed(_opening_payoff(spec), stopping)
    worth = Induction(model, model.stages, model.discount, model.cost, chooses=False).solve()
    first = proofs.of_turn(worth).first
    if spec.start is None:
        return proofs.agreed(worth.first, first)
    stopping, drawing = model.checked.opening(first)
    found = stopping if drawing is None else drawing
    return proofs.agreed(worth.turn.net(worth.first), found)


def options_at_start(worth: Worth) -> dict[str, Piecewise]:
    spec = worth.turn.model.spec
    options = {STOP: _opening_payoff(spec)}
    if _may_open(spec, None):
        options[DRAW] = worth.turn.net(worth.first)
    return options


def _opening_payoff(spec: Spec) -> Piecewise:
    return constant(to_fmpq(reader.exactly(spec.payoff, spec.start, 0)))


def _may_open(spec: Spec, rule: Formula | None) -> bool:
    """Whether the player may draw from the starting score."""
    return not any(reader.holds(each, spec.start, 0) for each in (spec.must_stop, rule))


def best_of(options: dict[str, Piecewise]) -> tuple[str, ...]:
    """The actions that no other is proved to beat."""
    ends = {name: worth.enclosure for name, worth in options.items()}
    return tuple(name for name in ends if all(ends[name][1] >= low for low, _ in ends.values()))


def _draws_and_busts(
    turn: Induction, best: Verdicts, proof: checker.Turn
) -> tuple[Piecewise | None, Piecewise | None]:
    """Those of our play, widened by the chance that the best play ever parts from it.

    If our play makes at most n more draws on average, that chance p is at most n times the doubt.
    The best play then makes at most n + p n + p^2 n + ... draws, of which all but n are the error.
    """
    *earlier, last = best.draws_on
    # Drawing for ever risks no bust, and the draws are counted only where it cannot come to that.
    can_last = turn.model.can_last(last)
    played = turn.following([*earlier, ZERO if can_last else last])
    is_safe = all(stage.alive == ONE == stage.allowed for stage in turn.model.rules)
    unproved = None, proofs.agreed(ZERO, proof.no_busts()) if is_safe else None
    try:
        counting = played.paying(ZERO, cost=-1).solve()
        standing = None if is_safe else played.paying(ONE).solve()
        claimed = standing.onward if standing else None
        checked_draws, checked_busts = proof.counts(counting.onward, claimed)
    except Unbounded:  # a stop is too rare for this precision, but the value does not need these
        return unproved
    most = 1 + max(onward.size for onward in counting.onward)
    parting = best.doubt * most
    if 2 * parting > 1:
        return unproved
    draws = (ONE + counting.first).widened(2 * parting * most)
    busts = (ONE - standing.first).widened(parting) if standing else ZERO
    busts = proofs.agreed(busts, checked_busts)
    return None if checked_draws is None else proofs.agreed(draws, checked_draws), busts
