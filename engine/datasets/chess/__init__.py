"""Rows that are chess positions: the built-in endgames, and recognizing and validating positions in a table."""
