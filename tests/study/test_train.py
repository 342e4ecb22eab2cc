import json

import pytest

from elan_mouthgest import corpus, study
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.learning.card import read_card
from elan_mouthgest.learning.recipe import Recipe
from elan_mouthgest.settings import Settings


@pytest.fixture
def model(tmp_path):
    return tmp_path / "ours.safetensors"


def test_a_scheme_of_ones_own_is_learned_and_suggested(run, labelled, model):
    result = run("train", labelled, "--label-tier", "Label", "--output", model)
    assert "24 spans of 2 signers" in result.stdout
    assert all(column in result.stdout for column in ("Before: default", "New signers", "These signers"))
    assert '"rare", fewer than 5 examples (3)' in result.stderr
    card = read_card(model)
    assert [name.lower() for name in card.inventory.gestures] == ["big mouth", "tight"]
    assert card.label_counts["tight"] == 9 and "rendered a" in card.participants
    scored = run("evaluate", labelled, "--label-tier", "Label", "--model", model, "--json")
    assert json.loads(scored.stdout)["scores"]["accuracy"]["value"] > 0.7
    assert (
        "trained on 2 of these signers"
        in run("evaluate", labelled, "--label-tier", "Label", "--model", model).stdout
    )
    run("suggest", labelled, "--model", model, "--jobs", 1)
    assert "tight" in [
        each.value for each in corpus.open_document(labelled).annotations("MouthGesture_auto_A")
    ]


def test_an_inventory_merges_and_drops(run, labelled, model, tmp_path):
    inventory = tmp_path / "classes.yaml"
    inventory.write_text("classes:\n  - name: any\n    members: [big mouth, tight]\n  - name: unseen\n")
    result = run(
        "train", labelled, "--label-tier", "Label", "--output", model, "--inventory", inventory, "--folds", 0
    )
    assert read_card(model).inventory.gestures == ("any",) and read_card(model).label_counts["any"] == 18
    assert '"rare", not in the inventory (3)' in result.stderr and "Counted as any" in result.stdout
    assert '"unseen", no examples (0)' in result.stderr


def test_decisions_are_learned_from_and_suggestions_never(run, example, signs, model):
    run("suggest", example, "--jobs", 1)
    assert "No file has reviewed decisions" in run("train", example, "--output", model, status=1).stderr
    refusal = run("train", example, "--output", model, "--label-tier", "mouthgesture_auto", status=2)
    assert "not a person's labels" in refusal.stderr and not model.exists()

    document = corpus.open_document(example)
    decisions = [
        corpus.Decision(start + at, start + at + 100, "MO08" if gloss == "HUGE" else "none", "Ada")
        for start, _, gloss in signs["A"]
        for at in (100, 200)
    ]
    signer = corpus.find_signers(document, Settings())[0]
    corpus.write_decisions(document, signer, "Ada", decisions, [], default_inventory())
    document.save()
    shares = []
    report = study.train(example, model, progress=shares.append)
    assert {label: count for label, count in report.label_counts.items() if count} == {"MO08": 2, "none": 14}
    assert read_card(model).inventory == default_inventory()
    assert [check.signers_apart for check in report.checks] == [False]
    assert any("one signer" in remark for remark in report.remarks)
    assert shares == sorted(shares) and shares[-1] <= 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"HUGE": "MO08", "YES": "none"}, "at least 10 labelled spans"),
        (dict.fromkeys(["HUGE", "OH", "YES", "TREE"], "MO08"), "Usable: MO08 (12)"),
        (
            {"HUGE": "none", "OH": "none", "YES": "mouthing", "TREE": "mouthing", "FALL": "x"},
            "No gesture class",
        ),
    ],
)
def test_too_little_to_learn_from_is_explained(run, label, model, values, message):
    assert message in run("train", label(values), "--label-tier", "Label", "--output", model, status=1).stderr


def test_wrong_requests_are_refused_and_harm_nothing(run, labelled, model, tmp_path):
    before, start = labelled.read_bytes(), ("train", labelled, "--label-tier", "Label", "--output")
    assert "is not replaced" in run(*start, labelled, status=2).stderr
    assert "cannot be written" in run(*start, tmp_path / "missing" / "model", status=2).stderr
    assert "--network paper" in run(*start, model, "--epochs", 3, status=2).stderr
    assert "lower_face" in run(*start, model, "--network", "paper", "--region", "nose", status=2).stderr
    assert "damaged" in run(*start, model, "--model", labelled, status=2).stderr
    assert labelled.read_bytes() == before and not model.exists()


def test_a_paper_model_resumes_and_then_suggests(run, labelled, model):
    recipe, folder = (
        Recipe(freeze_trunk=True, frames=3, epochs=2),
        model.with_name(f"{model.name}.unfinished"),
    )

    def interrupt(share):
        if list(folder.glob("*fold0.npy")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study.train(labelled, model, label_tier="Label", network="paper", recipe=recipe, progress=interrupt)
    kept = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    assert len(kept) == 2 and not model.exists()

    seen = []

    def watch(share):
        seen.append({path: path.stat().st_mtime_ns for path in folder.iterdir()})

    report = study.train(labelled, model, label_tier="Label", network="paper", recipe=recipe, progress=watch)
    assert kept.items() < seen[-1].items() and len(seen[-1]) == 3 and not folder.exists()
    assert (report.checks[0].folds, report.checks[0].scores.spans) == (2, 24)
    assert any("cannot say no" in remark for remark in report.remarks)
    card = read_card(model)
    assert (card.network, card.clip.region, card.clip.size, card.clip.colour) == (
        "paper",
        "lower_face",
        96,
        False,
    )
    run("suggest", labelled, "--model", model, "--jobs", 1, "--spans", "mouth")
    values = [each.value for each in corpus.open_document(labelled).annotations("MouthGesture_auto_A")]
    assert len(values) == 5 and set(values) <= set(card.inventory.gestures)

    labelled.write_text(labelled.read_text(encoding="utf-8").replace(">rare<", ">none<"), encoding="utf-8")
    adapted = study.train(labelled, model.with_stem("more"), Settings(model=model), "Label", folds=0)
    assert adapted.network == "paper" and "does not know, and so gets wrong: none." in " ".join(
        adapted.remarks
    )


def test_teaching_real_signers_beats_the_default(shared, model):
    files = [shared / "corpus" / "dev" / name for name in ("de_uk_muensterland-1.eaf", "edu1-1.eaf")]
    report = study.train(files, model, Settings(jobs=1), "Reference")
    assert report.checks[1].scores.accuracy.value > report.before.accuracy.value
