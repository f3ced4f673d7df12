"""The data page's empty state: a drop target and synthetic sample datasets.

The samples are generated from a fixed seed, with names in the current language.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from ....engine.common import convert_write_errors, tr, write_file
from ....engine.reporting import Table
from ....engine.storage import get_data_directory
from ...services import WRITE_QUEUE, theme
from ...widgets import (
    create_button,
    create_card,
    create_container,
    create_hbox,
    create_label,
    create_vbox,
    paint_marker,
)


@dataclass(frozen=True)
class SampleDataset:
    """A synthetic dataset that is generated on demand."""

    title: str
    #: A one-sentence description of the learning task.
    description: str
    make_table: Callable[[], Table]

    def write_csv(self) -> Path:
        """Write the dataset to the application's data directory and return its path."""
        table = self.make_table()
        path = get_data_directory() / "samples" / f"{table.title}.csv"
        with convert_write_errors(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, table.to_csv())
        return path


def get_sample_datasets() -> list[SampleDataset]:
    """Return one classification and one regression dataset."""
    return [
        SampleDataset(
            tr("Fruit"),
            tr("Classify three kinds of fruit, from numbers and categories with missing values."),
            _make_fruit_table,
        ),
        SampleDataset(
            tr("Bicycle hire"), tr("Regression: predict a day's hires from its temperature."), _make_bicycle_table
        ),
    ]


def _make_fruit_table() -> Table:
    rng = np.random.default_rng(3)
    colors = (tr("green"), tr("yellow"), tr("red"))
    # For each class: the mean width, height and sugar content, and the probability of each color.
    distributions = {
        tr("apple"): ((79, 72, 13), (0.2, 0.05, 0.75)),
        tr("pear"): ((65, 90, 11.5), (0.8, 0.17, 0.03)),
        tr("peach"): ((67, 64, 9.5), (0.02, 0.73, 0.25)),
    }
    rows = []
    for class_name in rng.permutation(np.repeat(list(distributions), 80)).tolist():
        means, color_probabilities = distributions[class_name]
        size_factor = rng.normal(1, 0.05)
        width, height, sugar = rng.normal(np.multiply(means, (size_factor, size_factor, 1)), (3, 4, 1.1)).tolist()
        weight = width**2 * height * rng.normal(0.00044, 0.00002)
        observed_sugar = None if rng.random() < 0.06 else round(sugar, 1)
        color = None if rng.random() < 0.03 else colors[rng.choice(3, p=color_probabilities)]
        rows.append((round(width, 1), round(height, 1), round(weight), observed_sugar, color, class_name))
    column_names = tr("width (mm)"), tr("height (mm)"), tr("weight (g)"), tr("sugar (%)"), tr("colour"), tr("class")
    return Table.from_rows(tr("made-up-fruit"), column_names, rows)


def _make_bicycle_table() -> Table:
    rng = np.random.default_rng(1)
    temperatures = rng.uniform(-4, 38, 200)
    expected_hires = 90 + 520 * np.exp(-(((temperatures - 23) / np.where(temperatures < 23, 13, 10)) ** 2))
    hires = rng.normal(expected_hires, 18 + expected_hires / 16).round().astype(int)
    rows = list(zip(temperatures.round(1).tolist(), hires.tolist(), strict=True))
    return Table.from_rows(tr("made-up-bicycle-hire"), (tr("temperature (°C)"), tr("target")), rows)


_MAX_CONTENT_WIDTH = 760
_MAX_DROP_TARGET_HEIGHT = 330
_THUMBNAIL_ROWS = 60


