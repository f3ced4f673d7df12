"""Labelled rows, and the schema by which later rows are aligned with them."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..common import Array, BoolArray, IntArray, Matrix, Message, tr
from ..model_selection import merge_groups
from ..svm import TargetType
from .base_encoder import FeatureEncoder
from .column_names import get_default_feature_name

Label = bool | int | float | str


@dataclass(frozen=True)
class ColumnLayout:
    """The role of each column of the training table. It is inferred once and stored. Columns are counted from 0."""

    #: Every column of the training table, used or not. Empty for a built-in endgame.
    #: Sparse rows have only the label's name here and no `feature_indices`: every other column is a feature.
    names: tuple[str, ...] = ()
    #: Whether `names` are the table's own.
    has_header: bool = False
    #: None for unlabelled rows.
    label_index: int | None = 0
    feature_indices: tuple[int, ...] = ()
    #: The column that identifies a row, and the one that names its subject.
    id_index: int | None = None
    group_index: int | None = None
    #: The date column by which the rows are sorted, and whether the latest row is first.
    time_index: int | None = None
    is_time_descending: bool = False
    #: The unit that was removed from a continuous label, such as "%".
    label_unit: str = ""
    #: How the training file was decoded, as in `TableMetadata`. Later files are decoded in the same way.
    decimal: str | None = None
    encoding: str | None = None
    is_transposed: bool = False
    #: In LIBSVM's format, the index of the first feature, and the features that are 0 in every training row.
    first_index: int = 1
    unused_features: tuple[int, ...] = ()
    #: The numbers that stand for a chess board's first file and first rank.
    board_origin: tuple[int, int] = (1, 1)

    def with_sparse_features(self, feature_count: int) -> ColumnLayout:
        """Return the layout of sparse rows with a name and a column for each feature."""
        names = [get_default_feature_name(index + 1) for index in range(feature_count)]
        label_index = self.label_index or 0
        names[label_index:label_index] = self.names
        feature_indices = tuple(index for index in range(len(names)) if index != self.label_index)
        return replace(self, names=tuple(names), feature_indices=feature_indices)


@dataclass(frozen=True)
class DatasetSchema:
    """What a row and a label mean."""

    encoder: FeatureEncoder
    #: Of two classes, the default positive one is first. More classes are in natural order.
    classes: tuple[str, ...]
    layout: ColumnLayout = field(default_factory=ColumnLayout)
    #: Each class as a program passed it. Empty if the labels came from a file.
    original_labels: tuple[Label, ...] = ()
    target_type: TargetType = TargetType.CLASSES

    @property
    def label_name(self) -> str:
        """The name of what is learnt. Empty for unlabelled rows."""
        layout = self.layout
        if layout.label_index is None:
            return ""
        if self.target_type == TargetType.CONTINUOUS and self.encoder.target:
            return tr("moves to mate")
        return layout.names[layout.label_index if layout.feature_indices else 0] if layout.names else "class"


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows of a training file, followed by those of any test file."""

    #: The name of the endgame or of the file, without its directory.
    name: str
    schema: DatasetSchema
    #: One row for each sample, in the form that the encoder describes.
    values: Matrix
    #: Each row's index in `classes` or, for regression, its target as a float64.
    labels: Array
    #: Each row's line number in its file, counted from 1.
    lines: IntArray
    #: How many rows at the end come from a separate test file.
    test_row_count: int = 0
    #: What was inferred in reading, one sentence each, for the user to check.
    notes: tuple[Message, ...] = ()
    #: A hash of each row's subject, or -1 where it is unknown, if rows have subjects.
    subject_ids: IntArray | None = None
    #: Of the training table's rows, those that were kept. It is not stored in run files.
    source_mask: BoolArray | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def encoder(self) -> FeatureEncoder:
        """The schema's feature encoder."""
        return self.schema.encoder

    @property
    def classes(self) -> tuple[str, ...]:
        """The schema's class names. Empty for regression."""
        return self.schema.classes

    def compute_groups(self) -> IntArray:
        """Return a group for each row. A group stays on one side of every split.

        It joins the rows of a subject, and duplicates, such as a position's mirror images, that are not due to chance.
        Only the training file's rows decide whether duplicates are due to chance.
        """
        _, first_rows, groups = np.unique(self.encoder.hash_rows(self.values), return_index=True, return_inverse=True)
        distinct_rows = first_rows[first_rows < len(self) - self.test_row_count]
        if len(first_rows) < len(self) and not self.encoder.has_meaningful_duplicates(self.values[distinct_rows]):
            groups = np.arange(len(self))
        if self.subject_ids is None:
            return groups
        subjects = np.where(self.subject_ids < 0, -1 - np.arange(len(self)), self.subject_ids)
        linked = merge_groups(groups, subjects)
        # Equal rows of different subjects can chain most rows into one group, which would leave nothing to split.
        return subjects if 2 * np.bincount(linked).max() > len(self) and not self.encoder.endgame else linked

    def count_classes(self) -> dict[str, int]:
        """Return the number of rows of each class. Empty for regression and for unlabelled rows."""
        if self.schema.target_type != TargetType.CLASSES:
            return {}
        counts = np.bincount(self.labels, minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))
