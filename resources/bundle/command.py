"""The bundle's `endgame-svm`. PyInstaller needs a script, not a module."""

from endgame_svm.engine.cli import main

main()
