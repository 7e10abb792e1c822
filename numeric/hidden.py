"""Turns that are played unseen, by simulation. A result is signed so that the highest wins."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from derive.games.language import Spec
from derive.games.rules import ActionName, Draw, Effect, Ending, Game, Outcome, State
from numeric import continuous, games
from numeric.tables import Floats

BUST = -math.inf

_UNIT = 2**60  # of a chance


class WithDice:
    """``play`` gives the chances of the actions. A rival who passes ``states`` goes bust."""

    def __init__(
        self,
        game: Game,
        sign: int,
        play: Callable[[State], Mapping[ActionName, float]],
        states: int,
    ) -> None:
        self._start = game.start
        self._actions = cache(game.actions)
        self._sign = sign
        self._play = play
        self._states = states

    def results(self, threshold: float | None, turns: int, seed: int) -> Floats:
        """With a threshold, the player ends the turn from there up, and goes on below it."""
        found: set[State] = set()

        def mixed(state: State) -> dict[str, Effect]:
            offered = self._actions(state)
            found.add(state)
            if threshold is None:
                chances = self._play(state) if len(offered) > 1 else dict.fromkeys(offered, 1.0)
            elif len(found) > self._states:
                return {"": self._signed(Outcome(Ending.BUST, 0))}
            else:
                chances = {self._by_threshold(offered, threshold): 1.0}
            outcomes: list[Outcome] = []
            weights = []
            for name, chance in chances.items():
                draw = each if isinstance(each := offered[name], Draw) else Draw((each,), (1,), 1)
                outcomes += map(self._signed, draw.outcomes)
                weights += [round(chance * _UNIT * (x / draw.total)) for x in draw.weights or ()]
            return {"": Draw(tuple(outcomes), tuple(weights))}

        return games.play(Game(self._start, mixed), lambda state: "", turns, seed)[:, 0]

    def _by_threshold(self, offered: Mapping[ActionName, Effect], threshold: float) -> ActionName:
        sure = {
            name: float(self._signed(effect).reward)  # type: ignore[arg-type]
            for name, effect in offered.items()
            if isinstance(effect, Outcome) and isinstance(effect.state, Ending)
        }
        best = max(sure, key=sure.__getitem__, default=None)
        if best is not None and sure[best] >= threshold:
            return best
        return next((name for name in offered if name not in sure), best)

    def _signed(self, outcome: Outcome) -> Outcome:
        reward = BUST if outcome.state is Ending.BUST else self._sign * outcome.reward
        return outcome._replace(reward=reward)  # type: ignore[arg-type]


class WithLaw:
    """``stops_from`` gives the threshold after so many draws."""

    def __init__(self, spec: Spec, stops_from: Callable[[int], float]) -> None:
        self._alone = replace(spec, players=1)
        self._stops_from = stops_from

    def results(self, threshold: float | None, turns: int, seed: int) -> Floats:
        def stops(seat: int, draws: int, scores: Floats) -> continuous.Flags:
            return scores >= (self._stops_from(draws) if threshold is None else threshold)

        played = continuous.play(self._alone, stops, turns, seed)
        return np.where(played.busts, BUST, played.results[:, 0])


def shares(own: Floats, others: Floats, *, is_bust_shared: bool) -> Floats:
    """One player's part of the win in each game. ``others`` has a row for each other player."""
    leads = (own >= others.max(axis=0)) & ((own > BUST) | is_bust_shared)
    return np.asarray(leads / (1 + (others == own).sum(axis=0)))


def rival_thresholds(results: Floats, count: int) -> list[float]:
    """Spread over the results that were stood on, from the lowest."""
    stood = np.sort(results[results > BUST])
    return sorted(set(stood[len(stood) * np.arange(count) // count].tolist())) if stood.size else []
