"""Hypothesis strategies for game files with variables, named faces or actions."""

import re
from typing import NamedTuple

from hypothesis import note
from hypothesis import strategies as st

from tests.random_games.writing import GENERATORS, written


class WideFile(NamedTuple):
    text: str


def _given(keys):
    return {key: value for key, value in keys.items() if value not in (None, {})}


def _file(keys):
    """Plain keys come first, since every line below a heading belongs to it."""
    keys = _given(keys)
    tables = {key: keys.pop(key) for key in list(keys) if isinstance(keys[key], dict)}
    tables |= {f"actions.{name}": _given(t) for name, t in tables.pop("actions", {}).items()}
    parts = [written(keys)]
    for heading, table in tables.items():
        lines = written({f'"{key}"': value for key, value in table.items()})
        parts.append(f"[{heading}]\n{lines}")
    return WideFile(re.sub(r'"([a-z_]\w*)" =', r"\1 =", "\n".join(parts)))


def _maybe(rng, chance, *options):
    return rng.choice(options) if rng.random() < chance else None


class _Words(NamedTuple):
    """What a formula may read at one place in a file, and the ways to put it together."""

    rng: object
    numbers: tuple = ()
    tests: tuple = ()

    def plus(self, other):
        return _Words(self.rng, self.numbers + other.numbers, self.tests + other.tests)

    def number(self):
        return self.rng.choice(self.numbers)

    def test(self):
        if self.tests and self.rng.random() < 0.6:
            return self.rng.choice(self.tests)
        sign = self.rng.choice(["==", "!=", "<", "<=", ">", ">="])
        return f"{self.number()} {sign} {self.rng.choice([0, 1, 1, 2, self.number()])}"

    def condition(self):
        one, other = self.test(), self.test()
        return self.rng.choice([one, one, f"{one} and {other}", f"{one} or not ({other})"])

    def amount(self):
        one, other = self.number(), self.number()
        return self.rng.choice(
            [
                one,
                f"{one} + {other}",
                f"2 * {one} - {other}",
                f"{one} * {other}",
                f"{one} / 2 - 1",
                f"abs({one} - 2)",
                f"max({one}, {other})",
                f"3 * ({self.condition()})",
                f"({one} if {self.condition()} else 0.5 - {other})",
            ]
        )


class _Source(NamedTuple):
    """A draw or a deck, and what a formula can ask about its face."""

    given: object
    words: _Words
    fields: tuple = ()
    is_named: bool = False
    can_be_seen: bool = True  # "draw in seen" is refused beside count, or dice that change


def _numbered(rng, pool=(1, 2, 3), is_deck=False):
    faces = rng.sample(pool, rng.randint(2, 3))
    listed = faces + rng.choices(faces, k=rng.randint(1, 4))
    options = [listed, {str(face): listed.count(face) for face in faces}]
    if not is_deck and pool == (1, 2, 3):
        options += ["d2", "d3", "d3"]
    tests = (f"draw == {faces[0]}", f"draw != {faces[1]}", f"draw in ({faces[0]}, {faces[-1]})")
    return _Source(rng.choice(options), _Words(rng, ("draw",), tests))


def _named(rng, is_deck):
    """Values are often alike, so that only the names tell the faces apart."""
    names = rng.sample(["jack", "queen", "ace", "joker"], rng.choice([2, 3, 3]))
    faces = {}
    for name in names + ["4"] * (len(names) == 2 and rng.random() < 0.5):
        how_common = _maybe(rng, 0.75, 1, 2, 2, 3, *() if is_deck else ("1/2",))
        face = {
            "count" if is_deck else rng.choice(["count", "weight"]): how_common,
            "value": _maybe(rng, 0.8 * (name in names), 1, 1, 2, 3, -1, "3/2"),
            "pips": _maybe(rng, 0.5, 1, 2, -1, 0.5),
            "gold": _maybe(rng, 0.2, 1, 3),
        }
        faces[name] = _given(face) or {"count": 1}
    faces[names[0]].setdefault("value", 2)
    fields = tuple(f for f in ("pips", "gold") if any(f in face for face in faces.values()))
    tests = (f"draw == {names[0]}", f"draw == {names[1]}", f"draw != {names[-1]}")
    return _Source(faces, _Words(rng, ("draw", *fields), tests), fields, is_named=True)


