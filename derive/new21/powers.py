"""The route for few points: jump to step k by powering modulo the recurrence's polynomial."""

from flint import fmpz, fmpz_poly


def overshoot_weights(k: int, points: int) -> list[fmpz]:
    """The chance of each final score from k on, times points**k.

    Write the distance below k as a power of x. A draw replaces x^W by the mean of the W powers
    below it, so reducing x^(k + W - 1) plays the whole game. With y = Wx it stays in the integers.
    """
    modulus = fmpz_poly([-(points ** (points - 1 - i)) for i in range(points)] + [1])
    power = fmpz_poly([1])
    for bit in bin(k + points - 1)[2:]:
        power = (power * power).left_shift(int(bit)) % modulus
    return [power[points - 1 - over] // points**over for over in range(points)]
