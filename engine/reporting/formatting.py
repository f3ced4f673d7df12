"""Formatting of numbers, class names, options and search candidates for the tabs, the plots and the report.

Class names from user data are kept; those of the endgames are translated.
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..common import OptionReference, Percentage, format_number, tr
from ..datasets import DatasetSchema
from ..model_selection import CandidateResult, CandidateScorer, SearchResults
from ..svm import Evaluation, Hyperparameter, ParameterSet, TargetType, get_kernel
from ..training import get_all_options


def format_percent(rate: float, decimals: int = 2) -> str:
    """Format a fraction as a percentage, adding decimals where it would otherwise round to 0% or 100%."""
    if math.isnan(rate):
        return "–"
    while 0 < rate < 1 and round(100 * rate, decimals) in (0, 100) and decimals < 6:
        decimals += 1
    return f"{rate:.{decimals}%}"


def format_metric_value(value: float, digits: int = 4) -> str:
    """Format a metric to `digits` significant digits, with a Unicode minus sign."""
    if isinstance(value, Percentage) or math.isnan(value):
        return format_percent(value)
    if 1e-6 <= abs(value) < 1e-3:
        text = np.format_float_positional(value, digits, fractional=False, trim="-")
    elif 1000 <= abs(value) < 10 ** (digits - 1):
        text = f"{float(f'{value:.{digits}g}'):,}".removesuffix(".0")
    else:
        text = format_number(value, min(digits, 3) if abs(value) >= 1000 else digits)
    return text.replace("-", "−")


def format_parameter_value(hyperparameter: Hyperparameter, coordinate: float, digits: int = 3) -> str:
    """Format the hyperparameter's value at the grid `coordinate`, not the coordinate itself.

    A logarithmic one below 0.01 gets one digit fewer, and any value from 1e7 up gets an exponent.
    """
    if (value := hyperparameter.to_value(coordinate)) >= 1e7:
        return f"{value:.{digits}g}"
    if value < 0.01 and hyperparameter.is_logarithmic:
        digits -= 1
    return format_metric_value(value, max(1, digits))


def format_parameters(parameters: ParameterSet) -> str:
    """Format hyperparameters as "C = 8,192, γ = 0.0032"."""
    return ", ".join(
        f"{hyperparameter.symbol} = {format_parameter_value(hyperparameter, coordinate)}"
        for hyperparameter, coordinate in parameters.items()
    )


def get_class_display_names(schema: DatasetSchema) -> tuple[str, ...]:
    """Return the class names in the user's language, in class index order."""
    if schema.target_type is TargetType.NONE:
        return tr("normal"), tr("outlier")
    if not schema.encoder.target or tr("draw") == "draw":
        return schema.classes
    # The data spells moves to mate as English words, so other languages show digits instead.
    depths = zip(schema.classes, schema.encoder.get_class_numbers(schema.classes) or (), strict=False)
    translations = {name: str(moves) for name, moves in depths} | {"draw": tr("draw"), "win": tr("win")}
    return tuple(translations.get(name, name) for name in schema.classes)


def with_class_display_names[EvaluationT: Evaluation](evaluation: EvaluationT, schema: DatasetSchema) -> EvaluationT:
    """Return `evaluation` with its classes named by `get_class_display_names`."""
    if (display_names := get_class_display_names(schema)) == evaluation.classes:
        return evaluation
    renamed = replace(evaluation, classes=display_names)
    # Share the cached property, so that the curves are not computed again.
    renamed.__dict__["roc_curves"] = evaluation.roc_curves
    return renamed


def format_option_as_control(reference: OptionReference) -> str:
    """Format an option reference with the label of its GUI control, and its value as the control shows it."""
    option = get_all_options().get(reference.option)
    value = reference.value
    label = tr(option.display_name) if option else reference.option
    if isinstance(value, bool):
        value = tr("yes") if value else tr("no")
    elif option and value is not None:
        with suppress(KeyError):
            value = option.value_type.format_value(value)
    return f"“{label}”" if value is None else f"“{label}: {value}”"


def format_candidate_summary(results: SearchResults, parameters: ParameterSet) -> str:
    """Return one line with the hyperparameters and the score of a started candidate."""
    name = format_parameters(parameters)
    if results.other_kernel_results:
        name = f"{get_kernel(results.kernel_name).translated_name}, {name}"
    candidate_scorer = results.candidate_scorer
    candidate = results.candidates[parameters]
    if not candidate_scorer.is_finished(candidate):
        return tr("{cell}, with {score}").format(cell=name, score=_format_partial_score(candidate_scorer, candidate))
    score = candidate_scorer.format_named_score(candidate)
    return tr("{cell}, with {score} in cross-validation").format(cell=name, score=score)


def format_candidate_details(results: SearchResults, parameters: ParameterSet) -> str:
    """Return several lines on any candidate: its hyperparameters, and its fold scores or why its fit failed."""
    candidate_scorer = results.candidate_scorer
    candidate = results.candidates.get(parameters)
    assignments = []
    for hyperparameter, coordinate in parameters.items():
        power = f" (2^{coordinate:.4g})" if hyperparameter.is_logarithmic else ""
        assignments.append(f"{hyperparameter.symbol} = {format_parameter_value(hyperparameter, coordinate, 4)}{power}")
    lines = [",  ".join(assignments)]
    if parameters in results.failures:
        lines.append(tr("No fit: {reason}.").format(reason=tr(results.failures[parameters])))
    if candidate is None or not candidate.fold_errors:
        return "\n".join(lines)
    if candidate_scorer.is_finished(candidate):
        lines.append(tr("{score} over all folds").format(score=candidate_scorer.format_named_score(candidate)))
    else:
        lines.append(tr("Partial score: {score}").format(score=_format_partial_score(candidate_scorer, candidate)))
    if not candidate_scorer.is_leave_one_out:
        scores = [
            candidate_scorer.scorer.format_score(score) for score in candidate_scorer.compute_fold_scores(candidate)
        ]
        suffix = " …" if len(scores) > 10 else ""
        lines.append(tr("Folds: {scores}").format(scores="  ".join(scores[:10]) + suffix))
    if candidate.reached_max_iterations:
        lines.append(tr("A fit ended at LIBSVM's iteration limit."))
    return "\n".join(lines)


def _format_partial_score(candidate_scorer: CandidateScorer, candidate: CandidateResult) -> str:
    template = tr("{score} over only {count:,} of {total:,} folds")
    return template.format(
        score=candidate_scorer.format_named_score(candidate),
        count=candidate_scorer.count_finished_folds(candidate),
        total=candidate_scorer.get_fold_count(),
    )