def _shifting(rng, state):
    """Chances that read the state. Some weights can be 0, but none is negative."""
    weights = [f"abs({state.number()})", f"2 * ({state.test()})", f"1 + {state.number()}**2", 1]
    faces = rng.sample([0, 1, 2, 3], 3)
    table = {str(face): rng.choice(weights) for face in faces[:2]}
    table[str(faces[2])] = rng.choice(weights[2:])
    named = {"ace": {"weight": weights[0], "value": 3}, "jack": {"weight": weights[2], "value": 1}}
    test = state.test()
    bracket = f"2 if {test} else 1"
    dice = rng.choice([f"({bracket})d2", f"d(3 if {test} else 2)", f"d2+({bracket})"])
    given = rng.choice([table, table, named, dice, dice])
    tests = ("draw == 1", "draw > 1", "draw == 3")
    return _Source(given, _Words(rng, ("draw",), tests), can_be_seen=given != dice)


def _counted(rng, how_many):
    die = rng.choice(["d2", "d3", "d3", "d{1,1,2}"])
    tests = ("count(1) > 0", "count(1) == 2", "count(2) > count(1)", "count(2) == 0")
    words = _Words(rng, ("draw", "count(1)", "count(2)"), tests)
    return _Source(f"{how_many}{die}", words, can_be_seen=False)


def _with_seen(source):
    tests = ("draw in seen", "draw in seen", "draw not in seen")
    return source._replace(words=source.words.plus(_Words(None, (), tests)))


def _has_bracket(source):
    return isinstance(source.given, str) and "(" in source.given


def _variables(rng, most=2, starts=(0, 0, 0, 1, 2)):
    return {name: rng.choice(starts) for name in ["a", "b"][: rng.randint(1, most)]}


def _change(rng, name, variables, move, is_signed=False):
    """A new value for a variable, from a set that stays small."""
    other = rng.choice(list(variables))
    options = [
        f"min({name} + ({move.test()}), 2)",
        f"({name} + 1) % 3",
        f"({name} + {move.number()}) // 1 % 3",
        move.condition(),
        f"0 if {move.test()} else min({name} + 1, 2)",
        f"not {name}",
    ]
    if is_signed:
        options = [
            f"-{name} if {move.test()} else 1/3",
            f"max(-1, min({name} + (0.5 if {move.test()} else -1), 1))",
            f"({name} - 3/2) % 2",
            f"({name} - {move.number()}) // 1 % (-2)",
        ]
    return rng.choice([option for option in [*options, other, other] if option != name])


def _changes(rng, variables, move, is_signed=False):
    return {name: _change(rng, name, variables, move, is_signed) for name in variables}


def _definitions(rng, state):
    """Some definitions, and the words of the state once they have joined it."""
    if rng.random() < 0.5:
        return {}, state
    worth = _Words(rng, ("worth",))
    defined = {"worth": state.amount(), "risky": state.plus(worth).condition()}
    return defined, state.plus(_Words(rng, ("worth",), ("risky",)))


def _risk(rng, face, state):
    """It hangs on the face, so that few games are over at their first draw."""
    return f"{rng.choice(face.tests)} and ({state.condition()})"


def _stakes(rng, after):
    return {
        "bust_payoff": _maybe(rng, 0.5, -2, "1/2", after.amount(), after.amount()),
        "discount": _maybe(rng, 0.3, 0.9, 0.5, "2/3"),
        "minimize": _maybe(rng, 0.25, True),
    }


def _seats(rng):
    return {
        "players": rng.choice([2, 2, 3]),
        "ties": rng.choice([None, "split", "earlier", "later"]),
        "minimize": _maybe(rng, 0.35, True),
    }


_DRAWS = ("draws == 2", "draws > 1", "draws < 3")
_SCORE_AGAINST_DRAW = re.compile(r"score [<>=!]+ draw\b|draw [<>=!]+ score")


