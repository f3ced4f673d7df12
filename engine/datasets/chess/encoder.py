"""The encoder of rows that are positions of one endgame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import chess
import numpy as np

from ...common import Array, BoolArray, FloatArray, IntArray, Metric, Percentage, tr, translatable
from ...endgames import (
    DRAW,
    KPK,
    KRK,
    Endgame,
    Position,
    Target,
    apply_hanging_rook_rule,
    build_feature_glossary,
    canonicalize_positions,
    compute_symmetry_classes,
    compute_true_class_names,
    describe_canonicalization,
    encode_positions,
    format_exact_result,
    get_feature_names,
    get_feature_titles,
    get_moves_to_mate,
    list_canonical_positions,
    probe_dtm,
)
from ...svm import ClassificationEvaluation
from ..base_encoder import BoardDiagram, EncodingExample, FeatureEncoder, format_literal_block

#: The rows that the course exercise trains on.
ENDGAME_TRAIN_SIZE = 5000
#: Each needs every step of its endgame's fold.
_EXAMPLE_FENS = {KRK: "8/8/7K/8/8/2k5/8/5R2 b - - 0 1", KPK: "8/4k3/8/8/5K2/6P1/8/8 w - - 0 1"}
_BOARD_COLORS = {"square light": "#e9e7e0", "square dark": "#aeb2b0", "margin": "#ffffff", "coord": "#5a6675"}


@dataclass(frozen=True)
class ChessEncoder(FeatureEncoder):
    """A row is a position in array form, as it was written. It is folded onto its symmetry class when encoded."""

    options = frozenset({"features"})
    is_private = False
    endgame: Endgame
    target: Target | None
    feature_set: str = "coordinates"

    def with_training_rows(self, training_values: Array, feature_set: str) -> Self:
        return replace(self, feature_set=feature_set)

    def encode_rows(self, values: Array) -> FloatArray:
        return encode_positions(self.endgame, self.feature_set, values)

    def get_feature_names(self) -> list[str]:
        return get_feature_names(self.endgame, self.feature_set)

    def get_feature_name(self, index: int) -> str:
        return get_feature_titles(self.endgame, self.feature_set)[index]

    def get_column_slices(self) -> list[tuple[str, slice]]:
        titles = get_feature_titles(self.endgame, self.feature_set)
        return [(title, slice(index, index + 1)) for index, title in enumerate(titles)]

    def hash_rows(self, values: Array) -> IntArray:
        return compute_symmetry_classes(self.endgame, values)

    def describe_size(self, row_count: int) -> str:
        return tr("{rows:,} positions: {endgame}.").format(rows=row_count, endgame=self.endgame.translated_name)

    def get_row_header(self, line_name: str, prediction_names: Sequence[str]) -> list[str]:
        return [tr("Position"), *prediction_names]

    def format_row(self, row: Array, line: str, predictions: Sequence[Any]) -> list[Any]:
        return [Position.from_row(self.endgame, row).format_short_notation(), *predictions]

    def get_title(self) -> str:
        return self.endgame.translated_name

    def deduplicate_rows(self, values: Array) -> tuple[Array, IntArray]:
        _, first_rows, inverse = np.unique(self.hash_rows(values), return_index=True, return_inverse=True)
        return values[first_rows], inverse

    def get_supported_mask(self, values: Array) -> BoolArray:
        return self.endgame.get_supported_mask(values)

    def describe_unsupported_rows(self) -> str:
        return tr("the side with the rook is to move")

    def get_default_train_size(self, values: Array) -> int:
        """Return the course's 5,000 rows for a complete endgame or all its wins, and otherwise the default fraction."""
        if len(values) <= ENDGAME_TRAIN_SIZE:
            return super().get_default_train_size(values)
        all_positions = list_canonical_positions(self.endgame)
        if self.target == Target.DEPTH and (probe_dtm(self.endgame, values) != DRAW).all():
            all_positions = all_positions[probe_dtm(self.endgame, all_positions) != DRAW]
        is_complete = len(all_positions) == len(np.unique(self.hash_rows(values)))
        return ENDGAME_TRAIN_SIZE if is_complete else super().get_default_train_size(values)

    def probe_exact_results(self, values: Array) -> tuple[list[str], list[int | None]]:
        """Return the tablebase's class name and plies to mate (None for a draw) of each position."""
        plies = probe_dtm(self.endgame, values)
        truth = compute_true_class_names(plies, self.target or Target.OUTCOME)
        return truth, [None if count == DRAW else count for count in plies.tolist()]

    def get_baseline_metrics(self, values: Array, evaluation: ClassificationEvaluation) -> list[Metric]:
        if self.target == Target.DEPTH:
            moves = np.array(self.get_class_numbers(evaluation.classes))
            # A draw is not within one move of any mate.
            is_close = (np.abs(moves[:, None] - moves) <= 1) & ((moves[:, None] == DRAW) == (moves == DRAW))
            accuracy = evaluation.confusion_matrix[is_close].sum() / len(evaluation.sample_indices)
            return [Metric("within_one_move", tr("Within one move"), Percentage(accuracy))]
        if (self.endgame, self.target) == (KRK, Target.OUTCOME):
            accuracy = np.mean(apply_hanging_rook_rule(values[evaluation.sample_indices]) == evaluation.y_true)
            return [Metric("one_line_rule", tr("The one-line rule would score"), Percentage(accuracy))]
        return []

    def get_class_numbers(self, classes: Sequence[str]) -> list[int] | None:
        return list(map(get_moves_to_mate, classes)) if self.target == Target.DEPTH else None

    def describe_encoding(self, translate: Callable[[str], str] = str) -> list[str]:
        black_only = translatable("Black must now be to move: the model knows no other positions.")
        steps = [
            translatable("If Black has the piece, swap the colours and the side to move, and mirror the ranks."),
            *([] if self.endgame.has_both_turns else [black_only]),
            *describe_canonicalization(self.endgame),
            translatable("Compute the features below from the folded position."),
        ]
        introduction = translatable(
            "The model knows one mirror image of each position. The app folds a position onto it, and so must you:"
        )
        return [
            "## " + translate(translatable("From a position to the input")),
            translate(introduction),
            "\n".join(f"{number}. {translate(step)}" for number, step in enumerate(steps, 1)),
            format_literal_block(build_feature_glossary(self.endgame, self.feature_set, translate)),
        ]

    def get_example(self, translate: Callable[[str], str] = str) -> EncodingExample:
        position = Position.from_fen(_EXAMPLE_FENS[self.endgame])
        folded = Position.from_row(self.endgame, canonicalize_positions(self.endgame, position.array)[0])
        steps = [
            f"{translate(name):10}{variant.to_fen()}   ({' '.join(map(chess.square_name, variant.squares))})"
            for name, variant in ((translatable("position"), position), (translatable("folded"), folded))
        ]
        return EncodingExample(position.array, steps)

    def get_diagram(self, row: Array) -> BoardDiagram:
        from chess import svg

        position = Position.from_row(self.endgame, row)
        return BoardDiagram(
            svg.board(position.to_board(), colors=_BOARD_COLORS),
            position.to_fen(),
            tr("White to move") if position.turn == chess.WHITE else tr("Black to move"),
            tr("Exact: {result}").format(result=format_exact_result(position)),
        )
