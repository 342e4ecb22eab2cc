"""What the window shows while there is no item to show."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from elan_mouthgest.review.session import Session
from elan_mouthgest.review.widgets.controls import label


class WaitingView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.title, self._advice, self._bar = label(scale=1.6, bold=True), label(role="muted"), QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(360)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.addStretch(2)
        for widget in (self.title, self._advice, self._bar):
            layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch(3)

    def refresh(self) -> None:
        session = self._session
        if session.activity:
            title, advice = f"{session.activity[0]}…", "You can start as soon as the first file is ready."
        elif session.is_preparing:
            title, advice = "Opening…", ""
        elif session.questions or session.unwritable or session.failures:
            title, advice = "Nothing to review yet", "The bar above says why."
        elif any(item.ranking or item.decision for item in session.queue.all_items()):
            title, advice = "Nothing matches these filters", "Widen them in the row above."
        else:
            title, advice = (
                "No gestures were suggested",
                'Tick "Signs without a suggestion" to look for yourself.',
            )
        self.title.setText(title)
        self._advice.setText(advice)
        self._bar.setVisible(session.is_preparing)
        self._bar.setValue(round(100 * session.activity[1]) if session.activity else 0)
