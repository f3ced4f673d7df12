"""The summary of a run: its headline metrics, its tables of scores, model and settings, and its method paragraph."""

from typing import NamedTuple

import numpy as np

from ..common import ConfidenceInterval, Metric, Percentage, format_number, tr, truncate_name
from ..svm import (
    ACCURACY_SCORER,
    EPSILON_PARAMETER,
    NU_PARAMETER,
    SCALINGS,
    ClassificationEvaluation,
    Evaluation,
    Hyperparameter,
    OneClassTask,
    OutlierEvaluation,
    ParameterRange,
    RegressionEvaluation,
    TargetType,
)
from ..training import (
    ERROR_DRIVEN_SAMPLING,
    LEAVE_ONE_OUT,
    NOT_SEARCHED,
    OptionContext,
    Run,
    Settings,
    format_duration,
    get_all_options,
    get_training_options,
    is_ordered_split,
)
from .active_learning import describe_sampling_method, format_check_accuracy, format_check_scope
from .formatting import (
    format_metric_value,
    format_parameter_value,
    format_parameters,
    format_percent,
    get_class_display_names,
    with_class_display_names,
)
from .tables import Table, TableRow

#: With fewer rows than this, the confidence interval is shown instead of a second decimal.
_SMALL_TEST_ROW_COUNT = 2000


class KeyMetric(NamedTuple):
    """A headline metric, formatted for display."""

    label: str
    formatted_value: str
    note: str = ""
    #: A sentence that defines the metric.
    tooltip: str = ""


def describe_evaluation_rows(run: Run, evaluation: Evaluation) -> str:
    """Return a caption that names the rows of `evaluation`: the test set, all rows or the validation folds."""
    if evaluation.sample_indices is not run.split.test_indices:
        template = tr("In cross-validation, {rows:,} rows")
    elif run.is_tested_on_all_samples:
        scope = format_check_scope(run)
        return scope[:1].upper() + scope[1:]
    elif run.is_tested_on_training_set:
        template = tr("On all {rows:,} rows")
    else:
        template = tr("On {rows:,} test rows")
    return template.format(rows=len(evaluation.sample_indices))


def compute_key_metrics(run: Run, evaluation: Evaluation) -> list[KeyMetric]:
    """Return the three headline metrics of one of the run's evaluations, the primary one first."""
    if isinstance(evaluation, RegressionEvaluation):
        return _compute_regression_metrics(evaluation, evaluation.evaluate_mean_baseline(run.baseline_labels))
    if isinstance(evaluation, OutlierEvaluation):
        row_count = len(evaluation.sample_indices)
        note = tr("ν allows about {share}").format(share=format_percent(run.parameters[NU_PARAMETER], 0))
        return [
            KeyMetric(tr("Outliers"), f"{evaluation.outlier_count:,}", tr("of {rows:,} rows").format(rows=row_count)),
            KeyMetric(tr("Outlier fraction"), format_percent(evaluation.outlier_count / row_count, 1), note),
            KeyMetric(
                tr("Lowest score"), format_metric_value(float(evaluation.y_score.min()), 3), tr("below 0 is an outlier")
            ),
        ]
    assert isinstance(evaluation, ClassificationEvaluation)
    return _compute_classification_metrics(run, evaluation)


def _compute_classification_metrics(run: Run, evaluation: ClassificationEvaluation) -> list[KeyMetric]:
    labels = run.baseline_labels
    row_count = len(evaluation.sample_indices)
    low, high = evaluation.accuracy_interval
    is_exhaustive = run.is_tested_on_all_samples and evaluation.sample_indices is run.split.test_indices
    is_small_sample = row_count < _SMALL_TEST_ROW_COUNT and not is_exhaustive
    decimals = 1 if is_small_sample else 2
    error_count = row_count - evaluation.correct_count
    interval = tr("95% interval: {low}–{high}").format(low=format_percent(low, 0)[:-1], high=format_percent(high, 0))
    accuracy = KeyMetric(
        tr("Accuracy"),
        format_percent(evaluation.accuracy, decimals),
        interval if is_small_sample else tr("errors: {count:,}").format(count=error_count),
        evaluation.format_summary(),
    )
    majority_class = truncate_name(evaluation.classes[int(np.bincount(labels).argmax())], 14)
    baseline = KeyMetric(
        tr("Baseline"),
        format_percent(evaluation.compute_baseline_accuracy(labels), decimals),
        tr("always “{name}”").format(name=majority_class),
        tr("The accuracy of always predicting the majority class."),
    )
    if not (roc := evaluation.roc_curve):
        lowest_recall_class = int(np.nanargmin(evaluation.recall))
        note = tr("weakest: “{name}”, {recall}").format(
            name=truncate_name(evaluation.classes[lowest_recall_class], 10),
            recall=format_percent(evaluation.recall[lowest_recall_class], 0),
        )
        return [
            accuracy,
            baseline,
            KeyMetric(tr("Balanced accuracy"), format_percent(evaluation.balanced_accuracy, 1), note),
        ]
    auc = KeyMetric(
        "AUC", format_auc(roc.auc), tr("equal error rate: {rate}").format(rate=format_percent(roc.eer, decimals))
    )
    if evaluation.primary_metric.key == "accuracy":
        return [accuracy, baseline, auc]
    positive = evaluation.positive_class
    name = truncate_name(evaluation.classes[positive], 14)
    recall = evaluation.recall[positive]
    specificity = evaluation.recall[1 - positive]
    return [
        auc,
        KeyMetric(tr("Recall"), format_percent(recall, 1), tr("of the rows of “{name}”").format(name=name)),
        KeyMetric(tr("False-positive rate"), format_percent(1 - specificity, 1), tr("of the other rows")),
    ]


