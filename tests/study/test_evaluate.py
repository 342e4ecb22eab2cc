import json

import pytest

from elan_mouthgest import corpus
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.records import Suggestion
from elan_mouthgest.settings import Settings
from elan_mouthgest.study.detection import Judged, detection


def suggestions_in(path):
    document = corpus.open_document(path)
    return {
        each.tag: corpus.read_suggestions(document, each)
        for each in corpus.find_signers(document, Settings())
    }


@pytest.mark.parametrize("mode", ["mouth", "hand", "scan"])
def test_what_suggest_writes_is_what_is_scored(run, example, add_tier, tmp_path, mode):
    options = ("--spans", mode, "--threshold", 0.3, "--jobs", 1)
    run("suggest", example, *options, "--output-dir", tmp_path / "out")
    written = suggestions_in(tmp_path / "out" / example.name)["A"]
    wrong = "MO04" if written[0].label != "MO04" else "MO08"
    add_tier("Label", "A", [(s.start_ms, s.end_ms, wrong if s is written[0] else s.label) for s in written])
    before = example.read_bytes()
    result = json.loads(run("evaluate", example, "--label-tier", "label", *options, "--json").stdout)
    figure = result["scores"]["accuracy"] if mode == "mouth" else result["detection"]["precision"]
    assert len(written) > 2 and figure["value"] == pytest.approx(1 - 1 / len(written))
    assert example.read_bytes() == before


def test_omissions_are_told_and_a_bad_file_does_not_stop_the_rest(run, example, add_tier, signs, tmp_path):
    spans = [(start, end, "MO08") for start, end, _ in signs["A"][:3]]
    add_tier("Label", "A", [*spans, (*signs["A"][4][:2], "wink"), (900_000, 900_500, "none")])
    (example.parent / "broken.eaf").write_text("not XML")
    picture = tmp_path / "matrix.png"
    result = run("evaluate", example.parent, "--label-tier", "Label", "--confusion", picture, status=1)
    assert "4 spans of 1 signer" in result.stdout and "(skipped)" in result.stdout
    assert "There are no intervals" in result.stdout
    assert '"wink", not a class of the model (1)' in result.stderr and "broken.eaf" in result.stderr
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_unlabelled_signs_can_count_as_none(run, example, add_tier, signs):
    add_tier("Label", "A", [(*signs["A"][1][:2], "MO08")])
    arguments = ("evaluate", example, "--label-tier", "Label", "--spans", "hand")
    assert "false alarms go unseen" in run(*arguments).stdout
    assert "8 spans" in run(*arguments, "--unlabelled-is-none").stdout


def test_detection_figures():
    def judged(truth, label=None, score=0.5):
        return Judged("P", truth, label and Suggestion(0, 1, ((label, score),)))

    written = [judged("a", "a", 0.9), judged("a", "a"), judged("a", "b", 0.8), judged("none", "a")]
    found = detection(
        [*written, judged("b"), judged("none"), judged("mouthing"), judged("hidden")], written, 3
    )
    assert (found.suggestions, found.precision.value, found.confident_precision.value) == (7, 0.5, 0.5)
    # Half the spans are gestures, so at one in ten each of the others counts nine times.
    assert found.precision_at_one_in_ten.value == pytest.approx(2 / (3 + 9))
    assert (found.found.value, found.found_with_any_class.value) == (0.5, 0.75)
    assert [each.value for each in found.marked.values()] == [0.5, 0, None, 0, pytest.approx(1 / 3)]


def test_both_agreement_figures_of_the_paper(run, example, add_tier):
    pairs = [("MO08", "mo08"), ("LR02", "LR10"), ("MO04", "LC06"), ("MO08", "XX99"), ("XX99", "MO08")]
    add_tier("One", "A", [(1000 * n, 1000 * n + 500, pair[0]) for n, pair in enumerate([*pairs, ["TE03"]])])
    add_tier("Two", "A", [(1000 * n + 80, 1000 * n + 600, pair[1]) for n, pair in enumerate(pairs)])
    for video in example.parent.glob("*.mp4"):
        video.unlink()
    arguments = ("evaluate", example, "--label-tier", "One", "--against", "Two")
    result = json.loads(run(*arguments, "--json").stdout)
    assert result["both_in_classes"]["value"] == pytest.approx(2 / 3)
    assert result["first_in_classes"]["value"] == 0.5
    assert (result["scores"]["accuracy"]["value"], result["only_first"], result["only_second"]) == (0.4, 1, 0)
    assert "66.7%" in run(*arguments).stdout
    assert '"Three"' in run(*arguments[:-1], "Three", status=1).stderr


def test_reviewers_are_compared_by_name_without_their_unsure_decisions(run, example):
    document = corpus.open_document(example)
    signer = corpus.find_signers(document, Settings())[0]
    for name, labels in {"Ada": ["MO08", "LC06", "none"], "Ben": ["MO08", "MO04", "none"]}.items():
        decisions = [
            corpus.Decision(n * 1000, n * 1000 + 500, x, name, unsure=n == 2) for n, x in enumerate(labels)
        ]
        corpus.write_decisions(document, signer, name, decisions, [], default_inventory())
    document.save()
    result = json.loads(run("evaluate", example, "--against", "ben", "--json").stdout)
    assert result["scores"]["accuracy"]["value"] == 0.5
    assert result["omissions"]["spans"] == {"marked as unsure": 2}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 1, "No file has reviewed decisions"),
        (["--label-tier", "Lable"], 1, "Gloss_A, Mouth_A"),
        (["--spans", "scan", "--shift", 100], 2, "no spans to shift"),
        (["--confusion", "matrix.eaf"], 2, "must end in one of"),
        (["--against", "Gloss", "--spans", "hand"], 2, "compares two people"),
    ],
)
def test_wrong_requests_are_explained(run, example, arguments, status, message):
    assert message in run("evaluate", example, *arguments, status=status).stderr
