"""Asking which video, or which of two faces, is a signer's."""

from functools import partial
from pathlib import Path

import numpy as np
from PyQt5.QtCore import QSize, Qt
from PyQt5.QtGui import QIcon, QPixmap
from PyQt5.QtWidgets import QDialog, QFileDialog, QGridLayout, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from elan_mouthgest.records import VIDEO_SUFFIXES, Video
from elan_mouthgest.review.opening import Question
from elan_mouthgest.review.session import Session
from elan_mouthgest.review.widgets.controls import button, label, shortcut
from elan_mouthgest.review.widgets.drawing import image_of
from elan_mouthgest.review.wording import signer_name
from elan_mouthgest.vision.preview import thumbnail

VIDEO_PATTERNS = " ".join(f"*{suffix}" for suffix in sorted(VIDEO_SUFFIXES))
_THUMBNAIL = QSize(256, 190)
_COLUMNS = 4


class VideoChooser(QDialog):
    def __init__(self, parent: QWidget, session: Session, question: Question) -> None:
        super().__init__(parent)
        self._session, self._question = session, question
        self.setWindowTitle("Choose a video")
        signer, file = question.signer, question.source.path.name
        tiers = ", ".join(signer.gloss_tiers + signer.mouth_tiers)
        found = (
            "Click a picture or press its number." if question.choices else "No linked video was found here."
        )
        layout, pictures, buttons = QVBoxLayout(self), QGridLayout(), QHBoxLayout()
        layout.setContentsMargins(24, 20, 24, 18)
        layout.setSpacing(12)
        layout.addWidget(label(f"Which one is {signer_name(signer)}?", scale=1.5, bold=True))
        layout.addWidget(label(f"{file} · {tiers}" if tiers else file, "muted", wrap=True))
        layout.addWidget(label(f"{found} Your choice is kept in the file.", wrap=True))
        if question.problem:
            layout.addWidget(label(f"⚠ {question.problem}", wrap=True))
        self.choices = [self._picture(number, video) for number, video in enumerate(question.choices, 1)]
        for index, choice in enumerate(self.choices):
            pictures.addWidget(choice, *divmod(index, _COLUMNS))
        self.browse_button = button("&Another video…", self._browse)
        self.leave_out_button = button("&Leave this signer out", self._leave_out)
        buttons.addWidget(self.browse_button)
        buttons.addWidget(self.leave_out_button)
        buttons.addStretch()
        buttons.addWidget(button("Later", self.reject))
        layout.addLayout(pictures)
        layout.addLayout(buttons)
        self.setMinimumWidth(520)

    def _picture(self, number: int, video: Video) -> QToolButton:
        made = QToolButton()
        name = f"On the {video.face}" if video.face else video.path.name
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _THUMBNAIL.width() - 30)
        made.setText(f"{number}   {name.replace('&', '&&')}")
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        made.setIconSize(_THUMBNAIL)
        made.setMinimumSize(_THUMBNAIL + QSize(28, 44))
        made.clicked.connect(lambda: self._choose(video))
        if number < 10:
            shortcut(self, str(number), partial(self._choose, video), whole_window=True)

        def show(picture: np.ndarray) -> None:
            made.setIcon(QIcon(QPixmap.fromImage(image_of(picture))))

        def explain(_: str) -> None:
            made.setText(f"{made.text()}\nThis video cannot be read.")

        self._session.background.run(
            "pictures", partial(thumbnail, video, 2 * _THUMBNAIL.width()), show, explain
        )
        return made

    def _choose(self, choice: Video | Path) -> None:
        self._session.choose(self._question, choice)
        self.accept()

    def _browse(self) -> None:
        folder = str(self._question.source.path.parent)
        name, _ = QFileDialog.getOpenFileName(
            self, "The signer's video", folder, f"Videos ({VIDEO_PATTERNS})"
        )
        if name:
            self._choose(Path(name))

    def _leave_out(self) -> None:
        self._session.leave_out(self._question)
        self.accept()
