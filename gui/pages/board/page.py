"""The Endgames page: a board on which to set up or play a position, with its example positions and edit operations."""

from dataclasses import replace
from enum import Enum, auto
from functools import partial

import chess
import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ....engine.common import PositionError, tr
from ....engine.endgames import (
    ENDGAMES,
    KPK,
    KQK,
    KRK,
    LONE_KING,
    PIECE,
    STRONG_KING,
    Endgame,
    GameNode,
    PlayerType,
    Position,
    build_dtm_table,
    find_best_move,
    get_game_outcome,
)
from ...services import READ_QUEUE
from ...state import BoardSnapshot, Page, Workspace, get_initial_position
from ...widgets import (
    SegmentedControl,
    UndoStack,
    ValueComboBox,
    create_action,
    create_container,
    create_hbox,
    create_icon_button,
    create_menu_button,
    create_vbox,
)
from .editors import FenEdit, PiecePicker, PromotionPicker
from .game import GameControls
from .presenter import BoardPresenter

_SPACING = 8


def get_teaching_positions() -> dict[str, Position]:
    """Return the example positions by their translated titles."""
    return {
        tr("Checkmate"): Position.from_fen("R3k3/8/4K3/8/8/8/8/8 b"),
        tr("Stalemate"): Position.from_fen("k7/1R6/2K5/8/8/8/8/8 b"),
        tr("The hanging rook"): Position.from_fen("8/8/8/4k3/3R4/8/8/1K6 b"),
        tr("The longest win with a rook"): _find_longest_win(KRK),
        tr("Pawn: the opposition"): Position.from_fen("8/4k3/8/4K3/4P3/8/8/8 w"),
        tr("Pawn: promote to a rook"): Position.from_fen("8/1P6/k7/8/1K6/8/8/8 w"),
        tr("The longest win with a pawn"): _find_longest_win(KPK),
    }


def _find_longest_win(endgame: Endgame) -> Position:
    table = build_dtm_table(endgame.piece_type)[..., 0]
    squares = np.unravel_index(table.argmax(), table.shape)
    return Position(endgame, tuple(map(int, squares)), chess.BLACK)


class BoardTutorial(Enum):
    """A tutorial topic that is demonstrated on the chess board."""

    EXPLANATION = auto()
    ACTIVE_LEARNING = auto()
    PLAY = auto()


def get_piece_index(position: Position, square: chess.Square) -> int:
    """Return the highest index of a piece on `square`, so that a king takes precedence over a piece it captured."""
    return max(index for index, piece_square in enumerate(position.squares) if piece_square == square)


def with_move(position: Position, move: chess.Move) -> Position:
    """Return `position` with a piece moved as in `move`, without checking legality."""
    return _apply_promotion(position.with_piece_square(get_piece_index(position, move.from_square), move.to_square))


def with_dropped_piece(position: Position, endgame: Endgame, square: chess.Square | None) -> Position:
    """Return `position` with its piece replaced by that of `endgame` on `square`.

    If `square` is None or holds a king, `position` is returned unchanged.
    """
    if square is None or square in (position.squares[STRONG_KING], position.squares[LONE_KING]):
        return position
    return _apply_promotion(_replace_endgame(position, endgame).with_piece_square(PIECE, square))


def with_endgame(position: Position, endgame: Endgame) -> Position:
    """Return `position` with the piece of `endgame`.

    If that is illegal, the piece moves one rank towards the centre. The fallback is the endgame's initial position.
    """
    candidate = _replace_endgame(position, endgame)
    if candidate.get_illegality_reason():
        square = candidate.squares[PIECE]
        candidate = candidate.with_piece_square(PIECE, square + 8 if square < 32 else square - 8)
    if candidate.get_illegality_reason() or candidate.is_piece_captured:
        return get_initial_position(endgame)
    return candidate


def _replace_endgame(position: Position, endgame: Endgame) -> Position:
    """Replace the piece, and set the turn to a side that the models of `endgame` support."""
    keeps_turn = endgame.has_both_turns or endgame == position.endgame
    return replace(position, endgame=endgame, turn=position.turn if keeps_turn else not position.strong_color)


def _apply_promotion(position: Position) -> Position:
    """Promote a pawn on its last rank to a queen, and pass the turn to the other side."""
    last_rank = 7 if position.strong_color == chess.WHITE else 0
    if position.endgame == KPK and chess.square_rank(position.squares[PIECE]) == last_rank:
        return replace(position, endgame=KQK, turn=not position.strong_color)
    return position


