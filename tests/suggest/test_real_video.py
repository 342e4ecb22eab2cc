from fractions import Fraction

import cv2
import numpy as np
import pytest
from eaf_builder import make_eaf, rows
from footage_maker import read_video, write_video

import elan_mouthgest

SECONDS = 40


@pytest.fixture(scope="module")
def clip(shared, tmp_path_factory):
    """Real pictures, their labelled spans as marks, and what is suggested on the original file."""
    source = shared / "corpus" / "train" / "elix1-1.eaf"
    marks = [(start, end, "[MG]") for start, end, _ in rows(source, "Mouth") if end < 1000 * SECONDS - 500]
    pictures = [each[:360, 160:480] for each in read_video(source.with_suffix(".mp4"), SECONDS)]
    return pictures, marks, suggested(tmp_path_factory.mktemp("original"), source.with_suffix(".mp4"), marks)


def suggested(folder, video, marks, offset_ms=0):
    path = make_eaf(folder / "a.eaf", {"Mouth": marks}, [(video.as_uri(), offset_ms)])
    assert elan_mouthgest.suggest(path)[0].error == ""
    return [label for _, _, label in rows(path, "MouthGesture_auto")]


FAST = {"preset": "veryfast", "crf": "18"}
MPEG = {"b": "3M", "bf": "2"}
KEPT = np.flatnonzero(np.random.default_rng(0).random(25 * SECONDS) < 0.8)
KEPT[0] = 0
FORMS = {
    "mpeg1.mpg": lambda p: {"pictures": p, "codec": "mpeg1video", "options": MPEG},
    "interlaced.mpg": lambda p: {
        "pictures": p,
        "codec": "mpeg2video",
        "options": MPEG | {"flags": "+ildct+ilme"},
    },
    "variable.webm": lambda p: {
        "pictures": [p[index] for index in KEPT],
        "times_ms": (40 * KEPT).tolist(),
        "codec": "libvpx",
        "options": {"b": "2M", "deadline": "realtime"},
    },
    "ntsc.mov": lambda p: {
        "pictures": [p[int(index * 25 / 29.97 + 0.5)] for index in range(29 * SECONDS + 30)],
        "rate": Fraction(30000, 1001),
    },
    "narrow-pixels.mp4": lambda p: {
        "pictures": [cv2.resize(each, (240, 360), interpolation=cv2.INTER_AREA) for each in p],
        "aspect": Fraction(4, 3),
    },
    "turned.mp4": lambda p: {"pictures": [np.rot90(each) for each in p], "rotation": -90},
    "offset.mp4": lambda p: {"pictures": p[:1] * 37 + p},
}


@pytest.mark.parametrize("name", FORMS)
def test_every_video_form_gives_nearly_the_same_suggestions(clip, tmp_path, name):
    pictures, marks, original = clip
    video = write_video(tmp_path / name, **({"options": FAST} | FORMS[name](pictures)))
    again = suggested(tmp_path, video, marks, 37 * 40 * (name == "offset.mp4"))
    assert len(again) == len(original) >= 6
    assert sum(one != other for one, other in zip(again, original, strict=True)) <= 1


def test_the_default_model_is_right_on_most_marked_spans_of_new_signers(shared):
    settings = elan_mouthgest.load_settings(spans="mouth")
    figures = elan_mouthgest.evaluate(shared / "corpus" / "dev", settings, label_tier="Reference")
    assert figures.scores.accuracy.value >= 0.7
