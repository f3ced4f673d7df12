"""Seeded random user actions in the real window, with the same invariants checked after each.

For other walks, set RANDOM_WALK_SEEDS to a list such as 3,4,5 and RANDOM_WALK_ROUNDS to the visits to each page. A
failure prints the actions that led to it. The invariants hold whichever background task finishes first.
"""

import os
import random
import threading

import chess
import numpy as np
import pytest
from board_support import LEFT_BUTTON, drag_mouse, locate_painted_squares
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from support import make_blobs, select_combo_value
from window_checks import assert_runs_equal, assert_window_shows_current_run

from endgame_svm.engine.storage import HistoryEntry, list_history_entries, open_run
from endgame_svm.engine.svm import HYPERPARAMETERS, ParameterRange
from endgame_svm.gui.services import SEARCH_QUEUE
from endgame_svm.gui.state import FAST_QUEUE, SLOW_QUEUE, Page
from endgame_svm.gui.widgets import ChoiceField, dialogs
from endgame_svm.gui.window.import_dialog import ImportDialog

SEEDS = [int(seed) for seed in os.environ.get("RANDOM_WALK_SEEDS", "0").split(",")]
ROUND_COUNT = int(os.environ.get("RANDOM_WALK_ROUNDS", "1"))
SMALL_RANGES = {"log2c": (0, 2, 2), "log2g": (-3, -1, 2), "nu": (0.2, 0.4, 0.2), "epsilon": (0.2, 0.2, 1)}
CHOICE_FIELDS = ("svm", "kernel", "scale", "multiclass", "class_weights", "metric")


def write_data_files(directory):
    """Write a binary, a multi-class and a regression table into `directory`, and return their contents by path."""
    contents = {}
    for name, sizes in {"binary": (25, 15), "multiclass": (15, 15, 15), "regression": (40,)}.items():
        rows, labels = make_blobs(sizes, 2, separation=3)
        targets = ["abc"[label] for label in labels] if len(sizes) > 1 else np.sin(rows[:, 0]).round(3)
        lines = [f"{x:.3f},{z:.3f},{target}\n" for (x, z), target in zip(rows, targets, strict=True)]
        path = directory / f"{name}.csv"
        contents[path] = "".join(["width,depth,target\n", *lines]).encode()
        path.write_bytes(contents[path])
    return contents


