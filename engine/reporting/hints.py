"""Hints that diagnose a run. Option references with values in a hint are its suggested fix."""

import math
from typing import Any

import numpy as np

from ..common import Message, OptionReference, format_message, get_message_parts, join_messages, tr, truncate_name
from ..datasets import format_column_reference
from ..inspection import find_leaking_column
from ..model_selection import SearchResults, format_fit_failure
from ..svm import EPSILON_PARAMETER, INFEASIBLE_NU_REASON, KERNELS, ClassificationEvaluation, RegressionEvaluation
from ..training import ALL_KERNELS, ERROR_DRIVEN_SAMPLING, OptionContext, Run, get_all_options
from .active_learning import build_active_learning_hint, build_remaining_errors_hint
from .formatting import format_percent, get_class_display_names

#: A classifier overfits if it exceeds all three: the fraction of training rows that are support vectors, the training
#: accuracy, and the amount by which that exceeds the cross-validation accuracy.
_OVERFIT_SUPPORT_FRACTION = 0.35
_OVERFIT_TRAINING_ACCURACY = 0.98
_OVERFIT_ACCURACY_GAP = 0.1
#: The training accuracy is estimated on at most this many rows, which bounds its cost.
_MAX_SCORED_ROWS = 500
_MAX_DUPLICATE_FRACTION = 0.05
#: A model is weak if it reduces the baseline's error rate, or its squared error, by less than this fraction.
_MIN_ERROR_REDUCTION = 0.1
#: A class is rare if the largest class exceeds its size by this factor.
_RARE_CLASS_RATIO = 1.5
#: The recall of a class with fewer rows than this is too noisy to report.
_MIN_CLASS_ROWS = 3


def get_suggested_options(hint: Message) -> dict[str, Any]:
    """Return the option values that `hint` suggests, by option name."""
    return {
        part.option: part.value
        for part in get_message_parts(hint)
        if isinstance(part, OptionReference) and part.value is not None
    }


def build_grid_edge_hint(results: SearchResults) -> str | None:
    """Return a hint if the best candidate lies on the boundary of the coarse or the fine grid."""
    templates = (
        tr("The best cell lies on the grid's edge in {axes}, so a wider range may do better."),
        tr("The best cell lies on the fine grid's edge in {axes}; beyond it the search was coarse."),
    )
    for grid, template in zip(results.grids, templates, strict=False):
        if results.best_parameters and (edges := grid.find_boundary_hyperparameters(results.best_parameters)):
            return template.format(axes=", ".join(hyperparameter.symbol for hyperparameter in edges))
    return None


def build_weak_model_hint(run: Run) -> Message | None:
    """Return a hint if a column leaks the label or the model performs poorly.

    It uses only the training rows, so that no test row influences the next run.
    """
    if (column_index := find_leaking_column(run)) is not None:
        template = tr(
            "“{name}” alone predicts the label, which suggests target leakage. If it is unknown when predicting, "
            "give {option}."
        )
        name = run.dataset.schema.layout.names[column_index]
        reference = format_column_reference(column_index) if name.startswith(("#", "-")) else name
        return format_message(template, name=name, option=OptionReference("ignore", reference))
    if run.sampling_history:
        return build_remaining_errors_hint(run)  # Cross-validation on hard rows makes any model look weak.
    evaluation = run.build_evaluation(True, run.model.positive_class, run.model.threshold)
    if isinstance(evaluation, ClassificationEvaluation):
        return _build_weak_classifier_hint(run, evaluation)
    return _build_weak_regressor_hint(run, evaluation) if isinstance(evaluation, RegressionEvaluation) else None


def collect_run_hints(run: Run) -> list[Message]:
    """Return every hint that applies to `run`."""
    hints: list[Message | None] = [
        build_weak_model_hint(run),
        build_active_learning_hint(run) if run.sampling_history else None,
        build_grid_edge_hint(run.search_results)
        if run.parameters == run.search_results.best_parameters and run.settings.sampling != ERROR_DRIVEN_SAMPLING
        else None,
        _describe_overfitting(run),
    ]
    if run.model.predictor.solution.reached_max_iterations or run.candidate.reached_max_iterations:
        hints.append(tr("A fit of this cell ended at LIBSVM's iteration limit, so it is not exact; try a smaller C."))
    if failures := run.search_results.failures:
        template = tr("Cells that could not be fitted: {count:,}. {first}")
        first_failure = min(failures.items(), key=lambda failure: (failure[1] == INFEASIBLE_NU_REASON, failure[0]))
        hints.append(template.format(count=len(failures), first=format_fit_failure(*first_failure)))
    if run.settings.kernel == ALL_KERNELS:
        template = tr("The {kernel} kernel was not compared, as the data exceeds its row limit.")
        searched_kernels = run.search_results.split_by_kernel()
        hints += [
            template.format(kernel=kernel.translated_name)
            for name, kernel in KERNELS.items()
            if name not in searched_kernels
        ]
    if run.is_user_selected and run.parameters != run.search_results.best_parameters:
        hints.append(tr("This cell was picked; it is not the winner of a finished search."))
    if run.duplicate_test_count > _MAX_DUPLICATE_FRACTION * len(run.split.test_indices):
        template = tr("{count:,} test rows have the same values as a training row, which can inflate the scores.")
        hints.append(template.format(count=run.duplicate_test_count))
    return [hint for hint in hints if hint]


