import codecs
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from derive import InputError, LimitError, d20, games
from derive.games.horizon import find as stopping_horizon
from derive.games.language import expression, from_text
from derive.games.language.evaluate import evaluator
from tests import oracles
from tests.limits import lower_limit

EXAMPLES = oracles.ROOT / "reports" / "examples"
PIG = 'title = "Café Pig"\ndraw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'
PIG_VALUE = Fraction(492303203, 60466176)
LATEST = 'draw = "d6"\nscore = "latest"\n'
SUM = 'draw = "d6"\nscore = "sum"\n'


def solve(text):
    return games.solve(from_text(text, "game.toml"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pig", [PIG_VALUE]),
        ("d20-puzzle", ["91/6"]),
        ("three-rolls", ["14/3"]),
        ("red-and-black", ["41984711742427/15997372030584"]),
        ("wheel", ["6311/20480", "42188819/128000000", "46367431/128000000"]),
    ],
)
def test_known_exact_answers(name, values):
    assert list(games.solve(games.load(EXAMPLES / f"{name}.toml")).seat_values) == list(
        map(Fraction, values)
    )


@pytest.mark.parametrize(
    ("name", "value"), [("avoid-the-squares", "7.175499312767"), ("dice-21", "0.496499999104")]
)
def test_known_decimal_answers(name, value):
    assert oracles.rounded(games.solve(games.load(EXAMPLES / f"{name}.toml")).value, 12) == value


def test_pig_ties_at_20_and_its_rule_is_scored_past_the_horizon():
    pig = games.load(EXAMPLES / "pig.toml")
    assert games.solve(pig).best_actions(games.Position(20)) == ("stop", "draw")
    rule = games.score(pig)
    assert (rule.value, rule.loss) == (Fraction(52224371461, 6530347008), PIG_VALUE - rule.value)
    assert games.score(pig, "score >= 21").loss == 0
    assert games.score(pig, "draws >= 2").value == Fraction(25, 36) * 8
    by_function = games.score(pig, lambda position: "stop" if position.score >= 60 else "draw")
    assert by_function == games.score(pig, "score >= 60")


@given(st.integers(1, 60), st.fractions(0, 5, max_denominator=7))
def test_a_file_equals_the_d20_closed_form(sides, cost):
    found = solve(f'draw = "d{sides}"\nscore = "latest"\ncost = "{cost}"')
    assert found.value == d20.solve(sides=sides, cost=cost).value


@given(
    st.sampled_from(['"d4"', '"2d3"', "[0, 1, 5]", '{1 = 1, "2.5" = 3}', "[-2, 1, 3]"]),
    st.sampled_from(
        [
            "draw <= 1",
            "draw in (1, 2) and draws > 1",
            "draw <= 1 or score % 7 == 0",
            "draw <= 1 or score > 30",
            "score < -9 or draw <= 1 and score > 9",
            "score < 0 or draw <= 2",
        ]
    ),
    st.sampled_from(
        [
            "score",
            "score**2",
            "min(score, 12)",
            "score + draw",
            "abs(score - 9)",
            "score + (60 if score > 25 else 0)",
            "score / 2 - 3",
            "20 - score",
        ]
    ),
    st.sampled_from(["0", "0.5", "-0.25"]),
)
def test_a_proved_horizon_equals_a_distant_cut_off(draw, bust, payoff, cost):
    text = f'draw = {draw}\nscore = "sum"\nbust = "{bust}"\npayoff = "{payoff}"\ncost = {cost}\n'
    horizon = stopping_horizon(from_text(text, "game.toml").program)
    assume(horizon is not None)
    cut = from_text(f'{text}must_stop = "score > {int(horizon) + 40}"', "game.toml")
    assert solve(text).value == games.solve(games.Game(cut.start, cut.actions)).value


@pytest.mark.parametrize(
    ("lines", "horizon"),
    [
        ('bust = "draw == 1"', 20),
        ('bust = "draw == 1"\ncost = 1', 14),
        ('bust = "draw == 1"\npayoff = "score + (999 if score > 50 else 0)"', 50),
        ('bust = "draw == 1"\npayoff = "2**score"', None),
        ('bust = "draw == 1"\npayoff = "score / draws"', None),
        ("cost = 3", None),
    ],
)
def test_horizons(lines, horizon):
    assert stopping_horizon(from_text(SUM + lines, "game.toml").program) == horizon


