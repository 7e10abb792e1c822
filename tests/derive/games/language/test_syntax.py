import codecs
import contextlib
import tomllib
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.errors import InputError, InputWarning
from derive.games.language import syntax
from reports.request import sources

SHORTEST = 'draw="d6"\nscore="sum"\n'
LATIN = ["Pig", "Café Pig", "ÉCHECS À DÉS", "Don’t “bust”", "L’été à 5 €", "2×d6", "ÅÄÖåäö"]
LATIN += ["ÿþý" * 9]
OTHERS = ["骰子", "Кости", "نرد", "🎲", "score≥20", "d6→d8", "α≈0.57", "Ã©", "═" * 60]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
def test_text_comes_back_as_it_was_saved(mark, encoding):
    for title in LATIN if encoding == "cp1252" else LATIN + OTHERS:
        files = [file for file in sources.examples().values() if file.suffix == ".toml"]
        for body in SHORTEST, SHORTEST + "\n", *(file.read_text("utf-8") for file in files):
            text = f"# {title}\n{body}"
            assert syntax.tidy(syntax.decode(mark + text.encode(encoding), "g.toml")) == text


def test_a_comment_in_another_code_page_does_not_spoil_the_rules():
    assert syntax.decode(f"# {'游戏' * 40}\n{SHORTEST}".encode("gbk"), "g.toml").endswith(SHORTEST)


def test_a_comment_does_not_declare_an_encoding():
    text = f"# coding: cp1252\n# Café\n{SHORTEST}"
    assert syntax.decode(text.encode(), "g.toml") == text


@pytest.mark.parametrize(
    "data",
    [b"\x89PNG\0\x8d", b"\xff\xfea", SHORTEST.encode("utf-16-le"), SHORTEST.encode("utf-32")],
)
def test_other_bytes_are_refused_by_name(data):
    with pytest.raises(InputError, match="not a text file"):
        syntax.parse(syntax.decode(data, "g.toml"), "g.toml")


def refusal(text):
    with pytest.raises(InputError) as caught:
        syntax.parse(text, "g.toml")
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "line", "typed", "advice"),
    [
        ("cost = 1,000", 1, "1,000", "1000"),
        ("cost = -1,000,000.50  # a lot", 1, "-1,000,000.50", "-1000000.50"),
        ("cost = 1,00,000", 1, "1,00,000", "100000"),
        ("cost = 1,250", 1, "1,250", "1250, or 1.250 if it is a decimal comma"),
        ("cost = 0,5", 1, "0,5", "0.5"),
        ("draw = [1,000, 2,000]", 1, "1,000", "1000"),
        ("draw = [100,200, 1,000]", 1, "1,000", "1000"),
        ("draw = [0,05, 0,10]", 1, "0,05", "0.05"),
        ("draw = [\n  500,\n  1,000,\n  2,000,\n]", 3, "1,000", "1000"),
        ("draw = {1,000 = 1}", 1, "1,000", "1000"),
        ("draw = {1 = 2,000, 2 = 1}", 1, "2,000", "2000"),
        ('title = "9,000"\n[deck]\n1,000 = 4', 3, "1,000", "1000"),
    ],
)
def test_a_comma_within_a_number_is_named(text, line, typed, advice):
    assert refusal(text).startswith(
        f"g.toml: line {line}: the comma in {typed} cannot be part of a number. Write {advice}. "
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("draw = [100,200,300", "not valid TOML"),
        ("draw = [100,200;300]", "not valid TOML"),
        ("draw = 100,200", "square brackets"),
        ("bust = score > 1,000", "needs quotes"),
        ('title = "1,000 dice', "not valid TOML"),
        ("cost = one  # not 1,000", "needs quotes"),
        ("draw = {1.5 = 1, 1.5 = 2}", "given twice"),
        ("draw = {0.5 = 1, 2 = 1, 2 = 3}", "given twice"),
    ],
)
def test_an_innocent_comma_or_point_is_not_blamed(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("draw = [1,500, 2,500]", "line 1: a comma in 1,500 "),
        ("draw = [1,500,2,500]", "line 1: a comma in 1,500,2,500 "),
        ("draw = [0, 250,500]", "line 1: a comma in 250,500 "),
        ("draw = [-1,250,500, 3]", "line 1: a comma in -1,250,500 "),
        ("draw = [0,5, 1,5]", "line 1: a comma in 0,5 "),
        ("draw = [5,5, 10]", "line 1: a comma in 5,5 "),
        ("title = '#'\ndeck = [\n  1,500,\n  2,500,\n]", "line 3: a comma in 1,500 "),
    ],
)
def test_a_comma_that_could_be_either_is_refused(text, place):
    with pytest.raises(InputError, match=place):
        syntax.parse(text, "g.toml")


@pytest.mark.parametrize(
    "text",
    [
        "draw = [100,200,300]",
        "draw = [ 100,200, ]",
        "draw = [5,100,200]",
        "draw = [1,2]",
        "draw = [1,2,100]",
        "draw = [5, 100]",
        "deck = [1,1, 2,2, 3,3]",
        "draw = {1=2,300=4}",
        'title = "Win [1,500, 2,500]"',
        "title = 'Win 1,500'",
        'title = """\n"Win" 1,500\n"""',
        'title = "a \\" 1,500"',
        "draw = [1, 2]  # or [1,500, 2,500]",
    ],
)
def test_plain_lists_titles_and_comments_have_one_reading(text):
    with warnings.catch_warnings(action="error"):
        assert syntax.parse(text, "g.toml") == tomllib.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        "draw = {1 = 1, 1.5 = 2}",
        "draw = {1.5 = 2, 1 = 1}",
        "draw = {0.5 = 1, 1 = 1, 1.5 = 2}",
        'draw = {"1" = 1, 1.5 = 2}',
        "[draw]\n1 = 1\n1.5 = 2",
        "[deck]\n1.5 = 2\n2 = 1\n1 = 1",
    ],
)
def test_a_face_with_a_point_beside_its_whole_part(text):
    assert 'Put a face with a point in quotes: "1.5".' in refusal(text)
    (faces,) = syntax.parse(text.replace("1.5", '"1.5"'), "g.toml").values()
    assert (faces["1"], faces["1.5"]) == (1, 2)


@given(st.lists(st.sampled_from([*"=[]{},.#\n \"'\\", "draw", "1", "000", "500", '"""'])))
def test_any_text_is_read_as_toml_reads_it_or_refused(pieces):
    text, expected = "".join(pieces), None
    with contextlib.suppress(tomllib.TOMLDecodeError):
        expected = tomllib.loads(text, parse_float=str)
    if expected is None:
        assert refusal(text).startswith("g.toml: line ")
    else:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            assert syntax.parse(text, "g.toml") == expected
