"""The class list with the field in which a code can be typed."""

from collections.abc import Callable
from functools import partial

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtGui import QImage
from PyQt5.QtWidgets import QFrame, QLineEdit, QScrollArea, QVBoxLayout, QWidget

from elan_mouthgest.review.keys import class_keys, typed_choices
from elan_mouthgest.review.queue import Queue
from elan_mouthgest.review.widgets.class_list import ClassList, Row
from elan_mouthgest.review.widgets.controls import shortcut
from elan_mouthgest.review.widgets.drawing import key_text


class ClassPanel(QWidget):
    picked = pyqtSignal(str)
    left = pyqtSignal()
    """Typing is over, and the keys belong to the view again."""

    def __init__(self, queue: Queue, picture_of: Callable[[str], QImage | None]) -> None:
        super().__init__()
        self._queue = queue
        self._match = 0
        self.list, self.field, self._scroll = ClassList(picture_of), QLineEdit(), QScrollArea()
        self.field.setPlaceholderText(f"Press {key_text('type')} to type a class or a narrower code")
        self._scroll.setWidget(self.list)
        self._scroll.setWidgetResizable(True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("x") * 50 + 90)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._scroll)
        layout.addWidget(self.field)

        self.list.picked.connect(self._pick)
        self.field.textChanged.connect(self._retyped)
        for key in ("Return", "Enter"):
            shortcut(self.field, key, self._pick_match)
        shortcut(self.field, "Esc", self._stop_typing)
        shortcut(self.field, "Down", partial(self._move_match, 1), repeats=True)
        shortcut(self.field, "Up", partial(self._move_match, -1), repeats=True)

    def start_typing(self, text: str = "") -> None:
        self.field.setFocus()
        self.field.setText(text)

    def refresh(self) -> None:
        queue, item, typed = self._queue, self._queue.current, self.field.text().strip()
        if item is None:
            return
        inventory, keys = queue.inventory, class_keys(queue.inventory)
        descriptions = inventory.descriptions
        probabilities = {} if queue.selection.blind else dict(item.ranking)
        if typed:
            choices = typed_choices(inventory, typed)
        else:
            choices = [(label, label) for label in dict.fromkeys([*probabilities, *inventory.labels])]
        decided = queue.class_of(item) if item.decision and not typed else None
        rows = [
            Row(
                value,
                label,
                keys.get(label, ""),
                descriptions.get(label, ""),
                probabilities.get(label),
                label == decided,
            )
            if value == label
            else Row(value, label, "", f"Narrower code of {label}")
            for value, label in choices
        ]
        lit = self._match if typed else 0 if probabilities and not item.decision else None
        self.list.present(rows, lit, len(inventory.labels))
        if lit is not None:
            self._scroll.ensureVisible(0, int(self.list.row_area(lit).center().y()), 0, 24)

    def _retyped(self) -> None:
        self._match = 0
        self.refresh()

    def _move_match(self, steps: int) -> None:
        self._match = (self._match + steps) % max(1, len(self.list.rows))
        self.refresh()

    def _pick_match(self) -> None:
        if not self.field.text().strip():
            self._stop_typing()
        elif self.list.rows:
            self._pick(self.list.rows[self._match].value)

    def _pick(self, value: str) -> None:
        self._stop_typing()
        self.picked.emit(value)

    def _stop_typing(self) -> None:
        self.field.clear()
        self.left.emit()
