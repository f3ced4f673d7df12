"""Human-readable output of the command: progress, messages and result tables."""

import sys
import time
from collections.abc import Iterable

from ..common import Message, render_message
from ..inspection import group_errors
from ..reporting import (
    Table,
    align_columns,
    build_class_metrics_table,
    build_confusion_matrix_table,
    build_error_causes_table,
    build_kernels_table,
    build_model_table,
    build_reproduction_command,
    build_sampling_rounds_table,
    build_scores_table,
    build_worst_errors_table,
    collect_run_hints,
    escape_control_characters,
    format_cell,
    format_option_as_flag,
)
from ..svm import ClassificationEvaluation, OutlierEvaluation
from ..training import LabelPredictions, Phase, Progress, Run

_MAX_PRINTED_OUTLIERS = 10
_MAX_CONFUSION_MATRIX_CLASSES = 6
_LOG_INTERVAL_SECONDS = 30


def show_progress(events: Iterable[Progress | Run]) -> Run:
    """Consume `events`, reporting progress on standard error, and return the run that they end with.

    A terminal gets a progress bar. Any other stream gets a line for each phase, repeated at `_LOG_INTERVAL_SECONDS`.
    """
    progress_bar = None
    if sys.stderr.isatty():
        from tqdm import tqdm

        progress_bar = tqdm(total=1.0, bar_format="{percentage:3.0f}% |{bar:24}| {desc}", leave=False)
    logged_phase = None
    next_log_time = 0.0
    has_printed_hint = False
    try:
        for event in events:
            if isinstance(event, Run):
                run = event
                continue
            if progress_bar is not None:
                progress_bar.n = event.fraction
                progress_bar.set_description_str(_format_progress(event))
            elif event.phase != logged_phase or time.monotonic() > next_log_time:
                logged_phase = event.phase
                next_log_time = time.monotonic() + _LOG_INTERVAL_SECONDS
                print_messages([_format_progress(event)])
            if not has_printed_hint and (hint := event.get_hint()):
                has_printed_hint = True
                if progress_bar is not None:
                    progress_bar.clear()
                print_messages([hint])
    finally:
        if progress_bar is not None:
            progress_bar.close()
    return run


def _format_progress(event: Progress) -> str:
    if event.phase is Phase.ACTIVE_LEARNING and event.rounds:
        return f"{event.format_status()}: {event.rounds[-1].rows:,} rows so far; errors: {event.rounds[-1].errors:,}"
    return event.format_status()


def print_messages(messages: Iterable[Message]) -> None:
    """Print `messages` on standard error, with options as flags and control characters escaped."""
    for message in messages:
        print(escape_control_characters(render_message(message, format_option_as_flag)), file=sys.stderr, flush=True)


def format_run(run: Run) -> str:
    """Return the summary that `train` and `show` print: result tables, hints and the reproduction command."""
    tables = [build_scores_table(run, run.test_evaluation), build_model_table(run)]
    sections = [run.name, *(f"{table.title}\n{format_table(table, include_header=False)}" for table in tables)]
    if run.sampling_history:
        sections.append(format_table(build_sampling_rounds_table(run.sampling_history.rounds)))
    if run.search_results.other_kernel_results:
        sections.append(format_table(build_kernels_table(run.search_results)))
    evaluation = run.test_evaluation
    if isinstance(evaluation, ClassificationEvaluation):
        sections.append(format_table(build_class_metrics_table(evaluation)))
        if len(evaluation.classes) <= _MAX_CONFUSION_MATRIX_CLASSES:
            sections.append(format_table(build_confusion_matrix_table(evaluation)))
    elif isinstance(evaluation, OutlierEvaluation) and evaluation.outlier_count:
        outliers = build_worst_errors_table(run, _MAX_PRINTED_OUTLIERS, include_values=False)
        sections.append(f"The most outlying rows\n{format_table(outliers)}")
    if groups := group_errors(run.dataset, evaluation):
        causes = build_error_causes_table(groups)
        sections.append(f"{causes.title}\n{format_table(causes)}")
    sections += [render_message(hint, format_option_as_flag) for hint in collect_run_hints(run)]
    if command := build_reproduction_command(run):
        sections.append(f"To repeat: {command}")
    return "\n\n".join(sections)


def format_prediction_score(predictions: LabelPredictions, is_regression: bool) -> str:
    """Format the accuracy or the regression metrics of `predictions.labeled_pairs`, which must not be empty."""
    row_count = len(predictions.labeled_pairs)
    if is_regression:
        return f"{predictions.evaluate_regression().format_summary()} ({row_count:,} rows)"
    correct_count = predictions.correct_count
    return f"Accuracy {correct_count / row_count:.4%} ({correct_count:,} of {row_count:,})"


def format_table(table: Table, include_header: bool = True) -> str:
    """Return `table` as text with aligned columns."""
    rows = [
        *([table.column_names] if include_header else []),
        *([format_cell(value) for value in row] for row in table),
    ]
    return align_columns(rows)
