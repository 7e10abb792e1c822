"""Parameters, and the keys that change how a turn starts, scores and is discounted."""

import math
from fractions import Fraction

import pytest

from derive import InputError, LimitError, games
from derive.games import Position, solved_game
from derive.games.language import from_text, with_parameters
from tests.limits import lower_limit

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'
LATEST = 'draw = "d6"\nscore = "latest"\n'
COIN = (
    'draw = {1 = "p", "-1" = "1 - p"}\nscore = "sum"\nmax_draws = "n"\n[parameters]\np = 0.5\nn = 4'
)
PUT = """draw = {1 = 0.6, "-1" = 0.4}
score = "sum"
start = 0
max_draws = 10
discount = "1/1.02"
payoff = "max(K - 100 * 1.1**score, 0)"
[parameters]
K = 100
"""
FLIP_7 = f"""deck = {[0, *(n for n in range(1, 13) for _ in range(n))]}
score = "sum"
bust = "draw in seen"
max_draws = 7
payoff = "score + (15 if draws == 7 else 0)"
"""


def load(text, **parameters):
    return from_text(text, "game.toml", parameters)


def value(text, **parameters):
    return games.solve(load(text, **parameters)).value


@pytest.mark.parametrize(
    ("text", "parameters", "known"),
    [
        (LATEST + "discount = 0.9", {}, "55/12"),
        (LATEST, {"discount": "90%"}, "55/12"),
        ('draw = "d20"\nscore = "max"\ncost = 1\nmax_draws = 5', {}, "9488339/640000"),
        ('draw = "d20"\nscore = "max(score, draw)"\ncost = 1\nmax_draws = 5', {}, "9488339/640000"),
        (PUT, {}, "19198168671640000/3486839332641291"),
        (PUT, {"k": 130}, 30),
        (PIG + "start = 10", {}, "115/9"),
        (PIG.replace('"sum"', '"score + draw"'), {}, "492303203/60466176"),
        (FLIP_7, {}, "154813132069/8338880550"),
    ],
)
def test_known_answers(text, parameters, known):
    assert value(text, **parameters) == Fraction(known)


def test_a_player_with_a_start_may_stop_before_any_draw():
    best = games.solve(load(PUT, K=130))
    assert best.states[0] == Position(0, draws=0)
    assert (best.action(best.states[0]), best.expected_draws) == ("stop", 0)


def test_a_discount_does_not_change_the_count_of_draws():
    best = games.solve(load(LATEST + "discount = 0.9"))
    assert (best.best_actions(Position(4)), best.expected_draws) == (("draw",), 3)


def test_an_income_can_make_it_best_never_to_stop():
    best = games.solve(load(LATEST + "discount = 0.9\ncost = -1"))
    assert (best.value, best.expected_draws, best.distribution()) == (10, math.inf, {10: 1})


def test_the_look_ahead_takes_the_discount_into_account():
    # 0.9 (s + 7/2) <= s from 31.5 on, although no bust ever ends the turn.
    best = solved_game(load('draw = "d6"\nscore = "sum"\ndiscount = 0.9'), 5)
    assert (best.horizon, best.thresholds) == (Fraction(63, 2), {"stop_at": 32})


class TestNoBestRule:
    DOUBLE = 'draw = "d6"\nstart = 1\nscore = "2 * score if draw in (1, 6) else score"\n'

    @pytest.mark.parametrize(
        "text",
        [
            DOUBLE + 'bust = "draw == 3"',
            DOUBLE + "discount = 0.9\ncost = 1",
            'draw = "d6"\nscore = "sum"\ncost = 3',
            'draw = "d2"\nstart = 2\nscore = "score**2 + draw"',
        ],
    )
    def test_it_is_said_where_it_is_proved(self, text):
        with pytest.raises(InputError, match=r"there is no best rule.*always beats stopping"):
            value(text)

    @pytest.mark.parametrize(
        "text",
        [
            DOUBLE + 'bust = "draw in (2, 3, 4)"',
            DOUBLE + 'bust = "draw == 3"\nmax_draws = 30',
            DOUBLE + 'bust = "draw == 3"\nmust_stop = "score > 10**6"',
            DOUBLE + 'bust = "draw == 3"\nmust_stop = "draws > 70"',
            DOUBLE + 'bust = "draw == 3"\npayoff = "min(score, 10**6)"',
            DOUBLE + 'bust = "draw == 3"\ndiscount = "6/7"',
        ],
    )
    def test_it_is_not_said_of_a_game_that_has_one(self, text):
        assert value(text) >= 1

    @pytest.mark.parametrize("lines", ['payoff = "-score"', 'payoff = "0"\ncost = -1'])
    def test_nor_where_drawing_until_bust_is_best(self, monkeypatch, lines):
        lower_limit(monkeypatch, "TURN_DRAWS", 2000)
        with pytest.raises(LimitError, match="seems to have no end"):
            value(PIG + lines)

    def test_a_soaring_loss_has_no_horizon(self):
        text = 'draw = "d3"\nstart = 1\nscore = "2 * score"\nbust = "draw == 1"\npayoff = "-score"'
        with pytest.raises(LimitError):  # stopping at once, at -1, is worse than going bust
            value(text)