def format_auc(area: float) -> str:
    """Format an area under a curve with 4 to 9 decimals, so that a value below 1 does not round to 1."""
    decimals = next((count for count in range(4, 10) if round(area, count) < 1), 4)
    return f"{area:.{decimals}f}"


def _compute_regression_metrics(evaluation: RegressionEvaluation, baseline: RegressionEvaluation) -> list[KeyMetric]:
    metrics = (
        ("RMSE", evaluation.rmse, baseline.rmse, tr("The root of the mean squared error, in the label's units.")),
        ("MAE", evaluation.mae, baseline.mae, tr("The mean absolute error, in the label's units.")),
        (
            "R²",
            round(evaluation.r2, 4),
            round(baseline.r2, 4),
            tr("The share of the label's variance that the model explains."),
        ),
    )
    note = tr("mean baseline: {figure}")
    return [
        KeyMetric(name, format_metric_value(value), note.format(figure=format_metric_value(baseline_value, 3)), tooltip)
        for name, value, baseline_value, tooltip in metrics
    ]


def build_scores_table(run: Run, evaluation: Evaluation) -> Table:
    """Return a table of all metrics of one of the run's evaluations."""
    if evaluation.sample_indices is not run.split.test_indices:
        title = tr("In cross-validation")
    elif run.is_tested_on_all_samples:
        title = describe_evaluation_rows(run, run.test_evaluation)
    elif run.is_tested_on_training_set:
        title = tr("On all rows")
    else:
        title = tr("On the test rows")
    metrics = run.compute_metrics(evaluation)
    if (renamed := with_class_display_names(evaluation, run.model.schema)) is not evaluation:
        display_names = {key: label for key, label, _ in renamed.compute_metrics(run.baseline_labels) if key}
        metrics = [
            metric._replace(display_name=display_names.get(metric.key or "", metric.display_name)) for metric in metrics
        ]
    return Table.from_rows(title, (tr("Measure"), tr("Value")), _build_metric_rows(metrics))


def format_headline(run: Run) -> str:
    """Return the run's primary metric, with the rows on which it was measured."""
    key, label, value = run.test_evaluation.primary_metric
    score = format_percent(value) if isinstance(value, Percentage) else format_number(value, 4)
    if key == "outlier_share":
        return tr("{share} of {rows:,} rows are outliers").format(
            share=score, rows=len(run.test_evaluation.sample_indices)
        )
    if run.is_tested_on_all_samples:
        return tr("{figure}, {checked}").format(figure=format_check_accuracy(value), checked=format_check_scope(run))
    template = tr("{figure} on {rows:,} test rows") if run.has_test_set else tr("{figure} in cross-validation")
    return template.format(
        figure=score if key == "accuracy" else f"{label} {score}", rows=len(run.test_evaluation.sample_indices)
    )


