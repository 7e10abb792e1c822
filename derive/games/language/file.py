"""Opening a game file as a ``Game``."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, partial
from numbers import Real
from operator import attrgetter
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

from derive import inputs, limits
from derive.digits import decimal, ratio
from derive.errors import InputError, LimitError
from derive.exact import to_fraction
from derive.games.language import actions, classic, keys, syntax
from derive.games.language.numbers import key_of
from derive.games.language.play import Play
from derive.games.language.position import Position, Seats, play_of, remembering
from derive.games.language.program import Program, RuleTable
from derive.games.language.spec import ActionsSpec, FileSpec, Spec
from derive.games.race_rules import RacePosition, RaceRules
from derive.games.rules import Ending, Game, Rule
from derive.inputs import Amount, describe, one_line, quote

T = TypeVar("T")

DEFINED = "games.define"  # the place of a game that has no file
_MOST_PLACES = 20
_NO_START = "in a race, each turn opens with a draw. Remove it. For a head start, use banks."


@dataclass(frozen=True, repr=False, kw_only=True)
class FileGame(Game):
    """A game that remembers its file, and what was set in it. ``actions`` are the plain rules."""

    spec: FileSpec
    text: str
    table: dict[str, Any] = field(compare=False)
    settings: dict[str, Any]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.discount != self.spec.discount:
            raise InputError("discount", "a file's is set with games.load(path, parameters=...).")

    @cached_property
    def program(self) -> Program:
        """One turn, unless its draws are continuous."""
        return program_of(self.spec)


def program_of(spec: FileSpec) -> Program:
    if isinstance(spec, ActionsSpec):
        return actions.program_of(spec)
    assert isinstance(spec, Spec)
    return classic.program_of(spec)


def load(path: str | os.PathLike[str], parameters: Mapping[str, Amount] | None = None) -> Game:
    """Read a game file, with other values for some of its ``parameters``. It cannot run code."""
    if not isinstance(path, str | os.PathLike):
        raise InputError("path", f"must be the name of a game file, not {quote(path)}.")
    file = Path(path)
    try:
        with file.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(one_line(str(file)), f"cannot be read: {reason}.") from None
    place = one_line(file.name)
    if len(data) > limits.FILE_BYTES:
        problem = f"the file is past the limit of {limits.FILE_BYTES:,} bytes."
        raise LimitError(place, problem, limits.FILE_BYTES)
    return from_text(syntax.decode(data, place), place, parameters)


def define(**keys: Any) -> Game:
    """The game of a file with these keys. A table is a dict, and a key that is None is left out.

    >>> define(draw="d6", score="sum", bust="draw == 1").start.score is None
    True
    """
    import tomli_w

    table = _as_in_a_file(DEFINED, keys)
    if "title" not in map(key_of, table):
        table = {"title": Game.title} | table if table else {}
    return from_text(tomli_w.dumps(table), DEFINED)


def _as_in_a_file(place: str, value: Any) -> Any:
    """A number that is not whole becomes text, which is read exactly."""
    if isinstance(value, Mapping):
        given = {key: part for key, part in value.items() if part is not None}
        table = {
            str(_as_in_a_file(place, key)): _as_in_a_file(f"{place}: {describe(key)}", part)
            for key, part in given.items()
        }
        if len(table) < len(given):
            raise InputError(place, "a key is given twice.")
        return table
    if isinstance(value, str | bool):
        return value
    is_array = hasattr(value, "__array_interface__") and value.ndim
    if isinstance(value, list | tuple | range) or is_array:
        limits.FILE_BYTES.check(place, len(value))
        return [_as_in_a_file(place, part) for part in value]
    if not isinstance(value, Real | Decimal):
        kinds = "text, a number, a list or a dict"
        raise InputError(place, f"must be {kinds}, not the {type(value).__name__} {quote(value)}.")
    number = to_fraction(inputs.amount(place, value))
    if number.denominator == 1:
        return int(number)
    is_short_decimal = 10**_MOST_PLACES % number.denominator == 0
    return decimal(number, _MOST_PLACES).rstrip("0") if is_short_decimal else ratio(number)


def from_text(text: str, file_name: str, parameters: Mapping[str, Any] | None = None) -> FileGame:
    text = syntax.tidy(text)
    return _game(text, syntax.parse(text, file_name), file_name, _settings(parameters))


def with_parameters(game: FileGame, values: Mapping[str, Any]) -> FileGame:
    return _game(game.text, game.table, game.spec.place, game.settings | _settings(values))


def with_scores_seen(game: FileGame) -> FileGame:
    """The same turn, taken by seats in order."""
    table = {key: x for key, x in game.table.items() if key_of(key) not in ("hidden", "all_bust")}
    return _game(game.text, table, game.spec.place, game.settings)


def spec_of(game: Game) -> Spec:
    """That of a file of stop and draw."""
    assert isinstance(game, FileGame)
    assert isinstance(game.spec, Spec)
    return game.spec


def read_rule(game: Game, rule: Rule | str | Mapping[str, str] | None) -> RuleTable | Rule:
    """A function as it is. A file also takes a rule as it would hold one, by default its own."""
    if callable(rule):
        return rule
    if isinstance(race := game.actions, RaceRules) and isinstance(race.turn, FileGame):
        # The file of one turn may have no target of its own.
        game = replace(race.turn, spec=replace(race.turn.spec, target=race.target))
    if not isinstance(game, FileGame):
        raise InputError("rule", "must be a function from a state to the name of an action.")
    if isinstance(rule, str | Mapping):
        return keys.read_rule(rule, game.table, game.spec, game.settings)
    if rule is None and game.spec.rule:
        return game.spec.rule
    if isinstance(game.spec, ActionsSpec):
        raise InputError("rule", "give a table of action = condition, or a function.")
    raise InputError("rule", 'give a condition for stopping, such as "score >= 25".')


def _settings(parameters: Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(parameters, Mapping | None):
        problem = f'must map names to values, as in {{"cost": 2}}, not {quote(parameters)}.'
        raise InputError("parameters", problem)
    return {key_of(str(name)): value for name, value in (parameters or {}).items()}


def with_play(game: Game, play: Play) -> Game:
    """The same file or race of files, with positions that remember what those of ``play`` do."""
    if isinstance(rules := game.actions, RaceRules):
        rules = replace(rules, turn=with_play(rules.turn, play))
        return replace(game, start=rules.start, actions=rules)
    assert isinstance(game, FileGame)
    seats = Seats(play, game.players, game.spec.ties, game.spec.minimize)
    return replace(game, start=play.start, actions=seats if game.spec.has_seats else play)


def under_rule(game: Game, rule: Rule, use: Callable[[Game, Rule], T]) -> T:
    """Call ``use`` with a rule in Python, once a file's positions hold all that it reads."""
    is_race = isinstance(game.actions, RaceRules)
    turn = game.actions.turn if isinstance(game.actions, RaceRules) else game
    if not isinstance(turn, FileGame):
        return use(game, rule)
    if turn.spec.law:
        _no_states(turn.spec.place)

    def attempt(play: Play, watched: Rule) -> T:
        def asked(position: RacePosition) -> object:
            return rule(position._replace(turn=watched(position.turn)))

        return use(with_play(game, play), asked if is_race else lambda at: rule(watched(at)))

    return remembering(turn.program, lambda position: position, attempt)


