"""Size limits. A value takes 8 bytes, or 12 in sparse rows, so each limit is checked before it is stored."""

from ..common import DataError, tr

#: Of a file, and of what it unpacks to.
MAX_BYTES = 1_000_000_000
MAX_LINE_LENGTH = 5_000_000
MAX_ROWS = 5_000_000
#: A categorical column counts once for each of its categories.
MAX_FEATURES = 100_000
MAX_SPARSE_FEATURES = 5_000_000
#: Rows × features or, of sparse rows, the values that are present.
MAX_VALUES = 100_000_000
#: Rows stay sparse if they have at least this many features, and at most this fraction of nonzero values.
MIN_SPARSE_FEATURES = 100
MAX_SPARSE_DENSITY = 0.1
MAX_CLASSES = 200
#: Of one column.
MAX_CATEGORIES = 1_000
#: Beyond this, the sums of squares in scaling and in the kernels could overflow.
MAX_MAGNITUDE = 1e100


def check_bytes(size: int) -> None:
    """Raise DataError if `size` bytes exceed MAX_BYTES."""
    if size > MAX_BYTES:
        message = tr("The file holds {size:,} bytes of data, and the limit is {limit:,}.")
        raise DataError(message.format(size=size, limit=MAX_BYTES))


def check_sparse(rows: int, features: int, values: int) -> None:
    """Raise DataError if a sparse matrix of this shape, with `values` nonzero entries, exceeds a limit."""
    _check_dimensions(rows, features, MAX_SPARSE_FEATURES)
    if values > MAX_VALUES:
        raise DataError(
            tr("The data has {count:,} values, and the limit is {limit:,}.").format(count=values, limit=MAX_VALUES)
        )


def _check_dimensions(rows: int, features: int, max_features: int) -> None:
    if rows > MAX_ROWS:
        raise DataError(tr("The data has more than {limit:,} rows, which is the limit.").format(limit=MAX_ROWS))
    if features > max_features:
        message = tr("The data has {features:,} features, and the limit is {limit:,}.")
        raise DataError(message.format(features=features, limit=max_features))


def check_shape(rows: int, features: int) -> None:
    """Raise DataError if a dense matrix of this shape exceeds a limit."""
    _check_dimensions(rows, features, MAX_FEATURES)
    if rows * features > MAX_VALUES:
        message = tr("{rows:,} rows of {features:,} features are more than the limit of {limit:,} values.")
        raise DataError(message.format(rows=rows, features=features, limit=MAX_VALUES))
