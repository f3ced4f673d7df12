"""Games for the tests of PGN."""

import chess
import chess.pgn

ROOK_GAME = """[Event "Rook"]
[White "Réti, R."]
[Black "=Engine"]
[Result "1/2-1/2"]
[SetUp "1"]
[FEN "8/8/8/8/8/2k5/8/K6R b - - 0 1"]

1... Kb3 2. Rh3+ Kc2 3. Ka2 1/2-1/2
"""
#: Black has the pawn.
PAWN_GAME = """[Event "Pawn"]
[White "A"]
[Black "B"]
[Result "0-1"]
[SetUp "1"]
[FEN "7k/6p1/8/K7/8/8/8/8 b - - 0 50"]

50... Kh7 51. Kb4 Kg6 0-1
"""


def make_random_game(rng, max_plies=300):
    """Return a random game from the initial position. Captures have priority, so it often reaches three pieces."""
    board = chess.Board()
    remaining_endgame_plies = 12
    while remaining_endgame_plies and len(board.move_stack) < max_plies and (moves := list(board.legal_moves)):
        captures = [move for move in moves if board.is_capture(move)]
        board.push(rng.choice(captures or moves))
        remaining_endgame_plies -= len(board.piece_map()) <= 3
    return chess.pgn.Game.from_board(board)


def annotate_game(game, rng):
    """Add comments, glyphs and variations."""
    for node in rng.sample(list(game.mainline()), 5):
        node.comments = ["[%clk 0:01:00] 1-0 (not 5. Kb1);\n\nreally"]
        node.nags.add(rng.randrange(1, 20))
        for _ in range(2):
            node = node.parent.add_variation(rng.choice(list(node.parent.board().legal_moves)), comment="or (this)")
    return game
