"""What the preview of a data file holds. It is apart from `preview`, so that the window needs no reader at launch."""

from dataclasses import dataclass
from enum import Enum, auto

from ..common import Message
from .dataset import Dataset


class ColumnRole(Enum):
    """How a column is used in training."""

    LABEL = auto()
    FEATURE = auto()
    SUBJECT = auto()
    EXCLUDED = auto()


@dataclass(frozen=True)
class ColumnPreview:
    """The role, type and missing values of one previewed column."""

    role: ColumnRole
    #: Whether it is read as categories or classes, and whether it can be read as numbers.
    is_categorical: bool
    can_be_numeric: bool
    #: The number of rows with no value in the whole file, and the indices of those among the previewed rows.
    missing_count: int
    missing_rows: frozenset[int]


@dataclass(frozen=True)
class Preview:
    """As much of a file as could be read. It has either a dataset or an error."""

    #: A value of `label_column` for every column. Empty if the format fixes the label.
    references: tuple[str, ...] = ()
    #: The names of the first columns.
    header: tuple[str, ...] = ()
    #: The first rows, with a text for each name in `header`.
    rows: tuple[tuple[str, ...], ...] = ()
    #: One for each name in `header`, if the file could be read as a table.
    columns: tuple[ColumnPreview, ...] = ()
    label_index: int | None = None
    #: If the label is ambiguous, the columns that can be it, the likeliest first.
    label_candidates: tuple[int, ...] = ()
    dataset: Dataset | None = None
    error: Message | None = None
    sheet_names: tuple[str, ...] = ()
