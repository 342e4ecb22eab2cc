import tempfile
from itertools import pairwise
from pathlib import Path

import pympi
import pytest
from eaf_builder import (
    add_dependent_tier,
    decide,
    edit_in_elan,
    make_eaf,
    opened,
    replace_text,
    rows,
    suggest,
    suggestion,
)
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from elan_mouthgest import corpus
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import GestureClass, Inventory

AUTO, SCORE = "MouthGesture_auto", "MouthGesture_score"
FIRST = [suggestion(0, 400), suggestion(400, 900), suggestion(2000, 2500)]
SECOND = [suggestion(each.start_ms, each.end_ms, "LC06", 0.6) for each in FIRST]


def test_tiers_are_readable_by_pympi(eaf):
    suggest(eaf, FIRST[:1])
    other = pympi.Eaf(str(eaf))
    assert other.get_annotation_data_for_tier(AUTO) == [(0, 400, "MO04")]
    assert other.get_ref_annotation_data_for_tier(SCORE) == [(0, 400, "0.80; none 0.20", "MO04")]


def test_the_same_run_again_writes_nothing(eaf):
    assert suggest(eaf, FIRST)
    assert not suggest(eaf, FIRST)
    assert corpus.recorded_fingerprint(*opened(eaf)) == "m1"


def test_a_new_model_replaces_untouched_suggestions_and_their_slots(eaf):
    suggest(eaf, FIRST)
    suggest(eaf, SECOND[:1], model="m2")
    assert corpus.read_suggestions(*opened(eaf)) == SECOND[:1]
    assert corpus.suggestion_model(*opened(eaf)) == "m2"
    assert eaf.read_text().count("<TIME_SLOT ") == 8


@pytest.mark.parametrize(
    ("edit", "left", "corrected"),
    [
        ({"value": "MO08"}, [(400, 900, "MO08")], (400, 900, "MO08")),
        ({"end": 700}, [(400, 700, "MO04")], (400, 700, "MO04")),
        ({"delete": True}, [], (400, 900, "none")),
    ],
)
def test_a_correction_outlives_later_runs(eaf, edit, left, corrected):
    suggest(eaf, FIRST)
    edit_in_elan(eaf, AUTO, 400, **edit)
    for model in ("m2", "m3"):
        suggest(eaf, SECOND, model=model)
        assert rows(eaf, AUTO) == [(0, 400, "LC06"), *left, (2000, 2500, "LC06")]
    (decision,) = corpus.read_corrections(*opened(eaf))
    assert (decision.start_ms, decision.end_ms, decision.label) == corrected
    assert (decision.suggested, decision.score, decision.model, decision.seen) == ("MO04", 0.8, "m1", "elan")


@pytest.mark.parametrize(
    ("parent", "constraint"),
    [(AUTO, "Symbolic_Association"), (AUTO, "Time_Subdivision"), (SCORE, "Symbolic_Association")],
)
def test_a_suggestion_with_a_child_of_the_users_stays(eaf, parent, constraint):
    suggest(eaf, FIRST)
    add_dependent_tier(eaf, "Remark", parent, constraint, {400: "look"})
    suggest(eaf, SECOND, model="m2")
    assert [row[2] for row in rows(eaf, AUTO)] == ["LC06", "MO04", "LC06"]
    assert rows(eaf, "Remark") == [(400, 900, "look")]


def test_a_remark_typed_over_the_score_stays(eaf):
    suggest(eaf, FIRST)
    edit_in_elan(eaf, SCORE, 0, value="ask Kim")
    suggest(eaf, [], model="m2")
    assert rows(eaf, SCORE) == [(0, 400, "ask Kim")]


def test_a_users_tier_with_our_name_is_left_alone(tmp_path):
    own = [(0, 50, "mine")]
    eaf = make_eaf(tmp_path / "a.eaf", {"Gloss": [], AUTO: own, "mouthgesture": own})
    suggest(eaf, FIRST)
    suggest(eaf, SECOND, model="m2")
    decide(eaf, "kim", [corpus.Decision(0, 400, "none", "kim")])
    assert rows(eaf, AUTO) == rows(eaf, "mouthgesture") == own
    assert len(rows(eaf, f"{AUTO}-2")) == 3
    assert rows(eaf, "MouthGesture-2") == [(0, 400, "none")]


