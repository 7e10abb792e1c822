"""The printed Bellman equations, read back from their TeX, hold for the solved values."""

import re
from fractions import Fraction

import pytest

from derive import games
from derive.games.language import from_text
from reports.chapters.game.bellman import Bellman

FIVE = """
discount = 0.9
payoff = "a - b / 2 - (a - 1) * -2"
bust_payoff = "-(a + 1)"
[state]
a = 1
b = 0
[actions.leave]
reward = "b ** 2 - (a > 2)"
end = true
[actions.swap]
when = "a > b"
reward = -1
next = {a = "b", b = "a"}
[actions.roll]
draw = "d3"
reward = "draw - (a - b) if draw > 1 and not a == 2 else 1 / (a + 2)"
next = {a = "(a + draw) % 4", b = "max(b - 1, 2 * draw // 3)"}
bust = "a == 0 or b > 2"
end = "draw in (2, 5) and a >= 2"
"""
RISING = """
draw = "d3"
start = 0
score = "2 * score - draw"
cost = 0.25
discount = 0.5
bust = "abs(score) > a + 3"
bust_payoff = "a - 1"
[state]
a = 0
[next]
a = "min(a + (draw == 1), 2)"
"""
_TEX = {
    r"\\math(?:it|tt)\{(\w+)\}": r"\1",
    r"\\text\{ ?([a-z ]+?) ?\}": r" \1 ",
    r"\\lfloor (.*?) \\rfloor": r"((\1) // 1)",
    r"\{(\w+)\}\^\{(\w+)\}": r"\1**\2",
    r"\|(.*?)\|": r"abs(\1)",
    r"\\(left|right|bigl|bigr| )": "",
    r"\\cdot": "*",
    r"\\bmod": "%",
    r"\\ge": ">=",
    r"\\le": "<=",
    r"\\ne": "!=",
    " = ": " == ",
    r"\[": "(",
    r"\]": ")",
    r"\\(in|min|max|\{|\})": r"\1",
    r"\b\d+\b": r"F(\g<0>)",
    "'": "_",
}


def python(tex):
    def by_cases(found):
        rows = [row.split(" & ") for row in found[1].split(r" \\ ")]
        tests = [re.sub(r"^\\text\{(else )?if \}", "", test) for _, test in rows[:-1]]
        choices = (f"({row[0]}) if {test} else " for row, test in zip(rows, tests, strict=False))
        return f"({''.join(choices)}{rows[-1][0]})"

    tex = re.sub(r"\\begin\{cases\} (.*) \\end\{cases\}", by_cases, tex)
    tex = re.sub(r"\\sum_x \\Pr\(x\) \\cdot (.*)", r"mean(lambda x: after(x, lambda: \1))", tex)
    for pattern, replacement in _TEX.items():
        tex = re.sub(pattern, replacement, tex)
    return tex.strip()


def worth_as_printed(worth, bellman, best, state):
    def value(state):
        return max(best.action_values(state).values())

    def after(x, read):
        names.update(x=x, **{f"{name}_": old for name, old in state._asdict().items()})
        for part in map(str, worth.where):
            name, right = re.split(r" = | \\iff ", part, maxsplit=1)
            names[python(name)] = eval(python(right), names)
        names["s_"] = state._make(names[f"{name}_"] for name in state._fields)
        return read()

    def payoff(state):
        return eval(python(str(bellman.payoff).partition(" = ")[2]), names | state._asdict())

    names = {name: Fraction(number) for name, number in state._asdict().items()}
    names |= {"F": Fraction, "V": value, "u": payoff, "after": after, "s": state}
    names |= {"discount": bellman.program.discount_factor, "cost": Fraction(1, 4)}
    names["mean"] = lambda term: sum(term(Fraction(x)) for x in (1, 2, 3)) / 3
    right = python(worth.display.partition(" = ")[2])
    return eval(right, names) if "mean" in right else after(None, lambda: eval(right, names))


@pytest.mark.parametrize("text", [FIVE, RISING])
def test_each_worth_is_as_printed(text):
    game = from_text(text, "game.toml")
    best = games.solve(game)
    bellman = Bellman(game.spec)
    assert len(best.states) > 5
    for state in best.states:
        found = best.action_values(state)
        for worth in (worth for worth in bellman.worths if worth.name in found):
            assert worth_as_printed(worth, bellman, best, state) == found[worth.name]
