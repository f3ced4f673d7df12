"""The contents of a run's report, and its output as one self-contained HTML page or as a PDF.

A report is shared with others, so it names no directory and, unless requested, shows no value of a row.
"""

import base64
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ..common import check_writable, render_message, tr, write_file
from ..inspection import (
    analyze_duality,
    compute_curve_within_budget,
    compute_linear_weights,
    compute_permutation_importance,
    compute_training_score,
    get_curve_coordinates,
    group_errors,
)
from ..reporting import (
    Table,
    build_class_metrics_table,
    build_comparison_table,
    build_error_causes_table,
    build_kernels_table,
    build_model_table,
    build_objectives_table,
    build_reproduction_command,
    build_scores_table,
    build_settings_table,
    build_worst_errors_table,
    collect_run_hints,
    compute_duality_metrics,
    compute_key_metrics,
    describe_duality_gap,
    describe_evaluation_rows,
    describe_importance_method,
    describe_method,
    describe_sampling_outcome,
    describe_sampling_parameters,
    format_cell,
    format_check_scope,
    format_numbered_names,
    format_option_as_control,
    format_subproblem_names,
    get_attribution,
    get_class_display_names,
    with_class_display_names,
)
from ..reporting.plots import (
    FULL_ROC_LIMITS,
    CalibrationPlot,
    ConfusionMatrixPlot,
    DecisionHistogramPlot,
    DualityPlot,
    HeatmapPlot,
    ImportancePlot,
    OutliersPlot,
    PrecisionRecallPlot,
    RegressionErrorPlot,
    RocComparisonPlot,
    RocPlot,
    SamplingHistoryPlot,
    ScoreCurvePlot,
    WeightsPlot,
    compute_roc_zoom_limits,
    find_lowest_auc_class,
    render_plot,
)
from ..svm import ClassificationEvaluation, OutlierEvaluation, PrecomputedKernel, RegressionEvaluation
from ..training import Run, complete_run, get_preset_title
from .pdf import render_pdf
from .readme import build_readme
from .report_model import (
    PAGE_WIDTH_INCHES,
    CaptionedDiagram,
    ColumnsBlock,
    DiagramsBlock,
    FigureBlock,
    MetricsBlock,
    Paragraph,
    Report,
    ReportBlock,
    ReportOptions,
    ReportSection,
    TableBlock,
)

_TEMPLATE_DIRECTORY = Path(__file__).parents[2] / "resources" / "templates"
_MAX_WORST_ROWS = 12
_MAX_BARS = 15
#: Up to this many classes, the confusion matrix and the per-class metrics are side by side.
_MAX_COMPACT_CLASSES = 6
_RUNS_PER_TABLE = 4
#: A score curve that is not cached is omitted if its estimated computation time exceeds its budget.
_FIRST_CURVE_BUDGET_SECONDS = 12.0
_OTHER_CURVE_BUDGET_SECONDS = 0.3

BlockIterator = Iterator[ReportBlock]


def build_report(run: Run, options: ReportOptions, with_rows: bool) -> Report:
    """Return the contents of the report on `run`, omitting empty sections.

    A table's values appear only if `with_rows` is true. This can take seconds: it completes the pruned candidates'
    folds, and computes score curves and feature importance.
    """
    run = complete_run(run)
    encoder = run.dataset.encoder
    with_rows = with_rows or not encoder.is_private
    blocks_by_title = [
        (tr("Comments"), [Paragraph(options.comments)] if options.comments.strip() else []),
        (tr("Results"), _iter_results_blocks(run)),
        (tr("Method"), _iter_method_blocks(run, with_rows)),
        (tr("Runs compared"), _iter_comparison_blocks([run, *options.compare])),
        (tr("Active learning"), _iter_active_learning_blocks(run)),
        (tr("Grid search"), _iter_search_blocks(run)),
        (tr("Under- and overfitting"), _iter_score_curve_blocks(run)),
        *_build_evaluation_sections(run),
        (tr("Feature importance"), _iter_importance_blocks(run, with_rows)),
        (tr("Support vectors"), _iter_duality_blocks(run)),
        (tr("Errors by cause"), _iter_error_cause_blocks(run)),
        _build_worst_errors_section(run, with_rows),
        (tr("To repeat this run"), _iter_command_blocks(run)),
    ]
    sections = [ReportSection(title, list(blocks)) for title, blocks in blocks_by_title]
    sections = [section for section in sections if section.blocks]
    footer = [" · ".join(f"{name} {version}" for name, version in run.versions.items())]
    if encoder.get_example():
        appendix_blocks = list(_iter_appendix_blocks(run))
        sections.append(ReportSection(tr("Appendix: the model's input"), appendix_blocks, is_collapsed=True))
        footer.append(get_attribution())
    run_title = get_preset_title(run.name)
    title = options.title.strip() or run_title
    subtitle_parts = [encoder.get_title() or run.dataset.name, str(run.created_at.date()), "Endgame SVM"]
    if title != run_title:
        subtitle_parts.insert(0, run_title)
    return Report(
        title=title,
        author=options.author.strip(),
        subtitle=" · ".join(subtitle_parts),
        language=tr("en"),
        sections=sections,
        footer=footer,
    )


