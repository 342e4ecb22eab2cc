"""Many close-ups of one suggested class at once."""

from collections.abc import Callable
from functools import partial

from PyQt5.QtCore import QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PyQt5.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from elan_mouthgest.review.clips import Clip, ClipLoader, grid_request
from elan_mouthgest.review.grid import COLUMNS, ROWS, Grid
from elan_mouthgest.review.player import Player, looped_frame
from elan_mouthgest.review.queue import Queue
from elan_mouthgest.review.widgets import drawing
from elan_mouthgest.review.widgets.controls import Choice, Handler, Line, bind, button
from elan_mouthgest.review.widgets.theme import colours, font

_GAP = 8
_HINTS = {
    "mark": "Mark as odd",
    "accept_page": "Accept the rest",
    "next_class": "Next class",
    "undo": "Undo",
    "slow": "Slow",
    "grid": "One at a time",
    "help": "All keys",
}


class Cells(QWidget):
    """The page. Only the cells whose frame has changed are painted again."""

    clicked = pyqtSignal(int)

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self._grid = grid
        self.shown: list[tuple[Clip | None, int]] = []
        self.setAccessibleName("Close-ups of one class")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def present(self, shown: list[tuple[Clip | None, int]]) -> None:
        for index, (new, old) in enumerate(zip(shown, self.shown, strict=False)):
            if new != old:
                self.update(self.picture_area(index).toAlignedRect())
        self.shown = shown

    def picture_area(self, index: int) -> QRectF:
        width, height = (self.width() + _GAP) // COLUMNS, (self.height() + _GAP) // ROWS
        row, column = divmod(index, COLUMNS)
        caption = self.fontMetrics().height() + 4
        return QRectF(column * width, row * height, width - _GAP, height - _GAP - caption)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        for index in range(len(self._grid.page)):
            if event and self.picture_area(index).contains(event.localPos()):
                self.clicked.emit(index)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with drawing.painter_on(self) as painter:
            for index in range(min(len(self._grid.page), len(self.shown))):
                if event and event.region().intersects(self.picture_area(index).toAlignedRect()):
                    self._paint_cell(painter, index)

    def _paint_cell(self, painter: QPainter, index: int) -> None:
        theme, area, item = colours(), self.picture_area(index), self._grid.page[index]
        clip, frame = self.shown[index]
        if clip and not clip.problem:
            drawing.picture(painter, area, drawing.image_of(clip.close_ups[frame]))
        else:
            drawing.box(painter, area, theme.screen)
            drawing.paragraph(painter, area, "No close-up" if clip else "Loading…", theme.muted)
        if item in self._grid.marked:
            drawing.box(painter, area, "#55000000", theme.warning, 3)
            drawing.badge(
                painter, area.left() + 9, area.top() + 9, "✕ Odd", theme.warning_wash, theme.warning
            )
        is_cursor = index == self._grid.cursor
        if is_cursor:
            drawing.box(painter, area, line=theme.accent, width=5)
        caption = QRectF(area.left() + 2, area.bottom() + 2, area.width() - 4, self.fontMetrics().height())
        words, colour = (f"▸ {item.gloss}", theme.accent) if is_cursor else (item.gloss, theme.muted)
        drawing.text(painter, caption.adjusted(0, 0, -40, 0), words, colour, font(0.9, is_cursor))
        drawing.text(painter, caption, f"{item.score:.0%}", theme.muted, font(0.9), drawing.RIGHT)


class _Example(QWidget):
    def __init__(self, picture: Callable[[], QImage | None]) -> None:
        super().__init__()
        self._picture = picture
        self.setFixedSize(68, 50)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with drawing.painter_on(self) as painter:
            drawing.box(painter, QRectF(self.rect()), colours().screen)
            if image := self._picture():
                drawing.picture(painter, QRectF(self.rect()), image)


