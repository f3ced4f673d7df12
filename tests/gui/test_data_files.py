"""Tests of opening data files in the window: the import dialog, training on them, and protecting them from writes."""

import threading

import openpyxl
import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox
from support import TINY_GRID, make_blobs, select_combo_value

from endgame_svm.engine import train
from endgame_svm.engine.common import WriteError
from endgame_svm.engine.svm import TargetType
from endgame_svm.engine.training import Settings
from endgame_svm.gui.widgets import dialogs
from endgame_svm.gui.window.import_dialog import ImportDialog

ROWS = [
    [round(x, 3), round(z, 3), "ab"[target]]
    for (x, z), target in zip(*make_blobs((15, 15), 2, separation=6), strict=True)
]


def format_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def trigger_column_action(dialog, column, label, wait_for_tasks):
    """Trigger the enabled action that starts with `label` in the menu of `column`."""
    menu = dialog.column_table.create_column_menu(dialog.column_table.preview.header.index(column))
    (action,) = [item for item in menu.actions() if item.text().startswith(label) and item.isEnabled()]
    action.trigger()
    wait_for_tasks()


def get_column_roles(dialog):
    return [column.role.name for column in dialog.column_table.preview.columns]


@pytest.fixture
def open_import_dialog(window, wait_for_tasks, tmp_path):
    """A function that opens a file, first writing any `content` to it, and returns the import dialog."""

    def open_file(content=None, name="rows.csv"):
        if content:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else format_csv(content).encode())
        window.file_menu.open_path(tmp_path / name)
        wait_for_tasks()
        return [dialog for dialog in window.findChildren(ImportDialog) if dialog.isVisible()][-1]

    return open_file


def train_on_tiny_grid(window, wait_for_tasks):
    """Train on the form's data with a small grid, for tests that do not depend on the search."""
    form = window.training_tab.form
    form.set_settings(form.get_settings().with_options(**TINY_GRID), form.get_dataset())
    window.training_tab.start_training()
    wait_for_tasks()


def test_import_dialog_label_prompt_buttons(window, open_import_dialog, wait_for_tasks):
    dialog = open_import_dialog(
        [["came", "x", "gate"], *([target, x, "NEW"[index % 3]] for index, (x, _, target) in enumerate(ROWS))]
    )
    buttons = dialog.error_prompt.buttons
    assert [button.text() for button in buttons] == ["Label: came", "Label: gate", "Label: x"]
    assert not dialog.train_button.isEnabled()
    buttons[0].click()
    wait_for_tasks()
    assert not dialog.error_prompt.isVisible()
    dialog.train_button.click()
    wait_for_tasks()
    assert window.workspace.run.dataset.schema.label_name == "came"


def test_column_menu_sets_role_and_type(open_import_dialog, wait_for_tasks):
    body = ([index + 1, x if index % 10 else "", index % 4, z, target] for index, (x, z, target) in enumerate(ROWS))
    dialog = open_import_dialog([["id", "x", "floor", "z", "class"], *body])
    x_column = dialog.column_table.preview.columns[1]
    assert get_column_roles(dialog) == ["EXCLUDED", *["FEATURE"] * 3, "LABEL"]
    assert x_column.missing_count == 3
    assert x_column.missing_rows == {0, 10, 20}
    for column, label in ("id", "Feature"), ("floor", "Read as categories"), ("x", "Leave"):
        trigger_column_action(dialog, column, label, wait_for_tasks)
    assert dialog.dataset.encoder.get_feature_names() == ["id", *(f"floor = {index}" for index in range(4)), "z"]
    trigger_column_action(dialog, "z", "Label", wait_for_tasks)
    assert get_column_roles(dialog) == ["FEATURE", "EXCLUDED", "FEATURE", "LABEL", "FEATURE"]
    assert dialog.target_type_selector.get_value() == dialog.dataset.schema.target_type == TargetType.CONTINUOUS
    trigger_column_action(dialog, "floor", "Label", wait_for_tasks)
    trigger_column_action(dialog, "floor", "Read as numbers", wait_for_tasks)
    assert dialog.svm == "epsilon-svr"
    assert dialog.dataset.labels[:3].tolist() == [0, 1, 2]


