"""The moving pictures of one item: the close-up, the whole picture and the film strip."""

from PyQt5.QtCore import QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QMouseEvent, QPaintEvent
from PyQt5.QtWidgets import QSizePolicy, QWidget

from elan_mouthgest.review.clips import Clip
from elan_mouthgest.review.player import frame_at
from elan_mouthgest.review.widgets import drawing
from elan_mouthgest.review.widgets.theme import colours, font

_GAP = 10


class Stage(QWidget):
    """A small badge says when the playhead is inside the span. A frame would flash all day."""

    clicked = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.clip: Clip | None = None
        self.frame = 0
        self._inside = False
        self._caption = ""
        self.setAccessibleName("Close-up of the mouth, and the whole picture")
        self.setMinimumHeight(160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def present(self, clip: Clip | None, frame: int, inside: bool, caption: str) -> None:
        if clip is not self.clip or (frame, inside, caption) != (self.frame, self._inside, self._caption):
            self.clip, self.frame, self._inside, self._caption = clip, frame, inside, caption
            self.update()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.clicked.emit()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        theme, clip = colours(), self.clip
        near = QRectF(0, 0, round(min(self.height() * 1.25, self.width() * 0.55)), self.height())
        whole = QRectF(self.rect()).adjusted(near.width() + _GAP, 0, 0, 0)
        with drawing.painter_on(self) as painter:
            drawing.box(painter, whole, theme.screen)
            if clip and clip.wholes:
                drawing.picture(painter, whole, drawing.image_of(clip.wholes[self.frame]), fill=False)
            if clip is None or not clip.close_ups:
                drawing.box(painter, near, theme.screen)
                words = clip.problem if clip else "Loading…"
                drawing.paragraph(painter, near.adjusted(20, 20, -20, -20), words, theme.muted)
                return
            drawing.picture(painter, near, drawing.image_of(clip.close_ups[self.frame]))
            if self._inside:
                drawing.badge(painter, 10, 10, "● In the span")
            if caption := " · ".join(filter(None, (clip.problem, self._caption))):
                drawing.badge(painter, 10, near.bottom() - self.fontMetrics().height() - 16, caption)


class FilmStrip(QWidget):
    """Stills from just before the span to just after it. A click shows that frame large."""

    sought = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self._clip: Clip | None = None
        self._span = (0, 0)
        self.setAccessibleName("Film strip")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(92)

    def present(self, clip: Clip | None, start_ms: int, end_ms: int) -> None:
        if clip is not self._clip or (start_ms, end_ms) != self._span:
            self._clip, self._span = clip, (start_ms, end_ms)
            self.update()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        for area, time_ms in self._stills():
            if event and area.contains(event.localPos()):
                self.sought.emit(time_ms)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        theme, clip, stills = colours(), self._clip, self._stills()
        with drawing.painter_on(self) as painter:
            for index, (area, time_ms) in enumerate(stills):
                if not (clip and clip.close_ups):
                    drawing.box(painter, area, theme.screen)
                    continue
                still = clip.close_ups[frame_at(clip.times_ms, time_ms)]
                drawing.picture(painter, area, drawing.image_of(still))
                if word := {0: "before", len(stills) - 1: "after"}.get(index):
                    below = QRectF(area.left(), area.bottom(), area.width(), self.height() - area.bottom())
                    drawing.text(painter, below, word, theme.muted, font(0.85), drawing.CENTRE)
            left, right, middle = stills[1][0].left(), stills[-2][0].right(), self.height() - 9
            drawing.box(painter, QRectF(left, middle - 1, right - left, 2), theme.accent, radius=1)
            words, face = f"span · {self._span[1] - self._span[0]} ms", font(0.85, bold=True)
            width = drawing.text_width(words, face) + 16
            caption = QRectF((left + right - width) / 2, middle - 9, width, 18)
            drawing.box(painter, caption, theme.window)
            drawing.text(painter, caption, words, theme.accent, face, drawing.CENTRE)

    def _stills(self) -> list[tuple[QRectF, int]]:
        height = self.height() - 20
        count = max(4, round(self.width() / (height * 1.3)))
        pitch = (self.width() + 4) / count
        start_ms, end_ms = self._span
        inner = [start_ms + (end_ms - 1 - start_ms) * index // (count - 3) for index in range(count - 2)]
        times = [start_ms - 160, *inner, end_ms + 160]
        return [
            (QRectF(round(index * pitch), 0, round(pitch) - 4, height), at) for index, at in enumerate(times)
        ]
