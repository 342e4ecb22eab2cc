"""The filters and the order of the queue."""

from collections.abc import Mapping

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLineEdit, QWidget

from elan_mouthgest.review.keys import ACTIONS
from elan_mouthgest.review.queue import Queue, Selection
from elan_mouthgest.review.widgets.controls import Choice, shortcut
from elan_mouthgest.review.widgets.drawing import key_text

_STATES = {
    "all": "Any state",
    "open": "Not decided",
    "decided": "Decided",
    "changed": "Changed by me",
    "unsure": "Unsure",
    "commented": "With a comment",
}
_ORDERS = {"time": "In time order", "class": "By class", "least sure": "Least sure first"}


class FilterBar(QWidget):
    selected = pyqtSignal(object)
    left = pyqtSignal()
    """A filter has been set, and the keys belong to the view again."""

    def __init__(self, queue: Queue) -> None:
        super().__init__()
        self._queue = queue
        self.lists = {name: Choice() for name in ("file", "person", "label", "state", "order")}
        self.gloss = QLineEdit()
        self.signs, self.blind = QCheckBox("Signs without a suggestion"), QCheckBox("Blind")
        self.gloss.setPlaceholderText("Gloss contains…")
        self.gloss.textEdited.connect(self._emit)
        for key in ("Return", "Enter", "Esc"):
            shortcut(self.gloss, key, self.left.emit)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for name, choices in self.lists.items():
            choices.setAccessibleName(name)
            choices.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choices.setMinimumContentsLength(6)
            choices.activated.connect(self._emit_and_leave)
            layout.addWidget(choices, 1)
        layout.insertWidget(3, self.gloss, 1)
        for box, action in ((self.signs, "signs"), (self.blind, "blind")):
            box.setToolTip(f"{ACTIONS[action].title} ({key_text(action)})")
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(self._emit_and_leave)
            layout.addSpacing(6)
            layout.addWidget(box)

    def refresh(self) -> None:
        queue, selection = self._queue, self._queue.selection
        people = sorted({track.person for track in queue.tracks})
        self._fill("file", {"": "All files"} | {str(track.path): track.path.name for track in queue.tracks})
        self._fill("person", {"": "All signers"} | {person: person for person in people})
        self._fill("label", {"": "All classes"} | {label: label for label in queue.inventory.labels})
        self._fill("state", _STATES)
        self._fill("order", _ORDERS)
        if self.gloss.text() != selection.gloss:
            self.gloss.setText(selection.gloss)
        self.signs.setChecked(selection.signs)
        self.blind.setChecked(selection.blind)
        for name in ("label", "order"):
            self.lists[name].setEnabled(not selection.blind)

    def _fill(self, name: str, titles: Mapping[str, str]) -> None:
        choices, value = self.lists[name], getattr(self._queue.selection, name)
        titles = {**titles, value: titles.get(value, value)}
        if [choices.itemData(index) for index in range(choices.count())] != list(titles):
            choices.clear()
            for key, title in titles.items():
                choices.addItem(title, key)
        choices.setCurrentIndex(list(titles).index(value))

    def _emit(self) -> None:
        values = {name: choices.currentData() for name, choices in self.lists.items()}
        signs, blind = self.signs.isChecked(), self.blind.isChecked()
        self.selected.emit(Selection(gloss=self.gloss.text(), signs=signs, blind=blind, **values))

    def _emit_and_leave(self) -> None:
        self._emit()
        self.left.emit()
