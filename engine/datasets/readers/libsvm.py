"""LIBSVM's format: a label, then index:value for each feature that is not zero."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...common import Array, DataError, FloatArray, IntArray, Matrix, tr
from ..cells import parse_number, truncate_text
from ..encoders import PrecomputedKernelEncoder
from ..limits import MAX_SPARSE_FEATURES, check_sparse
from ..raw_table import RawTable, TableMetadata, parse_cells
from ..sparse import to_sparse_rows
from .base import FileContent, TextReader
from .files import DecodedText

_PAIR_DTYPE = np.dtype([("index", np.int64), ("value", np.float64)])
#: Any label, then at least one pair. A decimal comma matches, so that it is reported and not taken for a delimiter.
_LINE_START = re.compile(r"(([^ :,;|]+|[\d,.]+) )?(\w+:[^ ,;|]*|\w+:[-\d,]+( \w+:[^ ;|]*)+)( \w+:[^ ;|]*)*")
_BATCH_TOKEN_COUNT = 20_000


@dataclass
class _Batch:
    """The line number, label and number of pairs of some rows, and all their index:value tokens."""

    lines: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    pair_counts: list[int] = field(default_factory=list)
    tokens: list[str] = field(default_factory=list)


class LibsvmReader(TextReader):
    """Reads LIBSVM's sparse text format."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        """Return whether most lines start as this format does. A table's "May 12:30,5" does not."""
        token_rows = (line[:500].partition("#")[0].split() for line in content.text.get_head())
        starts = [" ".join(tokens[:3]) for tokens in token_rows if len(tokens) > 1 or ":" in "".join(tokens)]
        return 2 * sum(bool(_LINE_START.fullmatch(start)) for start in starts) > len(starts)

    def parse_table(self) -> RawTable:
        text = self.content.text
        schema = self.content.schema
        check_sparse(text.count_lines(), 0, text.data.count(b":"))
        index_batches: list[IntArray] = []
        value_batches: list[FloatArray] = []
        line_batches = []
        pair_counts = [0]
        labels: list[str] = []
        for batch in _iter_batches(text):
            tokens = batch.tokens
            if schema and isinstance(schema.encoder, PrecomputedKernelEncoder):
                # A test row has no serial number in the kernel matrix, and LIBSVM accepts anything at index 0.
                tokens = ["0:0" if token[:2] == "0:" and parse_number(token[2:]) is None else token for token in tokens]
            pairs = _parse_and_validate_pairs(tokens, np.repeat(batch.lines, batch.pair_counts))
            index_batches.append(pairs["index"].astype(np.int32))
            value_batches.append(pairs["value"].copy())
            line_batches.append(np.array(batch.lines))
            pair_counts += batch.pair_counts
            labels += map(sys.intern, batch.labels)
            check_sparse(len(labels), 0, 0)
        lines = np.hstack(line_batches)
        _check_labels(labels, lines)
        matrix, first_index = _join_batches(index_batches, value_batches, pair_counts)
        index_by_text: dict[str, int] = {}
        cells, is_text = parse_cells(labels, index_by_text)
        template = tr("The file is in LIBSVM's format, with indices from {first} to {last}.")
        notes = [template.format(first=first_index, last=first_index + matrix.shape[1] - 1)]
        if "qid:" in text.get_head()[0]:
            notes.append(tr("The query numbers (qid) are skipped."))
        return RawTable(
            # Models store the label's name, so it is not translated.
            metadata=TableMetadata(("label",), label_indices=(0,), first_index=first_index),
            cells=cells[:, None],
            is_text=is_text[:, None],
            texts=list(index_by_text),
            lines=lines,
            read_source_texts=lambda _: labels,
            notes=tuple(notes),
            matrix=matrix,
        )


def _join_batches(
    index_batches: list[IntArray], value_batches: list[FloatArray], pair_counts: list[int]
) -> tuple[Matrix, int]:
    """Return the SparseRows and the index of their first column. The batch lists are emptied, to save memory."""
    indices = np.hstack(index_batches)
    index_batches.clear()
    values = np.hstack(value_batches)
    value_batches.clear()
    first_index = int(indices.min(initial=1))
    shape = len(pair_counts) - 1, int(indices.max(initial=0)) + 1 - first_index
    indices -= first_index
    return to_sparse_rows((values, indices, np.cumsum(pair_counts, dtype=np.int32)), shape, copy=False), first_index


def _iter_batches(text: DecodedText) -> Iterator[_Batch]:
    batch = _Batch()
    for line, content in enumerate(text.iter_lines(), 1):
        tokens = content.partition("#")[0].split()
        if not tokens:
            continue
        batch.lines.append(line)
        batch.labels.append("" if ":" in tokens[0] else tokens.pop(0))
        if tokens and tokens[0].startswith("qid:"):
            del tokens[0]
        batch.pair_counts.append(len(tokens))
        batch.tokens += tokens
        if len(batch.tokens) + len(batch.lines) > _BATCH_TOKEN_COUNT:
            yield batch
            batch = _Batch()
    if batch.lines:
        yield batch


def _parse_pairs(tokens: list[str]) -> Array | None:
    if not tokens:
        return np.empty(0, _PAIR_DTYPE)
    try:
        return np.loadtxt(tokens, _PAIR_DTYPE, comments=None, delimiter=":", ndmin=1)
    except ValueError:
        return None


def _parse_and_validate_pairs(tokens: list[str], lines: Array) -> Array:
    """Return an array of _PAIR_DTYPE, or raise DataError. `lines` holds each token's line number."""

    def make_error(token_index: int | np.intp, template: str) -> DataError:
        text = truncate_text(tokens[token_index])
        return DataError(template.format(line=lines[token_index], text=text, limit=MAX_SPARSE_FEATURES))

    pairs = _parse_pairs(tokens)
    if pairs is None:
        invalid_index = next(index for index, token in enumerate(tokens) if _parse_pairs([token]) is None)
        raise make_error(invalid_index, tr("Line {line}: “{text}” is not an index and a number, such as 3:0.5."))
    indices = pairs["index"]
    if (is_invalid := (indices < 0) | (indices > MAX_SPARSE_FEATURES)).any():
        raise make_error(is_invalid.argmax(), tr("Line {line}: the index of “{text}” is not between 0 and {limit:,}."))
    if (is_invalid := ~np.isfinite(pairs["value"])).any():
        raise make_error(is_invalid.argmax(), tr("Line {line}: the value of “{text}” is not a finite number."))
    keys = lines * (MAX_SPARSE_FEATURES + 1) + indices
    order = np.argsort(keys, kind="stable")
    if (is_invalid := np.diff(keys[order]) == 0).any():
        raise make_error(order[is_invalid.argmax() + 1], tr("Line {line}: the index of “{text}” comes twice."))
    return pairs


def _check_labels(labels: list[str], lines: IntArray) -> None:
    """Raise DataError unless every row has one label or, as in a file to predict, no row has any."""
    distinct_labels = dict.fromkeys(labels)
    for label in distinct_labels:
        if "," in label or (not label and len(distinct_labels) > 1):
            raise DataError(tr("Line {line} must start with one label.").format(line=lines[labels.index(label)]))
