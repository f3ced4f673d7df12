"""Column names: generated ones, references to columns in options, and names that conventionally state a role."""

import re
import unicodedata
from collections.abc import Sequence

from ..common import DataError, tr
from .cells import normalize_text, truncate_text

#: Names of a label. A name in an earlier set takes priority.
LABEL_NAMES = (
    frozenset({"class", "classes", "label", "labels", "target", "targets", "类别", "标签", "目标"}),
    frozenset({"outcome", "result", "species", "diagnosis", "结果"}),
)
_ID_NAME = re.compile(
    r"(?i:u?u?id|index|idx|no\.?|nr\.?|#|unnamed: \d+|level_0|__index_level_\d+__|\.\.\.1|序号|编号"
    r"|(row|serial|record|case|obs|sample.?code)([-_ .]?(id|names?|number|num|no\.?))|row)"
    r"|.*[-_ .](?i:id)|.*[a-z]I[Dd]"
)
_COUNTER_NAME = re.compile(r"X|(?i:[in]|v1|var1|num|number|key|sample|case|record|obs|observation|entry|line)")
_SUBJECT_NAME = re.compile(
    r"(subject|subj|patient|participant|respondent|speaker|writer|person|user|customer|student|animal|donor|session)"
    r"[-_ .]?(name|no\.?|nr|num|number|code|id|#)?|(受试者|患者|病人|用户)(编号|id)?",
    re.IGNORECASE,
)
_TARGET_NAME = re.compile(
    r"(.*[-_ .])?(y|price|cost|value|score|sales|revenue|profit|amount|salary|income|charges|yield)|价格", re.IGNORECASE
)
_DATE_NAME = re.compile(r"(.*[-_ .])?(date|datetime|timestamp)|.*(日期|时间戳)", re.IGNORECASE)
_YEAR_NAME = re.compile(r"year|年份?", re.IGNORECASE)


def get_default_column_name(column_index: int) -> str:
    """Name a column that has no header cell. Models store these names, so they are not translated."""
    return f"column {column_index + 1}"


def get_default_feature_name(libsvm_index: int) -> str:
    """Name a feature by its index in LIBSVM's format. Models store these names, so they are not translated."""
    return f"feature {libsvm_index}"


def make_column_names(header: Sequence[str]) -> tuple[str, ...]:
    """Return a unique, non-empty name for each cell of `header`."""
    names: dict[str, None] = {}
    for column_index, cell in enumerate(header):
        name = normalize_text(cell) or get_default_column_name(column_index)
        while name in names:
            name += f" ({column_index + 1})"
        names[name] = None
    return tuple(names)


def get_name_key(name: str) -> str:
    """Return a key that ignores letter case, and treats an underscore as a space."""
    return unicodedata.normalize("NFKC", name).casefold().replace("_", " ")


def format_column_reference(column_index: int) -> str:
    """Refer to a column as "#N", which `find_column` never takes for a name."""
    return f"#{column_index + 1}"


def find_column(names: Sequence[str], reference: str) -> int:
    """Return the index of the column that an option refers to, or raise DataError.

    "#N" is the Nth column. Otherwise a name takes priority over a bare number.
    """
    reference = normalize_text(reference)
    folded_names = [name.casefold() for name in names]
    number_match = re.fullmatch(r"(#|column )?(\d{1,9})", reference)
    if reference.casefold() in folded_names and not (number_match and number_match[1] == "#"):
        return names.index(reference) if reference in names else folded_names.index(reference.casefold())
    if number_match and 1 <= int(number_match[2]) <= len(names):
        return int(number_match[2]) - 1
    template = tr("There is no column “{name}”: give a number from 1 to {count} or one of {names}.")
    raise DataError(
        template.format(name=truncate_text(reference), count=len(names), names=truncate_text(", ".join(names)))
    )


def is_id_name(name: str) -> bool:
    """Return whether `name` is that of an identifier or a row index, such as order_id or rownames."""
    return bool(_ID_NAME.fullmatch(name))


def is_counter_name(name: str) -> bool:
    """Return whether `name` may be that of a row counter, such as the X that R gives to an unnamed index."""
    return bool(_COUNTER_NAME.fullmatch(name))


def is_subject_name(name: str) -> bool:
    """Return whether `name` is that of a subject who may have several rows, such as patient or user_id."""
    return bool(_SUBJECT_NAME.fullmatch(name))


def is_target_name(name: str) -> bool:
    """Return whether `name` is common for a regression's target, such as sale_price."""
    return bool(_TARGET_NAME.fullmatch(name))


def is_date_name(name: str) -> bool:
    """Return whether `name` is a conventional name of a date or time column."""
    return bool(_DATE_NAME.fullmatch(name))


def is_year_name(name: str) -> bool:
    """Return whether `name` is a conventional name of a year column."""
    return bool(_YEAR_NAME.fullmatch(name))
