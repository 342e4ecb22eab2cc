"""One item at a time."""

from collections.abc import Callable
from functools import partial

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QHBoxLayout, QLineEdit, QShortcut, QVBoxLayout, QWidget

from elan_mouthgest.review.clips import Clip, ClipLoader, ClipRequest, single_request
from elan_mouthgest.review.items import Item
from elan_mouthgest.review.keys import class_keys
from elan_mouthgest.review.player import Player, clock_text
from elan_mouthgest.review.queue import Queue
from elan_mouthgest.review.widgets.class_panel import ClassPanel
from elan_mouthgest.review.widgets.controls import Handler, Line, bind, label, shortcut
from elan_mouthgest.review.widgets.drawing import key_text
from elan_mouthgest.review.widgets.pictures import ExamplePictures
from elan_mouthgest.review.widgets.stage import FilmStrip, Stage
from elan_mouthgest.review.widgets.theme import set_tone
from elan_mouthgest.review.widgets.timeline import Timeline
from elan_mouthgest.review.wording import signer_name

PREFETCHED = 8
MAX_COMMENT_LENGTH = 2000
_HINTS = {
    "accept": "Accept",
    "next": "Skip",
    "undo": "Undo",
    "pause": "Pause",
    "slow": "Slow",
    "unsure": "Unsure",
    "comment": "Comment",
    "help": "All keys",
}


