"""Updates the board view, confidence bar, map legend and prediction card for a position or a game node."""

from collections import defaultdict
from dataclasses import replace

import chess
from PySide6.QtCore import QTimer

from ....engine.common import tr
from ....engine.endgames import ILLEGAL, GameNode, PlayerType, Position, find_best_move, get_game_outcome
from ...state import Workspace
from .game import describe_move_source
from .indicators import ConfidenceBar, MapLegend, PredictionCard
from .painting import SquareHighlights
from .predictions import (
    MapMode,
    PositionPrediction,
    PositionSummary,
    compute_decision_map,
    compute_move_map,
    is_position_supported,
    summarize_position,
)
from .view import BoardView

#: The delay before the SVM's move is computed during a drag. It is too slow to compute for every square.
_DEBOUNCE_MILLISECONDS = 60


class BoardPresenter:
    """Displays the predictions of the workspace's model, and selects the displayed position as its sample."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._state = workspace.board_state
        self.view = BoardView()
        self.confidence_bar = ConfidenceBar()
        self.map_legend = MapLegend()
        self.card = PredictionCard()
        self._map_cache_key: object = None
        self._decision_map: dict[chess.Square, PositionPrediction] = {}
        self._pending_position: Position | None = None
        self._debounce_timer = QTimer(self.card, singleShot=True, interval=_DEBOUNCE_MILLISECONDS)
        self._debounce_timer.timeout.connect(self._evaluate_pending_position)

    def show_position(self, position: Position, show_best_move: bool) -> None:
        """Show the mapped piece's decision map, or the move map if the model supports only successor positions."""
        view = self.view
        model = self._workspace.model
        is_supported = is_position_supported(model, position)
        mode = MapMode.NONE if position.is_piece_captured else self.map_legend.mode
        view.legal_targets = None
        if mode and self._supports_successors_only(position):
            view.highlights = SquareHighlights()
            self._update_move_map(position)
        else:
            # The map is cached, since multi-class models are slow. It is independent of the mapped piece's square.
            cache_key = (
                position.with_piece_square(self._state.mapped_piece_index, 0),
                self._state.mapped_piece_index,
                mode,
                self._workspace.evaluation,
            )
            if cache_key != self._map_cache_key:
                self._map_cache_key = cache_key
                self._decision_map = compute_decision_map(
                    position, self._state.mapped_piece_index, model if is_supported else None, mode
                )
            view.square_predictions = self._decision_map
            view.move_predictions = {}
            view.highlights = SquareHighlights(position.squares[self._state.mapped_piece_index] if mode else None)
            self.map_legend.show_piece_legend(
                position.pieces[self._state.mapped_piece_index], view.square_predictions, is_supported
            )
        self._evaluate_position(position, self._get_cached_prediction(position, position))
        self._update_view(position, show_best_move)

    def show_node(self, node: GameNode, show_best_move: bool, is_editable: bool, uses_fallback: bool) -> None:
        """Show `node` with its move map.

        With `is_editable`, the user can make legal moves. With `uses_fallback`, the legend says that the tablebase
        plays for the SVM.
        """
        view = self.view
        board = node.board
        outcome = get_game_outcome(node.build_board_with_history())
        legal_targets = defaultdict(set)
        if is_editable and not outcome:
            for move in board.legal_moves:
                legal_targets[move.from_square].add(move.to_square)
        view.legal_targets = dict(legal_targets)
        view.highlights = SquareHighlights(
            last_move=node.move or None, check_square=board.king(board.turn) if board.is_check() else None
        )
        self._update_move_map(None if outcome else node.position)
        if outcome:
            self.map_legend.show_text(tr("The game is over: {cause}.").format(cause=outcome.termination))
        elif uses_fallback:
            self.map_legend.show_text(tr("The SVM cannot play here, so perfect play moves for it."))
        self.evaluate_node(node, uses_fallback)
        self._update_view(node.position, show_best_move and not outcome)

    def preview_position(self, position: Position, base_position: Position) -> None:
        """Update the card for `position`, which is `base_position` with a piece being dragged."""
        if self._supports_successors_only(position):
            self._pending_position = position
            self._debounce_timer.start()
        else:
            self._evaluate_position(position, self._get_cached_prediction(position, base_position))

    def evaluate_node(self, node: GameNode, uses_fallback: bool = False) -> None:
        """Update the card and the confidence bar for `node`. See `show_node` for `uses_fallback`."""
        board = node.build_board_with_history()
        position = node.position
        outcome = get_game_outcome(board)
        summary = PositionSummary(message=tr("The model does not cover this ending."))
        if position:
            summary = summarize_position(position, self._workspace.run, self._workspace.model, history=board)
        if outcome and summary.move_san:
            summary = PositionSummary(message=tr("The game is over: {cause}.").format(cause=outcome.termination))
        notes = []
        if node.player_type == PlayerType.RULE or (node.is_fallback and outcome):
            notes.append(describe_move_source(node))
        if uses_fallback and node.board.queens and not outcome:
            notes.append(tr("No model covers the queen, so perfect play has taken over."))
        if notes:
            summary = replace(summary, message=" ".join(notes))
        if outcome:
            summary = replace(
                summary,
                exact_result=outcome.termination,
                role_text=outcome.result_description,
                game_result=outcome.result,
            )
        self._show_summary(position, summary)

    def _supports_successors_only(self, position: Position) -> bool:
        """Return whether `position` is legal and in the model's endgame, but has an unsupported side to move."""
        model = self._workspace.model
        is_model_endgame = (
            model.encoder.endgame == position.endgame
            and position.plies_to_mate != ILLEGAL
            and not position.is_piece_captured
        )
        return is_model_endgame and not is_position_supported(model, position)

    def _get_cached_prediction(self, position: Position, base_position: Position) -> PositionPrediction | None:
        """Return the prediction for `position` from the decision map of `base_position`, if it is there."""
        square = position.squares[self._state.mapped_piece_index]
        is_on_map = position == base_position.with_piece_square(self._state.mapped_piece_index, square)
        if is_on_map and self.map_legend.mode == MapMode.MODEL:
            return self.view.square_predictions.get(square)
        return None

    def _evaluate_position(self, position: Position, cached_prediction: PositionPrediction | None = None) -> None:
        summary = summarize_position(position, self._workspace.run, self._workspace.model, cached_prediction)
        self._show_summary(position, summary)

    def _evaluate_pending_position(self) -> None:
        if self._pending_position:
            self._evaluate_position(self._pending_position)

    def _update_move_map(self, position: Position | None) -> None:
        self.view.square_predictions = {}
        self.view.move_predictions = {}
        if position:
            self.view.move_predictions = compute_move_map(position, self._workspace.model, self.map_legend.mode)
            self.map_legend.show_move_legend(position.turn, list(self.view.move_predictions.values()))

    def _show_summary(self, position: Position | None, summary: PositionSummary) -> None:
        self._debounce_timer.stop()
        self.card.show_summary(summary)
        self.confidence_bar.show_prediction(summary.prediction)
        position = summary.position_after_move or position
        is_selectable = (
            position and position.plies_to_mate != ILLEGAL and is_position_supported(self._workspace.model, position)
        )
        self._workspace.select_sample(position.array if position and is_selectable else None, summary.move_san)

    def _update_view(self, position: Position | None, show_best_move: bool) -> None:
        best_move = find_best_move(position) if position and show_best_move else None
        self.view.arrow_move = best_move[0] if best_move else None
        self.view.shows_decision_values = self.map_legend.decision_values_action.isChecked()
        self.view.update()
