"""Starting Qt and running the review."""

import os
import signal
import sys
import traceback
from collections.abc import Sequence
from functools import cache
from types import TracebackType

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication, QMessageBox

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.review.session import Session, login_name
from elan_mouthgest.review.widgets.start import TITLE, StartDialog, preferences
from elan_mouthgest.review.widgets.theme import apply_theme, is_dark
from elan_mouthgest.review.widgets.window import ReviewWindow
from elan_mouthgest.settings import Settings

_SMALLEST_TEXT_PX = 13


@cache
def start_application() -> QApplication:
    """There is one for the life of the process."""
    # Without a display Qt aborts the process instead of raising an error.
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise MouthGestError("The review needs a screen, and there is none. Run it on a desktop.")
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    application = QApplication(["elan-mouthgest"])
    font = application.font("QMenu")  # On Windows, Qt 5's default font is not the system's; that of menus is.
    if screen := application.primaryScreen():
        font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_TEXT_PX * 72 / screen.logicalDotsPerInch()))
    application.setFont(font)
    apply_theme(preferences().value("dark", is_dark(), bool))
    return application


def show_error(message: str) -> None:
    start_application()
    box = QMessageBox(QMessageBox.Icon.Warning, TITLE, message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def run(names: Sequence[str], settings: Settings, annotator: str | None) -> int:
    """Review until the window is closed. Returns 1 if a file could not be opened or saved, else 0."""
    application = start_application()
    if names:
        session = Session(names, settings, login_name() if annotator is None else annotator)
    else:
        start = StartDialog(settings, annotator or preferences().value("annotator", "", str) or login_name())
        start.exec()
        if start.session is None:
            return 0
        session = start.session
    window = ReviewWindow(session)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """PyQt would abort the process. The annotator is better served by going on."""
        traceback.print_exception(kind, error, trace)
        if (message := f"Something went wrong: {kind.__name__}: {error}") not in session.failures:
            session.failures.append(message)
            window.notices.refresh()

    sys.excepthook = report
    # Each picture drawn gives the interpreter's lock away, and by default it comes back 5 ms later.
    sys.setswitchinterval(0.0005)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: session.background.post(window.close))
    window.showMaximized()
    application.exec()
    return int(session.has_failed)
