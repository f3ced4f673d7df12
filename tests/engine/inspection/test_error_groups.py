from collections import Counter

import numpy as np
import pytest
from support import make_tabular_dataset, train_on_arrays, train_small_run

from endgame_svm.engine.cli.terminal import format_run
from endgame_svm.engine.endgames import DEPTH_CLASSES, KRK, Position
from endgame_svm.engine.exports.report import _iter_error_cause_blocks
from endgame_svm.engine.inspection import group_errors
from endgame_svm.engine.reporting import build_json_summary
from endgame_svm.engine.storage import open_run
from endgame_svm.engine.training import get_bundled_path


def count_errors_by_cause(run):
    return {group.cause.key: len(group.error_indices) for group in group_errors(run.dataset, run.test_evaluation)}


def test_group_errors_matches_python_chess(course):
    evaluation = course.test_evaluation
    boards = [
        Position.from_row(KRK, row).to_board()
        for row in course.dataset.values[evaluation.sample_indices[evaluation.get_worst_indices()]]
    ]
    rooks = [(board, board.rooks.bit_length() - 1) for board in boards]
    counts_by_defended = Counter(
        board.is_attacked_by(True, rook) for board, rook in rooks if board.is_attacked_by(False, rook)
    )
    error_counts = count_errors_by_cause(course)
    assert (error_counts["rook_protected"], error_counts.get("rook_hangs", 0)) == (
        counts_by_defended[True],
        counts_by_defended[False],
    )
    assert error_counts["stalemate"] == sum(board.is_stalemate() for board in boards)
    assert sum(error_counts.values()) == len(boards)
    assert list(error_counts.values()) == sorted(error_counts.values(), reverse=True)

    json_causes = build_json_summary(course)["test"]["causes"]
    assert {cause["cause"]: cause["mistakes"] for cause in json_causes} == error_counts
    output_rows = [line.split() for line in format_run(course).splitlines() if "the rook is protected" in line]
    assert output_rows[0][-3:-1] == ["win", str(counts_by_defended[True])]
    listing, descriptions = _iter_error_cause_blocks(course)
    assert [row[2] for row in listing.blocks[0].table] == list(error_counts.values())
    assert "guards it" in descriptions.text


def test_group_errors_assigns_each_row_to_one_cause(course):
    groups = [
        *group_errors(course.dataset, course.test_evaluation.with_threshold(1e9)),
        *group_errors(course.dataset, course.test_evaluation.with_threshold(-1e9)),
    ]
    assert all(len(group.error_indices) == group.sample_count for group in groups)
    assert np.array_equal(
        np.sort(np.concatenate([group.error_indices for group in groups])),
        range(len(course.test_evaluation.sample_indices)),
    )


@pytest.mark.parametrize("regression", [False, True])
def test_group_errors_groups_depth_errors_by_distance(regression):
    if regression:
        run = train_on_arrays("krk", target="depth", svm="epsilon-svr", train_size=300, c=8, gamma=0.25, epsilon=0.5)
        pairs = [
            (true_moves, max(round(predicted_moves), 0))
            for true_moves, predicted_moves in zip(run.test_evaluation.y_true, run.test_evaluation.y_pred, strict=True)
        ]
    else:
        run = open_run(get_bundled_path("krk-depth"))
        moves = [DEPTH_CLASSES.index(name) - 1 for name in run.model.classes]
        pairs = [
            (moves[true_moves], moves[predicted_moves])
            for true_moves, predicted_moves in zip(run.test_evaluation.y_true, run.test_evaluation.y_pred, strict=True)
        ]
    difference_counts = Counter(
        predicted_moves - true_moves for true_moves, predicted_moves in pairs if min(true_moves, predicted_moves) >= 0
    )
    error_counts = count_errors_by_cause(run)
    assert (error_counts["one_too_few"], error_counts["one_too_many"]) == (difference_counts[-1], difference_counts[1])
    assert error_counts["off_by_two"] == difference_counts[2] + difference_counts[-2]
    assert error_counts["off_by_more"] == sum(
        count for difference, count in difference_counts.items() if abs(difference) > 2
    )
    assert sum(error_counts.values()) == sum(true_moves != predicted_moves for true_moves, predicted_moves in pairs)


def test_group_errors_returns_none_for_tabular_data():
    run = train_small_run(make_tabular_dataset((20, 30)))
    assert group_errors(run.dataset, run.test_evaluation) is build_json_summary(run)["test"]["causes"] is None
