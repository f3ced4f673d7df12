"""The panel that predicts new rows, typed or read from a file, and the tile that shows one row's prediction."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from ....engine.common import UserError, format_number, render_message, tr, write_file
from ....engine.datasets import PREDICTING_OPTIONS, AlignedRows, ReadOptions
from ....engine.reporting import Table
from ....engine.storage import check_output_path
from ....engine.training import Model, Run
from ...services import READ_QUEUE, theme
from ...state import DataPageState, LatestTaskRunner
from ...widgets import (
    ElidedLabel,
    PredictionTable,
    SegmentedControl,
    create_button,
    create_container,
    create_hbox,
    create_label,
    create_scroll_area,
    create_tool_button,
    create_vbox,
    dialogs,
    format_option_as_control,
    format_tooltip,
    paint_marker,
)
from .error_prompt import ErrorPrompt, with_suggested_option
from .predictions import PredictionTableData, get_test_rmse, tabulate_file_predictions, tabulate_manual_predictions
from .row_form import RowForm, create_row_form

#: A class's index, name and probability.
ClassProbability = tuple[int, str, float]
#: The tabulated predictions and, for a typed row, its class probabilities.
_PredictionResult = tuple[PredictionTableData, list[ClassProbability]]


class PredictionTile(QFrame):
    """The prediction for one typed row with its class probabilities, or an error."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", "tile")
        self.title_label = ElidedLabel("quiet")
        self.prediction_label = ElidedLabel("figure")
        self.note_label = create_label("", "quiet", word_wrap=True)
        self.error_label = create_label(variant="hint", word_wrap=True)
        self.probability_bars = _ProbabilityBars()
        layout = create_vbox(
            self.title_label,
            self.prediction_label,
            self.error_label,
            self.note_label,
            (self.probability_bars, 1),
            spacing=2,
        )
        layout.setContentsMargins(14, 10, 14, 6)
        self.setLayout(layout)

    def show_prediction(
        self, title: str, prediction: str, note: str, probabilities: Sequence[ClassProbability] = ()
    ) -> None:
        """Show `prediction` under `title`, with `note` and a bar for each of `probabilities`."""
        self._set_contents(title, prediction=prediction, note=note, probabilities=probabilities)

    def show_error(self, error_text: str) -> None:
        """Show `error_text` instead of a prediction."""
        self._set_contents(tr("No prediction"), error_text=error_text)

    def _set_contents(
        self,
        title: str,
        *,
        prediction: str = "",
        note: str = "",
        error_text: str = "",
        probabilities: Sequence[ClassProbability] = (),
    ) -> None:
        for label, text in (
            (self.title_label, title),
            (self.prediction_label, prediction),
            (self.note_label, note),
            (self.error_label, error_text),
        ):
            label.setText(text)
            label.setVisible(bool(text))
        self.probability_bars.probabilities = sorted(probabilities, key=lambda entry: -entry[2])
        self.probability_bars.setAccessibleName(
            ", ".join(f"{name} {probability:.0%}" for _, name, probability in self.probability_bars.probabilities)
        )
        self.probability_bars.update()