class RandomWalk:
    """Simulates a user of `window`. An action does nothing if its control is hidden or disabled."""

    def __init__(self, window, seed, directory, wait_until_idle):
        self.window = window
        self.workspace = window.workspace
        self.random = random.Random(seed)
        self.directory = directory
        self.wait_until_idle = wait_until_idle
        self.data_files = write_data_files(directory)
        #: The path that the patched save dialog returns.
        self.output_path = None
        self.saved_paths = []
        self.checked_runs = [self.workspace.run]
        #: The playground's points as the user last left them, or None after opening a run, which brings its own.
        self.expected_points = None

    def visit_page(self, page):
        """Edit and train on the page `place`, then perform every action there in a random order."""
        actions = [self.switch_page, self.switch_tab, self.change_form, self.select_candidate, self.save_temporary_run]
        actions += [self.set_threshold, self.open_run, self.export_model, self.interrupt_search, self.edit_page]
        if page == Page.PLAYGROUND:
            actions += [self.edit_page] * 4 + [self.switch_tab, self.train]
        self.random.shuffle(actions)
        for action in (self.edit_page, self.train, *actions):
            if self.workspace.page != page:
                self.perform(self.switch_page, page)
            self.perform(action)

    def perform(self, action, *arguments):
        """Call `action`, wait for its effects, and check the invariants."""
        print(self.workspace.page, action.__name__, *arguments)
        action(*arguments)
        self.wait_until_idle()
        assert_window_shows_current_run(self.window)
        if self.expected_points is not None:
            assert self.window.playground.scene.points == self.expected_points
        assert {path: path.read_bytes() for path in self.data_files} == self.data_files
        self.check_saved_run()

    def check_saved_run(self):
        """Save the current run if it is new, and compare the reopened file, and any in the history, with it."""
        run = self.workspace.run
        if not self.workspace.has_run or run in self.checked_runs:
            return
        self.checked_runs.append(run)
        self.output_path = self.directory / f"run-{len(self.saved_paths)}.esvm"
        self.window.file_menu.save_action.trigger()
        self.wait_until_idle()
        self.saved_paths.append(self.output_path)
        for path in filter(None, (self.output_path, self.workspace.path)):
            assert_runs_equal(open_run(path), run)

    def select(self, options):
        """Return a random one of `options`, and log it."""
        option = self.random.choice(list(options))
        print("   ", option)
        return option

    def switch_page(self, page=None):
        self.window.top_bar.page_selector.segments[page or self.select(Page)].click()

    def switch_tab(self):
        tabs = self.window.tabs
        if tabs.isVisible():
            tabs.setCurrentIndex(self.select(index for index in range(tabs.count()) if tabs.isTabVisible(index)))

    def edit_page(self):
        if self.workspace.page == Page.ENDGAMES:
            self.drag_piece()
        elif self.workspace.page == Page.DATA:
            self.open_data_file()
        else:
            self.edit_playground()

    def drag_piece(self):
        locate = locate_painted_squares(self.window.board.view)
        source = self.select(self.window.board.position.squares)
        drag_mouse(self.window, locate(source), locate(self.select(chess.SQUARES)))

    def open_data_file(self):
        self.window.file_menu.open_path(self.select(self.data_files))
        self.wait_until_idle()
        (dialog,) = [widget for widget in self.window.findChildren(ImportDialog) if widget.isVisible()]
        dialog.settings_button.click()
        if self.select([False, True]):
            self.train()

    def edit_playground(self):
        playground = self.window.playground
        view = playground.canvas.view_2d
        edit = self.select(
            ["add"] * 3
            + ["slider"] * 3
            + ["example", "svm_combo", "kernel_combo", "feature_map", "clear_action", "undo_action"]
        )
        if edit == "add":
            playground.tool_selector.tool_actions[self.select(range(3))].trigger()
            position = QPoint(self.random.randrange(view.width()), self.random.randrange(view.height()))
            QTest.mouseClick(view, self.select([LEFT_BUTTON] * 4 + [Qt.MouseButton.RightButton]), pos=position)
        elif edit == "slider":
            sliders = playground.sliders.sliders
            slider = sliders[self.select(name for name, widget in sliders.items() if widget.isVisible())].slider
            # Values in the upper half of a slider can take LIBSVM minutes to fit.
            slider.setValue(self.select(range(slider.minimum(), (slider.minimum() + slider.maximum()) // 2)))
        elif edit == "example":
            playground.scene_controls.example_actions[self.select(playground.scene_controls.example_actions)].trigger()
        elif edit in ("svm_combo", "kernel_combo"):
            self.select_random_item(getattr(playground.scene_controls, edit))
        elif edit == "feature_map":
            playground.view_3d_action.trigger()
            feature_maps = playground.canvas.feature_map_selector.segments
            if playground.canvas.is_3d:
                feature_maps[self.select(feature_maps)].click()
        else:
            getattr(playground, edit).trigger()
        self.expected_points = playground.scene.points

    def select_random_item(self, box):
        box.setCurrentIndex(self.select(range(box.count())))
        select_combo_value(box, box.get_value())

    def show_form(self):
        """Show the settings form, and return whether the page has one."""
        if self.window.tabs.isVisible():
            self.window.tabs.setCurrentWidget(self.window.training_tab)
            self.window.training_tab.expand_settings()
        return self.window.training_tab.form.isVisible()

    def change_form(self):
        if not self.show_form():
            return
        fields = self.window.training_tab.form.fields
        field = fields[self.select(name for name in CHOICE_FIELDS if fields[name].isVisible())]
        if isinstance(field, ChoiceField):
            self.select_random_item(field.combo_box)
        else:
            field.set_value("balanced")
            field.edited.emit()

    def start_search(self):
        """Enter a grid of a few candidates, and press Train."""
        if not self.show_form():
            return
        fields = self.window.training_tab.form.fields
        values = {name: ParameterRange(*SMALL_RANGES[name]) for name in HYPERPARAMETERS} | {"refine": False}
        if self.workspace.page == Page.ENDGAMES:
            values["train_size"] = 100
        elif self.workspace.page == Page.PLAYGROUND and self.window.playground.scene.svm == "one-class":
            values = {}  # Without labels there is only one candidate.
        for name, value in values.items():
            fields[name].set_value(value)
            fields[name].edited.emit()
        self.window.training_tab.start_button.click()

    def train(self):
        """Train, sometimes immediately after a playground edit, and check that the page does not change."""
        page = self.workspace.page
        if page == Page.PLAYGROUND and self.select([False, True]):
            self.edit_playground()
        self.start_search()
        self.wait_until_idle()
        assert self.workspace.page == page

    def interrupt_search(self):
        """Act while a search is pending, then let it finish, or stop it and train again."""
        search_allowed = threading.Event()
        SEARCH_QUEUE.submit_task(self.window, search_allowed.wait)
        try:
            self.start_search()
            edit = self.edit_playground if self.workspace.page == Page.PLAYGROUND else self.switch_tab
            if self.select([False, False, True]):
                self.switch_page()
            else:
                edit()
            if is_stopped := self.select([False, True]):
                self.window.training_tab.search_view.stop_button.click()
        finally:
            search_allowed.set()
        if is_stopped:
            self.wait_until_idle()
            self.train()

    def select_candidate(self):
        training_tab = self.window.training_tab
        if not self.show_form():
            return
        training_tab.settings_button.click()
        self.wait_until_idle()
        search_results = training_tab.heatmap_view.plot.results
        if search_results.candidates and training_tab.heatmap_view.isVisible():
            candidates = sorted(search_results.candidates)
            training_tab.heatmap_view.candidate_clicked.emit(self.select(candidates), search_results.kernel_name)

    def save_temporary_run(self):
        if self.window.top_bar.save_run_button.isVisible():
            self.window.top_bar.save_run_button.click()

    def set_threshold(self):
        results = self.window.result_tabs
        if not (results.isVisible() and self.workspace.has_run and self.workspace.evaluation.has_threshold):
            return
        results.tabs.setCurrentWidget(results.roc_tab)
        self.wait_until_idle()
        bar = results.threshold_bar
        self.select_random_item(bar.positive_class_combo)
        bar.spin_box.setValue(self.select([-2, -0.5, 0.3, 1, 1e9]))
        if rule := self.select([None, "value", "eer"]):
            bar.rule_actions.get(rule, bar.commit_value_action).trigger()

    def open_run(self):
        if self.saved_paths:
            self.expected_points = None
            self.window.file_menu.open_path(self.select(self.saved_paths))

    def export_model(self):
        """Export to a new path, or try to overwrite the current run's data file."""
        if not self.workspace.has_run:
            return
        file_format = self.select(["libsvm", "onnx"])
        self.output_path = self.directory / f"export-{self.random.getrandbits(32)}.{file_format}"
        if self.workspace.page == Page.DATA and self.select([False, True]):
            self.output_path = self.directory / self.workspace.run.dataset.name
        self.window.file_menu.export_actions[file_format].trigger()


@pytest.mark.parametrize("seed", SEEDS)
def test_random_walk_keeps_invariants(seed, window, wait_for_tasks, shown_messages, qtbot, home, tmp_path, monkeypatch):
    def wait_and_check_log():
        wait_for_tasks()
        if not (FAST_QUEUE.is_idle and SLOW_QUEUE.is_idle):
            qtbot.waitUntil(lambda: FAST_QUEUE.is_idle and SLOW_QUEUE.is_idle, timeout=120_000)
            wait_for_tasks()
        log_path = home / "errors.log"
        assert not log_path.exists(), log_path.read_text("utf-8")

    walk = RandomWalk(window, seed, tmp_path, wait_and_check_log)
    monkeypatch.setattr(dialogs, "prompt_save_path", lambda *_: walk.output_path)
    for _ in range(ROUND_COUNT):
        for page in walk.random.sample(list(Page), len(Page)):
            walk.visit_page(page)
    print("Messages:", *shown_messages, sep="\n")
    entries = list_history_entries()
    assert entries
    assert all(isinstance(entry, HistoryEntry) and open_run(entry.path) for entry in entries)
