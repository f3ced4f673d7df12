"""No tab shows the previous model's plot, and no heatmap appears under another model's name."""

from dataclasses import replace
from functools import cache

import chess
import pytest
from support import train_small_run

from endgame_svm.engine.endgames import PlayerType
from endgame_svm.engine.reporting import format_candidate_summary
from endgame_svm.engine.training import Phase, Progress
from endgame_svm.gui.state.search_controller import SearchJob
from endgame_svm.gui.widgets import PlotView


@cache
def get_shared_run(**options):
    """Return a small run that is trained once, for tests that only display it."""
    return train_small_run(**options)


def wait_for_plots(tab, qtbot):
    def get_visible_views():
        return [view for view in tab.findChildren(PlotView) if view.isVisible()]

    qtbot.waitUntil(
        lambda: bool(views := get_visible_views()) and all(view.is_up_to_date for view in views), timeout=60_000
    )
    return get_visible_views()


@pytest.mark.parametrize("is_hidden", [False, True])
@pytest.mark.parametrize("name", ["training_tab", "errors_tab", "roc_tab", "importance_tab", "support_vectors_tab"])
def test_tab_after_model_change_has_no_previous_image(window, qtbot, name, is_hidden):
    tab = getattr(window.result_tabs, name)
    window.workspace.show_run(get_shared_run())
    window.tabs.setCurrentWidget(tab)
    views = wait_for_plots(tab, qtbot)
    if is_hidden:
        window.tabs.setCurrentWidget(window.result_tabs.history_tab)
    window.workspace.show_run(get_shared_run(seed=7))
    window.tabs.setCurrentWidget(tab)
    assert [view.displayed_plot for view in views] == [None] * len(views)
    assert wait_for_plots(tab, qtbot) == views


def test_plot_view_clear_drops_image_in_progress(window, qtbot, wait_for_tasks):
    view = window.training_tab.heatmap_view
    qtbot.waitUntil(lambda: view.is_up_to_date, timeout=60_000)
    view.show_plot(replace(view.plot, shows_scores=True))
    view._render_if_stale()
    view.clear()
    wait_for_tasks()
    assert view.displayed_plot is None


def test_threshold_change_discards_image_only_while_hidden(window, qtbot):
    tab = window.result_tabs.errors_tab
    window.tabs.setCurrentWidget(tab)
    (view,) = wait_for_plots(tab, qtbot)
    window.workspace.set_trial_threshold(0.5)
    assert view.displayed_plot is not None
    window.tabs.setCurrentWidget(window.training_tab)
    window.workspace.set_trial_threshold(1.0)
    window.tabs.setCurrentWidget(tab)
    assert view.displayed_plot is None


def test_form_follows_playing_model(window, wait_for_tasks, monkeypatch):
    # This model takes seconds to predict its training rows, and its training score is not under test.
    monkeypatch.setattr("endgame_svm.gui.tabs.training.search_view.compute_training_score", lambda run: 0.0)
    window.board.game_controls.player_combos[chess.WHITE].value_selected.emit(PlayerType.SVM)
    wait_for_tasks()
    assert window.workspace.run.name == "krk-depth"
    assert window.training_tab.form.preset_combo.get_value() == "krk-depth"
    assert window.training_tab.search_view.caption_label.isHidden()


def test_caption_names_run_while_form_differs(window):
    form = window.training_tab.form
    caption = window.training_tab.search_view.caption_label
    form.preset_combo.value_selected.emit("kpk-best")
    assert caption.isVisible()
    assert "Course exercise" in caption.text()
    form.preset_combo.value_selected.emit("course")
    assert caption.isHidden()


def test_best_so_far_describes_drawn_heatmap(window, qtbot):
    run = get_shared_run()
    search_view = window.training_tab.search_view
    parameters = run.search_results.get_pruned_candidates()[0]
    partial_results = replace(
        run.search_results, candidates={parameters: run.search_results.candidates[parameters]}, best_parameters=None
    )
    window.search_controller.current_job = job = SearchJob(run.settings, run.dataset, [])
    previous_text = " "
    for results in partial_results, run.search_results:
        job.progress = Progress(Phase.COARSE_SEARCH, results, 0.5, None)
        window.search_controller.state_changed.emit()
        assert search_view.detail_label.text() == previous_text
        qtbot.waitUntil(lambda: search_view.heatmap_view.is_up_to_date, timeout=60_000)
        previous_text = search_view.detail_label.text()
        assert previous_text == "Best so far: " + format_candidate_summary(results, results.get_provisional_best())
