"""Tables and text that describe a model: support vectors, objectives, feature importance and weights."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common import Percentage, tr, truncate_name
from ..inspection import DualityAnalysis, LinearWeights, PermutationImportance, SupportVectorStatus, get_class_pairs
from ..svm import EPSILON_PARAMETER, DualForm, OneClassTask
from ..training import Model, Run
from .formatting import format_metric_value, get_class_display_names
from .summary import KeyMetric
from .tables import Table, TableRow

#: A relative duality gap above this is reported with its cause.
_LARGE_DUALITY_GAP = 0.01


@dataclass(frozen=True)
class _Terminology:
    """The labels and formulas that differ between SVM types."""

    width_label: str
    width_note: str
    value_label: str
    primal_formula: str
    dual_formula: str
    #: Indexed by SupportVectorStatus.
    status_labels: tuple[str, ...]


def _get_terminology(run: Run) -> _Terminology:
    if not run.model.classes:
        is_epsilon_svr = EPSILON_PARAMETER in run.parameters.hyperparameters
        primal = "½‖w‖² + C Σξ" if is_epsilon_svr else "½‖w‖² + C (νnε + Σξ)"
        dual = "Σαy − ε Σ|α| − ½‖w‖²" if is_epsilon_svr else "Σαy − ½‖w‖²"
        status_labels = tr("on the tube's edge"), tr("outside the tube")
        return _Terminology(tr("Tube, 2ε"), tr("in the label's units"), "y − f(x)", primal, dual, status_labels)
    feature_note = tr("in the features' units") if run.settings.scale == "none" else tr("in scaled features")
    width_note = feature_note if run.kernel.is_linear else tr("in the kernel's space")
    if isinstance(run.model.task, OneClassTask):
        status_labels = tr("on the boundary"), tr("outside it")
        return _Terminology(tr("Margin, ρ/‖w‖"), width_note, "f(x)", "½‖w‖² + Σξ − νnρ", "−½‖w‖²", status_labels)
    value_label = tr("Functional margin") if run.model.task.dual_form is DualForm.WESTON_WATKINS else "y·f(x)"
    class_status_labels = tr("on the margin"), tr("inside the margin"), tr("wrong side")
    return _Terminology(tr("Margin, 2/‖w‖"), width_note, value_label, "½‖w‖² + C Σξ", "Σα − ½‖w‖²", class_status_labels)


def format_subproblem_names(run: Run) -> list[str]:
    """Return a name for each subproblem that `analyze_duality` accepts, or `[""]` if there is only one."""
    class_pairs = get_class_pairs(run.model)
    if len(class_pairs) == 1:
        return [""]
    names = [truncate_name(name) for name in get_class_display_names(run.model.schema)]
    template = tr("{one} against {other}")
    return [
        template.format(one=names[positive], other=tr("the rest") if negative is None else names[negative])
        for positive, negative in class_pairs
    ]


def compute_duality_metrics(run: Run, analysis: DualityAnalysis) -> list[KeyMetric]:
    """Return the margin width, the support vector count and the total slack.

    Without bounded support vectors the slack is only the solver's tolerance, and is shown as 0.
    """
    terminology = _get_terminology(run)
    misclassified_count = analysis.count_support_vectors(SupportVectorStatus.MISCLASSIFIED)
    support_text = tr("{count:,} of {rows:,}").format(
        count=len(analysis.support_indices), rows=analysis.train_sample_count
    )
    status_template = tr("{free:,} free, {bounded:,} bounded")
    if len(terminology.status_labels) > SupportVectorStatus.MISCLASSIFIED:
        slack_note = tr("on the wrong side: {count:,}").format(count=misclassified_count)
    else:
        slack_note = f"{terminology.status_labels[SupportVectorStatus.BOUNDED]}: {analysis.bounded_count:,}"
    return [
        KeyMetric(terminology.width_label, format_metric_value(analysis.margin_width, 3), terminology.width_note),
        KeyMetric(
            tr("Support vectors"),
            support_text,
            status_template.format(
                free=analysis.count_support_vectors(SupportVectorStatus.FREE), bounded=analysis.bounded_count
            ),
            tr(
                "A free support vector lies exactly on the margin or the tube's edge. A bounded one may violate it, "
                "and its α is at the upper bound."
            ),
        ),
        KeyMetric(
            tr("Total slack, Σξ"),
            format_metric_value(analysis.total_slack if analysis.bounded_count else 0),
            slack_note,
            tr("A row's slack ξ is how far it violates the margin or the tube."),
        ),
    ]


def build_objectives_table(run: Run, analysis: DualityAnalysis) -> Table:
    """Return a table of the primal and dual objectives, the bias, ‖w‖ and the bound on α, omitting any NaN."""
    terminology = _get_terminology(run)
    rows: list[tuple[str, float]] = [
        (f"{tr('Primal')}  {terminology.primal_formula}", analysis.primal_objective),
        (f"{tr('Dual')}  {terminology.dual_formula}", analysis.dual_objective),
        ("b = −ρ", analysis.bias),
        ("‖w‖", analysis.weight_norm),
        (tr("Bound on α"), analysis.alpha_bound),
    ]
    formatted_rows = [(name, format_metric_value(value, 6)) for name, value in rows if not math.isnan(value)]
    return Table.from_rows(tr("Objectives"), (tr("Measure"), tr("Value")), formatted_rows)


def describe_duality_gap(run: Run, analysis: DualityAnalysis) -> str:
    """Return a sentence on the relative duality gap, or on why it does not apply."""
    if not run.kernel.is_positive_semidefinite and (analysis.squared_weight_norm <= 0 or run.kernel.libsvm_type):
        return tr(
            "This kernel is not positive semi-definite, so the margin and the objectives may not have their usual"
            " meaning."
        )
    magnitude = max(abs(analysis.primal_objective), abs(analysis.dual_objective)) or 1
    gap = abs(analysis.primal_objective - analysis.dual_objective) / magnitude
    gap_text = format_metric_value(max(100 * gap, 1e-6), 2) + "%"
    if gap > _LARGE_DUALITY_GAP:
        return tr("The duality gap is {gap}: LIBSVM stops with a small residual slack, which C magnifies.").format(
            gap=gap_text
        )
    return tr("The duality gap is at most {gap}, so no solution can be better by more than that.").format(gap=gap_text)


def build_support_vectors_table(run: Run, analysis: DualityAnalysis) -> Table:
    """Return a table of the support vectors. A free one's slack is only the solver's tolerance, and is shown as 0."""
    dataset = run.dataset
    terminology = _get_terminology(run)
    encoder = dataset.encoder
    class_names = get_class_display_names(dataset.schema) if dataset.count_classes() else ()

    def build_row(index: int) -> TableRow:
        sample_index = analysis.support_indices[index]
        status = analysis.statuses[index]
        is_free = status == SupportVectorStatus.FREE
        slack = 0 if is_free else analysis.slack[index]
        line = str(dataset.lines[sample_index])
        return (
            encoder.format_row(dataset.values[sample_index], line, ())[0] if encoder.endgame else line,
            *([class_names[dataset.labels[sample_index]]] if class_names else []),
            float(f"{analysis.alpha[index]:.6g}"),
            float(f"{slack:.4g}"),
            float(f"{analysis.functional_margins[index]:.4g}"),
            tr("free") if is_free else tr("bounded"),
            terminology.status_labels[status],
        )

    column_names = [tr("Position") if encoder.endgame else tr("Line")]
    if class_names:
        column_names.append(tr("Class"))
    column_names += ["α", "ξ", terminology.value_label, tr("Kind"), tr("Where")]
    return Table(tr("Support vectors, the most slack first"), column_names, len(analysis.support_indices), build_row)


def build_importance_table(importance: PermutationImportance) -> Table:
    """Return a table of the mean and standard deviation of each column's permutation importance."""
    value_type = Percentage if importance.scorer.display_scale == 100 else float
    rows: list[TableRow] = [
        (name, value_type(f"{decreases.mean():.4g}"), value_type(f"{decreases.std():.2g}"))
        for name, decreases in zip(importance.column_names, importance.score_decreases, strict=True)
    ]
    return Table.from_rows(tr("Importance"), (tr("Column"), format_importance_label(importance), "±"), rows)


