"""What a competent user would write without this package. Every job returns its answer."""

import math
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

import flint
import mpmath
from scipy.integrate import quad
from scipy.optimize import brentq

_GP = r"""
n = {n}; places = {digits};
default(realprecision, places + 20); e = exp(1);
constant = sum(j = 1, n, binomial(n, j) * (-1)^j * j! / j^(j + 1) * e^j);
step(a) = {{
  my(x = 1 - a, E = exp(a), g = 1 - x * E, powers_x = powers(x, n), powers_E = powers(E, n));
  my(integral = x + constant - sum(j = 1, n, binomial(n, j) * (-1)^j * j! / j^(j + 1)
     * powers_E[j + 1] * sum(i = 0, j, j^i / i! * powers_x[i + 1])));
  (g^n - integral) / (g^(n - 1) * (n * a * E + g))
}};
ladder = List([places + 20]);
while(ladder[1] > 38, listinsert(ladder, ladder[1] \ 2 + 5, 1));
a = precision(0.5 + n / 20., 38);
for(i = 1, 12, a -= step(a));
foreach(ladder, p, a = precision(a, p); a -= step(a));
print(strprintf("%.*f", places, a));
"""


def arb_exp(digits):
    flint.ctx.dps = digits
    (flint.arb(4) / 7 + flint.arb(2).sqrt() / 1000).exp()


def pari(players, digits):
    script = _GP.format(n=players - 1, digits=digits)
    command = ["gp", "--quiet", "--fast", "--stacksize", "400000000"]
    return subprocess.run(command, input=script, capture_output=True, text=True).stdout.strip()


def mpmath_quad(digits):
    mpmath.mp.dps = digits + 5

    def bust(s):
        return 1 - (1 - s) * mpmath.exp(s)

    root = mpmath.findroot(lambda a: bust(a) - mpmath.quad(bust, [a, 1]), 0.57)
    return mpmath.nstr(root, digits, strip_zeros=False)


def scipy_thresholds(most):
    def root(n):
        def all_bust(s):
            return (1 - (1 - s) * math.exp(s)) ** n

        return brentq(lambda a: all_bust(a) - quad(all_bust, a, 1)[0], 0, 1)

    return [0.0] + [root(n) for n in range(1, most)]


def float_window(n, k, points):
    chances = [0.0] * k + [float(score <= n) for score in range(k, k + points)]
    window = sum(chances)
    for score in range(k - 1, -1, -1):
        chances[score] = window / points
        window += chances[score] - chances[score + points]
    return chances[0]


def integer_window(n, k, points):
    total = points**k
    weights = [0] * k + [total * (score <= n) for score in range(k, k + points)]
    window = total * (min(n, k + points - 1) - k + 1)
    for score in range(k - 1, -1, -1):
        weights[score] = window // points
        window += weights[score] - weights.pop()
    return Fraction(weights[0], total)


def storm_pig():
    rolls = " + ".join(f"1/6:(risk'=risk+{face})" for face in range(2, 7))
    return _storm(
        f"""mdp
        module pig
          banked : [0..100] init 0;
          risk : [0..105] init 0;
          [roll] banked+risk < 100 -> 1/6:(risk'=0) + {rolls};
          [hold] banked+risk < 100 & risk > 0 -> (banked'=banked+risk) & (risk'=0);
        endmodule
        rewards [roll] risk = 0 : 1; endrewards""",
        "Rmin=? [F banked+risk >= 100]",
    )


def storm_reroll(sides):
    """Storm takes no negative rewards, so it minimises the shortfall from the top face."""
    rolls = " + ".join(f"1/{sides}:(face'={face})" for face in range(1, sides + 1))
    return sides - _storm(
        f"""mdp
        module die
          face : [0..{sides}] init 0;
          done : bool init false;
          [roll] face = 0 & !done -> {rolls};
          [again] face > 0 -> (face'=0);
          [bank] face > 0 -> (face'=0) & (done'=true);
        endmodule
        rewards [again] true : 1; [bank] true : {sides} - face; endrewards""",
        "Rmin=? [F done]",
    )


def storm_red_and_black(cards, exact=True):
    """The cards left show the score, so they are the whole state.

    Storm takes no negative rewards. Drawing the deck out scores 0, so the model stops only when
    ahead, which also spares Storm half of the choices.
    """
    return _storm(
        f"""mdp
        module deck
          red : [0..{cards}] init {cards};
          black : [0..{cards}] init {cards};
          [draw] red+black > 0 -> red/(red+black):(red'=red-1) + black/(red+black):(black'=black-1);
          [stop] black > red -> (red'=0) & (black'=0);
        endmodule
        rewards [stop] true : black - red; endrewards""",
        "Rmax=? [F red+black = 0]",
        exact,
    )


def storm_climbing(draws):
    """Every ending leads to one state, with four strikes."""

    def roll(face):
        strikes = {1: "strikes+1", 12: "0"}.get(face, "strikes")
        return (
            f"1/12:(score'=score+({face}>last ? {face} : 1)) & (last'={face}) & (made'=made+1)"
            f" & (run'=({face}>last ? min(run+1,5) : 0)) & (strikes'={strikes})"
        )

    over = "(score'=0) & (last'=0) & (run'=0) & (strikes'=4) & (made'=0)"
    rolls = list(map(roll, range(1, 13)))
    return _storm(
        f"""mdp
        module climb
          score : [0..{12 * draws}] init 0;
          last : [0..12] init 0;
          run : [0..5] init 0;
          strikes : [0..4] init 0;
          made : [0..{draws}] init 0;
          [roll] strikes < 3 & made < {draws} -> {" + ".join(rolls)};
          [roll] strikes = 3 & made < {draws} -> 1/12:{over} + {" + ".join(rolls[1:])};
          [stop] strikes < 4 & made > 0 -> {over};
        endmodule
        rewards [stop] true : score + 3 * run; endrewards""",
        "Rmax=? [F strikes = 4]",
        exact=False,
    )


def _storm(source, question, exact=True):
    """Both modes default to the topological method, which takes an acyclic model in one pass."""
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.prism")
        path.write_text(source)
        program = stormpy.parse_prism_program(str(path))
    (formula,) = stormpy.parse_properties(question, program)
    model = stormpy.build_model[stormpy.Rational if exact else float](program, [formula])
    mode = stormpy.environments.exact() if exact else stormpy.environments.sound()
    result = stormpy.model_checking(model, formula, only_initial_states=True, environment=mode)
    value = result.get_value(model.initial_states[0])
    return Fraction(str(value)) if exact else value


def quantecon_job_search(wages):
    """State-action pairs, with one absorbing state for being in work."""
    import numpy as np
    from quantecon.markov import DiscreteDP

    offers = np.arange(wages)
    rewards = np.concatenate([100.0 * (offers + 1), np.full(wages, wages // 4), [0]])
    steps = np.zeros((2 * wages + 1, wages + 1))
    steps[:wages, wages] = steps[-1, wages] = 1
    steps[wages:-1, :wages] = 1 / wages
    states = np.r_[offers, offers, wages]
    actions = np.r_[[0] * wages, [1] * wages, 0]
    return DiscreteDP(rewards, steps, 0.99, states, actions).solve().v[0]
