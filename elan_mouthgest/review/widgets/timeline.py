"""The seconds around an item: its neighbours, its glosses, and its edges, which can be dragged."""

from PyQt5.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QWidget

from elan_mouthgest.corpus.intervals import Timed
from elan_mouthgest.records import Span
from elan_mouthgest.review.items import SHORTEST_SPAN_MS
from elan_mouthgest.review.player import clock_text
from elan_mouthgest.review.queue import Queue
from elan_mouthgest.review.tier import same_event
from elan_mouthgest.review.widgets import drawing
from elan_mouthgest.review.widgets.theme import colours, font

_CONTEXT_MS = 1200
_GRIP = 9
_GLOSSES, _MOUTH, _RULER = range(3)


class Timeline(QWidget):
    sought = pyqtSignal(int)
    edges_dragged = pyqtSignal(int, int)

    def __init__(self, queue: Queue) -> None:
        super().__init__()
        self._queue = queue
        self._playhead_ms = 0
        self._dragged: list[int] = []
        self._edge: int | None = None
        self._row = self.fontMetrics().height() + 14
        self._margin = drawing.text_width("Glosses", font(0.9)) + 20
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)
        self.setFixedHeight(3 * self._row + 2)

    def move_playhead(self, time_ms: int) -> None:
        if time_ms != self._playhead_ms:
            for moment in (self._playhead_ms, time_ms):
                self.update(int(self.x_of(moment)) - 3, 0, 7, self.height())
            self._playhead_ms = time_ms

    def x_of(self, time_ms: float) -> float:
        shown = self._shown()
        return self._margin + (time_ms - shown.start_ms) * self._pixels_per_ms()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._edge = self._edge_near(event.x())
            self._dragged = [self._queue.draft.start_ms, self._queue.draft.end_ms]
            if self._edge is None:
                self.sought.emit(self._time_at(event.x()))

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        if self._edge is None:
            near = self._edge_near(event.x()) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if near else Qt.CursorShape.ArrowCursor)
            if event.buttons():
                self.sought.emit(self._time_at(event.x()))
            return
        time_ms, (start_ms, end_ms) = self._time_at(event.x()), self._dragged
        limits = (min(time_ms, end_ms - SHORTEST_SPAN_MS), max(time_ms, start_ms + SHORTEST_SPAN_MS))
        self._dragged[self._edge] = limits[self._edge]
        self.sought.emit(self._dragged[self._edge])
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self._edge is not None:
            self._edge = None
            self.edges_dragged.emit(*self._dragged)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if (item := self._queue.current) is None:
            return
        theme, shown, blind = colours(), self._shown(), self._queue.selection.blind
        span: Timed = self._queue.draft if self._edge is None else Span(self._dragged[0], self._dragged[1])
        with drawing.painter_on(self) as painter:
            drawing.box(painter, QRectF(self.rect()), theme.card, theme.line)
            for row, name in ((_GLOSSES, "Glosses"), (_MOUTH, "Mouth")):
                area = QRectF(10, self._top(row), self._margin, self._row - 4)
                drawing.text(painter, area, name, theme.muted, font(0.9))
            painter.setClipRect(QRectF(self._margin, 1, self.width() - self._margin - 8, self.height() - 2))
            self._paint_ruler(painter, shown)
            for gloss in sorted(item.track.glosses.overlapping(shown), key=lambda one: same_event(one, span)):
                self._paint_block(painter, _GLOSSES, gloss, gloss.gloss, same_event(gloss, span))
            for other in [] if blind else item.track.items.overlapping(shown):
                if other is not item and other.ranking and other.decision is None:
                    self._paint_block(painter, _MOUTH, other, f"{other.suggested} ?")
            for decision in item.track.decisions.overlapping(shown):
                if decision != item.decision:
                    self._paint_block(painter, _MOUTH, decision, f"✓ {decision.label}")
            own = f"✓ {item.decision.label}" if item.decision else f"{'' if blind else item.suggested} ?"
            self._paint_span(painter, span, own)
            painter.setPen(QPen(QColor(theme.text), 1.5))
            playhead = self.x_of(self._playhead_ms)
            painter.drawLine(QPointF(playhead, 2), QPointF(playhead, self._top(_RULER) + 3))

    def _paint_ruler(self, painter: QPainter, shown: Span) -> None:
        step_ms = 500 * (1 + (shown.end_ms - shown.start_ms) // 4000)
        for time_ms in range(max(0, shown.start_ms // step_ms * step_ms), shown.end_ms, step_ms):
            x = round(self.x_of(time_ms))
            painter.fillRect(QRectF(x, 1, 1, self._top(_RULER) + 3), QColor(colours().line))
            if self._margin + 36 < x < self.width() - 44:
                area = QRectF(x - 50, self._top(_RULER) + 2, 100, self._row - 10)
                words = clock_text(time_ms)[:-2].removeprefix("00:")
                drawing.text(painter, area, words, colours().muted, font(0.85), drawing.CENTRE)

    def _paint_block(
        self, painter: QPainter, row: int, span: Timed, words: str, strong: bool = False
    ) -> None:
        theme, area = colours(), self._area(row, span).adjusted(0.5, 0, -0.5, 0)
        drawing.box(painter, area, theme.window, theme.muted if strong else theme.line, radius=4)
        visible = area.intersected(painter.clipBoundingRect()).adjusted(3, 0, -3, 0)
        drawing.text(
            painter, visible, words, theme.text if strong else theme.muted, font(0.9), drawing.CENTRE
        )

    def _paint_span(self, painter: QPainter, span: Timed, words: str) -> None:
        theme, area = colours(), self._area(_MOUTH, span)
        drawing.box(painter, area, theme.accent_wash, theme.accent, 1.5, radius=2)
        drawing.text(painter, area.adjusted(4, 0, -4, 0), words, theme.text, font(0.9), drawing.CENTRE)
        for x in (area.left(), area.right()):
            drawing.box(painter, QRectF(x - 3, area.top() - 2, 6, area.height() + 4), theme.accent, radius=3)

    def _top(self, row: int) -> float:
        return 7 + row * self._row

    def _area(self, row: int, span: Timed) -> QRectF:
        left = self.x_of(span.start_ms)
        return QRectF(left, self._top(row), self.x_of(span.end_ms) - left, self._row - 4)

    def _shown(self) -> Span:
        item, draft = self._queue.current or self._queue.draft, self._queue.draft
        start_ms = min(item.start_ms - _CONTEXT_MS, draft.start_ms - _CONTEXT_MS // 4)
        return Span(start_ms, max(item.end_ms + _CONTEXT_MS, draft.end_ms + _CONTEXT_MS // 4))

    def _pixels_per_ms(self) -> float:
        shown = self._shown()
        return (self.width() - self._margin - 8) / (shown.end_ms - shown.start_ms)

    def _time_at(self, x: int) -> int:
        x = min(max(x, 0), self.width())
        return max(0, round(self._shown().start_ms + (x - self._margin) / self._pixels_per_ms()))

    def _edge_near(self, x: int) -> int | None:
        distances = [
            abs(self.x_of(edge) - x) for edge in (self._queue.draft.start_ms, self._queue.draft.end_ms)
        ]
        return distances.index(min(distances)) if min(distances) <= _GRIP else None
