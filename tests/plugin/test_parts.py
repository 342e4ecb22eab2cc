import subprocess
import sys

import pytest
from click.testing import CliRunner
from eaf_builder import edit_in_elan, make_eaf, opened, rows, suggest, suggestion
from lxml import etree

from elan_mouthgest import corpus
from elan_mouthgest.cli import program
from elan_mouthgest.corpus.exchange import curves_xml, read_parameters, spans_from_tiers, tiers_xml
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.recognizer.install import find_extension_folders, install_plugin
from elan_mouthgest.recognizer.offset import Offset, find_offset
from elan_mouthgest.records import Span

SAID = [suggestion(0, 400), suggestion(1000, 1400, "LC06"), suggestion(2000, 2400)]


def test_elan_is_found_as_each_installer_lays_it_out(tmp_path):
    layouts = [
        "ELAN_6.9/app/extensions",
        "ELAN_7.0.app/Contents/app/extensions",
        "elan-7.0/lib/app/extensions",
        "ELAN_6-4/ELAN_6.4.app/Contents/app/extensions",
    ]
    for layout in [*layouts, "Elantech/drivers"]:
        (tmp_path / layout).mkdir(parents=True)
    assert set(find_extension_folders([tmp_path, tmp_path / "absent"])) == {
        tmp_path / each for each in layouts
    }
    with pytest.raises(MouthGestError, match="install-plugin FOLDER"):
        find_extension_folders([tmp_path / "Elantech"])


def test_install_and_uninstall_by_command(tmp_path):
    (extensions := tmp_path / "app" / "extensions").mkdir(parents=True)
    for _ in range(2):
        assert CliRunner().invoke(program, ["install-plugin", str(tmp_path)]).exit_code == 0
    assert (extensions / "elan-mouthgest" / "mouthgest.cmdi").is_file()
    assert "Removed" in CliRunner().invoke(program, ["install-plugin", str(extensions), "--uninstall"]).output
    assert not list(extensions.iterdir())
    (extensions / "elan-mouthgest").write_text("in the way")
    refused = CliRunner().invoke(program, ["install-plugin", str(extensions)])
    assert refused.exit_code == 1 and "cannot be changed" in refused.output


@pytest.mark.skipif(sys.platform == "win32", reason="runs the shell script")
def test_the_interpreters_path_may_hold_anything(tmp_path, monkeypatch):
    python = tmp_path / "Jörg's $HOME `x` 100%"
    python.write_text('#!/bin/sh\necho "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    folder = install_plugin(tmp_path)
    assert b"-m elan_mouthgest.recognizer" in subprocess.check_output(["/bin/sh", "run.sh"], cwd=folder)
    assert '100%%"' in (folder / "run.bat").read_text(encoding="utf-8")


def test_parameters_in_the_platforms_charset(monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    text = '<?xml version="1.0" encoding="UTF-8"?>'
    text += '<PARAM><param name="a">ä &amp;</param><param name="b"/></PARAM>'
    assert read_parameters(text.encode("cp1252")) == read_parameters(text.encode()) == {"a": "ä &"}


def test_input_tiers_are_recognised_in_the_saved_document(elan, tmp_path):
    tiers = {
        "Glosa_DH S1": [(1001, 2001, "A<B & C"), (3000, 3300, "D")],
        "Munrörelse S1": [(1001, 2001, "E-type"), (3000, 3300, "M-type")],
        "Glosa_DH S2": [(5, 90, "X")],
    }
    saved = corpus.open_document(make_eaf(tmp_path / "a.eaf", tiers))
    tiers["Glosa_DH S1"].append((4000, 4100, "UNSAVED"))
    right, mouth, other = (elan.tier_file(*tier) for tier in tiers.items())
    expected = [Span(1001, 2001, "mouth", "A<B & C"), Span(4000, 4100, "hand", "UNSAVED")]
    assert spans_from_tiers([right], mouth, saved) == (expected, "S1")
    assert spans_from_tiers([right], mouth) == (expected[1:], "")
    with pytest.raises(MouthGestError, match="different signers"):
        spans_from_tiers([right, other], None, saved)


def test_where_the_offset_comes_from(tmp_path):
    (video := tmp_path / "c" / "media" / "clip.mp4").parent.mkdir(parents=True)
    video.touch()
    assert find_offset(video, None, "", []).ms == 0
    assert find_offset(video, None, "70", []) == Offset(70, "from the offset parameter.")
    first = make_eaf(tmp_path / "c" / "eaf" / "a.eaf", {}, [("file:///C:/clip.mp4", 500), ("other.mp4", 9)])
    make_eaf(tmp_path / "c" / "namesake" / "n.eaf", {}, [("clip.mp4", 33)]).with_name("clip.mp4").touch()
    first.with_name("broken.eaf").write_text("<")
    assert find_offset(video, None, "70", []).ms == 500
    make_eaf(first.with_name("b.eaf"), {}, [("clip.mp4", 800)])
    with pytest.raises(MouthGestError, match=r"500 ms in a\.eaf, 800 ms in b\.eaf"):
        find_offset(video, None, "", [])
    assert find_offset(video, None, "70", []).ms == 70
    assert find_offset(video, first, "", []).ms == 500


def test_short_curves_are_padded_for_elan():
    assert len(etree.fromstring(curves_xml([40], {"a": [0.5]}))) == 10


def with_plugin_tiers(path, tag, others):
    tier = etree.fromstring(tiers_xml(SAID, tag)).find("TIER")
    made = {
        name: [(int(span.get("start")), int(span.get("end")), span[column].text) for span in tier]
        for column, name in enumerate(tier.get("columns").split())
    }
    return make_eaf(path, {name: [] for name in others} | made)


def adopt(eaf):
    document, *signers = opened(eaf)
    count = corpus.adopt_plugin_tiers(document, signers, default_inventory())
    assert document.save() == bool(count)
    return count


@pytest.mark.parametrize(("tag", "others"), [("b", ["Gloss_A", "Gloss_B"]), ("", ["Gloss"]), ("B", [])])
def test_plugin_tiers_are_adopted_once(tmp_path, tag, others):
    eaf = with_plugin_tiers(tmp_path / "a.eaf", tag, others)
    assert (adopt(eaf), adopt(eaf)) == (1, 0)
    document, *signers = opened(eaf)
    assert corpus.read_suggestions(document, signers[-1]) == SAID


def test_corrections_on_the_plugins_tier_become_decisions(tmp_path):
    eaf, tier = with_plugin_tiers(tmp_path / "a.eaf", "", ["Gloss"]), "MouthGesture_plugin"
    suggest(eaf, [suggestion(5000, 5400)])
    edit_in_elan(eaf, tier, 0, value="MO08")
    adopt(eaf)
    edit_in_elan(eaf, tier, 1000, delete=True)
    adopt(eaf)
    corrections = corpus.read_corrections(*opened(eaf))
    assert [(each.suggested, each.label) for each in corrections] == [("MO04", "MO08"), ("LC06", "none")]
    assert corpus.read_suggestions(*opened(eaf)) == [SAID[2], suggestion(5000, 5400)]
    assert len(rows(eaf, tier)) == 2


def test_a_plugin_tier_of_an_unknown_signer_is_not_guessed(tmp_path):
    eaf = with_plugin_tiers(tmp_path / "a.eaf", "", ["Gloss_A", "Gloss_B"])
    assert adopt(eaf) == 0
    document, *signers = opened(eaf)
    assert "set its participant to one of: A, B" in corpus.unassigned_plugin_tiers(document, signers)[0]
