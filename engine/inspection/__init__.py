"""Inspection of a finished run: feature importance, contributions, duality, validation curves and errors."""

from .contributions import ContributionArrays, compute_contributions
from .curves import (
    CurveCalculator,
    ScoreCurve,
    compute_curve_within_budget,
    compute_training_score,
    evaluate_training_set,
    get_cached_curve,
    get_curve_coordinates,
    write_bundled_curves,
)
from .duality import DualityAnalysis, SupportVectorStatus, analyze_duality, get_class_pairs
from .error_groups import ErrorGroup, group_errors
from .importance import (
    LinearWeights,
    PermutationImportance,
    compute_linear_weights,
    compute_permutation_importance,
    iter_importance_steps,
)
from .leakage import find_leaking_column

__all__ = [
    "ContributionArrays",
    "CurveCalculator",
    "DualityAnalysis",
    "ErrorGroup",
    "LinearWeights",
    "PermutationImportance",
    "ScoreCurve",
    "SupportVectorStatus",
    "analyze_duality",
    "compute_contributions",
    "compute_curve_within_budget",
    "compute_linear_weights",
    "compute_permutation_importance",
    "compute_training_score",
    "evaluate_training_set",
    "find_leaking_column",
    "get_cached_curve",
    "get_class_pairs",
    "get_curve_coordinates",
    "group_errors",
    "iter_importance_steps",
    "write_bundled_curves",
]
