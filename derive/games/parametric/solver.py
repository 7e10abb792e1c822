"""The value of a game file as an exact formula in one of its parameters."""

from collections.abc import Mapping
from dataclasses import replace

from derive import inputs
from derive.algebra.roots import Root
from derive.digits import brief
from derive.errors import InputError
from derive.games.check import parametric as checker
from derive.games.language import FileGame, Spec, with_parameters
from derive.games.language.numbers import key_of
from derive.games.parametric import horizon, walk
from derive.games.parametric.layout import Layout, lay_out
from derive.games.parametric.pieces import Piece, Pieces
from derive.games.parametric.question import Question, budget_for
from derive.games.race_rules import RaceRules
from derive.games.rules import Game, State
from derive.games.strategy import Strategy, of_best
from derive.inputs import Amount, quote, suggest


def solve(question: Question) -> Pieces:
    layout = lay_out(question, horizon.find(question))
    runs = walk.runs(question, layout)
    claim = claim_of(layout, runs)
    checker.confirm(
        question.program, question.name, question.low.ends[0], question.high.ends[0], claim
    )
    pieces = tuple(
        Piece(
            (run.stretches[0].low, run.stretches[-1].high),
            run.stretches[0].low is run.stretches[0].high,
            run.stretches[-1].includes_high,
            -run.value if question.spec.minimize else run.value,
            _strategy(claimed.play, layout),
        )
        for run, claimed in zip(runs, claim.pieces, strict=True)
    )
    return Pieces(question.name, pieces, layout.horizon)


def _strategy(actions: Mapping[State, str], layout: Layout) -> Strategy:
    best = {position: (action,) for position, action in actions.items()}
    return of_best(best, list(actions.values()), layout.play, is_exact=True).strategy


def ask(game: Game, name: str, low: Amount, high: Amount, *, no_limits: bool = False) -> Question:
    """Refuse, before any work, what no formula can be found for."""
    if isinstance(race := getattr(game, "actions", None), RaceRules):
        problem = "a formula needs a finite game for one player, and this has a target."
        raise InputError(race.place, f"{problem} Try values with --set {name}=... instead.")
    if not isinstance(game, FileGame):
        problem = "a formula needs a game file, as games.load gives it. Python code could do "
        raise InputError("game", f"{problem}anything with a parameter, so no proof covers a range.")
    spec = game.spec
    spellings = {key_of(known): known for known in spec.settable}
    if not isinstance(name, str) or key_of(name) not in spellings:
        advice = suggest(str(name), spec.settable)
        raise InputError(spec.place, f"it has no parameter {quote(name)}. {advice}")
    name = spellings[key_of(name)]
    instead = f"Try values with --set {name}=... instead."
    if spec.law:
        problem = "a formula over a range needs a finite game, and this has a continuous draw."
        way_out = "Without it, report solve gives any closed form or recurrence that it can derive."
        raise InputError(spec.place, f"{problem} {way_out} {instead}")
    if spec.players > 1:
        problem = "a formula needs a finite game for one player, and this has several players."
        raise InputError(spec.place, f"{problem} {instead}")
    # Setting it makes it an unknown of its own, even if the file works it out from others.
    values = {"discount": spec.discount} | spec.parameters
    values |= {"cost": spec.cost} if isinstance(spec, Spec) else {}
    if name in values:
        spec = with_parameters(game, {name: values[name]}).spec
    if name not in values or name in spec.structural:
        problem = f"{name} can change which states exist, so the value has no formula in it."
        raise InputError(spec.place, f"{problem} {instead}")
    if name in spec.rule_only:
        problem = f"{name} occurs only in the rule, so the best play does not depend on it."
        raise InputError(spec.place, f"{problem} {instead}")
    spec = replace(spec, minimize=game.minimize)
    return Question(
        spec, name, *read_range(name, low, high), budget_for(spec.place, no_limits=no_limits)
    )


def read_range(name: str, low: Amount, high: Amount) -> tuple[Root, Root]:
    start = inputs.amount("low", low)
    stop = inputs.amount("high", high)
    if start >= stop:
        problem = f"the range must run upwards, not from {brief(start)} to {brief(stop)}."
        raise InputError(name, problem)
    return Root.of(start), Root.of(stop)


def claim_of(layout: Layout, runs: list[walk.Run]) -> checker.Claim:
    """The answer and its proof as plain data, for the checker."""
    nodes = list(layout.nodes.items())
    pieces = [
        checker.ClaimedPiece(
            (run.value.numerator, run.value.denominator),
            {
                nodes[node][0]: list(nodes[node][1].moves)[place]
                for node, place in sorted(run.played.items())
                if nodes[node][1].has_choice
            },
            [
                checker.ClaimedStretch(
                    checker.End(low.polynomial, *low.ends),
                    checker.End(high.polynomial, *high.ends),
                    includes_high,
                    [(value.numerator, value.denominator) for value in best.values],
                )
                for low, high, includes_high, _, best in run.stretches
            ],
        )
        for run in runs
    ]
    return checker.Claim(list(layout.nodes), layout.horizon, pieces)
