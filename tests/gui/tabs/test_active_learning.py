"""Active learning in the training tab, and the labels of exhaustively verified models."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel
from support import TINY_GRID, make_parameters, train_small_run

from endgame_svm.engine.training import Settings, get_preset_title
from endgame_svm.engine.training.experiment import make_run_name

LEFT_BUTTON = Qt.MouseButton.LeftButton


def test_search_view_active_learning_shows_rounds_then_heatmap(window, wait_for_tasks):
    search_view = window.training_tab.search_view
    options = {"sampling": "uncertain", "train_size": 600}
    states = []
    window.training_tab._search_controller.state_changed.connect(
        lambda: states.append(
            len(search_view.sampling_view.plot.rounds) if search_view.sampling_view.isVisible() else "heatmap"
        )
    )
    window.training_tab.form.set_settings(Settings().with_options(**TINY_GRID | options))
    QTest.mouseClick(window.training_tab.start_button, LEFT_BUTTON)
    wait_for_tasks()
    run = window.workspace.run
    round_counts = states[: states.index("heatmap")]
    assert round_counts == sorted(round_counts)
    assert round_counts[0] == 0 < round_counts[-1]
    assert search_view.sampling_view.isVisible()
    assert search_view.sampling_view.plot.rounds == train_small_run(**options).sampling_history.rounds

    QTest.mouseClick(search_view.phase_selector.segments[search_view.heatmap_view], LEFT_BUTTON)
    assert search_view.heatmap_view.isVisible()
    assert not search_view.sampling_view.isVisible()
    search_view.heatmap_view.candidate_clicked.emit(make_parameters(1, -3), "rbf")
    wait_for_tasks()
    assert window.workspace.run.is_user_selected
    assert window.workspace.run.sampling_history is run.sampling_history
    assert search_view.heatmap_view.isVisible()

    window.bundled_actions["course"].trigger()
    wait_for_tasks()
    assert search_view.heatmap_view.isVisible()
    assert not search_view.phase_selector.isVisible()


def test_tabs_verified_model_never_mention_test_set(window, wait_for_tasks):
    window.bundled_actions["krk-perfect"].trigger()
    wait_for_tasks()
    assert window.top_bar.model_button.score_text == "100%, checked on all 28,056 positions"
    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        wait_for_tasks()
        visible_widgets = [
            widget
            for widget_class in (QLabel, QAbstractButton)
            for widget in window.findChildren(widget_class)
            if widget.isVisible()
        ]
        texts = [widget.text().lower() for widget in visible_widgets]
        assert not [text for text in texts if "test" in text.replace("no test", "")]


def test_run_name_perfect_model_with_changed_threshold_omits_never_wrong(window, wait_for_tasks):
    window.bundled_actions["krk-perfect"].trigger()
    wait_for_tasks()
    window.workspace.commit_threshold(2.0)
    wait_for_tasks()
    run = window.workspace.run
    assert len(run.test_evaluation.get_worst_indices())
    assert "never" not in window.top_bar.model_button.model_name
    assert "never" not in get_preset_title(make_run_name(run.dataset, run.settings, "rbf", None))
