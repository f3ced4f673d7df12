"""The top bar: the page selector, the menu bar, the model menu and the Export button."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QMenu, QMenuBar, QPushButton, QSizePolicy

from ...engine.common import tr, truncate_name
from ...engine.reporting import format_cell, format_headline
from ...engine.training import BUNDLED_RUNS, Run, get_bundled_path, get_preset_title
from ..services import theme
from ..state import Page, Workspace
from ..widgets import (
    SegmentedControl,
    create_button,
    create_hbox,
    create_icon_button,
    create_menu_button,
    format_tooltip,
)


def get_page_titles() -> dict[Page, str]:
    """Return the translated title of each page."""
    return {Page.ENDGAMES: tr("Endgames"), Page.DATA: tr("Your data"), Page.PLAYGROUND: tr("Playground")}


class TopBar(QFrame):
    """The bar above the page and the tabs, which shows the current model and its headline metric."""

    def __init__(
        self,
        workspace: Workspace,
        menu_bar: QMenuBar,
        export_menu: QMenu,
        open_action: QAction,
        presentation_action: QAction,
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self.setProperty("card", "bar")
        self.page_selector = SegmentedControl(get_page_titles())
        self.trial_threshold_button = create_button(
            "", workspace.reset_threshold, tr("Back to the model's own threshold.")
        )
        self.trial_threshold_button.setProperty("notice", True)
        self.save_run_button = create_button(
            tr("Keep"), workspace.save_temporary_run, tr("This model is temporary. Save it to the history.")
        )
        self.model_menu = QMenu(self, toolTipsVisible=True)
        self.bundled_actions = {name: self._create_bundled_action(name) for name in BUNDLED_RUNS}
        self.model_menu.addActions(list(self.bundled_actions.values()))
        self.model_menu.addSeparator()
        self._recent_actions: list[QAction] = []
        self._recent_separator = self.model_menu.addSeparator()
        self.model_menu.addAction(open_action)
        self.model_button = _ModelMenuButton(self.model_menu)
        self.export_button = create_menu_button(tr("Export"), export_menu)
        menu_bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        buttons = (
            self.trial_threshold_button,
            self.save_run_button,
            self.model_button,
            self.export_button,
            create_icon_button(presentation_action),
        )
        layout = create_hbox(self.page_selector, menu_bar, None, *buttons, spacing=8)
        layout.setAlignment(menu_bar, Qt.AlignmentFlag.AlignVCenter)
        layout.setContentsMargins(14, 8, 14, 8)
        self.setLayout(layout)

        self.page_selector.value_selected.connect(workspace.show_page)
        self.model_menu.aboutToShow.connect(self._populate_model_menu)
        workspace.view_changed.connect(self._refresh_view)
        self._refresh_view()

    def _create_bundled_action(self, name: str) -> QAction:
        action = QAction(get_preset_title(name), self, checkable=True)
        action.triggered.connect(lambda: self._workspace.open_run_file(get_bundled_path(name)))
        return action

    def _populate_model_menu(self) -> None:
        workspace = self._workspace
        menu = self.model_menu
        for name, action in self.bundled_actions.items():
            action.setChecked(workspace.has_run and workspace.path == get_bundled_path(name))
        # Avoid QMenu.clear: PySide would then treat the Open action, which the File menu shares, as deleted.
        while self._recent_actions:
            action = self._recent_actions.pop()
            menu.removeAction(action)
            action.deleteLater()
        for loaded_run in workspace.recent_runs:
            action = QAction(_format_menu_entry(loaded_run.run), self, checkable=True)
            action.triggered.connect(lambda _=False, loaded_run=loaded_run: workspace.show_recent_run(loaded_run))
            action.setChecked(workspace.has_run and loaded_run is workspace.loaded_run)
            self._recent_actions.append(action)
        menu.insertActions(self._recent_separator, self._recent_actions)

    def _refresh_view(self) -> None:
        workspace = self._workspace
        run = self._workspace.run
        self.page_selector.set_value(workspace.page)
        # With a trial threshold, the model's stored metric would contradict the tabs.
        name = get_preset_title(run.name)
        score_text = "" if workspace.has_trial_threshold else format_headline(run)
        if workspace.has_run:
            self.model_button.set_texts(name, score_text)
        else:
            self.model_button.set_texts(tr("Models"), "")
        self.model_button.setToolTip(format_tooltip(name if workspace.has_run else ""))
        self.export_button.setEnabled(workspace.has_run)
        self.save_run_button.setVisible(workspace.has_run and workspace.loaded_run.is_temporary)
        self.trial_threshold_button.setVisible(workspace.has_trial_threshold)
        if workspace.has_trial_threshold:
            threshold_text = tr("Trial threshold {value:.3g}").format(value=workspace.evaluation.threshold)
            self.trial_threshold_button.setText(
                f"{threshold_text} · {format_cell(workspace.evaluation.primary_metric.value)}  ✕"
            )


class _ModelMenuButton(QPushButton):
    """A menu button with the model's name and headline metric. The name is elided first when space is short."""

    def __init__(self, menu: QMenu) -> None:
        super().__init__()
        self.model_name = self.score_text = ""
        zoom = theme.get_zoom()
        self._left_padding = round(12 * zoom)
        self._spacing = round(10 * zoom)
        self._right_padding = round(28 * zoom)
        self.setProperty("menu", True)
        self.setMenu(menu)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def set_texts(self, name: str, score_text: str) -> None:
        if (name, score_text) != (self.model_name, self.score_text):
            self.model_name = name
            self.score_text = score_text
            self.setAccessibleName(f"{name} {score_text}")
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        name_width = QFontMetrics(theme.scale_font(self.font(), 1, bold=True)).horizontalAdvance(self.model_name)
        return QSize(
            self._left_padding + name_width + 1 + self._measure_score_width() + self._right_padding,
            super().sizeHint().height(),
        )

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(100, 1000))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        content_rect = self.rect().adjusted(self._left_padding, 0, -self._right_padding, 0)
        palette = theme.get_palette()
        shows_score = self.width() >= self.sizeHint().width() or content_rect.width() > self._measure_score_width() + 50
        score_width = self._measure_score_width() if shows_score else 0
        with QPainter(self) as painter:
            if score_width:
                painter.setPen(QColor(palette.muted))
                painter.drawText(
                    content_rect, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, self.score_text
                )
            painter.setPen(QColor(palette.ink))
            painter.setFont(theme.scale_font(self.font(), 1, bold=True))
            name = painter.fontMetrics().elidedText(
                self.model_name, Qt.TextElideMode.ElideMiddle, content_rect.width() - score_width
            )
            painter.drawText(content_rect, Qt.AlignmentFlag.AlignVCenter, name)

    def _measure_score_width(self) -> int:
        return self._spacing + self.fontMetrics().horizontalAdvance(self.score_text) if self.score_text else 0


def _format_menu_entry(run: Run) -> str:
    """Return the run's title and headline metric, separated by a tab so that the menu aligns the metrics."""
    title = truncate_name(get_preset_title(run.name), 60).replace("&", "&&").replace("\t", " ")
    return f"{title}\t{format_headline(run)}"
