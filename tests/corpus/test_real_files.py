"""Files that other people wrote, judged by ELAN's schemas, ELAN's own times and pympi."""

import csv
import gzip
import shutil
import warnings
from bisect import bisect_right
from collections import Counter
from copy import deepcopy
from functools import cache
from itertools import accumulate

import pympi
import pytest
from eaf_builder import opened, suggestion
from lxml import etree

from elan_mouthgest import corpus
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.settings import Settings


@cache
def schema(folder, version):
    return etree.XMLSchema(file=str(folder / f"EAFv{version}.xsd"))


def schema_errors(shared, root):
    validator = schema(shared / "eaf" / "schemas", root.get("VERSION"))
    if root.get("VERSION") < "2.8":
        # One file has this element too early in the format's history, and the validator reads no further.
        root = deepcopy(root)
        etree.strip_elements(root, "LANGUAGE")
    validator.validate(root)
    return Counter(error.message for error in validator.error_log)


def content(root):
    """Every element in order with its attributes and text. The counter of ids is meant to change."""
    for node in root.iter():
        text = node.text if len(node) == 0 and node.tag not in ("HEADER", "TIME_ORDER") else None
        yield node.tag, node.items(), None if node.get("NAME") == "lastUsedAnnotationId" else text


def loads_in_pympi(path):
    try:
        with warnings.catch_warnings(action="ignore"):
            pympi.Eaf(str(path))
    except Exception:
        return False
    return True


def assert_slots_are_merged(before, after):
    old = before.findall("TIME_ORDER/TIME_SLOT")
    old_ids = {slot.get("TIME_SLOT_ID") for slot in old}
    latest = list(accumulate((int(slot.get("TIME_VALUE", -1)) for slot in old), max))
    passed = 0
    for slot in after.findall("TIME_ORDER/TIME_SLOT"):
        if slot.get("TIME_SLOT_ID") in old_ids:
            passed += 1
        else:
            assert passed == bisect_right(latest, int(slot.get("TIME_VALUE")))


def test_adding_tiers_harms_no_file(shared, tmp_path):
    originals = sorted((shared / "eaf").rglob("*.eaf"))
    assert len(originals) > 100
    for number, original in enumerate(originals):
        path = shutil.copyfile(original, tmp_path / f"{number}.eaf")
        document, *signers = opened(path)
        for signer in signers:
            spans = [(span.start_ms, span.end_ms) for span in corpus.glosses(document, signer)[::20]]
            spans = spans or [(0, 150), (1200, 1500), (30_000, 30_400)]
            suggestions = [suggestion(*span, "LR02/LR10") for span in spans]
            corpus.write_suggestions(document, signer, suggestions, default_inventory(), "model", "print")
            decision = corpus.Decision(*spans[0], "LR02", "Änne Müller", comment="<sic> & so")
            corpus.write_decisions(document, signer, decision.annotator, [decision], [], default_inventory())
        assert document.save()

        before, after = etree.parse(original).getroot(), etree.parse(path).getroot()
        remaining = content(after)
        assert all(item in remaining for item in content(before)), original
        assert not schema_errors(shared, after) - schema_errors(shared, before), original
        assert_slots_are_merged(before, after)
        assert loads_in_pympi(path) or not loads_in_pympi(original), original
        reread, *same_signers = opened(path)
        assert same_signers == signers, original
        assert corpus.read_suggestions(reread, signers[-1]) == suggestions, original
        assert corpus.read_decisions(reread, signers[-1]) == [decision], original


def test_times_are_elans(shared):
    total = 0
    wrong = Counter()
    for path in (shared / "eaf" / "real").rglob("*.eaf"):
        document = corpus.open_document(path)
        ours = {
            (tier, each.id, str(each.start_ms), str(each.end_ms))
            for tier in document.tier_names
            for each in document.annotations(tier)
        }
        with gzip.open(path.with_suffix(".times.tsv.gz"), "rt", encoding="utf-8") as file:
            elans = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
        total += len(elans)
        wrong.update(path.name for row in elans if tuple(row) not in ours)
    assert total > 160_000
    assert not wrong


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "1413485.eaf",
            [
                (
                    tag,
                    who,
                    (f"Lexem_Gebärde_r_{tag}", f"Lexem_Gebärde_l_{tag}"),
                    (f"Mundbild_Mundgestik_{tag}",),
                    [end],
                )
                for tag, who, end in [("A", "ber-36", "_1a1.mp4"), ("B", "ber-42", "_1b1.mp4")]
            ],
        ),
        (
            "1418836-15524810-15550340.eaf",
            [
                (
                    "A",
                    "ber-38",
                    ("Lexem_Gebärde_r_A", "Lexem_Gebärde_l_A"),
                    ("Mundbild_Mundgestik_A",),
                    ["_1a1.mp4"],
                )
            ],
        ),
        *(
            (
                name,
                [
                    (tag, who, (f"Glosa_DH {tag}", f"Glosa_NonDH {tag}"), (f"Munrörelse {tag}",), [end])
                    for tag, who, end in signers
                ],
            )
            for name, signers in {
                "SSLC02_409_UD.eaf": [("S1", "S041", "S041_b.mpg"), ("S2", "S042", "S042_b.mpg")],
                "SSLC02_332_UD.eaf": [("S1", "S033", "S033_S034_p.mpg"), ("S2", "S034", "332_S034_b.mpg")],
            }.items()
        ),
        (
            "t.eaf",
            [
                ("S1", "S034", ("GlosR S1", "GlosL S1"), (), ["S034_b.mpg"]),
                ("S2", "S033", ("GlosR S2", "GlosL S2"), (), ["S033_b.mpg"]),
            ],
        ),
        (
            "MBCB1c2a.eaf",
            [("", "", ("RH-IDgloss", "LH-IDgloss"), ("MouthGestF", "Mouthing"), ["MBCB1C2a.mov"])],
        ),
        (
            "ncslgr_sample.eaf",
            [
                (
                    *("", "", ("main gloss", "non-dominant hand gloss"), ("mouth", "cheeks", "mouthing")),
                    ["small_0.mov", "small_2.mov", "small_3_0.mov"],
                )
            ],
        ),
    ],
)
def test_signers_tiers_and_videos_of_known_corpora(shared, tmp_path, name, expected):
    document, *signers = opened(shutil.copyfile(next((shared / "eaf").rglob(name)), tmp_path / name))
    for link in document.videos:
        (tmp_path / link.name).touch()
    assert [(s.tag, s.participant, s.gloss_tiers, s.mouth_tiers) for s in signers] == [
        e[:4] for e in expected
    ]
    for signer, (*_, endings) in zip(signers, expected, strict=True):
        views = corpus.find_views(document, signer, signers, Settings())
        assert all(view.path.name.endswith(end) for view, end in zip(views, endings, strict=True))


def test_the_dgs_mouth_tier_is_complete_and_the_swedish_one_is_not(shared):
    document, _, signer = opened(next((shared / "eaf").rglob("1414123.eaf")))
    marks = [each for each in document.annotations("Mundbild_Mundgestik_B") if "[MG]" in each.value]
    assert [span.start_ms for span in corpus.choose_spans(document, signer, "auto")] == [
        m.start_ms for m in marks
    ]
    document, _, signer = opened(next((shared / "eaf").rglob("SSLC01_085_UD.eaf")))
    assert len(corpus.choose_spans(document, signer, "auto")) > 700