def build_model_table(run: Run, compact: bool = False) -> Table:
    """Return a table that describes the refitted model. Unless `compact`, hyperparameters are also shown as powers."""
    model = run.model
    candidate_scorer = run.search_results.candidate_scorer
    class_names = get_class_display_names(run.model.schema)
    rows: list[TableRow] = [(tr("Kernel"), run.kernel.translated_name)]
    if not isinstance(model.task, Settings().task_type):
        rows.insert(0, (tr("Type of SVM"), tr(model.task.display_name)))
    if model.schema.label_name and (model.schema.layout.feature_indices or not model.encoder.endgame):
        rows.insert(0, (tr("Label"), model.schema.label_name))
    if isinstance(model.task, OneClassTask) and model.task.is_labeled:
        rows.append((tr("Normal class"), class_names[model.task.normal]))
    rows += [
        (
            hyperparameter.symbol,
            format_parameter_value(hyperparameter, value, 4)
            if compact
            else hyperparameter.format_coordinate(value, True),
        )
        for hyperparameter, value in run.parameters.items()
    ]
    if run.epsilon is not None and EPSILON_PARAMETER not in run.parameters.hyperparameters:
        rows.append((tr("Fitted ε"), float(f"{run.epsilon:.4g}")))
    label = tr("Cross-validation accuracy at 0") if model.threshold else tr("Cross-validation accuracy")
    rows.append((label, candidate_scorer.compute_accuracy(run.candidate)))
    if candidate_scorer.scorer != ACCURACY_SCORER:
        label = tr("CV {measure}") if compact else tr("Cross-validation {measure}")
        rows.append(
            (
                label.format(measure=tr(candidate_scorer.scorer.display_name)),
                candidate_scorer.compute_score(run.candidate),
            )
        )
    if leave_one_out_results := run.leave_one_out_results:
        candidate = leave_one_out_results.candidates[run.parameters]
        leave_one_out_scorer = leave_one_out_results.candidate_scorer
        scorer = ACCURACY_SCORER if leave_one_out_scorer.scorer.counts_per_class else leave_one_out_scorer.scorer
        if scorer == ACCURACY_SCORER:
            score: float | None = leave_one_out_scorer.compute_accuracy(candidate)
        else:
            score = leave_one_out_scorer.compute_score(candidate)
        rows.append((tr("Leave-one-out {measure}").format(measure=tr(scorer.display_name)), score))
    rows += [
        (tr("Training rows"), len(run.split.train_indices)),
        (tr("Features"), model.feature_count),
        (tr("Support vectors"), run.support_count),
        (tr("Share of training rows"), Percentage(run.support_count / len(run.split.train_indices))),
        *_build_metric_rows(with_class_display_names(run.test_evaluation, model.schema).describe_decision_rule()),
        (tr("Time taken"), format_duration(run.elapsed_seconds)),
    ]
    return Table.from_rows(tr("Model"), (tr("Measure"), tr("Value")), [row for row in rows if row[1] is not None])


def build_settings_table(run: Run) -> Table:
    """Return a table of the training options that applied to the run."""
    values = run.settings.to_dict()
    context = OptionContext.from_options(values, run.dataset)
    rows = []
    for name, option in get_training_options().items():
        value = values[name]
        if value is None or name == "jobs" or not (option.is_applicable(context) or name == "folds"):
            continue
        if isinstance(hyperparameter := option.value_type, Hyperparameter):
            rows.append(_build_range_row(hyperparameter, value))
        elif name == "train_size" and context.sampling == ERROR_DRIVEN_SAMPLING:
            rows.append((tr("Training rows, at most"), value))
        else:
            rows.append((tr(option.display_name), option.value_type.format_value(value)))
    return Table.from_rows(tr("Settings"), (tr("Setting"), tr("Value")), rows)


def _build_range_row(hyperparameter: Hyperparameter, parameter_range: ParameterRange) -> TableRow:
    if parameter_range.count_values() == 1:
        return hyperparameter.symbol, format_parameter_value(hyperparameter, parameter_range.begin, 4)
    begin, end, step = map(format_metric_value, parameter_range)
    return hyperparameter.display_name, " ".join((begin, "…", end, tr("by"), step))


def _build_metric_rows(metrics: list[Metric]) -> list[TableRow]:
    short_names = {"tpr_at_zero_fp": tr("TP rate at zero FP")}
    rows: list[TableRow] = []
    for key, display_name, value in metrics:
        if not display_name or value is None:
            continue
        if isinstance(value, ConfidenceInterval):
            value = f"{format_percent(value.low)[:-1]}–{format_percent(value.high)}"
        rows.append((short_names.get(key or "", display_name), value))
    return rows


_MAX_LISTED_CLASSES = 6


def describe_method(run: Run) -> str:
    """Return the method paragraph: the data, the split, the model and the search."""
    sentences = (_describe_data(run), _describe_split(run), *_describe_model(run), *_describe_search(run))
    return " ".join(sentences).replace("。 ", "。")  # Chinese has no space between sentences.


def _describe_data(run: Run) -> str:
    dataset = run.dataset
    class_names = get_class_display_names(run.dataset.schema)
    fields = {
        "data": dataset.encoder.get_title() or dataset.name,
        "rows": len(dataset),
        "features": run.model.feature_count,
    }
    overview = tr("The data, {data}, has {rows:,} rows, encoded as {features:,} features.").format(**fields)
    if dataset.schema.target_type is TargetType.CONTINUOUS:
        return overview + " " + tr("The regression target is “{name}”.").format(name=dataset.schema.label_name)
    if dataset.schema.target_type is TargetType.NONE:
        return overview + " " + tr("They have no labels, and the aim is to rank the outliers.")
    class_list = tr(", ").join(map(truncate_name, class_names[:_MAX_LISTED_CLASSES]))
    if len(class_names) > _MAX_LISTED_CLASSES:
        class_list += " …"
    return overview + " " + tr("There are {count} classes: {names}.").format(count=len(class_names), names=class_list)