class BoardPage(QWidget):
    """The Endgames page, with a set-up mode and a play mode."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._state = workspace.board_state
        self._presenter = BoardPresenter(workspace)
        self.view = self._presenter.view
        self.view.is_flipped = self._state.is_flipped
        self.confidence_bar = self._presenter.confidence_bar
        self.map_legend = self._presenter.map_legend
        self.card = self._presenter.card
        self.fen_edit = FenEdit()
        self.piece_picker = PiecePicker(self.view)
        self.promotion_picker = PromotionPicker(self.view)
        self.turn_combo = ValueComboBox({chess.BLACK: tr("Black to move"), chess.WHITE: tr("White to move")})
        tooltip = tr("Put the pieces anywhere, or play a game from this position.")
        self.mode_selector = SegmentedControl({False: tr("Set up"), True: tr("Play")}, tooltip, compact=True)
        self._create_menu()
        self._build_layout()

        self.mode_selector.value_selected.connect(self._set_play_mode)
        self.piece_picker.endgame_selected.connect(
            lambda endgame: self.set_position(with_endgame(self.position, endgame))
        )
        self.piece_picker.drop_previewed.connect(self._preview_drop)
        self.piece_picker.piece_dropped.connect(
            lambda endgame, square: self.set_position(with_dropped_piece(self.position, endgame, square))
        )
        self.turn_combo.value_selected.connect(lambda turn: self.set_position(replace(self.position, turn=turn)))
        self.fen_edit.position_entered.connect(self.set_position)
        self.map_legend.options_changed.connect(self._refresh_view)
        self.view.move_previewed.connect(self._preview_move)
        self.view.move_requested.connect(self._handle_move_requested)
        self.view.piece_selected.connect(self._handle_piece_selected)
        self.promotion_picker.move_selected.connect(self._play_move)
        self.game_controls.node_changed.connect(self._handle_node_changed)
        self.game_controls.players_changed.connect(self._refresh_view)
        workspace.run_changed.connect(self._handle_run_changed)
        workspace.view_changed.connect(self._refresh_view)
        self.game_controls.show_node(self._state.node)

    @property
    def position(self) -> Position:
        """The displayed position, or the game's last position within the solved endgames."""
        return self._state.position

    def set_position(self, position: Position) -> None:
        """Show `position` in set-up mode. Undo restores any displayed game."""
        self._change_state(position)

    def load_game(self, board: chess.Board) -> None:
        """Show the game of `board` from its start. Raises PositionError unless it starts in a solved endgame."""
        root = GameNode.from_board(board).get_path()[0]
        self._workspace.show_page(Page.ENDGAMES)
        self.game_controls.set_players(dict.fromkeys(chess.COLORS, PlayerType.HUMAN))
        self._change_state(root)
        self.setFocus()

    def save_state(self) -> None:
        """Write the board orientation and the best-move and autoplay switches to the workspace."""
        self._state.is_flipped = self.view.is_flipped
        self._state.shows_best_move = self.show_best_move_action.isChecked()
        self._state.is_autoplaying = self.game_controls.autoplay_action.isChecked()

    def shut_down(self) -> None:
        """Cancel the pending move and stop writing to the workspace's state. Call it when the page is replaced."""
        self._workspace.run_changed.disconnect(self._handle_run_changed)
        self.game_controls.players.schedule_move(None)

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_geometry()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.game_controls.handle_key(event.key()))

    def _create_menu(self) -> None:
        menu = QMenu(tr("&Board"), self)
        self.menu = menu
        self._undo_stack = UndoStack[BoardSnapshot](
            menu, self._state.undo_history, lambda: self.game_controls.node or self.position, self._restore_state
        )
        self.undo_action = self._undo_stack.undo_action
        self.redo_action = self._undo_stack.redo_action
        menu.addSeparator()
        self.copy_action = create_action(menu, tr("Copy FEN"), self._copy_fen, QKeySequence.StandardKey.Copy)
        self.paste_action = create_action(
            menu, tr("Paste FEN, EPD or PGN"), self._paste_clipboard, QKeySequence.StandardKey.Paste
        )
        menu.addSeparator()
        self.random_action = create_action(
            menu,
            tr("Random position"),
            lambda: self._start_from_position(Position.from_random(self._state.endgame)),
            "Ctrl+D",
            "dice",
        )
        self.flip_action = create_action(menu, tr("Flip the board"), self._flip_board, "Ctrl+F", "flip")
        create_action(
            menu, tr("Reverse colours"), lambda: self._start_from_position(self.position.with_colors_swapped())
        )
        self.teaching_menu = menu.addMenu(tr("Teaching positions"))
        self.teaching_menu.aboutToShow.connect(self._populate_teaching_menu)
        menu.addSeparator()
        self.show_best_move_action = create_action(
            menu, tr("Show the best move"), self._refresh_view, "Ctrl+B", "arrow"
        )
        self.show_best_move_action.setCheckable(True)
        self.show_best_move_action.setChecked(self._state.shows_best_move)
        self.play_best_move_action = create_action(
            menu, tr("Play the best move"), self._play_best_move, "Ctrl+Right", "step"
        )
        menu.addMenu(self.map_legend.menu)
        menu.addSeparator()
        self.play_mode_action = create_action(
            menu, tr("Play a game"), lambda: self._set_play_mode(not self.game_controls.node), "Ctrl+G"
        )
        self.play_mode_action.setCheckable(True)
        self.game_controls = GameControls(self._workspace, menu, self)

    def _build_layout(self) -> None:
        # Called after the view becomes a child, this would remove the page from the window's tab order.
        self.setFocusProxy(self.view)
        game_controls = self.game_controls
        board_actions = (self.flip_action, self.random_action, self.show_best_move_action, self.play_best_move_action)
        history_actions = (self.undo_action, self.redo_action)
        game_tools = create_container(
            create_vbox(
                create_icon_button(game_controls.autoplay_action), create_icon_button(game_controls.copy_action)
            )
        )
        self._tool_layout = create_vbox(
            *map(create_icon_button, board_actions),
            None,
            self.piece_picker,
            game_tools,
            None,
            *map(create_icon_button, history_actions),
        )
        self.map_legend.setContentsMargins(self.confidence_bar.width() + _SPACING, 0, 0, 0)
        setup_bar = create_container(
            create_hbox(self.turn_combo, create_menu_button(tr("Positions"), self.teaching_menu), (self.fen_edit, 1))
        )
        player_bar = create_container(create_hbox(*((combo, 1) for combo in game_controls.player_combos.values())))
        self._setup_widgets = (self.piece_picker, setup_bar)
        self._game_widgets = (game_tools, game_controls.navigation_bar, player_bar)
        control_layout = create_hbox(self.mode_selector, (setup_bar, 1), (player_bar, 1))
        self._bottom_layout = create_vbox(
            self.map_legend,
            create_vbox(self.card, game_controls.navigation_bar, control_layout, spacing=_SPACING),
            spacing=2,
        )
        self._bottom_layout.setContentsMargins(0, 2, 0, 0)
        board_layout = create_hbox(self.confidence_bar, (self.view, 1), self._tool_layout, spacing=_SPACING)
        self._content = create_container(create_vbox((board_layout, 1), self._bottom_layout, spacing=0))
        self._content.setParent(self)
        for widget in self._game_widgets:
            widget.hide()

    def _update_geometry(self) -> None:
        """Give the board the largest size that fits, and align the other widgets with it."""
        self.promotion_picker.dismiss()
        side_width = self.confidence_bar.width() + self._tool_layout.sizeHint().width() + 2 * _SPACING
        bottom_height = self._bottom_layout.sizeHint().height()
        board_size = min(self.width() - side_width, self.height() - bottom_height) // 8 * 8
        width = min(self.width(), max(board_size + side_width, self._bottom_layout.sizeHint().width()))
        height = board_size + bottom_height
        self._content.setGeometry((self.width() - width) // 2, (self.height() - height) // 2, width, height)

    def _change_state(self, state: BoardSnapshot) -> None:
        previous_state = self.game_controls.node or self.position
        if state != previous_state:
            self._undo_stack.push_state(previous_state)
        if isinstance(state, GameNode):
            self.game_controls.start_game(state)
        else:
            self._restore_state(state)

    def _start_from_position(self, position: Position) -> None:
        """Show `position` in set-up mode, or start a game from it in play mode."""
        self._change_state(GameNode.from_board(position.to_board()) if self.game_controls.node else position)

    def _restore_state(self, state: BoardSnapshot) -> None:
        self.game_controls.autoplay_action.setChecked(False)
        if isinstance(state, Position):
            self._state.position = state
        self.game_controls.show_node(state if isinstance(state, GameNode) else None)

    def _set_play_mode(self, is_playing: bool) -> None:
        if is_playing != bool(self.game_controls.node):
            self._update_mode_widgets()  # Reset the mode selector, in case the position is rejected.
            if not is_playing:
                self._change_state(self.position)
            elif self._state.suspended_game and self._state.suspended_game[1] == self.position:
                self._change_state(self._state.suspended_game[0])
            elif self.position.is_piece_captured:
                raise PositionError(tr("The game is over: {cause}.").format(cause=tr("bare kings")))
            else:
                self._change_state(GameNode.from_board(self.position.to_board()))
        self.setFocus()

    def _update_mode_widgets(self) -> None:
        is_playing = self.game_controls.node is not None
        self.mode_selector.set_value(is_playing)
        self.play_mode_action.setChecked(is_playing)
        if self.game_controls.navigation_bar.isHidden() == is_playing:
            for widget in self._setup_widgets if is_playing else self._game_widgets:
                widget.hide()
            for widget in self._game_widgets if is_playing else self._setup_widgets:
                widget.show()
            self._bottom_layout.activate()
            self._update_geometry()

    def _handle_node_changed(self) -> None:
        """Show the game's current node, or `position` outside play mode."""
        positions = [self.position]
        if node := self.game_controls.node:
            positions = [position for ancestor in node.get_path() if (position := ancestor.position)]
            self._state.position = positions[-1]
            self._state.suspended_game = node, self.position
        self.promotion_picker.dismiss()
        self._update_mode_widgets()
        self.view.set_pieces(
            node.board.piece_map() if node else dict(zip(self.position.squares, self.position.pieces, strict=True))
        )
        previous_endgame = self._state.endgame
        endgames = (position.endgame for position in reversed(positions))
        self._state.endgame = next((endgame for endgame in endgames if endgame.name in ENDGAMES), KQK)
        if self._state.endgame not in (previous_endgame, KQK):
            self._workspace.switch_endgame(self._state.endgame)
        self._refresh_view()

    def _handle_run_changed(self) -> None:
        endgame = self._workspace.endgame
        # KQK has no model, so its position is replaced only if the user selects a model on this page.
        keeps_position = self._state.endgame == KQK and not self.isVisible()
        if endgame and endgame != self._state.endgame and not keeps_position:
            self._start_from_position(get_initial_position(endgame))

    def _refresh_view(self) -> None:
        if self._workspace.page != Page.ENDGAMES:
            return
        position = self.position
        node = self.game_controls.node
        players = self.game_controls.players
        if node:
            self._presenter.show_node(
                node,
                show_best_move=self.show_best_move_action.isChecked(),
                is_editable=not players.is_busy,
                uses_fallback=players.uses_tablebase_fallback(node),
            )
            has_move = not get_game_outcome(node.build_board_with_history())
        else:
            self._presenter.show_position(position, show_best_move=self.show_best_move_action.isChecked())
            self.piece_picker.show_endgame(position.endgame, position.strong_color)
            self.turn_combo.set_value(position.turn)
            self.fen_edit.show_position(position)
            has_move = find_best_move(position) is not None
        self.play_best_move_action.setEnabled(has_move)

    def _preview_move(self, move: chess.Move | None) -> None:
        if node := self.game_controls.node:
            node = node.create_child(node.board.find_move(move.from_square, move.to_square)) if move else node
            self._presenter.evaluate_node(node, self.game_controls.players.uses_tablebase_fallback(node))
        else:
            self._presenter.preview_position(with_move(self.position, move) if move else self.position, self.position)

    def _preview_drop(self, endgame: Endgame, square: chess.Square | None) -> None:
        self._presenter.preview_position(with_dropped_piece(self.position, endgame, square), self.position)

    def _handle_piece_selected(self, square: chess.Square) -> None:
        if not self.game_controls.node:
            self._state.mapped_piece_index = get_piece_index(self.position, square)
            self._refresh_view()

    def _handle_move_requested(self, move: chess.Move) -> None:
        node = self.game_controls.node
        if not node:
            self.set_position(with_move(self.position, move))
        elif node.board.find_move(move.from_square, move.to_square).promotion:
            self._refresh_view()
            self.promotion_picker.prompt_promotion(move, node.board.turn)
        else:
            self._play_move(move)

    def _play_move(self, move: chess.Move, player_type: PlayerType = PlayerType.HUMAN) -> None:
        assert self.game_controls.node
        self._undo_stack.push_state(self.game_controls.node)
        self.game_controls.show_node(self.game_controls.node.play_move(move, player_type), force_new_move=True)

    def _play_best_move(self) -> None:
        if best_move := find_best_move(self.position):
            move, next_position = best_move
            if self.game_controls.node:
                self._play_move(move, PlayerType.TABLEBASE)
            else:
                self.show_best_move_action.setChecked(True)
                self.set_position(next_position)

    def _flip_board(self) -> None:
        self.promotion_picker.dismiss()
        self.view.is_flipped = not self.view.is_flipped
        self.view.update()

    def _copy_fen(self) -> None:
        node = self.game_controls.node
        QApplication.clipboard().setText(node.board.fen() if node else self.position.to_fen())

    def _paste_clipboard(self) -> None:
        from ....engine.endgames import parse_pasted_game

        if text := QApplication.clipboard().text().strip():
            READ_QUEUE.submit_task(self, partial(parse_pasted_game, text), self._handle_paste_parsed)

    def _handle_paste_parsed(self, board: chess.Board) -> None:
        if board.move_stack:
            self.load_game(board)
        else:
            self._start_from_position(Position.from_board(board))

    def _populate_teaching_menu(self) -> None:
        if self.teaching_menu.isEmpty():
            for name, position in get_teaching_positions().items():
                self.teaching_menu.addAction(name, partial(self._start_from_position, position))
