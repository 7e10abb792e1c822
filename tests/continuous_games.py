"""Games with continuous draws, from keywords or at random."""

import json
from fractions import Fraction

from hypothesis import strategies as st

from derive.games import solved_game
from derive.games.language import from_text
from derive.games.solution import compare

UNIFORM, EXPONENTIAL, NORMAL = "uniform(0, 1)", "exponential(1)", "normal(0, 1)"


def text(draw=UNIFORM, score="sum", parameters=None, **keys):
    lines = [f"{k} = {json.dumps(v)}" for k, v in {"draw": draw, "score": score, **keys}.items()]
    if parameters:
        lines += ["[parameters]", *(f"{k} = {json.dumps(v)}" for k, v in parameters.items())]
    return "\n".join(lines)


def game(*law_and_score, **keys):
    return from_text(text(*law_and_score, **keys), "game.toml")


def analysis(*law_and_score, digits=30, **keys):
    return solved_game(game(*law_and_score, **keys), digits)


def scored(*law_and_score, digits=30, **keys):
    """The value and the loss of the file's rule."""
    best = analysis(*law_and_score, digits=digits, **keys)
    found = compare(best, best.under(game(*law_and_score, **keys).spec.rule))
    return found.value, found.loss


def holds(number, truth):
    return number.lower <= Fraction(truth) <= number.upper


def _tenths(least, most):
    return st.integers(least, most).map(lambda count: f"{count / 10}")


def _some(**keys):
    return st.fixed_dictionaries({}, optional=keys)


_PAYOFFS = st.one_of(
    st.sampled_from(["score", "score**2", "score - score**2/3", "score + (draws > 1)/4"]),
    st.builds("max(score - {}, 0) + score/8".format, _tenths(1, 9)),
    st.builds("abs(score - {})".format, _tenths(1, 9)),
    st.builds("2 if {0} <= score < {0} + 0.2 else score".format, _tenths(1, 9)),
    st.just("max(score**2, 0.5) + score/4"),
)
_RISING = st.sampled_from([UNIFORM, "uniform(0.25, 1)", "uniform(0, 1.5)", "exponential(1.5)"])
_CEILINGS = st.builds("score > {}".format, _tenths(8, 20))


@st.composite
def searches(draw):
    law = draw(_RISING | st.sampled_from(["uniform(-1, 2)", NORMAL, "lognormal(0, 0.5)"]))
    keys = _some(
        discount=_tenths(7, 9),
        start=_tenths(0, 9),
        max_draws=st.integers(1, 6),
        bust=st.builds("draw < {}".format, _tenths(1, 3)),
        must_stop=st.builds("{0} < score < {0} + 0.1".format, _tenths(1, 9)),
    )
    fixed = {"draw": law, "score": "latest", "cost": draw(_tenths(1, 3)), "payoff": draw(_PAYOFFS)}
    return fixed | draw(keys)


@st.composite
def sums(draw, players=st.just(1)):  # noqa: B008
    keys = {"draw": draw(_RISING), "bust": draw(_CEILINGS), "players": draw(players)}
    keys["bust"] += draw(st.sampled_from(["", "", " or draw < 0.25", " or 0.3 < score < 0.4"]))
    keys |= draw(_some(max_draws=st.integers(2, 4), must_stop=_CEILINGS))
    if keys["players"] > 1:
        return keys
    extras = _some(cost=st.just("0.05"), discount=st.just("0.9"), start=_tenths(0, 5))
    return keys | draw(extras) | {"payoff": draw(_PAYOFFS)}


ALONE = searches() | sums()
TABLES = sums(st.integers(2, 3))
