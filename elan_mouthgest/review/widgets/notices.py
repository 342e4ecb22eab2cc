"""Things that need the annotator's attention. They wait in a bar: a pop-up would catch the next Enter."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QFileDialog, QFrame, QHBoxLayout, QPushButton

from elan_mouthgest.review.opening import Question
from elan_mouthgest.review.session import Session
from elan_mouthgest.review.widgets.chooser import VideoChooser
from elan_mouthgest.review.widgets.controls import Handler, button, label
from elan_mouthgest.review.widgets.theme import set_tone
from elan_mouthgest.review.wording import signer_name
from elan_mouthgest.text import counted

_LONGEST_TEXT = 420


@dataclass(frozen=True)
class Notice:
    text: str
    actions: dict[str, Handler] = field(compare=False)
    is_warning: bool = True


class NoticeBar(QFrame):
    """Shows the most urgent notice. The underlined letter of a button works with Alt."""

    acted = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._has_asked = False
        self.notice: Notice | None = None
        self.buttons: dict[str, QPushButton] = {}
        self._sign, self._text, self._more = (
            label("⚠", scale=1.2, bold=True),
            label(wrap=True),
            label(role="muted"),
        )
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setProperty("role", "notice")
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(16, 6, 12, 6)
        self._row.setSpacing(10)
        for widget in (self._sign, self._text, self._more):
            self._row.addWidget(widget, widget is self._text)

    def refresh(self) -> None:
        notices = list(self._notices())
        earlier, self.notice = self.notice, next(iter(notices), None)
        self.setVisible(bool(notices))
        self._more.setText(f"{len(notices) - 1} more" if len(notices) > 1 else "")
        session = self._session
        # With nothing else to do, no key can go astray, so the first question need not wait for a click.
        if session.questions and not (session.queue.tracks or session.is_preparing or self._has_asked):
            self._ask(session.questions[0])
        if self.notice is None or self.notice == earlier:
            return
        text = self.notice.text
        self._text.setText(text if len(text) <= _LONGEST_TEXT else f"{text[:200]} … {text[-200:]}")
        self._sign.setVisible(self.notice.is_warning)
        set_tone(self, "warning" if self.notice.is_warning else "")
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {title: button(title, partial(self._act, title)) for title in self.notice.actions}
        for new in self.buttons.values():
            self._row.addWidget(new)

    def work_elsewhere(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A folder for the copies"):
            self._session.work_elsewhere(Path(folder))

    def _act(self, title: str) -> None:
        try:
            if self.notice and title in self.notice.actions:
                self.notice.actions[title]()
        except OSError as error:
            self._session.failures.append(f"{error.filename} cannot be written: {error.strerror}.")
        self.acted.emit()

    def _notices(self) -> Iterator[Notice]:
        session, saver = self._session, self._session.saver
        ways_on: dict[str, Handler] = {"&Try again": session.retry, "&Save elsewhere…": self.work_elsewhere}
        if saver.failures:
            safety = "" if saver.journal_problem else " Your decisions are safe in the journal."
            yield Notice(f"Not saved. {_first_of(list(saver.failures.values()))}{safety}", ways_on)
        if saver.journal_problem:
            yield Notice(f"{saver.journal_problem} Each decision is saved to the file at once instead.", {})
        if saver.lost_count:
            names = ", ".join(store.path.name for store in saver.stores if store.lost)
            yield Notice(
                f"{counted(saver.lost_count, 'decision')} of yours went missing from {names}, "
                "perhaps because ELAN saved an older state. The journal still has them.",
                {"&Restore": saver.restore_lost, "&Leave them out": saver.forget_lost},
            )
        for question in session.questions:
            yield Notice(
                f"{question.source.path.name}: choose the video or face of {signer_name(question.signer)}.",
                {"&Choose…": partial(self._ask, question)},
            )
        if session.unwritable:
            yield Notice(_first_of([each.problem for each in session.unwritable]), ways_on)
        for failure in session.failures:
            yield Notice(failure, {"&OK": partial(session.failures.remove, failure)})
        for message in session.messages:
            yield Notice(message, {"&OK": partial(session.messages.remove, message)}, is_warning=False)
        if session.learned:
            dismiss = partial(setattr, session, "learned", None)
            keep = partial(self._keep_model, session.learned[1])
            yield Notice(session.learned[0], {"&Keep the model as…": keep, "&OK": dismiss}, is_warning=False)

    def _ask(self, question: Question) -> None:
        self._has_asked = True
        chooser = VideoChooser(self, self._session, question)
        chooser.finished.connect(self.acted)
        chooser.open()

    def _keep_model(self, model: Path) -> None:
        name, _ = QFileDialog.getSaveFileName(self, "Keep the model", model.name, "Models (*.safetensors)")
        if name:
            shutil.copyfile(model, name)
            self._session.learned = None


def _first_of(problems: list[str]) -> str:
    return problems[0] + (
        f" The same goes for {counted(len(problems) - 1, 'other file')}." if problems[1:] else ""
    )
