import unicodedata

import pytest
from eaf_builder import make_eaf, opened, replace_text

from elan_mouthgest import corpus
from elan_mouthgest.errors import ChoiceError, MouthGestError
from elan_mouthgest.records import Video
from elan_mouthgest.settings import Settings

ONE, TWO = {"Gloss": []}, {"Gloss_A": [], "Gloss_B": []}


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def views(eaf, signer=0, **options):
    document, *signers = opened(eaf, **options)
    return list(corpus.find_views(document, signers[signer], signers, Settings(**options)))


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("file:///C:/Users/x/my clip.mp4", "eaf/my clip.mp4"),
        ("file://host/share/clip.mp4", "Media/clip.mp4"),
        ("file://clip.mp4", "media/clip.mp4"),
        ("file:/./sub/clip.mpg", "eaf/sub/clip.mpg"),
        ("C:\\films\\clip.mp4", "eaf/clip.mp4"),
        ("file:///gone/a%2Cb.mp4", "eaf/a,b.mp4"),
        ("file:///gone/a%2Cb.mp4", "eaf/a%2Cb.mp4"),
        ("https://example.invalid/v/clip.mp4?x=1", "eaf/clip.mp4"),
        ("file:///gone/GEBÄRDE.MP4", unicodedata.normalize("NFD", "eaf/gebärde.mp4")),
        ("file:///gone/clip.mp4", "films/2020/day 1/clip.mp4"),
    ],
)
def test_moved_media_are_found(tmp_path, url, place):
    video = touch(tmp_path / place)
    eaf = make_eaf(tmp_path / "eaf" / "a.eaf", ONE, [(url, 1500)])
    (view,) = views(eaf, media_dir=tmp_path / "films")
    assert view.path.samefile(video) and view.offset_ms == 1500


def test_the_relative_link_is_followed(tmp_path):
    video = touch(tmp_path / "films" / "x.mp4")
    eaf = make_eaf(tmp_path / "eaf" / "a.eaf", ONE, [""])
    replace_text(eaf, 'MEDIA_URL=""', 'MEDIA_URL="" RELATIVE_MEDIA_URL="..\\films\\x.mp4"')
    assert views(eaf) == [Video(video)]


@pytest.mark.parametrize(
    ("url", "message"),
    [("https://example.invalid/x.mp4", "x.mp4 was not found.*--media-dir"), ("list.m3u8", "links no video")],
)
def test_neither_a_url_nor_a_playlist_is_offered(tmp_path, url, message):
    touch(tmp_path / "list.m3u8")
    with pytest.raises(ChoiceError, match=message):
        views(make_eaf(tmp_path / "a.eaf", ONE, [url]))


def test_two_files_of_one_name_in_the_media_folder_are_not_guessed(tmp_path):
    touch(tmp_path / "m/1/clip.mp4"), touch(tmp_path / "m/2/clip.mp4")
    with pytest.raises(MouthGestError, match="several files called clip"):
        views(make_eaf(tmp_path / "a.eaf", ONE), media_dir=tmp_path / "m")


def test_tags_in_file_names_assign_videos(tmp_path):
    videos = [touch(tmp_path / name) for name in ("talk_B.mp4", "talk_A.mp4")]
    eaf = make_eaf(tmp_path / "a.eaf", TWO, [video.name for video in videos])
    assert views(eaf, 0) + views(eaf, 1) == [Video(videos[1]), Video(videos[0])]
    videos[0].unlink()
    with pytest.raises(ChoiceError, match=r"talk_B\.mp4 was not found"):
        views(eaf, 1)


@pytest.mark.parametrize("tiers", [TWO, {"Gloss_A": []}])
def test_an_unclear_video_is_asked_for_once(tmp_path, tiers):
    first, second = touch(tmp_path / "cam1.mp4"), touch(tmp_path / "cam2.mp4")
    eaf = make_eaf(tmp_path / "a.eaf", tiers, ["cam1.mp4", ("cam2.mp4", 80)])
    with pytest.raises(ChoiceError, match=r"cam1\.mp4, cam2\.mp4.*--video A=PATH") as asked:
        views(eaf)
    assert asked.value.choices == (Video(first), Video(second, 80))
    assert views(eaf, video={"a": second}) == [Video(second, 80)]
    document, signer, *_ = opened(eaf)
    corpus.remember_choice(document, signer, asked.value.choices[1])
    assert document.save()
    assert views(eaf) == [Video(second, 80)]


def test_a_shared_video_needs_different_faces(tmp_path):
    video, eaf = touch(tmp_path / "clip.mp4"), make_eaf(tmp_path / "a.eaf", TWO)
    for options in ({}, {"face": "left"}, {"video": video}):
        with pytest.raises(ChoiceError, match="--face A=left"):
            views(eaf, **options)
    assert views(eaf, 1, face={"A": "left", "B": "right"}) == [Video(video, face="right")]


def test_mistakes_in_the_video_option_are_named(tmp_path):
    eaf = make_eaf(tmp_path / "a.eaf", TWO, ["x.mp4", ("y.mp4", 40)])
    other = touch(tmp_path / "z.mp4")
    for video, message in [
        ({"C": other}, "no signer called C"),
        ({"A": tmp_path / "no.mp4"}, "does not exist"),
        ({"A": other}, "different offsets"),
    ]:
        with pytest.raises(MouthGestError, match=message):
            views(eaf, video=video)
