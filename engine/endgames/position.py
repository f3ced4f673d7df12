"""A position with its colours and legality check, and the parsing of FEN and EPD, singly or in bulk.

`chess.Board.set_epd` rejects syntax that many files use, such as move counters before the operations or an unquoted
`id`. The operations are only passed through, so they are kept as text.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import chess
import numpy as np

from ..common import IntArray, PositionError, tr
from .endgame import ENDGAMES, KQK, LONE_KING, MIRROR_RANKS, PIECE, STRONG_KING, Endgame
from .tablebase import DRAW, ILLEGAL, probe_dtm


@dataclass(frozen=True)
class Position:
    """Two kings and one piece, not necessarily legal. If the lone king is on the piece's square, it has captured it."""

    endgame: Endgame
    #: The squares of the strong side's king, its piece, and the lone king.
    squares: tuple[chess.Square, ...]
    turn: chess.Color = chess.BLACK
    #: The colour that has the piece.
    strong_color: chess.Color = chess.WHITE

    @classmethod
    def from_fen(cls, fen: str) -> Position:
        """Parse a FEN. Raises PositionError if it is malformed or has unsupported material."""
        if len(fen.split()) == 1 and fen.count("/") == 7:
            raise PositionError(tr("The FEN does not say who is to move: add w or b after the pieces."))
        try:
            board = chess.Board(fen)
        except ValueError as error:
            raise PositionError(tr("“{text}” is not a FEN.").format(text=fen.strip()[:80])) from error
        return cls.from_board(board)

    @classmethod
    def from_board(cls, board: chess.Board) -> Position:
        """Convert a python-chess board. Raises PositionError if it has unsupported material."""
        if board.occupied.bit_count() == 3:
            for strong_color in chess.COLORS:
                king = board.king(strong_color)
                lone_king = board.king(not strong_color)
                for endgame in (*ENDGAMES.values(), KQK):
                    piece = board.pieces_mask(endgame.piece_type, strong_color)
                    if piece and king is not None and lone_king is not None:
                        return cls(endgame, (king, chess.lsb(piece), lone_king), board.turn, strong_color)
        raise PositionError(tr("The position must have two kings and one rook or one pawn, and nothing else."))

    @classmethod
    def from_row(cls, endgame: Endgame, row: IntArray) -> Position:
        """Convert one row of an array of positions. White has the piece."""
        return cls(endgame, tuple(int(square) for square in row[:3]), bool(row[3]))

    @classmethod
    def from_random(cls, endgame: Endgame) -> Position:
        """Return a random legal position that the endgame's models support."""
        while True:
            turn = endgame.has_both_turns and random.choice(chess.COLORS)
            position = cls(endgame, tuple(random.sample(chess.SQUARES, 3)), turn)
            if position.plies_to_mate != ILLEGAL:
                return position

    @property
    def pieces(self) -> tuple[chess.Piece, ...]:
        """The pieces, in the order of `squares`."""
        return (
            chess.Piece(chess.KING, self.strong_color),
            chess.Piece(self.endgame.piece_type, self.strong_color),
            chess.Piece(chess.KING, not self.strong_color),
        )

    @property
    def array(self) -> IntArray:
        """This position as an array of shape (1, 4), with the colours swapped if needed so that White has the piece."""
        squares = self.squares if self.strong_color else map(chess.square_flip_vertical, self.squares)
        return np.array([[*squares, self.turn == self.strong_color]], dtype=np.int8)

    @property
    def is_piece_captured(self) -> bool:
        """Whether the lone king has captured the piece."""
        return self.squares[PIECE] == self.squares[LONE_KING]

    @property
    def plies_to_mate(self) -> int:
        """Plies to mate, or the tablebase's DRAW or ILLEGAL."""
        if self.is_piece_captured:
            return DRAW if chess.square_distance(self.squares[STRONG_KING], self.squares[LONE_KING]) > 1 else ILLEGAL
        return int(probe_dtm(self.endgame, self.array)[0])

    def to_board(self) -> chess.Board:
        """Return a new python-chess board with this position."""
        board = chess.Board(None)
        board.set_piece_map(dict(zip(self.squares, self.pieces, strict=True)))
        board.turn = self.turn
        return board

    def to_fen(self) -> str:
        """Return the position as a FEN."""
        return self.to_board().fen()

    def format_short_notation(self) -> str:
        """Return a short form such as "Kb1 Rd4 ke5", followed by w or b if the endgame includes both turns."""
        tokens = [
            piece.symbol().strip("Pp") + chess.square_name(square)
            for piece, square in zip(self.pieces, self.squares, strict=True)
        ]
        if self.endgame.has_both_turns:
            tokens.append("w" if self.turn == chess.WHITE else "b")
        return " ".join(tokens)

    def with_piece_square(self, piece_index: int, square: chess.Square) -> Position:
        """Return a copy in which the piece at `piece_index` in `squares` is on `square`."""
        squares = list(self.squares)
        squares[piece_index] = square
        return replace(self, squares=tuple(squares))

    def with_colors_swapped(self) -> Position:
        """Return the equivalent position, flipped vertically with the colours swapped."""
        squares = tuple(map(chess.square_flip_vertical, self.squares))
        return Position(self.endgame, squares, not self.turn, not self.strong_color)

    def get_illegality_reason(self) -> str | None:
        """Return a sentence on why the position is illegal, or None if it is legal."""
        if self.plies_to_mate != ILLEGAL:
            return None
        king, piece, lone_king = self.squares
        if king in (piece, lone_king):
            return tr("Two pieces stand on one square.")
        if chess.square_distance(king, lone_king) == 1:
            return tr("The kings cannot stand next to each other.")
        if self.endgame.piece_type == chess.PAWN and chess.BB_SQUARES[piece] & chess.BB_BACKRANKS:
            return tr("A pawn cannot stand on the first or the last rank.")
        if self.strong_color == chess.WHITE:
            return tr("Black is in check, so it cannot be White's move.")
        return tr("White is in check, so it cannot be Black's move.")


