"""The chapter on a finite game, from a file or from Python."""
