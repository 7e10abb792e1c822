"""Game files with a parameter, for the tests of formulas."""

from fractions import Fraction

from hypothesis import strategies as st

from derive.games import parametric
from derive.games.language import from_text, with_parameters

ROLLS = 'draw = "d6"; score = "latest"; max_draws = 3'
REROLL = 'draw = "d{}"; score = "latest"'
PIG = 'draw = "d6"; score = "sum"; bust = "draw == 1"'
COIN_PIG = 'draw = {0 = "x", 1 = "1 - x"}; score = "sum"; bust = "draw == 0"'
WAITING = 'draw = {0 = "1 - x", 1 = "x"}; score = "latest"'
PRIZE = 'draw = "d4"; score = "latest"; cost = 1; payoff = "10 if score >= x**3 else score"'
PUT = (
    'draw = {1 = 0.6, "-1" = 0.4}; score = "sum"; start = 0; max_draws = 10; '
    'discount = "1/1.02"; payoff = "max(x - 100 * 1.1**score, 0)"'
)


def text(keys):
    return keys.replace("; ", "\n") + "\n[parameters]\nx = 0.5\n"


def game(keys):
    return from_text(text(keys), "game.toml")


def formula(keys, name, low, high, **options):
    return parametric.solve(parametric.ask(game(keys), name, low, high, **options))


def at(keys, name, setting):
    return with_parameters(game(keys), {name: setting})


def settings_to_try(found):
    """Each rational end, a point just to either side of every end, and one inside each piece."""
    low, high = found.pieces[0].ends[0].fraction, found.pieces[-1].ends[1].fraction
    points = set()
    for piece in found.pieces:
        start, stop = (Fraction(int(end.p), int(end.q)) for end in piece.inner_ends())
        nudge = Fraction(1, 10**9)
        points |= {start - nudge, start, (2 * start + stop) / 3, stop, stop + nudge}
    return sorted(point for point in points if low <= point <= high)


@st.composite
def small_games(draw):
    """Keys in which x, from 0 to 1, may occur in the weights, payoff, cost and discount at once."""

    def one_of(*options):
        return draw(st.sampled_from(options))

    faces = draw(st.lists(st.integers(-2, 5), min_size=2, max_size=4, unique=True))
    weights = "1", "2", "x", "1 - x", "x**2", "(2*x - 1)**2", "1/(1 + x)", "max(0, 3*x - 1)"
    pairs = [f'"{faces[0]}" = 1', *(f'"{face}" = "{one_of(*weights)}"' for face in faces[1:])]
    source = one_of(*["draw = {" + ", ".join(pairs) + "}"] * 3, f"deck = {faces + faces[:1]}")
    kind = one_of("latest", "max", "sum", "capped", "seen", "formula")
    turn = {
        "latest": ['score = "latest"', one_of("", "max_draws = 3")],
        "max": ['score = "max"'],
        "sum": ['score = "sum"', one_of("max_draws = 2", "max_draws = 4")],
        "capped": ['score = "sum"', 'bust = "score > 5 or score < -2"'],
        "seen": ['score = "sum"', 'bust = "draw in seen"'],
        "formula": ['score = "(2 * score + draw) % 5"', one_of("", 'must_stop = "score == 3"')],
    }[kind]
    payoff = one_of(
        "score",
        "score - 2",
        "x * score**2 - score",
        "max(score - 4*x, 0)",
        "abs(score - 3*x*x)",
        "score / (1 + x)",
        "4 if score >= 4*x*x else score",
        "5 if score == 4*x else min(score, 2)",
    )
    keys = [
        source,
        *turn,
        one_of("", "", "start = 1"),
        f'payoff = "{payoff}"',
        f'cost = "{one_of("0", "1/4", "x", "x*x/2", "abs(x - 1/3)")}"',
        f'discount = "{one_of("1", "1", "9/10", "(1 + x)/2", "1 - x*(1 - x)")}"',
    ]
    return "; ".join(filter(None, keys))
