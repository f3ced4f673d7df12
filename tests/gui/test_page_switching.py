"""Tests that the settings form and the tabs follow the current page and its data."""

import time
from dataclasses import replace

import pytest
from support import TINY_GRID, make_blobs, make_tabular_dataset

from endgame_svm.engine.datasets import ReadOptions, load_dataset
from endgame_svm.engine.training import Settings
from endgame_svm.gui.state import SLOW_QUEUE, Page

SMALL_SETTINGS = Settings().with_options(train_size=300, **TINY_GRID)


@pytest.fixture
def import_file(window, wait_for_tasks, tmp_path):
    """A function that writes a small CSV file, opens it in the window, and returns its read options."""

    def write_and_import(name, train):
        rows, labels = make_blobs((20, 20), 2, separation=5)
        (tmp_path / name).write_text(
            "".join(f"{x:.3f},{z:.3f},{'ab'[label]}\n" for (x, z), label in zip(rows, labels, strict=True))
        )
        read_options = ReadOptions(str(tmp_path / name))
        window.file_menu.data_opened.emit(read_options, load_dataset(read_options), False, "auto")
        if train:
            form = window.training_tab.form
            form.set_settings(form.get_settings().with_options(**TINY_GRID), form.get_dataset())
            window.training_tab.start_training()
        wait_for_tasks()
        return read_options

    return write_and_import


def test_form_settings_kept_per_page(window, import_file):
    form = window.training_tab.form
    form.set_settings(SMALL_SETTINGS)
    read_options = import_file("a.csv", True)
    window.workspace.show_page(Page.ENDGAMES)
    assert form.get_settings().data == "krk"
    assert form.get_settings().train_size == 300
    window.workspace.show_page(Page.DATA)
    assert form.read_options == read_options


def test_form_follows_page_switch_during_search(window, import_file, wait_for_tasks):
    read_options = import_file("a.csv", True)
    window.workspace.show_page(Page.ENDGAMES)
    window.training_tab.form.set_settings(SMALL_SETTINGS)
    window.training_tab.start_training()
    window.workspace.show_page(Page.DATA)
    wait_for_tasks()
    assert window.workspace.page == Page.DATA
    assert window.training_tab.form.read_options == read_options
    window.workspace.show_page(Page.ENDGAMES)
    assert window.training_tab.form.get_settings().train_size == len(window.workspace.run.split.train_indices) == 300


def test_second_file_replaces_run_before_training(window, import_file):
    import_file("a.csv", True)
    second_options = import_file("b.csv", False)
    assert window.training_tab.form.isVisible()
    assert not window.workspace.has_run
    for page in Page.ENDGAMES, Page.DATA:
        window.workspace.show_page(page)
    assert window.training_tab.form.read_options == second_options
    assert window.workspace.recent_runs[0].run.dataset.name == "a.csv"


@pytest.mark.parametrize(("threshold", "expected"), [(3.0, "zero"), ("eer", "eer")])
def test_retraining_resets_numeric_threshold_and_keeps_rule(window, wait_for_tasks, threshold, expected):
    form = window.training_tab.form
    form.set_settings(SMALL_SETTINGS)
    window.training_tab.start_training()
    wait_for_tasks()
    window.workspace.commit_threshold(threshold)
    form.set_settings(replace(form.get_settings(), seed=1))
    window.training_tab.start_training()
    wait_for_tasks()
    assert window.workspace.run.settings.seed == 1
    assert window.workspace.run.settings.threshold == expected


def test_summary_tables_not_truncated(window, wait_for_tasks):
    window.training_tab.form.set_settings(Settings().with_options(svm="one-class", train_size=200, log2g=-1))
    window.training_tab.start_training()
    wait_for_tasks()
    summary = window.result_tabs.summary_tab
    window.tabs.setCurrentWidget(summary)
    wait_for_tasks()
    for table in summary.scores_view, summary.model_view:
        assert table.full_width - 2 <= table.view.horizontalHeader().length() <= table.view.viewport().width() + 2


def test_permutation_importance_cancelled_on_tab_switch(window, qtbot, monkeypatch):
    steps = []

    def iter_steps_forever(run):
        while True:
            time.sleep(0.001)
            steps.append(None)
            yield

    monkeypatch.setattr("endgame_svm.gui.tabs.importance.iter_importance_steps", iter_steps_forever)
    for _ in range(2):
        steps.clear()
        window.tabs.setCurrentWidget(window.result_tabs.importance_tab)
        qtbot.waitUntil(lambda: bool(steps))
        window.tabs.setCurrentWidget(window.training_tab)
        qtbot.waitUntil(lambda: SLOW_QUEUE.is_idle)


@pytest.mark.parametrize(("sizes", "expected_suffix"), [((2, 1), " · up to 5 folds"), ((30, 30), " · 5 folds")])
def test_form_summary_fold_count_for_small_dataset(window, sizes, expected_suffix):
    window.training_tab.form.set_data_file(ReadOptions(""), make_tabular_dataset(sizes))
    assert window.training_tab.form.format_summary().endswith(expected_suffix)
