from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive import InputError, LimitError, games
from derive.games.language import dice, from_text

D6, D10 = range(1, 7), range(1, 11)


def thrown(dice, total=sum):
    return Counter(map(total, product(*dice)))


@pytest.mark.parametrize(
    ("spellings", "ways"),
    [
        (
            "4d6kh3 4d6k3 4d6dl1 4d6d1 4d6-L 4D6KH3 4d6dl",
            thrown([D6] * 4, lambda t: sum(t) - min(t)),
        ),
        ("4d6kl3 4d6dh1 4d6-H", thrown([D6] * 4, lambda t: sum(t) - max(t))),
        ("2d10kl1 2d10kl", thrown([D10] * 2, min)),
        ("2d10kh 2d10k1 2d10k", thrown([D10] * 2, max)),
        ("2d10kh+3 3+2d10kh1", thrown([D10] * 2, lambda t: max(t) + 3)),
        ("4dF 4df 4d3-8 4d{-1,0,1}", thrown([(-1, 0, 1)] * 4)),
        ("3dFkh2", thrown([(-1, 0, 1)] * 3, lambda t: sum(t) - min(t))),
        ("d% d00 1d100 1..100", thrown([range(1, 101)])),
        ("d{1,1,2}", {1: 2, 2: 1}),
        ("2d{0,1000}", {0: 1, 1000: 2, 2000: 1}),
        ("2d6*10 10*2d6 2d6x10 2d6×10 (2d6)*10", thrown([D6] * 2, lambda t: 10 * sum(t))),
        ("2*3d6+4 2*(3d6+2) (3d6+2)*2", thrown([D6] * 3, lambda t: 2 * sum(t) + 4)),
        ("d6*10+d6", thrown([D6] * 2, lambda t: 10 * t[0] + t[1])),
        ("d6*d6", thrown([D6] * 2, lambda t: t[0] * t[1])),
        ("3d10>=5 3d10>4 3d10≥5 3d10<7", thrown([D10] * 3, lambda t: sum(f >= 5 for f in t))),
        ("3d6=6 3d6==1", thrown([D6] * 3, lambda t: t.count(6))),
        ("1..6 1…6 d6", thrown([D6])),
        ("-2..2", thrown([range(-2, 3)])),
        ("coin Coin 0..1 d2-1", {0: 1, 1: 1}),
        ("3coins 3coin", thrown([(0, 1)] * 3)),
    ],
)
def test_each_notation_equals_counting_every_throw(spellings, ways):
    for text in spellings.split():
        assert dice.faces(text, "draw") == ways, text
        assert dice.faces(f" {text.replace('+', ' + ').replace('*', ' * ')} ", "draw") == ways, text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("4d6kh3", "955839761/68024448"),
        ("2d20kl1", "66359183/6400000"),
        ("4dF", "6812/6561"),
        ("3d10>=5", "182043/78125"),
        ("d6*10+d6", "301/6"),
    ],
)
def test_three_rolls_with_the_latest_kept(text, value):
    game = from_text(f'draw = "{text}"\nscore = "latest"\nmax_draws = 3', "game.toml")
    assert games.solve(game).value == Fraction(value)


@given(
    st.lists(
        st.tuples(st.sampled_from("+-"), st.integers(1, 2), st.integers(1, 4)),
        min_size=1,
        max_size=3,
    ),
    st.integers(-9, 9),
)
def test_sums_equal_counting_every_throw(groups, bonus):
    text = " ".join(f"{sign} {count}d{sides}" for sign, count, sides in groups) + f"{bonus:+}"
    each = [
        [int(f"{sign}{f}") for f in range(1, sides + 1)]
        for sign, n, sides in groups
        for _ in range(n)
    ]
    assert dice.faces(text, "draw") == thrown([*each, [bonus]])


def test_parameters_count_the_dice_and_their_sides():
    text = 'draw = "(k)d(n)kh(k - 1) + bonus"\nscore = "sum"\n[parameters]\nk = 4\nn = 6\nbonus = 2'
    assert from_text(text, "game.toml").spec.faces == dice.faces("4d6kh3+2", "draw")
    with pytest.raises(InputError, match=r"\(n\) is 5/2, but dice take whole numbers"):
        from_text(text, "game.toml", {"n": 2.5})


def test_a_parameter_that_could_be_a_dropped_die():
    with pytest.raises(InputError, match="drops a die or is the parameter"):
        from_text('draw = "3d6-h"\nscore = "sum"\n[parameters]\nh = 2', "game.toml")


def test_successes_in_brackets_can_be_added_to():
    assert dice.faces("2*(d6>=5)+1", "draw") == {1: 4, 3: 2}


def test_d66_could_be_two_dice():
    with pytest.raises(InputError, match=r"Write d\(66\) or d6\*10\+d6"):
        games.dice("2d66")
    assert games.dice("d(66)") == games.dice("1..66")


def test_the_chances_of_dice():
    assert games.dice("2d2kh") == {1: Fraction(1, 4), 2: Fraction(3, 4)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((text, "exploding") for text in ("d6!", "3d6!!", "3d6!>5", "4d6x", "4d6e6")),
        ("4d6kh5", "keeps 5 of 4"),
        ("4d6dl4", "keeps 0 of 4"),
        *((t, "unclear") for t in ("4d6kh3>=5", "d6+d6>=7", "2*d6>=5", "2d6>=7", "3d6>4+1")),
        ("0d6", "at least one die"),
        ("6..1", "at least one side"),
        ("d{}", "at least one side"),
        *((text, "cannot read") for text in ("6", "d", "2d6+", "(2d6", "d6 d6", "4d6r1", "dice")),
        (6, "must be text"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        games.dice(text)


@pytest.mark.parametrize(
    "text",
    [
        "501d2",
        "100d100kh50",
        "2d1000kh",
        "d10000*d10000",
        "500d{1,1000000}+d2",
        f"1..{10**29}",
        "*".join(["9" * 30] * 4) + "*d2",
        "(" * 200 + "d2" + ")" * 200,
    ],
    ids=lambda text: text[:20],
)
def test_past_a_limit(text):
    with pytest.raises(LimitError):
        games.dice(text)


TOKENS = "d D 0 1 2 6 + - * x % F k kh kl dl L ! ( ) { } , .. >= coin ٣"


@given(
    st.lists(st.sampled_from([*TOKENS.split(), " "]), max_size=7).map("".join) | st.text(max_size=6)
)
@pytest.mark.filterwarnings("ignore:.*d66")
def test_any_dice_are_read_or_refused(text):
    try:
        chances = games.dice(text)
    except InputError as error:
        assert str(error).startswith("dice: ")
    else:
        assert min(chances.values()) > 0
        assert sum(chances.values()) == 1
