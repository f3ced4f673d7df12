"""A run's results as JSON values, for `--json` and the Python API. The manual lists the keys."""

import math
from typing import Any

from ..common import Metric, render_message, tr
from ..inspection import DualityAnalysis, analyze_duality, evaluate_training_set, group_errors
from ..model_selection import CandidateResult, SearchResults
from ..svm import (
    ACCURACY_SCORER,
    C_PARAMETER,
    GAMMA_PARAMETER,
    INFEASIBLE_NU_REASON,
    ClassificationEvaluation,
    OutlierEvaluation,
)
from ..training import Run
from .command_line import build_reproduction_command, format_option_as_flag
from .hints import collect_run_hints
from .result_tables import build_error_causes_json


def build_json_summary(run: Run) -> dict[str, Any]:
    """Return the run's data, best candidate, search results, test metrics and hints as JSON values."""
    search_results = run.leave_one_out_results or run.search_results
    test = _serialize_metrics(run.compute_metrics(run.test_evaluation))
    if isinstance(run.test_evaluation, ClassificationEvaluation):
        # These keys are always present, and null where they do not apply.
        test = dict.fromkeys(("one_line_rule", "within_one_move")) | test
    test["causes"] = build_error_causes_json(group_errors(run.dataset, run.test_evaluation))
    checked = test if run.is_tested_on_all_samples else None
    if not run.has_test_set or run.is_tested_on_all_samples:
        test = dict.fromkeys(test) | dict.fromkeys(test.keys() & {"rows", "correct"}, 0)
    decision = dict.fromkeys(("positive", "threshold"))
    decision |= _serialize_metrics(run.test_evaluation.describe_decision_rule())
    result = {
        "name": run.name,
        "data": run.dataset.name,
        "label": run.dataset.schema.label_name,
        "classes": run.dataset.count_classes(),
        "train_rows": len(run.split.train_indices),
        "features": run.model.feature_count,
        "svm": run.model.task.name,
        "kernel": run.kernel.name,
        "support_vectors": run.support_count,
        "best": _serialize_candidate(search_results, search_results.candidates[run.parameters]),
        "cells": _serialize_candidates(search_results),
        "train_accuracy": _compute_train_accuracy(run),
        "test": test,
        **decision,
        "notes": [render_message(note, format_option_as_flag) for note in run.notes],
        "hints": [render_message(hint, format_option_as_flag) for hint in collect_run_hints(run)],
        "command": build_reproduction_command(run),
    }
    if checked:
        result["checked"] = checked
    if run.sampling_history:
        rounds = [
            {
                "rows": sampling_round.rows,
                "errors": sampling_round.errors,
                "random_errors": sampling_round.random_errors,
            }
            for sampling_round in run.sampling_history.rounds
        ]
        result["sampling"] = {
            "method": run.settings.sampling,
            "cell": run.sampling_history.parameters.to_dict(),
            "rounds": rounds,
        }
    if run.leave_one_out_results:
        result["selection_cells"] = _serialize_candidates(run.search_results)
    if run.search_results.other_kernel_results:
        result["kernels"] = [
            {
                "kernel": name,
                "best": kernel_results.best_parameters
                and _serialize_candidate(kernel_results, kernel_results.candidates[kernel_results.best_parameters]),
                "cells": _serialize_candidates(kernel_results),
            }
            for name, kernel_results in run.search_results.split_by_kernel().items()
        ]
    if len(run.model.classes) == 2:
        result["dual"] = _serialize_duality(analyze_duality(run))
    if run.epsilon is not None:
        result["epsilon"] = run.epsilon
    if isinstance(evaluation := run.test_evaluation, OutlierEvaluation):
        outlier_indices = evaluation.get_worst_indices()
        lines = run.dataset.lines[evaluation.sample_indices[outlier_indices]].tolist()
        scores = evaluation.y_score[outlier_indices].tolist()
        result["outliers"] = [{"line": line, "score": score} for line, score in zip(lines, scores, strict=True)]
    return result


def _compute_train_accuracy(run: Run) -> float | None:
    evaluation = evaluate_training_set(run) if isinstance(run.test_evaluation, ClassificationEvaluation) else None
    return evaluation.accuracy if isinstance(evaluation, ClassificationEvaluation) else None


def _serialize_duality(analysis: DualityAnalysis) -> Any:
    """`objective` has LIBSVM's sign, so it equals `-primal` to within the solver's tolerance."""
    fields = {
        "objective": -analysis.dual_objective,
        "primal": analysis.primal_objective,
        "b": analysis.bias,
        "margin": analysis.margin_width,
    }
    return _to_json_value(fields | {"bounded": analysis.bounded_count})


def _serialize_metrics(metrics: list[Metric]) -> dict[str, Any]:
    return {metric.key: _to_json_value(metric.value) for metric in metrics if metric.key}


def _to_json_value(value: Any) -> Any:
    """Convert tuples to lists, and NaN, which JSON lacks, to None."""
    if isinstance(value, dict):
        return {key: _to_json_value(item) for key, item in value.items()}
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    return list(value) if isinstance(value, tuple) else value


def _serialize_candidates(results: SearchResults) -> list[dict[str, Any]]:
    return [
        _serialize_candidate(results, candidate)
        for candidate in (*results.candidates.values(), *map(CandidateResult, results.failures))
    ]


def _serialize_candidate(results: SearchResults, candidate: CandidateResult) -> dict[str, Any]:
    candidate_scorer = results.candidate_scorer
    failure = results.failures.get(candidate.parameters)
    # C and γ are always present, and null where they do not apply.
    fields: dict[str, Any] = dict.fromkeys((C_PARAMETER.name, GAMMA_PARAMETER.name))
    for name, coordinate in candidate.parameters.to_dict().items():
        fields[name] = int(coordinate) if coordinate == int(coordinate) else coordinate
    score_key = candidate_scorer.scorer.json_key
    fields |= dict.fromkeys((ACCURACY_SCORER.json_key, score_key))
    if candidate_scorer.is_finished(candidate):
        fields[ACCURACY_SCORER.json_key] = _to_json_value(candidate_scorer.compute_accuracy(candidate))
        fields[score_key] = _to_json_value(candidate_scorer.compute_score(candidate))
    return fields | {
        "folds_done": candidate_scorer.count_finished_folds(candidate),
        "iteration_limit": candidate.reached_max_iterations,
        "infeasible": failure == INFEASIBLE_NU_REASON,
        "failure": failure and tr(failure),
    }