@pytest.mark.parametrize(
    ("ties", "chances"), [("split", ["1/3"] * 3), ("earlier", [1, 0, 0]), ("later", [0, 0, 1])]
)
def test_ties(ties, chances):
    found = solve(f'draw = [1]\nscore = "latest"\nmax_draws = 1\nplayers = 3\nties = "{ties}"')
    assert list(found.seat_values) == list(map(Fraction, chances))


def test_if_all_go_bust_nobody_wins():
    found = solve(LATEST + 'bust = "draw <= 3"\nmax_draws = 1\nplayers = 2')
    assert (found.bust_chance, sum(found.seat_values)) == (Fraction(1, 4), Fraction(3, 4))


def test_costs_stay_paid_after_a_bust():
    found = solve(
        'draw = [0, 9]\nscore = "sum"\nbust = "draw == 0 and draws > 1"\ncost = 1\nmax_draws = 2'
    )
    assert found.distribution() == {-1: Fraction(1, 4), 8: Fraction(1, 4), 9: Fraction(1, 2)}


def test_numbers_are_exact():
    for draw in '{0.1 = 1, "-1/3" = 0.5}', '[0.1, "0.1", "-1/3"]':
        found = solve(f'draw = {draw}\nscore = "latest"\nmax_draws = 1\npayoff = "0.3 * score"')
        assert found.value == Fraction(3, 10) * (Fraction(2, 10) - Fraction(1, 3)) / 3


@pytest.mark.parametrize(
    "saved",
    [
        PIG.encode("utf-8-sig"),
        PIG.replace("\n", "\r\n").encode(),
        PIG.replace("\n", "\r").encode(),
        PIG.encode("utf-16"),
        codecs.BOM_UTF16_BE + PIG.encode("utf-16-be"),
        PIG.encode("cp1252"),
        f"```toml\n{PIG}```\n".encode(),
        PIG.replace("sum", "ｓｕｍ").replace("d6", "ｄ６").encode(),
        PIG.replace("é", "e\u0301").encode(),
        PIG.replace(" ", "\u00a0").encode(),
        'TITLE=" Café  Pig "\n  Draw = " D6 "  \nSCORE="Sum"\n\nBust = " DRAW==1"'.encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "pig.toml").write_bytes(saved)
    game = games.load(tmp_path / "pig.toml")
    assert (game.title, games.solve(game).value) == ("Café Pig", PIG_VALUE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SUM + 'bsut = "draw == 1"', 'unknown key "bsut". Did you mean bust'),
        (SUM + 'bust = "roll == 1"', 'bust: unknown name "roll". Use draw, score or draws'),
        (SUM + 'bust = "draw = 1"', "write == to compare"),
        (SUM + 'bust = "draw == 1 or 2"', '"2" is a number, not a condition'),
        (SUM + 'bust = "draw == 1 && score > 2"', "as words"),
        (SUM + 'payoff = "score^2"', r"write \*\* for a power"),
        (SUM + 'payoff = "2score"', "after a number"),
        (SUM + "bust = “draw == 1”", "line 3: curly quotes"),
        (SUM + "bust = draw == 1", "needs quotes"),
        (SUM + 'Draw = "d8"', "given twice"),
        (SUM + 'title = "a \\ b"', "single quotes"),
        (SUM + "deck = [1]", "one of draw and deck"),
        (SUM + "players = 2\ncost = 1", "cost: makes no sense with several players"),
        (SUM + 'ties = "split"', "ties: makes no sense with one player"),
        (SUM + "max_draws = 0", "at least 1"),
        (SUM + "max_draws = 2.5", "whole number"),
        (SUM + "cost = true", "must be a number"),
        (SUM + "cost = inf", "cannot read"),
        ("# nothing yet", "is empty"),
        ('draw = "d6"', "score is missing"),
        ('draw = "d0"\nscore = "sum"', "at least one side"),
        ('draw = []\nscore = "sum"', "nothing to draw"),
        ('deck = {1 = 0.5}\nscore = "sum"', "whole number of cards"),
        (LATEST + "cost = -1", "no bound"),
        (LATEST + "players = 2", "keep it going for ever"),
        (LATEST + 'payoff = "1 / (score - 3)"', "divides by zero when score is 3"),
        (LATEST + 'payoff = "score ** 0.5"', "not a whole number"),
        (LATEST + 'payoff = "isqrt(-score)"', "negative number"),
        (LATEST + 'payoff = "__import__(score)"', "unknown function"),
        (LATEST + 'payoff = "score.real"', "not something a formula can do"),
        (LATEST + 'payoff = "[score for score in (1, 2)]"', "not something a formula can do"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message) as caught:
        solve(text)
    assert str(caught.value).startswith("game.toml")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        LATEST + 'payoff = "9**9**9"',
        LATEST + 'payoff = "(9**999) * (9**999)"',
        LATEST + 'payoff = "1e999999999"',
        LATEST + f'payoff = "{"-" * 400}1"',
        LATEST + f'payoff = "{"(" * 240}1{")" * 240}"',
        LATEST + f'payoff = "{"1+" * 5000}1"',
        LATEST + "cost = 1e999999999",
        LATEST + f"cost = {'9' * 5000}",
        LATEST + f"payoff = 0x{'f' * 50_000}",
        LATEST + f"cost = {'[' * 5000}{']' * 5000}",
        LATEST + f"{'a.' * 50_000}a = 1",
        LATEST + "players = 1000000",
        'draw = "1000000d1000000"\nscore = "sum"',
        'draw = "d1000000000000"\nscore = "sum"',
    ],
    ids=lambda text: text[-30:],
)
def test_hostile_files_are_refused(text):
    with pytest.raises(InputError, match=r"limit|deep|too many|cannot read"):
        solve(text)


