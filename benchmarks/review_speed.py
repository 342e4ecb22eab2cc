"""How the review window responds with 5,000 suggestions on an hour of 720p50 video.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/review_speed.py FOLDER [STEPS]

FOLDER keeps the video between runs. The window is the real command's, in a process of its own.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from material import video
from pympi import Eaf

from elan_mouthgest import corpus
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.records import Suggestion
from elan_mouthgest.settings import Settings
from elan_mouthgest.vision.face_models import ensure_face_models

SUGGESTIONS, SECONDS = 5000, 3600
SPAN_MS = 280
"""The median gesture in the Public DGS Corpus."""


def write_file(path: Path, film: Path) -> None:
    starts = [300 + index * (1000 * SECONDS - 1000) // SUGGESTIONS for index in range(SUGGESTIONS)]
    eaf = Eaf()
    eaf.add_linked_file(film.as_uri(), mimetype="video/mp4")
    eaf.add_tier("Gloss")
    for index, start in enumerate(starts):
        eaf.add_annotation("Gloss", start, start + SPAN_MS, f"SIGN{index}")
    eaf.to_file(str(path))
    chance, inventory = random.Random(0), default_inventory()
    suggestions = []
    for start in starts:
        first, second = chance.sample(inventory.gestures, 2)
        suggestions.append(
            Suggestion(start, start + SPAN_MS, ((first, chance.uniform(0.5, 0.9)), (second, 0.1)))
        )
    document = corpus.open_document(path)
    (signer,) = corpus.find_signers(document, Settings())
    corpus.write_suggestions(document, signer, suggestions, inventory, "benchmark", "benchmark")
    document.save()


def main(folder: Path, steps: str = "150") -> None:
    ensure_face_models()
    folder.mkdir(parents=True, exist_ok=True)
    film = video(folder, "720p50", SECONDS)
    with tempfile.TemporaryDirectory() as scratch:
        write_file(path := Path(scratch, "hour.eaf"), film)
        annotator = Path(__file__).with_name("review_annotator.py")
        command = [sys.executable, str(annotator), str(path), steps, str(time.time())]
        subprocess.run(command, env=os.environ | {"ELAN_MOUTHGEST_DATA": scratch}, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), *sys.argv[2:])
