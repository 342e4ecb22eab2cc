"""Ordinary controls, set up the way this window needs them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QKeySequence, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PyQt5.QtWidgets import QComboBox, QLabel, QPushButton, QShortcut, QSizePolicy, QWidget

from elan_mouthgest.review.keys import ACTIONS
from elan_mouthgest.review.widgets import drawing
from elan_mouthgest.review.widgets.theme import colours, font

Handler = Callable[[], Any]


def label(
    text: str = "", role: str = "", scale: float = 1.0, bold: bool = False, wrap: bool = False
) -> QLabel:
    """A label that shows glosses and file names as they are, never as markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setFont(font(scale, bold))
    made.setWordWrap(wrap)
    return made


def button(text: str, handler: Handler, role: str = "") -> QPushButton:
    """A button that a click does not take the keyboard to."""
    made = QPushButton(text)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: handler())
    return made


def action_button(text: str, action: str, handler: Handler) -> QPushButton:
    made = button(text, handler)
    made.setToolTip(f"{ACTIONS[action].title} ({drawing.key_text(action)})")
    return made


def shortcut(
    widget: QWidget, key: str, handler: Handler, whole_window: bool = False, repeats: bool = False
) -> QShortcut:
    made = QShortcut(QKeySequence(key), widget)
    made.setContext(Qt.ShortcutContext.WindowShortcut if whole_window else Qt.ShortcutContext.WidgetShortcut)
    made.setAutoRepeat(repeats)
    made.activated.connect(handler)
    return made


def bind(widget: QWidget, scopes: Sequence[str], handlers: Mapping[str, Handler], after: Handler) -> None:
    """Give the widget every key that the table lists for these scopes."""
    for action in ACTIONS.values():
        for key in action.keys if action.scope in scopes else ():
            run = partial(_in_turn, handlers[action.name], after)
            shortcut(widget, key, run, action.scope == "window", action.repeats)


def _in_turn(*handlers: Handler) -> None:
    for handler in handlers:
        handler()


class Choice(QComboBox):
    """A drop-down list. Its arrow is drawn here, since a style sheet can only take one from a file."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(20)

    def showPopup(self) -> None:
        if view := self.view():
            view.setMinimumWidth(min(view.sizeHintForColumn(0) + 40, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """A stray touch of the wheel must not change a filter."""

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        x, y = self.width() - 13, self.height() / 2
        with drawing.painter_on(self) as painter:
            painter.setPen(QPen(QColor(colours().muted), 1.5))
            painter.drawPolyline(QPolygonF([QPointF(x - 4, y - 2), QPointF(x, y + 2), QPointF(x + 4, y - 2)]))


class Line(QWidget):
    """One line of text that is shortened rather than widening the window."""

    def __init__(
        self, scale: float = 1.0, bold: bool = False, muted: bool = False, align: int = drawing.LEFT
    ) -> None:
        super().__init__()
        self.text = ""
        self._face, self._muted, self._align = font(scale, bold), muted, align
        self.setFont(self._face)
        self.setFixedHeight(self.fontMetrics().height() + 2)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colour = colours().muted if self._muted else colours().text
        with drawing.painter_on(self) as painter:
            drawing.text(painter, QRectF(self.rect()), self.text, colour, self._face, self._align)


class KeyHints(QWidget):
    """A row of keys with what they do: as many as fit."""

    def __init__(self) -> None:
        super().__init__()
        self.hints: Sequence[tuple[str, str]] = ()
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_hints(self, hints: Sequence[tuple[str, str]]) -> None:
        if hints != self.hints:
            self.hints = hints
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        left, face = 0.0, font(0.95)
        with drawing.painter_on(self) as painter:
            for key, title in self.hints:
                width = drawing.text_width(title, face)
                if left + drawing.keycap_width(key) + 6 + width > self.width():
                    break
                left = drawing.keycap(painter, left, self.height() / 2, key) + 6
                drawing.text(painter, QRectF(left, 0, width, self.height()), title, colours().muted, face)
                left += width + 16
