"""CPU time of the ELAN plugin beside the command, on the example's signer B played once and 50 times over.

python benchmarks/plugin.py      (needs ffmpeg; Linux or macOS)
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from elan_mouthgest import corpus
from elan_mouthgest.corpus import editing
from elan_mouthgest.recognizer.install import install_plugin
from elan_mouthgest.vision.decode import probe
from elan_mouthgest.vision.face_models import ensure_face_models

EXAMPLE = Path(__file__).parents[1] / "examples"


def cpu_seconds(command: list[str], folder: Path, stdin: str = "") -> float:
    """With an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        folders = {"ELAN_MOUTHGEST_CACHE": cache, "ELAN_MOUTHGEST_MODELS": str(ensure_face_models())}
        before = os.times()
        subprocess.run(
            command,
            input=stdin.encode(),
            cwd=folder,
            env=os.environ | folders,
            check=True,
            capture_output=True,
        )
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(folder: Path, repeats: int) -> None:
    clip, video, eaf = EXAMPLE / "dialogue_B.mp4", folder / f"{repeats}.mp4", folder / f"{repeats}.eaf"
    loop = [
        "ffmpeg",
        "-v",
        "error",
        "-stream_loop",
        str(repeats - 1),
        "-i",
        str(clip),
        "-c",
        "copy",
        str(video),
    ]
    subprocess.run(loop, check=True)
    length_ms = probe(clip).duration_ms
    once = corpus.open_document(EXAMPLE / "dialogue.eaf").annotations("Gloss_B")
    signs = [
        (n * length_ms + s.start_ms, n * length_ms + s.end_ms, s.value) for n in range(repeats) for s in once
    ]
    document = corpus.new_document(eaf, video)
    editing.add_aligned(document, editing.add_tier(document, "Gloss", "default"), signs)
    document.save()
    spans = "".join(
        f'<span start="{a / 1000}" end="{b / 1000}"><v>{value}</v></span>' for a, b, value in signs
    )
    (folder / "gloss.xml").write_text(f'<TIER columns="tier_1">{spans}</TIER>')
    values = {"video": video, "gloss": folder / "gloss.xml", "tiers": folder / "result.xml"}
    parameters = "".join(f'<param name="{name}">{value}</param>' for name, value in values.items())

    plugin = cpu_seconds(["/bin/sh", "run.sh"], install_plugin(folder), f"<PARAM>{parameters}</PARAM>")
    command = cpu_seconds([str(Path(sys.executable).with_name("elan-mouthgest")), str(eaf)], folder)
    print(
        f"{repeats * length_ms / 1000:5.0f} s of video, {len(signs):4} glosses: "
        f"plugin {plugin:.1f} s, command {command:.1f} s, ratio {plugin / command:.2f}"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for repeats in (1, 50):
            measure(Path(folder), repeats)


if __name__ == "__main__":
    main()