@pytest.mark.parametrize(("old", "new"), [('"Anna"', '"P07"'), ('"Gloss"', '"RH"')])
def test_renaming_gives_no_second_set_of_tiers(tmp_path, old, new):
    eaf = make_eaf(tmp_path / "a.eaf", {"Gloss": []}, participants={"Gloss": "Anna"})
    suggest(eaf, FIRST)
    replace_text(eaf, f"={old}", f"={new}")
    suggest(eaf, SECOND, model="m2")
    assert opened(eaf)[0].tier_names[1:] == [f"{AUTO}_Anna", f"{SCORE}_Anna"]
    assert corpus.read_suggestions(*opened(eaf)) == SECOND


def test_deleting_the_tier_starts_afresh(eaf):
    suggest(eaf, FIRST)
    tree = etree.parse(eaf)
    for tier in tree.findall("TIER")[1:]:
        tree.getroot().remove(tier)
    tree.write(eaf)
    assert corpus.recorded_fingerprint(*opened(eaf)) is None
    assert corpus.read_corrections(*opened(eaf)) == []
    suggest(eaf, FIRST)
    assert corpus.read_suggestions(*opened(eaf)) == FIRST


def test_the_vocabulary_only_grows(eaf):
    def entries():
        return {
            node.findtext("CVE_VALUE"): node.get("CVE_ID") for node in etree.parse(eaf).iter("CV_ENTRY_ML")
        }

    suggest(eaf, FIRST)
    before = entries()
    document, signer = opened(eaf)
    other = Inventory(classes=(GestureClass(name="puff"),))
    corpus.write_suggestions(document, signer, [suggestion(0, 9, "puff")], other, "m2", "f", complete=False)
    document.save()
    assert entries().items() > before.items()
    assert etree.parse(eaf).find(".//*[@CVE_REF]").get("CVE_REF") == entries()["puff"]
    assert corpus.vocabulary(opened(eaf)[0]) == other
    assert corpus.recorded_fingerprint(*opened(eaf)) is None


@pytest.mark.parametrize(
    ("new", "message"),
    [('{"format":2', "newer elan-mouthgest"), ('{"format', "is damaged"), ("[1],{", "is damaged")],
)
def test_a_newer_or_damaged_record_is_refused(eaf, new, message):
    suggest(eaf, FIRST)
    replace_text(eaf, '{"format":1', new)
    with pytest.raises(MouthGestError, match=message):
        suggest(eaf, SECOND)


def test_an_old_format_keeps_the_record_without_properties(tmp_path):
    eaf = make_eaf(tmp_path / "old.eaf", {"Gloss": []}, participants={"Gloss": "Ann Lee"}, version="2.3")
    suggest(eaf, FIRST)
    assert "<PROPERTY" not in eaf.read_text()
    assert not suggest(eaf, FIRST)
    assert len(rows(eaf, f"{AUTO}_Ann_Lee")) == 3


runs = st.lists(
    st.tuples(st.integers(0, 3000), st.integers(1, 600), st.sampled_from(["MO04", "LC06"])), max_size=8
)


@given(runs, runs, st.data())
def test_any_two_runs_keep_a_correction_and_leave_no_overlap(first, second, data):
    with tempfile.TemporaryDirectory() as folder:
        eaf = make_eaf(Path(folder, "a.eaf"), {"Gloss": [(5, 10, "X")]})
        suggest(
            eaf,
            [suggestion(start, start + length, label) for start, length, label in [(0, 9, "MO04"), *first]],
        )
        start, end, _ = data.draw(st.sampled_from(rows(eaf, AUTO)))
        edit_in_elan(eaf, AUTO, start, value="mine")
        suggest(eaf, [suggestion(at, at + length, label) for at, length, label in second], model="m2")
        result = rows(eaf, AUTO)
        assert (start, end, "mine") in result
        assert all(one[1] <= other[0] for one, other in pairwise(result))
        assert [row[:2] for row in rows(eaf, SCORE)] == [row[:2] for row in result]
