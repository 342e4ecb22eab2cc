import pytest
from eaf_builder import decide, edit_in_elan, make_eaf, suggest, suggestion

from elan_mouthgest.corpus import Decision

GLOSSES = ["=1+1", "-X", "ДОМ", 'GRÜN, "so"', "<script>alert(1)</script>", "'@home"]


@pytest.fixture
def reviewed(tmp_path):
    """Six suggestions: two accepted, one rejected, one corrected in ELAN, two waiting; one blind opinion."""
    signs = [(1000 * n, 1000 * n + 100 * (n + 1), gloss) for n, gloss in enumerate(GLOSSES)]
    eaf = make_eaf(tmp_path / "talk.eaf", {"Gloss_A": signs, "Gloss_B": []}, participants={"Gloss_A": "Änne"})
    suggest(eaf, [suggestion(start, end, "LR02/LR10") for start, end, _ in signs])
    decisions = [
        Decision(*sign[:2], label, "Kim", "LR02/LR10", 0.8, "m1", comment="+ two\nlines")
        for sign, label in zip(signs, ["LR02/LR10", "LR02", "none"], strict=False)
    ]
    decide(eaf, "Kim", decisions)
    decide(eaf, "Jo", [Decision(0, 100, "MO08", "Jo", seen="blind")])
    edit_in_elan(eaf, "MouthGesture_auto_A", 3000, value="LC06")
    return eaf
