"""Random files with variables, named faces and actions must agree with brute force.

``--hypothesis-show-statistics`` shows what kinds of game were met.
"""

from fractions import Fraction

import pytest
from hypothesis import currently_in_test_context, event, given, reject, settings
from hypothesis import strategies as st

from derive import InputError, games
from tests.brute_force import Best, NeverEnds, Play, Unbounded
from tests.brute_force.wide import NO_ACTION, RuleIsSilent, WideGame
from tests.random_games import WIDE_FILES

EXAMPLES = settings.default.max_examples
STOPS = {"stop", "bank", NO_ACTION}


def tally(*what):
    """The fixed files share these checks, and Hypothesis takes events only from a property."""
    if currently_in_test_context():
        event(*what)


def loaded(text, folder):
    path = folder / "game.toml"
    path.write_text(text)
    return games.load(path)


def assert_refused(solve, *arguments):
    with pytest.raises(InputError, match=r"no bound|cannot end|no best rule"):
        solve(*arguments)


def state_of(game, rules, spot):
    """The state that a player would look up, with the true value of everything in it."""
    if spot == rules.start:
        return game.start
    known = dict(zip(rules.names, spot.variables, strict=True))
    known |= {"draws": spot.draws, "seen": spot.is_repeat, "result_so_far": spot.collected}
    known |= {"seat": spot.seat, "best": spot.best, "leaders": spot.leaders}
    if spot.deck:
        known |= {"deck": spot.deck, "cards_left": sum(spot.deck)}
    elif "deck" in game.start._fields:
        known["deck"] = tuple(map(spot.seen.count, rules.remembered_faces()))
    if face := spot.face:
        known |= dict(face.fields, draw=face.value)
        known |= {f"count_{pips}": face.dice.count(pips) for pips in (1, 2)}
        known |= {f"draw_{name}": name == face.name for name in rules.named}
    elif not rules.has_actions and "start" not in rules.keys:
        known = {name: known[name] for name in ("seat", "best", "leaders")}  # a fresh turn
    return game.start._replace(**{name: known[name] for name in known.keys() & game.start._fields})


def solved_states(game, solution, best):
    """The state of each spot, unless a look-ahead has proved that play stops before it."""
    states = {}
    for spot in best.states:
        state = state_of(game, best.game, spot)
        try:
            solution.action(state)
        except InputError:
            assert best.game.players == 1
            assert STOPS.intersection(best.best_actions(spot))
        else:
            states[spot] = state
    tally("cut short by a look-ahead", len(states) < len(best.states))
    return states


def assert_same_decisions(solution, best, states):
    for spot, state in states.items():
        assert list(solution.action_values(state).items()) == list(best.action_values(spot).items())
        assert solution.best_actions(state) == best.best_actions(spot)
    first_can_end = best.ways_out(lambda spot: best.best_actions(spot)[:1])
    for spot in first_can_end.keys() & states.keys():
        assert solution.action(states[spot]) == best.best_actions(spot)[0]


def assert_no_stray_states(solution, best):
    """Every choice that the solution lists is one that the game really offers."""
    real = {tuple(best.action_values(spot).items()) for spot in best.states}
    assert len(set(solution.states)) == len(solution.states)
    for state in solution.states:
        worths = tuple(solution.action_values(state).items())
        assert len(worths) == 1 or worths in real


def assert_same_results(solution, best, play):
    assert solution.seat_values == best.seat_values
    assert solution.value == play.value()
    assert solution.expected_draws == play.expected_draws()
    assert solution.bust_chance == play.bust_chance()
    assert solution.distribution() == play.distribution()


def assert_same_score(best, rule, *arguments):
    try:
        value = Play(best.game, best.game.following_rule(rule)).value()
    except NeverEnds:
        tally("rule", "never ends")
        assert_refused(games.score, *arguments)
        return
    except RuleIsSilent:
        tally("rule", "is silent")
        with pytest.raises(InputError, match="rule"):
            games.score(*arguments)
        return
    loss = abs(best.seat_values[0] - value)
    tally("rule", "loses" if loss else "is best")
    score = games.score(*arguments)
    assert (score.value, score.loss) == (value, loss)


def assert_file_agrees(text, folder):
    rules = WideGame(text)
    try:
        best = Best(rules)
    except Unbounded:
        tally("unbounded")
        assert_refused(lambda: games.solve(loaded(text, folder)))
        return None
    game = loaded(text, folder)
    solution = games.solve(game)
    assert solution.seat_values == best.seat_values
    states = solved_states(game, solution, best)
    assert_same_decisions(solution, best, states)
    assert_no_stray_states(solution, best)

    def played(spot):
        """Above a horizon, play stops."""
        if spot in states:
            return solution.action(states[spot])
        return STOPS.intersection(rules.actions(spot)).pop()

    assert_same_results(solution, best, Play(rules, played))
    if rule := rules.keys.get("rule"):
        assert_same_score(best, rule, game)
        assert_same_score(best, rule, game, rule)
    return best