def _stop_and_draw(rng, variables, source_of, *, key="draw", most=None, is_signed=False):
    """With no limit on the draws, the score is kept small, so that states repeat."""
    is_limited = most or key == "deck"
    tests = (*variables, *_DRAWS[: 3 if is_limited else rng.choice([0, 0, 2])])
    state = _Words(rng, (*variables, *["draws"] * bool(most)), tests)
    defined, state = _definitions(rng, state)
    source = source_of(state)
    scored = state.plus(_Words(rng, ("score",), ("score > 3",)))
    move = scored.plus(source.words).plus(source.words)
    scorings = ["latest", "max", f"(score + {move.amount()}) // 1 % 4"]
    if is_limited:
        scorings += ["sum"] * 3 + [f"score + {source.words.plus(state).amount()}"] * 2
    start = _maybe(rng, 0.25, 0, 1, "-1/2")
    # At a start there is no latest draw to read.
    resting = move if start is None and rng.random() < 0.5 else scored
    keys = {
        key: source.given,
        "score": rng.choice(scorings),
        "start": start,
        "max_draws": most,
        "bust": _maybe(rng, 0.8, _risk(rng, source.words, scored)),
        "must_stop": _maybe(rng, 0.2, f"{resting.test()} and score > 2"),
        "payoff": _maybe(rng, 0.8, f"score + {resting.amount()}"),
        "cost": _maybe(rng, 0.4, 0.25, "1/3", 1, *["-1/4"] * bool(is_limited)),
        "rule": _maybe(rng, 0.6, resting.condition()),
        "state": variables,
        "next": _changes(rng, variables, move, is_signed),
        "define": defined,
    }
    keys |= _stakes(rng, move)
    if keys["minimize"] and not is_limited:
        keys["cost"] = _maybe(rng, 0.5, "-1/4")  # or a cost would be a gain without bound
    if keys["bust"] is None:
        keys["bust_payoff"] = None
    if keys["score"] == "latest" and _SCORE_AGAINST_DRAW.search(str(keys)):
        keys["score"] = "max"  # the two would be one number, which is refused as a slip
    if source.fields:  # a field that nothing reads is refused
        keys["score"] = f"({move.number()} + {' + '.join(source.fields)}) // 1 % 5"
        if is_limited:
            keys["score"] = f"score + draw + {' - '.join(source.fields)}"
    return keys


def _moves(rng, variables, source_of, *, repeats=False, is_signed=False, most=4):
    """A file with actions. Unless states are to repeat, each move uses up a step or a card."""
    state = _Words(rng, tuple(variables), (*variables, *_DRAWS[: rng.choice([0, 0, 0, 2])]))
    defined, state = _definitions(rng, state)
    source, is_deck = source_of(state)
    total = rng.choice(["score", "score", "pot"])
    scored = state.plus(_Words(rng, (total,), (f"{total} > 2",)))

    def action(source, each, is_first=False):
        own = _Words(rng, ("n", "n")) if each else _Words(rng)
        shown = own.plus(source.words) if source else own
        move = scored.plus(shown).plus(shown)
        gain = rng.choice([*shown.numbers, 1])
        gain = " + ".join([str(gain), *(source.fields if source else ())])
        changed = variables if is_first else rng.sample(list(variables), 1)
        changes = {name: _change(rng, name, variables, move, is_signed) for name in changed}
        changes[total] = f"({total} + {gain}) // 1 % 4" if repeats else f"{total} + {gain}"
        limits = _maybe(rng, 0.1 if is_first else 0.5, [f"({scored.plus(own).condition()})"]) or []
        if not repeats:
            changes["steps"] = "steps + 1"
            limits.append(f"steps < {most}")
        # A reward that can be had for ever would leave most such games without a best play.
        rewards = [-1, "-1/4", f"-abs({move.amount()})"]
        rewards += [] if repeats and rng.random() < 0.7 else [move.amount(), move.amount()]
        risk = _risk(rng, source.words, move) if source else f"{move.test()} and {total} > 2"
        return {
            "each": each and {"n": each},
            "when": " and ".join(limits) or None,
            "draw": source and ("deck" if is_deck and source.given is deck else source.given),
            "reward": _maybe(rng, 0.5, *rewards),
            "next": changes,
            "bust": _maybe(rng, 0.7 if source else 0.15, risk),
            "end": _maybe(rng, 0.25, f"{move.test()} and {total} > 1"),
        }

    deck = source.given if is_deck else None
    needs_each = "(n)" in str(source.given)
    actions = {"throw": action(source, "1..2" if needs_each else _maybe(rng, 0.25, "1..2"), True)}
    if rng.random() < 0.7:
        others = [None, _Source("d2", _Words(rng, ("draw",), ("draw == 1",)))]
        others += [] if needs_each else [source]
        actions["nudge"] = action(rng.choice(others), _maybe(rng, 0.2, "0..1", "-1..0"))
    if repeats or rng.random() < 0.85:
        actions["bank"] = {
            "when": None if repeats else _maybe(rng, 0.2, scored.condition()),
            "reward": _maybe(rng, 0.3, scored.amount()),
            "end": True,
        }
    may_pay_twice = any(t.get("end") is True and t.get("reward") for t in actions.values())
    keys = {
        "deck": deck,
        "payoff": _maybe(
            rng, 1 if total != "score" or may_pay_twice else 0.5, f"{total} + {scored.amount()}"
        ),
        "state": variables | {total: 0} | ({} if repeats else {"steps": 0}),
        "define": defined,
        "actions": dict(rng.sample(list(actions.items()), len(actions))),
    }
    keys |= _stakes(rng, scored)
    if keys["minimize"] and repeats:
        for table in actions.values():
            table["reward"] = table["reward"] and f"-({table['reward']})"
    if not any(table.get("bust") for table in actions.values()):
        keys["bust_payoff"] = None
    return keys | {"rule": _maybe(rng, 0.3, _rule_table(rng, actions, scored))}