class EmptyState(QWidget):
    """A drop target with an Open button, above a card for each sample dataset."""

    open_requested = Signal()
    #: Emitted with the Path of a sample dataset after it is written.
    file_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.open_button = create_button(tr("Open a file…"), self.open_requested.emit, primary=True)
        self.drop_target = _DropTarget()
        labels = (
            create_label(tr("Drop a data file here"), "title"),
            create_label(tr("One row per sample, and a target column: classes or continuous values."), word_wrap=True),
            create_label(tr("CSV, Excel, LIBSVM, ARFF or MATLAB. It stays on this computer."), "quiet", word_wrap=True),
        )
        drop_layout = create_vbox(
            None, create_hbox(None, _TableIllustration(), None), *map(_center_label, labels), spacing=6, margin=20
        )
        drop_layout.addSpacing(10)
        drop_layout.addLayout(create_hbox(None, self.open_button, None))
        drop_layout.addStretch(1)
        self.drop_target.setLayout(drop_layout)
        samples = get_sample_datasets()
        self.sample_buttons = [create_button(tr("Try it"), partial(self._open_sample, sample)) for sample in samples]
        cards = [
            _create_sample_card(sample, button) for sample, button in zip(samples, self.sample_buttons, strict=True)
        ]
        sample_cards = create_hbox(*((card, 1) for card in cards), spacing=14)
        samples_label = _center_label(
            create_label(tr("Or try an example. Both datasets are synthetic."), "quiet", word_wrap=True)
        )
        content = create_container(
            create_vbox(None, (self.drop_target, 20), samples_label, sample_cards, None, spacing=14)
        )
        content.setMaximumWidth(round(_MAX_CONTENT_WIDTH * theme.get_zoom()))
        self.setLayout(create_hbox(None, (content, 100), None))

    def _open_sample(self, sample: SampleDataset) -> None:
        WRITE_QUEUE.submit_task(self, sample.write_csv, self.file_selected.emit)


class _DropTarget(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._is_highlighted = False
        self.setMaximumHeight(round(_MAX_DROP_TARGET_HEIGHT * theme.get_zoom()))

    def set_highlighted(self, is_highlighted: bool) -> None:
        """Set whether a file is being dragged over the target."""
        self._is_highlighted = is_highlighted
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        border_color = (
            QColor(palette.accent) if self._is_highlighted else theme.mix_colors(palette.line, palette.muted, 0.45)
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(border_color, 1.6, Qt.PenStyle.DashLine))
            painter.setBrush(theme.mix_colors(palette.surface, palette.accent, 0.12 * self._is_highlighted))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 12, 12)


class _TableIllustration(QWidget):
    """An icon of a table with a class marker at the end of each row."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(QSize(104, 84) * theme.get_zoom())

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(theme.get_zoom(), theme.get_zoom())
            painter.setPen(QColor(palette.line))
            painter.setBrush(QColor(palette.window))
            painter.drawRoundedRect(QRectF(1, 1, 102, 74), 8, 8)
            for row, class_index in enumerate((0, 1, 1, 0)):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.mix_colors(palette.line, palette.muted, 0.3))
                for column in range(3):
                    painter.drawRoundedRect(QRectF(12 + 22 * column, 13 + 15 * row, 17, 5), 2.5, 2.5)
                paint_marker(painter, QPointF(87, 15.5 + 15 * row), 4.5, class_index, palette, "transparent")


class _Thumbnail(QWidget):
    """A scatter plot of a table's first two columns. If it has more, the last one is the class."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        rows = [table.get_row(index) for index in range(_THUMBNAIL_ROWS)]
        points = np.array([row[:2] for row in rows], dtype=np.float64)
        self._points = ((points - points.min(axis=0)) / np.ptp(points, axis=0)).tolist()
        labels = [str(row[-1]) for row in rows]
        classes = sorted(set(labels))
        self._class_indices = [classes.index(label) for label in labels] if len(table.column_names) > 2 else None
        self.setFixedSize(QSize(96, 88) * theme.get_zoom())

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        radius = 2.8 * theme.get_zoom()
        rect = QRectF(self.rect()).adjusted(6, 6, -6, -6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(palette.surface))
            painter.setBrush(QColor(palette.accent))
            for index, (x, y) in enumerate(self._points):
                center = QPointF(rect.left() + x * rect.width(), rect.bottom() - y * rect.height())
                if self._class_indices:
                    paint_marker(painter, center, radius, self._class_indices[index], palette)
                else:
                    painter.drawEllipse(center, radius, radius)


def _create_sample_card(sample: SampleDataset, button: QWidget) -> QFrame:
    button.setAccessibleName(sample.title)
    labels = create_label(sample.title, "heading"), create_label(sample.description, "quiet", word_wrap=True)
    return create_card(
        create_hbox(
            _Thumbnail(sample.make_table()),
            (create_vbox(*labels, None, create_hbox(button, None)), 1),
            margin=14,
            spacing=12,
        )
    )


def _center_label(label: QLabel) -> QLabel:
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return label
