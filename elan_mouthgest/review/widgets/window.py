"""The review window: it switches between the views, and runs the clock that everything moves by."""

import time
from dataclasses import replace
from functools import partial

from PyQt5.QtCore import QEvent, Qt, QTimer
from PyQt5.QtGui import QCloseEvent
from PyQt5.QtWidgets import QFrame, QHBoxLayout, QMessageBox, QStackedWidget, QVBoxLayout, QWidget

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.review.clips import ClipLoader
from elan_mouthgest.review.pace import Pace
from elan_mouthgest.review.player import SLOW_SPEED, Player
from elan_mouthgest.review.queue import Selection
from elan_mouthgest.review.session import Session
from elan_mouthgest.review.widgets import drawing
from elan_mouthgest.review.widgets.controls import Handler, KeyHints, Line, bind, label
from elan_mouthgest.review.widgets.grid_view import GridView
from elan_mouthgest.review.widgets.key_sheet import KeySheet
from elan_mouthgest.review.widgets.notices import NoticeBar
from elan_mouthgest.review.widgets.single import SingleView
from elan_mouthgest.review.widgets.start import TITLE, ask_for_files, preferences
from elan_mouthgest.review.widgets.theme import apply_theme, is_dark
from elan_mouthgest.review.widgets.top_bar import TopBar
from elan_mouthgest.review.widgets.waiting import WaitingView
from elan_mouthgest.text import counted

AUTOSAVE_MS = 60_000
_TICK_MS = 10
_REMARK_MS = 5000


