from pathlib import Path

import cv2
import numpy as np
import pytest
from footage_maker import read_video, write_video
from hypothesis import given
from hypothesis import strategies as st

from elan_mouthgest.clipspec import ClipSpec
from elan_mouthgest.errors import ChoiceError, MouthGestError
from elan_mouthgest.records import Span, Video
from elan_mouthgest.vision import cache, face_models
from elan_mouthgest.vision import footage as footage_module
from elan_mouthgest.vision.clips import FACE_SEEN
from elan_mouthgest.vision.footage import Footage
from elan_mouthgest.vision.preview import preview

EXAMPLE = Path(__file__).parents[2] / "examples"
SPEC = ClipSpec(region="mouth", sampling="continuous", frames=7, window_ms=560, size=48, colour=True)
WIDE_OPEN = Span(3100, 3540)


@pytest.fixture(scope="module")
def signer():
    return read_video(EXAMPLE / "dialogue_A.mp4", 4)


def middle_picture(video, span=WIDE_OPEN, spec=SPEC):
    (clips,) = Footage(video, spec).clips([span])
    return clips.pictures()[0, spec.frames // 2].astype(int)


def difference(one, other):
    return np.abs(one - other).mean()


@given(st.integers(0, 10**7), st.integers(1, 5000), st.integers(1, 45), st.sampled_from([20, 40, 80]))
def test_both_samplings_are_centred_on_the_span(start, length, frames, step):
    for sampling in ("continuous", "stretched"):
        spec = SPEC.model_copy(update={"sampling": sampling, "frames": frames, "window_ms": frames * step})
        times = spec.times_ms(Span(start, start + length), 1000)
        assert len(times) == frames
        assert abs((times[0] + times[-1]) / 2 - (1000 + start + length / 2)) <= step / 2
        reach = (frames - 1) * step if sampling == "continuous" else length * (frames - 1) / frames
        assert abs(times[-1] - times[0] - reach) <= step


@pytest.mark.parametrize("region", ["mouth", "lower_face", "whole_face"])
def test_a_region_is_the_same_for_a_tilted_and_smaller_face(tmp_path, signer, region):
    spec = SPEC.model_copy(update={"region": region, "colour": False})
    turn = cv2.getRotationMatrix2D((256, 150), 20, 0.7)
    tilted = [cv2.warpAffine(each, turn, (512, 384), borderMode=cv2.BORDER_REPLICATE) for each in signer]
    original = middle_picture(Video(EXAMPLE / "dialogue_A.mp4"), spec=spec)
    assert original.shape == (48, 48, 1)
    assert difference(original, middle_picture(Video(write_video(tmp_path / "a.mp4", tilted)), spec=spec)) < 8


def test_the_face_is_found_again_after_a_cut_and_a_loss(tmp_path, signer):
    pictures = [np.roll(each, 110 * (index >= 78), axis=1) for index, each in enumerate(signer)]
    pictures[20:55] = [pictures[0] * 0] * 35
    video = Video(write_video(tmp_path / "a.mp4", pictures))
    footage, lost = Footage(video, SPEC), Span(1700, 1900)
    footage.track([Span(time, time + 80) for time in range(0, 4000, 80)])
    assert list(footage.clips([lost])) == []
    assert footage.why_skipped(lost) == "no face"
    assert difference(middle_picture(video), middle_picture(Video(EXAMPLE / "dialogue_A.mp4"))) < 6


def test_a_small_face_in_a_large_picture_is_found(tmp_path, signer):
    pictures = np.zeros((10, 720, 1280, 3), np.uint8)
    pictures[:, 100:215, 900:1054] = cv2.resize(signer[0], (154, 115), interpolation=cv2.INTER_AREA)
    rows = Footage(Video(write_video(tmp_path / "a.mp4", pictures)), SPEC).frames([0, 80, 160])
    assert (rows["state"] == FACE_SEEN).all()


def test_of_two_faces_none_is_guessed(tmp_path, signer):
    other = read_video(EXAMPLE / "dialogue_B.mp4", 4)
    path = write_video(tmp_path / "both.mp4", [np.hstack(pair) for pair in zip(other, signer, strict=True)])
    with pytest.raises(ChoiceError, match="--face left") as caught:
        Footage(Video(path), SPEC)
    left, right = (middle_picture(choice) for choice in caught.value.choices)
    alone = middle_picture(Video(EXAMPLE / "dialogue_A.mp4"))
    assert difference(right, alone) < 6 < difference(left, alone)


def test_a_face_on_the_other_side_is_not_taken_instead(tmp_path, signer):
    path = write_video(tmp_path / "a.mp4", [np.hstack([0 * each, each]) for each in signer[:10]])
    with pytest.raises(MouthGestError, match="only one clear face, on the right"):
        Footage(Video(path, face="left"), SPEC)


def test_the_offset_moves_spans_into_the_video():
    path = EXAMPLE / "dialogue_A.mp4"
    assert difference(middle_picture(Video(path, 2000), Span(1100, 1540)), middle_picture(Video(path))) == 0
    assert Footage(Video(path, 2000), SPEC).why_skipped(Span(10_500, 10_700)) == "outside the video"


def test_threads_change_nothing(tmp_path, signer):
    path = write_video(tmp_path / "slow.mp4", signer[::2], rate=1)
    spans, results = [Span(time, time + 300) for time in range(0, 50_000, 4000)], []
    for threads in (1, 3):
        cache.clear()
        footage = Footage(Video(path), SPEC)
        footage.track(spans, threads=threads)
        results.append(np.concatenate([clips.pictures() for clips in footage.clips(spans)]))
    assert np.array_equal(*results)


def test_the_cache_saves_decoding_and_survives_damage(monkeypatch):
    video = Video(EXAMPLE / "dialogue_A.mp4")
    first = middle_picture(video)
    with monkeypatch.context() as patch:
        patch.setattr(footage_module, "FaceTracker", None)
        assert np.array_equal(middle_picture(video), first)
    (entry,) = cache.frames_folder().iterdir()
    content = entry.read_bytes()
    for damaged in (content[:500], content[:9000] + bytes(30_000) + content[39_000:], b""):
        entry.write_bytes(damaged)
        assert np.array_equal(middle_picture(video), first)


def test_the_cache_keeps_to_its_limit(monkeypatch):
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "0.001")
    for number in range(30):
        cache.store(str(number), np.zeros(100_000, np.uint8))
    assert 0 < cache.size_bytes() <= 1_000_000
    assert cache.load("29") is not None


