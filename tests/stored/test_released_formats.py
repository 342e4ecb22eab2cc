import json
import shutil
from pathlib import Path

import numpy as np
from eaf_builder import opened
from safetensors.numpy import save_file

from elan_mouthgest import corpus
from elan_mouthgest.corpus import Decision
from elan_mouthgest.learning.model import load_model
from elan_mouthgest.review.journal import Journal

V1 = Path(__file__).with_name("v1")
DECIDED = Decision(0, 400, "LR02", "Mara", "MO04", 0.8, "m1", "grid", True, "a; b")


def test_tiers_and_their_record_open_whole():
    document, signer = opened(V1 / "reviewed.eaf")
    suggestions = corpus.read_suggestions(document, signer)
    assert [(each.label, each.score) for each in suggestions] == [("MO04", 0.8), ("LC06", 0.7)]
    assert corpus.read_decisions(document, signer) == [DECIDED]
    assert [(each.label, each.suggested) for each in corpus.read_corrections(document, signer)] == [
        ("none", "MO08")
    ]


def test_a_journal_opens_whole():
    journal = Journal(Path("reviewed.eaf"), "Mara")
    journal.path.parent.mkdir(parents=True)
    shutil.copy(V1 / "journal.jsonl", journal.path)
    history, rejected = journal.read()["A"], Decision(2000, 2400, "none", "Mara")
    assert list(history.standing) == [DECIDED, rejected]
    assert history.unsaved_in_sum().add == (rejected,)


def test_a_model_with_the_released_card_and_tensors_loads(tmp_path):
    sample = json.loads((V1 / "model.json").read_bytes())
    tensors = {name: np.ones(shape, np.float32) for name, shape in sample["shapes"].items()}
    save_file(tensors, tmp_path / "old.safetensors", sample["metadata"])
    card = load_model(tmp_path / "old.safetensors").card
    assert (len(card.labels), card.threshold, card.clip.window_ms) == (14, 0.45, 400)