def get_attribution() -> str:
    """Return the credits for the chess piece images and the UCI data set."""
    return tr("Chess pieces by Colin M.L. Burnett. King-Rook vs. King data set by Michael Bain and Arthur van Hoff.")


def _describe_overfitting(run: Run) -> str | None:
    """Return a hint if a classifier with many support vectors scores far higher in training than in cross-validation.

    The count alone is no evidence: a small C, overlapping classes or few rows give good models many support vectors.
    """
    train_rows = run.split.train_indices
    support_fraction = run.support_count / len(train_rows)
    if run.sampling_history or not run.model.task.has_probabilities or support_fraction <= _OVERFIT_SUPPORT_FRACTION:
        return None
    labels = run.dataset.labels
    cv_accuracy = np.mean(run.cv_predictions.labels == labels[train_rows[run.folds >= 0]])
    if cv_accuracy >= 1 - _OVERFIT_ACCURACY_GAP:
        return None
    scored_rows = train_rows[:: math.ceil(len(train_rows) / _MAX_SCORED_ROWS)]
    training_accuracy = np.mean(
        run.model.compute_predictions(run.dataset.values[scored_rows]).labels == labels[scored_rows]
    )
    if training_accuracy <= max(_OVERFIT_TRAINING_ACCURACY, cv_accuracy + _OVERFIT_ACCURACY_GAP):
        return None
    template = tr(
        "The model overfits: {fraction} of the training rows are support vectors, and its accuracy is about {training} "
        "in training but {validation} in cross-validation."
    )
    return template.format(
        fraction=format_percent(support_fraction, 0),
        training=format_percent(training_accuracy, 0),
        validation=format_percent(cv_accuracy, 0),
    )


def _build_weak_classifier_hint(run: Run, evaluation: ClassificationEvaluation) -> Message | None:
    settings = run.settings
    class_names = get_class_display_names(run.model.schema)
    class_sizes = evaluation.confusion_matrix.sum(axis=1)
    baseline = evaluation.compute_baseline_accuracy(evaluation.y_true)
    recall = np.where(class_sizes >= _MIN_CLASS_ROWS, evaluation.recall, 1)
    worst_class = int(recall.argmin())
    findings = []
    suggestions: list[dict[str, Any]] = []

    # A model tuned for any other metric sacrifices accuracy by design.
    is_tuned_for_accuracy = (
        run.search_results.candidate_scorer.scorer.json_key == "cv_accuracy"
        and settings.class_weights == "equal"
        and not run.model.threshold
    )
    if is_tuned_for_accuracy and 1 - evaluation.accuracy > (1 - _MIN_ERROR_REDUCTION) * (1 - baseline):
        template = tr(
            "In cross-validation the model scores {score:.1%}, little or no better than the baseline: "
            "always “{name}” would score {baseline:.1%}."
        )
        majority_class = truncate_name(class_names[int(class_sizes.argmax())])
        findings.append(template.format(score=evaluation.accuracy, name=majority_class, baseline=baseline))
    if recall[worst_class] < 0.5:
        template = tr("The model misses most of the class “{name}”: its recall in cross-validation is {recall}.")
        findings.append(
            template.format(name=truncate_name(class_names[worst_class]), recall=format_percent(recall[worst_class], 0))
        )
        if class_sizes.max() > _RARE_CLASS_RATIO * class_sizes[worst_class]:
            metric = "balanced" if settings.metric == "accuracy" else settings.metric
            class_weights = "balanced" if settings.class_weights == "equal" else settings.class_weights
            suggestions.append({"class_weights": class_weights, "metric": metric})
        suggestions.append({"threshold": "balanced"})
    suggestions.append({"kernel": ALL_KERNELS})
    return _append_suggestion(run, findings, suggestions) if findings else None


def _build_weak_regressor_hint(run: Run, evaluation: RegressionEvaluation) -> Message | None:
    if EPSILON_PARAMETER in run.parameters.hyperparameters and evaluation.rmse < run.parameters[EPSILON_PARAMETER]:
        template = tr("The errors are smaller than ε, so the width of the tube is what limits the model.")
        return _append_suggestion(run, [template], [{"epsilon": f"{evaluation.rmse / 10:.2g}"}])
    if evaluation.r2 < _MIN_ERROR_REDUCTION:
        template = tr(
            "In cross-validation R² is {r2:.2f}: little or no better than the baseline, which is always the mean."
        )
        return _append_suggestion(run, [template.format(r2=evaluation.r2)], [{"kernel": ALL_KERNELS}])
    return None


def _append_suggestion(run: Run, findings: list[str], suggestions: list[dict[str, Any]]) -> Message:
    """Join `findings`, followed by the first of `suggestions` that applies to the run and changes a setting."""
    values = run.settings.to_dict()
    context = OptionContext.from_options(values, run.dataset)
    for options in suggestions:
        changes = [
            format_message("{option}", option=OptionReference(name, value))
            for name, value in options.items()
            if get_all_options()[name].is_applicable(context) and value != values[name]
        ]
        if changes:
            suggestion = format_message(tr("Try {options}."), options=join_messages(changes, tr(" and ")))
            return join_messages([*findings, suggestion], " ")
    return " ".join(findings)
