"""The classes to choose from, each with its key, picture, description and probability."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PyQt5.QtCore import QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PyQt5.QtWidgets import QWidget

from elan_mouthgest.review.widgets import drawing
from elan_mouthgest.review.widgets.theme import colours, font


@dataclass(frozen=True)
class Row:
    """`value` is what a click writes: the class `label`, or one of its narrower codes."""

    value: str
    label: str
    key: str
    description: str
    probability: float | None = None
    chosen: bool = False


class ClassList(QWidget):
    """The `lit` row is the one that Enter takes."""

    picked = pyqtSignal(str)

    def __init__(self, picture_of: Callable[[str], QImage | None]) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.lit: int | None = None
        self._picture_of = picture_of
        self._slots = 1
        self._line = self.fontMetrics().height()
        self.setAccessibleName("Classes")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def present(self, rows: Sequence[Row], lit: int | None, slots: int) -> None:
        """Rows are as high as if there were `slots` of them, so that they keep their size while typing."""
        self.rows, self.lit, self._slots = rows, lit, max(slots, 1)
        self.setMinimumHeight(len(rows) * (2 * self._line + 2))
        self.update()

    def row_area(self, index: int) -> QRectF:
        height = min(max(self.height() // self._slots, 2 * self._line + 2), 5 * self._line)
        return QRectF(0, index * height, self.width(), height)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        for index, row in enumerate(self.rows):
            if event and self.row_area(index).contains(event.localPos()):
                self.picked.emit(row.value)
                return

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        """The second click of a double click would decide the next item, unseen."""

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with drawing.painter_on(self) as painter:
            for index, row in enumerate(self.rows):
                self._paint_row(painter, self.row_area(index), row, index == self.lit)
            if not self.rows:
                drawing.text(
                    painter, self.row_area(0), "No class matches.", colours().muted, align=drawing.CENTRE
                )

    def _paint_row(self, painter: QPainter, area: QRectF, row: Row, lit: bool) -> None:
        theme, middle = colours(), area.center().y()
        behind = theme.good_wash if row.chosen else theme.accent_wash if lit else theme.window
        if lit or row.chosen:
            drawing.box(painter, area, behind, theme.good if row.chosen else theme.accent)
        if row.key:
            drawing.keycap(painter, area.left() + 7, middle, row.key)
        height = area.height() - 6
        frame = QRectF(area.left() + self._line + 22, area.top() + 3, round(height * 1.35), height)
        if image := self._picture_of(row.label):
            drawing.picture(painter, frame, image, behind=behind)
        else:
            drawing.box(painter, frame, theme.screen)
        upper = QRectF(frame.right() + 9, middle - self._line, area.right() - frame.right() - 17, self._line)
        name, bold = f"✓ {row.value}" if row.chosen else row.value, font(bold=True)
        drawing.text(painter, upper.adjusted(0, 0, -100, 0), name, theme.text, bold)
        drawing.text(painter, upper.translated(0, self._line), row.description, theme.muted, font(0.88))
        if row.probability is not None and row.probability >= 0.005:
            drawing.text(painter, upper, f"{row.probability:.0%}", theme.text, font(0.92, lit), drawing.RIGHT)
            bar = QRectF(upper.right() - 3.2 * self._line - 56, upper.center().y() - 2, 56, 5)
            drawing.box(painter, bar, theme.line, radius=2.5)
            bar.setWidth(max(4, bar.width() * row.probability))
            drawing.box(painter, bar, theme.accent, radius=2.5)