class ReviewWindow(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.queue = session, session.queue
        self.loader, self.player, self._pace = ClipLoader(), Player(), Pace()
        self.in_grid = False
        self._back_to_grid = False
        self._last_tick_s = time.monotonic()
        common: dict[str, Handler] = {
            "undo": partial(self._undo, redo=False),
            "redo": partial(self._undo, redo=True),
            "slow": partial(setattr, self.player, "speed", SLOW_SPEED),
            "normal_speed": partial(setattr, self.player, "speed", 1.0),
        }
        commands: dict[str, Handler] = {
            "grid": lambda: self._show_grid(not self.in_grid),
            "single_view": partial(self._show_grid, False),
            "grid_view": partial(self._show_grid, True),
            "blind": lambda: self._select(
                replace(self.queue.selection, blind=not self.queue.selection.blind)
            ),
            "signs": lambda: self._select(
                replace(self.queue.selection, signs=not self.queue.selection.signs)
            ),
            "learn": partial(self._attempt, session.learn),
            "theme": self._switch_theme,
            "open": partial(self._attempt, self._open_more),
            "save": partial(self._attempt, session.save),
            "quit": self.close,
            "help": lambda: KeySheet(self).open(),
        }
        self.top, self.notices = TopBar(session, self._pace, commands), NoticeBar(session)
        self.waiting = WaitingView(session)
        self.single = SingleView(self.queue, self.loader, self.player, common)
        self.grid = GridView(self.queue, self.loader, self.player, common, self.single.pictures.picture_of)
        self.views, self._hints = QStackedWidget(), KeyHints()
        self.remark, self.status = Line(bold=True, align=drawing.RIGHT), label(role="muted")
        self._clock, self._autosave, self._fade = QTimer(self), QTimer(self), QTimer(self)
        self._lay_out()
        self._connect(commands)
        self.refresh()

    def refresh(self) -> None:
        queue, session = self.queue, self.session
        if session.background.is_closed:
            return
        if self.in_grid and not self.grid.grid.page:
            self._finish_class()
        view: WaitingView | SingleView | GridView
        view = self.grid if self.in_grid else self.single if queue.current else self.waiting
        if view is not self.views.currentWidget():
            self.views.setCurrentWidget(view)
            if not self.top.filters.gloss.hasFocus():
                view.setFocus()
        session.on_screen = self.grid.grid.page if self.in_grid else queue.items[queue.position :][:1]
        view.refresh()
        self.top.refresh(self.in_grid)
        self.notices.refresh()
        self._hints.set_hints([] if isinstance(view, WaitingView) else view.hints)
        self.status.setText(self._status())

    def say(self, words: str) -> None:
        self.remark.set_text(words)
        self._fade.start(_REMARK_MS)

    def changeEvent(self, event: QEvent | None) -> None:
        """Whoever leaves this window or comes back to it may be working on the same file in ELAN."""
        if event and event.type() == QEvent.Type.ActivationChange and self._autosave.isActive():
            self._attempt(self.session.save)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event is None or self.session.background.is_closed:
            return
        self._focus_view()  # This keeps a comment that is still being typed.
        self.session.save(wait=True)
        if self.session.saver.has_unsaved and self.session.saver.failures and not self._may_close_unsaved():
            event.ignore()
            self.refresh()
        else:
            self.shut_down()

    def shut_down(self) -> None:
        """Stop the clocks and threads, without saving."""
        self._clock.stop()
        self._autosave.stop()
        self.session.close()
        self.loader.close()

    def _lay_out(self) -> None:
        self.setWindowTitle(f"{TITLE} – {self.session.annotator}")
        for view in (self.waiting, self.single, self.grid):
            self.views.addWidget(view)
        foot = QFrame()
        foot.setProperty("role", "foot")
        row, layout = QHBoxLayout(foot), QVBoxLayout(self)
        row.setContentsMargins(16, 4, 16, 4)
        row.setSpacing(14)
        row.addWidget(self._hints, 5)
        row.addWidget(self.remark, 2)
        row.addWidget(self.status)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for part in (self.top, self.notices, self.views, foot):
            layout.addWidget(part, part is self.views)
        self.resize(1340, 700)
        self.waiting.setFocus()

    def _connect(self, commands: dict[str, Handler]) -> None:
        bind(self, ("window",), commands, self.refresh)
        for view in (self.single, self.grid):
            view.changed.connect(self.refresh)
            view.said.connect(self.say)
            view.decided.connect(self._decided)
        self.top.filters.selected.connect(self._select)
        self.top.filters.left.connect(self._focus_view)
        self.notices.acted.connect(self.refresh)
        self.notices.acted.connect(self._focus_view)
        self._fade.setSingleShot(True)
        self._fade.timeout.connect(partial(self.remark.set_text, ""))
        self._autosave.timeout.connect(commands["save"])
        self._autosave.start(AUTOSAVE_MS)
        self._clock.setTimerType(Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self._clock.start(_TICK_MS)

    def _tick(self) -> None:
        earlier_s, self._last_tick_s = self._last_tick_s, time.monotonic()
        if self.session.poll():
            self.refresh()
        view = self.views.currentWidget()
        if isinstance(view, SingleView | GridView) and not self.isMinimized():
            view.tick(1000 * (self._last_tick_s - earlier_s))

    def _status(self) -> str:
        session, saver = self.session, self.session.saver
        parts = [f"{session.activity[0]} {session.activity[1]:.0%}"] if session.activity else []
        if saver.failures:
            parts.append("⚠ Not saved")
        elif saver.stores:
            parts.append(
                "Saving…" if saver.is_saving else "Kept in the journal" if saver.has_unsaved else "✓ Saved"
            )
        return "  ·  ".join(parts)

    def _decided(self, count: int) -> None:
        queue = self.queue
        self._pace.note(count, time.monotonic())
        if queue.decided_count < len(queue.items):
            return
        if queue.in_detour:
            queue.select(queue.selection)
            queue.next_open()
            self._show_grid(self._back_to_grid)
        if queue.decided_count == len(queue.items) and not self.session.is_preparing:
            self.say("That was the last one.")
            self.session.save()

    def _show_grid(self, wanted: bool) -> None:
        queue, grid = self.queue, self.grid.grid
        if wanted and queue.selection.blind:
            self.say("The grid shows suggestions, so not in blind mode.")
        elif wanted and not self.in_grid:
            if queue.in_detour:
                queue.select(queue.selection)
            grid.open(queue.current.suggested if queue.current else "")
            self.in_grid = bool(grid.page)
            if not grid.page:
                self.say("Nothing is left for the grid.")
        elif not wanted and self.in_grid:
            self._leave_grid(come_back=False)
        self.refresh()

    def _finish_class(self) -> None:
        if not self._leave_grid(come_back=True):
            self.grid.grid.open()
            self.in_grid = bool(self.grid.grid.page)

    def _leave_grid(self, come_back: bool) -> bool:
        """True if there are odd ones to meet."""
        self.in_grid, self._back_to_grid = False, come_back
        if odd := self.grid.grid.take_odd_ones():
            self.queue.detour(odd)
            self.say(f"Now the {counted(len(odd), 'odd one')}.")
        elif self.queue.current and self.queue.current.decision:
            self.queue.next_open()
        return bool(odd)

    def _select(self, selection: Selection) -> None:
        self.queue.select(selection)
        if self.in_grid:
            self.grid.grid.open(self.grid.grid.label)
            self.in_grid = not selection.blind
        self.refresh()

    def _undo(self, redo: bool) -> None:
        step = self.queue.redo() if redo else self.queue.undo()
        self.say(
            f"Nothing to {'redo' if redo else 'undo'}." if step is None else "Redone." if redo else "Undone."
        )
        if step and self.in_grid:
            if step.item.decision is None or redo:
                self.grid.grid.open(step.item.suggested)
            # What the grid cannot show, the annotator must still see undone.
            self.in_grid = redo or step.item in self.grid.grid.page

    def _attempt(self, command: Handler) -> None:
        try:
            command()
        except MouthGestError as error:
            self.session.messages.append(str(error))
        self.refresh()

    def _open_more(self) -> None:
        if names := ask_for_files(self):
            self.session.add(names)

    def _switch_theme(self) -> None:
        apply_theme(not is_dark())
        preferences().setValue("dark", is_dark())
        self.refresh()

    def _focus_view(self) -> None:
        if view := self.views.currentWidget():
            view.setFocus()

    def _may_close_unsaved(self) -> bool:
        saver = self.session.saver
        fate = "will be lost" if saver.journal_problem else "stay in the journal, and come back next time"
        box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", "", parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            f"{next(iter(saver.failures.values()))}\n\nIf you close now, the unsaved decisions {fate}."
        )
        elsewhere = box.addButton("&Save elsewhere…", QMessageBox.ButtonRole.AcceptRole)
        close = box.addButton("&Close anyway", QMessageBox.ButtonRole.DestructiveRole)
        box.addButton("Go back", QMessageBox.ButtonRole.RejectRole)
        box.exec()
        if box.clickedButton() is elsewhere:
            self.notices.work_elsewhere()
            self.session.background.wait("saving")
        return box.clickedButton() is close or not saver.failures
