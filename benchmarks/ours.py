"""Our side of each row. Every job returns its answer."""

import io
import json
import runpy
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from derive import LimitError, blackjack, games, new21

EXAMPLES = Path(__file__).parent.parent / "reports" / "examples"
# A d12 scores its face if it beats the last one, and otherwise 1. A 12 wipes out the strikes.
CLIMBING = """
draw = "d12"
score = "score + (draw if draw > last else 1)"
max_draws = {draws}
bust = "strikes >= 4"
payoff = "score + 3 * run"
state = {{last = 0, run = 0, strikes = 0}}
next.last = "draw"
next.run = "min(run + 1, 5) if draw > last else 0"
next.strikes = "strikes + (draw == 1) if draw < 12 else 0"
"""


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
    return games.solve(runpy.run_path(str(EXAMPLES / "solitaire-pig.py"))["game"]()).value


@contextmanager
def _saved(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.toml")
        path.write_text(text)
        yield path


def exact_value(text):
    with _saved(text) as path:
        return games.solve(games.load(path)).value


def certified_value(text):
    with _saved(text) as path:
        return float(games.certify(games.load(path), 30).value)


def rerolls(sides):
    return f'draw = "d{sides}"\nscore = "latest"\ncost = 1'


def red_and_black(cards):
    return f'deck = {{"1" = {cards}, "-1" = {cards}}}\nscore = "sum"'


def whole_command(text):
    """What ``report solve`` prints, with the strategy."""
    return _solve(text)


def solve_command(text):
    """The decimals of ``report solve``, which chooses between exact and certified for itself."""
    values = json.loads(_solve(text, "--json"))["values"]
    return {name.removeprefix("game."): value["decimal"] for name, value in values.items()}


def _solve(text, *options):
    from reports.command import cli  # here, so that other jobs are not charged its memory

    out = io.StringIO()
    err = io.StringIO()
    with _saved(text) as path, redirect_stdout(out), redirect_stderr(err):
        status = cli.run(["solve", str(path), *options])
    if status == 2:
        raise LimitError("report solve", err.getvalue().strip().removeprefix(f"{path.name}: "))
    if status:
        raise RuntimeError(err.getvalue())
    return out.getvalue()


def corridor(states):
    """An acyclic game with small numbers. Walking to the end earns 1 for each state."""

    def actions(place):
        if place >= states - 2:
            return {"stop": games.end(states - place)}
        walk = games.uniform([games.go(place + 1, 1), games.go(place + 2, 2)])
        return {"stop": games.end(), "walk": walk}

    return games.solve(games.Game(0, actions)).value / states


def job_search(wages):
    """Equally likely wages from 1 up, and an income of a quarter of the highest."""
    reject = games.uniform(games.go(wage, wages // 4) for wage in range(1, wages + 1))

    def actions(wage):
        return {"accept": games.end(100 * wage), "reject": reject}

    return games.solve(games.Game(1, actions, discount="0.99")).value
