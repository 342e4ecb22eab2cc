"""Pressing keys in a review window, and playing ELAN's part."""

import pympi
from PyQt5.QtGui import QKeySequence
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication

from elan_mouthgest import corpus
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.records import Suggestion
from elan_mouthgest.settings import Settings

PATIENCE_MS = 120_000
RULE = ("MO08", "LR02/LR10")


def suggest_by_rule(path, count=4):
    """Each signer's first signs get the two classes in turn, with scores from 0.6 to 0.9."""
    document = corpus.open_document(path)
    for signer in corpus.find_signers(document, Settings()):
        suggestions = [
            Suggestion(sign.start_ms, sign.end_ms, ((RULE[index % 2], 0.6 + index % 4 / 10), ("LC06", 0.05)))
            for index, sign in enumerate(corpus.glosses(document, signer)[:count])
        ]
        corpus.write_suggestions(document, signer, suggestions, default_inventory(), "rule", "rule")
    document.save()


def on_tier(path, tier="MouthGesture_A"):
    """As a reader other than ours finds them."""
    eaf = pympi.Eaf(str(path))
    return sorted(each[:3] for each in eaf.get_annotation_data_for_tier(tier)) if tier in eaf.tiers else []


def values(path, tier="MouthGesture_A"):
    return [value for _, _, value in on_tier(path, tier)]


def decisions(path, annotator=None):
    document = corpus.open_document(path)
    return corpus.read_decisions(document, corpus.find_signers(document, Settings())[0], annotator)


def edit_outside(path, edit):
    """Another program reads the file, changes it, and writes all of it."""
    eaf = pympi.Eaf(str(path))
    edit(eaf)
    eaf.to_file(str(path))


def relabel(eaf, tier, index, value):
    annotations = eaf.tiers[tier][0]
    key = sorted(annotations, key=lambda key: eaf.timeslots[annotations[key][0]])[index]
    annotations[key] = (*annotations[key][:2], value, *annotations[key][3:])


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.session, self.queue, self.single = window.session, window.queue, window.single

    @property
    def notice(self):
        return self.window.notices.notice.text if self.window.notices.notice else ""

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        self.wait(lambda: not self.session.is_preparing and not any(self.session.background.pending.values()))

    def look(self):
        """Wait, as a person would, until there is something to see."""
        if self.window.in_grid:
            self.wait(lambda: all(clip for clip, _ in self.window.grid.cells.shown))
        elif self.queue.current:
            self.wait(lambda: self.single.clip)

    def press(self, *keys):
        for key in keys:
            if key == "Return":
                self.look()
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))

    def type(self, text):
        for letter in text:
            QTest.keyClicks(QApplication.focusWidget(), letter)

    def save(self):
        self.press("Ctrl+S")
        self.settle()

    def answer(self, title):
        next(b for name, b in self.window.notices.buttons.items() if title in name.replace("&", "")).click()
        self.settle()
