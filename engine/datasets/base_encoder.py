"""The interface through which the rest of the program handles rows, whether they are chess positions or a table's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..common import Array, BoolArray, DataError, FloatArray, IntArray, Message, Metric, tr
from ..endgames import Endgame, Target
from ..svm import ClassificationEvaluation


@dataclass(frozen=True)
class EncodingExample:
    """One sample, and the steps from its usual form to `row`, for an export's instructions."""

    row: Array
    steps: list[str]


@dataclass(frozen=True)
class BoardDiagram:
    """A row as an SVG image, with its texts."""

    svg: str
    name: str
    caption: str
    truth: str


class FeatureEncoder(ABC):
    """Converts rows to features, finds the rows that belong together, and formats rows for display.

    `values` always has one row for each sample, as `Dataset.values` does: an array or, for SparseEncoder, SparseRows.
    """

    #: The training options that apply only to some encoders, and do to this one.
    options: ClassVar[frozenset[str]] = frozenset()
    #: Whether the rows may be personal data, which a report shows only on request.
    is_private: ClassVar[bool] = True
    #: The endgame, if the rows are positions.
    endgame: Endgame | None
    #: What the classes state about a position, if they are tablebase results.
    target: Target | None

    def with_training_rows(self, training_values: Array, feature_set: str) -> Self:
        """Return the encoder of a model that is trained on `training_values`, with the option `features`."""
        return self

    @abstractmethod
    def encode_rows(self, values: Array) -> FloatArray:
        """Return the unscaled features, of shape (rows, features)."""

    @abstractmethod
    def get_feature_names(self) -> list[str]:
        """Return a name for each column of `encode_rows`."""

    @abstractmethod
    def hash_rows(self, values: Array) -> IntArray:
        """Return an integer for each row, which is equal for rows that no model can tell apart."""

    @abstractmethod
    def describe_size(self, row_count: int) -> str:
        """Return a sentence on the size of a dataset."""

    @abstractmethod
    def get_row_header(self, line_name: str, prediction_names: Sequence[str]) -> list[str]:
        """Return the column names of a list of rows with their line numbers and predictions."""

    @abstractmethod
    def format_row(self, row: Array, line: str, predictions: Sequence[Any]) -> list[Any]:
        """Return one row's cells under `get_row_header`."""

    def has_meaningful_duplicates(self, distinct_values: Array) -> bool:
        """Return whether equal rows are copies of one sample, which a split must keep together.

        `distinct_values` has one of each different row. Rows of a few discrete values are equal by chance.
        """
        return True

    def describe_unsupported_rows(self) -> str:
        """Complete "Rows where …" for the rows that `get_supported_mask` excludes."""
        return tr("a value is missing")

    def get_feature_name(self, index: int) -> str:
        """Return the display name of one column of `encode_rows`."""
        return self.get_feature_names()[index]

    def get_column_slices(self) -> list[tuple[str, slice]]:
        """Return each source column's name and its slice of the features. Sparse and kernel rows have none."""
        return []

    def get_default_scaling(self, training_values: Array) -> str:
        """Return the name of the scaling that suits these rows."""
        return "zscore"

    def get_fill_values(self) -> list[float] | None:
        """Return the imputed value of each feature, or None if missing values are not imputed."""
        return None

    def get_categories(self) -> list[str]:
        """Return the categories of all columns."""
        return []

    def get_title(self) -> str | None:
        """Return the data's display name, if there is a better one than the file's."""
        return None

    def deduplicate_rows(self, values: Array) -> tuple[Array, IntArray | slice]:
        """Return the rows that need a prediction, and the index that expands their results to all rows."""
        return values, slice(None)

    def get_supported_mask(self, values: Array) -> BoolArray | slice:
        """Return an index of the rows that a model can predict."""
        return slice(None)

    def get_default_train_size(self, values: Array) -> int:
        return round(len(values) * 0.8)

    def get_baseline_metrics(self, values: Array, evaluation: ClassificationEvaluation) -> list[Metric]:
        """Return the metrics that are specific to this kind of data. `values` holds every row of the dataset."""
        return []

    def get_class_numbers(self, classes: Sequence[str]) -> list[int] | None:
        """Return the integer that each class stands for, if it has one."""
        return None

    def describe_encoding(self, translate: Callable[[str], str] = str) -> list[str]:
        """Return Markdown paragraphs on how another program computes the features, in English unless translated."""
        return []

    def get_example(self, translate: Callable[[str], str] = str) -> EncodingExample | None:
        """Return a worked example of the encoding for an export's README, or None if it needs none."""
        return None

    def get_diagram(self, row: Array) -> BoardDiagram | None:
        """Return the board diagram of `row`, or None if rows are not chess positions."""
        return None

    def exclude_unsupported_rows(
        self, mask: BoolArray, supported: BoolArray | slice
    ) -> tuple[BoolArray, list[Message]]:
        """Restrict `mask` to the `supported` rows, with a note on the others. Raises DataError if none is left."""
        remaining = np.zeros_like(mask)
        remaining[supported] = mask[supported]
        reason = self.describe_unsupported_rows()
        if not remaining.any():
            raise DataError(tr("No row is left, as in each of them {reason}.").format(reason=reason))
        count = mask.sum() - remaining.sum()
        template = tr("Rows where {reason} are left out: {count:,}.")
        return remaining, [template.format(reason=reason, count=count)] if count else []


def format_literal_block(lines: Sequence[str]) -> str:
    """Indent `lines` as a Markdown code block, in which users' names are plain text."""
    return "\n".join("    " + " ".join(line.splitlines()) for line in lines)
