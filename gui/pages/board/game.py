"""Play mode: the players, autoplay, the move list and the actions that step through it."""

from functools import partial

import chess
from PySide6.QtCore import QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QMenu, QWidget

from ....engine.common import tr
from ....engine.endgames import KRK, GameNode, PlayerType, Target, find_best_move, get_game_outcome
from ....engine.training import Model, can_play, get_bundled_path, get_preset_title, select_move
from ...services import READ_QUEUE, theme
from ...state import LatestTaskRunner, Page, Workspace
from ...widgets import (
    ValueComboBox,
    create_action,
    create_container,
    create_hbox,
    create_icon_button,
    dialogs,
    format_tooltip,
)

_REPLY_DELAY_MILLISECONDS = 350
_AUTOPLAY_DELAY_MILLISECONDS = 700


class PlayerController(QObject):
    """Plays the computer's moves: its replies at the end of a line, or both sides during autoplay."""

    #: Emitted with the node that the move leads to.
    move_played = Signal(object)

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.player_types = workspace.board_state.player_types
        #: The node at which a move is scheduled or being computed.
        self._pending_node: GameNode | None = None
        self._force_new_move = False
        # On READ_QUEUE, a model that is being opened finishes loading before the move is computed.
        self._move_runner = LatestTaskRunner(parent, READ_QUEUE, self._handle_move_computed, lambda: None)
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._request_move)
        workspace.view_changed.connect(self._restart_timer)

    @property
    def is_busy(self) -> bool:
        """Whether a move is scheduled or being computed."""
        return self._pending_node is not None

    @property
    def has_no_human_player(self) -> bool:
        """Whether the computer plays both sides."""
        return PlayerType.HUMAN not in self.player_types.values()

    def uses_tablebase_fallback(self, node: GameNode) -> bool:
        """Return whether the tablebase replaces an SVM player that cannot play at `node`."""
        position = node.position
        return (
            PlayerType.SVM in self.player_types.values()
            and position is not None
            and not can_play(self._workspace.model, position)
        )

    def schedule_move(self, node: GameNode | None, autoplay: bool = False, force_new_move: bool = False) -> None:
        """Cancel any pending move, and schedule the move at `node` unless it is the user's to make.

        If `node` has a continuation, autoplay follows it, unless `force_new_move` is set.
        """
        self._pending_node = None
        self._force_new_move = force_new_move
        if node:
            has_continuation = bool(node.variations) and not force_new_move
            can_move = has_continuation or not get_game_outcome(node.build_board_with_history())
            is_reply = self.player_types[node.board.turn] != PlayerType.HUMAN and not self.has_no_human_player
            if can_move and (autoplay or (is_reply and not has_continuation)):
                self._pending_node = node
        self.timer.setInterval(_AUTOPLAY_DELAY_MILLISECONDS if autoplay else _REPLY_DELAY_MILLISECONDS)
        self._restart_timer()

    def _restart_timer(self) -> None:
        """Restart the pending move, since one that is being computed may come from another model."""
        self._move_runner.cancel_task()
        if self._pending_node and self._workspace.page == Page.ENDGAMES:
            self.timer.start()
        else:
            self.timer.stop()

    def _request_move(self) -> None:
        node = self._pending_node
        assert node
        if node.variations and not self._force_new_move:
            self.move_played.emit(node.variations[0])
        else:
            player_type = self.player_types[node.board.turn]
            task = partial(_choose_move, node, node.build_board_with_history(), player_type, self._workspace.model)
            # The key is unique, because a move depends on the model and the players as well as on the node.
            self._move_runner.submit_task(object(), task)

    def _handle_move_computed(self, result: tuple[chess.Move, PlayerType]) -> None:
        node = self._pending_node
        assert node
        move, player_type = result
        is_fallback = self.player_types[node.board.turn] == PlayerType.SVM and player_type != PlayerType.SVM
        self.move_played.emit(node.play_move(move, player_type, is_fallback))


def _choose_move(
    node: GameNode, board: chess.Board, player_type: PlayerType, model: Model
) -> tuple[chess.Move, PlayerType]:
    """Return a move at `node` and the type of player that chose it. The tablebase is the fallback."""
    position = node.position
    assert position
    if player_type == PlayerType.SVM and can_play(model, position):
        return select_move(model, board)
    best_move = find_best_move(position)
    assert best_move
    return best_move[0], PlayerType.TABLEBASE


#: The angle that a mouse wheel reports per step, in eighths of a degree.
_WHEEL_STEP_ANGLE = 120