def test_import_dialog_target_type_reaches_run(window, open_import_dialog, wait_for_tasks):
    dialog = open_import_dialog([[x, z, "ok"] for x, z, _ in ROWS])
    (button,) = dialog.error_prompt.buttons
    button.click()
    wait_for_tasks()
    assert dialog.target_type_selector.get_value() == dialog.dataset.schema.target_type == TargetType.NONE
    dialog.reject()
    dialog = open_import_dialog(ROWS[1:])
    dialog.target_type_selector.segments[TargetType.NONE].click()
    wait_for_tasks()
    trigger_column_action(dialog, "column 3", "Leave", wait_for_tasks)
    assert dialog.dataset.schema.target_type == TargetType.NONE
    assert get_column_roles(dialog) == ["FEATURE", "FEATURE", "EXCLUDED"]
    trigger_column_action(dialog, "column 3", "Label", wait_for_tasks)
    dialog.train_button.click()
    wait_for_tasks()
    assert window.workspace.run.model.task.name == "one-class"
    assert set(window.workspace.run.dataset.classes) == {*"ab"}


def test_import_dialog_read_option_fields(open_import_dialog, wait_for_tasks, tmp_path):
    workbook = openpyxl.Workbook()
    for sheet, rows in (workbook.active, ROWS[:9]), (workbook.create_sheet("all"), [[None, 1, "a"], *ROWS]):
        for index, row in enumerate([["x", "z", "class"], *rows]):
            sheet.append([*row, f"p{index // 2}" if index else "who"])
    workbook.save(tmp_path / "rows.xlsx")
    dialog = open_import_dialog(name="rows.xlsx")
    for name, value in ("sheet", "all"), ("missing", "drop"):
        select_combo_value(dialog.fields[name].combo_box, value)
        wait_for_tasks()
    trigger_column_action(dialog, "who", "Subject", wait_for_tasks)
    assert len(dialog.dataset) == 30
    assert len(set(dialog.dataset.subject_ids)) == 15
    dialog = open_import_dialog("x,class\n1.5,狗\n2.5,猫\n".encode("gbk"))
    select_combo_value(dialog.fields["encoding"].combo_box, "gb18030")
    wait_for_tasks()
    assert set(dialog.dataset.classes) == {"狗", "猫"}
    assert not dialog.fields["sheet"].isVisible()


def test_new_file_resets_settings_and_is_reloaded_for_training(window, open_import_dialog, wait_for_tasks, tmp_path):
    window.training_tab.form.set_settings(Settings(kernel="linear", class_weights="balanced"))
    open_import_dialog(ROWS).settings_button.click()
    settings = window.training_tab.form.get_settings()
    assert settings.kernel == "rbf"
    assert settings.class_weights == "equal"
    (tmp_path / "rows.csv").write_text(format_csv(ROWS[:20]))
    train_on_tiny_grid(window, wait_for_tasks)
    assert len(window.workspace.run.dataset) == 20
    window.workspace.open_run_file(window.workspace.path)
    wait_for_tasks()
    (tmp_path / "rows.csv").unlink()
    window.training_tab.form.fields["seed"].set_value(3)
    window.training_tab.start_training()
    wait_for_tasks()
    assert len(window.workspace.run.dataset) == 20
    assert window.workspace.run.settings.seed == 3


