"""Checkers, which confirm an answer and share no code with the solver that found it."""
