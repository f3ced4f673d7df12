"""The bundled models against perfect play, from seeded random wins. The games are refereed by python-chess."""

import statistics
from collections import Counter

import chess
import numpy as np

from endgame_svm.engine import load
from endgame_svm.engine.endgames import KPK, KRK, Position, build_dtm_table, find_best_move

#: A game that is not over after this many plies counts as unfinished.
_MOST_PLIES = 400


def sample_winning_positions(endgame, count, seed):
    """Draw different positions from all those of the whole board in which White is to move and wins."""
    wins = np.argwhere(build_dtm_table(endgame.piece_type)[..., 1] > 0)
    return [
        Position(endgame, tuple(row), chess.WHITE)
        for row in np.random.default_rng(seed).choice(wins, count, False).tolist()
    ]


def play_game(model, start, side=chess.WHITE):
    """Let the model play one side until the game or its ending is over. No draw is claimed."""
    board = start.to_board()
    while not board.is_game_over() and len(board.move_stack) < _MOST_PLIES:
        position = Position.from_board(board)
        if position.endgame != start.endgame:
            break
        board.push(model.move(board) if board.turn == side else find_best_move(position)[0])
    return board


def _describe_outcome(board):
    if outcome := board.outcome():
        return outcome.termination.name.lower()
    return (
        "unfinished"
        if len(board.move_stack) == _MOST_PLIES
        else f"promoted, won: {Position.from_board(board).plies_to_mate > 0}"
    )


def report_games(name, endgame, count, seed, side=chess.WHITE):
    model = load(name)
    starts = sample_winning_positions(endgame, count, seed)
    games = [play_game(model, start, side) for start in starts]
    outcome_counts = dict(Counter(map(_describe_outcome, games)))
    print(f"{name} as {chess.COLOR_NAMES[side]}, {count:,} starts, seed {seed}: {outcome_counts}")
    mates = [(start, game) for start, game in zip(starts, games, strict=True) if game.is_checkmate()]
    if extra := [(len(game.move_stack) - start.plies_to_mate) // 2 for start, game in mates]:
        print(
            f"  mates in the tablebase's number of moves: {extra.count(0):,}; extra moves: mean "
            f"{statistics.mean(extra):.3f}, from {min(extra)} to {max(extra)}; "
            f"longest {max(len(game.move_stack) + 1 for _, game in mates) // 2} moves"
        )
    print(f"  past the fifty-move rule: {sum(game.halfmove_clock > 100 for game in games)}", flush=True)


def main():
    for seed in (1, 2):
        report_games("krk-depth", KRK, 2000, seed)
    report_games("krk-depth", KRK, 200, 1, chess.BLACK)
    report_games("krk-best", KRK, 200, 1)
    for name in ("kpk-best", "kpk-perfect"):
        report_games(name, KPK, 200, 1)