def test_a_preview_is_on_elans_timeline():
    shown = preview(Video(EXAMPLE / "dialogue_A.mp4", 1000), 2000, 2400, 64, 128)
    assert shown.has_face
    assert shown.times_ms == list(range(2000, 2401, 40))
    assert (shown.close_ups[0].shape, shown.pictures[0].shape) == ((64, 64, 3), (96, 128, 3))


def test_without_a_network_the_error_says_what_to_put_where(tmp_path, monkeypatch):
    monkeypatch.delenv(face_models.FOLDER_VARIABLE)
    monkeypatch.setenv("ELAN_MOUTHGEST_CACHE", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(MouthGestError) as caught:
        face_models.ensure_face_models()
    assert all(part in str(caught.value) for part in (face_models.MESH, face_models.DETECTOR, str(tmp_path)))


def test_a_damaged_face_model_is_not_used(tmp_path, monkeypatch):
    for name in (face_models.MESH, face_models.DETECTOR):
        (tmp_path / name).write_bytes((face_models.ensure_face_models() / name).read_bytes()[:-1])
    monkeypatch.setenv(face_models.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(MouthGestError, match="damaged"):
        face_models.ensure_face_models()


def test_a_span_of_more_than_a_minute_is_skipped():
    footage, span = Footage(Video(EXAMPLE / "dialogue_A.mp4", -30_000), SPEC), Span(0, 70_000)
    assert list(footage.clips([span])) == []
    assert footage.why_skipped(span) == "longer than a minute"
