"""A named number that a game or a report depends on, declared once for all that reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from derive import inputs
from derive.digits import ratio


@dataclass(frozen=True)
class Parameter:
    name: str
    default: str
    read: Callable[[Any], Any]  # from text or a Python value; it raises InputError
    write: Callable[[Any], str] = ratio  # the text that reads back to a value
    symbol: str = ""  # what stands for the value in the command's help
    meaning: str = ""
    is_list: bool = False


def whole(name: str, default: int, *, least: int, symbol: str, meaning: str) -> Parameter:
    def read(value: Any) -> int:
        return inputs.whole(name, value, least=least)

    return Parameter(name, str(default), read, symbol=symbol, meaning=meaning)
