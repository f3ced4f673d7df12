"""The entries of the legend below the canvas: a summary of the fit, or the values under the pointer."""

import numpy as np

from ....engine.common import format_number, tr
from ....engine.playground import FitResponse, SceneFit
from ....engine.svm import TargetType
from ...widgets import ERROR_MARKER

#: Each entry is a marker (a class index, ERROR_MARKER or None) and a text.
type LegendEntries = list[tuple[int | None, str]]


def build_fit_legend(response: FitResponse) -> LegendEntries:
    """Return a summary of `response.fit`, or the error message if there is no fit."""
    fit = response.fit
    if not fit:
        return [(None, response.error_message)]
    model = fit.model
    threshold_entries: LegendEntries = []
    if model.threshold:
        threshold_entries = [(None, tr("Threshold: {value}").format(value=format_number(model.threshold)))]
    if embedding := response.embedding:
        if embedding.error_mask.any():
            text = tr("{count} on the wrong side of the plane").format(count=int(embedding.error_mask.sum()))
            return [(ERROR_MARKER, text), *threshold_entries]
        return [(None, tr("A plane separates the classes.")), *threshold_entries]
    support_mask, slack_mask, error_mask = fit.compute_point_masks(response.request.subproblem_index)
    subproblem = fit.subproblems[response.request.subproblem_index or 0]
    target_type = fit.scene.target_type
    train_count = int(fit.get_training_mask(response.request.subproblem_index).sum())
    support_text = tr("Support vectors: {count} of {points}").format(count=int(support_mask.sum()), points=train_count)
    entries: LegendEntries = [(None, support_text)]
    if target_type == TargetType.NONE:
        entries.append((None, tr("Outliers: {count}").format(count=int(slack_mask.sum()))))
    elif subproblem.epsilon is not None:
        entries.append((None, tr("Outside the tube: {count}").format(count=int(slack_mask.sum()))))
        entries.append((None, f"ε = {format_number(subproblem.epsilon, 2)}"))
    elif subproblem.margin and not _shows_all_classes(response):
        entries.append((None, tr("Margin: {width}").format(width=format_number(subproblem.margin))))
    if error_mask.any():
        entries.append((ERROR_MARKER, tr("{count} wrong").format(count=int(error_mask.sum()))))
    if model.predictor.solution.reached_max_iterations:
        entries = [(None, tr("LIBSVM reached its iteration limit. Lower C."))]
    return entries + threshold_entries


def build_hover_legend(
    response: FitResponse, coordinates: tuple[float, float], point_index: int | None
) -> LegendEntries:
    """Return the votes or the decision value at `coordinates`, with α and ξ if `point_index` is given.

    `response` must have a fit.
    """
    fit = response.fit
    subproblem_index = response.request.subproblem_index or 0
    assert fit
    if point_index is not None:
        coordinates = fit.scene.points[point_index][:2]
    if _shows_all_classes(response):
        return _build_vote_legend(fit, coordinates)
    subproblem = fit.subproblems[subproblem_index]
    decision_value = fit.compute_decision_values(np.array([coordinates]))[0, subproblem_index]
    texts = [f"f(x) = {decision_value:+.2f}"]
    if point_index is not None:
        texts += [f"α = {format_number(abs(subproblem.coef[point_index]))}", f"ξ = {subproblem.slack[point_index]:.2f}"]
    return [(None, text) for text in texts]


def _shows_all_classes(response: FitResponse) -> bool:
    """Return whether `response` shows a whole multi-class model, rather than one binary classifier."""
    return response.request.subproblem_index is None and len(response.request.scene.classes) > 2


def _build_vote_legend(fit: SceneFit, coordinates: tuple[float, float]) -> LegendEntries:
    if not fit.model.task.strategy.is_pairwise:
        values = fit.compute_decision_values(np.array([coordinates]))[0]
        pairs = zip(fit.scene.classes, values, strict=True)
        return [(None, "f(x)"), *((label, f"{value:+.2f}") for label, value in pairs)]
    votes = fit.count_votes(*coordinates)
    entries: LegendEntries = [(None, tr("Votes")), *((label, str(count)) for label, count in votes.items())]
    return [*entries, (None, tr("a tie"))] if max(votes.values()) == 1 else entries
