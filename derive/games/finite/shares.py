"""The value of a state to several players."""

from dataclasses import dataclass
from operator import add

from flint import fmpq


@dataclass(slots=True)
class Shares:
    """One exact amount for each seat. It adds and scales as a single amount does."""

    amounts: tuple[fmpq, ...]

    def __add__(self, other: "Shares") -> "Shares":
        return Shares(tuple(map(add, self.amounts, other.amounts)))

    def __radd__(self, zero: int) -> "Shares":  # `sum` starts from 0
        return self

    def __rmul__(self, chance: fmpq) -> "Shares":
        return Shares(tuple([chance * amount for amount in self.amounts]))

    def __truediv__(self, count: int) -> "Shares":
        return fmpq(1, count) * self

    def __getitem__(self, seat: int) -> fmpq:
        return self.amounts[seat]

    def height_bits(self) -> int:
        return max([amount.height_bits() for amount in self.amounts])


def nothing(players: int) -> fmpq | Shares:
    return fmpq(0) if players == 1 else Shares((fmpq(0),) * players)