class MoveList(QListWidget):
    """A horizontal list of the main line. A move with variations ends in a triangle; a second click lists them."""

    #: Emitted with the node that the user selected.
    node_selected = Signal(object)
    #: Emitted with the number of plies to advance, which is negative to go back.
    step_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._nodes: list[GameNode] = []
        self._current_node: GameNode | None = None
        self._wheel_delta = 0
        self.variation_menu = QMenu(self)
        self.setProperty("strip", True)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAutoScroll(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedHeight(round(32 * theme.get_zoom()))
        self.setAccessibleName(tr("Moves"))
        self.itemClicked.connect(self._handle_item_clicked)

    def sizeHint(self) -> QSize:
        return QSize(0, self.height())

    def show_game(self, node: GameNode) -> None:
        """List the main line through `node`, and select `node`."""
        self._current_node = node
        self._nodes = node.get_mainline()[1:]
        self.clear()
        for mainline_node in self._nodes:
            self.addItem(self._create_item(mainline_node))
        self.setCurrentRow(len(node.get_path()) - 2)
        self._center_current_item()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # The page handles navigation keys, whichever child has the focus.

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel_delta -= event.angleDelta().y() + event.angleDelta().x()
        if step_count := int(self._wheel_delta / _WHEEL_STEP_ANGLE):
            self._wheel_delta = 0
            self.step_requested.emit(step_count)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._center_current_item()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._nodes:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.get_palette().muted))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, tr("No moves yet"))

    def _create_item(self, node: GameNode) -> QListWidgetItem:
        assert node.parent
        text = node.numbered_san if node.board.turn == chess.BLACK or node is self._nodes[0] else node.san
        tooltip_lines = [describe_move_source(node)] if node.player_type else []
        if len(node.parent.variations) > 1:
            text += " ▾"
            tooltip_lines.append(tr("Other moves were tried here. Click it again, or press Up or Down."))
        item = QListWidgetItem(text)
        item.setToolTip(format_tooltip("\n".join(tooltip_lines)))
        if node.is_fallback:
            font = self.font()
            font.setItalic(True)
            item.setFont(font)
            item.setForeground(QColor(theme.get_palette().notice))
        return item

    def _center_current_item(self) -> None:
        if self._nodes:
            self.scrollToItem(self.item(max(0, self.currentRow())), QListWidget.ScrollHint.PositionAtCenter)

    def _handle_item_clicked(self, item: QListWidgetItem) -> None:
        node = self._nodes[self.row(item)]
        if node is self._current_node and node.parent and len(node.parent.variations) > 1:
            self.variation_menu.clear()
            for variation in node.parent.variations:
                self.variation_menu.addAction(variation.numbered_san, partial(self.node_selected.emit, variation))
            self.variation_menu.popup(self.viewport().mapToGlobal(self.visualItemRect(item).bottomLeft()))
        else:
            self.node_selected.emit(node)


def describe_move_source(node: GameNode) -> str:
    """Return a sentence on who chose the move that led to `node`, or "" if that is unknown."""
    templates = {
        PlayerType.HUMAN: tr("Your move."),
        PlayerType.SVM: tr("The SVM chose {move}."),
        PlayerType.TABLEBASE: tr("Perfect play chose {move}, not the SVM."),
        PlayerType.RULE: tr("A fixed rule chose {move}, not the SVM."),
    }
    return templates[node.player_type].format(move=node.san) if node.player_type else ""


#: The bundled run that predicts the depth to mate in KRK.
_DEPTH_RUN_NAME = "krk-depth"