def test_tabs_show_run_without_test_set(window, open_import_dialog, wait_for_tasks, shown_messages):
    open_import_dialog([["a", "b", "class"], [0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]).train_button.click()
    wait_for_tasks()
    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        wait_for_tasks()
    assert window.workspace.uses_cross_validation
    assert not window.workspace.run.has_test_set
    assert not shown_messages


def test_export_does_not_overwrite_data_file(
    window, open_import_dialog, wait_for_tasks, save_as, shown_messages, tmp_path
):
    open_import_dialog(ROWS).settings_button.click()
    train_on_tiny_grid(window, wait_for_tasks)
    for action in window.file_menu.export_actions["onnx"], window.file_menu.save_action:
        assert save_as(action.trigger, tmp_path / "rows.csv").read_text() == format_csv(ROWS)
    assert ["holds the run's data" in text for text in shown_messages] == [True, True]


@pytest.mark.parametrize("own_file_exists", [True, False])
def test_train_opened_run_ignores_file_in_working_directory(
    window, wait_for_tasks, tmp_path, monkeypatch, own_file_exists
):
    for name, rows in ("A", ROWS), ("B", ROWS[5:25]):
        (tmp_path / name).mkdir()
        (tmp_path / name / "rows.csv").write_text(format_csv(rows))
    monkeypatch.chdir(tmp_path / "A")
    train("rows.csv", c=1, gamma=1).save("run.esvm")
    monkeypatch.chdir(tmp_path / "B")
    if own_file_exists:
        (tmp_path / "A/rows.csv").write_text(format_csv(ROWS[2:]))
    else:
        (tmp_path / "A/rows.csv").unlink()
    window.workspace.open_run_file(tmp_path / "A/run.esvm")
    wait_for_tasks()
    window.training_tab.form.fields["seed"].set_value(3)
    window.training_tab.start_training()
    wait_for_tasks()
    run = window.workspace.run
    assert run.settings.seed == 3
    assert len(run.dataset) == (28 if own_file_exists else 30)
    assert run.data_files[0].resolved_path == (tmp_path / "A/rows.csv").resolve()


def test_save_in_background_rejects_data_file(window, open_import_dialog, wait_for_tasks, shown_messages, tmp_path):
    open_import_dialog(ROWS).settings_button.click()
    train_on_tiny_grid(window, wait_for_tasks)
    open_import_dialog(ROWS, "untrained.csv").settings_button.click()
    for path in tmp_path / "rows.csv", tmp_path / "untrained.csv":
        dialogs.save_in_background(window.training_tab, path, path.unlink)
        wait_for_tasks()
        assert path.exists()
        assert "holds the run's data" in shown_messages.pop()


def test_export_libsvm_asks_before_replacing(
    window, open_import_dialog, wait_for_tasks, save_as, tmp_path, monkeypatch
):
    open_import_dialog(ROWS).settings_button.click()
    train_on_tiny_grid(window, wait_for_tasks)
    replies = [True, False]
    monkeypatch.setattr(dialogs, "confirm_action", lambda *_: replies.pop())
    actions = window.file_menu.export_actions
    directory = save_as(actions["libsvm with rows"].trigger, tmp_path / "export")
    assert len(replies) == 2
    assert "support vectors are training rows" in window.findChildren(QLabel, "toast")[-1].text()
    assert (save_as(actions["libsvm"].trigger, directory) / "test").exists()
    assert not (save_as(actions["libsvm"].trigger, directory) / "test").exists()
    assert not replies


@pytest.mark.only_on("linux", "darwin")
def test_application_creates_private_data_directory(application, home):
    assert home.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("teardown_cause", ["language", "closing"])
def test_late_save_error_is_reported(application, wait_for_tasks, shown_messages, tmp_path, teardown_cause):
    write_allowed = threading.Event()

    def write():
        write_allowed.wait()
        raise WriteError("The disk is gone.")

    dialogs.save_in_background(application.window, tmp_path, write)
    if teardown_cause == "language":
        application.window.view_menu.language_selected.emit("en")
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    write_allowed.set()
    if teardown_cause == "language":
        wait_for_tasks()
    else:
        application.shut_down()
    assert shown_messages == ["The disk is gone."]


def test_show_message_without_window_stays_open(qtbot):
    dialogs.show_message("The disk is gone.")
    (box,) = [item for item in QApplication.topLevelWidgets() if isinstance(item, QMessageBox) and item.isVisible()]
    QTimer.singleShot(0, box.accept)
    dialogs.wait_until_messages_closed()
    assert not dialogs._get_visible_message_boxes()