def _make_columns(*blocks: TableBlock | FigureBlock) -> ColumnsBlock:
    return ColumnsBlock(blocks)


def _iter_results_blocks(run: Run) -> BlockIterator:
    evaluation = with_class_display_names(run.test_evaluation, run.model.schema)
    yield Paragraph(describe_evaluation_rows(run, evaluation), "quiet")
    yield MetricsBlock(compute_key_metrics(run, evaluation))
    yield from (Paragraph(render_message(hint, format_option_as_control), "hint") for hint in collect_run_hints(run))
    yield _make_columns(
        TableBlock(build_scores_table(run, run.test_evaluation), has_header=False),
        TableBlock(build_model_table(run, compact=True), has_header=False),
    )


def _iter_method_blocks(run: Run, with_rows: bool) -> BlockIterator:
    dataset = run.dataset
    yield Paragraph(describe_method(run))
    tables = [TableBlock(build_settings_table(run), has_header=False)]
    if dataset.count_classes():
        tables.append(TableBlock(_build_class_counts_table(run)))
    yield ColumnsBlock(tables)
    for note in run.notes:
        # A note from reading the data may disclose cell values, which it puts in quotation marks.
        if with_rows or note not in dataset.notes or "“" not in render_message(note, lambda _: ""):
            yield Paragraph(render_message(note, format_option_as_control), "quiet")


def _build_class_counts_table(run: Run) -> Table:
    class_names = get_class_display_names(run.dataset.schema)
    labels = run.dataset.labels
    train_counts = np.bincount(labels[run.split.train_indices], minlength=len(class_names)).tolist()
    test_counts = np.bincount(labels[run.split.test_indices], minlength=len(class_names)).tolist()
    test_column_name = tr("Rows checked") if run.is_tested_on_all_samples else tr("Test rows")
    rows = list(zip(class_names, train_counts, test_counts, strict=True))
    return Table.from_rows(tr("Data"), (tr("Class"), tr("Training rows"), test_column_name), rows)


def _iter_comparison_blocks(runs: list[Run]) -> BlockIterator:
    if len(runs) < 2:
        return
    table = build_comparison_table(runs)
    # Column 0 names the rows, and is repeated in each table.
    for start in range(1, len(runs) + 1, _RUNS_PER_TABLE):
        columns = slice(start, start + _RUNS_PER_TABLE)
        rows = [[row[0], *row[columns]] for row in table]
        yield _make_columns(TableBlock(Table.from_rows("", ["", *table.column_names[columns]], rows)))
    curves = [
        (name, run.test_evaluation.roc_curve)
        for name, run in zip(format_numbered_names(runs), runs, strict=True)
        if run.test_evaluation.roc_curve
    ]
    if len(curves) > 1:
        limits = compute_roc_zoom_limits([curve for _, curve in curves])
        yield _make_columns(FigureBlock(RocComparisonPlot(curves, limits), "ROC", height_inches=3.8))


def _iter_active_learning_blocks(run: Run) -> BlockIterator:
    if run.sampling_history:
        yield _make_columns(FigureBlock(SamplingHistoryPlot.from_run(run), tr("Active learning"), height_inches=3.2))
        yield Paragraph(describe_sampling_outcome(run.sampling_history.rounds))
        yield Paragraph(describe_sampling_parameters(run), "quiet")


def _iter_search_blocks(run: Run) -> BlockIterator:
    compares_kernels = bool(run.search_results.other_kernel_results)
    plot = HeatmapPlot(run.search_results, run.parameters, shows_scores=not compares_kernels)
    if compares_kernels:
        height_inches = 5.6
    elif len(plot.panels[0].hyperparameters) > 1:
        height_inches = 3.9
    else:
        height_inches = 2.8
    yield _make_columns(FigureBlock(plot, tr("Grid search"), height_inches))
    if compares_kernels:
        yield _make_columns(TableBlock(build_kernels_table(run.search_results)))


