"""The tutorial dialog: an overview of SVM concepts, each with a demonstration in the playground or on the board."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from ...engine.common import tr
from ...engine.playground import LESSONS, Lesson
from ..pages.board.page import BoardTutorial
from ..services import theme
from ..widgets import (
    create_button,
    create_card,
    create_container,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
)

_COLUMN_COUNT = 3


class TutorialDialog(QDialog):
    """A grid of cards, one per topic, each with a button that starts its demonstration."""

    #: Emitted with the selected `Lesson` or `BoardTutorial`.
    topic_selected = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("How an SVM works"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        topics = _get_topics()
        self.buttons = {
            name: create_button(tr("Show me"), partial(self._select_topic, topic))
            for name, (topic, *_) in topics.items()
        }
        grid = QGridLayout()
        grid.setSpacing(12)
        grid.setContentsMargins(14, 14, 14, 14)
        for index, (name, (_, title, text)) in enumerate(topics.items()):
            self.buttons[name].setAutoDefault(False)
            heading = create_hbox(create_label(title, "title"), None, self.buttons[name])
            card_layout = create_vbox(heading, create_label(text, word_wrap=True), None, margin=16, spacing=10)
            grid.addWidget(create_card(card_layout), *divmod(index, _COLUMN_COUNT))
            grid.setColumnStretch(index % _COLUMN_COUNT, 1)
        self.setLayout(create_vbox(create_scroll_area(create_container(grid))))
        width = min(round(1060 * theme.get_zoom()), parent.width() - 40)
        self.resize(width, min(grid.heightForWidth(width) + 8, parent.height() - 40))

    def _select_topic(self, topic: Lesson | BoardTutorial) -> None:
        self.topic_selected.emit(topic)
        self.accept()


def _get_topics() -> dict[str, tuple[Lesson | BoardTutorial, str, str]]:
    """Return each topic with its translated title and text, keyed by its name."""
    explanation_text = tr(
        "The decision value is the sum of the support vectors' contributions αyK, plus the bias. K is the kernel "
        "value between a support vector and the sample. The Why? tab lists the contributions for the selected "
        "sample."
    )
    active_learning_text = tr(
        "Only samples near the decision boundary determine it, so an SVM can select its own training set: fit, "
        "add the misclassified or least confident samples, and fit again. This often needs far fewer samples than"
        " random sampling."
    )
    play_text = tr(
        "A model that evaluates positions can play: it scores the position after each legal move, and selects the"
        " best. Under the board, choose the SVM for either side."
    )
    topics: dict[str, tuple[Lesson | BoardTutorial, str, str]] = {
        name: (lesson, tr(lesson.title), tr(lesson.text)) for name, lesson in LESSONS.items()
    }
    return topics | {
        "why": (BoardTutorial.EXPLANATION, tr("Why?"), explanation_text),
        "active learning": (BoardTutorial.ACTIVE_LEARNING, tr("Active learning"), active_learning_text),
        "play": (BoardTutorial.PLAY, tr("Play"), play_text),
    }
