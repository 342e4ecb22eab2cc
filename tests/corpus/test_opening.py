import codecs
import os
import shutil

import pympi
import pytest
from eaf_builder import decide, make_eaf, opened, replace_text, rows, suggest, suggestion
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from elan_mouthgest import corpus
from elan_mouthgest.corpus.xmlfile import MAX_EAF_BYTES
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.settings import Settings

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def test_each_input_is_found_once(tmp_path):
    first = make_eaf(tmp_path / "c [1]" / "a.eaf", {}, ["a_front.mp4"])
    second = make_eaf(tmp_path / "c [1]" / "sub" / "B.EAF", {})
    folder = first.parent
    for name in ("a.mp4", "a_front.mp4", "lone.mov", "._a.eaf", "a.eaf.original.bak", "a.pfsx"):
        (folder / name).touch()
    make_eaf(folder / "out" / "a.eaf", {})
    assert corpus.find_inputs([folder, first, folder / "sub" / ".." / "a.eaf"], folder / "out") == [
        first,
        second,
    ]
    assert corpus.find_inputs([tmp_path / "c*" / "*.*"]) == [first, folder / "lone.mov"]
    assert corpus.find_inputs(str(tmp_path / "gone.eaf")) == [tmp_path / "gone.eaf"]
    with pytest.raises(UsageError, match="matches"):
        corpus.find_inputs([tmp_path / "*.eaf"])


def test_a_bare_video_gets_a_document_beside_it(tmp_path):
    for name in ("clip.mp4", "clip.mov"):
        (tmp_path / name).touch()
    suggest(tmp_path / "clip.mp4", [suggestion(0, 9)])
    assert not suggest(tmp_path / "clip.mp4", [suggestion(0, 9)])
    assert pympi.Eaf(str(tmp_path / "clip.eaf")).media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./clip.mp4"
    with pytest.raises(MouthGestError, match=r"links clip\.mp4, not clip\.mov"):
        corpus.open_document(tmp_path / "clip.mov")


def test_a_pympi_document_is_accepted(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_tier("Gloss")
    eaf.add_annotation("Gloss", 10, 20, "BÄR")
    document = corpus.from_pympi(eaf, tmp_path / "new.eaf")
    (signer,) = corpus.find_signers(document, Settings())
    corpus.write_suggestions(document, signer, [suggestion(10, 20)], default_inventory(), "m", "f")
    unsaved = document.to_bytes()
    assert document.save() and document.path.read_bytes() == unsaved
    assert rows(tmp_path / "new.eaf", "gloss") == [(10, 20, "BÄR")]


def test_a_copy_has_working_links_and_is_continued(eaf, tmp_path):
    (tmp_path / "clip.mp4").touch()
    before, out = eaf.read_bytes(), tmp_path / "far" / "out"
    corpus.open_document(eaf, out).save()
    copy = out / eaf.name
    decide(copy, "kim", [corpus.Decision(0, 400, "none", "kim")])
    document, signer = opened(copy)
    assert corpus.find_views(document, signer, [signer], Settings())[0].path == tmp_path / "clip.mp4"
    assert "MouthGesture" in corpus.open_document(eaf, out).tier_names
    assert eaf.read_bytes() == before


def test_two_files_of_one_name_do_not_share_an_output(eaf, tmp_path):
    namesake, out = make_eaf(tmp_path / "other" / eaf.name, {}), tmp_path / "out"
    first, simultaneous = corpus.open_document(eaf, out), corpus.open_document(namesake, out)
    first.save()
    with pytest.raises(corpus.FileChangedError):
        simultaneous.save()
    with pytest.raises(MouthGestError, match="different output folders"):
        corpus.open_document(namesake, out)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.replace("UTF-8", "UTF-16").encode("utf-16-be"),
        lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        lambda text: f"\n {text}\n\n".encode(),
        lambda text: text.partition("\n")[2].encode(),
        lambda text: (
            text.replace("<HEADER", "<!-- checked --><HEADER").replace("HAUS", "HA<!-- u -->US").encode()
        ),
    ],
)
def test_files_as_editors_save_them(eaf, save):
    expected = rows(eaf, "Gloss")
    eaf.write_bytes(save(eaf.read_text(encoding="utf-8")))
    suggest(eaf, [suggestion(0, 400)])
    assert rows(eaf, "Gloss") == expected
    assert rows(eaf, "MouthGesture_auto") == [(0, 400, "MO04")]


def test_windows_line_ends_are_kept(eaf):
    replace_text(eaf, "\n", "\r\n")
    suggest(eaf, [suggestion(0, 400)])
    assert eaf.read_bytes().count(b"\n") == eaf.read_bytes().count(b"\r\n")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: "start,end", "not an ELAN file"),
        (lambda text: text[:700], "is damaged"),
        (lambda text: "<html/>", "not an ELAN document"),
        (lambda text: "<ANNOTATION_DOCUMENT/>", "HEADER or TIME_ORDER"),
        (lambda text: text.encode("cp1252"), "Save it as UTF-8"),
        (lambda text: text.replace("HAUS", "<b>" * 5000 + "</b>" * 5000), "256 levels"),
        (
            lambda text: text.replace("?>", f'?><!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]>').replace(
                "HAUS", "&e12;"
            ),
            "entities",
        ),
        (
            lambda text: text.replace("?>", '?><!DOCTYPE x [<!ENTITY e SYSTEM "story.eaf">]>').replace(
                "HAUS", "&e;"
            ),
            "entities",
        ),
        (lambda text: text.replace('"400"', '"soon"'), "not a number of milliseconds"),
        (lambda text: text.replace('"400"', '"1e300"'), "not a number of milliseconds"),
        (lambda text: text.replace('REF1="ts1"', 'REF1="lost"'), '"lost", which does not exist'),
        (
            lambda text: text.replace('TIER_ID="Gloss"', 'TIER_ID="Gloss" PARENT_REF="Gloss"'),
            "depends on itself",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_fault(eaf, spoil, message):
    content = spoil(eaf.read_text(encoding="utf-8"))
    eaf.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(MouthGestError, match=f"story.eaf.*{message}"):
        corpus.choose_spans(*opened(eaf), "auto")


def test_what_is_too_large_or_no_eaf_is_refused_unread(eaf):
    with pytest.raises(MouthGestError, match="neither"):
        corpus.open_document(shutil.copy(eaf, eaf.with_suffix(".bak")))
    os.truncate(eaf, MAX_EAF_BYTES + 1)
    with pytest.raises(MouthGestError, match="larger than 200 MB"):
        corpus.open_document(eaf)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.data())
def test_a_file_missing_any_part_works_or_gets_a_message(tmp_path, data):
    eaf = make_eaf(tmp_path / "a.eaf", {"Gloss": [(0, 400, "A"), (500, 900, "B")]})
    suggest(eaf, [suggestion(0, 400)])
    document = corpus.open_document(eaf)
    node = data.draw(st.sampled_from(list(document.root.iter())[1:]))
    if attribute := data.draw(st.sampled_from([None, *node.attrib])):
        del node.attrib[attribute]
    else:
        node.getparent().remove(node)
    document.root.getroottree().write(eaf)
    before = eaf.read_bytes()
    try:
        document, signer = opened(eaf)
        corpus.choose_spans(document, signer, "auto")
        corpus.write_suggestions(document, signer, [suggestion(950, 990)], default_inventory(), "m", "f")
        document.save()
    except MouthGestError:
        assert eaf.read_bytes() == before
    else:
        assert suggestion(950, 990) in corpus.read_suggestions(*opened(eaf))
