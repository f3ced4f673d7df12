"""The texts in which a file states the result of a chess position or game."""

import numpy as np

from ..common import BoolArray, IntArray
from ..endgames import DEPTH_CLASSES
from .raw_table import CategoricalColumn, RawTable

_RESULT_NAMES = (*DEPTH_CLASSES, "win", "1-0", "0-1")
#: Result codes are indices in DEPTH_CLASSES, or one of these. LOSS, for the side with the piece, is never the true
#: result.
WIN = len(DEPTH_CLASSES)
LOSS = WIN + 1
UNKNOWN = -1
_DRAW_SPELLINGS = dict.fromkeys(("1/2-1/2", "½-½", "0.5-0.5", "1/2"), "draw")


def parse_results(labels: CategoricalColumn, black_has_piece: BoolArray | bool = False) -> IntArray:
    """Return each row's result code, for the side with the piece."""
    names = ["-".join(text.lower().replace("–", " ").replace("-", " ").split()) for text in labels.categories]
    codes = labels.rename_categories([_DRAW_SPELLINGS.get(name, name) for name in names]).match_names(_RESULT_NAMES)
    black_won = codes == _RESULT_NAMES.index("0-1")
    return np.where(codes > WIN, np.where(black_won == black_has_piece, WIN, LOSS), codes)


def has_results(table: RawTable, column_index: int) -> bool:
    """Return whether most of a column's non-empty cells name a result."""
    if not table.has_text_cells[column_index]:
        return False
    column = table.get_categories(column_index)
    return bool(2 * (parse_results(column) != UNKNOWN).sum() > column.get_mask().sum())
