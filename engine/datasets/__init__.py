"""Datasets from a solved endgame, a file or memory, and new rows aligned with what a model was trained on.

Data goes one way: `readers` return a RawTable with what its format declares, `inference` summarizes each column once
and derives the layout, and `building` converts the columns to a Dataset. `alignment` applies a stored layout.
"""

from typing import TYPE_CHECKING

import lazy_loader

from .base_encoder import FeatureEncoder, format_literal_block
from .cells import MISSING_MARKERS, format_canonical_number, parse_number
from .chess.encoder import ENDGAME_TRAIN_SIZE, ChessEncoder
from .column_names import format_column_reference
from .dataset import ColumnLayout, Dataset, DatasetSchema, Label
from .encoders import Column, PrecomputedKernelEncoder, SparseEncoder, TableEncoder
from .limits import MAX_VALUES
from .options import LEGACY_ENCODINGS, PREDICTING_OPTIONS, READING_OPTIONS, DatasetRequirements, ReadOptions
from .preview_types import ColumnPreview, ColumnRole, Preview

if TYPE_CHECKING:
    from .alignment import AlignedRows
    from .chess.builtin import format_endgame_table
    from .chess.position_lists import PositionList, is_position_list, read_positions
    from .in_memory import align_rows_from_memory, append_test_data, build_dataset_from_memory, with_subjects
    from .loading import drop_columns, load_dataset, parse_rows, read_rows
    from .preview import preview_file
    from .raw_table import Record
    from .readers.base import FileContent
    from .readers.delimited import DelimitedReader
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "alignment": ["AlignedRows"],
            "chess.builtin": ["format_endgame_table"],
            "chess.position_lists": ["PositionList", "is_position_list", "read_positions"],
            "in_memory": ["align_rows_from_memory", "append_test_data", "build_dataset_from_memory", "with_subjects"],
            "loading": ["drop_columns", "load_dataset", "parse_rows", "read_rows"],
            "preview": ["preview_file"],
            "raw_table": ["Record"],
            "readers.base": ["FileContent"],
            "readers.delimited": ["DelimitedReader"],
        },
    )

__all__ = [
    "ENDGAME_TRAIN_SIZE",
    "LEGACY_ENCODINGS",
    "MAX_VALUES",
    "MISSING_MARKERS",
    "PREDICTING_OPTIONS",
    "READING_OPTIONS",
    "AlignedRows",
    "ChessEncoder",
    "Column",
    "ColumnLayout",
    "ColumnPreview",
    "ColumnRole",
    "Dataset",
    "DatasetRequirements",
    "DatasetSchema",
    "DelimitedReader",
    "FeatureEncoder",
    "FileContent",
    "Label",
    "PositionList",
    "PrecomputedKernelEncoder",
    "Preview",
    "ReadOptions",
    "Record",
    "SparseEncoder",
    "TableEncoder",
    "align_rows_from_memory",
    "append_test_data",
    "build_dataset_from_memory",
    "drop_columns",
    "format_canonical_number",
    "format_column_reference",
    "format_endgame_table",
    "format_literal_block",
    "is_position_list",
    "load_dataset",
    "parse_number",
    "parse_rows",
    "preview_file",
    "read_positions",
    "read_rows",
    "with_subjects",
]
