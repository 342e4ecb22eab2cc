import pytest
from PyQt5.QtWidgets import QApplication
from review.driving import Driver, suggest_by_rule

from elan_mouthgest.review.session import Session
from elan_mouthgest.review.widgets.theme import apply_theme
from elan_mouthgest.review.widgets.window import ReviewWindow
from elan_mouthgest.settings import Settings


@pytest.fixture
def suggested(example):
    """The example with suggestions that do not depend on the shipped weights."""
    suggest_by_rule(example)
    return example


@pytest.fixture
def review(qtbot):
    """Opens a real window on files, and waits until they are read."""
    windows = []

    def start(*files, annotator="Mara", **settings):
        apply_theme(dark=False)
        window = ReviewWindow(Session(files, Settings(**settings), annotator))
        windows.append(window)
        window.show()
        QApplication.setActiveWindow(window)
        driver = Driver(qtbot, window)
        driver.settle()
        return driver

    yield start
    for window in windows:
        window.shut_down()
        window.close()
        window.deleteLater()
