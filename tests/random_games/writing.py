"""Writing the keys of a game as the text of a file."""

import json
import re
from fractions import Fraction

from hypothesis import strategies as st

# Hypothesis's own draws cluster: with a few dozen examples, most would be near copies of the
# simplest game. So each game comes from a generator that Hypothesis seeds.
GENERATORS = st.randoms(use_true_random=True)


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {_toml(part)}' for key, part in value.items()) + "}"
    return json.dumps(value)


def written(keys):
    lines = [f"{key} = {_toml(value)}\n" for key, value in keys.items() if key != "parameters"]
    if "parameters" in keys:
        lines += ["[parameters]\n", written(keys["parameters"])]
    return "".join(lines)


def with_parameters(rng, keys):
    """The same game, with about half of its numbers named."""
    parameters = {}

    def named(number):
        if rng.random() < 0.5 or len(parameters) > 30:
            return number
        for key in "max_draws", "players":
            if key in keys and not isinstance(keys[key], str) and str(keys[key]) == number:
                return key
        if parameters and rng.random() < 0.3:
            other = rng.choice(list(parameters))
            number = f"{other} - {other.upper()} / 2 + ({Fraction(str(number))}) - {other} / 2"
        name = f"{rng.choice(['n', 'Top', 'd_'])}{len(parameters)}"
        parameters[name] = number
        return rng.choice([name, name.lower(), name.upper()])

    def in_dice(found):
        return found[0] if (name := named(found[0])) == found[0] else f"({name})"

    def face(number):
        """Two names for one value are refused where a formula could want to tell them apart."""
        listed = keys.get("draw") or keys["deck"]
        alike = [other for other in listed if Fraction(str(other)) == Fraction(str(number))]
        return number if alike[1:] else named(number)

    def renamed(key, value):
        if isinstance(value, list):
            return list(map(face, value))
        if isinstance(value, dict):
            return {face(number): named(weight) for number, weight in value.items()}
        if key == "draw":
            return value if "{" in value or ".." in value else re.sub(r"\d+", in_dice, value)
        if key in ("score", "bust", "must_stop", "payoff", "rule"):
            return re.sub(r"[\d.]+", lambda found: named(found[0]), value)
        return value if key == "ties" else named(value)

    return {key: renamed(key, value) for key, value in keys.items()} | {"parameters": parameters}
