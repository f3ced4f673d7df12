"""Recognizing a table of positions, and validating it against the tablebase."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...common import BoolArray, DataError, IntArray, Message, PositionError, format_message, tr
from ...endgames import (
    ILLEGAL,
    KPK,
    KRK,
    Endgame,
    Position,
    Target,
    canonicalize_positions,
    compute_true_classes,
    get_class_names,
    probe_dtm,
)
from ..cells import truncate_text
from ..game_results import UNKNOWN, WIN, parse_results
from ..raw_table import CategoricalColumn, RawTable
from .notation import PositionColumns, find_position_columns

_MAX_LISTED_LINES = 5


class InterpretationScore(NamedTuple):
    """A greater tuple is a better interpretation."""

    #: Whether the labels map one to one to tablebase results.
    has_result_labels: bool
    correct_fraction: float
    legal_fraction: float


@dataclass(frozen=True, eq=False)
class ChessTable:
    """One interpretation of a table as chess: its position columns, its endgame and its label column."""

    columns: PositionColumns
    endgame: Endgame
    label_index: int | None

    @cached_property
    def positions(self) -> IntArray:
        """The parsed positions, one row for each table row."""
        return self.columns.parse_positions(self.endgame)

    @cached_property
    def plies(self) -> IntArray:
        """The tablebase's plies to mate for each row, or DRAW or ILLEGAL."""
        return probe_dtm(self.endgame, self.positions)

    @cached_property
    def labels(self) -> CategoricalColumn:
        """The label column, or one empty class if the table has none."""
        if self.label_index is None:
            return CategoricalColumn([""], np.zeros(len(self.positions), dtype=np.int8))
        return self.columns.table.get_categories(self.label_index)

    @cached_property
    def is_legal(self) -> BoolArray:
        """The mask of the rows that are legal positions."""
        return np.asarray(self.plies != ILLEGAL)

    @cached_property
    def result_codes(self) -> IntArray:
        """The result that each label names, as in `parse_results`."""
        return parse_results(self.labels, self.columns.get_black_piece_mask())

    @property
    def has_outcome_labels(self) -> bool:
        """Whether any label names a win without its depth."""
        return bool((self.result_codes >= WIN).any())

    @cached_property
    def is_correct(self) -> BoolArray:
        """For each row, whether its label names its tablebase result."""
        depths = compute_true_classes(self.plies, Target.DEPTH)
        return np.asarray(self.is_legal & ((self.result_codes == depths) | ((self.result_codes == WIN) & (depths > 0))))

    @property
    def is_incorrect(self) -> BoolArray:
        """For each row, whether it is legal and its label names another result than the tablebase's."""
        return np.asarray(~self.is_correct & self.is_legal & (self.result_codes != UNKNOWN))

    @cached_property
    def finest_target(self) -> Target | None:
        """What the labels of the legal rows state, as names or as codes. None if they are no tablebase results."""
        if self.is_correct[self.is_legal].all():
            return Target.OUTCOME if self.has_outcome_labels else Target.DEPTH
        if self.is_incorrect.any():
            return None
        codes = self.labels.codes[self.is_legal]
        plies = self.plies[self.is_legal]
        candidates = (
            (Target.DEPTH, compute_true_classes(plies, Target.DEPTH)),
            (Target.DEPTH, plies),
            (Target.OUTCOME, compute_true_classes(plies, Target.OUTCOME)),
        )
        for target, results in candidates:
            # A result lies between -1 and 62, so this numbers the (code, result) pairs.
            if len(np.unique(codes * 64 + results + 1)) == len(np.unique(codes)) == len(np.unique(results)):
                return target
        return None

    def with_table(self, table: RawTable) -> ChessTable:
        """Return the same interpretation of a subset of the table's rows."""
        return self if table is self.columns.table else replace(self, columns=replace(self.columns, table=table))

    def compute_score(self) -> InterpretationScore:
        """Return how well this interpretation fits the table, for ranking it against the others."""
        legal_fraction = float(self.is_legal.mean())
        has_result_labels = self.finest_target is not None and len(self.labels.categories) > 1 and legal_fraction > 0.9
        return InterpretationScore(has_result_labels, float(self.is_correct.mean()), legal_fraction)

    def is_plausible(self) -> bool:
        """Six random numbers from 1 to 8 are a legal position five times in six, so numbers need more evidence."""
        score = self.compute_score()
        if not self.columns.is_numeric:
            has_result_names = bool((self.result_codes != UNKNOWN).mean() > 0.5)
            return (
                has_result_names or score.legal_fraction >= 0.75 or (self.columns.is_fen and score.legal_fraction > 0)
            )
        row_count = len(self.positions)
        # "win" is true of most positions, and any one depth of few.
        if score.correct_fraction > (0.9 if self.has_outcome_labels else 0.5) or (
            score.has_result_labels and row_count >= 20
        ):
            return True
        is_folded = np.array_equal(canonicalize_positions(self.endgame, self.positions), self.positions)
        covers_board = all(len(np.unique(squares)) >= 32 for squares in self.positions.T[1:3])
        return score.legal_fraction == 1 and row_count >= (50 if is_folded else 100) and covers_board

    def check_positions(self, advice: Message | None = None) -> None:
        """Raise DataError, ending in `advice`, if a position is illegal."""
        template = tr("Illegal position at line {lines} ({count:,} in all), first “{text}” ({why}): {advice}.")
        self._check_rows(~self.is_legal, template, self._describe_illegal_row, advice or tr("mend or remove such rows"))

    def check_labels(self, advice: Message, must_be_results: bool = False) -> None:
        """Raise DataError for an incorrect result, and for another text among results or if `must_be_results`."""
        if self.finest_target is None:
            is_result = self.result_codes != UNKNOWN
            checks_all_rows = must_be_results or is_result.mean() > 0.9
            template = tr("Wrong result at line {lines} ({count:,} in all), first “{text}” ({why}): {advice}.")
            self._check_rows(
                ~self.is_correct & (is_result | checks_all_rows), template, self._describe_incorrect_row, advice
            )

    def get_true_classes(self, target: str) -> CategoricalColumn:
        """Return the tablebase's class of each row for `target`."""
        class_indices, codes = np.unique(compute_true_classes(self.plies, target), return_inverse=True)
        return CategoricalColumn([get_class_names(target)[index] for index in class_indices], codes)

    def describe_labels(self) -> str:
        """Return a note on how the labels relate to the tablebase."""
        if self.finest_target is None:
            return tr("The labels do not match the tablebase's results, so they stay plain classes.")
        if self.is_correct.all():
            return tr("Every label agrees with the tablebase.")
        results = self.get_true_classes(self.finest_target)
        _, first_rows = np.unique(self.labels.codes, return_index=True)
        mapping = ", ".join(f"{self.labels[row_index]} = {results[row_index]}" for row_index in first_rows.tolist())
        return tr("The labels are codes that agree with the tablebase in every row: {mapping}.").format(mapping=mapping)

    def _check_rows(
        self, is_invalid: BoolArray, template: str, describe_row: Callable[[int], str], advice: Message
    ) -> None:
        if not is_invalid.any():
            return
        row_index = int(is_invalid.argmax())
        reason = describe_row(row_index).rstrip(".。")
        message = format_message(
            template,
            count=is_invalid.sum(),
            lines=format_line_numbers(self.columns.table.lines[is_invalid]),
            text=truncate_text(self.columns.format_row(row_index)),
            why=reason[0].lower() + reason[1:],
            advice=advice,
        )
        raise DataError(message)

    def _describe_illegal_row(self, row_index: int) -> str:
        if not self.columns.is_fen:
            position = Position.from_row(self.endgame, self.positions[row_index])
            reason = position.get_illegality_reason() if len(set(position.squares)) == 3 else None
            return reason or tr("It does not name three different squares of the board.")
        try:
            position = Position.from_fen(self.columns.format_row(row_index))
        except PositionError as error:
            return str(error)
        if position.endgame != self.endgame:
            return tr("It is not of the endgame “{title}”.").format(title=self.endgame.translated_name)
        return position.get_illegality_reason() or tr("It is not a standard FEN.")

    def _describe_incorrect_row(self, row_index: int) -> str:
        results = self.get_true_classes(Target.OUTCOME if self.has_outcome_labels else Target.DEPTH)
        template = tr("It is labelled “{label}”, but the tablebase says “{result}”.")
        return template.format(label=truncate_text(self.labels[row_index]), result=results[row_index])


