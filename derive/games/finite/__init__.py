"""Finite games: one graph in arrays, with exact values or proved bounds on it."""
