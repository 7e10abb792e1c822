"""Our side of each row. Every job returns its answer."""

import runpy
from pathlib import Path

from derive import blackjack, games, new21
from derive.games.language.loading import from_text

_SOLITAIRE_PIG = Path(__file__).parent.parent / "examples" / "solitaire_pig.py"


def threshold(players, digits):
    return str(blackjack.threshold(players=players, digits=digits))


def thresholds(most):
    return [float(threshold(players, 30)) for players in range(1, most + 1)]


def seats(players):
    return sum(map(float, blackjack.win_probabilities(players=players, digits=30)))


def exact_new21(n, k, points):
    return new21.probability(n=n, k=k, max_points=points)


def certified_new21(k, points):
    return str(new21.certified_probability(n=k + points // 2, k=k, max_points=points, digits=50))


def solitaire_pig():
    return games.solve(runpy.run_path(str(_SOLITAIRE_PIG))["game"]).value


def reroll_file(sides):
    return games.solve(
        from_text(f'draw = "d{sides}"\nscore = "latest"\ncost = 1', "die.toml")
    ).value


def corridor(states):
    """An acyclic game with small numbers. Walking to the end earns 1 for each state."""

    def actions(place):
        if place >= states - 2:
            return {"stop": games.end(states - place)}
        walk = games.uniform([games.go(place + 1, 1), games.go(place + 2, 2)])
        return {"stop": games.end(), "walk": walk}

    return games.solve(games.Game(0, actions)).value / states
