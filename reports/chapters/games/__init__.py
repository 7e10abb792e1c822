"""The chapter on a game from a file or from Python."""
