"""Numbers, text and figures in each format. Nothing here solves a game."""
