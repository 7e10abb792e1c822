"""Certified numbers of any size and sign, around fractions that a test knows."""

from fractions import Fraction

from flint import fmpq

from derive.certified import certify
from derive.exact import to_fmpq


def around(value, bits):
    middle, reach = to_fmpq(Fraction(value)), fmpq(1, 2**bits)
    return middle - reach, middle + reach


def certified(value, digits):
    return certify(lambda bits: [around(value, bits)], digits)[0]


def between(lower, upper, digits):
    ends = to_fmpq(Fraction(lower)), to_fmpq(Fraction(upper))
    return certify(lambda bits: [ends], digits)[0]
