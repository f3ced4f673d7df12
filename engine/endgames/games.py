"""A game tree with variations: the player of each move, the outcome, and PGN export."""

from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

import chess

from ..common import PositionError, tr
from .position import Position


class PlayerType(Enum):
    """The source of a move."""

    HUMAN = auto()
    SVM = auto()
    TABLEBASE = auto()
    #: A fixed rule, for the moves that leave a model's ending.
    RULE = auto()


#: The player names in PGN headers and comments, which are not translated.
_PGN_PLAYER_NAMES = {
    PlayerType.HUMAN: "Player",
    PlayerType.SVM: "SVM",
    PlayerType.TABLEBASE: "Perfect play",
    PlayerType.RULE: "Fixed rule",
}


@dataclass(frozen=True)
class GameOutcome:
    """The result of a finished game, and the translated reason for its termination."""

    #: In PGN notation, such as "1-0".
    result: str
    termination: str

    @property
    def result_description(self) -> str:
        """The result in the user's language."""
        return {"1-0": tr("White wins"), "0-1": tr("Black wins")}.get(self.result, tr("Drawn"))


def get_game_outcome(board: chess.Board, claim_draw: bool = True) -> GameOutcome | None:
    """Return the outcome, or None if the game is not over.

    With `claim_draw`, threefold repetition and the fifty-move rule end the game immediately.
    """
    if board.is_checkmate():
        return GameOutcome(board.result(), tr("checkmate"))
    if board.is_insufficient_material():
        termination = tr("bare kings") if board.occupied == board.kings else tr("insufficient material")
    elif board.is_stalemate():
        termination = tr("stalemate")
    elif board.is_repetition(3 if claim_draw else 5):
        termination = tr("repetition")
    elif board.is_fifty_moves() if claim_draw else board.is_seventyfive_moves():
        termination = tr("fifty-move rule") if claim_draw else tr("seventy-five-move rule")
    else:
        return None
    return GameOutcome("1/2-1/2", termination)


@dataclass(eq=False)
class GameNode:
    """A node of a game tree. Its first variation continues the main line, which is the one displayed."""

    #: The position, with an empty move stack.
    board: chess.Board
    parent: GameNode | None = field(default=None, repr=False)
    move: chess.Move = field(default_factory=chess.Move.null)
    san: str = ""
    #: The source of the move, if known.
    player_type: PlayerType | None = None
    #: Whether `player_type` moved as a fallback because the SVM could not.
    is_fallback: bool = False
    variations: list[GameNode] = field(default_factory=list, repr=False)

    @classmethod
    def from_board(cls, board: chess.Board) -> GameNode:
        """Build a game from the move stack of `board`, and return its last node.

        Raises PositionError unless the moves are legal and the root is a legal position of a supported endgame.
        """
        node = cls(board.root())
        if reason := Position.from_board(node.board).get_illegality_reason():
            raise PositionError(reason)
        for move in board.move_stack:
            node = node.play_move(move)
        return node

    @cached_property
    def position(self) -> Position | None:
        """The position, or None once the piece is captured or promoted to a bishop or a knight."""
        with suppress(PositionError):
            return Position.from_board(self.board)
        return None

    @property
    def numbered_san(self) -> str:
        """The move with its number, such as "3. Rg5" or "3… Kd6"."""
        previous_board = self.parent.board if self.parent else self.board
        return f"{previous_board.fullmove_number}{'.' if previous_board.turn == chess.WHITE else '…'} {self.san}"

    def get_path(self) -> list[GameNode]:
        """Return the nodes from the root to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    def get_mainline(self) -> list[GameNode]:
        """Return the nodes from the root, through this one, to the end of its main line."""
        nodes = self.get_path()
        while children := nodes[-1].variations:
            nodes.append(children[0])
        return nodes

    def build_board_with_history(self) -> chess.Board:
        """Return the board with all moves from the root on its move stack."""
        root, *descendants = self.get_path()
        board = root.board.copy()
        for node in descendants:
            board.push(node.move)
        return board

    def create_child(self, move: chess.Move) -> GameNode:
        """Return the node after `move` without adding it to the tree. Raises PositionError if the move is illegal."""
        if not self.board.is_legal(move):
            raise PositionError(tr("{move} is not a legal move.").format(move=move))
        board = self.board.copy()
        san = board.san_and_push(move)
        return GameNode(board.copy(stack=False), self, move, san)

    def play_move(self, move: chess.Move, player_type: PlayerType | None = None, is_fallback: bool = False) -> GameNode:
        """Make `move` the main line from this node, and return its node. Other moves remain as variations."""
        child = next((variation for variation in self.variations if variation.move == move), None)
        if child is None:
            child = self.create_child(move)
            self.variations.append(child)
        child.player_type = player_type
        child.is_fallback = is_fallback
        self._promote_variation(child)
        return child

    def promote_to_mainline(self) -> None:
        """Make the path to this node the main line."""
        for parent, child in pairwise(self.get_path()):
            parent._promote_variation(child)

    def to_pgn(self) -> str:
        """Return the game as PGN, with variations. Each side's name lists all player types that moved for it."""
        import chess.pgn  # Deferred, because it is slow to import.

        mainline = self.get_mainline()
        game = chess.pgn.Game()
        game.setup(mainline[0].board)
        stack: list[tuple[GameNode, chess.pgn.GameNode]] = [(mainline[0], game)]
        while stack:
            node, pgn_node = stack.pop()
            for child in node.variations:
                comment = ""
                if child.is_fallback and child.player_type:
                    comment = f"{_PGN_PLAYER_NAMES[child.player_type]}, not the SVM"
                stack.append((child, pgn_node.add_variation(child.move, comment=comment)))
        for color, tag in (chess.WHITE, "White"), (chess.BLACK, "Black"):
            players = dict.fromkeys(node.player_type for node in mainline if node.board.turn != color)
            game.headers[tag] = " and ".join(_PGN_PLAYER_NAMES[player] for player in players if player) or "?"
        outcome = get_game_outcome(mainline[-1].build_board_with_history())
        game.headers["Result"] = outcome.result if outcome else "*"
        return game.accept(chess.pgn.StringExporter())

    def _promote_variation(self, child: GameNode) -> None:
        """Rotate the variations so that `child` is first, keeping their cyclic order."""
        index = self.variations.index(child)
        self.variations = self.variations[index:] + self.variations[:index]
