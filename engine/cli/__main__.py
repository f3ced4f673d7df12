"""The entry point of `python -m endgame_svm.engine.cli`."""

from .entry import main

main()
