"""Several seats in turn, with functions of one variable only.

No draw is negative, so a player who is ahead stays ahead or goes bust. A seat therefore draws until
it is ahead, and then plays alone for W(s), the chance that every later seat fails to stand above s.
Ties have no chance.

Backwards, W gives the seat's play, and that gives its own chance F(b) of failing against b. Let Q_d
be its chance of standing when it is ahead after d draws, and u_d the density of d draws without a
stop. Raising b past s makes those who come to s draw again, so F rises at the rate
sum over d of u_d (Q_d - K Q_(d+1)).

Forwards, the density of the best score so far says how much of u_d is still behind. That gives the
density of the seat's own standing score, and so its wins, its draws and the next best score.
"""

from dataclasses import replace
from functools import partial

from flint import fmpq

from derive.algebra.piecewise import ONE, ZERO, Piecewise, interval
from derive.errors import InputError
from derive.games.check import continuous as checker
from derive.games.continuous import proofs, reader, verdicts
from derive.games.continuous.induction import Induction, Worth, densities
from derive.games.continuous.kernels import Sum
from derive.games.continuous.model import Model
from derive.games.continuous.one_player import Attempt, best_of
from derive.games.language import DRAW, STOP


class Seating:
    def __init__(self, model: Model) -> None:
        assert isinstance(model.kernel, Sum)
        self.model = model
        self.kernel = model.kernel
        self.stages = model.stages
        self.bits = model.bits
        self.low = self.kernel.low
        self.high = self.kernel.high
        self.window = interval(self.low, self.high)
        self.most_draws = self.kernel.most_draws if model.repeats else fmpq(len(self.stages))
        self.unstopped = densities(
            model, self.stages, lambda at, found: found.on(self.stages[at].free)
        )

    def solve(self) -> Attempt:
        model = self.model
        prize = self.window
        worths: list[Worth] = []
        plays: list[verdicts.Verdicts] = []
        failing: list[Piecewise] = []
        turns: list[checker.Turn] = []
        regions = [stage.free for stage in self.stages]
        table = checker.Table(model.checked, self.high, regions, self.unstopped)
        for later in range(model.spec.players):
            turn = Induction(model, self.stages, fmpq(1), fmpq(0)).paying(prize)
            if later:
                worth = turn.solve()
                proof = proofs.of_turn(worth, table.prize)
                worth, play = proofs.best(worth, proof)
            else:  # nothing beats a certain win, so the last seat stops as soon as it is ahead
                play = verdicts.always_stopping(model)
                worth = turn.following(play.draws_on).solve()
            played = turn.following(play.draws_on)
            fails, standing = self._failing(played, play.doubt * self.most_draws)
            if not later:
                proof = checker.Turn(
                    model.checked, regions, standing, play.draws_on, paying=(table.prize, 0)
                )
                proof.confirm_regions(None)
                proofs.suppose(proof, play)
                proof.confirm_stopping()
            worths = [worth, *worths]
            plays = [play, *plays]
            failing = [fails, *failing]
            turns = [proof, *turns]
            prize = (prize * fails).rounded(self.bits)
            table.seat(proof, standing, fails, prize)
            proofs.require_near(table.prize.error, prize.error, self.bits)
        self._refuse_standing_at_the_start(worths[:-1])
        wins, draws, nobody = self._forwards(worths, plays, failing, table)
        opening = () if model.spec.start is None else (DRAW,)
        return Attempt(wins, draws, nobody, worths, plays, turns, opening)

    def _failing(self, played: Induction, parting: fmpq) -> tuple[Piecewise, list[Piecewise]]:
        """F for the best play, which parts from this one with at most the chance ``parting``.

        With it comes, by stage, the chance of standing in the end for a player who draws again.
        """
        standing = played.paying(ONE).solve()
        rate = ZERO
        chances = []
        for index, (stage, ours) in enumerate(zip(self.stages, played.stages, strict=True)):
            after = min(index + 1, len(self.stages) - 1)
            again = played.step(stage.free - ours.free, self.stages[after], standing.values[after])
            rate += self.unstopped[index] * (ONE - again).on(stage.alive - ours.free)
            chances.append(standing.onward[index].on(ours.free, again))
        rise = rate.rounded(self.bits).integral(self.low, self.high, self.bits)
        return (ONE - standing.first + rise).on(self.window).widened(parting), chances

    def _forwards(
        self,
        worths: list[Worth],
        plays: list[verdicts.Verdicts],
        failing: list[Piecewise],
        table: checker.Table,
    ) -> tuple[list[Piecewise], Piecewise, Piecewise]:
        """Each seat's chance, the draws of them all, and the chance that all go bust."""
        nobody = ONE
        leader = ZERO
        draws = ZERO
        wins = []
        for worth, play, fails in zip(worths, plays, failing, strict=True):
            # With a start, a last seat that faces nobody wins without a draw.
            is_spared = self.model.spec.start is not None and worth is worths[-1]
            spared, nobody = (nobody, ZERO) if is_spared else (ZERO, nobody)
            beaten = ONE - spared - nobody - leader.integral(self.low, self.high, self.bits)
            behind = [(u * beaten).rounded(self.bits) for u in self.unstopped]
            moving = partial(self._moving, play.draws_on, behind)
            found = densities(self.model, self.stages, moving, ONE - spared)
            stands = ZERO
            for index, density in enumerate(found):
                stands += (density - behind[index]).on(ONE - play.draws_on[index])
                draws += self._total(moving(index, density))
            draws += ONE - spared
            wins.append(self._total(stands * worth.turn.stages[0].payoff) + spared)
            leader = (leader * fails + stands).rounded(self.bits)
            nobody = (nobody * fails.at(self.low)).rounded(self.bits)
            table.play(found, leader)
        parting = sum((play.doubt for play in plays), fmpq(0)) * self.most_draws
        wins = [win.widened(parting) for win in wins]
        draws = draws.widened(parting * self.most_draws * len(plays))
        own = [*wins, draws, nobody.widened(parting)]
        checked = table.results()
        proofs.require_near(max(n.error for n in checked), max(n.error for n in own), self.bits)
        *wins, draws, nobody = map(proofs.agreed, own, checked)
        return wins, draws, nobody

    def _moving(
        self, draws_on: list[Piecewise], behind: list[Piecewise], index: int, density: Piecewise
    ) -> Piecewise:
        """The part of a density that draws again: by choice, or because it is behind."""
        return density.on(draws_on[index], behind[index].on(self.stages[index].free))

    def _total(self, density: Piecewise) -> Piecewise:
        return density.total(self.low, self.high, self.bits)

    def _refuse_standing_at_the_start(self, worths: list[Worth]) -> None:
        spec = self.model.spec
        if spec.start is None:
            return
        must_stop = reader.holds(spec.must_stop, spec.start, 0)
        for worth in worths:
            options = {STOP: standing(worth, self.low), DRAW: worth.first}
            if must_stop or STOP in best_of(options):
                problem = "a player might stand on it, and ties of continuous sums are not solved."
                raise InputError(f"{spec.place}: start", f"{problem} Lower it.")


def standing(worth: Worth, score: fmpq) -> Piecewise:
    """The chance of winning by standing on a score. At the top it is the limit from below."""
    prize = worth.turn.stages[0].payoff
    return prize.mirrored().at(-score) if prize.cuts[-1:] == (score,) else prize.at(score)


def facing(worth: Worth, best: fmpq) -> Worth:
    """A seat's chances at every score, behind or ahead, when it has ``best`` to beat."""
    model = worth.turn.model
    ahead = interval(best, None)
    stages = [replace(s, payoff=worth.turn.stages[0].payoff.on(ahead)) for s in model.stages]
    return Induction(model, stages, fmpq(1), fmpq(0)).solve()
