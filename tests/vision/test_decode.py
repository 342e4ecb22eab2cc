import wave
from fractions import Fraction

import numpy as np
import pytest
from footage_maker import number_in, numbered, write_video
from hypothesis import given
from hypothesis import strategies as st

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.vision import decode
from elan_mouthgest.vision.decode import probe, read_frames

COUNT = 400
UNEVEN = np.concatenate(
    [[0], np.random.default_rng(0).choice([17, 33, 40, 120], COUNT - 1).cumsum()]
).tolist()
B_FRAMES = {"bf": "2", "g": "15", "b": "2M", "sc_threshold": "1000000000"}
FORMS = {
    "plain.mp4": {"options": {"g": "40"}},
    "one-key-frame.mp4": {"rate": 50, "options": {"g": "999", "sc_threshold": "0"}},
    "open-groups.mp4": {"options": {"x264-params": "open-gop=1:keyint=24:bframes=5:b-adapt=0:scenecut=0"}},
    "ntsc.mov": {"rate": Fraction(30000, 1001), "options": {"g": "30"}},
    "late-start.mp4": {"start_ms": 2000, "options": {"g": "30"}},
    "uneven.mp4": {"times_ms": UNEVEN, "options": {"g": "30"}},
    "uneven.webm": {"times_ms": UNEVEN, "codec": "libvpx", "options": {"g": "30", "deadline": "realtime"}},
    "mpeg1.mpg": {"codec": "mpeg1video", "options": B_FRAMES},
    "mpeg2.mpg": {"codec": "mpeg2video", "rate": 50, "options": B_FRAMES},
    "full-range.avi": {"codec": "mjpeg", "format": "yuvj422p"},
}


@pytest.fixture(scope="module", params=FORMS)
def counted(request, tmp_path_factory):
    """A video of numbered frames, and the time at which each begins."""
    form = FORMS[request.param]
    path = write_video(tmp_path_factory.mktemp("video") / request.param, numbered(COUNT), **form)
    return path, np.array(form.get("times_ms") or np.arange(COUNT) * 1000 / float(form.get("rate", 25)))


@given(shares=st.lists(st.floats(0, 1), min_size=1, max_size=25))
def test_any_time_gives_the_frame_then_on_screen(counted, shares):
    path, starts = counted
    times = sorted({int(share * starts[-1]) for share in shares})
    seen = {time: number_in(frame.picture()) for time, frame in read_frames(path, times)}
    assert seen == {time: np.searchsorted(starts, time + 0.5, "right") - 1 for time in times}


def test_every_frame_is_reached_and_none_beyond_the_end(counted):
    path, starts = counted
    times = [*np.ceil(starts).astype(int), int(starts[-1]) + 500]
    assert [number_in(frame.picture()) for _, frame in read_frames(path, times)] == list(range(COUNT))
    assert starts[-1] < probe(path).duration_ms <= starts[-1] + 125


def test_slack_moves_a_time_by_one_short_frame_at_most(counted):
    path, starts = counted
    times = range(0, int(starts[-1]), 80)
    exact = np.searchsorted(starts, np.array(times) + 0.5, "right") - 1
    seen = [number_in(frame.picture()) for _, frame in read_frames(path, times, slack_ms=20)]
    assert np.abs(seen - exact).max() <= (np.diff(starts).min() <= 20)


def test_frames_that_no_wanted_time_depends_on_are_not_decoded(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", numbered(COUNT), options={"g": "20"})
    steps, original = [], decode._decode
    monkeypatch.setattr(decode, "_decode", lambda *step: steps.append(step) or original(*step))
    assert len(list(read_frames(path, [300, 15_000]))) == 2
    assert len(steps) < 60


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_pictures_are_upright_with_square_pixels(tmp_path, rotation):
    stored = np.zeros((64, 96, 3), np.uint8)
    stored[:32, :24] = (250, 10, 10)
    path = write_video(tmp_path / "a.mp4", [stored] * 3, aspect=Fraction(2), rotation=rotation)
    shown = np.rot90(np.repeat(stored, 2, axis=1), rotation // 90)
    picture = next(read_frames(path, [0]))[1].picture()
    assert picture.shape == shown.shape
    assert np.abs(picture.astype(int) - shown).mean() < 4


def test_interlaced_fields_are_blended(tmp_path):
    combed = np.zeros((64, 64, 3), np.uint8)
    combed[::2] = 200
    options = {"flags": "+ildct+ilme", "b": "5M"}
    path = write_video(tmp_path / "a.mpg", [combed] * 5, codec="mpeg2video", options=options)
    assert next(read_frames(path, [40]))[1].picture()[8:-8].std() < 10


def test_a_playlist_is_never_followed(tmp_path):
    write_video(tmp_path / "real.mp4", numbered(5))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    with pytest.raises(MouthGestError, match="not a video"):
        probe(tmp_path / "list.mp4")


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.mp4"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with pytest.raises(MouthGestError, match=r"a\.mp4"):
        probe(tmp_path / "a.mp4")


def test_oversized_pictures_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decode, "MAX_PIXELS", 100)
    with pytest.raises(MouthGestError, match="160×64 pixels; the limit"):
        probe(write_video(tmp_path / "a.mp4", numbered(2)))
