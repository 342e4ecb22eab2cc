"""No decision is lost, and nobody else's work either."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QApplication, QFileDialog
from review.driving import decisions, edit_outside, on_tier, relabel, values

from elan_mouthgest.review.widgets import window

ANNOTATOR_AT_WORK = """
import sys
from PyQt5.QtCore import QTimer
from PyQt5.QtTest import QTest
from elan_mouthgest.cli.review import gui_main
from elan_mouthgest.review.widgets.application import start_application

application = start_application()

def work():
    window = application.activeWindow()
    if window and window.single.clip:
        timer.stop()
        QTest.keyClicks(application.focusWidget(), "3n8")
        print(application.arguments(), "torch" in sys.modules, flush=True)

timer = QTimer(timeout=work)
timer.start(20)
gui_main()
"""


def work_until(stop, path):
    command = [sys.executable, "-c", ANNOTATOR_AT_WORK, str(path), "--annotator", "Mara"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().strip() == "['elan-mouthgest'] False"
        stop(process)
    return process.returncode


def add_by_hand(eaf, tier, start_ms, end_ms, value):
    if tier not in eaf.tiers:
        eaf.add_linguistic_type("plain")
        eaf.add_tier(tier, "plain")
    eaf.add_annotation(tier, start_ms, end_ms, value)


def test_decisions_survive_a_kill_and_a_save_from_elan_after_it(review, suggested):
    work_until(subprocess.Popen.kill, suggested)
    assert values(suggested) == []
    edit_outside(suggested, lambda eaf: add_by_hand(eaf, "Notes", 0, 50, "mine"))
    at = review(suggested)
    assert "recovered 3 decisions" in at.notice and at.queue.position == 3
    at.press("Ctrl+Q")
    assert (values(suggested), values(suggested, "Notes")) == (["MO08", "none", "LC06"], ["mine"])
    assert review(suggested).notice == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no polite signal")
def test_a_request_to_stop_saves(suggested):
    assert work_until(subprocess.Popen.terminate, suggested) == 0
    assert values(suggested) == ["MO08", "none", "LC06"]


def test_it_saves_at_intervals_and_only_if_there_is_news(review, suggested, monkeypatch):
    monkeypatch.setattr(window, "AUTOSAVE_MS", 50)
    before = suggested.read_bytes()
    at = review(suggested)
    at.save()
    assert suggested.read_bytes() == before
    at.press("N")
    at.wait(lambda: values(suggested) == ["none"])


def test_both_sides_of_an_outside_change_are_kept(review, suggested):
    at = review(suggested)
    at.press("1", "2")
    at.save()
    third = at.queue.current
    at.press("3", "4")

    def edit(eaf):
        relabel(eaf, "MouthGesture_A", 0, "TE03")
        add_by_hand(eaf, "MouthGesture_A", third.start_ms + 10, third.end_ms, "LC06")
        add_by_hand(eaf, "Notes", 0, 50, "mine")

    edit_outside(suggested, edit)
    at.save()
    assert values(suggested) == ["TE03", "MO07/LR03", "LC06", "LR01"]
    assert values(suggested, "Notes") == ["mine"]
    assert "MO08" in decisions(suggested)[2].comment and "edited in ELAN" in at.notice
    assert [item.decision.label for item in at.queue.items[:4]] == values(suggested)


def test_keys_pressed_during_a_save_are_kept(review, suggested):
    at = review(suggested)
    at.press("1", "2", "Ctrl+S", "Ctrl+Z", "N", "M", "Ctrl+Q")
    assert values(suggested) == ["MO04", "none", "mouthing"]


@pytest.mark.parametrize("reopened", [False, True])
def test_what_a_stale_save_from_elan_dropped_is_offered_again(review, suggested, reopened):
    at = review(suggested)
    at.press("1")
    at.save()
    open_in_elan = suggested.read_bytes()
    at.press("Alt+Left", "N", "2")
    at.save()
    if reopened:
        at.press("Ctrl+Q")
    suggested.write_bytes(open_in_elan)
    at = review(suggested) if reopened else at
    at.save()
    assert "2 decisions of yours went missing" in at.notice and values(suggested) == ["MO04"]
    at.answer("Restore")
    assert at.notice == "" and values(suggested) == ["none", "MO07/LR03"]


def test_a_declined_offer_is_not_made_again(review, suggested):
    before = suggested.read_bytes()
    review(suggested).press("1", "Ctrl+Q")
    suggested.write_bytes(before)
    at = review(suggested)
    at.answer("Leave them out")
    at.press("Ctrl+Q")
    assert review(suggested).notice == "" and suggested.read_bytes() == before


def test_a_correction_made_in_elan_becomes_the_first_annotators_decision(review, suggested):
    edit_outside(suggested, lambda eaf: relabel(eaf, "MouthGesture_auto_A", 1, "TE03"))
    review(suggested).press("Ctrl+Q")
    assert [(each.label, each.suggested, each.seen) for each in decisions(suggested)] == [
        ("TE03", "LR02/LR10", "elan")
    ]
    second = review(suggested, annotator="Jon").queue
    assert (second.decided_count, len(second.items)) == (0, 8)


def lock(path, monkeypatch):
    path.with_name(f"~{path.name}.lock").touch()


def lose(path, monkeypatch):
    path.unlink()


def protect(path, monkeypatch):
    # Permissions do not bind an administrator, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda place, mode, **_: Path(place) != path)


def fill(path, monkeypatch):
    def fsync(descriptor):
        if any(path.parent.glob(".*.new")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [(lock, "open in ELAN"), (lose, "not exist"), (protect, "read-only"), (fill, "No space")],
)
def test_a_file_that_cannot_be_saved_can_go_elsewhere(
    review, suggested, tmp_path, monkeypatch, mishap, cause
):
    at = review(suggested)
    mishap(suggested, monkeypatch)
    at.press("1")
    at.save()
    assert cause in at.notice and "Not saved" in at.window.status.text()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "stick"))
    at.answer("Save elsewhere")
    at.press("2", "Ctrl+Q")
    copy = tmp_path / "stick" / suggested.name
    assert values(copy) == ["MO04", "MO07/LR03"]
    assert review(copy).queue.decided_count == 2


@pytest.mark.parametrize(("choice", "stays_open"), [("Go back", True), ("Close anyway", False)])
def test_closing_unsaved_asks_first(review, suggested, choice, stays_open):
    at = review(suggested)
    lock(suggested, None)
    at.press("1")
    QTimer.singleShot(
        0, lambda: next(b for b in QApplication.activeModalWidget().buttons() if choice in b.text()).click()
    )
    at.press("Ctrl+Q")
    assert at.window.isVisible() == stays_open
    assert review(suggested).queue.decided_count == 1


def test_without_a_journal_each_decision_goes_straight_to_the_file(review, suggested):
    at = review(suggested)
    at.session.saver.stores[0].journal.path.parent.touch()
    at.press("1")
    at.wait(lambda: values(suggested) == ["MO04"])
    assert "journal" in at.notice


def test_an_output_folder_leaves_the_file_alone(review, suggested, tmp_path):
    before = suggested.read_bytes()
    review(suggested, output_dir=tmp_path / "out").press("1", "Ctrl+Q")
    review(suggested, output_dir=tmp_path / "out").press("2", "Ctrl+Q")
    assert suggested.read_bytes() == before
    assert values(tmp_path / "out" / suggested.name) == ["MO04", "MO07/LR03"]


def test_accepted_gestures_reach_the_projects_tier_where_it_is_empty(review, suggested):
    spans = on_tier(suggested, "MouthGesture_auto_A")
    edit_outside(suggested, lambda eaf: add_by_hand(eaf, "Mund_A", *spans[1][:2], "theirs"))
    at = review(suggested, project_tier={"A": "Mund_A"}, project_codes={"MO08": "aa"})
    at.press("Return", "Return", "N", "3")
    at.save()
    assert values(suggested, "Mund_A") == ["aa", "theirs", "aa"] and "not empty" in at.notice
    at.press("Ctrl+Z", "Ctrl+Q")
    assert values(suggested, "Mund_A") == ["aa", "theirs"]
