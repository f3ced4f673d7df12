"""The state of the pages and the main window, which `Workspace` owns so that it outlives a rebuild of the window.

Widgets read and write most fields directly. A field that mirrors a Qt control is written by the widget's `save_state`
before a rebuild, and read by its constructor; it is stale at other times.
"""

from dataclasses import dataclass, field
from pathlib import Path

import chess

from ...engine.datasets import Dataset, ReadOptions
from ...engine.endgames import KPK, KQK, KRK, PIECE, Endgame, GameNode, PlayerType, Position
from ...engine.playground import Scene
from ...engine.training import Model, Run, Settings
from ..widgets import UndoHistory

_INITIAL_FENS = {KRK: "8/8/8/4k3/8/2K5/8/6R1 b", KPK: "8/4k3/8/8/4K3/4P3/8/8 b", KQK: "8/8/8/4k3/8/2K5/8/6Q1 b"}

#: An entry of the board's undo history: a position in set-up mode, or a node in play mode.
type BoardSnapshot = Position | GameNode


def get_initial_position(endgame: Endgame) -> Position:
    """Return the default position of `endgame`."""
    return Position.from_fen(_INITIAL_FENS[endgame])


@dataclass(eq=False, slots=True)
class BoardState:
    """The state of the Endgames page."""

    #: If a game has left the solved endgames, this is its last position within them.
    position: Position
    #: The endgame whose model is used. KQK has no model, so after a promotion a game keeps that of KPK.
    endgame: Endgame
    undo_history: UndoHistory[BoardSnapshot] = field(default_factory=UndoHistory)
    #: The index of the piece whose decision map is shown.
    mapped_piece_index: int = PIECE
    #: The displayed node, or None outside play mode.
    node: GameNode | None = None
    #: The last displayed node and its position. Play mode resumes there if the position is unchanged.
    suspended_game: tuple[GameNode, Position] | None = None
    player_types: dict[chess.Color, PlayerType] = field(
        default_factory=lambda: {chess.WHITE: PlayerType.HUMAN, chess.BLACK: PlayerType.TABLEBASE}
    )
    #: The runs that the depth run has replaced. If the user reopens one, it is not replaced again.
    replaced_run_names: set[str] = field(default_factory=set)

    # Written by `save_state`.
    is_flipped: bool = False
    shows_best_move: bool = False
    is_autoplaying: bool = False


@dataclass(eq=False, slots=True)
class PlaygroundState:
    """The state of the Playground page."""

    #: The current scene, or None until the page is first built.
    scene: Scene | None = None
    undo_history: UndoHistory[Scene] = field(default_factory=UndoHistory)
    #: The playground's latest run, and the scene that it represents.
    run: Run | None = None
    run_scene: Scene | None = None
    #: Whether `run` comes from a search, a selected candidate or the history, instead of the page's own training.
    is_external_run: bool = False

    # Written by `save_state`.
    is_3d: bool = False


@dataclass(frozen=True, slots=True)
class TypedRow:
    """The unparsed contents of a row form, in the order of its controls."""

    texts: tuple[str, ...]
    combo_values: tuple[object, ...]


@dataclass(eq=False, slots=True)
class DataPageState:
    """The state of the Data page's prediction panel."""

    #: The run that the panel predicts with, and its model at the trial threshold.
    run_and_model: tuple[Run, Model] | None = None
    #: The read options of the file to predict.
    read_options: ReadOptions | None = None

    # Written by `save_state`.
    typed_row: TypedRow | None = None
    #: Whether the panel predicts the typed row instead of the file.
    is_manual: bool = True
    #: Whether the panel is shown instead of the dataset's table.
    is_predicting: bool = False


@dataclass(eq=False, slots=True)
class WindowState:
    """The state of the main window."""

    #: The read options, dataset and SVM type of the latest imported table, shown until the data page has a run.
    imported_data: tuple[ReadOptions, Dataset, str] | None = None
    #: Whether the playground's next run opens the Support vectors tab, which explains its plot.
    should_show_support_vectors: bool = True

    # Written by `save_state`.
    #: The file of the open position list.
    positions_path: Path | None = None
    #: The training form's settings and loaded dataset, or None if the settings are invalid.
    form_contents: tuple[Settings, Dataset | None] | None = None
    tab_index: int | None = None
