"""The data page: its sample datasets, its scatter plot and table, and the prediction of new rows."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication
from scipy import sparse
from sklearn.datasets import load_iris, make_moons
from sklearn.decomposition import PCA, KernelPCA
from support import TINY_GRID, make_blobs, select_combo_value

from endgame_svm import engine
from endgame_svm.engine.datasets import DatasetRequirements, ReadOptions, build_dataset_from_memory, load_dataset
from endgame_svm.engine.reporting.plots import LIGHT_PALETTE, draw_on_canvas
from endgame_svm.gui.pages.data.empty_state import get_sample_datasets
from endgame_svm.gui.pages.data.page import RowFilter
from endgame_svm.gui.pages.data.projection import DerivedAxis, PrincipalComponents
from endgame_svm.gui.state import Page
from endgame_svm.gui.window.import_dialog import ImportDialog

pytestmark = pytest.mark.filterwarnings("ignore::endgame_svm.engine.api.DataNote")
LEFT_BUTTON = Qt.MouseButton.LeftButton
MOONS = make_moons(120, noise=0.3, random_state=0)


@pytest.fixture
def train_and_show(window, wait_for_tasks):
    """Return a function that trains through the API, shows the run and returns the model."""

    def show(*data, **options):
        grid = {} if options.get("svm") or options.get("kernel") else TINY_GRID
        model = engine.train(*data, **grid, **options)
        window.workspace.show_run(model._run)
        wait_for_tasks()
        return model

    return show


def get_pixel_position(view, point):
    return view.map_from_data(0, *point).toPoint()


def drop_file(widget, path):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(str(path))])
    widget.dropEvent(
        QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, mime_data, LEFT_BUTTON, Qt.KeyboardModifier.NoModifier)
    )


def test_sample_datasets_load_as_described(window, wait_for_tasks):
    window.workspace.show_page(Page.DATA)
    assert window.data.empty_state.isVisible()
    assert not window.data.scatter_card.isVisible()
    fruit, bicycles = (load_dataset(ReadOptions(str(sample.write_csv()))) for sample in get_sample_datasets())
    assert len(fruit.classes) == 3
    assert fruit.encoder.get_categories()
    assert np.isnan(fruit.values).any()
    assert bicycles.classes == ()
    assert bicycles.values.shape == (200, 1)
    window.data.empty_state.sample_buttons[0].click()
    wait_for_tasks()
    assert np.array_equal(window.findChild(ImportDialog).dataset.values, fruit.values, equal_nan=True)
    window.data.show_dataset(fruit)
    wait_for_tasks()
    assert (
        len(window.data.scatter_card.view.displayed_plot.data_points.points)
        == window.data.row_table.table.row_count
        == 240
    )


@pytest.mark.parametrize("data", [MOONS, make_blobs((30, 30, 30), 2, separation=3)])
def test_scatter_boundary_and_errors_match_model(window, train_and_show, data):
    model = train_and_show(*data)
    plot = window.data.scatter_card.view.displayed_plot
    error_mask = np.array(model.predict(data[0])) != data[1]
    assert np.array_equal(plot.data_points.points, data[0])
    assert np.array_equal(plot.error_mask, error_mask)
    assert error_mask.any()
    with draw_on_canvas(plot, LIGHT_PALETTE, (5, 4), 50) as canvas:
        contours = [
            collection
            for collection in canvas.figure.axes[0].collections
            if list(getattr(collection, "levels", ())) == [0]
        ]
    boundary_points = np.vstack([contour.get_paths()[0].vertices for contour in contours])[::20]
    offsets = 0.01 * np.ptp(data[0], axis=0) * [[1, 1], [1, -1], [-1, 1], [-1, -1]]
    assert all(len(set(model.predict(point + offsets))) > 1 for point in boundary_points)
    window.data.row_table.filter_selector.segments[RowFilter.MISCLASSIFIED].click()
    assert sorted(window.data.row_table.row_indices) == np.flatnonzero(error_mask).tolist()


def test_scatter_and_table_selections_stay_in_sync(qtbot, window, train_and_show, wait_for_tasks):
    train_and_show(*MOONS)
    view = window.data.scatter_card.view
    table = window.data.row_table
    points = MOONS[0]
    rightmost_index = int(points[:, 0].argmax())
    table.filter_selector.segments[RowFilter.MISCLASSIFIED].click()
    qtbot.mouseClick(view, LEFT_BUTTON, pos=get_pixel_position(view, points[rightmost_index]))
    assert table.row_indices[table.view.currentIndex().row()] == view.selected_index == rightmost_index
    qtbot.keyClick(table.view, Qt.Key.Key_Up)
    assert view.selected_index == rightmost_index - 1
    corners = get_pixel_position(view, (-0.5, 0)), get_pixel_position(view, (1, 1))
    qtbot.mousePress(view, LEFT_BUTTON, pos=corners[0])
    qtbot.mouseMove(view, corners[1])
    qtbot.mouseRelease(view, LEFT_BUTTON, pos=corners[1])
    low, high = (view.map_to_data(0, QPointF(corner)).toTuple() for corner in corners)
    assert table.row_indices.tolist() == np.flatnonzero(((points >= low) & (points <= high)).all(axis=1)).tolist() != []
    window.result_tabs.row_selected.emit(rightmost_index)
    assert table.table.row_count == 120
    assert view.selected_index == rightmost_index

    full_limits = view.displayed_plot.limits
    position = QPointF(corners[0])
    no_modifier = Qt.KeyboardModifier.NoModifier
    wheel_event = QWheelEvent(
        position,
        position,
        QPoint(),
        QPoint(0, 240),
        Qt.MouseButton.NoButton,
        no_modifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(view, wheel_event)
    wait_for_tasks()
    np.testing.assert_allclose(np.ptp(view.displayed_plot.limits, axis=1), 0.64 * np.ptp(full_limits, axis=1))
    window.data.scatter_card.reset_zoom_button.click()
    wait_for_tasks()
    assert view.displayed_plot.limits == full_limits


def test_trial_threshold_updates_error_markers_and_legend(window, train_and_show, wait_for_tasks):
    model = train_and_show(*MOONS)
    window.workspace.set_trial_threshold(0.8)
    wait_for_tasks()
    expected = (np.array(model.score(MOONS[0])) > 0.8) != MOONS[1]
    assert np.array_equal(window.data.scatter_card.view.displayed_plot.error_mask, expected)
    assert "trial" in window.data.scatter_card.legend.accessibleName()


def test_principal_components_match_scikit_learn():
    rows, labels = load_iris(return_X_y=True)
    sparse_rows = sparse.random_array((150, 400), density=0.05, random_state=0, format="csr")
    kernel = np.exp(-((rows[:, None] - rows) ** 2).sum(axis=2))
    for data, reference, is_precomputed in (
        (rows, PCA(2), False),
        (sparse_rows, PCA(2), False),
        (kernel, KernelPCA(2, kernel="precomputed"), True),
    ):
        dataset = build_dataset_from_memory(
            data, labels, ReadOptions(""), DatasetRequirements(is_precomputed_kernel=is_precomputed)
        )
        components = PrincipalComponents.from_dataset(dataset, lambda values: values)
        np.testing.assert_allclose(
            abs(components.transform(dataset.values)), abs(reference.fit_transform(data)), atol=1e-6
        )
        if not is_precomputed:
            np.testing.assert_allclose(components.explained_variance_ratio, reference.explained_variance_ratio_)


def test_scatter_draws_each_axis_type(window, train_and_show, wait_for_tasks):
    rows, labels = make_blobs((20, 20), 3)
    rows[3, 0] = np.nan
    card = window.data.scatter_card
    for targets in labels, rows[:, 1] * 3:
        train_and_show(rows, targets)
        assert "PCA" in card.caption_label.text()
        assert "% of the variance" in card.view.displayed_plot.axis_labels[0]
        for axis in DerivedAxis.SCORE, 0, DerivedAxis.LINE_NUMBER:
            select_combo_value(card.y_axis_combo, axis)
            wait_for_tasks()
            assert card.view.is_up_to_date
            assert np.isfinite(card.view.displayed_plot.data_points.points).all()
        assert card.view.displayed_plot.data_points.points[:, 1].tolist() == list(range(1, 41))


def test_single_feature_regression_shows_curve_and_validates_input(window, train_and_show, wait_for_tasks, qtbot):
    x = np.linspace(0, 6, 60)[:, None]
    model = train_and_show(x, np.sin(x[:, 0]))
    curve = window.data.scatter_card.view.displayed_plot.overlay
    np.testing.assert_allclose(curve.y_pred, model.predict(curve.x[:, None]))
    window.data.row_table.predict_button.click()
    (field,) = window.data.prediction_panel.form.fields
    for text, expected in ("1,5", f"{model.predict([1.5]):.4g}"), ("1,500", ""), ("abc", ""):
        field.clear()
        qtbot.keyClicks(field, text)
        wait_for_tasks()
        tile = window.data.prediction_panel.tile
        assert tile.prediction_label.text() == expected
        assert (text in tile.error_label.text()) != bool(expected)


def test_outlier_filter_sorts_by_decision_value(window, train_and_show, wait_for_tasks, tmp_path):
    for labels in None, (np.arange(120) % 10 == 0), (np.arange(120) % 10 != 0):
        run = train_and_show(MOONS[0], labels, svm="one-class")._run
        window.data.row_table.filter_selector.segments[RowFilter.OUTLIERS].click()
        decisions = run.model.predictor.compute_decisions(run.model.preprocess_values(MOONS[0]))[:, 0]
        assert (
            window.data.row_table.row_indices.tolist() == np.argsort(decisions)[: (decisions <= 0).sum()].tolist() != []
        )
        np.savetxt(tmp_path / "new.txt", MOONS[0])
        window.data.row_table.predict_button.click()
        window.data.prediction_panel.predict_file(tmp_path / "new.txt")
        wait_for_tasks()
        assert window.data.prediction_panel.table_data.row_order.tolist() == np.argsort(decisions).tolist()
        window.data.prediction_panel.back_button.click()


def test_typed_row_prediction_and_probabilities_match_model(
    window, train_and_show, wait_for_tasks, qtbot, save_as, tmp_path
):
    model = train_and_show(get_sample_datasets()[0].write_csv())
    window.data.show_row(4)
    window.data.row_table.predict_button.click()
    panel = window.data.prediction_panel
    assert float(panel.form.fields[0].text()) == model._run.dataset.values[4, 0]
    for field, text in zip(panel.form.fields, ("70", "80", "170", ""), strict=False):
        field.clear()
        qtbot.keyClicks(field, text)
    select_combo_value(panel.form.fields[4], "green")
    wait_for_tasks()
    row = [70, 80, 170, None, "green"]
    assert panel.tile.prediction_label.text() == model.predict(row)
    np.testing.assert_allclose(
        [probability for *_, probability in sorted(panel.tile.probability_bars.probabilities)],
        np.ravel(model.predict_proba(row)),
    )
    (saved,) = csv.DictReader(save_as(panel.save_button.click, tmp_path / "one.csv").read_text().splitlines())
    assert saved["SVM"] == model.predict(row)
    assert saved["colour"] == "green"
    assert saved["sugar (%)"] == ""


@pytest.mark.parametrize("input_type", ["sparse", "kernel", "wide"])
def test_line_form_round_trips_long_row(window, train_and_show, wait_for_tasks, input_type):
    rows, labels = make_blobs((15, 15), 70)
    data = {"sparse": sparse.csr_array(np.hstack([rows, np.zeros((30, 900))])), "kernel": rows @ rows.T, "wide": rows}[
        input_type
    ]
    model = train_and_show(data, labels, kernel="precomputed" if input_type == "kernel" else "linear", log2c=1)
    window.data.show_row(6)
    window.data.row_table.predict_button.click()
    wait_for_tasks()
    assert window.data.prediction_panel.table_data.query.scores.tolist() == pytest.approx(model.score(data[[6]]))


def test_dropped_file_is_predicted_and_saved(window, train_and_show, wait_for_tasks, save_as, shown_messages, tmp_path):
    model = train_and_show(*MOONS)
    input_path = tmp_path / "new.csv"
    input_path.write_text(content := "9,x\n" + "".join(f"{a},{b}\n" for a, b in MOONS[0][:20]))
    window.data.row_table.predict_button.click()
    drop_file(window.data, input_path)
    wait_for_tasks()
    panel = window.data.prediction_panel
    assert not panel.save_button.isEnabled()
    panel.error_prompt.buttons[0].click()
    wait_for_tasks()
    assert np.array_equal(window.data.scatter_card.view.displayed_plot.query_points.points, MOONS[0][:20])
    saved_rows = list(
        csv.DictReader(save_as(panel.save_button.click, tmp_path / "predictions.csv").read_text().splitlines())
    )
    assert [int(row["SVM"]) for row in saved_rows] == model.predict(MOONS[0][:20])
    assert all(0 < float(row["Probability"]) < 1 for row in saved_rows)
    assert save_as(panel.save_button.click, input_path).read_text() == content
    assert len(shown_messages) == 1
    panel.back_button.click()
    drop_file(window.data, input_path)
    wait_for_tasks()
    assert window.data.scatter_card.view.displayed_plot.query_points is None
    assert window.findChild(ImportDialog).isVisible()


@pytest.mark.parametrize("svm", [None, "one-class"])
def test_default_axes_with_categories_include_score(window, train_and_show, svm):
    rows = [[*point, "abc"[index % 3]] for index, point in enumerate(MOONS[0].tolist())]
    if svm:
        train_and_show(rows, svm=svm)
    else:
        train_and_show(rows, MOONS[1])
    scatter = window.data.scatter_card
    assert scatter.x_axis_combo.get_value() == DerivedAxis.FIRST_COMPONENT
    assert scatter.y_axis_combo.get_value() == DerivedAxis.SCORE


def test_prediction_panel_persists_after_language_and_presentation_change(
    application, train_and_show, wait_for_tasks, qtbot
):
    model = train_and_show(sample_path := get_sample_datasets()[0].write_csv())
    application.window.data.row_table.predict_button.click()
    fields = application.window.data.prediction_panel.form.fields
    for field, text in zip(fields, ("70", "80", "170", ""), strict=False):
        field.clear()
        qtbot.keyClicks(field, text)
    select_combo_value(fields[4], "green")
    application._switch_language("zh_CN")
    wait_for_tasks()
    panel = application.window.data.prediction_panel
    assert panel.isVisible()
    assert panel.table_data.query.scores[0] == pytest.approx(model.score([70, 80, 170, None, "green"]))
    drop_file(application.window.data, sample_path)
    for _ in range(2):
        application.window.view_menu.presentation_action.trigger()
        wait_for_tasks()
        panel = application.window.data.prediction_panel
        assert panel.table.isVisible()
        assert panel.table_data.table.row_count == len(model._run.dataset)
