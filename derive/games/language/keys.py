"""The keys of a game file, checked one by one and against each other."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from derive import inputs, limits
from derive.errors import InputError
from derive.games.language import doubts, faces
from derive.games.language.evaluate import compiled
from derive.games.language.numbers import Numbers, key_of
from derive.games.language.spec import NUMERIC_KEYS, Spec
from derive.games.language.tree import RACE_NAMES, TURN_NAMES, Formula
from derive.games.rules import Number, read_discount
from derive.inputs import listing, one_line, paragraphs, quote, suggest

_TEXTS = ("title", "description")
_OTHERS = ("draw", "deck", "score", "bust", "must_stop", "payoff", "rule", "ties", "parameters")
_KEYS = (*_TEXTS, *_OTHERS, *NUMERIC_KEYS)
_SCORINGS = ("sum", "latest", "max")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def read(table: dict[str, Any], place: str, settings: Mapping[str, Any]) -> Spec:
    keys = _Keys(table, place, settings)
    numbers = keys.numbers
    is_deck = "deck" in keys.given
    source_key = "deck" if is_deck else "draw"
    source = faces.read(keys.given[source_key], keys.at(source_key), numbers, is_deck=is_deck)
    target = keys.whole("target")
    players = keys.whole("players") or 1
    keys.refuse_senseless_pairs(players, target, settings)
    scoring = keys.scoring()
    bust = keys.formula("bust")
    must_stop = keys.formula("must_stop")
    payoff = keys.formula("payoff", "score")
    rule = keys.formula("rule", names=RACE_NAMES if target else TURN_NAMES)
    assert payoff
    found = {key: value for key in NUMERIC_KEYS if (value := numbers.named(key))}
    structural = source.structural.union(
        *(part.parameters for part in (scoring, bust, must_stop) if isinstance(part, Formula)),
        *(value.parameters for key, value in found.items() if key not in ("cost", "discount")),
        payoff.counting,
        {"max_draws", "start", "target"},
    )
    elsewhere = structural.union(
        source.in_weights, payoff.parameters, *(value.parameters for value in found.values())
    )
    in_rule = rule.parameters if rule else frozenset()
    parameters = keys.parameters()
    spec = Spec(
        place=place,
        title=one_line(keys.text("title", limits.TITLE_CHARACTERS))
        or one_line(PurePath(place).stem),
        description=paragraphs(keys.text("description", limits.DESCRIPTION_CHARACTERS)),
        faces=source.faces,
        dice=source.text,
        law=source.law,
        is_deck=is_deck,
        scoring=scoring,
        start=found["start"].value if "start" in found else None,
        cost=found["cost"].value,
        discount=read_discount(keys.at("discount"), found["discount"].value),
        max_draws=keys.whole("max_draws"),
        bust=bust,
        must_stop=must_stop,
        payoff=payoff,
        rule=rule,
        players=players,
        ties=keys.word("ties", "split", "earlier", "later"),
        target=target,
        parameters=parameters,
        structural=frozenset(structural),
        rule_only=in_rule - elsewhere,
        unread=frozenset(parameters) - in_rule - elsewhere,
        trees={key: value.tree for key, value in found.items()},
        weight_trees=source.weight_trees,
        typed={key: value.text for key, value in found.items() if key in numbers.given},
        typed_faces=source.typed,
    )
    _check_formulas(spec)
    rules = {key: value for key, value in keys.given.items() if key not in _TEXTS}
    doubts.of_points(rules, place)
    doubts.of_unread(rules, _KEYS, place)
    return spec


def read_rule(text: str, table: dict[str, Any], spec: Spec, settings: Mapping[str, Any]) -> Formula:
    numbers = _Keys(table, spec.place, settings).numbers
    names = RACE_NAMES if spec.target else TURN_NAMES
    rule = numbers.formula(text, "rule", condition=True, names=names)
    _check_formulas(replace(spec, rule=rule))
    return rule


def _check_formulas(spec: Spec) -> None:
    formulas = [*spec.at_the_draw(), *spec.after_the_draw(spec.rule)]
    if any("seen" in formula.names for formula in formulas):
        limits.SEEN_FACES.check(spec.place, len(spec.faces))
    for formula in formulas:
        doubts.of_twins(formula, spec)
    if spec.start is not None:
        for formula in spec.after_the_draw(spec.rule):
            _require_no_draw(formula, spec.start)


def _require_no_draw(formula: Formula, start: Number) -> None:
    """Refuse a formula that reads the latest draw at the start, when there is none."""
    scope = {name: start if name == "score" else 0 for name in formula.names - {"draw"}}
    try:
        compiled(formula.tree)(scope)
    except ArithmeticError:
        pass  # play reports it, if it gets there
    except KeyError:
        way_out = 'Test draws first, as in "draws > 0 and draw == 6".'
        problem = f"with start, {quote(formula.text)} reads draw before there is one."
        raise InputError(formula.place, f"{problem} {way_out}") from None


class _Keys:
    def __init__(self, table: dict[str, Any], place: str, settings: Mapping[str, Any]) -> None:
        self.place = place
        self.given: dict[str, Any] = {}
        for typed, value in table.items():
            if (key := key_of(typed)) not in _KEYS:
                raise InputError(place, f"unknown key {quote(typed)}. {self.advice(key, value)}")
            if key in self.given:
                raise InputError(self.at(key), "this key is given twice.")
            is_code = isinstance(value, str) and key not in _TEXTS
            self.given[key] = value.translate(_FULL_WIDTH) if is_code else value
        declared = self.given.get("parameters", {})
        for name in declared if isinstance(declared, dict) else ():
            if key_of(name) in (*_TEXTS, *_OTHERS):
                problem = "is below the line [parameters], so it counts as one. Move it above."
                raise InputError(self.at(key_of(name)), problem)
        if not table:
            problem = 'the file is empty. A game needs draw = "d6" and score = "sum", say.'
            raise InputError(place, problem)
        if ("draw" in self.given) == ("deck" in self.given):
            raise InputError(place, 'give one of draw and deck, as in draw = "d6".')
        if "score" not in self.given:
            raise InputError(place, 'score is missing. Add score = "sum" or score = "latest".')
        self.numbers = Numbers(place, self.given, declared, settings)

    @staticmethod
    def advice(key: str, value: Any) -> str:
        own = " A number of your own goes under [parameters]."
        return suggest(key, _KEYS) + (
            own if isinstance(value, int) or str(value)[:1].isdigit() else ""
        )

    def at(self, key: str) -> str:
        return f"{self.place}: {key}"

    def refuse_senseless_pairs(
        self, players: int, target: int | None, settings: Mapping[str, Any]
    ) -> None:
        limits.FILE_PLAYERS.check(self.at("players"), players)
        given = {*self.given, *self.numbers.given}
        if target:
            senseless = ["ties"]
            reason = "a target, which one player reaches first"
        elif players > 1:
            senseless = ["cost", "discount", "payoff", "rule"]
            reason = "several players, who play only to win"
        else:  # a file for several players may be set to one
            is_set = "players" in settings
            senseless = [] if is_set else ["ties"]
            reason = "one player"
        for key in senseless:
            if key in given:
                raise InputError(self.at(key), f"makes no sense with {reason}. Remove it.")

    def parameters(self) -> dict[str, Number]:
        own = {k: name for k, name in self.numbers.spelling.items() if k not in NUMERIC_KEYS}
        return {name: found.value for k, name in own.items() if (found := self.numbers.named(k))}

    def text(self, key: str, longest: limits.Limit) -> str:
        typed = self.given.get(key, "")
        if isinstance(typed, bool) or not isinstance(typed, str | int):
            raise InputError(self.at(key), f"must be text in quotes, not {quote(typed)}.")
        text = typed if isinstance(typed, str) else quote(typed)
        longest.check(self.at(key), len(one_line(text)))
        return text

    def word(self, key: str, *known: str) -> str:
        """One of ``known``, the first of which is the default."""
        typed = self.given.get(key, known[0])
        if not isinstance(typed, str) or typed.strip().lower() not in known:
            choices = listing(map(quote, known), "or")
            raise InputError(self.at(key), f"must be {choices}, not {quote(typed)}.")
        return typed.strip().lower()

    def scoring(self) -> str | Formula:
        typed = self.given["score"]
        is_formula = isinstance(typed, str) and any(name in typed.lower() for name in TURN_NAMES)
        if is_formula and (formula := self.formula("score")):
            return formula
        try:
            return self.word("score", *_SCORINGS)
        except InputError as error:
            way_out = 'A formula such as "2 * score + draw" works too.'
            raise InputError(error.place, f"{error.problem} {way_out}") from None

    def whole(self, key: str) -> int | None:
        found = self.numbers.named(key)
        return found and inputs.integer(self.at(key), found.value, least=1)

    def formula(
        self, key: str, default: str | None = None, names: tuple[str, ...] = TURN_NAMES
    ) -> Formula | None:
        value = self.given.get(key, default)
        if value is None:
            return None
        if not isinstance(value, str | int):
            raise InputError(self.at(key), f"must be a formula in quotes, not {quote(value)}.")
        text = value if isinstance(value, str) else quote(value)
        is_condition = key not in ("payoff", "score")
        return self.numbers.formula(text, self.at(key), condition=is_condition, names=names)