class TestParameters:
    def test_they_stand_for_their_values(self):
        plain = 'draw = {1 = 3, "-1" = 1}\nscore = "sum"\nmax_draws = 6'
        assert value(COIN, p="3/4", N=6) == value(plain) != value(COIN)

    def test_later_settings_add_to_earlier_ones(self):
        game = with_parameters(load(COIN, p=0.25), {"n": 2})
        assert game.spec.parameters == {"p": Fraction(1, 4), "n": 2}

    def test_each_numeric_key_is_one(self):
        assert value(LATEST, cost=1) == 4
        assert value(LATEST + "[parameters]\ncost = 1") == 4
        assert value(LATEST + 'cost = "cost"\n[parameters]\ncost = 1') == 4
        assert value(LATEST + 'max_draws = 3\nmust_stop = "draws >= max_draws - 1"') == Fraction(
            17, 4
        )
        assert value(LATEST + 'max_draws = 1\nplayers = 2\nties = "later"', players=1) == 3.5

    def test_named_faces(self):
        text = 'draw = ["heads", "tails"]\nscore = "sum"\nbust = "draw == tails"\n'
        with pytest.raises(InputError, match=r'unknown name "tails".*under \[parameters\]'):
            load(text)
        assert value(text + "[parameters]\nheads = 1\ntails = 0") == Fraction(1, 2)

    def test_one_may_be_made_from_another(self):
        text = LATEST + 'cost = "b"\n[parameters]\nb = "a / 2"\na = 4'
        assert (value(text, a=2), value(text, b=1)) == (4, 4)

    def test_a_count_of_draws_still_stops_where_it_can(self):
        text = LATEST + 'cost = 1\npayoff = "score + (draws < n + 1)"\n[parameters]\nn = 2'
        assert value(text) == value(LATEST + 'cost = 1\npayoff = "score + (draws < 3)"')

    def test_what_each_can_change(self):
        text = PIG + 'rule = "score >= T + c"\ncost = "c"\npayoff = "w * score"\nstart = "s"\n'
        spec = load(text + "[parameters]\nT = 20\nc = 1\nw = 2\ns = 0").spec
        assert (spec.rule_only, spec.structural & {*spec.parameters}) == ({"T"}, {"s"})

    def test_a_rule_from_python_may_use_them(self):
        game = load(PIG + "[parameters]\nT = 20")
        assert games.score(game, "score >= T").loss == 0

    def test_load_takes_them(self, tmp_path):
        (tmp_path / "coin.toml").write_text(COIN)
        assert games.solve(games.load(tmp_path / "coin.toml", parameters={"p": 1})).value == 4
        with pytest.raises(InputError, match='no parameter "q"'):
            games.load(tmp_path / "coin.toml", parameters={"q": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LATEST + "discount = 0", "above 0 and at most 1"),
        (LATEST + "discount = 1.02", "above 0 and at most 1"),
        (LATEST + "discount = 0.9\nplayers = 2", "discount: makes no sense with several"),
        (LATEST + "p = 0.5", r"goes under \[parameters\]"),
        (LATEST + '[parameters]\nbust = "draw == 1"', "Move it above"),
        (LATEST + "[parameters]\nk = 1\nK = 2", "given twice"),
        (LATEST + "cost = 1\n[parameters]\ncost = 2", "given twice"),
        (LATEST + "[parameters]\nmin = 1", "cannot name a parameter"),
        (LATEST + '[parameters]\na = "b"\nb = "a + 1"', "in terms of itself"),
        (LATEST + '[parameters]\na = "score"', 'unknown name "score"'),
        (LATEST + "[parameters]\na = [1, 2]", "must be a number"),
        (LATEST + "parameters = 3", "must be a table"),
        (LATEST + 'cost = "1/(a - 1)"\n[parameters]\na = 1', "divides by zero"),
        (LATEST + 'payoff = "max_draws"', "unknown name"),
        (LATEST + 'bust = "score in seen"', "only in the condition"),
        (LATEST + 'start = 3\nmust_stop = "draw == 6"', "reads draw before there is one"),
        (LATEST + "description = 1.5\ntitle = true", "must be text"),
        ('draw = "d100"\nscore = "sum"\nbust = "draw in seen"', "limit of 60"),
        ('draw = "d6"\nscore = "highest"', '"sum", "latest" or "max"'),
        (
            LATEST
            + "[parameters]\n"
            + "".join(f'a{n} = "a{n + 1} + a{n + 1}"\n' for n in range(40))
            + "a40 = 1",
            "limit",
        ),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_look_up_may_count_the_faces_seen_in_full():
    text = 'draw = "d2"\nscore = "max"\nmax_draws = 4\nbust = "draw in seen and draws == 4"'
    best = games.solve(load(text))
    assert best.action_values(Position(1, None, 2, (2, 0))) == {"stop": 1, "draw": Fraction(3, 2)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('draw = "d40"\nscore = "sum"\nbust = "draw in seen"', "5,000 states"),
        ('draw = "d6"\nscore = "score / 1000003 + draw"\nmax_draws = 50', "500 different values"),
    ],
)
def test_a_turn_that_ends_is_not_called_endless(monkeypatch, text, message):
    lower_limit(monkeypatch, "FILE_STATES", 5000)
    lower_limit(monkeypatch, "LONG_SCORES", 500)
    with pytest.raises(LimitError, match=message):
        value(text)
