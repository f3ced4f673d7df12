"""The `endgame-svm` command."""

from .entry import main

__all__ = ["main"]