class GridView(QWidget):
    changed = pyqtSignal()
    decided = pyqtSignal(int)
    said = pyqtSignal(str)

    def __init__(
        self,
        queue: Queue,
        loader: ClipLoader,
        player: Player,
        common: dict[str, Handler],
        picture_of: Callable[[str], QImage | None],
    ) -> None:
        super().__init__()
        self._queue, self._loader, self._player = queue, loader, player
        self._elapsed_ms = 0.0
        self.grid = grid = Grid(queue)
        self.hints = [(drawing.key_text(name), title) for name, title in _HINTS.items()]
        self.title, self._description = Line(1.7, bold=True), Line(muted=True)
        self._example = _Example(lambda: picture_of(grid.label))
        self._classes, self.cells = Choice(), Cells(grid)
        self._accept_button = button("", self._accept, "main")
        self._lay_out()
        handlers: dict[str, Handler] = {
            "mark": grid.toggle,
            "accept_page": self._accept,
            "cell_left": partial(grid.move, -1),
            "cell_right": partial(grid.move, 1),
            "cell_up": partial(grid.move, -COLUMNS),
            "cell_down": partial(grid.move, COLUMNS),
            "next_class": partial(grid.turn_class, 1),
            "previous_class": partial(grid.turn_class, -1),
        }
        bind(self, ("grid", "both"), handlers | common, self.changed.emit)
        self.cells.clicked.connect(self._mark)
        self._classes.activated.connect(self._open_class)

    def refresh(self) -> None:
        grid, counts = self.grid, self.grid.counts()
        self._loader.want([grid_request(item) for item in (*grid.page, *grid.next_page())])
        self.title.set_text(f"Is each of these {grid.label}?")
        self._description.set_text(self._queue.inventory.descriptions.get(grid.label, ""))
        self._classes.clear()
        for name, count in counts.items():
            self._classes.addItem(f"{name}  ({count:,} left)", name)
        self._classes.setCurrentIndex(self._classes.findData(grid.label))
        unmarked = sum(item not in grid.marked for item in grid.page)
        self._accept_button.setText(f"Accept {unmarked}" if unmarked else "Go on")
        self.tick(0)
        self.update()

    def tick(self, elapsed_ms: float) -> None:
        self._elapsed_ms += elapsed_ms * self._player.speed
        clips = [self._loader.get(grid_request(item)) for item in self.grid.page]
        self.cells.present(
            [
                (clip, looped_frame(clip.times_ms, self._elapsed_ms) if clip and clip.times_ms else 0)
                for clip in clips
            ]
        )

    def _lay_out(self) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._classes.setFixedWidth(26 * self.fontMetrics().horizontalAdvance("0"))
        titles, heading, layout = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        titles.setSpacing(0)
        titles.addWidget(self.title)
        titles.addWidget(self._description)
        heading.setSpacing(12)
        heading.addWidget(self._example)
        heading.addLayout(titles, 1)
        heading.addWidget(self._classes)
        heading.addWidget(self._accept_button)
        layout.setContentsMargins(16, 10, 16, 6)
        layout.setSpacing(10)
        layout.addLayout(heading)
        layout.addWidget(self.cells)

    def _accept(self) -> None:
        grid = self.grid
        clips = [clip for clip, _ in self.cells.shown]
        if not all(clips):
            self.said.emit("Some close-ups are still loading.")
            return
        # Nobody can vouch for a cell that shows no mouth.
        grid.marked.update(item for item, clip in zip(grid.page, clips, strict=True) if clip and clip.problem)
        accepted = grid.accept()
        if accepted:
            self.said.emit(f"✓ {accepted} × {grid.label}")
            self.decided.emit(accepted)
        self.changed.emit()

    def _mark(self, index: int) -> None:
        self.grid.cursor = index
        self.grid.toggle()
        self.changed.emit()

    def _open_class(self, index: int) -> None:
        self.grid.open(self._classes.itemData(index))
        self.setFocus()
        self.changed.emit()
