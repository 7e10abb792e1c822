"""What ``report check`` prints."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.errors import InputError, Undecided
from derive.inputs import describe
from reports.claims.truths import Truths
from reports.request.programs import errors_at_their_line


class Verdict(NamedTuple):
    line: str
    status: int


def of(truths: Truths, name: str, figure: str) -> Iterator[Verdict]:
    """One verdict, or in a sweep one for each setting. One that fails does not cost the others."""
    names = truths.at_each_setting(name)
    for each in names:
        claim = f"{each} = {describe(figure)}"
        try:
            with errors_at_their_line():
                found = truths.judge(each, figure)
        except InputError as error:
            if len(names) == 1 and not isinstance(error, Undecided):
                raise
            yield Verdict(f"{claim}: cannot be judged. {error}", 2)
        else:
            yield Verdict(f"{claim}: {found}", 0 if found.ok else 1)
