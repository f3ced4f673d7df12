"""A run for people and for programs: tables, hints, JSON and the command that repeats it."""

from .cause_tables import build_error_causes_table
from .cell_words import format_candidate_details, format_candidate_summary
from .chosen_rows import (
    build_sampling_rounds_table,
    describe_sampling_outcome,
    describe_sampling_parameters,
    format_check_scope,
    get_error_count_label,
)
from .class_words import get_class_display_names, with_class_display_names
from .command_line import build_reproduction_command, format_flag, format_option_as_flag, join_shell_arguments
from .evaluation_tables import (
    build_auc_table,
    build_class_metrics_table,
    build_confusion_matrix_table,
    build_precision_recall_table,
    build_roc_table,
    build_row_predictions_table,
    build_worst_errors_table,
)
from .explanation import ContributionBreakdown, ContributionGroup, Explanation
from .feature_tables import build_features_table
from .highlights import KeyMetric, compute_key_metrics, describe_evaluation_rows, format_auc
from .hints import (
    build_grid_edge_hint,
    build_weak_model_hint,
    collect_run_hints,
    get_attribution,
    get_suggested_options,
)
from .history_tables import (
    EXTRA_METRIC_COLUMN,
    LOWER_IS_BETTER,
    build_comparison_table,
    build_history_table,
    compute_extra_metric,
    format_numbered_names,
    get_extra_metric_labels,
)
from .importance_tables import (
    build_importance_json,
    build_importance_table,
    build_weights_table,
    describe_importance_method,
    format_importance_label,
)
from .inside_tables import (
    build_objectives_table,
    build_support_vectors_table,
    compute_duality_metrics,
    describe_duality_gap,
    format_subproblem_names,
)
from .json_figures import build_json_summary
from .method import describe_method
from .numbers import format_metric_value, format_parameter_value, format_parameters, format_percent
from .option_words import format_option_as_control
from .run_tables import build_model_table, build_scores_table, build_settings_table, format_headline
from .search_tables import build_candidates_table, build_kernels_table, build_score_curve_table
from .tables import Table, align_columns, escape_control_characters, format_cell
from .verdicts import PositionPredictions, build_predictions_table

__all__ = [
    "EXTRA_METRIC_COLUMN",
    "LOWER_IS_BETTER",
    "ContributionBreakdown",
    "ContributionGroup",
    "Explanation",
    "KeyMetric",
    "PositionPredictions",
    "Table",
    "align_columns",
    "build_auc_table",
    "build_candidates_table",
    "build_class_metrics_table",
    "build_comparison_table",
    "build_confusion_matrix_table",
    "build_error_causes_table",
    "build_features_table",
    "build_grid_edge_hint",
    "build_history_table",
    "build_importance_json",
    "build_importance_table",
    "build_json_summary",
    "build_kernels_table",
    "build_model_table",
    "build_objectives_table",
    "build_precision_recall_table",
    "build_predictions_table",
    "build_reproduction_command",
    "build_roc_table",
    "build_row_predictions_table",
    "build_sampling_rounds_table",
    "build_score_curve_table",
    "build_scores_table",
    "build_settings_table",
    "build_support_vectors_table",
    "build_weak_model_hint",
    "build_weights_table",
    "build_worst_errors_table",
    "collect_run_hints",
    "compute_duality_metrics",
    "compute_extra_metric",
    "compute_key_metrics",
    "describe_duality_gap",
    "describe_evaluation_rows",
    "describe_importance_method",
    "describe_method",
    "describe_sampling_outcome",
    "describe_sampling_parameters",
    "escape_control_characters",
    "format_auc",
    "format_candidate_details",
    "format_candidate_summary",
    "format_cell",
    "format_check_scope",
    "format_flag",
    "format_headline",
    "format_importance_label",
    "format_metric_value",
    "format_numbered_names",
    "format_option_as_control",
    "format_option_as_flag",
    "format_parameter_value",
    "format_parameters",
    "format_percent",
    "format_subproblem_names",
    "get_attribution",
    "get_class_display_names",
    "get_error_count_label",
    "get_extra_metric_labels",
    "get_suggested_options",
    "join_shell_arguments",
    "with_class_display_names",
]
