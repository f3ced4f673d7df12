"""Assertions that the window displays its current run."""

import numpy as np

from endgame_svm.engine.inspection import analyze_duality
from endgame_svm.engine.reporting import build_scores_table, build_support_vectors_table, format_headline
from endgame_svm.engine.svm import TargetType
from endgame_svm.engine.training import get_preset_title
from endgame_svm.gui.state import Page

_FORMULAS = {"x": lambda x, y: x, "y": lambda x, y: y, "x² + y²": lambda x, y: x**2 + y**2, "x · y": np.multiply}


def assert_picture_matches_model(window):
    """Assert that the playground's regions or curve, support vectors and errors are those of the workspace's model."""
    run = window.workspace.run
    model = window.workspace.model
    scene = window.playground.scene
    response = window.playground.canvas.response

    def predict(x, y):
        return model.predict_with_scores(
            np.column_stack([_FORMULAS[name](x, y) for name in model.encoder.get_feature_names()])
        )

    assert response.request.scene == scene
    assert run.parameters == scene.parameters
    assert run.model.task.name == scene.svm
    assert run.kernel.name == scene.kernel
    assert np.array_equal(run.dataset.values[:, 0], scene.coordinates[:, 0])
    is_support, _, is_misclassified = response.fit.compute_point_masks(None)
    assert set(np.flatnonzero(is_support)) == set(run.support_indices)
    if scene.target_type == TargetType.CONTINUOUS:
        x, y = response.geometry.boundary[0].T
        limit = 50 * response.geometry.extent.half_height
        np.testing.assert_allclose(y, predict(x, y)[0].clip(-limit, limit), atol=1e-6)
    elif response.request.subproblem_index is None:
        regions, confidence = response.geometry.regions
        half_width, half_height = response.geometry.extent
        x, y = np.meshgrid(
            np.linspace(-half_width, half_width, regions.shape[1]),
            np.linspace(-half_height, half_height, regions.shape[0]),
        )
        predicted, scores = predict(x.ravel(), y.ravel())
        if scene.target_type == TargetType.NONE:
            assert np.array_equal(confidence.ravel() > 0, scores > 0)
        else:
            assert np.array_equal(regions.ravel(), np.array(scene.classes)[predicted])
            assert np.array_equal(
                is_misclassified, model.predict_with_scores(run.dataset.values)[0] != run.dataset.labels
            )


def assert_runs_equal(actual, expected):
    """Assert that two runs have the same predictions and metrics. Their pruned candidates may differ in folds."""
    values = expected.dataset.values[:200]
    for actual_array, expected_array in zip(
        actual.model.predict_with_scores(values), expected.model.predict_with_scores(values), strict=True
    ):
        np.testing.assert_allclose(actual_array, expected_array, rtol=1e-9, atol=1e-9)
    assert actual.name == expected.name
    assert actual.parameters == expected.parameters
    assert actual.candidate == expected.candidate
    assert actual.settings.get_cache_key() == expected.settings.get_cache_key()
    assert list(build_scores_table(actual, actual.test_evaluation)) == list(
        build_scores_table(expected, expected.test_evaluation)
    )


def assert_window_shows_current_run(window):
    """Assert that the top bar, the page and the current tab of an idle `window` all display the workspace's run."""
    workspace = window.workspace
    run = workspace.run
    assert window.top_bar.page_selector.get_value() == workspace.page
    if not workspace.has_run:
        assert not window.top_bar.model_button.score_text
        assert (
            window.training_tab.isVisible()
            or not window.result_tabs.isVisible()
            or window.result_tabs.history_tab.isVisible()
        )
        return
    assert window.top_bar.model_button.model_name == get_preset_title(run.name)
    assert window.top_bar.model_button.score_text == ("" if workspace.has_trial_threshold else format_headline(run))
    assert window.training_tab.form.read_options == run.settings.read_options
    if workspace.page == Page.PLAYGROUND:
        assert_picture_matches_model(window)
        assert np.array_equal(window.training_tab.form.get_dataset().values, run.dataset.values)
    elif workspace.page == Page.DATA:
        assert window.data._content.model.predictor is run.model.predictor
    else:
        _assert_prediction_matches_model(window.board, workspace.model)
    _assert_tab_matches_run(window)


def _assert_prediction_matches_model(board, model):
    summary = board.card.summary
    if summary.prediction and model.task.has_probabilities:
        labels, scores = model.predict_with_scores((summary.position_after_move or board.position).array)
        assert summary.prediction_text == model.classes[labels[0]]
        assert f"{scores[0]:+.3f}" in summary.prediction.score_text


def _assert_tab_matches_run(window):
    result_tabs = window.result_tabs
    run = window.workspace.run
    evaluation = window.workspace.evaluation
    if result_tabs.summary_tab.isVisible():
        assert list(result_tabs.summary_tab.scores_view.table) == list(build_scores_table(run, evaluation))
    elif result_tabs.support_vectors_tab.isVisible():
        expected = build_support_vectors_table(
            run, analyze_duality(run, result_tabs.support_vectors_tab.subproblem_combo.get_value())
        )
        assert list(result_tabs.support_vectors_tab.vector_table.table) == list(expected)
    elif result_tabs.roc_tab.isVisible():
        assert result_tabs.roc_tab.roc_view.plot.evaluation is evaluation
    elif result_tabs.training_tab.heatmap_view.isVisible() and not window.search_controller.current_job:
        plot = result_tabs.training_tab.heatmap_view.plot
        # A model that did not come from a search is shown with the empty grid that Train would search.
        assert plot.results.candidates.keys() == run.search_results.candidates.keys() or (
            run.is_user_selected and not plot.results.candidates
        )
