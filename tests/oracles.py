"""Slow and obvious routes to the answers. They share nothing with the package."""

from collections import Counter
from fractions import Fraction
from pathlib import Path

DATA = Path(__file__).parent / "data"
ROOT = DATA.parent.parent


def new21_distribution(k, points):
    chances = Counter({0: Fraction(1)})
    for score in range(k):
        share = chances.pop(score, 0) / points
        for draw in range(1, points + 1):
            chances[score + draw] += share
    return dict(chances)


def new21_probability(n, k, points):
    return sum(chance for score, chance in new21_distribution(k, points).items() if score <= n)


def d20_value(threshold, sides, cost):
    banked = range(threshold + 1, sides + 1)
    return Fraction(sum(banked) - cost * threshold, len(banked))


def constants(file_name):
    lines = (DATA / file_name).read_text().splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


def fraction_of(decimal):
    whole, _, places = decimal.partition(".")
    return Fraction(int(whole + places), 10 ** len(places))


def rounded(value, digits):
    units = round(value * 10**digits)
    return f"{'-' * (units < 0)}{abs(units) // 10**digits}.{abs(units) % 10**digits:0{digits}}"
