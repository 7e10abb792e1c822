"""Exact mathematics that knows no game: rational functions, roots and piecewise polynomials."""
