"""Exact results from Gaviota's tables, an independent reference for the tablebase."""

from functools import cache
from pathlib import Path

import chess.gaviota
import numpy as np
import pytest

from endgame_svm.engine.endgames import DRAW, Position
from endgame_svm.engine.endgames.tablebase import list_legal_positions

GAVIOTA_DIRECTORY = Path("/usr/share/gaviotatb/gtb4")


@cache
def probe_gaviota_plies(endgame, step):
    """Return the plies to mate, or DRAW, of every `step`-th legal position."""
    if not GAVIOTA_DIRECTORY.exists():
        pytest.skip("Debian's gaviotatb is not installed")
    plies = []
    with chess.gaviota.PythonTablebase() as tables:
        tables.add_directory(GAVIOTA_DIRECTORY)
        for *squares, turn in list_legal_positions(endgame)[::step].tolist():
            board = Position(endgame, tuple(squares), bool(turn)).to_board()
            plies.append(abs(tables.probe_dtm(board)) or (0 if board.is_checkmate() else DRAW))
    return np.array(plies)