class GameControls(QObject):
    """The actions and widgets of play mode."""

    #: Emitted when `node` is set.
    node_changed = Signal()
    #: Emitted when the players or their pending move change, but `node` does not.
    players_changed = Signal()

    def __init__(self, workspace: Workspace, menu: QMenu, page: QWidget) -> None:
        super().__init__(page)
        self._workspace = workspace
        self._page = page
        self._state = workspace.board_state
        self.players = PlayerController(workspace, page)
        self.move_list = MoveList()
        self.autoplay_action = create_action(menu, tr("Autoplay"), self._handle_autoplay_toggled, "Ctrl+P", "autoplay")
        self.autoplay_action.setCheckable(True)
        self.autoplay_action.setChecked(self._state.is_autoplaying)
        self.first_action = create_action(
            menu, tr("Start of the game"), lambda: self._step_plies(-len(self._current_line)), "Alt+Home", "first"
        )
        self.back_action = create_action(menu, tr("Previous move"), lambda: self._step_plies(-1), "Alt+Left", "back")
        self.forward_action = create_action(menu, tr("Next move"), lambda: self._step_plies(1), "Alt+Right", "forward")
        self.last_action = create_action(
            menu, tr("End of the game"), lambda: self._step_plies(len(self._current_line)), "Alt+End", "last"
        )
        self.copy_action = create_action(menu, tr("Copy the game as PGN"), self._copy_pgn, "Ctrl+Shift+C", "copy")
        self.player_combos = {color: self._create_player_combo(color) for color in (chess.WHITE, chess.BLACK)}
        step_buttons = [
            create_icon_button(action)
            for action in (self.first_action, self.back_action, self.forward_action, self.last_action)
        ]
        self.navigation_bar = create_container(create_hbox((self.move_list, 1), *step_buttons, spacing=4))

        self.players.move_played.connect(self.show_node)
        self.move_list.node_selected.connect(self._go_to_node)
        self.move_list.step_requested.connect(self._step_plies)
        self._update_actions()

    @property
    def node(self) -> GameNode | None:
        """The displayed node, or None outside play mode."""
        return self._state.node

    def show_node(self, node: GameNode | None, force_new_move: bool = False) -> None:
        """Go to `node`, or leave play mode if it is None.

        With `force_new_move`, a reply is computed even if `node` already has a continuation.
        """
        self._state.node = node
        if node:
            node.promote_to_mainline()
            self.move_list.show_game(node)
        self._schedule_move(force_new_move)
        self.node_changed.emit()

    def start_game(self, node: GameNode) -> None:
        """Go to `node`, and start autoplay if the computer plays both sides."""
        self.autoplay_action.setChecked(self.players.has_no_human_player)
        self.show_node(node)

    def set_players(self, player_types: dict[chess.Color, PlayerType]) -> None:
        """Set the player type of each colour in `player_types`."""
        self.players.player_types.update(player_types)
        for color, combo in self.player_combos.items():
            combo.set_value(self.players.player_types[color])

    def handle_key(self, key: int) -> bool:
        """Handle a game navigation key. Return whether `key` was one."""
        actions_by_key: dict[int, QAction] = {
            Qt.Key.Key_Home: self.first_action,
            Qt.Key.Key_Left: self.back_action,
            Qt.Key.Key_Right: self.forward_action,
            Qt.Key.Key_End: self.last_action,
        }
        if self.node and key in actions_by_key:
            actions_by_key[key].trigger()
        elif self.node and self.node.parent and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            # The current node is always the first variation.
            siblings = self.node.parent.variations
            offset = 1 if key == Qt.Key.Key_Down else -1
            self._go_to_node(siblings[offset % len(siblings)])
        else:
            return False
        return True

    @property
    def _current_line(self) -> list[GameNode]:
        return self.node.get_mainline() if self.node else []

    def _create_player_combo(self, color: chess.Color) -> ValueComboBox:
        template = tr("White: {player}") if color == chess.WHITE else tr("Black: {player}")
        names = {PlayerType.HUMAN: tr("you"), PlayerType.SVM: tr("the SVM"), PlayerType.TABLEBASE: tr("perfect play")}
        combo = ValueComboBox(
            {player_type: template.format(player=name) for player_type, name in names.items()}, shrinkable=True
        )
        combo.setAccessibleName(template.format(player=""))
        combo.set_value(self.players.player_types[color])
        combo.value_selected.connect(partial(self._handle_player_selected, color))
        return combo

    def _handle_player_selected(self, color: chess.Color, player_type: PlayerType) -> None:
        self.set_players({color: player_type})
        if player_type == PlayerType.SVM:
            self._load_depth_run()
        self.autoplay_action.setChecked(self.players.has_no_human_player)
        self._schedule_move(force_new_move=self.node is not None and self.node.board.turn == color)
        self._page.setFocus()
        self.players_changed.emit()

    def _load_depth_run(self) -> None:
        """Switch to the depth run in KRK, where a win/draw classifier makes no progress towards mate."""
        workspace = self._workspace
        run = self._workspace.run
        if (
            workspace.endgame == KRK
            and run.model.encoder.target != Target.DEPTH
            and run.name not in self._state.replaced_run_names
        ):
            self._state.replaced_run_names.add(run.name)
            workspace.open_run_file(get_bundled_path(_DEPTH_RUN_NAME), user_initiated=False)
            message = tr("“{name}” plays, because it predicts the depth to mate. Choose any other model at the top.")
            dialogs.show_toast(self._page, message.format(name=get_preset_title(_DEPTH_RUN_NAME)))

    def _handle_autoplay_toggled(self) -> None:
        """Start or stop autoplay. At the end of a game, restart from its first position."""
        if self.autoplay_action.isChecked() and self.node and get_game_outcome(self.node.build_board_with_history()):
            self.show_node(self._current_line[0])
        else:
            self._schedule_move()
            self.players_changed.emit()

    def _schedule_move(self, force_new_move: bool = False) -> None:
        self.players.schedule_move(self.node, self.autoplay_action.isChecked(), force_new_move)
        if not self.players.is_busy:
            self.autoplay_action.setChecked(False)
        self._update_actions()

    def _update_actions(self) -> None:
        for action in self.first_action, self.back_action:
            action.setEnabled(bool(self.node and self.node.parent))
        for action in self.forward_action, self.last_action:
            action.setEnabled(bool(self.node and self.node.variations))
        for action in self.autoplay_action, self.copy_action:
            action.setEnabled(self.node is not None)
        self.autoplay_action.setData("pause" if self.autoplay_action.isChecked() else "autoplay")

    def _step_plies(self, ply_count: int) -> None:
        if self.node:
            line = self._current_line
            index = line.index(self.node) + ply_count
            self._go_to_node(line[min(max(0, index), len(line) - 1)])

    def _go_to_node(self, node: GameNode) -> None:
        self.autoplay_action.setChecked(False)
        self.show_node(node)

    def _copy_pgn(self) -> None:
        if self.node:
            READ_QUEUE.submit_task(self, self.node.to_pgn, self._handle_pgn_ready)

    def _handle_pgn_ready(self, pgn: str) -> None:
        QApplication.clipboard().setText(pgn)
        dialogs.show_toast(self._page, tr("The game is on the clipboard."))
