import os
import signal

import pytest
from eaf_builder import make_eaf, opened, rows
from lxml import etree

from elan_mouthgest import batch, corpus
from elan_mouthgest.settings import Settings


def by_command(eaf, signer=0, **options):
    (report,) = batch.suggest([eaf], Settings(jobs=1, **options))
    assert not report.error
    document, *signers = opened(eaf)
    return [
        (each.start_ms, each.end_ms, each.label)
        for each in corpus.read_suggestions(document, signers[signer])
    ]


def test_tiers_with_odd_glosses_and_an_offset_give_the_commands_labels(elan, example, tmp_path):
    signer = opened(example)[1]
    video = example.with_name("dialogue_A.mp4").rename(tmp_path / "Gebärden & mehr.mp4")
    offset = 200

    def shifted(tier):
        return [(a - offset, b - offset, value) for a, b, value in rows(example, tier) if a >= offset]

    signs = [(start, end, f"<{value}> & Ä") for start, end, value in shifted(signer.gloss_tiers[0])]
    tiers = {"Gloss A": signs, "Mouth A": shifted(signer.mouth_tiers[0])}
    eaf = make_eaf(tmp_path / "shifted.eaf", tiers, [(video.name, offset)])
    gloss, mouth = (elan.tier_file(name, tier) for name, tier in tiers.items())

    report = elan.run(video=video, gloss=gloss, mouth=mouth, offset="999")

    assert report[-1] == "RESULT: DONE."
    assert report[0].startswith("Offset: 200 ms, from") and "shifted.eaf" in report[0] and "999" in report[0]
    shares = [float(line.split()[1]) for line in report if line.startswith("PROGRESS:")]
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] < 1
    assert list(elan.tiers()) == ["MouthGesture_plugin_A", "MouthGesture_pluginscore_A"]
    assert elan.tiers()["MouthGesture_plugin_A"] == by_command(eaf) != []


def test_without_tiers_it_scans_and_can_draw_curves(elan, example):
    curves = elan.folder / "curves.xml"
    report = elan.run(video=example.with_name("dialogue_B.mp4"), threshold="0,3", curves=curves)
    assert report[-1] == "RESULT: DONE."
    assert elan.tiers()["MouthGesture_plugin_B"] == by_command(example, 1, spans="scan", threshold=0.3) != []
    series = etree.parse(curves).getroot()
    assert series.get("columns") == "mouth_opening lip_width gesture_probability"
    assert len(curves.read_text().splitlines()) > len(series) > 10
    for column in range(3):
        assert len({sample[column].text for sample in series}) > 5


def test_one_signers_tiers_with_the_others_video_are_questioned(elan, example):
    glosses = elan.tier_file("gloss", rows(example, "Gloss_B"))
    given = {"video": example.with_name("dialogue_A.mp4"), "gloss": glosses}
    assert "tiers are B's, but dialogue_A.mp4 seems to show A" in elan.run(**given)[-2]
    assert elan.run(**given, signer="Kim Lee")[-1] == "RESULT: DONE."
    assert "MouthGesture_plugin_Kim_Lee" in elan.tiers()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_cancel_ends_python_itself_and_leaves_no_result(elan, example):
    with elan.start(video=example.with_name("dialogue_A.mp4")) as process:
        next(line for line in process.stdout if line.startswith(b"PROGRESS"))
        process.terminate()
        assert b"RESULT" not in process.stdout.read()  # The pipe closes only once no process holds it.
    assert process.returncode == -signal.SIGTERM
    assert not elan.result.exists()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "kaputt a.mp4"),
        ({"video": ""}, "not a file"),
        ({"threshold": "high"}, "threshold"),
        ({"offset": "1.5 s"}, "whole number"),
        ({"tiers": "story.eaf"}, "must be a .xml file"),
    ],
)
def test_a_failure_is_one_clear_line(elan, given, message):
    video = elan.folder / "kaputt ä.mp4"
    video.write_text("no video")
    report = elan.run(**{"video": video} | given)
    error, result = (line for line in report if not line.startswith(("Offset:", "PROGRESS:")))
    assert error.startswith("ERROR:") and message in error and "unexpected" not in error
    assert result == "RESULT: FAILED."
