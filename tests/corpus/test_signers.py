import unicodedata
from itertools import pairwise

import pytest
from eaf_builder import add_dependent_tier, make_eaf, opened, suggestion
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from elan_mouthgest import corpus
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import default_inventory


def signers_of(tmp_path, names, participants=None, **options):
    eaf = make_eaf(tmp_path / "a.eaf", {name: [] for name in names}, participants=participants)
    return {signer.tag: [*signer.gloss_tiers, *signer.mouth_tiers] for signer in opened(eaf, **options)[1:]}


@pytest.mark.parametrize(
    "expected",
    [
        {"": ["RH", "LH", "Mouth"]},
        {"": ["Gloss R", "Gloss L"]},
        {"": ["ПР-глосс", "ЛР-глосс"]},
        {"i1": ["GlosRH i1", "GlosLH i1"], "i2": ["GlosRH i2"]},
        {"1": ["1SinaisD", "1SinaisE"], "2": ["2SinaisD"]},
        {"S1": ["GlossR S1", "GlossL S1", "Mouth S1"]},
        {"A": [" gloss_A ", "MOUTH a"], "B": ["Gloss (B)"]},
        {"anna": ["gloss@anna"], "ben": ["gloss@ben"]},
        {"A": [unicodedata.normalize("NFD", "lexem_gebärde_r_A")]},
    ],
)
def test_tiers_are_grouped_by_signer(tmp_path, expected):
    names = [name for tiers in expected.values() for name in tiers]
    assert signers_of(tmp_path, [*names[::-1], "Translation", "RH-GramCls", "Gloss_de"]) == expected


def test_participants_tell_untagged_signers_apart(tmp_path):
    who = {"Gloss Anna": "Anna", "Mouth": "anna", "Gloss": "Ben"}
    assert signers_of(tmp_path, who, who) == {"Anna": ["Gloss Anna", "Mouth"], "Ben": ["Gloss"]}


def test_options_name_a_tier_or_every_signers_tier(tmp_path):
    names = ["Tecken_A", "Tecken_B", "Mouth_A", "Hand1", "Hand2"]
    assert signers_of(tmp_path, names, gloss_tier="tecken") == {
        "A": ["Tecken_A", "Mouth_A"],
        "B": ["Tecken_B"],
    }
    assert signers_of(tmp_path, names, gloss_tier="Tecken_B") == {"B": ["Tecken_B"]}
    assert signers_of(tmp_path, names[3:], gloss_tier=names[3:]) == {"": ["Hand1", "Hand2"]}
    with pytest.raises(MouthGestError, match=r'no tier "Gloss". Its tiers are: Tecken_A, .*--gloss-tier'):
        signers_of(tmp_path, names, gloss_tier="Gloss")
    with pytest.raises(MouthGestError, match="no gloss tier"):
        signers_of(tmp_path, names, spans="hand")


def test_a_signer_found_by_options_is_remembered(tmp_path):
    eaf = make_eaf(tmp_path / "a.eaf", {"Tecken_A": [(0, 9, "X")], "Mouth_A": [], "Tecken_B": []})
    document, *signers = opened(eaf, gloss_tier="Tecken")
    for signer in signers:
        corpus.write_suggestions(document, signer, [suggestion(0, 9)], default_inventory(), "m", "f")
    document.save()
    assert list(opened(eaf)[1:]) == signers


def test_a_convention_of_the_users_own(tmp_path):
    own = tmp_path / "own.yaml"
    own.write_text(
        "conventions:\n- name: mine\n  gloss_tiers: [Tegn]\n  mouth_tiers: [Munn]\n"
        "  gesture_marks: [oral]\n  mouth_complete: yes\n"
    )
    eaf = make_eaf(
        tmp_path / "a.eaf", {"Tegn A": [(500, 900, "X")], "Munn A": [(0, 90, "Oral"), (90, 200, "hus")]}
    )
    assert spans(eaf, "auto", conventions=own) == [(0, 90, "mouth", "")]