def format_line_numbers(lines: IntArray) -> str:
    """Return the first of `lines`, separated by commas, with an ellipsis if there are more."""
    return ", ".join(map(str, lines[:_MAX_LISTED_LINES])) + (", …" if len(lines) > _MAX_LISTED_LINES else "")


def iter_interpretations(
    table: RawTable,
    indices: list[int],
    label_candidates: Iterable[int | None],
    endgame: Endgame | None = None,
    default_origin: tuple[int, int] = (1, 1),
) -> Iterator[ChessTable]:
    """Yield each way to read the columns at `indices` as positions, with one of `label_candidates` as the label."""
    for label_index in label_candidates:
        columns = find_position_columns(table, [index for index in indices if index != label_index], default_origin)
        if columns is None:
            continue
        # A table with no side to move is in the UCI layout, in which Black moves.
        for candidate in [endgame] if endgame else [KPK, KRK]:
            if columns.has_side_to_move or not candidate.has_both_turns:
                yield ChessTable(columns, candidate, label_index)


def recognize_positions(
    table: RawTable, indices: list[int], label_candidates: Iterable[int | None]
) -> ChessTable | None:
    """Return the best plausible interpretation of a training table, or None if it is ordinary data."""
    interpretations = filter(ChessTable.is_plausible, iter_interpretations(table, indices, label_candidates))
    return max(interpretations, key=ChessTable.compute_score, default=None)