def refuse_continuous(spec: FileSpec) -> None:
    if spec.law:
        problem = "a race needs whole points, so its draws cannot be continuous. Use dice."
        raise InputError(f"{spec.place}: draw", problem)


def _game(text: str, table: dict[str, Any], file_name: str, settings: dict[str, Any]) -> FileGame:
    spec = keys.read(table, file_name, settings)
    turn = FileGame(
        _start_of_a_law(spec),
        partial(_no_states, spec.place),
        title=spec.title,
        description=spec.description,
        discount=spec.discount,
        players=1 if spec.target else spec.players,
        minimize=spec.minimize and spec.players == 1,
        turn=attrgetter("seat"),
        spec=spec,
        text=text,
        table=table,
        settings=settings,
    )
    if not spec.law:
        turn = cast(FileGame, with_play(turn, play_of(turn.program)))
    return _race(turn, spec.target) if spec.target else turn


def _start_of_a_law(spec: FileSpec) -> Position | None:
    """With dice or cards, the plain rules give the start."""
    if not (spec.law and isinstance(spec, Spec)):
        return None
    return Position(spec.start, draws=0 if spec.max_draws or spec.draws_cap() > 1 else None)


def busts_at_once(game: FileGame) -> bool:
    """Whether every first draw of a file with dice or cards goes bust, which is seldom meant."""
    program = game.program
    play = play_of(program)
    scope = play.view.scope(play.start)
    with suppress(InputError):  # from a draw that the rules never allow
        offered = play.offered(play.start) if isinstance(game.spec, ActionsSpec) else [classic.DRAW]
        draws = [name for name in offered if program.action(name).faces]
        steps = (step for name in draws for step in play.steps(scope, name))
        return bool(draws) and all(step.ending is Ending.BUST for step in steps)
    return False


def _race(turn: FileGame, target: int) -> FileGame:
    """A file with a target describes one turn, and means the race of such turns."""
    spec = turn.spec
    refuse_continuous(spec)
    cost, start = (spec.cost, spec.start) if isinstance(spec, Spec) else (0, None)
    for key, is_unfit, problem in (
        ("cost", cost, "would lose banked points, and a race's turns cannot. Remove it."),
        ("discount", spec.discount != 1, "makes no sense in a race to a target. Remove it."),
        ("start", start is not None, _NO_START),
    ):
        if is_unfit:
            raise InputError(f"{spec.place}: {key}", problem)
    if spec.bust_payoff is None and isinstance(spec, Spec) and busts_at_once(turn):
        problem = "no turn can score, so the race would never end."
        raise InputError(spec.place, f"{problem} {spec.why_it_busts}")
    rules = RaceRules(turn, target, spec.players, spec.place, spec.ending, spec.ties, spec.banks)
    is_alone = spec.players == 1
    return replace(turn, start=rules.start, actions=rules, players=spec.players, minimize=is_alone)


def _no_states(place: str, state: object = None) -> NoReturn:
    problem = "continuous draws have no table of states. Use games.certify, or report build."
    raise InputError(place, problem)