@pytest.mark.parametrize("family", WIDE_FILES)
@settings(max_examples=EXAMPLES // 4)
@given(data=st.data())
def test_wide_files_agree_with_brute_force(family, tmp_path, data):
    best = assert_file_agrees(data.draw(WIDE_FILES[family]).text, tmp_path)
    if best:
        choices = [spot for spot in best.states if len(best.action_values(spot)) > 1]
        tally("states", f"{len(str(len(best.states)))} digits")
        tally("cycles", best.has_cycles)
        tally("the best play varies", len(set(map(best.best_actions, choices))) > 1)


@pytest.mark.parametrize("family", [name for name in WIDE_FILES if name != "contests"])
@settings(max_examples=EXAMPLES // 12)
@given(data=st.data())
def test_certified_values_enclose_brute_force(family, tmp_path, data):
    text = data.draw(WIDE_FILES[family]).text
    try:
        best = Best(WideGame(text))
    except Unbounded:
        reject()
    game = loaded(text, tmp_path)
    proved = games.certify(game, digits=12)
    assert proved.value.lower <= best.seat_values[0] <= proved.value.upper
    assert proved.value.upper - proved.value.lower < Fraction(1, 10**11)
    for spot, state in solved_states(game, proved, best).items():
        worths = proved.action_values(state)
        for name, worth in best.action_values(spot).items():
            assert worths[name].lower <= worth <= worths[name].upper


PRESS = """
[state]
score = 0
[actions.bank]
end = true
[actions.throw]
each = {n = "1..3"}
when = "draws < 4"
draw = "(n)d6"
next = {score = "score + draw"}
bust = "count(1) > 0"
"""
SWAP = """
draw = [1, 2]
score = "a"
max_draws = 2
must_stop = "b == 7"
payoff = "10 * score + a"
state = {a = 3, b = 7}
next = {a = "b", b = "a"}
"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (PRESS, Fraction(10256251, 1259712)),
        (SWAP, 73),
        ('draw = "d6"\nscore = "latest"\nmax_draws = 3\nminimize = true', Fraction(7, 3)),
        ('score = "sum"\n[deck]\nred = {count = 2, value = 1}\nblack = {count = 2, value = -1}',
         Fraction(2, 3)),
    ],
    ids=["press", "swap", "lowest of three", "red and black"],
)  # fmt: skip
def test_brute_force_gives_the_known_answers(text, value):
    assert Best(WideGame(text)).seat_values == (value,)


CORNERS = {
    "the score before a first max is 0": """
        draw = [5, 7]
        score = "max"
        max_draws = 1
        payoff = "before"
        state = {before = 0}
        next = {before = "score"}
    """,
    "a bracket in dice may use !=": """
        draw = "(2 if draws != 1 else 1)d2"
        score = "sum"
        max_draws = 2
    """,
    "a bracket in dice may compare the draws": """
        draw = "d(3 if draws > 1 else 2)"
        score = "latest"
        cost = 1
    """,
    "a variable may be overwritten below a horizon": """
        draw = "d3"
        score = "sum"
        max_draws = 5
        bust = "draw == 1"
        state = {last = 0}
        next = {last = "draw == 3"}
    """,
    "a payoff may read the draw below a horizon": """
        draw = "d3"
        score = "sum"
        max_draws = 5
        bust = "draw == 1"
        payoff = "score + draw"
        state = {last = 0}
        next = {last = "draw == 3"}
    """,
    "a flag may read the score below a horizon": """
        discount = 0.5
        state = {score = 0, low = 0}
        actions.bank = {end = true}
        [actions.throw]
        when = "draws < 4"
        draw = "d3"
        next = {score = "score + draw", low = "score < 1"}
        bust = "draw != 1 and low"
    """,
    "a rule may name one of a kind after them all": """
        rule = {throw = false, "throw 2" = true}
        actions.bank = {end = true}
        actions.throw = {each = {n = "1..2"}, reward = "n", end = true}
    """,
    "a shared draw is seen though one action reads its names": """
        [actions.first]
        when = "draws == 0"
        draw = {ace = {value = 1}, queen = {value = 2}}
        [actions.second]
        when = "draws == 1"
        draw = {ace = {value = 1}, queen = {value = 2}}
        reward = "(draw == ace) + 10 * (draw in seen)"
    """,
    "a tie goes to the action listed first, however high the score": """
        state = {score = 0}
        actions.throw = {when = "draws < 4", draw = "d2", reward = -1, next = {score = "score + 1"}}
        actions.bank = {end = true}
    """,
    "the highest of dice that change needs no start": """
        draw = "d(draws + 1)"
        score = "max"
        max_draws = 3
    """,
}


@pytest.mark.parametrize("case", CORNERS)
def test_corners_of_the_language(case, tmp_path):
    assert assert_file_agrees(CORNERS[case], tmp_path)


def test_one_draw_that_is_written_in_two_ways_is_refused_beside_seen(tmp_path):
    text = """
        actions.first = {when = "draws == 0", draw = {1 = 1, 2 = 3}}
        actions.second = {when = "draws == 1", draw = "d2", reward = "draw in seen"}
    """
    with pytest.raises(InputError, match=r"first\.draw: it has the faces that"):
        loaded(text, tmp_path)


@pytest.mark.parametrize("update", ["draw == 6", "last + 1"])
def test_pig_keeps_its_horizon_beside_a_variable_that_no_rule_reads(update, tmp_path):
    text = f"""
        draw = "d6"
        score = "sum"
        bust = "draw == 1"
        state.last = 0
        next.last = "{update}"
    """
    assert games.solve(loaded(text, tmp_path)).value == Fraction(492303203, 60466176)