_BOARD_FEN_REGEX = re.compile(r"(?:[1-8a-zA-Z]{1,8}/){7}")
_FEN_REGEX = re.compile(r"([1-8KkRrPp/]{15,71}) ([wb])(?: (?:-|[KQkq]+)(?: (?:-|[a-h][36])(?: \d+){0,2})?)?")
# With its digits expanded, a piece placement is 8 ranks of 9 characters: 8 squares and a slash.
_EXPANDED_BOARD_LENGTH = 72
_FEN_BATCH_SIZE = 5_000


def is_fen_like(text: str) -> bool:
    """Return whether `text` starts like the piece placement field of a FEN."""
    return bool(_BOARD_FEN_REGEX.match(text))


def parse_fens(fens: Sequence[str], endgame: Endgame) -> IntArray:
    """Parse FENs into an array of shape (n, 4). A string that is not a FEN of `endgame` gives a row of zeros."""
    starts = range(0, len(fens), _FEN_BATCH_SIZE)
    return np.vstack([_parse_fen_batch(fens[start : start + _FEN_BATCH_SIZE], endgame) for start in starts])


def _parse_fen_batch(fens: Sequence[str], endgame: Endgame) -> IntArray:
    fields = [match.groups() if match else ("", "b") for match in map(_FEN_REGEX.fullmatch, fens)]
    expanded = "/\n".join(placement for placement, _ in fields) + "/"
    for empty_count in range(2, 9):
        expanded = expanded.replace(str(empty_count), "1" * empty_count)
    joined = "".join(
        board if len(board) == _EXPANDED_BOARD_LENGTH else "1" * _EXPANDED_BOARD_LENGTH
        for board in expanded.split("\n")
    )
    ranks = np.frombuffer(joined.encode(), np.uint8).reshape(-1, 8, 9)
    boards = ranks[:, ::-1, :8].reshape(-1, 64)

    piece_symbol = chess.piece_symbol(endgame.piece_type)
    piece_masks = [boards == ord(symbol) for symbol in ("K", piece_symbol.upper(), "k", piece_symbol)]
    white_king, white_piece, black_king, black_piece = (mask.argmax(axis=1) for mask in piece_masks)
    has_white_king, has_white_piece, has_black_king, has_black_piece = (mask.any(axis=1) for mask in piece_masks)
    is_valid = (ranks[:, :, 8] == ord("/")).all(axis=1) & ((boards != ord("1")).sum(axis=1) == 3)
    is_valid &= has_white_king & has_black_king & (has_white_piece | has_black_piece)

    is_white_turn = np.array([side == "w" for _, side in fields])
    white_strong_rows = np.column_stack([white_king, white_piece, black_king, is_white_turn])
    black_strong_rows = np.column_stack(
        [black_king ^ MIRROR_RANKS, black_piece ^ MIRROR_RANKS, white_king ^ MIRROR_RANKS, ~is_white_turn]
    )
    rows = np.where(has_white_piece[:, None], white_strong_rows, black_strong_rows)
    rows[~is_valid] = 0
    return rows.astype(np.int8)


