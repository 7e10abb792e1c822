"""The ways in which a build can fail on good input."""

from collections.abc import Iterator
from contextlib import contextmanager

from derive.errors import ProofError
from derive.inputs import one_line


class CheckError(RuntimeError):
    """A proof fails or an independent check disagrees, so nothing was written."""


class OutputError(RuntimeError):
    """A tool is missing, or a file could not be made."""


@contextmanager
def proofs_as_checks() -> Iterator[None]:
    """Report a proof that fails as the failed check that it is."""
    try:
        yield
    except ProofError as error:
        raise CheckError(f"a check failed: {one_line(str(error))}") from error