@pytest.mark.parametrize(
    "lines", ["", 'bust = "isqrt(score)**2 == score"', 'bust = "draw == 1"\nplayers = 2']
)
def test_an_endless_sum_is_refused_and_never_cut_off(monkeypatch, lines):
    lower_limit(monkeypatch, "TURN_DRAWS", 500)
    with pytest.raises(LimitError, match="Add must_stop or max_draws"):
        solve(SUM + lines)


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "binary.toml").write_bytes(b"\x81\x8d\0\xff")
    (tmp_path / "huge.toml").write_text("#" * 10**6)
    for name, message in (
        ("none", "cannot be read"),
        ("binary", "not a text file"),
        ("huge", "limit"),
    ):
        with pytest.raises(InputError, match=message):
            games.load(tmp_path / f"{name}.toml")


def _combine(parts):
    return st.one_of(
        st.builds(
            "({} {} {})".format, parts, st.sampled_from(["+", "-", "*", "//", "%", "/"]), parts
        ),
        st.builds(
            "({} if {} {} {} else {})".format,
            parts,
            parts,
            st.sampled_from(["<", ">=", "==", "!="]),
            parts,
            parts,
        ),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), parts, parts),
        st.builds("abs(-{}) ** 2".format, parts),
        st.builds(
            "({} if {} not in ({}, draw) or not draw < draws <= score else draws)".format,
            parts,
            parts,
            parts,
        ),
    )


@given(
    st.recursive(st.sampled_from(["score", "draw", "draws"]), _combine, max_leaves=7),
    st.lists(st.fractions(-9, 9, max_denominator=4), min_size=3, max_size=3),
)
def test_formulas_equal_python_on_fractions(text, values):
    evaluate = evaluator(expression.read(text, "payoff", condition=False))
    values = dict(zip(["draw", "score", "draws"], values, strict=True))
    try:
        expected = eval(text, dict(values))
    except ZeroDivisionError:
        with pytest.raises(InputError, match="divides by zero"):
            evaluate(values)
    else:
        assert evaluate(values) == pytest.approx(expected)


TOKENS = r"""score draw draws 0 1 9 .5 1e3 2j 0x1 + - * / // % ** ( ) [ ] { } , < == =
in not and or if else is lambda min abs isqrt none true . _ ' \ """


