"""The best play as data."""
