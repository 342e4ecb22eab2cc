import codecs
from pathlib import Path

import pytest

from elan_mouthgest.errors import UsageError
from elan_mouthgest.inventory import default_inventory, read_inventory
from elan_mouthgest.settings import load_settings

TEXT = "spans: hand\ngloss_tier: [Gebärde, '01']\nface: {A: left}\nmedia_dir: videos\nthreshold: 0.4\n"
AS_SAVED = {
    "marked": codecs.BOM_UTF8 + TEXT.encode(),
    "crlf": TEXT.replace("\n", "\r\n\r\n").encode(),
    "utf-16": TEXT.encode("utf-16"),
    "typed": TEXT.replace("spans: hand", "Spans :  HAND ").replace("_", "-").replace("'", "").encode(),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, form):
    (tmp_path / "a.yaml").write_bytes(AS_SAVED[form])
    settings = load_settings(tmp_path / "a.yaml", threshold=0.6, video={})
    assert (settings.spans, settings.gloss_tier, settings.face) == ("hand", ("Gebärde", "01"), {"A": "left"})
    assert (settings.media_dir, settings.threshold) == ((tmp_path / "videos",), 0.6)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"treshold: 0.4", 'unknown key "treshold"'),
        (b"threshold: 0,4", '"0,4"'),
        (b"jobs: 1\njobs: 2", '"jobs" is given twice'),
        (b"jobs: 1\nJobs: 2", "twice"),
        (b"gloss_tier: Geb\xe4rde", "UTF-8"),
        (b"a: &a [x]\nb: [*a, *a]", "alias"),
        (b"a: " + b"[" * 5000, "nested"),
        (b"just words", "key: value"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, content, named):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(UsageError, match=named):
        load_settings(tmp_path / "a.yaml")


def test_the_documented_example_is_valid(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "suggest.md").read_text("utf-8")
    (tmp_path / "a.yaml").write_text(page.split("```yaml")[1].split("```")[0], "utf-8")
    assert load_settings(tmp_path / "a.yaml").gloss_tier


def test_values_find_their_class_whatever_their_spelling():
    found = map(default_inventory().label_of, ["lr 02", " LR02/lr10", "Mouthing", "LR99"])
    assert list(found) == ["LR02/LR10", "LR02/LR10", "mouthing", None]


def test_a_code_cannot_belong_to_two_classes(tmp_path):
    (tmp_path / "a.yaml").write_text("classes:\n- name: A/B\n- name: b")
    with pytest.raises(UsageError, match='"b" belongs to both'):
        read_inventory(tmp_path / "a.yaml")
