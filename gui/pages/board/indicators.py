"""The indicators around the board: the prediction card, the confidence bar and the decision map's legend."""

from collections.abc import Mapping, Sequence

import chess
from PySide6.QtCore import QEasingCurve, QLineF, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QActionGroup, QColor, QFontMetricsF, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu, QWidget

from ....engine.common import tr, truncate_name
from ...services import preferences, theme
from ...widgets import ERROR_MARKER, Legend, create_hbox, create_menu_button, format_tooltip, paint_marker
from .editors import get_piece_name
from .predictions import DRAW_CLASS_INDEX, WIN_CLASS_INDEX, MapMode, PositionPrediction, PositionSummary

_LARGE_FONT_SCALE = 1.75
_SMALL_FONT_SCALE = 0.92
#: The baselines of the card's three text rows, in line heights from its top.
_HEADING_BASELINE = 1.35
_HEADLINE_BASELINE = 3.1
_NOTE_BASELINE = 4.4
_WORD_WRAP_FLAGS = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


class PredictionCard(QWidget):
    """Shows the prediction beside the true result. Its height is fixed, so that updates never change the layout."""

    def __init__(self) -> None:
        super().__init__()
        self.summary = PositionSummary()
        self._line_height = round(16 * theme.get_zoom())
        self.setFixedHeight(round(5.1 * self._line_height))
        self.setAccessibleName(tr("Prediction"))

    def show_summary(self, summary: PositionSummary) -> None:
        """Display `summary`, and update the accessible description."""
        self.summary = summary
        headline = f"{summary.move_san}, {summary.prediction_text}" if summary.move_san else summary.prediction_text
        prediction_text = f"{self._get_prediction_heading()}: {headline}." if summary.prediction else summary.message
        truth_text = f"{self._get_truth_heading()}: {summary.exact_result}"
        self.setAccessibleDescription(f"{prediction_text} {self._format_correctness()} {truth_text}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        summary = self.summary
        palette = theme.get_palette()
        line_height = self._line_height
        rect = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        content_rect = rect.adjusted(1.2 * line_height, 0, -0.8 * line_height, 0)
        prediction_rect = content_rect.adjusted(0, 0, -content_rect.width() * 0.5 - 0.6 * line_height, 0)
        truth_rect = content_rect.adjusted(content_rect.width() * 0.5, 0, 0, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_background(painter, rect)
            if summary.prediction:
                self._paint_prediction(painter, prediction_rect)
            else:
                painter.setPen(QColor(palette.muted if summary.exact_result else palette.ink))
                painter.drawText(
                    prediction_rect if summary.exact_result else content_rect, _WORD_WRAP_FLAGS, summary.message
                )
            if summary.exact_result:
                self._draw_text(painter, self._get_truth_heading(), truth_rect, _HEADING_BASELINE, palette.muted)
                headline = _capitalize_first(summary.exact_result)
                self._draw_text(painter, headline, truth_rect, _HEADLINE_BASELINE, palette.ink, _LARGE_FONT_SCALE)
                self._draw_text(
                    painter, summary.role_text, truth_rect, _NOTE_BASELINE, palette.muted, _SMALL_FONT_SCALE
                )

    def _get_prediction_heading(self) -> str:
        return tr("The SVM would play") if self.summary.move_san else tr("The SVM says")

    def _get_truth_heading(self) -> str:
        result = self.summary.game_result
        return tr("Game over, {result}").format(result=result.replace("1/2", "½")) if result else tr("The truth")

    def _format_correctness(self) -> str:
        prediction = self.summary.prediction
        if self.summary.move_san and self.summary.is_correct:
            return ""  # A correct prediction for the resulting position does not imply a best move.
        correct_text = tr("within a move") if prediction and prediction.confidence is None else tr("right")
        return {True: "✓ " + correct_text, False: "✕ " + tr("wrong"), None: ""}[self.summary.is_correct]

    def _paint_background(self, painter: QPainter, rect: QRectF) -> None:
        palette = theme.get_palette()
        outline = QPainterPath()
        is_error = self.summary.is_correct is False
        outline.addRoundedRect(rect, 9, 9)
        painter.setPen(QPen(theme.mix_colors(palette.line, palette.wrong, 0.45 * is_error), 1))
        painter.setBrush(theme.mix_colors(palette.surface, palette.wrong, 0.05 * is_error))
        painter.drawPath(outline)
        if is_error:
            painter.setClipRect(QRectF(0, 0, 0.35 * self._line_height, self.height()))
            painter.fillPath(outline, QColor(palette.wrong))
            painter.setClipping(False)

    def _paint_prediction(self, painter: QPainter, rect: QRectF) -> None:
        prediction = self.summary.prediction
        palette = theme.get_palette()
        line_height = self._line_height
        assert prediction
        remaining_rect = self._draw_text(
            painter, self._get_prediction_heading(), rect, _HEADING_BASELINE, palette.muted
        )
        correctness_color = palette.muted if prediction.is_correct else palette.wrong
        self._draw_text(painter, self._format_correctness(), remaining_rect, _HEADING_BASELINE, correctness_color)
        marker_radius = 0.45 * line_height
        marker_center = QPointF(rect.x() + marker_radius, 2.58 * line_height)
        paint_marker(painter, marker_center, marker_radius, prediction.class_index, palette)
        headline_rect = rect.adjusted(1.3 * line_height, 0, 0, 0)
        headline = self.summary.move_san or _capitalize_first(prediction.text)
        remaining_rect = self._draw_text(
            painter, headline, headline_rect, _HEADLINE_BASELINE, palette.ink, _LARGE_FONT_SCALE
        )
        note = prediction.score_text
        color = palette.muted
        if self.summary.move_san:
            note = tr("and then says: {answer}").format(answer=prediction.text)
        elif prediction.probability is not None:
            # A calibrated probability is never displayed as 100%.
            probability_text = tr("{probability:.0%} sure").format(probability=min(prediction.probability, 0.99))
            if painter.fontMetrics().horizontalAdvance(probability_text) / _LARGE_FONT_SCALE <= remaining_rect.width():
                self._draw_text(painter, probability_text, remaining_rect, _HEADLINE_BASELINE, palette.muted)
            else:
                note = probability_text
        if self.summary.has_trial_threshold:
            note = tr("by the trial threshold")
            color = palette.notice
        self._draw_text(painter, note, rect, _NOTE_BASELINE, color, _SMALL_FONT_SCALE)

    def _draw_text(
        self, painter: QPainter, text: str, rect: QRectF, baseline: float, color: str, scale: float = 1
    ) -> QRectF:
        """Draw `text` at `baseline`, in line heights, shrunk to fit `rect`. Return the rest of `rect` to its right."""
        font = theme.scale_font(self.font(), scale, bold=scale > 1)
        text_width = QFontMetricsF(font).horizontalAdvance(text)
        if text_width > rect.width():
            font = theme.scale_font(font, max(0.55, rect.width() / text_width - 0.03), bold=scale > 1)
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, rect.width() + 1)
        painter.setFont(font)
        painter.setPen(QColor(color))
        painter.drawText(QPointF(rect.x(), baseline * self._line_height), text)
        return rect.adjusted(QFontMetricsF(font).horizontalAdvance(text) + 0.6 * self._line_height, 0, 0, 0)


def _capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


class ConfidenceBar(QWidget):
    """A bar that the first class fills from the top and any other from the bottom.

    At zero confidence, the two colours meet at the tick in the middle.
    """

    def __init__(self) -> None:
        super().__init__()
        #: The fraction of the bar that the first class fills, or None without a prediction.
        self.draw_fraction: float | None = None
        self._bottom_class_index = WIN_CLASS_INDEX
        self._animation = QVariantAnimation(self, duration=160, startValue=0.5, endValue=0.5)
        self._animation.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._animation.valueChanged.connect(lambda _: self.update())
        self.setFixedWidth(round(22 * theme.get_zoom()))
        self.setAccessibleName(tr("Confidence"))
        self.setToolTip(
            format_tooltip(tr("The further the colours meet from the tick, the more confident the SVM is."))
        )

    def show_prediction(self, prediction: PositionPrediction | None) -> None:
        """Animate the bar to the confidence of `prediction`, or clear it if there is none."""
        self.draw_fraction = None
        if prediction and prediction.confidence is not None:
            fraction = 0.5 + prediction.confidence / 2
            if prediction.probability is not None:
                # The predicted depth can have a low probability even though a draw is very unlikely.
                fraction = 0.5 + prediction.probability / 2 if prediction.is_move_count else prediction.probability
            is_draw = prediction.class_index == DRAW_CLASS_INDEX
            self.draw_fraction = fraction if is_draw else 1 - fraction
            self._bottom_class_index = WIN_CLASS_INDEX if is_draw else prediction.class_index
            start_fraction = self._animation.currentValue() if self.isVisible() else self.draw_fraction
            self._animation.stop()
            self._animation.setStartValue(start_fraction)
            self._animation.setEndValue(self.draw_fraction)
            self._animation.start()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        rect = QRectF(self.rect()).adjusted(3, 0, -3, 0)
        outline = QPainterPath()
        outline.addRoundedRect(rect, 5, 5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.draw_fraction is None:
                painter.fillPath(outline, QColor(palette.line))
                return
            boundary_y = round(self.height() * self._animation.currentValue())
            for class_index, top, bottom in (
                (DRAW_CLASS_INDEX, 0, boundary_y),
                (self._bottom_class_index, boundary_y, self.height()),
            ):
                painter.setClipRect(0, top, self.width(), bottom - top)
                painter.fillPath(outline, QColor(palette.get_class_color(class_index)))
            painter.setClipping(False)
            painter.setPen(QPen(QColor(palette.ink), 2))
            painter.drawLine(QLineF(0, self.height() // 2, self.width(), self.height() // 2))


class MapLegend(QWidget):
    """The legend of the decision map, with the menu of map options."""

    #: Emitted when the map mode or the display of decision values changes.
    options_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.legend = Legend()
        self.menu = QMenu(tr("Map"), self)
        mode_texts = {
            MapMode.MODEL: tr("What the SVM says"),
            MapMode.TRUTH: tr("The truth"),
            MapMode.ERRORS: tr("Only its errors"),
            MapMode.NONE: tr("No map"),
        }
        self.mode_actions = {mode: self.menu.addAction(text) for mode, text in mode_texts.items()}
        self.menu.addSeparator()
        self.decision_values_action = self.menu.addAction(tr("Show decision values"))
        group = QActionGroup(self)
        for action in self.mode_actions.values():
            group.addAction(action)
        for action in (*self.mode_actions.values(), self.decision_values_action):
            action.setCheckable(True)
            action.triggered.connect(self.options_changed)
        stored_mode = preferences.get_preference("map", MapMode.MODEL)
        self.mode_actions[next((mode for mode in MapMode if mode == stored_mode), MapMode.MODEL)].setChecked(True)
        self.decision_values_action.setChecked(bool(preferences.get_preference("map_figures")))
        menu_button = create_menu_button(
            tr("Map"), self.menu, tr("What each square shows. Pick up a piece to map that one.")
        )
        menu_button.setProperty("quiet", True)
        self.setLayout(create_hbox((self.legend, 1), menu_button))

    @property
    def mode(self) -> MapMode:
        """The selected map mode."""
        return next(mode for mode, action in self.mode_actions.items() if action.isChecked())

    def save_preferences(self) -> None:
        """Store the map options in the preferences."""
        preferences.set_preference("map", self.mode.value)
        preferences.set_preference("map_figures", "yes" if self.decision_values_action.isChecked() else "")

    def show_piece_legend(
        self, piece: chess.Piece, predictions: Mapping[chess.Square, PositionPrediction], is_supported: bool
    ) -> None:
        """Describe the decision map of `piece`. Unless `is_supported` by the model, it shows the true results."""
        if predictions:
            shows_predictions = is_supported and self.mode != MapMode.TRUTH
            title = tr("{piece} there, the SVM says") if shows_predictions else tr("{piece} there, it is a")
            self._show_entries(title.format(piece=get_piece_name(piece)), list(predictions.values()))
        elif is_supported and self.mode == MapMode.ERRORS:
            self.show_text(tr("No square is marked wrong for this piece."))
        else:
            self.show_text(tr("Drag a piece, or click it and then a square."))

    def show_move_legend(self, turn: chess.Color, predictions: Sequence[PositionPrediction]) -> None:
        """Describe the side to move and the markers on its moves."""
        if not predictions:
            self.show_text(tr("White to move") if turn == chess.WHITE else tr("Black to move"))
        elif self.mode == MapMode.TRUTH:
            self._show_entries(tr("White's moves, in truth") if turn else tr("Black's moves, in truth"), predictions)
        else:
            self._show_entries(
                tr("White's moves, by the SVM") if turn else tr("Black's moves, by the SVM"), predictions
            )

    def show_text(self, text: str) -> None:
        """Replace the legend's entries with `text`."""
        self.legend.show_entries([(None, text)])

    def _show_entries(self, title: str, predictions: Sequence[PositionPrediction]) -> None:
        names = {prediction.class_index: truncate_name(prediction.text) for prediction in predictions}
        if any(prediction.is_move_count for prediction in predictions):
            depth_class_names = {DRAW_CLASS_INDEX: tr("draw"), WIN_CLASS_INDEX: tr("mate in n")}
            names = {class_index: depth_class_names[class_index] for class_index in names}
        elif any(prediction.confidence is None for prediction in predictions):
            names = {}
        entries: list[tuple[int | None, str]] = [(None, title), *sorted(names.items(), reverse=True)]
        if error_count := sum(prediction.is_correct is False for prediction in predictions):
            entries.append((ERROR_MARKER, tr("{count} wrong").format(count=error_count)))
        self.legend.show_entries(entries)