def _describe_split(run: Run) -> str:
    if run.sampling_history:
        return " ".join(describe_sampling_method(run))
    if run.is_tested_on_training_set:
        template = tr("The model was fitted to all {train:,} rows, and ranks those same rows.")
    elif not run.has_test_set:
        template = tr("All {train:,} rows were used for training, so every score comes from cross-validation.")
    elif run.dataset.test_row_count:
        template = tr("{train:,} rows were used for training, and {test:,} from a separate file for the test.")
    elif run.settings.split != "first" and is_ordered_split(run.dataset, run.settings):
        template = tr("The earliest {train:,} rows were used for training, and the latest {test:,} for the test.")
    elif run.settings.split == "first":
        template = tr("The first {train:,} rows were used for training, and the other {test:,} for the test.")
    else:
        template = tr(
            "{train:,} rows were chosen for training with the seed {seed}, and {test:,} were kept for the test."
        )
    sentences = [
        template.format(train=len(run.split.train_indices), test=len(run.split.test_indices), seed=run.settings.seed)
    ]
    if is_ordered_split(run.dataset, run.settings):
        sentences.append(tr("Each fold is a block of consecutive rows."))
    if run.dataset.subject_ids is not None:
        sentences.append(tr("Each subject's rows stayed on one side of every split."))
    return " ".join(sentences)


def _describe_model(run: Run) -> list[str]:
    settings = run.settings
    task = run.model.task
    scaling_template = tr("The features were scaled by the training rows alone ({scaling}).")
    sentences = [
        tr("The features were not scaled.")
        if settings.scale == "none"
        else scaling_template.format(scaling=tr(SCALINGS[settings.scale])),
        tr("The model is LIBSVM's {svm} with the {kernel} kernel.").format(
            svm=tr(task.display_name).replace("：", ":").partition(":")[0], kernel=run.kernel.translated_name
        ),
    ]
    if isinstance(task, OneClassTask) and task.is_labeled:
        normal_class = get_class_display_names(run.model.schema)[task.normal]
        sentences.append(tr("It was fitted to the rows of “{name}” alone.").format(name=normal_class))
    elif len(run.model.classes) > 2:
        sentences.append(
            tr("The multi-class strategy is {scheme}.").format(scheme=_format_option_value(run, "multiclass"))
        )
    if settings.class_weights != "equal":
        sentences.append(
            tr("The class weights are: {weights}.").format(weights=_format_option_value(run, "class_weights"))
        )
    return sentences


def _describe_search(run: Run) -> list[str]:
    results = run.search_results
    searches = run.search_results.split_by_kernel().values()
    k_fold_name = tr("{count}-fold cross-validation").format(count=run.folds.max() + 1)
    fields = {
        "validation": tr("leave-one-out cross-validation") if run.settings.folds == LEAVE_ONE_OUT else k_fold_name,
        "cells": sum(len(kernel_results.candidates) for kernel_results in searches),
        "rows": np.count_nonzero(run.folds != NOT_SEARCHED),
        "measure": tr(results.candidate_scorer.scorer.display_name),
        "cell": format_parameters(run.parameters),
        "score": results.candidate_scorer.scorer.format_score(results.candidate_scorer.compute_score(run.candidate)),
    }
    if fields["cells"] == 1:
        templates = [tr("The parameters were given as {cell}; in {validation} their {measure} is {score}.")]
    else:
        templates = [tr("{cells:,} parameter candidates were compared by {measure}, in {validation} on {rows:,} rows.")]
        if results.other_kernel_results:
            templates.append(tr("Each kernel was searched on the same folds."))
        if not results.is_complete():
            templates.append(tr("A candidate was pruned as soon as it could not win."))
        if run.is_user_selected:
            templates.append(
                tr("The candidate {cell}, at {score}, was selected manually and fitted to all the training rows.")
            )
        elif run.settings.sampling == ERROR_DRIVEN_SAMPLING:
            templates.append(
                tr("The model keeps the parameters of the last active learning round, {cell}, at {score}.")
            )
        else:
            templates.append(tr("The best, {cell}, at {score}, was then fitted to all the training rows."))
    sentences = [template.format(**fields) for template in templates]
    if run.model.threshold:
        is_tuned = isinstance(run.settings.threshold, str)
        rule_name = _format_option_value(run, "threshold") if is_tuned else tr("set by hand")
        threshold = format_metric_value(run.model.threshold)
        sentences.append(tr("The threshold is {value} ({how}).").format(value=threshold, how=rule_name))
    if run.has_held_out_set:
        sentences.append(tr("No test row took part in the scaling, the search or the fit."))
    return sentences


def _format_option_value(run: Run, option: str) -> str:
    return get_all_options()[option].value_type.format_value(getattr(run.settings, option))