class SingleView(QWidget):
    changed = pyqtSignal()
    decided = pyqtSignal(int)
    said = pyqtSignal(str)

    def __init__(self, queue: Queue, loader: ClipLoader, player: Player, common: dict[str, Handler]) -> None:
        super().__init__()
        self._queue, self._loader, self._player = queue, loader, player
        self._item: Item | None = None
        self._request: ClipRequest | None = None
        self._class_shortcuts: list[QShortcut] = []
        self._keys: dict[str, str] = {}
        self.clip: Clip | None = None
        self.pictures = ExamplePictures(queue, loader)
        self.gloss, self.where = Line(1.7, bold=True), Line(muted=True)
        self.state, self.flag = (
            label(role="chip", scale=1.15, bold=True),
            label("? Unsure", "chip", 1.15, True),
        )
        self.stage, self.strip, self.timeline = Stage(), FilmStrip(), Timeline(queue)
        self.comment = QLineEdit()
        self.classes = ClassPanel(queue, self.pictures.picture_of)
        self._lay_out()
        self._connect(common)

    @property
    def hints(self) -> list[tuple[str, str]]:
        blind = self._queue.selection.blind
        return [(key_text(name), title) for name, title in _HINTS.items() if not (blind and name == "accept")]

    def refresh(self) -> None:
        """Show the queue's current item, and have the next ones loaded."""
        queue, item = self._queue, self._queue.current
        if item is None:
            return
        if item is not self._item:
            self._item, self.clip = item, None
        self._request = single_request(item, queue.draft)
        ahead = [single_request(other, other.decision or other) for other in queue.upcoming(PREFETCHED)]
        self._loader.want([self._request, *ahead[:3], *self.pictures.choose(), *ahead[3:]])
        self._bind_classes()
        self._describe(item)
        self.classes.refresh()
        self.timeline.update()
        self.tick(0)

    def tick(self, elapsed_ms: float) -> None:
        player, draft = self._player, self._queue.draft
        is_new = self.clip is None
        self.clip = clip = (self._request and self._loader.get(self._request)) or self.clip
        if self.pictures.collect():
            self.classes.list.update()
        self.strip.present(clip, draft.start_ms, draft.end_ms)
        if clip is None or not clip.times_ms:
            self.stage.present(clip, 0, False, "")
            return
        whole, span = (clip.times_ms[0], clip.times_ms[-1]), (draft.start_ms, draft.end_ms - 1)
        player.cue(*(span if player.span_only else whole))
        if is_new:
            player.restart()
        else:
            player.advance(elapsed_ms)
        frame = player.frame(clip.times_ms)
        time_ms = clip.times_ms[frame]
        inside = draft.start_ms - clip.frame_ms < time_ms < draft.end_ms
        self.stage.present(clip, frame, inside, self._playback_caption(time_ms))
        self.timeline.move_playhead(time_ms)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """A letter that is nobody's key begins a typed code."""
        if event and self.hasFocus() and event.text().isalpha() and not event.isAutoRepeat():
            self.classes.start_typing(event.text())
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        set_tone(self.flag, "warning")
        self.comment.setPlaceholderText("Comment, kept with the decision. Enter finishes, Esc cancels.")
        self.comment.setMaxLength(MAX_COMMENT_LENGTH)
        titles, heading, left, both = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        titles.setSpacing(0)
        titles.addWidget(self.gloss)
        titles.addWidget(self.where)
        heading.addLayout(titles, 1)
        for chip in (self.flag, self.state):
            heading.addWidget(chip, 0, Qt.AlignmentFlag.AlignVCenter)
        left.setSpacing(8)
        left.addLayout(heading)
        for widget in (self.stage, self.strip, self.timeline, self.comment):
            left.addWidget(widget)
        both.setContentsMargins(16, 10, 12, 10)
        both.setSpacing(16)
        both.addLayout(left, 1)
        both.addWidget(self.classes)

    def _connect(self, common: dict[str, Handler]) -> None:
        queue, player = self._queue, self._player
        handlers: dict[str, Handler] = {
            "accept": self._accept,
            "type": self.classes.start_typing,
            "unsure": lambda: queue.amend(unsure=not queue.draft.unsure),
            "comment": self._start_comment,
            "clear": queue.clear,
            "next": partial(self._move, 1),
            "previous": partial(self._move, -1),
            "start_earlier": partial(self._nudge, -1, 0),
            "start_later": partial(self._nudge, 1, 0),
            "end_earlier": partial(self._nudge, 0, -1),
            "end_later": partial(self._nudge, 0, 1),
            "pause": self._pause,
            "play_span": self._play_span,
            "frame_back": partial(self._step, -1),
            "frame_forward": partial(self._step, 1),
            "loop": self._toggle_loop,
        }
        bind(self, ("single", "both"), handlers | common, self.changed.emit)
        self.classes.picked.connect(self._choose)
        self.classes.left.connect(self.setFocus)
        self.stage.clicked.connect(self._pause)
        self.strip.sought.connect(player.seek)
        self.timeline.sought.connect(player.seek)
        self.timeline.edges_dragged.connect(self._set_edges)
        self.comment.returnPressed.connect(self.setFocus)
        self.comment.editingFinished.connect(self._finish_comment)
        shortcut(self.comment, "Esc", self._cancel_comment)

    def _bind_classes(self) -> None:
        if (keys := class_keys(self._queue.inventory)) != self._keys:
            for old in self._class_shortcuts:
                old.setEnabled(False)
            self._keys = keys
            self._class_shortcuts = [
                shortcut(self, key, partial(self._choose, name)) for name, key in keys.items()
            ]

    def _describe(self, item: Item) -> None:
        draft, signer = self._queue.draft, item.track.signer
        self.gloss.set_text(item.gloss or "No gloss")
        place = f"{self._queue.position + 1:,} of {len(self._queue.items):,}"
        parts = (place, signer_name(signer, ""), clock_text(draft.start_ms), item.track.path.name)
        self.where.set_text("  ·  ".join(filter(None, parts)))
        if item.decision:
            words, tone = f"✓ Decided: {item.decision.label[:24]}", "good"
        elif self._queue.selection.blind:
            words, tone = "Blind: choose a class", "plain"
        elif item.ranking:
            words, tone = f"Suggested: {item.suggested[:24]} · {item.score:.0%}", ""
        else:
            words, tone = "Nothing suggested", "plain"
        self.state.setText(words)
        set_tone(self.state, tone)
        self.flag.setVisible(draft.unsure)
        if not self.comment.hasFocus():
            self.comment.setText(draft.comment)
            self.comment.setVisible(bool(draft.comment))

    def _playback_caption(self, time_ms: int) -> str:
        player = self._player
        parts = {
            f"Paused at {clock_text(time_ms)}": not player.playing,
            "Slow motion": player.speed != 1,
            "Span only": player.span_only,
            "Loop off": not player.looping,
        }
        return " · ".join(words for words, applies in parts.items() if applies)

    def _accept(self) -> None:
        item = self._queue.current
        if item and item.decision is None and self.clip is None:
            self.said.emit("The video is still loading.")
        elif not self._decide(self._queue.accept):
            self.said.emit("There is no suggestion to accept. Choose a class.")

    def _choose(self, value: str) -> None:
        self.setFocus()
        self._decide(partial(self._queue.decide, value))
        self.changed.emit()

    def _decide(self, act: Callable[[], bool | None]) -> bool:
        if (item := self._queue.current) is None:
            return False
        earlier, possible = item.decision, act() is not False
        if item.decision and item.decision != earlier:
            self.said.emit(f"✓ {item.decision.label}" + (f" for {item.gloss}" if item.gloss else ""))
            self.decided.emit(1)
        return possible

    def _move(self, steps: int) -> None:
        if not self._queue.move(steps):
            self.said.emit(f"This is the {'last' if steps > 0 else 'first'} one.")

    def _nudge(self, start_frames: int, end_frames: int) -> None:
        if self.clip and self.clip.times_ms:
            draft, frame_ms = self._queue.draft, round(self.clip.frame_ms)
            self._set_edges(draft.start_ms + start_frames * frame_ms, draft.end_ms + end_frames * frame_ms)
            self._player.seek(self._queue.draft.start_ms if start_frames else self._queue.draft.end_ms - 1)

    def _set_edges(self, start_ms: int, end_ms: int) -> None:
        if not self._queue.set_edges(start_ms, end_ms):
            self.said.emit("The edge cannot go further.")
        self.changed.emit()

    def _pause(self) -> None:
        self._player.span_only = False
        self._player.toggle()

    def _play_span(self) -> None:
        self._player.span_only = True
        self.tick(0)
        self._player.restart()

    def _step(self, frames: int) -> None:
        if self.clip and self.clip.times_ms:
            self._player.step(self.clip.times_ms, frames)

    def _toggle_loop(self) -> None:
        self._player.looping = not self._player.looping
        self._player.restart()

    def _start_comment(self) -> None:
        self.comment.show()
        self.comment.setFocus()

    def _finish_comment(self) -> None:
        if self._queue.current is self._item:
            printable = "".join(letter if letter.isprintable() else " " for letter in self.comment.text())
            self._queue.amend(comment=" ".join(printable.split()))
        self.changed.emit()

    def _cancel_comment(self) -> None:
        self.comment.setText(self._queue.draft.comment)
        self.setFocus()