def _iter_score_curve_blocks(run: Run) -> BlockIterator:
    scorer = run.model.task.scorer
    axes = get_curve_coordinates(run)
    if not axes:
        return
    template = tr("The model's {measure} is {training} on its own training rows, and {validation} in cross-validation.")
    text = template.format(
        measure=tr(scorer.display_name),
        training=scorer.format_score(compute_training_score(run)),
        validation=scorer.format_score(run.search_results.candidate_scorer.compute_score(run.candidate)),
    )
    if run.model.threshold:
        text += " " + tr("These scores and curves ignore the custom decision threshold.")
    yield Paragraph(text)
    figures = []
    for index, axis in enumerate(axes):
        budget_seconds = _FIRST_CURVE_BUDGET_SECONDS if index == 0 else _OTHER_CURVE_BUDGET_SECONDS
        if curve := compute_curve_within_budget(run, axis, budget_seconds):
            plot = ScoreCurvePlot(curve, scorer, run.parameters)
            figures.append(FigureBlock(plot, tr("Under- and overfitting"), height_inches=2.4))
    if len(figures) % 2:
        yield _make_columns(figures.pop(0))
    yield from map(ColumnsBlock, batched(figures, 2, strict=True))


def _build_evaluation_sections(run: Run) -> list[tuple[str, list[ReportBlock]]]:
    """Return the title and the blocks of each section that is specific to the run's task."""
    evaluation = with_class_display_names(run.test_evaluation, run.model.schema)
    if isinstance(evaluation, RegressionEvaluation):
        plot = RegressionErrorPlot(evaluation, run.epsilon or 0, run.model.schema.label_name)
        columns = _make_columns(
            FigureBlock(plot, tr("Predicted against true"), height_inches=3.8),
            FigureBlock(replace(plot, shows_residuals=True), tr("Residuals"), height_inches=3.8),
        )
        return [(tr("Residuals"), [columns])]
    if isinstance(evaluation, ClassificationEvaluation):
        return [
            (tr("Confusion matrix"), _build_confusion_matrix_blocks(evaluation)),
            (tr("ROC and other curves"), _build_classification_curve_blocks(run, evaluation)),
        ]
    return [(tr("Outliers"), [_make_columns(FigureBlock(OutliersPlot(evaluation), tr("Outliers")))])]


def _build_confusion_matrix_blocks(evaluation: ClassificationEvaluation) -> list[ReportBlock]:
    is_compact = len(evaluation.classes) <= _MAX_COMPACT_CLASSES
    matrix = FigureBlock(
        ConfusionMatrixPlot(evaluation), tr("Confusion matrix"), height_inches=3.6 if is_compact else 7
    )
    class_metrics = TableBlock(build_class_metrics_table(evaluation))
    if is_compact:
        return [_make_columns(matrix, class_metrics)]
    return [_make_columns(matrix), _make_columns(class_metrics)]


def _build_classification_curve_blocks(run: Run, evaluation: ClassificationEvaluation) -> list[ReportBlock]:
    class_index = find_lowest_auc_class(evaluation)
    zoom_limits = compute_roc_zoom_limits([evaluation.roc_curves[class_index]] if evaluation.roc_curves else [])
    figures = [FigureBlock(RocPlot(evaluation, FULL_ROC_LIMITS), "ROC")]
    if zoom_limits != FULL_ROC_LIMITS:
        figures.append(FigureBlock(RocPlot(evaluation, zoom_limits), "ROC"))
    figures.append(FigureBlock(PrecisionRecallPlot(evaluation), tr("Precision and recall")))
    probabilities = run.compute_probabilities(run.test_evaluation)
    if probabilities is not None:
        positive_class = evaluation.positive_class if evaluation.has_threshold else None
        figures.append(FigureBlock(CalibrationPlot(evaluation, probabilities, positive_class), tr("Calibration")))
    if evaluation.has_threshold:
        shares_row = len(figures) % 2 == 1
        height_inches = 3.4 if shares_row else 2.6
        figures.append(FigureBlock(DecisionHistogramPlot(evaluation), tr("Decision values"), height_inches))
    return [ColumnsBlock(pair) for pair in batched(figures, 2, strict=False)]


def _iter_importance_blocks(run: Run, with_rows: bool) -> BlockIterator:
    if isinstance(run.kernel, PrecomputedKernel):
        return
    model = run.model
    importance = compute_permutation_importance(run)
    height_inches = 1.1 + 0.23 * min(max(len(importance.column_names), 4), _MAX_BARS)
    yield _make_columns(FigureBlock(ImportancePlot(importance), tr("Importance"), height_inches))
    yield Paragraph(describe_importance_method(importance), "quiet")
    # The names of one-hot features disclose category values.
    if run.kernel.is_linear and len(model.classes) <= 2 and (with_rows or not model.encoder.get_categories()):
        yield _make_columns(
            FigureBlock(WeightsPlot(model, compute_linear_weights(model)), tr("Weights"), height_inches)
        )


