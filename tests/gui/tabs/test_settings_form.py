"""The settings form of the training tab."""

import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from support import get_shared_path, make_blobs, make_wave, select_combo_value

from endgame_svm.engine.datasets import ReadOptions, load_dataset
from endgame_svm.engine.endgames import KPK
from endgame_svm.engine.svm import ParameterRange
from endgame_svm.engine.training import PRESETS, Settings
from endgame_svm.gui.widgets.model_fields import RangeMode


@pytest.fixture
def form(window, wait_for_tasks):
    window.training_tab.settings_button.click()
    wait_for_tasks()
    return window.training_tab.form


def get_visible_field_names(form):
    return {name for name, field in form.fields.items() if field.isVisible()}


def load_data_file(form, path, rows=None, labels=None):
    if rows is not None:
        path.write_text(
            "a,b,c,label\n" + "".join(f"{a},{b},{c},{y}\n" for (a, b, c), y in zip(rows, labels, strict=True))
        )
    form.set_data_file(ReadOptions(str(path)), load_dataset(ReadOptions(str(path)), Settings().dataset_requirements))


def replace_text(line_edit, text):
    line_edit.selectAll()
    QTest.keyClicks(line_edit, text)


def test_form_hides_advanced_fields_and_round_trips_presets(form):
    assert not get_visible_field_names(form) & {
        "svm",
        "normal",
        "nu",
        "epsilon",
        "class_weights",
        "metric",
        "multiclass",
        "jobs",
        "split",
    }
    form.field_panel.show_all_check_box.click()
    assert {"svm", "class_weights", "metric", "jobs"} <= get_visible_field_names(form)
    assert "nu" not in get_visible_field_names(form)
    for name in PRESETS:
        select_combo_value(form.preset_combo, name)
        assert form.preset_combo.get_value() == name


def test_form_accepts_plain_values_for_heart_scale_exercise(form, window, wait_for_tasks, shown_messages):
    load_data_file(form, get_shared_path("data/heart_scale"))
    fields = form.fields
    fields["train_size"].spin_box.setValue(200)
    select_combo_value(fields["split"].combo_box, "first")
    select_combo_value(fields["scale"].combo_box, "none")
    for name, text in (("log2c", "4"), ("log2g", "1/0")):
        select_combo_value(fields[name].mode_combo, RangeMode.SINGLE_VALUE)
        replace_text(fields[name].value_edit, text)
    assert "above 0" in form.error_label.text()
    replace_text(fields["log2g"].value_edit, "1/13")
    QTest.mouseClick(window.training_tab.start_button, Qt.MouseButton.LeftButton)
    wait_for_tasks()
    run = window.workspace.run
    assert run.test_evaluation.correct_count == 59
    assert len(run.support_indices) == 91
    assert shown_messages == []
    assert not form.isVisible()
    form.set_settings(run.settings, run.dataset)
    assert fields["log2g"].value_edit.text() == "1/13"
    assert form.get_settings().given_ranges == run.settings.given_ranges


def test_form_svm_type_change_reloads_dataset_and_updates_fields(
    form, window, wait_for_tasks, tmp_path, shown_messages
):
    rows, targets = make_wave(90)
    load_data_file(form, tmp_path / "marks.csv", rows, (targets > 0) + 1 + (targets > 1))
    assert {"svm", "multiclass", "class_weights"} <= get_visible_field_names(form)
    select_combo_value(form.fields["svm"].combo_box, "epsilon-svr")
    assert form.get_dataset() is None
    wait_for_tasks()
    assert form.get_dataset().classes == ()
    assert "epsilon" in get_visible_field_names(form)
    assert not get_visible_field_names(form) & {"multiclass", "metric"}
    assert form.get_settings().given_ranges == {}
    assert form.fields["log2c"].mode_combo.get_value() is RangeMode.UNSET
    select_combo_value(form.fields["svm"].combo_box, "one-class")
    wait_for_tasks()
    assert "nu" in get_visible_field_names(form)
    assert "log2c" not in get_visible_field_names(form)
    assert shown_messages == []
    select_combo_value(form.fields["svm"].combo_box, "nu-svc")
    select_combo_value(form.fields["nu"].mode_combo, RangeMode.SINGLE_VALUE)
    replace_text(form.fields["nu"].value_edit, "0,3")
    assert form.get_settings().given_ranges == {"nu": ParameterRange.from_value(0.3)}


def test_form_round_trips_kernel_product_and_custom_weights(form, tmp_path):
    rows, labels = make_blobs((20, 20))
    load_data_file(form, tmp_path / "two.csv", rows, [("yes", "no")[label] for label in labels])
    kernel = form.fields["kernel"]
    weights = form.fields["class_weights"]
    select_combo_value(kernel.combo_box, "*")
    select_combo_value(kernel.operand_combos[1], "polynomial")
    select_combo_value(weights.combo_box, "own")
    weights.spin_boxes["no"].setValue(5)
    settings = form.get_settings()
    assert settings.kernel == "rbf*polynomial"
    assert settings.degree == 3
    assert sorted(settings.class_weights.split(",")) == ["no=5", "yes=1"]
    form.set_settings(settings, form.get_dataset())
    assert form.get_settings() == settings
    select_combo_value(kernel.combo_box, "all")
    assert form.get_settings().given_ranges == {}
    assert "all kernels" in form.format_summary()


def test_form_accepts_thousands_separator(form):
    select_combo_value(form.fields["log2c"].mode_combo, RangeMode.SINGLE_VALUE)
    replace_text(form.fields["log2c"].value_edit, "8,192")
    assert form.get_settings().given_ranges["log2c"] == ParameterRange.from_value(math.log2(8192))


def test_unedited_form_follows_endgame_and_committed_threshold(window, wait_for_tasks):
    window.workspace.commit_threshold(0.25)
    assert window.training_tab.form.get_settings().threshold == 0.25
    window.board.piece_picker.endgame_selected.emit(KPK)
    wait_for_tasks()
    assert window.training_tab.form.preset_combo.get_value() == window.workspace.run.name == "kpk-best"
