"""Menu actions, and an undo stack."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from ...engine.common import tr

_MAX_UNDO_STEPS = 500


def create_action(
    menu: QMenu,
    text: str,
    slot: Callable[[], object],
    shortcut: QKeySequence.StandardKey | str = "",
    icon: str | int = "",
) -> QAction:
    """Add an action to `menu` and return it. `icon` is an icon name or a class index, for `create_icon_button`."""
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(shortcut))
    action.setData(icon)
    if shortcut:
        action.setToolTip(f"{text} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
    action.triggered.connect(lambda: slot())
    return action


@dataclass(eq=False, slots=True)
class UndoHistory[State]:
    """The state snapshots that Undo and Redo restore. The last of each list is restored first."""

    undo_states: list[State] = field(default_factory=list)
    redo_states: list[State] = field(default_factory=list)


class UndoStack[State]:
    """Records state snapshots in `history`, and adds Undo and Redo actions to `menu`."""

    def __init__(
        self,
        menu: QMenu,
        history: UndoHistory[State],
        get_state: Callable[[], State],
        restore_state: Callable[[State], object],
    ) -> None:
        self._history = history
        self._get_state = get_state
        self._restore_state = restore_state
        keys = QKeySequence.StandardKey
        self.undo_action = create_action(
            menu, tr("Undo"), lambda: self._transfer_state(history.undo_states, history.redo_states), keys.Undo, "undo"
        )
        self.redo_action = create_action(
            menu, tr("Redo"), lambda: self._transfer_state(history.redo_states, history.undo_states), keys.Redo, "redo"
        )
        self._update_actions()

    def push_state(self, state: State) -> None:
        """Record `state` before a change replaces it, and clear the redo history."""
        self._history.undo_states = [*self._history.undo_states[-_MAX_UNDO_STEPS:], state]
        self._history.redo_states = []
        self._update_actions()

    def _transfer_state(self, source: list[State], target: list[State]) -> None:
        target.append(self._get_state())
        self._restore_state(source.pop())
        self._update_actions()

    def _update_actions(self) -> None:
        self.undo_action.setEnabled(bool(self._history.undo_states))
        self.redo_action.setEnabled(bool(self._history.redo_states))