def _iter_duality_blocks(run: Run) -> BlockIterator:
    analysis = analyze_duality(run)
    classifier_names = format_subproblem_names(run)
    if len(classifier_names) > 1:
        template = tr("The model has {count:,} binary classifiers. This is the first, {name}.")
        yield Paragraph(template.format(count=len(classifier_names), name=classifier_names[0]), "quiet")
    yield MetricsBlock(compute_duality_metrics(run, analysis))
    yield _make_columns(
        TableBlock(build_objectives_table(run, analysis), has_header=False),
        FigureBlock(DualityPlot(analysis), tr("Duality"), height_inches=2),
    )
    yield Paragraph(describe_duality_gap(run, analysis), "quiet")


def _build_worst_errors_section(run: Run, with_rows: bool) -> tuple[str, list[ReportBlock]]:
    """Return the title and the blocks for the worst test rows: diagrams for chess, and otherwise a table."""
    evaluation = with_class_display_names(run.test_evaluation, run.model.schema)
    is_outlier_ranking = isinstance(evaluation, OutlierEvaluation)
    title = tr("The most outlying rows") if is_outlier_ranking else tr("The worst errors")
    worst_indices = evaluation.get_worst_indices()[:_MAX_WORST_ROWS].tolist()
    if not worst_indices:
        if is_outlier_ranking or not run.has_test_set:
            return title, []
        text = tr("The model is right on every test row.")
        if run.is_tested_on_all_samples:
            text = tr("The model was {checked}, and is right on every one.").format(checked=format_check_scope(run))
        return title, [Paragraph(text)]
    diagrams = []
    for index in worst_indices:
        if diagram := run.dataset.encoder.get_diagram(run.dataset.values[evaluation.sample_indices[index]]):
            score = evaluation.y_score[index]
            if evaluation.classes:
                prediction = f"{evaluation.classes[evaluation.y_pred[index]]} ({score:+.2f})"
            else:
                prediction = f"{score:.3g}"
            caption_lines = (diagram.caption, f"SVM: {prediction}", diagram.truth)
            diagrams.append(CaptionedDiagram(diagram.svg, diagram.name, caption_lines))
    if diagrams:
        return title, [DiagramsBlock(diagrams)]
    return title, [_make_columns(TableBlock(build_worst_errors_table(run, _MAX_WORST_ROWS, with_rows)))]


def _iter_error_cause_blocks(run: Run) -> BlockIterator:
    if groups := group_errors(run.dataset, run.test_evaluation):
        yield _make_columns(TableBlock(replace(build_error_causes_table(groups), title="")))
        template = tr("{name}: {meaning}")
        descriptions = (
            template.format(name=tr(group.cause.display_name), meaning=tr(group.cause.description)) for group in groups
        )
        yield Paragraph("\n".join(descriptions), "quiet")


def _iter_command_blocks(run: Run) -> BlockIterator:
    data_paths = {name: getattr(run.settings, name) for name in ("data", "test")}
    file_names: dict[str, Any] = {name: Path(path).name for name, path in data_paths.items() if path}
    if command := build_reproduction_command(replace(run, settings=replace(run.settings, **file_names))):
        yield Paragraph(command, "code")


def _iter_appendix_blocks(run: Run) -> BlockIterator:
    """Convert the export README, whose Markdown has only headings, paragraphs and indented code blocks."""
    for block in build_readme(run.model, tr).rstrip().split("\n\n"):
        if block.startswith("## "):
            yield Paragraph(block.removeprefix("## "), "heading")
        else:
            yield Paragraph(textwrap.dedent(block), "code" if block.startswith("    ") else "plain")


def write_export(run: Run, path: Path, with_rows: bool = False, report_options: ReportOptions | None = None) -> None:
    """Write the report as a PDF if `path` ends in .pdf, and otherwise as HTML. Raises WriteError."""
    check_writable(path)  # Fail early: building a report can take seconds.
    report = build_report(run, report_options or ReportOptions(), with_rows)
    write_file(path, render_pdf(report) if path.suffix.lower() == ".pdf" else _render_html(report))


def _render_html(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "format_cell": format_cell,
        "type_name": lambda block: type(block).__name__,
        "figure_uri": _render_figure_uri,
        "svg_uri": lambda svg: _encode_data_uri(svg.encode()),
    }
    return environment.get_template("report.html").render(report=report)


def _render_figure_uri(figure: FigureBlock, column_count: int) -> str:
    size_inches = (PAGE_WIDTH_INCHES / column_count, figure.height_inches)
    return _encode_data_uri(render_plot(figure.plot, "svg", size_inches))


def _encode_data_uri(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