def _rule_table(rng, actions, state):
    entries = []
    for name, table in actions.items():
        entries.append(name)
        if table.get("each"):
            entries += [f"{name} {number}" for number in table["each"]["n"].split("..")]
    chosen = rng.sample(entries, rng.randint(1, max(len(actions) - 1, 1)))
    return {entry: _maybe(rng, 0.15, True) or state.condition() for entry in chosen}


def _any_source(rng, state, is_deck):
    options = [_numbered(rng, is_deck=is_deck), _named(rng, is_deck)]
    if not is_deck:
        options += [_shifting(rng, state), _counted(rng, 2)]
    source = rng.choice(options)
    return _with_seen(source) if source.can_be_seen and rng.random() < 0.35 else source


def _any_moves(rng, is_deck=False, most_variables=2, **options):
    variables = _variables(rng, most_variables)
    return _moves(rng, variables, lambda s: (_any_source(rng, s, is_deck), is_deck), **options)


def _strikes(rng):
    return _stop_and_draw(rng, _variables(rng), lambda _: _numbered(rng), most=rng.randint(4, 6))


def _named_faces(rng):
    key = rng.choice(["draw", "deck"])
    source = _named(rng, key == "deck")
    source = _with_seen(source) if rng.random() < 0.6 else source
    most = rng.randint(4, 5) if key == "draw" else _maybe(rng, 0.4, 3, 4)
    return _stop_and_draw(rng, _variables(rng, 1), lambda _: source, key=key, most=most)


def _shifting_chances(rng):
    if rng.random() < 0.4:
        return _moves(rng, _variables(rng), lambda state: (_shifting(rng, state), False))
    most = _maybe(rng, 0.7, 4, 5)
    return _stop_and_draw(rng, _variables(rng), lambda state: _shifting(rng, state), most=most)


def _counted_dice(rng):
    if rng.random() < 0.5:
        return _moves(rng, _variables(rng, 1), lambda _: (_counted(rng, "(n)"), False), most=3)
    source = _counted(rng, rng.choice([2, 2, 3, "(2 if a else 1)"]))
    return _stop_and_draw(rng, _variables(rng, 1), lambda _: source, most=3)


def _actions(rng):
    return _any_moves(rng)


def _deck_actions(rng):
    return _any_moves(rng, is_deck=True, most_variables=1)


def _cycles(rng):
    if rng.random() < 0.6:
        return _any_moves(rng, rng.random() < 0.15, most_variables=1, repeats=True)
    return _stop_and_draw(rng, _variables(rng, 1), lambda state: _any_source(rng, state, False))


def _signed_fractions(rng):
    variables = _variables(rng, starts=(-1, "1/3", -0.5, "-3/2", 0))
    source = _numbered(rng, pool=("-3/2", -1, "1/3", 0.5, 2))
    if rng.random() < 0.5:
        return _moves(rng, variables, lambda _: (source, False), is_signed=True)
    return _stop_and_draw(rng, variables, lambda _: source, most=4, is_signed=True)


def _rule_tables(rng):
    while True:
        keys = _any_moves(rng, rng.random() < 0.2, most_variables=1, repeats=rng.random() < 0.3)
        if keys["rule"] and len(keys["actions"]) > 1:
            return keys


def _contests(rng):
    seats, is_deck = _seats(rng), rng.random() < 0.3
    if rng.random() < 0.5:
        keys = _any_moves(rng, is_deck, most_variables=1, most=2)
    else:
        keys = _stop_and_draw(
            rng,
            _variables(rng, 1),
            lambda state: _any_source(rng, state, is_deck),
            key="deck" if is_deck else "draw",
            most=2 if seats["players"] == 3 else rng.randint(2, 3),
        )
    return keys | dict.fromkeys(["cost", "discount", "bust_payoff", "rule"]) | seats


@st.composite
def _wide_files(draw, build):
    file = _file(build(draw(GENERATORS)))
    note(file.text)
    return file


WIDE_FILES = {
    build.__name__.strip("_"): _wide_files(build)
    for build in (
        _strikes,
        _named_faces,
        _shifting_chances,
        _counted_dice,
        _actions,
        _deck_actions,
        _cycles,
        _signed_fractions,
        _rule_tables,
        _contests,
    )
}
