"""The supported endgames, and the array representation of positions and squares (numbered as in python-chess).

An array of positions has the shape (n, 4): the squares (0 is a1, 63 is h8) of the white king, the white piece and the
black king, then 1 if White is to move. White is always the side with the piece.
"""

from dataclasses import dataclass

import chess
import numpy as np

from ..common import BoolArray, IntArray, tr

#: The column indices of an array of positions.
STRONG_KING, PIECE, LONE_KING, WHITE_TO_MOVE = range(4)


@dataclass(frozen=True)
class Endgame:
    """An endgame of king and one piece against king."""

    name: str
    piece_type: chess.PieceType
    #: Whether its data, and so its models, include White to move. With a rook, White to move always wins.
    has_both_turns: bool

    @property
    def translated_name(self) -> str:
        """The endgame's full name in the user's language."""
        return {
            chess.ROOK: tr("King and rook against king"),
            chess.PAWN: tr("King and pawn against king"),
            chess.QUEEN: tr("King and queen against king"),
        }[self.piece_type]

    def get_supported_mask(self, positions: IntArray) -> BoolArray:
        """Return a mask of the positions whose side to move this endgame's models are trained on."""
        return np.asarray((positions[:, WHITE_TO_MOVE] == 0) | self.has_both_turns)


KRK = Endgame("krk", chess.ROOK, has_both_turns=False)
KPK = Endgame("kpk", chess.PAWN, has_both_turns=True)
#: The endgames that have data and models.
ENDGAMES = {endgame.name: endgame for endgame in (KRK, KPK)}
#: In the tablebase only, so that a pawn's winning line can be followed to checkmate.
KQK = Endgame("kqk", chess.QUEEN, has_both_turns=False)


#: `squares ^ MIRROR_FILES` swaps files a and h, and `squares ^ MIRROR_RANKS` swaps ranks 1 and 8.
MIRROR_FILES = 0o07
MIRROR_RANKS = 0o70


def get_files(squares: IntArray) -> IntArray:
    """Return each square's file, from 0 for a to 7 for h."""
    return squares & 7


def get_ranks(squares: IntArray) -> IntArray:
    """Return each square's rank, from 0 to 7."""
    return squares >> 3


def make_squares(files: IntArray, ranks: IntArray) -> IntArray:
    """Return the squares with these files and ranks, both counted from 0."""
    return files + 8 * ranks


def compute_square_distances(first: IntArray, second: IntArray) -> IntArray:
    """Return the elementwise Chebyshev distance in king moves, like `chess.square_distance`."""
    file_distances = abs(get_files(first) - get_files(second))
    rank_distances = abs(get_ranks(first) - get_ranks(second))
    return np.asarray(np.maximum(file_distances, rank_distances))


def get_piece_coordinates(positions: IntArray) -> list[IntArray]:
    """Return six arrays: the file and rank, from 0, of the white king, the piece and the black king."""
    return [coordinate for squares in positions.T[:3] for coordinate in (get_files(squares), get_ranks(squares))]