def parse_legal_position(source: object, line: int | None = None) -> Position:
    """Parse one FEN or board. Raises PositionError, which names `line` if given, unless the position is legal."""
    try:
        position = Position.from_board(source) if isinstance(source, chess.Board) else Position.from_fen(str(source))
        if reason := position.get_illegality_reason():
            raise PositionError(f"{position.to_fen()}: {reason}")
    except PositionError as error:
        if line is None:
            raise
        raise PositionError(tr("Line {line}: {problem}").format(line=line, problem=error)) from error
    return position


def group_by_endgame(
    sources: Sequence[str | chess.Board], lines: IntArray | None = None
) -> list[tuple[Endgame, IntArray, IntArray]]:
    """Group FENs or boards by endgame, as (endgame, indices into `sources`, array of positions).

    An endgame can appear in two groups. Raises PositionError for an illegal position, naming its entry in `lines` if
    given.
    """
    groups = []
    remaining = np.arange(len(sources))
    for endgame in ENDGAMES.values():
        if fens := [
            source if isinstance(source, str) else "" for source in map(sources.__getitem__, remaining.tolist())
        ]:
            rows = parse_fens(fens, endgame)
            is_legal = probe_dtm(endgame, rows) != ILLEGAL
            groups.append((endgame, remaining[is_legal], rows[is_legal]))
            remaining = remaining[~is_legal]
    # Boards, unusual FENs and invalid input are parsed one at a time by python-chess.
    positions = [
        parse_legal_position(sources[index], None if lines is None else lines[index]) for index in remaining.tolist()
    ]
    for endgame in dict.fromkeys(position.endgame for position in positions):
        members = [index for index, position in enumerate(positions) if position.endgame == endgame]
        groups.append((endgame, remaining[members], np.vstack([positions[index].array for index in members])))
    return [(endgame, indices, rows) for endgame, indices, rows in groups if len(indices)]


_FEN_FIELDS_PATTERN = (
    r"(?:[1-8a-zA-Z]{1,8}/){7}\w+(?: +[wb]\b(?: +(?:-|[KQkq]{1,4}\b)(?: +(?:-|[a-h][36]\b))?)?(?: +\d+\b){0,2})?"
)
# A single token, or one after a tab or a bare semicolon, is the next column of a table and not an operation.
_OPERATIONS_PATTERN = r'\t[A-Za-z]\w* .*;| +[A-Za-z]\w*[ ;].*| +;.*|; \w+ .*[";]'
_EPD_LINE_REGEX = re.compile(rf"(?P<fen>(?>{_FEN_FIELDS_PATTERN}))(?P<rest>{_OPERATIONS_PATTERN}| +#.*|\t# .*|;?)")
_QUOTED_STRING_PATTERN = r'"(?:\\.|[^"\\])*+"'
_OPERATION_REGEX = re.compile(
    rf'\s*#.*|(?P<name>[^\s;]+)(?P<operand>(?:{_QUOTED_STRING_PATTERN}|".*|[^;\s]|\s++(?!#))*+)'
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def split_epd(line: str) -> tuple[str, dict[str, str]] | None:
    """Return an EPD line's FEN and its operands by opcode, or None if `line` is not EPD."""
    if not (match := _EPD_LINE_REGEX.fullmatch(line.strip())):
        return None
    operations = _OPERATION_REGEX.finditer(match["rest"]) if match["rest"] else ()
    return match["fen"], {
        operation["name"]: _unquote_operand(operation["operand"].strip())
        for operation in operations
        if operation["name"]
    }


def _unquote_operand(operand: str) -> str:
    if not re.fullmatch(_QUOTED_STRING_PATTERN, operand):
        return operand
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), operand[1:-1])
