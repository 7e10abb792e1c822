"""The keys of a game file, checked one by one and against each other."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from derive import inputs, limits
from derive.errors import InputError
from derive.games.language import actions, doubts, faces
from derive.games.language.classic import STOP
from derive.games.language.evaluate import compiled
from derive.games.language.names import Names
from derive.games.language.numbers import Numbers, Read, key_of
from derive.games.language.program import NOTHING, RuleTable
from derive.games.language.spec import (
    NUMERIC_KEYS,
    NUMERIC_KEYS_WITH_ACTIONS,
    ActionsSpec,
    FileSpec,
    Spec,
)
from derive.games.language.tree import TURN_NAMES, Formula
from derive.games.race_rules import ENDINGS, TIES, read_banks
from derive.games.rules import Number, read_discount
from derive.inputs import describe, listing, one_line, paragraphs, quote, suggest

_TEXTS = ("title", "description")
_NARROW = ("draw", "deck", "score", "bust", "must_stop", "payoff", "rule", "ties", "parameters")
_WIDE = ("state", "next", "define", "actions", "bust_payoff", "minimize")
_CONTEST = ("hidden", "all_bust", "ending", "banks")
_KEYS = (*_TEXTS, *_NARROW, *_WIDE, *_CONTEST, *NUMERIC_KEYS)
_SCORINGS = ("sum", "latest", "max")
_BANKS = ("banked", "opponent")
_SEATS = ("seat", "best", "leaders")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_WITH_ACTIONS = {
    "draw": "Move it under the action that draws.",
    "score": 'Declare score = 0 under [state], and give an action next = {score = "score + draw"}.',
    "start": "Give the starting score under [state], as in score = 0.",
    "cost": "Give an action a negative reward, as in reward = -1.",
    "max_draws": 'Give the action that draws when = "draws < 3", say.',
    "bust": "Move it under the action that can go bust.",
    "must_stop": "Give the action that draws a when, which says where it is on offer.",
    "next": 'Give each action its own, as in next = {total = "total + draw"}.',
}


def read(table: dict[str, Any], place: str, settings: Mapping[str, Any]) -> FileSpec:
    keys = _Keys(table, place, settings)
    spec = keys.with_actions() if keys.reader else keys.of_stop_and_draw()
    rules = {key: value for key, value in keys.given.items() if key not in _TEXTS}
    doubts.of_points(rules, place)
    doubts.of_unread(rules, _KEYS, keys.numbers.numeric_keys, place)
    return spec


def read_rule(
    typed: Any, table: dict[str, Any], spec: FileSpec, settings: Mapping[str, Any]
) -> RuleTable:
    """A rule that is given from Python, in the names of a file."""
    keys = _Keys(table, spec.place, settings)
    keys.target = spec.target
    if isinstance(spec, ActionsSpec):
        keys.with_actions()
        rule = keys.rule(typed, "rule")
        actions.refuse_faces(rule.formulas, spec.variables)
        return rule
    assert isinstance(spec, Spec)
    rule = keys.rule(typed, "rule")
    known = {*spec.source.fields} if spec.source else set()
    if unknown := sorted({*keys.names.of_the_face(rule.formulas[0])} - known - {"draw", "seen"}):
        raise InputError("rule", f"it reads {unknown[0]}, which the file does not. Put it there.")
    _check_formulas(replace(spec, rule=rule))
    return rule


def _check_formulas(spec: Spec) -> None:
    formulas = [*spec.at_the_draw(), *spec.after_the_draw(spec.stop_when)]
    if spec.source and any("seen" in formula.names for formula in formulas):
        faces.require_fixed(spec.source, spec.place, "draw")
    for formula in formulas:
        doubts.of_twins(formula, spec.typed_faces, is_latest=spec.is_latest)
        if spec.is_latest:
            doubts.of_the_last_score(formula)
    if spec.start is not None:
        first = {name: start for name, start, _ in spec.variables} | {"score": spec.start}
        for formula in spec.after_the_draw(spec.stop_when):
            _require_no_draw(formula, first)


def _require_no_draw(formula: Formula, first: Mapping[str, Number]) -> None:
    """Refuse a formula that reads the latest draw at the start, when there is none."""
    scope = {name: first.get(name, 0) for name in formula.names - {"draw"}}
    try:
        compiled(formula.tree)(scope)
    except ArithmeticError:
        pass  # play reports it, if it gets there
    except KeyError:
        way_out = 'Test draws first, as in "draws > 0 and draw == 6".'
        problem = f"with start, {quote(formula.text)} reads draw before there is one."
        raise InputError(formula.place, f"{problem} {way_out}") from None


def _plain_width(value: Any) -> Any:
    """Code as an East Asian keyboard types it. Names stay as they are."""
    if isinstance(value, dict):
        return {key: _plain_width(part) for key, part in value.items()}
    return value.translate(_FULL_WIDTH) if isinstance(value, str) else value


def _parameters_of(formulas: Iterable[Formula | None]) -> frozenset[str]:
    return frozenset().union(*(formula.parameters for formula in formulas if formula))


class _Keys:
    """It knows every name once it is made."""

    def __init__(self, table: dict[str, Any], place: str, settings: Mapping[str, Any]) -> None:
        self.place = place
        self.given: dict[str, Any] = {}
        for typed, value in table.items():
            if (key := key_of(typed)) not in _KEYS:
                raise InputError(place, f"unknown key {quote(typed)}. {self.advice(key, value)}")
            if key in self.given:
                raise InputError(self.at(key), "this key is given twice.")
            self.given[key] = value if key in _TEXTS else _plain_width(value)
        has_actions = "actions" in self.given
        self.refuse_slipped_keys()
        self.refuse_missing_keys()
        numeric_keys = NUMERIC_KEYS_WITH_ACTIONS if has_actions else NUMERIC_KEYS
        declared = self.given.get("parameters", {})
        self.numbers = Numbers(place, self.given, declared, settings, numeric_keys)
        self.target = self.whole("target")
        self.players = self.whole("players") or 1
        self.refuse_senseless_pairs(settings)
        built_in = ("draw", "draws") if has_actions else TURN_NAMES
        of_the_contest = _BANKS if self.target else _SEATS if self.players > 1 else ()
        reserved = (*built_in, "seen", "deck", "awaited", *of_the_contest)
        self.names = Names(self.numbers, built_in, reserved)
        self.names.add_variables(self.table("state"))
        self.reader = None
        if has_actions:
            self.reader = actions.Reader(self.given["actions"], self.given.get("deck"), self.names)
        else:
            faces.declare(self.given[self.source_key], self.at(self.source_key), self.names)
        self.names.add_definitions(self.table("define"))

    @property
    def source_key(self) -> str:
        return "deck" if "deck" in self.given else "draw"

    def of_stop_and_draw(self) -> Spec:
        scoring = self.scoring()
        self.refuse_bust_by_chance()
        bust = self.formula("bust", is_condition=True)
        must_stop = self.formula("must_stop", is_condition=True)
        updates = self.names.updates(self.table("next"), self.at("next"))
        payoff = self.names.formula(self.given.get("payoff", "score"), self.at("payoff"))
        for formula in bust, must_stop, payoff:
            self.names.refuse_stale(formula, updates)
        bust_payoff = self.formula("bust_payoff")
        rule = self.rule(self.given["rule"], self.at("rule")) if "rule" in self.given else None
        new_score = scoring if isinstance(scoring, Formula) else None
        shaping = [*filter(None, (new_score, bust, must_stop)), *updates.values()]
        amounts = [payoff, *filter(None, [bust_payoff])]
        formulas = [*shaping, *amounts, *(rule.formulas if rule else ())]
        wanted = {name for formula in formulas for name in formula.names}
        wanted |= set() if new_score else {"draw"}
        key = self.source_key
        source = faces.read(
            self.given[key], self.at(key), self.names, wanted, is_deck=key == "deck"
        )
        wide = [key for key in _WIDE if key in self.given]
        if source.law and (wide or wanted - {*TURN_NAMES, *_BANKS, "seen"}):
            problem = "does not go with a continuous draw. Use dice, or remove it."
            raise InputError(self.at(wide[0]) if wide else f"{self.place}: count", problem)
        if bust_payoff and not bust:
            raise InputError(self.at("bust_payoff"), "the file has no bust. Add one, or remove it.")
        own = source.faces
        inputs = own.inputs if own else ()
        structural = source.structural | _parameters_of(shaping) | {"max_draws", "start"}
        start = self.numbers.named("start")
        cost = self.numbers.named("cost")
        assert cost
        spec = Spec(
            **self.shared(structural, source.in_weights, amounts, rule),
            shown=self.shown([*formulas, *inputs], [updates]),
            law=source.law,
            source=own,
            dice=source.text,
            scoring=scoring,
            updates=updates,
            start=start.value if start else None,
            cost=cost.value,
            max_draws=self.whole("max_draws"),
            bust=bust,
            must_stop=must_stop,
            typed_faces=source.typed,
            is_narrow=not (wide or inputs or (own and (own.fields or any(own.labels)))),
        )
        _check_formulas(spec)
        return spec

    def with_actions(self) -> ActionsSpec:
        assert self.reader
        payoff = self.formula("payoff")
        own_names = *self.names.variables, *map(key_of, self.names.definitions)
        if is_default := payoff is None and "score" in own_names:
            payoff = self.names.formula("score", self.at("payoff"))
        bust_payoff = self.formula("bust_payoff")
        amounts = [payoff or NOTHING, *filter(None, [bust_payoff])]
        listed, found = self.reader.read(amounts)
        for action in found if is_default else ():
            if not action.may_go_on and payoff and payoff.names & action.reward.names:
                problem = "an end also pays score, so that could be paid twice."
                way_out = 'Say which by payoff = 0 or payoff = "score", above the tables.'
                raise InputError(action.reward.place, f"{problem} {way_out}")
        if bust_payoff and not any(action.bust for action in found):
            raise InputError(self.at("bust_payoff"), "no action has a bust. Add one, or remove it.")
        if not payoff and all(action.reward == NOTHING for action in found) and not bust_payoff:
            problem = 'nothing is ever paid. Add payoff = "total", say, or give an action a reward.'
            raise InputError(self.place, problem)
        rule = self.rule(self.given["rule"], self.at("rule")) if "rule" in self.given else None
        formulas = [*amounts, *(rule.formulas if rule else ())]
        for action in found:
            formulas += [*action.bars, action.reward, *filter(None, (action.bust, action.end))]
            formulas += [*action.updates.values(), *(action.faces.inputs if action.faces else ())]
        return ActionsSpec(
            **self.shared(self.reader.structural, self.reader.in_amounts, amounts, rule),
            shown=self.shown(formulas, [action.updates for action in found]),
            listed=listed,
            actions=found,
        )

    def shared(
        self,
        structural: Collection[str],
        in_weights: Collection[str],
        amounts: list[Formula],
        rule: RuleTable | None,
    ) -> dict[str, Any]:
        """The fields of every spec. ``amounts`` has the payoff, and any bust's."""
        numbers = self.numbers
        found = {key: value for key in numbers.numeric_keys if (value := numbers.named(key))}
        banks = self.banks()
        shaping = frozenset({*structural, *self.names.structural, "target"}).union(
            *(bank.parameters for bank in banks),
            *(value.parameters for key, value in found.items() if key not in ("cost", "discount")),
            *(amount.counting for amount in amounts),
        )
        elsewhere = shaping.union(
            in_weights, _parameters_of(amounts), *(value.parameters for value in found.values())
        )
        in_rule = rule.parameters if rule else frozenset()
        in_definitions = _parameters_of(self.names.definitions.values())
        parameters = {
            name: x.value for key, name in numbers.own.items() if (x := numbers.named(key))
        }
        title = one_line(self.text("title", limits.TITLE_CHARACTERS))
        return {
            "place": self.place,
            "title": title or one_line(PurePath(self.place).stem),
            "description": paragraphs(self.text("description", limits.DESCRIPTION_CHARACTERS)),
            "variables": tuple(self.names.variables.values()),
            "definitions": self.names.definitions,
            "discount": read_discount(self.at("discount"), found["discount"].value),
            "payoff": amounts[0],
            "bust_payoff": amounts[1] if amounts[1:] else None,
            "minimize": self.flag("minimize"),
            "rule": rule,
            "players": self.players,
            "ties": self.word("ties", *TIES),
            "hidden": self.flag("hidden") and self.players > 1,
            "all_bust": self.word("all_bust", "nobody", "shared"),
            "target": self.target,
            "ending": self.word("ending", *ENDINGS) if self.players > 1 else ENDINGS[0],
            "banks": read_banks(
                self.at("banks"), [bank.value for bank in banks], min(self.players, 2)
            ),
            "parameters": parameters,
            "settable": (*parameters, *numbers.numeric_keys),
            "structural": shaping,
            "rule_only": in_rule - elsewhere,
            "unread": frozenset(parameters) - in_rule - elsewhere - in_definitions,
            "trees": {key: value.tree for key, value in found.items()},
            "typed": {key: value.text for key, value in found.items() if key in numbers.given},
        }

    def banks(self) -> list[Read]:
        typed = self.given.get("banks", [0, 0])
        if not isinstance(typed, list):
            read_banks(self.at("banks"), typed, self.players)
        return [self.numbers.read(self.at("banks"), bank) for bank in typed]

    def shown(
        self, formulas: list[Formula], updates: list[Mapping[str, Formula]]
    ) -> tuple[str, ...]:
        """The variables that only their own updates read. Idle names are refused."""
        self.names.refuse_idle(formulas, {name for table in updates for name in table})
        own = {id(formula): name for table in updates for name, formula in table.items()}
        read = {name for each in formulas for name in each.names if name != own.get(id(each))}
        return tuple(name for name in self.names.variables if name not in read)

    def rule(self, typed: Any, place: str) -> RuleTable:
        more = _BANKS if self.target else ()
        if self.reader:
            return self.reader.rule(typed, place, more)
        if isinstance(typed, Mapping):
            problem = 'with stop and draw, a rule is a condition for stopping, such as "score > 9".'
            raise InputError(place, problem)
        condition = self.names.formula(typed, place, is_condition=True, more=more)
        return RuleTable(((STOP, condition),), condition.text, place)

    @staticmethod
    def advice(key: str, value: Any) -> str:
        if key in actions.KEYS:
            return f"{key} belongs to an action, under a line such as [actions.roll]."
        own = " A number of your own goes under [parameters]."
        is_number = isinstance(value, int) or str(value)[:1].isdigit()
        return suggest(key, _KEYS) + (own if is_number else "")

    def at(self, key: str) -> str:
        return f"{self.place}: {key}"

    def refuse_slipped_keys(self) -> None:
        """In TOML, every line below the heading of a table belongs to that table."""
        has_actions = isinstance(self.given.get("actions"), dict)
        tables = {key: self.given.get(key) for key in ("parameters", "state", "next", "define")}
        tables |= {key: self.given.get(key) for key in ("deck", "draw", "rule", "actions")}
        if has_actions:
            tables |= {f"actions.{describe(n)}": t for n, t in self.given["actions"].items()}
        declared = self.given.get("parameters")
        parameters = set(map(key_of, declared)) if isinstance(declared, dict) else set()
        for heading, table in tables.items():
            for typed, value in table.items() if isinstance(table, dict) else ():
                key = key_of(typed)
                if key in _KEYS and not self.may_stand(key, value, heading, parameters):
                    way_out = "Move it above" + ("." if heading == "parameters" else " the tables.")
                    if heading in ("state", "define"):
                        way_out += " If it is your own, rename it."
                    problem = f"is below the line [{heading}], so it counts as a part of that."
                    raise InputError(self.at(key), f"{problem} {way_out}")

    def may_stand(self, key: str, value: Any, heading: str, parameters: set[str]) -> bool:
        """Whether the name of a key can be meant as something else under this heading."""
        has_actions = "actions" in self.given
        match heading.partition(".")[0]:
            case "parameters":
                return key not in (*_TEXTS, *_NARROW)
            case "deck" | "draw":
                return isinstance(value, dict) or key in (*parameters, *NUMERIC_KEYS)
            case "rule":
                return has_actions and key in map(key_of, self.given["actions"])
            case "actions" if heading == "actions":
                return isinstance(value, dict)
            case "actions":
                return key in (*actions.KEYS, *_WITH_ACTIONS, "deck")
        is_free = has_actions and key in ("score", "cost", "start")
        return is_free or (heading == "next" and key == "score" and "score" in self.given)

    def refuse_missing_keys(self) -> None:
        if not self.given:
            problem = 'the file is empty. A game needs draw = "d6" and score = "sum", say.'
            raise InputError(self.place, problem)
        if "actions" in self.given:
            for key in (key for key in _WITH_ACTIONS if key in self.given):
                problem = "describes stop and draw, so it does not go with actions."
                raise InputError(self.at(key), f"{problem} {_WITH_ACTIONS[key]}")
        elif ("draw" in self.given) == ("deck" in self.given):
            raise InputError(self.place, 'give one of draw and deck, as in draw = "d6".')
        elif "score" not in self.given:
            problem = 'score is missing. Add score = "sum" or score = "latest".'
            raise InputError(self.place, problem)

    def refuse_senseless_pairs(self, settings: Mapping[str, Any]) -> None:
        limits.FILE_PLAYERS.check(self.at("players"), self.players)
        given = {*self.given, *self.numbers.given} - self.numbers.own.keys()
        is_round = self.word("ending", *ENDINGS) == "round"
        if not self.flag("hidden"):
            given.discard("hidden")
        for key, is_met, needed in (
            ("all_bust", "hidden" in given, "hidden = true"),
            ("ending", self.target, "a target"),
            ("banks", self.target, "a target"),
            ("ending", self.players > 1 or "players" in settings or not is_round, "players = 2"),
            ("ties", is_round or not self.target, 'ending = "round" in a race'),
        ):
            if key in given and not is_met:
                raise InputError(self.at(key), f"it needs {needed}. Add that, or remove it.")
        if self.target:
            senseless = ["minimize", "hidden"]
            reason = "a target, which one player reaches first"
        elif self.players > 1:
            senseless = ["cost", "discount", "bust_payoff", "rule"]
            reason = "several players, who play only to win"
        else:  # a file for several players may be set to one
            senseless = [] if "players" in settings else ["ties", "hidden"]
            reason = "one player"
        for key in senseless:
            if key in given:
                raise InputError(self.at(key), f"makes no sense with {reason}. Remove it.")
        if "hidden" in given and self.word("ties", *TIES) != "split":
            problem = "with hidden scores all play at once, so a tie is split. Remove it."
            raise InputError(self.at("ties"), problem)

    def refuse_bust_by_chance(self) -> None:
        try:
            chance = self.names.constant(self.at("bust"), self.given.get("bust", 0)).value
        except InputError:
            return
        if 0 < chance < 1:
            raise InputError(
                self.at("bust"),
                "must be a condition, not a chance. Give a face that weight, and bust on it. "
                "With continuous draws, set discount to the chance of not losing everything.",
            )

    def table(self, key: str) -> dict[str, Any]:
        if not isinstance(table := self.given.get(key, {}), dict):
            problem = f"must be a table. Put the line [{key}] above lines such as total = 0."
            raise InputError(self.at(key), problem)
        return table

    def flag(self, key: str) -> bool:
        typed = self.given.get(key, False)
        return typed if isinstance(typed, bool) else self.word(key, "false", "true") == "true"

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
        if is_formula or self.names.moving_words(typed) or "count(" in str(typed).lower():
            return self.names.update("score", typed, self.at("score"))
        try:
            return self.word("score", *_SCORINGS)
        except InputError as error:
            way_out = 'A formula such as "2 * score + draw" works too.'
            raise InputError(error.place, f"{error.problem} {way_out}") from None

    def whole(self, key: str) -> int | None:
        found = self.numbers.named(key)
        return found and inputs.integer(self.at(key), found.value, least=1)

    def formula(self, key: str, *, is_condition: bool = False) -> Formula | None:
        if key not in self.given:
            return None
        return self.names.formula(self.given[key], self.at(key), is_condition=is_condition)
