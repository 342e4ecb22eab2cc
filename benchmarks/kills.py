"""Kills the command at random moments and checks that no file is harmed. Needs Linux or macOS.

python benchmarks/kills.py [COUNT]

Half of the kills come at a uniformly random time, and half within a few milliseconds of the start of a save.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from measure import PROGRAM, measure

import elan_mouthgest

EXAMPLES = Path(__file__).parents[1] / "examples"
FILES = 3


def fresh(folder: Path) -> list[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for film in EXAMPLES.glob("*.mp4"):
        shutil.copy(film, folder)
    return [Path(shutil.copy(EXAMPLES / "dialogue.eaf", folder / f"{n}.eaf")) for n in range(FILES)]


def is_saving(folder: Path, saves_before: int) -> bool:
    names = [path.name for path in folder.iterdir()]
    begun = sum(name.endswith(".original.bak") for name in names)
    return begun >= saves_before and any(name.endswith(".new") for name in names)


def main(count: int) -> None:
    rng, tally = random.Random(0), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "corpus")
        command = [*PROGRAM, str(folder), "--jobs", "1"]
        old = fresh(folder)[0].read_bytes()
        whole_run_s = measure(command).wall_s
        new = (folder / "0.eaf").read_bytes()
        while tally["kills"] < count:
            files = fresh(folder)
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as run:
                if tally["kills"] % 2:
                    saves_before = rng.randrange(FILES)
                    while run.poll() is None and not is_saving(folder, saves_before):
                        time.sleep(0.0002)
                    time.sleep(rng.uniform(0, 0.003))
                else:
                    time.sleep(rng.uniform(0, whole_run_s))
                if run.poll() is not None:
                    continue
                os.killpg(run.pid, signal.SIGKILL)
            left = [path.read_bytes() for path in files]
            tally["kills"] += 1
            print(".", end="", file=sys.stderr, flush=True)
            tally["kills in the middle of a save"] += is_saving(folder, 0)
            tally["files neither old nor new"] += sum(content not in (old, new) for content in left)
            for path, content in zip(files, left, strict=True):
                (report,) = elan_mouthgest.suggest(path)
                tally["finished files done again"] += content == new and not report.signers[0].unchanged
                tally["files wrong after the next run"] += path.read_bytes() != new
                tally["originals lost"] += Path(f"{path}.original.bak").read_bytes() != old
    for name, number in tally.items():
        print(f"{name}: {number}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
