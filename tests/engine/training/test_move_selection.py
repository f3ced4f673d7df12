import chess
import numpy as np
import pytest
from benchmarks.playing import play_game, sample_winning_positions

from endgame_svm.engine import UserError, load, train
from endgame_svm.engine.endgames import KPK, KRK, PlayerType, Position, get_moves_to_mate, tablebase
from endgame_svm.engine.training import select_move

START = "8/8/8/4k3/8/2K5/8/6R1 w - - 0 1"


@pytest.fixture(scope="module")
def depth_model():
    return load("krk-depth")


def iter_successors(board):
    for move in board.legal_moves:
        successor = board.copy()
        successor.push(move)
        yield move, successor


def predict_moves_to_mate(model, boards):
    return [99 if name == "draw" else get_moves_to_mate(name) for name in model.predict(boards)]


def test_depth_model_mates_with_either_color(depth_model):
    extra_moves = []
    for index, start in enumerate(sample_winning_positions(KRK, 24, seed=5)):
        start = start.with_colors_swapped() if index % 2 else start
        game = play_game(depth_model, start, start.strong_color)
        assert game.is_checkmate()
        assert game.outcome().winner == start.strong_color
        extra_moves.append((len(game.move_stack) - start.plies_to_mate) // 2)
    assert min(extra_moves) == 0
    assert np.mean(extra_moves) < 0.5


def test_move_minimizes_predicted_depth_without_tablebase(depth_model, monkeypatch):
    boards = [start.to_board() for start in sample_winning_positions(KRK, 12, seed=6)]
    successors_by_board = [dict(iter_successors(board)) for board in boards]
    predicted = [
        dict(zip(successors, predict_moves_to_mate(depth_model, list(successors.values())), strict=True))
        for successors in successors_by_board
    ]
    monkeypatch.setattr(tablebase, "build_dtm_table", None)
    for board, depths in zip(boards, predicted, strict=True):
        assert depths[depth_model.move(board)] == min(depths.values())


def test_binary_model_ignores_mate_in_one():
    model = load("krk-best")
    board = chess.Board("4k3/8/4K3/8/8/8/8/R7 w")
    scores = {move: model.score(successor) for move, successor in iter_successors(board)}
    assert model.move(board) == min(scores, key=scores.get) != chess.Move.from_uci("a1a8")


def test_defender_searches_one_extra_ply(depth_model):
    for start in sample_winning_positions(KRK, 4, seed=9):
        board = start.to_board()
        board.push(depth_model.move(board))
        shortest_mates = {
            move: min(predict_moves_to_mate(depth_model, list(dict(iter_successors(successor)).values())))
            for move, successor in iter_successors(board)
        }
        assert shortest_mates[depth_model.move(board)] == max(shortest_mates.values())


def test_move_avoids_repetition_and_preserves_board(depth_model):
    board = chess.Board(START)
    first = depth_model.move(board)
    board.push(first)
    board.push(reply := next(iter(board.legal_moves)))
    for move in first, reply:
        board.push(chess.Move(move.to_square, move.from_square))
    assert board.is_repetition(2)
    assert depth_model.move(board.fen()) == first != depth_model.move(board)
    assert len(board.move_stack) == 4


@pytest.mark.filterwarnings("ignore:The label is")
def test_regression_move_minimizes_prediction():
    model = train("krk", svm="epsilon-svr", train_size=300, log2c=3, log2g=-2, refine=False)
    predictions = {move: model.predict(successor) for move, successor in iter_successors(chess.Board(START))}
    assert model.move(START) == min(predictions, key=predictions.get)


def test_pawn_model_preserves_predicted_outcome():
    model = load("kpk-best")
    for row in np.random.default_rng(8).choice(tablebase.list_legal_positions(KPK), 60):
        board = Position.from_row(KPK, row).to_board()
        if board.is_game_over() or any(map(board.is_capture, board.legal_moves)) or row[1] >= chess.A7:
            continue
        predicted = {move: model.predict(successor) for move, successor in iter_successors(board)}
        expected_label = "win" if board.turn else "draw"
        assert predicted[model.move(board)] == expected_label or expected_label not in predicted.values()


@pytest.mark.parametrize(
    ("name", "fen", "move"),
    [
        ("krk-best", "8/8/8/4k3/3R4/8/8/1K6 b", "e5d4"),
        ("kpk-best", "7k/1P6/8/8/1K6/8/8/8 w", "b7b8q"),
        ("kpk-best", "8/8/8/8/8/8/kpK5/8 b", "b2b1q"),
        ("kpk-best", "8/1P6/k7/8/1K6/8/8/8 w", "b7b8r"),
        ("kpk-best", "8/1Pk5/8/1K6/8/8/8/8 w", None),
    ],
)
def test_move_leaving_endgame_is_attributed_to_rule(name, fen, move):
    selected_move, player_type = select_move(load(name)._run.model, chess.Board(fen))
    assert (
        (selected_move.uci(), player_type) == (move, PlayerType.RULE)
        if move
        else (selected_move.promotion, player_type) == (None, PlayerType.SVM)
    )


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ("R3k3/8/4K3/8/8/8/8/8 b", "over: checkmate"),
        ("k7/1R6/2K5/8/8/8/8/8 b", "over: stalemate"),
        (chess.Board("k7/8/2K5/8/8/8/8/8 b"), "over: bare kings"),
        ("8/4k3/8/4K3/4P3/8/8/8 w", "King and pawn against king"),
        ("8/4k3/8/4K3/4Q3/8/8/8 w", "King and queen against king"),
        ("k6R/8/8/8/8/8/8/K7 w", "Black is in check"),
        (chess.Board(), "two kings and one"),
        ("hello", "not a FEN"),
    ],
)
def test_move_invalid_position_raises(depth_model, position, message):
    with pytest.raises(UserError, match=message):
        depth_model.move(position)


def test_move_tabular_model_raises():
    points = np.random.default_rng(0).normal(size=(40, 2))
    with pytest.raises(UserError, match="plain data"):
        train(points, points[:, 0] > 0, log2c=1, log2g=-1, refine=False).move(START)