class _ProbabilityBars(QWidget):
    """A bar for each of the most probable classes, as many as fit."""

    def __init__(self) -> None:
        super().__init__()
        self.probabilities: list[ClassProbability] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        metrics = self.fontMetrics()
        row_height = metrics.height() + 5
        ascent = metrics.ascent()
        value_width = metrics.horizontalAdvance(" >99%")
        visible_entries = self.probabilities[: self.height() // row_height]
        longest_name_width = max((metrics.horizontalAdvance(name) for _, name, _ in visible_entries), default=0)
        name_width = min(longest_name_width + 2, self.width() // 3)
        bar_left = 1.4 * ascent + name_width + 8
        bar_width = self.width() - bar_left - value_width
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, (class_index, name, probability) in enumerate(visible_entries):
                row_rect = QRectF(1.4 * ascent, row * row_height, self.width() - 1.4 * ascent, row_height)
                marker_center = QPointF(0.55 * ascent, row_rect.center().y())
                paint_marker(painter, marker_center, 0.42 * ascent, class_index, palette, "transparent")
                painter.setPen(QColor(palette.ink))
                painter.drawText(
                    row_rect,
                    Qt.AlignmentFlag.AlignVCenter,
                    metrics.elidedText(name, Qt.TextElideMode.ElideRight, name_width),
                )
                painter.drawText(
                    row_rect,
                    Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight,
                    _format_probability(probability),
                )
                painter.setPen(Qt.PenStyle.NoPen)
                for color, fraction in (palette.line, 1), (palette.get_class_color(class_index), probability):
                    painter.setBrush(QColor(color))
                    painter.drawRoundedRect(QRectF(bar_left, row_rect.center().y() - 3, bar_width * fraction, 6), 3, 3)


def _format_probability(probability: float) -> str:
    """Format a percentage without rounding to 0% or 100%, since no estimate is certain."""
    if probability > 0.99:
        return ">99%"
    if probability < 0.01:
        return "<1%"
    return f"{probability:.0%}"


_MANUAL_MODE, _FILE_MODE = range(2)


class PredictionPanel(QWidget):
    """Predicts a typed row or the rows of a file in the background."""

    closed = Signal()
    #: Emitted with the new QueryPredictions, or with None after an error.
    query_predicted = Signal(object)
    #: Emitted with the index in the file of the selected row.
    row_selected = Signal(int)

    def __init__(self, state: DataPageState) -> None:
        super().__init__()
        self._state = state
        self.back_button = create_tool_button("‹ " + tr("Back"), self.closed.emit, tr("Go back to the data's rows"))
        self.mode_selector = SegmentedControl(
            {_MANUAL_MODE: tr("Type a row"), _FILE_MODE: tr("From a file…")}, compact=True
        )
        self.save_button = create_button(
            tr("Save predictions…"), self._save_predictions, tr("Save the predictions as CSV")
        )
        self.status_label = ElidedLabel("quiet")
        self.form: RowForm | None = None
        self.tile = PredictionTile()
        self.table = PredictionTable(hides_title=True)
        self.error_prompt = ErrorPrompt(PREDICTING_OPTIONS, buttons_per_row=2)
        self.notes_label = ElidedLabel("quiet")
        self._form_area = create_scroll_area(QWidget())
        self._stack = QStackedWidget()
        self._stack.addWidget(create_container(create_hbox((self._form_area, 1), (self.tile, 1), spacing=10)))
        self._stack.addWidget(
            create_container(create_vbox(self.error_prompt, (self.table, 100), None, self.notes_label, spacing=0))
        )
        toolbar = create_hbox(self.back_button, self.mode_selector, (self.status_label, 1), self.save_button, spacing=8)
        self.setLayout(create_vbox(toolbar, (self._stack, 1), spacing=6))
        self.table_data: PredictionTableData | None = None
        self._prediction_runner: LatestTaskRunner[_PredictionResult | UserError] = LatestTaskRunner(
            self, READ_QUEUE, self._handle_result, lambda: None
        )
        self.mode_selector.value_selected.connect(self._handle_mode_selected)
        self.error_prompt.option_selected.connect(self._handle_option_selected)
        self.table.current_row_changed.connect(self._handle_current_row_changed)
        if state.run_and_model and state.typed_row:
            self.form = self._create_form(state.run_and_model[1])
            self.form.set_typed_row(state.typed_row)
            self.mode_selector.set_value(_MANUAL_MODE if state.is_manual else _FILE_MODE)

    @property
    def is_manual(self) -> bool:
        """Whether the panel predicts a typed row rather than a file."""
        return bool(self.mode_selector.get_value() == _MANUAL_MODE)

    def set_model(self, run: Run, model: Model) -> None:
        """Predict with `model`, which is the model of `run` at the trial threshold.

        The typed row is kept if the previous model had the same inputs.
        """
        previous = self._state.run_and_model
        self._state.run_and_model = (run, model)
        self.table_data = None
        if self.form is None or not previous or not _has_same_inputs(previous[1], model):
            self.form = self._create_form(model)
            self._state.read_options = None
            self.form.set_row(run.dataset.values[[int(run.test_evaluation.sample_indices[0])]])
            self.mode_selector.set_value(_MANUAL_MODE)
        self.form.schema = model.schema
        self._request_predictions()

    def save_state(self) -> None:
        """Write the typed row and the mode to the workspace."""
        self._state.typed_row = self.form.get_typed_row() if self.form else None
        self._state.is_manual = self.is_manual

    def load_dataset_row(self, row_index: int) -> None:
        """Fill the form with the dataset row `row_index`."""
        if self.form and self._state.run_and_model:
            self.form.set_row(self._state.run_and_model[0].dataset.values[[row_index]])
            self._request_predictions()

    def predict_file(self, path: Path) -> None:
        """Switch to file mode and predict the rows in `path`."""
        self._state.read_options = ReadOptions(str(path))
        self.mode_selector.set_value(_FILE_MODE)
        self._request_predictions()

    def select_row(self, row_index: int) -> None:
        """Select the file's row `row_index` in the table."""
        if self.table_data:
            self.table.select_row(int((self.table_data.row_order == row_index).argmax()))

    def _create_form(self, model: Model) -> RowForm:
        form = create_row_form(model.schema)
        form.edited.connect(self._request_predictions)
        self._form_area.setWidget(create_container(create_vbox(form)))
        return form

    def _handle_mode_selected(self, mode: int) -> None:
        if mode == _FILE_MODE and (path := dialogs.prompt_open_path(self, tr("Open a file of rows to predict"))):
            self._state.read_options = ReadOptions(str(path))
        self.mode_selector.set_value(mode if self._state.read_options else _MANUAL_MODE)
        self._request_predictions()

    def _handle_option_selected(self, option: str, value: object) -> None:
        if self._state.read_options:
            self._state.read_options = with_suggested_option(self._state.read_options, option, value)
        self._request_predictions()

    def _handle_current_row_changed(self, table_row: int) -> None:
        if self.table_data:
            self.row_selected.emit(int(self.table_data.row_order[table_row]))

    def _request_predictions(self) -> None:
        if not (self._state.run_and_model and self.form):
            return
        model = self._state.run_and_model[1]
        self._stack.setCurrentIndex(self.mode_selector.get_value())
        self.save_button.setEnabled(False)
        self.status_label.setText("" if self.is_manual else tr("Reading…"))
        if self.is_manual or self._state.read_options is None:
            try:
                predict = partial(_predict_manual_row, model, self.form.parse_rows())
            except UserError as error:
                self._prediction_runner.cancel_task()
                self._show_error(error)
                return
        else:
            predict = partial(_predict_file_rows, model, self._state.read_options)
        self._prediction_runner.submit_task(object(), partial(_try_predict, predict))

    def _handle_result(self, result: _PredictionResult | UserError) -> None:
        if isinstance(result, UserError):
            self._show_error(result)
            return
        assert self._state.run_and_model
        run, model = self._state.run_and_model
        table_data, probabilities = result
        self.table_data = table_data
        self.save_button.setEnabled(True)
        if self.is_manual:
            self._show_manual_prediction(run, model, table_data, probabilities)
        else:
            self._show_file_predictions(table_data)
        self.query_predicted.emit(table_data.query)

    def _show_file_predictions(self, table_data: PredictionTableData) -> None:
        self.table.show_predictions(
            table_data.table,
            table_data.prediction_column,
            lambda table_row: table_data.error_mask[table_data.row_order[table_row]],
        )
        self.status_label.setText(table_data.table.title)
        notes = [render_message(note, format_option_as_control) for note in table_data.notes]
        self.notes_label.setText(" ".join(reversed(notes)))
        self.notes_label.setToolTip(format_tooltip("\n".join(notes)))
        self._update_file_widgets(None)

    def _show_manual_prediction(
        self, run: Run, model: Model, table_data: PredictionTableData, probabilities: list[ClassProbability]
    ) -> None:
        prediction = table_data.table.get_row(0)[table_data.prediction_column]
        score = float(table_data.query.scores[0])
        title = tr("At the trial threshold") if model.rho_offset != run.model.rho_offset else tr("The SVM says")
        if prediction is None:
            self.tile.show_error(tr("The model predicts only rows with no missing values."))
        elif not model.classes:
            note = tr("{name}, give or take {error} (the RMSE)")
            rmse = format_number(get_test_rmse(run), 2)
            self.tile.show_prediction(
                title, format_number(score, 4), note.format(name=model.schema.label_name, error=rmse)
            )
        elif probabilities:
            is_inconsistent = max(probabilities, key=lambda entry: entry[2])[1] != prediction
            note = (
                tr("The prediction comes from the decision values, not from these probabilities.")
                if is_inconsistent
                else ""
            )
            self.tile.show_prediction(title, str(prediction), note, probabilities)
        else:
            self.tile.show_prediction(title, str(prediction), tr("Score {score:.3g}").format(score=score))

    def _show_error(self, error: UserError) -> None:
        self.table_data = None
        self.status_label.setText("")
        self.tile.show_error(render_message(error.message, format_option_as_control))
        self._update_file_widgets(error)
        self.query_predicted.emit(None)

    def _update_file_widgets(self, error: UserError | None) -> None:
        self.error_prompt.show_error(error.message if error else None)
        self.table.setVisible(not error)
        self.notes_label.setVisible(not error)

    def _save_predictions(self) -> None:
        if not (self.table_data and self._state.run_and_model):
            return
        table = self.table_data.table
        run = self._state.run_and_model[0]
        read_options = self._state.read_options
        input_paths = [Path(read_options.data)] if read_options else []
        source_name = read_options.data if read_options and not self.is_manual else run.name
        stem = Path(source_name).stem
        if path := dialogs.prompt_save_path(
            self, tr("Save the predictions"), tr("{name} predictions").format(name=stem), {"csv": "CSV"}
        ):
            dialogs.save_in_background(self, path, partial(_write_predictions, table, path, run, input_paths))


def _has_same_inputs(first: Model, second: Model) -> bool:
    """Return whether a row that was typed for one model is valid input for the other."""
    return (
        first.schema.layout == second.schema.layout
        and first.encoder.get_categories() == second.encoder.get_categories()
        and first.feature_count == second.feature_count
        and type(first.encoder) is type(second.encoder)
    )


def _try_predict(predict: Callable[[], _PredictionResult]) -> _PredictionResult | UserError:
    """Return the result of `predict` or its UserError, so that the error of a superseded request is dropped too."""
    try:
        return predict()
    except UserError as error:
        return error


def _predict_manual_row(model: Model, rows: AlignedRows) -> _PredictionResult:
    table_data = tabulate_manual_predictions(model, rows.values)
    if not model.calibrator or table_data.table.get_row(0)[table_data.prediction_column] is None:
        return table_data, []
    probabilities = model.predict_proba(rows.values)[0].tolist()
    return table_data, [
        (class_index, name, probabilities[class_index]) for class_index, name in enumerate(model.classes)
    ]


def _predict_file_rows(model: Model, read_options: ReadOptions) -> _PredictionResult:
    return tabulate_file_predictions(model, read_options), []


def _write_predictions(table: Table, path: Path, run: Run, input_paths: list[Path]) -> None:
    check_output_path(path, [run], input_paths)
    write_file(path, table.to_csv())
