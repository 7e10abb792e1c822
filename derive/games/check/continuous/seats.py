"""The proof for several seats with continuous draws, from claims that are each checked in turn.

A seat draws until it is ahead. It then plays a turn whose payoff is its *prize*, the chance that
every later seat fails to stand higher. Let u_d be the density of the score after d draws without a
stop, and K_d the chance of standing in the end for a player who draws again from there. Against a
best score b, a seat stands with the chance

    sum over d of the integral from b up of u_d (1 - K_d), over the scores at which it would stop,

where K_d counts as 0 if it may not draw. One less that is a factor of the earlier seats' prizes.
Forwards, the density of the best score says how much of u_d is still behind and so draws on.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from derive.errors import ProofError
from derive.games.check.continuous.curves import NOTHING, ONE, Claimed, Curve
from derive.games.check.continuous.rules import Rules
from derive.games.check.continuous.turn import Turn
from derive.games.check.continuous.window import Window


class Seat(NamedTuple):
    """What has been confirmed of one seat, going backwards."""

    prize: Curve
    turn: Turn
    fails: Curve


class Table(Window):
    """Call ``seat`` for each from the last to the first, and then ``play`` from the first on."""

    def __init__(
        self, rules: Rules, top: fmpq, regions: Sequence[Claimed], unstopped: Sequence[Claimed]
    ) -> None:
        if not rules.summed:
            raise ProofError("seats are solved for rules that the proof does not cover")
        super().__init__(rules, top, regions)
        self.most_draws = self._crossing if self.regions[-1] else fmpq(len(regions))
        self.unstopped = self._densities(
            unstopped, lambda at, found: found.on(self.regions[at]), ONE
        )
        self.prize = self.window  # of the next seat, going backwards
        self._seats: list[Seat] = []
        self._leader = NOTHING  # the density of the best score
        self._nobody = ONE
        self._wins: list[Curve] = []
        self._draws = NOTHING

    def seat(self, turn: Turn, standing: Sequence[Claimed], fails: Claimed, prize: Claimed) -> None:
        """``turn`` was confirmed for ``self.prize``. The claimed ``prize`` is the next seat's."""
        has_prize = all(stage.payoff is self.prize for stage in turn.stages)
        if not has_prize or turn.regions != self.regions:
            raise ProofError("a seat has played for another prize")
        played = turn.played
        chances = Turn(self.rules, self.regions, standing, played, paying=(ONE, 0))
        rate = NOTHING
        for at, (density, stage) in enumerate(zip(self.unstopped, self.stages, strict=True)):
            again = chances.onward[at].on(self.regions[at]).give_or_take(chances.errors[at])
            rate += density.without(played[at]) * (ONE - again).on(stage.alive.on(self.window))
        below = self._area(rate)
        failing = (ONE - below.at(self.top) + below).give_or_take(turn.doubt * self.most_draws)
        self._seats.insert(0, Seat(self.prize, turn, self._near(fails, failing)))
        self.prize = self._near(prize, self.prize * self._seats[0].fails)

    def play(self, densities: Sequence[Claimed], leader: Claimed) -> None:
        """The next seat's densities of being at each score, and that of the best score after it."""
        prize, turn, fails = self._seats[len(self._wins)]
        played = turn.played
        spared = NOTHING
        if self.rules.spec.start is not None and len(self._wins) == len(self._seats) - 1:
            spared = self._nobody  # facing nobody, the last seat wins by standing on the start
            self._nobody = NOTHING
        beaten = (ONE - spared - self._nobody - self._area(self._leader)).on(self.window)
        behind = [density * beaten for density in self.unstopped]

        def moving(at: int, density: Curve) -> Curve:
            return density.on(played[at], behind[at].on(self.regions[at]))

        stands = NOTHING
        self._draws += ONE - spared
        for at, density in enumerate(self._densities(densities, moving, ONE - spared)):
            stands += (density - behind[at]).without(played[at])
            self._draws += self._area(moving(at, density)).at(self.top)
        self._wins.append(self._area(stands * prize).at(self.top) + spared)
        self._leader = self._near(leader, self._leader * fails + stands)
        self._nobody *= fails.at(self.rules.origin)

    def results(self) -> list[Curve]:
        """Each seat's chance, the draws of them all, and the chance that all go bust."""
        players = self.rules.spec.players
        if not len(self._wins) == len(self._seats) == players:
            raise ProofError("not every seat has played")
        if self.rules.spec.start is not None:
            self._confirm_nobody_stands_on_the_start()
        parting = sum((seat.turn.doubt for seat in self._seats), fmpq(0)) * self.most_draws
        wins = [win.give_or_take(parting) for win in self._wins]
        nobody = self._nobody.give_or_take(parting)
        missing = ONE - sum(wins, nobody)
        if abs(missing(fmpq(0))) > missing.error:
            raise ProofError("the seats' chances do not add up")
        return [*wins, self._draws.give_or_take(parting * self.most_draws * players), nobody]

    def _confirm_nobody_stands_on_the_start(self) -> None:
        for prize, turn, _ in self._seats[:-1]:
            gain = turn.first - prize.at(self.rules.origin)
            if self.rules.opening(turn.first)[1] is None or gain(fmpq(0)) <= gain.error:
                raise ProofError("a seat might stand on the start")
