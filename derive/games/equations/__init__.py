"""The equations that are particular to a game, derived from its rules. This imports SymPy."""
