"""The main window: it lays out the page and the tabs side by side, and connects them."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QSizePolicy, QSplitter, QStackedWidget, QTabBar, QWidget

from ...engine.common import SettingsError, UserError, tr, truncate_name
from ...engine.datasets import Dataset, ReadOptions
from ...engine.endgames import ENDGAMES, Position
from ...engine.reporting import format_headline
from ...engine.storage import decode_settings, encode_settings
from ...engine.training import Run, get_preset_title
from ..pages.board.page import BoardPage, BoardTutorial
from ..services import preferences, theme
from ..state import Page, SearchController, Workspace
from ..widgets import create_card, create_container, create_label, create_vbox, dialogs
from .menus import FileMenu, HelpMenu, ViewMenu
from .result_tabs import ResultTabs
from .top_bar import TopBar

if TYPE_CHECKING:
    from ...engine.playground import Lesson, Scene
    from ..pages.data.page import DataPage
    from ..pages.playground.page import PlaygroundPage
    from ..tabs.positions import PositionsTab

#: The page's height minus its width, in pixels, when a square board fits exactly beside its controls.
_BOARD_CONTROLS_HEIGHT = 72
_MIN_PAGE_FRACTION = 0.42
_MAX_PAGE_FRACTION = 0.52
#: Pixels beside the tab bar, for its left margin and for the percentage that the Train tab shows during a search.
_TAB_BAR_RESERVED_WIDTH = 46


class MainSplitter(QSplitter):
    """Divides the width between the page and the tabs. By default, the page is just wide enough for the board."""

    def __init__(self, page_widget: QWidget, tabs: QWidget, tab_bar: QTabBar) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=14)
        #: The page's fraction of the width, or None until the user moves the handle.
        self.page_fraction: float | None = None
        self._tab_bar = tab_bar
        self.addWidget(page_widget)
        self.addWidget(tabs)
        self.splitterMoved.connect(self._handle_splitter_moved)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.update_sizes()

    def showEvent(self, event: QShowEvent) -> None:
        self.update_sizes()

    def update_sizes(self) -> None:
        """Apply `page_fraction`, or the fraction that fits the board without making the tab bar scroll."""
        available_width = max(1, self.width() - self.handleWidth())
        board_fraction = (self.height() - _BOARD_CONTROLS_HEIGHT * theme.get_zoom()) / available_width
        tabs_width = self._tab_bar.sizeHint().width() + _TAB_BAR_RESERVED_WIDTH * theme.get_zoom()
        board_fraction = min(board_fraction, 1 - tabs_width / available_width)
        fraction = self.page_fraction or min(max(board_fraction, _MIN_PAGE_FRACTION), _MAX_PAGE_FRACTION)
        page_width = round(available_width * fraction)
        self.setSizes([page_width, available_width - page_width])

    def _handle_splitter_moved(self) -> None:
        self.page_fraction = self.sizes()[0] / sum(self.sizes())


class MainWindow(QMainWindow):
    """The main window. Pages other than the board are built on first use, to keep startup fast."""

    def __init__(self, workspace: Workspace, search_controller: SearchController, is_presenting: bool = False) -> None:
        super().__init__()
        self.workspace = workspace
        self.search_controller = search_controller
        self.is_presenting = is_presenting
        self._state = workspace.window_state
        self.board = BoardPage(workspace)
        self.result_tabs = ResultTabs(workspace, search_controller)
        self.tabs = self.result_tabs.tabs
        self.training_tab = self.result_tabs.training_tab
        self._build_layout(self._create_menus())
        self.setAcceptDrops(True)

        self.result_tabs.row_selected.connect(self._show_row)
        self.result_tabs.explanation_tab.get_orientation = lambda: (
            self.board.position.strong_color,
            self.board.view.is_flipped,
        )
        self.result_tabs.explanation_tab.position_selected.connect(self.board.set_position)
        self.board.flip_action.triggered.connect(self.result_tabs.explanation_tab.handle_board_flipped)
        self.training_tab.form.open_requested.connect(self.file_menu.prompt_open_file)
        self.file_menu.data_opened.connect(self._handle_data_opened)
        self.file_menu.positions_opened.connect(self._open_positions)
        self.help_menu.lesson_selected.connect(self._show_lesson)
        self.help_menu.board_tutorial_selected.connect(self._show_board_tutorial)
        workspace.run_changed.connect(self._handle_run_changed)
        workspace.page_changed.connect(self._show_imported_data)
        workspace.background_run_finished.connect(self._handle_background_run_finished)
        workspace.outdated_run_finished.connect(self._handle_background_run_finished)
        search_controller.state_changed.connect(self._handle_search_changed)
        self._restore_layout()
        self._restore_state()
        self._handle_run_changed()
        self._handle_search_changed()

    @cached_property
    def data(self) -> DataPage:
        """The data page, built on first access."""
        from ..pages.data.page import DataPage

        page = DataPage(self.workspace)
        page.open_requested.connect(self.file_menu.prompt_open_file)
        page.file_selected.connect(self.file_menu.open_path)
        self._page_stack.addWidget(page)
        return page

    @cached_property
    def playground(self) -> PlaygroundPage:
        """The playground page, built on first access."""
        from ..pages.playground.page import PlaygroundPage

        page = PlaygroundPage(self.workspace, self._points_menu)
        page.examples_menu.addAction(self.help_menu.tutorial_action)
        page.scene_committed.connect(self._fill_form_from_scene)
        self._page_stack.addWidget(page)
        return page

    @cached_property
    def positions(self) -> PositionsTab:
        """The tab that lists the positions of a chess file, built on first access."""
        from ..tabs.positions import PositionsTab

        tab = PositionsTab(self.workspace)
        tab.position_selected.connect(self.board.set_position)
        tab.training_requested.connect(self.file_menu.show_import_dialog)
        tab.closed.connect(self._handle_run_changed)
        index = self.tabs.addTab(tab, tr("List"))
        self.tabs.setTabVisible(index, False)
        return tab

    def save_state(self) -> None:
        """Write the state that is held in Qt controls to the workspace, for the window that replaces this one."""
        self.board.save_state()
        if self._is_built("data"):
            self.data.save_state()
        if self._is_built("playground"):
            self.playground.save_state()
        self._state.positions_path = self.positions.path if self._is_built("positions") else None
        self._state.tab_index = self.tabs.currentIndex()
        form = self.training_tab.form
        try:
            self._state.form_contents = form.get_settings(), form.get_dataset()
        except SettingsError:
            self._state.form_contents = None

    def shut_down(self) -> None:
        """Stop the pages' background work and stop writing to the workspace's state.

        A replaced window receives signals until its deferred deletion, and shares that state with its replacement.
        """
        self.workspace.run_changed.disconnect(self._handle_run_changed)
        self.board.shut_down()
        if self._is_built("playground"):
            self.playground.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.save_layout()

    def save_layout(self) -> None:
        """Store the geometry, splitter position, current tab and form settings in the preferences."""
        if not self.is_presenting:
            preferences.set_preference("geometry", bytes(self.saveGeometry().toHex().data()).decode())
        preferences.set_preference("stage_share", str(self._splitter.page_fraction or ""))
        preferences.set_preference("tab", str(self.tabs.currentIndex()))
        self.board.map_legend.save_preferences()
        with suppress(SettingsError):
            settings = self.training_tab.form.get_settings()
            # The settings for a data file are restored with its run from the history, which also stores its rows.
            if settings.data in ENDGAMES:
                preferences.set_preference("form", encode_settings(settings))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        self.file_menu.open_path(Path(url.toLocalFile()))

    def _is_built(self, name: str) -> bool:
        """Return whether the cached property `name` has been accessed."""
        return name in vars(self)

    def _create_menus(self) -> QMenuBar:
        self.file_menu = FileMenu(self, self.workspace)
        self.help_menu = HelpMenu(self)
        self.view_menu = ViewMenu(self, self.workspace, self.tabs, self.is_presenting)
        self._points_menu = QMenu(tr("&Points"), self)
        search_menu = QMenu(tr("&Search"), self)
        self._train_action = search_menu.addAction(tr("Train"), "Ctrl+R", self.training_tab.start_training)
        self._stop_action = search_menu.addAction(tr("Stop"), "Ctrl+.", self.search_controller.stop_search)
        menu_bar = QMenuBar(self)
        for menu in (self.file_menu, self.board.menu, self._points_menu, search_menu, self.view_menu, self.help_menu):
            # Adding the menus to the window keeps their shortcuts active while the menu bar is hidden.
            self.addAction(menu_bar.addMenu(menu))
        menu_bar.setHidden(self.is_presenting)
        return menu_bar

    def _build_layout(self, menu_bar: QMenuBar) -> None:
        self.top_bar = TopBar(
            self.workspace,
            menu_bar,
            export_menu=self.file_menu.export_menu,
            open_action=self.file_menu.open_action,
            presentation_action=self.view_menu.presentation_action,
        )
        self.bundled_actions = self.top_bar.bundled_actions
        self._page_stack = QStackedWidget()
        self._results_stack = QStackedWidget()
        self._no_run_label = create_label(
            tr("The tabs appear here once the points can be fitted and cross-validated."), "quiet", word_wrap=True
        )
        self._no_run_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._results_card = create_card(create_vbox(self._results_stack, margin=1))
        self._splitter = MainSplitter(self._page_stack, self._results_card, self.tabs.tabBar())
        self.setCentralWidget(
            create_container(create_vbox(self.top_bar, (create_vbox(self._splitter, margin=14), 1), spacing=0))
        )
        # Qt restyles a widget whenever it or an ancestor is reparented, so the large widgets are added last.
        self._page_stack.addWidget(self.board)
        self._results_stack.addWidget(self.result_tabs)
        self._results_stack.addWidget(self._no_run_label)

    def _restore_layout(self) -> None:
        if not self.restoreGeometry(QByteArray.fromHex(preferences.get_preference("geometry").encode())):
            screen_rect = self.screen().availableGeometry()
            self.resize(min(1440, screen_rect.width()), min(860, screen_rect.height() - 36))
        with suppress(ValueError):
            self.tabs.setCurrentIndex(int(preferences.get_preference("tab", "0")))
        with suppress(ValueError):
            self._splitter.page_fraction = min(max(0.1, float(preferences.get_preference("stage_share"))), 0.9)
        if settings := decode_settings(preferences.get_preference("form")):
            self.training_tab.form.set_settings(settings)

    def _restore_state(self) -> None:
        """Apply the state that a previous window left in the workspace. Each page restores its own when built."""
        state = self._state
        if self.workspace.playground_state.scene is not None:
            # Once used, the playground retrains its run and adopts search results even while it is hidden.
            _ = self.playground
        if state.positions_path:
            self.positions.open_file(state.positions_path, select_first=False)
        if state.form_contents:
            with suppress(SettingsError):
                self.training_tab.form.set_settings(*state.form_contents)
        if state.tab_index is not None:
            self.tabs.setCurrentIndex(state.tab_index)
        self._show_imported_data()

    def _get_current_page(self) -> QWidget:
        match self.workspace.page:
            case Page.ENDGAMES:
                return self.board
            case Page.DATA:
                return self.data
            case Page.PLAYGROUND:
                return self.playground

    def _show_current_page(self) -> None:
        page_widget = self._get_current_page()
        if page_widget is self._page_stack.currentWidget() and self.isVisible():
            return
        for index in range(self._page_stack.count()):
            if widget := self._page_stack.widget(index):
                # A hidden page must not contribute to the window's minimum width.
                policy = QSizePolicy.Policy.Preferred if widget is page_widget else QSizePolicy.Policy.Ignored
                widget.setSizePolicy(policy, policy)
        self._page_stack.setCurrentWidget(page_widget)
        page_widget.setFocus()

    def _handle_run_changed(self) -> None:
        page = self.workspace.page
        has_run = self.workspace.has_run
        self.setWindowTitle(f"{get_preset_title(self.workspace.run.name)} – Endgame SVM" if has_run else "Endgame SVM")
        self._show_current_page()
        self.board.menu.menuAction().setVisible(page == Page.ENDGAMES)
        self._points_menu.menuAction().setVisible(page == Page.PLAYGROUND)
        self._results_stack.setCurrentWidget(
            self._no_run_label if page == Page.PLAYGROUND and not has_run else self.result_tabs
        )
        self._results_card.setVisible(has_run or page != Page.DATA or self._state.imported_data is not None)
        # While the whole tab widget is hidden, leave its current tab unchanged.
        if self.result_tabs.isVisibleTo(self):
            self.result_tabs.show_applicable_tabs()
        self.view_menu.update_tab_actions()
        if self._is_built("positions"):
            self.result_tabs.set_optional_tab_visible(
                self.positions, page == Page.ENDGAMES and self.positions.path is not None
            )
        self._splitter.update_sizes()
        if self._state.should_show_support_vectors and has_run and page == Page.PLAYGROUND:
            self._state.should_show_support_vectors = False
            self.tabs.setCurrentWidget(self.result_tabs.support_vectors_tab)
        self._handle_search_changed()

    def _show_imported_data(self) -> None:
        """On returning to a data page that has no run yet, show the imported file and make the form train on it."""
        if self._state.imported_data and self.workspace.page == Page.DATA and not self.workspace.has_run:
            read_options, dataset, svm_type = self._state.imported_data
            self.data.show_dataset(dataset)
            if self.training_tab.form.get_dataset() is not dataset:
                self.training_tab.form.set_data_file(read_options, dataset, svm=svm_type)

    def _fill_form_from_scene(self, scene: Scene, keeps_settings: bool) -> None:
        """Load the playground's points into the form immediately.

        Their run arrives later, and does not update the form during a search.
        """
        from ...engine.playground import build_dataset, build_settings

        if self.workspace.page != Page.PLAYGROUND:
            return
        form = self.training_tab.form
        # Points that form no valid dataset produce no run either, so the tabs are hidden.
        with suppress(UserError):
            settings = build_settings(scene)
            if keeps_settings and self.search_controller.is_running and not form.read_options.data:
                with suppress(SettingsError):
                    settings = replace(form.get_settings(), train_size=settings.train_size)
            form.set_settings(settings, build_dataset(scene))

    def _handle_search_changed(self) -> None:
        is_running = self.search_controller.is_running
        self._train_action.setEnabled(not is_running and self.result_tabs.isVisibleTo(self))
        self._stop_action.setEnabled(is_running or self.search_controller.completion.is_running)

    def _handle_background_run_finished(self, run: Run) -> None:
        message = tr("{name} is trained: {metric}.").format(
            name=truncate_name(run.name, 50), metric=format_headline(run)
        )
        dialogs.show_toast(self, message)

    def _show_row(self, row_index: int) -> None:
        if endgame := self.workspace.endgame:
            self.board.set_position(Position.from_row(endgame, self.workspace.run.dataset.values[row_index]))
        elif self.workspace.page == Page.DATA:
            self.data.show_row(row_index)
        else:
            self.playground.show_row(row_index)

    def _open_positions(self, path: Path) -> None:
        self.workspace.show_page(Page.ENDGAMES)
        self.positions.open_file(path)
        self._handle_run_changed()
        self.tabs.setCurrentWidget(self.positions)

    def _show_lesson(self, lesson: Lesson) -> None:
        self.workspace.show_page(Page.PLAYGROUND)
        self.playground.show_lesson(lesson)
        self._state.should_show_support_vectors = True
        self._handle_run_changed()

    def _show_board_tutorial(self, tutorial: BoardTutorial) -> None:
        self.workspace.show_page(Page.ENDGAMES)
        if tutorial == BoardTutorial.EXPLANATION:
            self.tabs.setCurrentWidget(self.result_tabs.explanation_tab)
        elif tutorial == BoardTutorial.ACTIVE_LEARNING:
            self.bundled_actions["krk-perfect"].trigger()
            self.tabs.setCurrentWidget(self.training_tab)
        elif not self.board.play_mode_action.isChecked():
            self.board.play_mode_action.trigger()

    def _handle_data_opened(
        self, read_options: ReadOptions, dataset: Dataset, should_train: bool, svm_type: str
    ) -> None:
        if Page.from_dataset(dataset) == Page.DATA:
            self._state.imported_data = read_options, dataset, svm_type
            self.workspace.clear_page(Page.DATA)
            self.data.show_dataset(dataset)
        self.workspace.show_page(Page.from_dataset(dataset))
        self._handle_run_changed()
        self.training_tab.form.set_data_file(read_options, dataset, svm=svm_type)
        self.tabs.setCurrentWidget(self.training_tab)
        if should_train and self.search_controller.is_running:
            dialogs.show_toast(self, tr("The file is ready. Press Train when this search has ended."))
        elif should_train:
            self.training_tab.start_training()
        else:
            self.training_tab.expand_settings()
