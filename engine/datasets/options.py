"""Where rows come from, and the options that say how to read them."""

from dataclasses import dataclass

from ..common import (
    BooleanType,
    ChoiceType,
    ColumnListType,
    ColumnNameType,
    FilePathType,
    IntegerType,
    StringType,
    declare_option,
    get_declared_options,
    translatable,
)
from ..svm import TargetType

#: What spreadsheets write, apart from Unicode.
LEGACY_ENCODINGS = ("cp1252", "gb18030", "cp950", "cp932", "cp1251", "cp1254")
_MISSING_STRATEGIES = {
    "fill": translatable("fill them in"),
    "drop": translatable("drop the row"),
    "refuse": translatable("refuse"),
}


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading data, which `training.Settings` extends. None leaves the choice to inference."""

    #: "krk", "kpk" or a file's path. It is empty for in-memory data.
    data: str = "krk"
    label_column: str | None = declare_option(
        None,
        ColumnNameType(),
        translatable("Label"),
        translatable("The column to learn: a heading, or #N for the Nth column."),
        default_description=translatable("decide for me"),
    )
    unlabelled: bool = declare_option(
        False,
        BooleanType(),
        translatable("No label"),
        translatable("No column is a label, so a one-class SVM learns from them all."),
    )
    header: bool | None = declare_option(
        None,
        BooleanType(),
        translatable("Header"),
        translatable("Whether the first row holds the columns' names."),
        default_description=translatable("decide for me"),
    )
    ignore: tuple[str, ...] = declare_option(
        (), ColumnListType(), translatable("Leave out"), translatable("A column that is not to be learnt from.")
    )
    keep: tuple[str, ...] = declare_option(
        (),
        ColumnListType(),
        translatable("Use as a feature"),
        translatable("A column that is a feature, though it looks like an identifier, a subject or a label."),
    )
    categorical: tuple[str, ...] = declare_option(
        (),
        ColumnListType(),
        translatable("Categories"),
        translatable("A column whose values are categories, exactly as written."),
    )
    group: str | None = declare_option(
        None,
        ColumnNameType(),
        translatable("Subject"),
        translatable("Rows with one value in this column stay on one side of every split. It is no feature."),
        default_description=translatable("no column"),
    )
    missing: str = declare_option(
        "fill",
        ChoiceType(_MISSING_STRATEGIES),
        translatable("Missing values"),
        translatable("A number is filled with the training rows' median, and a missing category is a category."),
    )
    sheet: str | None = declare_option(
        None,
        StringType(),
        translatable("Sheet"),
        translatable("The sheet of a workbook, or the matrix of a MATLAB or numpy file."),
        default_description=translatable("decide for me"),
    )
    encoding: str | None = declare_option(
        None,
        StringType(),
        translatable("Encoding"),
        translatable("The encoding of a text file, such as gbk or cp1252."),
        default_description=translatable("decide for me"),
    )
    decimal: str | None = declare_option(
        None,
        ChoiceType({"point": translatable("point"), "comma": translatable("comma")}),
        translatable("Decimal mark"),
        translatable("The other mark may then separate thousands."),
        default_description=translatable("decide for me"),
    )
    test: str | None = declare_option(
        None, FilePathType(), translatable("Test file"), translatable("A separate file of test rows.")
    )
    shift_indices: int | None = declare_option(
        None,
        IntegerType(-1, 1),
        translatable("Shift indices"),
        translatable("Added to each index of a LIBSVM file to test on or to predict."),
        default_description=translatable("ask"),
    )
    plain: bool = declare_option(
        False,
        BooleanType(),
        translatable("Read chess positions as plain data"),
        translatable("Learn from the columns as they are, with no board and no check against the tablebase."),
    )

    def get_changed_options(self) -> list[str]:
        """Return the names of the options that differ from their defaults."""
        return [name for name, declared in READING_OPTIONS.items() if getattr(self, name) != declared.default]

    def get_excluded_columns(self) -> list[str]:
        """Return the references to the columns that `ignore` and `group` keep out of the features."""
        return [*self.ignore, *([] if self.group is None else [self.group])]


@dataclass(frozen=True)
class DatasetRequirements:
    """What the training settings require of a dataset. The defaults leave everything to the data."""

    #: For chess, the value of the option `target`.
    target: str = "outcome"
    #: None infers it. TargetType.NONE, for outlier detection, still accepts a label of two classes.
    target_type: TargetType | None = None
    #: Whether the rows are those of a kernel matrix, even if the format does not say so.
    is_precomputed_kernel: bool = False


DEFAULT_REQUIREMENTS = DatasetRequirements()
READING_OPTIONS = get_declared_options(ReadOptions)
#: The options that apply to a file of rows to predict.
PREDICTING_OPTIONS = {
    name: READING_OPTIONS[name]
    for name in ("label_column", "header", "ignore", "sheet", "encoding", "decimal", "shift_indices")
}
#: The options that apply to the test file too. Its encoding comes from the training file's layout.
TEST_FILE_OPTIONS = ("missing", "header", "decimal", "shift_indices")