@given(
    st.lists(st.sampled_from(TOKENS.split()), max_size=9).map(" ".join) | st.text(max_size=12),
    st.booleans(),
)
def test_any_formula_is_evaluated_or_refused(text, condition):
    try:
        value = evaluator(expression.read(text, "bust", condition=condition))(
            {"draw": Fraction(-1, 2), "score": 7, "draws": 2}
        )
    except InputError as error:
        assert str(error).startswith("bust: ")
    else:
        assert isinstance(value, bool if condition else int | Fraction)


def test_a_sum_that_can_fall_without_end_is_refused(monkeypatch):
    lower_limit(monkeypatch, "TURN_DRAWS", 500)
    with pytest.raises(LimitError, match="seems to have no end"):
        solve('draw = [-2, 1]\nscore = "sum"\nbust = "score > 9"')


@pytest.mark.parametrize(
    "text",
    [
        LATEST + "max_draws = 1000000000",
        SUM + 'bust = "score > 210"\nplayers = 20',
        f'deck = {[*range(1, 14)] * 4}\nscore = "latest"',
        'draw = "d1000"\nscore = "sum"\nbust = "score > 100000"\nplayers = 3',
    ],
)
def test_a_game_that_is_too_large_is_refused(text):
    with pytest.raises(LimitError, match=r"000 (states|outcomes)"):
        solve(text)


@pytest.mark.parametrize(
    "lines",
    [
        SUM + 'bust = "score > 9"\nplayers = 3',
        SUM + 'bust = "score > 9"\nplayers = 3\nties = "later"',
        LATEST + 'max_draws = 41\nbust = "draw == 1"',
        LATEST + 'max_draws = 900\nmust_stop = "true"',
        LATEST + "max_draws = 5\nplayers = 2",
    ],
)
def test_the_size_is_never_overestimated(monkeypatch, lines):
    best = solve(lines)
    lower_limit(monkeypatch, "STATES", len(best.states))
    assert solve(lines).value == best.value


def test_a_very_long_turn_is_refused(monkeypatch):
    lower_limit(monkeypatch, "TURN_DRAWS", 100)
    with pytest.raises(LimitError, match="limit of 100 draws"):
        solve(SUM + 'must_stop = "score >= 1000000"')
    assert solve('draw = [1]\nscore = "sum"\nmust_stop = "score >= 300"').value == 300
    long_turn = from_text(SUM + 'bust = "score > 1000"', "game.toml")
    assert 995 < games.solve(long_turn, no_limits=True).value < 1000


def test_costly_formulas_are_refused(monkeypatch):
    lower_limit(monkeypatch, "FILE_STEPS", 10**4)
    with pytest.raises(LimitError, match="10,000 steps in its formulas"):
        solve('draw = "d100"\nscore = "latest"\npayoff = "score * 7**900 / 3**900"')


def test_a_long_sum_is_not_nested():
    assert solve(LATEST + f'max_draws = 1\npayoff = "{"+".join(["1"] * 240)}"').value == 240


@pytest.mark.parametrize(
    ("line", "number"),
    [
        ('payoff = "min(score, 1,000)"', "1000"),
        ('payoff = "min(score, 12,050,100)"', "12050100"),
        ('payoff = "score * 1,500"', "1500"),
        ('payoff = "abs(score - 1,500)"', "1500"),
        ('bust = "(score > 2,500) and draw in (1, 2)"', "2500"),
        ('bust = "score in (1,000)"', "1000"),
    ],
)
def test_a_comma_that_can_only_separate_thousands(line, number):
    with pytest.raises(
        InputError, match=rf"the comma in .* separates thousands\. Write {number}\."
    ):
        solve(LATEST + line)


def test_keys_too_large_for_machine_integers():
    huge = 10**30
    found = solve(f'draw = [{huge}, {2 * huge}]\nscore = "sum"\nbust = "score > {3 * huge}"')
    assert found.value == huge * solve('draw = "d2"\nscore = "sum"\nbust = "score > 3"').value
    assert found.action(games.Position(huge)) == "draw"
