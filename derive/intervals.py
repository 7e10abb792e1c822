"""Arithmetic on intervals between fractions.

Either both ends are the value itself, or the value lies strictly between them. Sums, products and
reciprocals map open intervals to open ones, so they keep that promise without any rounding.
"""

from flint import fmpq

Enclosure = tuple[fmpq, fmpq]

_SPARE_BITS = 64  # by which a shortened end is finer than the width of its interval


def sign(ends: Enclosure) -> int | None:
    """That of the value, or None if the ends leave it open."""
    lower, upper = ends
    if lower == 0 == upper:
        return 0
    if lower >= 0:
        return 1
    return -1 if upper <= 0 else None


def negative(ends: Enclosure) -> Enclosure:
    return -ends[1], -ends[0]


def add(one: Enclosure, other: Enclosure) -> Enclosure:
    return one[0] + other[0], one[1] + other[1]


def subtract(one: Enclosure, other: Enclosure) -> Enclosure:
    return add(one, negative(other))


def multiply(one: Enclosure, other: Enclosure) -> Enclosure:
    products = [left * right for left in one for right in other]
    return min(products), max(products)


def reciprocal(ends: Enclosure) -> Enclosure:
    """Both ends must be on one side of 0."""
    return 1 / ends[1], 1 / ends[0]


def whole_power(base: Enclosure, exponent: int) -> Enclosure:
    """For an exponent of 0 or more, by repeated squaring."""
    power = fmpq(1), fmpq(1)
    for bit in f"{exponent:b}":
        power = shortened(multiply(power, power))
        if bit == "1":
            power = multiply(power, base)
    return power


def width_bits(ends: Enclosure) -> int:
    """The binary places to which different ends agree, to within one."""
    width = ends[1] - ends[0]
    return int(width.q.bit_length() - width.p.bit_length())


def shortened(ends: Enclosure) -> Enclosure:
    """Long ends rounded outwards, so that repeated arithmetic does not lengthen them for ever."""
    lower, upper = ends
    if lower == upper:
        return ends
    bits = width_bits(ends) + _SPARE_BITS
    unit = fmpq(2) ** -bits
    longest = 2 * max(bits, _SPARE_BITS)
    if lower.q.bit_length() > longest:
        lower = (lower / unit).floor() * unit
    if upper.q.bit_length() > longest:
        upper = (upper / unit).ceil() * unit
    return lower, upper


def just_inside(ends: Enclosure, figures: int) -> Enclosure:
    """Points that round as the numbers next to each end do, to this many places or figures.

    Such a rounding changes only at multiples of 1/(2 * 10^k), where 10^k is at most 10^figures
    times the end's denominator q. Unless the end is such a multiple, it is 1/(2 * 10^k * q) away.
    """
    lower, upper = ends
    if lower == upper:
        return ends
    step = fmpq(2) ** -(2 * (lower.q * upper.q).bit_length() + 4 * figures + 16)
    return lower + step, upper - step
