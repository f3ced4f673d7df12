"""The solved endgames as datasets, and as text in the layout of the UCI King-Rook vs. King file.

That set is by Michael Bain and Arthur van Hoff. `format_endgame_table(KRK)` reproduces it byte for byte.
"""

from dataclasses import replace
from functools import cache

import chess
import numpy as np

from ...common import BoolArray, DataError, FloatArray, IntArray, Message, tr
from ...endgames import (
    DEPTH_CLASSES,
    DRAW,
    Endgame,
    Target,
    compute_true_classes,
    get_class_names,
    list_canonical_positions,
    probe_dtm,
)
from ...svm import TargetType
from ..dataset import Dataset, DatasetSchema
from .encoder import ChessEncoder


@cache
def build_endgame_dataset(endgame: Endgame, target: str) -> Dataset:
    """Return one position of each symmetry class, labelled with its outcome or its depth."""
    positions = list_canonical_positions(endgame)
    class_indices, labels = np.unique(compute_true_classes(probe_dtm(endgame, positions), target), return_inverse=True)
    classes = tuple(get_class_names(target)[index] for index in class_indices)
    schema = DatasetSchema(ChessEncoder(endgame, Target(target)), classes)
    return Dataset(endgame.name, schema, positions, labels, np.arange(1, len(labels) + 1))


@cache
def build_depth_regression_dataset(endgame: Endgame) -> Dataset:
    """Return the won positions, with their moves to mate as a continuous target."""
    dataset = build_endgame_dataset(endgame, Target.DEPTH)
    schema = DatasetSchema(dataset.encoder, (), target_type=TargetType.CONTINUOUS)
    return with_moves_to_mate(replace(dataset, schema=schema), probe_dtm(endgame, dataset.values))


def format_endgame_table(endgame: Endgame) -> str:
    """Return a line for each position: each piece's file and rank, any side to move, and the depth."""
    positions = list_canonical_positions(endgame)
    depths = compute_true_classes(probe_dtm(endgame, positions), Target.DEPTH)
    squares = [",".join(name) for name in chess.SQUARE_NAMES]
    sides = ("b,", "w,") if endgame.has_both_turns else ("",)
    return "".join(
        f"{squares[king]},{squares[piece]},{squares[lone_king]},{sides[side]}{DEPTH_CLASSES[depth]}\n"
        for (king, piece, lone_king, side), depth in zip(positions.tolist(), depths.tolist(), strict=True)
    )


def compute_moves_to_mate(plies: IntArray) -> FloatArray:
    """Return the winner's moves to mate, or NaN for a draw."""
    return np.where(plies == DRAW, np.nan, compute_true_classes(plies, Target.DEPTH) - 1.0)


def describe_excluded_draws(is_win: BoolArray) -> list[Message]:
    """Return a note on the draws that a regression leaves out. Raises DataError if there is no win."""
    if not is_win.any():
        raise DataError(tr("Every position is a draw, so none has moves to mate."))
    template = tr("Draws have no moves to mate, and are left out: {count:,}.")
    return [] if is_win.all() else [template.format(count=(~is_win).sum())]


def with_moves_to_mate(dataset: Dataset, plies: IntArray) -> Dataset:
    """Label the wins with their moves to mate, and leave out the draws."""
    is_win = plies != DRAW
    notes = tr("The label is the number of moves to mate, from the tablebase."), *describe_excluded_draws(is_win)
    return replace(
        dataset,
        values=dataset.values[is_win],
        labels=compute_moves_to_mate(plies[is_win]),
        lines=dataset.lines[is_win],
        notes=(*dataset.notes, *notes),
    )