def test_label_tiers_are_found_per_signer(tmp_path):
    names = ["Gloss_A", "Gloss_B", "Ref_A", "ref B", "Loose", "Bens"]
    eaf = make_eaf(
        tmp_path / "a.eaf", {name: [] for name in names}, participants={"Gloss_B": "Ben", "Bens": "Ben"}
    )
    document, *signers = opened(eaf)
    for name, expected in {
        "Ref": ["Ref_A", "ref B"],
        "Ref_A": ["Ref_A", None],
        "Bens": [None, "Bens"],
    }.items():
        assert [corpus.label_tier(document, signer, name) for signer in signers] == expected
    with pytest.raises(MouthGestError, match="which signer"):
        corpus.label_tier(document, signers[0], "Loose")


def spans(eaf, mode, **options):
    chosen = corpus.choose_spans(*opened(eaf, **options), mode)
    return chosen and [(span.start_ms, span.end_ms, span.kind, span.gloss) for span in chosen]


def test_the_span_modes(tmp_path):
    tiers = {
        "RH": [(0, 300, "ONE"), (300, 600, "TWO"), (600, 900, "SAID"), (1000, 1300, "BOTH")],
        "LH": [(1020, 1330, "BOTH"), (2000, 2200, "LEFT")],
        "Mouth": [(0, 600, "sohn [ mg ] "), (600, 900, "sagen"), (3000, 3100, " ")],
    }
    eaf = make_eaf(tmp_path / "a.eaf", tiers)
    marks = [(0, 600, "mouth", "ONE TWO"), (3000, 3100, "mouth", "")]
    assert spans(eaf, "mouth") == marks
    assert [span[3] for span in spans(eaf, "hand")] == ["ONE", "TWO", "SAID", "BOTH", "LEFT"]
    assert spans(eaf, "auto") == [
        marks[0],
        (1000, 1300, "hand", "BOTH"),
        (2000, 2200, "hand", "LEFT"),
        marks[1],
    ]
    assert spans(eaf, "scan") is None
    assert spans(make_eaf(tmp_path / "b.eaf", {"Notes": [(0, 5, "x")]}), "auto") is None


def test_a_held_hand_hides_no_sign_of_the_other(tmp_path):
    tiers = {
        "RH": [(0, 900, "BUOY"), (1000, 1100, "X"), (1200, 1300, "Y")],
        "LH": [(0, 400, "A"), (450, 900, "B")],
    }
    assert [span[3] for span in spans(make_eaf(tmp_path / "a.eaf", tiers), "hand")] == ["A", "B", "X", "Y"]


def test_separate_tiers_for_gestures_and_mouthings(tmp_path):
    tiers = {
        "RH-IDgloss": [(0, 9, "A"), (10, 19, "B")],
        "MouthGestF": [(0, 9, "puff")],
        "Mouthing": [(10, 19, "")],
    }
    assert spans(make_eaf(tmp_path / "a.eaf", tiers), "auto") == [(0, 9, "mouth", "A")]


def test_a_dependent_tier_can_be_the_source(eaf):
    add_dependent_tier(eaf, "English", "Gloss", values={400: "BIG"})
    assert spans(eaf, "hand", gloss_tier="english") == [(400, 900, "hand", "BIG")]


tier_rows = st.lists(
    st.builds(
        lambda start, length, value: (start, start + length, value),
        st.integers(-50, 900),
        st.integers(-5, 300),
        st.sampled_from(["[MG]", "word"]),
    ),
    max_size=8,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(tier_rows, tier_rows, tier_rows)
def test_spans_never_overlap_whatever_the_tiers_hold(tmp_path, right, left, mouth):
    found = spans(make_eaf(tmp_path / "a.eaf", {"RH": right, "LH": left, "Mouth": mouth}), "auto") or []
    assert all(0 <= start < end for start, end, *_ in found)
    assert all(one[1] <= other[0] for one, other in pairwise(found))