def format_importance_label(importance: PermutationImportance) -> str:
    """Return the name of the importance values: a decrease in a score, or an increase in an error."""
    template = tr("Decrease in {measure}") if importance.scorer.perfect_score else tr("Increase in {measure}")
    return template.format(measure=tr(importance.scorer.display_name))


def describe_importance_method(importance: PermutationImportance) -> str:
    """Return a paragraph on how the permutation importance was computed."""
    template = (
        tr("Each column was shuffled {repeats} times among {rows:,} test rows.")
        if importance.is_held_out
        else tr("Each column was shuffled {repeats} times among {rows:,} rows, as there are no test rows.")
    )
    sentences = [template.format(repeats=importance.score_decreases.shape[1], rows=importance.sample_count)]
    if importance.total_column_count > len(importance.column_names):
        template = tr(
            "Of {columns:,} columns, only the {count} in which the positive and negative support vectors differ "
            "most were shuffled."
        )
        sentences.append(template.format(columns=importance.total_column_count, count=len(importance.column_names)))
    return " ".join([*sentences, tr("Correlated columns substitute for each other, so each appears less important.")])


def build_weights_table(model: Model, weights: LinearWeights, max_rows: int | None = None) -> Table:
    """Return a table of the weights on the scaled features, by decreasing magnitude.

    With one subproblem, it also has the weights on the unscaled features.
    """
    order = np.argsort(-np.abs(weights.scaled).max(axis=0), kind="stable")[:max_rows]
    has_one_subproblem = len(weights.machines) == 1
    columns = np.vstack([weights.scaled, weights.coef]) if has_one_subproblem else weights.scaled

    def build_row(index: int) -> TableRow:
        feature_index = int(order[index])
        return model.encoder.get_feature_name(feature_index), *columns[:, feature_index].tolist()

    title = tr("Weights towards “{name}”").format(name=weights.machines[0]) if has_one_subproblem else tr("Weights")
    column_names = (tr("Scaled"), tr("Per unit")) if has_one_subproblem else weights.machines
    return Table(title, (tr("Feature"), *column_names), len(order), build_row)


def build_importance_json(
    model: Model, importance: PermutationImportance, weights: LinearWeights | None
) -> dict[str, Any]:
    """Return the permutation importance, and any linear weights, as JSON values."""
    weights_json = None
    if weights is not None:
        weights_json = {
            "features": list(map(model.encoder.get_feature_name, range(model.feature_count))),
            "machines": weights.machines,
            "coef": weights.coef.tolist(),
            "intercept": weights.intercept.tolist(),
            "scaled": weights.scaled.tolist(),
        }
    return {
        "measure": importance.scorer.json_key.removeprefix("cv_"),
        "rows": importance.sample_count,
        "held_out": importance.is_held_out,
        "importance": [
            {
                "column": name,
                "mean": float(np.nan_to_num(decreases.mean())),
                "std": float(np.nan_to_num(decreases.std())),
            }
            for name, decreases in zip(importance.column_names, importance.score_decreases, strict=True)
        ],
        "weights": weights_json,
    }
