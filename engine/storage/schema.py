"""The schema of `run.json` in the current format. docs/file-formats.md describes the arrays stored with it.

These structs are separate from the in-memory classes, and `serialization` maps each field explicitly, so renaming a
field in memory cannot change the file. They have no defaults: a file states every value that its model depends on. Any
change here needs a new FORMAT_VERSION and a step in `migrations`.
"""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT_VERSION = 3

Scalar = bool | int | float | str | None
#: Values by the public names of their options; a range is [begin, end, step].
OptionValues = dict[str, Scalar | list[Scalar]]
#: Grid coordinates by hyperparameter name.
Coordinates = dict[str, float]
Count = Annotated[int, Meta(ge=0)]


class _StrictStruct(Struct, forbid_unknown_fields=True):
    pass


class StoredComponent(_StrictStruct):
    """A kernel or a task, with all its parameters."""

    name: str
    parameters: dict[str, Scalar | list[float]]


class StoredOptionReference(_StrictStruct):
    """A reference to an option within a note."""

    option: str
    value: bool | int | str | None


class StoredChessEncoder(_StrictStruct, tag="positions", tag_field="kind"):
    """The encoder of chess positions."""

    endgame: str
    target: str | None
    feature_set: str


class StoredColumn(_StrictStruct):
    """A feature column of a table. It is numeric if it has no `categories`."""

    name: str
    categories: list[str]
    #: The imputed value for a missing number.
    fill: float
    #: The unit that is removed from the cells of a numeric column.
    unit: str


class StoredTableEncoder(_StrictStruct, tag="columns", tag_field="kind"):
    """The encoder of a table's feature columns."""

    columns: list[StoredColumn]
    missing: Literal["fill", "drop", "refuse"]


class StoredSparseEncoder(_StrictStruct, tag="sparse", tag_field="kind"):
    """The encoder of sparse rows with `width` features."""

    width: Count


class StoredPrecomputedKernelEncoder(_StrictStruct, tag="kernel", tag_field="kind"):
    """The encoder of a precomputed kernel matrix of `size` samples."""

    size: Count


StoredEncoder = StoredChessEncoder | StoredTableEncoder | StoredSparseEncoder | StoredPrecomputedKernelEncoder


class StoredColumnLayout(_StrictStruct):
    """The layout of the training table. Columns are counted from 0."""

    names: list[str]
    named: bool
    label: Count | None
    inputs: list[Count]
    identifier: Count | None
    group: Count | None
    decimal: Literal["point", "comma"] | None
    first_index: Annotated[int, Meta(ge=0, le=1)]
    unmentioned: list[Count]
    corner: tuple[int, int]
    #: The date column by which the rows are sorted.
    time_index: Count | None
    is_time_descending: bool
    label_unit: str
    encoding: str | None
    is_transposed: bool


class StoredDataset(_StrictStruct):
    """A dataset's metadata. Its values, labels and line numbers are stored as arrays."""

    name: str
    inputs: StoredEncoder
    labels: Literal["classes", "quantity", "none"]
    classes: list[str]
    #: Each class's original label, as passed to the Python API; empty if the labels came from a file.
    given: list[bool | int | float | str]
    layout: StoredColumnLayout
    test_rows: Count
    notes: list[list[str | StoredOptionReference]]
    #: Whether the arrays hold each row's group.
    has_subjects: bool


class StoredDataFile(_StrictStruct):
    """A file that the rows were read from. An unknown field is None."""

    #: The setting that names it: "data" or "test".
    option: str
    resolved_path: str | None
    #: Relative to the directory of the run file, with forward slashes.
    relative_path: str | None
    byte_count: Count | None
    sha256: str | None


class StoredModel(_StrictStruct):
    """A model's metadata. Its scaler, coefficients and calibrator are stored as arrays."""

    #: The dataset's encoder, with the feature set and imputed values that training chose.
    inputs: StoredEncoder
    task: StoredComponent
    kernel: StoredComponent
    positive: Annotated[int, Meta(ge=0, le=1)]
    threshold: float
    capped: bool
    #: Whether the arrays hold its Platt calibration parameters.
    calibrated: bool


class StoredCandidateResult(_StrictStruct):
    """The cross-validation result of one grid candidate."""

    point: Coordinates
    #: The scorer's error counts for each completed fold.
    errors: Annotated[list[list[Count]], Meta(min_length=1)]
    capped: bool


class StoredCandidateFailure(_StrictStruct):
    """A grid candidate whose fit failed."""

    point: Coordinates
    #: A code from `serialization._FAILURE_REASONS`, or the text of any other error.
    reason: str


class StoredSearchResults(_StrictStruct):
    """The grids and the candidate results of one kernel's search."""

    kernel: str
    grids: list[dict[str, list[float]]]
    #: The scorer's totals for each fold.
    sizes: list[list[Count]]
    leave_one_out: bool
    cells: list[StoredCandidateResult]
    failed: list[StoredCandidateFailure]
    best: Coordinates | None
    #: The searches of the other kernels that are compared.
    rivals: list[StoredSearchResults]


class StoredSamplingRound(_StrictStruct):
    """The training set size and the error counts of one active learning round."""

    rows: Count
    errors: Count
    random_errors: Count


class StoredSamplingHistory(_StrictStruct):
    """The active learning history. `kernel` and `point` are those of the last round."""

    kernel: str
    point: Coordinates
    rounds: Annotated[list[StoredSamplingRound], Meta(min_length=1)]


class StoredSummary(_StrictStruct):
    """The metrics that the history lists without loading the arrays."""

    train_rows: Count
    kernel: str
    measure: Literal["accuracy", "auc", "rmse", "outlier_share"]
    cv_score: float | None
    test_score: float | None
    #: The row count if `test_score` covers all rows because none was held out; otherwise 0.
    checked_rows: Count


class Manifest(_StrictStruct):
    """The root object of a run file's `run.json`."""

    format: int
    name: str
    created: datetime
    seconds: float
    versions: dict[str, str]
    headline: StoredSummary
    settings: OptionValues
    dataset: StoredDataset
    data_files: list[StoredDataFile]
    search: StoredSearchResults
    leave_one_out: StoredSearchResults | None
    point: Coordinates
    picked: bool
    sample: StoredSamplingHistory | None
    model: StoredModel


class StoredCheckpoint(_StrictStruct):
    """The settings and data of an unfinished search. Its StoredSearchResults are in the `.cells` file."""

    format: int
    settings: OptionValues
    dataset: StoredDataset
    data_files: list[StoredDataFile]
    sample: StoredSamplingHistory | None
