"""Tables of several runs: the history and the comparison."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..common import Percentage, tr
from ..storage import HistoryEntry, UnreadableEntry
from ..svm import get_kernel
from ..training import Run, get_hyperparameters, get_preset_title
from .active_learning import format_check_accuracy
from .formatting import format_parameter_value
from .summary import build_model_table, build_scores_table, build_settings_table, describe_evaluation_rows
from .tables import CellValue, Table, TableRow

#: A history cell's displayed value and its sort key. Cells whose key is None sort last in both directions.
SortableCell = tuple[CellValue, tuple[str, float] | None]
#: The index of the history's optional metric column.
EXTRA_METRIC_COLUMN = 3
#: The optional metrics for which a lower value is better.
LOWER_IS_BETTER = ("eer", "log_loss", "mae", "support_vectors", "seconds")


def build_comparison_table(runs: Sequence[Run]) -> Table:
    """Return a table with a column per run. Settings that are equal in all runs are omitted."""
    any_tested_on_all_samples = any(run.is_tested_on_all_samples for run in runs)
    columns = []
    setting_names: set[str] = set()
    for run in runs:
        scores = build_scores_table(run, run.test_evaluation)
        settings = build_settings_table(run)
        model = build_model_table(run, compact=True)
        column: dict[str, CellValue] = {tr("Data"): run.dataset.name}
        if any_tested_on_all_samples:
            column[tr("Scores")] = describe_evaluation_rows(run, run.test_evaluation)
        column |= {str(name): value for table in (scores, settings, model) for name, value in table}
        columns.append(column)
        setting_names |= {str(name) for name, _ in settings} - {str(name) for name, _ in model}
    rows: list[TableRow] = []
    for name in dict.fromkeys(name for column in columns for name in column):
        values = [column.get(name) for column in columns]
        if name not in setting_names or len(set(values)) > 1:
            rows.append((name, *values))
    return Table.from_rows(tr("Comparison"), ("", *format_numbered_names(runs)), rows)


def format_numbered_names(runs: Sequence[Run]) -> list[str]:
    """Return the runs' names with a number in front, since names need not be unique."""
    return [f"{number}. {get_preset_title(run.name)}" for number, run in enumerate(runs, 1)]


def get_extra_metric_labels() -> dict[str, str]:
    """Return the label of each optional history metric, by its key in `compute_extra_metric`."""
    return {
        "balanced_accuracy": tr("Balanced accuracy"),
        "f1": "F1",
        "auc": "AUC",
        "average_precision": tr("Average precision"),
        "eer": "EER",
        "log_loss": tr("Log loss"),
        "mae": "MAE",
        "r2": "R²",
        "support_vectors": tr("Support vectors"),
        "train_rows": tr("Training rows"),
        "features": tr("Features"),
        "seconds": tr("Seconds"),
    }


def compute_extra_metric(run: Run, key: str) -> float | None:
    """Return the metric `key`, one of `get_extra_metric_labels`, or None if the run does not have it."""
    values: dict[str, float | None] = {
        "support_vectors": run.support_count,
        "seconds": round(run.elapsed_seconds, 1),
        "train_rows": len(run.split.train_indices),
        "features": run.model.feature_count,
    }
    # Probabilities can take seconds to compute, and only the log loss needs them.
    if key == "log_loss":
        metrics = run.compute_metrics(run.test_evaluation)
    else:
        metrics = run.test_evaluation.compute_metrics(run.baseline_labels)
    values |= {metric.key: metric.value for metric in metrics if metric.key}
    return values.get(key)


def build_history_table(
    entries: Sequence[HistoryEntry | UnreadableEntry],
    sort_order: tuple[int, bool] | None = None,
    extra_column: tuple[str, Mapping[Path, float | None]] | None = None,
) -> tuple[Table, list[HistoryEntry | UnreadableEntry]]:
    """Return the history table, and `entries` in the order of its rows.

    `sort_order` is (column index, descending). `extra_column` is an optional metric's label and its value by run file.
    """
    hyperparameters = [
        hyperparameter
        for hyperparameter in get_hyperparameters()
        if any(isinstance(entry, HistoryEntry) and hyperparameter.name in entry.coordinates for entry in entries)
    ]
    column_names = [tr("Name"), tr("Test"), tr("CV"), tr("Kernel")]
    column_names += [*(hyperparameter.symbol for hyperparameter in hyperparameters), tr("Date")]
    extra_label, extra_values = extra_column or ("", {})
    if extra_column:
        column_names.insert(EXTRA_METRIC_COLUMN, extra_label)

    def build_cells(entry: HistoryEntry | UnreadableEntry) -> list[SortableCell]:
        if isinstance(entry, UnreadableEntry):
            empty_cells = [_make_value_cell(None)] * (len(column_names) - 2)
            return [_make_value_cell(entry.path.name), (tr("cannot be opened"), None), *empty_cells]
        cells = [
            _make_value_cell(get_preset_title(entry.name)),
            _make_check_cell(entry)
            if entry.verified_row_count
            else _make_score_cell(entry.metric_key, entry.test_score),
            _make_score_cell(entry.metric_key, entry.cv_score),
            _make_value_cell(get_kernel(entry.kernel_name).translated_name),
        ]
        if extra_column:
            cells.insert(EXTRA_METRIC_COLUMN, _make_value_cell(extra_values.get(entry.path)))
        for hyperparameter in hyperparameters:
            coordinate = entry.coordinates.get(hyperparameter.name)
            if coordinate is None:
                cells.append(_make_value_cell(None))
            else:
                cells.append((format_parameter_value(hyperparameter, coordinate), ("", coordinate)))
        cells.append((f"{entry.created_at.astimezone():%Y-%m-%d %H:%M}", ("", entry.created_at.timestamp())))
        return cells

    cell_rows = [build_cells(entry) for entry in entries]
    row_indices = list(range(len(entries)))
    if sort_order and sort_order[0] < len(column_names):
        column_index, descending = sort_order
        column = [cells[column_index] for cells in cell_rows]
        sort_keys = {index: key for index, (_, key) in enumerate(column) if key}
        indices_without_key = [index for index in row_indices if index not in sort_keys]
        row_indices = sorted(sort_keys, key=sort_keys.__getitem__, reverse=descending) + indices_without_key
    rows: list[TableRow] = [[value for value, _ in cell_rows[index]] for index in row_indices]
    return Table.from_rows(tr("Runs"), column_names, rows), [entries[index] for index in row_indices]


def _make_value_cell(value: CellValue) -> SortableCell:
    if isinstance(value, str):
        return value, (value.casefold(), 0)
    return value, None if value is None or math.isnan(value) else ("", value)


def _make_check_cell(entry: HistoryEntry) -> SortableCell:
    """The accuracy on all rows is not a test score, so it sorts in a separate group."""
    score = entry.test_score or 0
    return tr("checked: {figure}").format(figure=format_check_accuracy(score)), ("checked", score)


def _make_score_cell(metric_key: str, score: float | None) -> SortableCell:
    """Each metric sorts in its own group, with accuracy highest. A smaller RMSE sorts higher."""
    if score is None or math.isnan(score):
        return None, None
    if metric_key == "accuracy":
        return Percentage(score), ("~", score)
    if metric_key == "outlier_share":
        return tr("{share:.1%} outliers").format(share=score), ("", score)
    return f"{metric_key.upper()} {score:.4g}", (metric_key, -score if metric_key == "rmse" else score)
