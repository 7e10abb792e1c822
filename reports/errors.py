"""The ways in which a build can fail on good input."""


class CheckError(RuntimeError):
    """An independent check disagrees with an answer, so nothing was written."""


class OutputError(RuntimeError):
    """A tool is missing, or a file could not be made."""
