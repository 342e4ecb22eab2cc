import tempfile
from dataclasses import replace
from pathlib import Path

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
)
from hypothesis import given
from hypothesis import strategies as st

from elan_mouthgest import corpus
from elan_mouthgest.corpus import Decision
from elan_mouthgest.settings import Settings

ONE = Decision(0, 400, "MO04", "Kim", "MO08", 0.61, "default", "grid")
TWO = Decision(400, 900, "LR02", "Kim")


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"])), st.booleans())
def test_a_decision_reads_back_with_any_comment(comment, unsure):
    decision = replace(ONE, comment=f"; unsure; model=x{comment}\r\n", unsure=unsure)
    with tempfile.TemporaryDirectory() as folder:
        eaf = make_eaf(Path(folder, "a.eaf"), {"Gloss": []})
        decide(eaf, "Kim", [decision])
        assert corpus.read_decisions(*opened(eaf)) == [decision]


def test_each_annotator_has_a_tier_that_suggesting_leaves_alone(eaf):
    decide(eaf, "Kim", [ONE])
    decide(eaf, "Jo Ng", [replace(ONE, label="none", annotator="Jo Ng")])
    decide(eaf, " KIM", [TWO])
    suggest(eaf, [])
    document, signer = opened(eaf)
    assert corpus.annotators(document, signer) == ["Kim", "Jo Ng"]
    assert corpus.read_decisions(document, signer) == [ONE, TWO]
    assert corpus.read_decisions(document, signer, "nobody") == []
    assert rows(eaf, "MouthGesture_Jo_Ng") == [(0, 400, "none")]
    assert document.tier("MouthGesture").get("ANNOTATOR") == "Kim"


def test_undoing_removes_the_decision_and_its_note(eaf):
    decide(eaf, "Kim", [ONE, TWO])
    decide(eaf, "Kim", [], [ONE])
    assert rows(eaf, "MouthGesture_note") == [(400, 900, "seen=single")]


def test_a_clash_with_an_edit_in_elan_keeps_both(eaf):
    decide(eaf, "Kim", [ONE])
    edit_in_elan(eaf, "MouthGesture", 0, value="LC06")
    ours = replace(ONE, label="TE03")
    for _ in range(2):
        assert decide(eaf, "Kim", [ours, TWO], [ONE]) == [ours]
    kept, added = corpus.read_decisions(*opened(eaf))
    assert (kept.label, kept.comment, added) == ("LC06", "[also decided: TE03, 0-400 ms]", TWO)


def test_changing_a_decision_keeps_the_users_child_annotation(eaf):
    decide(eaf, "Kim", [ONE])
    add_dependent_tier(eaf, "Function", "MouthGesture", values={0: "adverbial"})
    decide(eaf, "Kim", [replace(ONE, label="LC06")], [ONE])
    assert rows(eaf, "MouthGesture") == [(0, 400, "LC06")]
    assert rows(eaf, "Function") == [(0, 400, "adverbial")]


def to_project(eaf, decisions, tier="Mouth", **codes):
    document, signer = opened(eaf)
    problems = corpus.write_project_tier(
        document, signer, decisions, Settings(project_tier=tier, project_codes=codes)
    )
    document.save()
    return problems


def test_the_project_tier_is_filled_only_where_it_is_empty(tmp_path):
    before = [(0, 400, ""), (400, 900, "haus")]
    eaf = make_eaf(tmp_path / "a.eaf", {"Gloss_A": [], "Mouth_A": before})
    later = [Decision(1000, 1200, "LR02", "Kim"), Decision(1300, 1400, "none", "Kim")]
    later.append(Decision(1500, 1600, "MO04", "Kim", unsure=True))
    for _ in range(2):
        (problem,) = to_project(eaf, [ONE, TWO, *later], **{"mo04": "teeth", "LR02/LR10": "purse"})
        assert "0.40 s" in problem and "not empty" in problem
        assert rows(eaf, "Mouth_A") == [(0, 400, "teeth"), (400, 900, "haus"), (1000, 1200, "purse")]
    to_project(eaf, [])
    assert rows(eaf, "Mouth_A") == before


def test_a_code_that_a_person_changed_is_not_taken_back(tmp_path):
    eaf = make_eaf(tmp_path / "a.eaf", {"Mouth": []})
    to_project(eaf, [ONE])
    edit_in_elan(eaf, "Mouth", 0, value="mine")
    to_project(eaf, [])
    assert rows(eaf, "Mouth") == [(0, 400, "mine")]


@pytest.mark.parametrize(
    "kind", ["Symbolic_Association", "Symbolic_Subdivision", "Time_Subdivision", "Included_In"]
)
def test_a_dependent_project_tier_is_filled_within_its_type(eaf, kind):
    add_dependent_tier(eaf, "Mouth", "Gloss", kind)
    (problem,) = to_project(eaf, [ONE, Decision(1200, 1500, "MO04", "Kim")])
    assert "parent tier" in problem
    assert rows(eaf, "Mouth") == [(0, 400, "MO04")]
    to_project(eaf, [])
    assert rows(eaf, "Mouth") == [] and len(rows(eaf, "Gloss")) == 3


def test_the_project_tiers_vocabulary_is_respected(tmp_path):
    eaf = make_eaf(tmp_path / "a.eaf", {"Mouth": []})
    entry = '<CV_ENTRY_ML CVE_ID="e1"><CVE_VALUE LANG_REF="und">Teeth</CVE_VALUE></CV_ENTRY_ML>'
    vocabulary = f'<CONTROLLED_VOCABULARY CV_ID="v">{entry}</CONTROLLED_VOCABULARY>'
    replace_text(eaf, 'TIME_ALIGNABLE="true"/>', f'CONTROLLED_VOCABULARY_REF="v"/>{vocabulary}')
    (problem,) = to_project(eaf, [ONE, TWO], MO04="teeth")
    assert "LR02" in problem and "vocabulary" in problem
    (written,) = opened(eaf)[0].annotations("Mouth")
    assert (written.value, written.node.get("CVE_REF")) == ("Teeth", "e1")
    assert 'no tier "Lips"' in to_project(eaf, [ONE], "Lips")[0]
