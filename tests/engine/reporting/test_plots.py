from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from support import make_blobs, make_wave, train_on_arrays

from endgame_svm.engine.reporting import compute_key_metrics, format_metric_value, format_parameters, format_percent
from endgame_svm.engine.reporting.plots import (
    LIGHT_PALETTE,
    CalibrationPlot,
    ConfusionMatrixPlot,
    HeatmapPlot,
    RocPlot,
    draw_on_canvas,
)
from endgame_svm.engine.reporting.plots.heatmap import ColorScale
from endgame_svm.engine.svm import EPSILON_PARAMETER


def get_plot_texts(plot, size_inches=(6, 4)):
    with draw_on_canvas(plot, LIGHT_PALETTE, size_inches, 72) as canvas:
        return [text.get_text() for container in (canvas.figure, *canvas.figure.axes) for text in container.texts]


def test_number_formatting_never_rounds_to_0_or_100_percent(course):
    assert [format_percent(rate, 0) for rate in (0.9978, 0.99999, 1, 0.002, 0)] == [
        "99.8%",
        "99.999%",
        "100%",
        "0.2%",
        "0%",
    ]
    assert [format_metric_value(x, 6) for x in (8192, -1620.791, 3e-5, 3561078.2)] == [
        "8,192",
        "−1,620.79",
        "0.00003",
        "3,561,078",
    ]
    assert format_parameters(course.parameters) == "C = 8,192, γ = 0.0032"


def test_key_metrics_show_interval_for_small_test_set(course):
    small_run = train_on_arrays(*make_blobs((50, 50)), c=1, gamma=1)
    assert "95% interval" in compute_key_metrics(small_run, small_run.test_evaluation)[0].note
    assert compute_key_metrics(course, course.test_evaluation)[0][1:3] == ("99.38%", "errors: 144")


@pytest.mark.parametrize("positive", [0, 1])
def test_confusion_matrix_labels_follow_positive_class(course, positive):
    abbreviations = [
        text
        for text in get_plot_texts(ConfusionMatrixPlot(course.build_evaluation(False, positive, 0)))
        if len(text) == 2
    ]
    assert abbreviations == ["TP", "FN", "FP", "TN"][:: -1 if positive else 1]


def test_roc_plot_colors_one_curve_for_multiclass():
    evaluation = train_on_arrays(*make_blobs((30, 30, 30)), c=1, gamma=1).test_evaluation
    with draw_on_canvas(RocPlot(evaluation, class_index=2), LIGHT_PALETTE, (5, 4), 72) as canvas:
        (line,) = [line for line in canvas.figure.axes[0].lines if line.get_color() in LIGHT_PALETTE.classes]
    assert np.array_equal(line.get_ydata(), 100 * evaluation.roc_curves[2].tpr)


def test_calibration_bins_match_scikit_learn(course):
    probabilities = course.compute_probabilities(course.test_evaluation)
    mean_probabilities, frequencies, _ = CalibrationPlot(course.test_evaluation, probabilities, 0).compute_bins()
    assert np.allclose(
        (frequencies, mean_probabilities),
        calibration_curve(course.test_evaluation.y_true == 0, probabilities[:, 0], n_bins=10, strategy="uniform"),
    )


def test_heatmap_favors_lowest_error_and_slices_third_hyperparameter():
    run = train_on_arrays(*make_wave(80), log2c="-3,3,3", log2g="-3,1,2", epsilon="0.1,0.5,0.2", exhaustive=True)
    results = run.search_results
    rmse = np.array([results.candidate_scorer.compute_score(candidate) for candidate in results.candidates.values()])
    intensities = ColorScale.from_results(results).compute_intensities(np.sort(rmse))
    assert (intensities[0], intensities[-1]) == (1, 0)
    assert (np.diff(intensities) <= 0).all()
    (best_panel,) = HeatmapPlot(results).panels
    (sliced_panel,) = HeatmapPlot(results, slice_coordinate=0.5).panels
    assert run.parameters in best_panel.coordinates
    assert {parameters[EPSILON_PARAMETER] for parameters in sliced_panel.coordinates} == {0.5}


def test_heatmap_curve_marks_infeasible_candidates():
    run = train_on_arrays(*make_blobs((80, 20)), svm="nu-svc", kernel="linear", nu="0.3,0.7,0.04", refine=True)
    plot = HeatmapPlot(run.search_results)
    assert len(plot.panels) == 1
    assert set(plot.panels[0].coordinates) == {
        *run.search_results.candidates,
        *run.search_results.failures,
    }
    assert any("ν is infeasible" in text for text in get_plot_texts(plot))


@pytest.mark.parametrize("size_inches", [(2.5, 1.8), (4.5, 3), (6.5, 3), (10, 6)])
def test_heatmap_tick_labels_do_not_overlap(course, size_inches):
    with draw_on_canvas(
        replace(HeatmapPlot(course.search_results), shows_scores=True), LIGHT_PALETTE, size_inches, 96
    ) as canvas:
        canvas.draw()
        for axes in canvas.figure.axes[:2]:
            boxes = [label.get_window_extent() for label in (*axes.get_xticklabels(), *axes.get_yticklabels())]
            assert all(box.count_overlaps(boxes) == 1 and box.x0 >= 0 for box in boxes)
