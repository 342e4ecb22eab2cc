"""The real widgets, by key, on real video."""

import shutil
import subprocess
import sys

import pytest
from PyQt5.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt5.QtGui import QMouseEvent
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication, QFileDialog, QLabel
from review.driving import decisions, edit_outside, on_tier, relabel, suggest_by_rule, values

from elan_mouthgest import corpus, pipeline
from elan_mouthgest.learning.model import load_model
from elan_mouthgest.records import Span
from elan_mouthgest.review.clips import ClipLoader, single_request
from elan_mouthgest.review.widgets.chooser import VideoChooser
from elan_mouthgest.review.widgets.key_sheet import KeySheet
from elan_mouthgest.review.widgets.start import StartDialog
from elan_mouthgest.settings import Settings


def test_one_key_for_each_suggestion(review, suggested):
    before = on_tier(suggested, "MouthGesture_auto_A")
    at = review(suggested)
    at.press("Return", "8", "N", "M", "O", "H", "0", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+Q")
    assert not at.window.isVisible()
    assert values(suggested) == ["MO08", "LC06", "none", "mouthing"]
    assert values(suggested, "MouthGesture_B") == ["other", "hidden"]
    assert on_tier(suggested, "MouthGesture_auto_A") == before
    second = decisions(suggested)[1]
    assert (second.annotator, second.suggested, second.score, second.model) == (
        "Mara",
        "LR02/LR10",
        0.7,
        "rule",
    )
    assert 'ANNOTATOR="Mara"' in suggested.read_text(encoding="utf-8")


def test_the_clip_plays_pauses_and_steps(review, suggested):
    at = review(suggested)
    stage = at.single.stage
    at.wait(lambda: stage.frame > 2)
    assert not stage.clip.problem
    at.press("Ctrl+Space", *["Ctrl+Left"] * 60, "Ctrl+Right", "Ctrl+Right")
    assert stage.frame == 2
    early = stage.grab().toImage()
    at.press(*["Ctrl+Right"] * 8)
    assert stage.frame == 10 and stage.grab().toImage() != early
    at.press("Ctrl+5", "Shift+Space")
    assert (at.window.player.speed, at.window.player.time_ms) == (0.25, at.queue.current.start_ms)


def test_typed_code_flag_comment_and_nudged_edges(review, suggested):
    at = review(suggested)
    item = at.queue.current
    at.look()
    frame_ms = round(at.single.clip.frame_ms)
    at.press("Shift+Left", "Ctrl+Shift+Left", "Ctrl+Shift+Left", "Ctrl+U", "Ctrl+K")
    at.type("no 1 <b> & more")
    at.press("Return")
    assert at.queue.decided_count == 0
    at.type("lr02")
    at.press("Return", "/")
    at.type("mo0")
    at.press("Down", "Return")
    at.save()
    first, second = decisions(suggested)
    assert (first.start_ms, first.end_ms) == (item.start_ms - frame_ms, item.end_ms - 2 * frame_ms)
    assert (first.label, first.unsure, first.comment) == ("LR02", True, "no 1 <b> & more")
    assert (second.label, second.unsure, second.comment) == ("MO07/LR03", False, "")


def test_an_edge_can_be_dragged_and_a_class_clicked(review, suggested):
    at = review(suggested)
    timeline, item, left = at.single.timeline, at.queue.current, Qt.LeftButton
    target = QPoint(round(timeline.x_of(item.end_ms + 100)), 40)
    QTest.mousePress(timeline, left, pos=QPoint(round(timeline.x_of(item.end_ms)), 40))
    QApplication.sendEvent(
        timeline, QMouseEvent(QEvent.MouseMove, QPointF(target), left, left, Qt.NoModifier)
    )
    QTest.mouseRelease(timeline, left, pos=target)
    classes = at.single.classes.list
    QTest.mouseClick(classes, left, pos=classes.row_area(1).center().toPoint())
    assert (item.decision.label, item.decision.end_ms) == ("LC06", pytest.approx(item.end_ms + 100, abs=5))


def test_grid_then_the_odd_one_then_the_next_class(review, suggested):
    at = review(suggested)
    at.press("Ctrl+G")
    page = at.window.grid.grid.page
    assert [item.suggested for item in page] == ["MO08"] * 4
    at.press("Right", "Space", "Return")
    assert not at.window.in_grid and at.queue.items == [page[1]]
    at.press("N")
    assert at.window.in_grid and at.window.grid.grid.label == "LR02/LR10"
    assert sorted((item.decision.seen, item.decision.label) for item in page) == [
        *[("grid", "MO08")] * 3,
        ("single", "none"),
    ]
    at.press("Return")
    assert at.queue.decided_count == 8
    at.press("Ctrl+Z")
    assert at.queue.decided_count == 4


def test_a_second_annotator_works_blind_on_a_tier_of_their_own(review, suggested):
    review(suggested).press("Return", "Ctrl+Q")
    at = review(suggested, annotator="Jon")
    at.press("Ctrl+B", "Return", "Ctrl+G")
    rows = at.single.classes.list.rows
    assert "a tier of your own" in at.notice
    assert at.queue.decided_count == 0 and not at.window.in_grid
    assert [(row.label, row.probability) for row in rows] == [
        (name, None) for name in at.queue.inventory.labels
    ]
    assert "MO08" not in at.single.state.text()
    at.press("1", "Ctrl+Q")
    assert (values(suggested), values(suggested, "MouthGesture_A_Jon")) == (["MO08"], ["MO04"])
    assert decisions(suggested, "Jon")[0].seen == "blind"


def test_a_missed_gesture_is_added_and_work_resumes_there(review, suggested):
    at = review(suggested)
    at.press("Ctrl+I", *["Alt+Right"] * 4, "Return")
    assert at.queue.current.ranking == () and at.queue.decided_count == 0
    at.press("3", "Alt+Right")
    stopped_at = at.queue.current.start_ms
    at.press("Ctrl+Q")
    assert [(each.label, each.suggested) for each in decisions(suggested)] == [("MO08", "")]
    assert review(suggested).queue.current.start_ms == stopped_at


def test_the_filter_row_drives_the_queue(review, suggested):
    at = review(suggested)
    filters = at.window.top.filters
    QTest.keyClicks(filters.lists["order"], "L")
    assert [item.score for item in at.queue.items][:3] == [0.6, 0.6, 0.7]
    filters.gloss.setFocus()
    at.type("no such")
    assert at.window.waiting.isVisible() and "filters" in at.window.waiting.title.text()
    assert at.queue.decided_count == 0 and filters.gloss.text() == "no such"


def test_an_accepted_example_replaces_the_render(review, suggested):
    at = review(suggested)
    rendered = at.single.pictures.picture_of("MO08")
    assert not rendered.isNull()
    at.press("Return")
    at.wait(lambda: at.single.pictures.picture_of("MO08") != rendered)
    at.press("Ctrl+Z")
    assert at.single.pictures.picture_of("MO08") == rendered


def test_glosses_stay_text_and_the_window_fits_a_small_screen(review, suggested):
    gloss = "<h1>A&B</h1>" + " long" * 200
    tier = corpus.find_signers(corpus.open_document(suggested), Settings())[0].gloss_tiers[0]
    edit_outside(suggested, lambda eaf: relabel(eaf, tier, 0, gloss))
    at = review(suggested)
    at.press("Ctrl+D")
    assert at.single.gloss.text == gloss
    assert {label.textFormat() for label in at.window.findChildren(QLabel)} == {Qt.PlainText}
    smallest = at.window.minimumSizeHint()
    assert smallest.width() <= 1366 and smallest.height() <= 690
    at.press("F1")
    assert at.window.findChild(KeySheet).isVisible()


def test_a_bare_video_is_classified_and_a_bad_file_is_reported(review, example):
    video = shutil.copy(example.with_name("dialogue_A.mp4"), example.parents[1] / "Übung 1.mp4")
    (broken := example.with_name("broken.eaf")).write_text("<ANNOTATION_DOC")
    at = review(broken, video)
    assert "broken.eaf" in at.notice
    at.press("Return", "Ctrl+Q")
    result = video.with_suffix(".eaf")
    assert on_tier(result, "MouthGesture") == on_tier(result, "MouthGesture_auto")[:1] != []


def test_a_missing_video_is_asked_for_once(review, suggested, monkeypatch):
    moved = suggested.with_name("dialogue_B.mp4").rename(suggested.parents[1] / "camera 2.mp4")
    at = review(suggested)
    assert "video or face of signer B" in at.notice
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    at.window.findChild(VideoChooser).browse_button.click()
    at.settle()
    at.window.close()
    again = review(suggested)
    assert again.notice == "" and again.queue.tracks[1].video.path == moved


def test_a_signer_without_a_video_can_be_left_out(review, example):
    example.with_name("dialogue_B.mp4").unlink()
    at = review(example)
    at.window.findChild(VideoChooser).leave_out_button.click()
    at.settle()
    assert at.notice == "" and {item.track.signer.tag for item in at.queue.items} == {"A"}


def test_one_of_two_faces_is_picked_from_thumbnails(review, example):
    both = example.with_name("both.mp4")
    inputs = [part for side in "AB" for part in ("-t", "2", "-i", example.with_name(f"dialogue_{side}.mp4"))]
    subprocess.run(
        ["ffmpeg", "-v", "error", *inputs, "-lavfi", "hstack", "-preset", "ultrafast", both], check=True
    )
    document = corpus.open_document(both)
    document.save()
    suggest_by_rule(document.path)
    at = review(document.path)
    chooser = at.window.findChild(VideoChooser)
    assert [choice.icon().isNull() for choice in chooser.choices] == [False, False]
    QApplication.setActiveWindow(chooser)
    QTest.keyClick(chooser, "2")
    at.settle()
    assert at.queue.tracks[0].video.face == "right"


def test_the_plugins_tier_is_adopted(review, example):
    def add_plugin_tier(eaf):
        eaf.add_linguistic_type("plain")
        eaf.add_tier("MouthGesture_plugin_A", "plain")
        eaf.add_annotation("MouthGesture_plugin_A", 1000, 1300, "LC06")

    edit_outside(example, add_plugin_tier)
    review(example).press("Return", "Ctrl+Q")
    assert on_tier(example) == on_tier(example, "MouthGesture_auto_A") == [(1000, 1300, "LC06")]
    assert on_tier(example, "MouthGesture_auto_B")


def test_learning_ranks_what_is_left_with_the_learned_model(review, example):
    suggest_by_rule(example, count=100)
    at = review(example)
    at.press("Ctrl+T")
    assert "no decisions" in at.notice
    at.answer("OK")
    left = at.queue.items[-3:]
    at.press(*["0" if index % 6 else "N" for index in range(len(at.queue.items) - len(left))], "Ctrl+T")
    at.settle()
    assert "Ranked 2 open suggestions again" in at.notice
    assert [item.model.split("-")[0] for item in left] == ["rule", "learned", "learned"]
    model, last = load_model(at.session.learned[1]), left[-1]
    (expected,) = pipeline.predict(last.track.video, [Span(last.start_ms, last.end_ms)], model)
    assert model.card.label_counts["TE03"] == 10
    assert (last.suggested, last.score) == (
        expected.ranking[0][0],
        pytest.approx(expected.ranking[0][1], abs=1e-3),
    )
    at.press("Ctrl+Q")
    assert review(example).queue.items[-1].ranking == left[-1].ranking


def test_the_first_window_takes_a_name_and_a_folder(qtbot, suggested, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(suggested.parent))
    qtbot.addWidget(start := StartDialog(Settings(), " "))
    start.folder_button.click()
    assert start.session is None and "your name" in start.problem.text()
    QTest.keyClicks(start.name, "Jon")
    start.folder_button.click()
    start.session.background.wait("opening")
    start.session.close()
    assert (start.session.annotator, len(start.session.queue.items)) == ("Jon", 8)


def test_clips_stay_within_their_budget(review, suggested):
    at = review(suggested)
    at.look()
    requests = [single_request(item, item) for item in at.queue.items]
    loader = ClipLoader(budget_bytes=at.single.clip.size // 2)
    for index, request in enumerate(requests[:4]):
        loader.want(requests[index:])
        at.wait(lambda: loader.get(request))  # noqa: B023
        assert sum(loader.get(each) is not None for each in requests) == 1
    loader.close()


def test_the_command_explains_a_wrong_request(tmp_path):
    command = [sys.executable, "-m", "elan_mouthgest", "review", str(tmp_path)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 2 and "holds no .eaf" in result.stderr and "Traceback" not in result.stderr
