"""Prints the tables of docs/training.md: what teaching the compact model gains, and how long it takes.

python benchmarks/learning.py [CORPUS] [--label-tier NAME] [--model FILE] [--plot FILE.png] [--no-speed]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import psutil
import pympi
from numpy.typing import NDArray

from elan_mouthgest.inventory import Inventory
from elan_mouthgest.learning.card import model_id
from elan_mouthgest.learning.folds import Rows, splits
from elan_mouthgest.learning.head import adapt
from elan_mouthgest.learning.metrics import Estimate, estimate, share
from elan_mouthgest.learning.model import Model, load_model
from elan_mouthgest.records import no_progress
from elan_mouthgest.settings import Settings
from elan_mouthgest.study.examples import Example, features_of, in_classes, read_examples
from elan_mouthgest.study.labels import Omissions, Source
from elan_mouthgest.study.plots import plot_estimates
from elan_mouthgest.study.validation import Truth, start_from, untaught_logits
from elan_mouthgest.study.wording import markdown_table, percent, with_interval

REPEATS = 5
SIZES = (20, 50, 100, 200)
OTHER_SCHEME = {
    **dict.fromkeys(["MO07/LR03", "MO08", "TO01/TO04"], "open"),
    **dict.fromkeys(["LR01", "LR02/LR10", "LR05/CH01"], "forward"),
    **dict.fromkeys(["LC04/LC05", "LC06", "TE03"], "pressed"),
    **dict.fromkeys(["MO04", "other"], "teeth"),
}
Divisions = list[tuple[Rows, Rows]]


@dataclass
class Bench:
    model: Model
    examples: list[Example]
    inventory: Inventory
    features: NDArray

    def __post_init__(self) -> None:
        self.truth = Truth.of(self.examples, self.inventory.labels)
        self.start = start_from(self.model, self.inventory, self.truth)
        self.people = self.truth.people.tolist()

    def untaught(self) -> NDArray:
        return self.truth.ranked(untaught_logits(self.start, self.features))[:, 0] == self.truth.targets

    def taught(self, divisions: Divisions, size: int | None = None) -> NDArray:
        """For each span, the share of the divisions that scored it in which it came out right."""
        truth, random = self.truth, np.random.default_rng(1)
        right, scored_times = np.zeros((2, len(self.examples)))
        for rows, scored in divisions:
            rows = np.sort(random.permutation(rows)[:size])
            head, _ = adapt(self.start, self.features[rows], truth.targets[rows], truth.people[rows])
            right[scored] += truth.ranked(head.logits(self.features[scored]))[:, 0] == truth.targets[scored]
            scored_times[scored] += 1
        return right / scored_times

    def halves(self, shuffled: bool = True) -> Divisions:
        """Half of each signer's spans against the other half, both ways round."""
        divisions: Divisions = []
        for repeat in range(REPEATS if shuffled else 1):
            random, half = np.random.default_rng(repeat), np.zeros(len(self.examples), np.intp)
            for person in sorted(set(self.people)):
                rows = np.flatnonzero(self.truth.people == person)
                half[(random.permutation(rows) if shuffled else rows)[: len(rows) // 2]] = 1
            divisions += splits(half)
        return divisions

    def apart(self) -> Divisions:
        return list(splits(self.truth.folds(5, apart=True)))

    def accuracy(self, right: NDArray) -> Estimate:
        return share(right, self.people)

    def errors_saved(self, right: NDArray) -> str:
        errors = np.stack([1 - right, ~self.untaught()], axis=1)
        return with_interval(estimate(errors, self.people, lambda sums: 1 - sums[:, 0] / sums[:, 1]))


def gains(bench: Bench) -> Iterator[list[str]]:
    yield ["Taught", "Right", "Fewer errors than the default"]
    yield ["Nothing (the default model)", with_interval(bench.accuracy(bench.untaught())), ""]
    for name, divisions in {
        "A random half of each signer's spans": bench.halves(),
        "The earlier or the later half of them": bench.halves(shuffled=False),
        "Other signers only": bench.apart(),
    }.items():
        right = bench.taught(divisions)
        yield [name, with_interval(bench.accuracy(right)), bench.errors_saved(right)]


def curves(bench: Bench, renamed: Bench) -> dict[str, dict[str, Estimate]]:
    series = {}
    for scheme, each in {"Default classes": bench, "Other classes": renamed}.items():
        for signers, divisions in {"same signers": each.halves(), "new signers": each.apart() * 2}.items():
            points = {"0": each.accuracy(each.untaught())}
            points |= {str(size): each.accuracy(each.taught(divisions, size)) for size in SIZES}
            series[f"{scheme}, {signers}"] = points
    return series


def withheld(bench: Bench) -> Iterator[list[str]]:
    """Each gesture class in turn is taught with no example, on half of the other spans."""
    targets, hits = bench.truth.targets, []
    for target in np.unique(targets[targets < len(bench.inventory.gestures)]):
        rows, own = bench.halves()[0][0], targets == target
        rows = rows[targets[rows] != target]
        head, _ = adapt(bench.start, bench.features[rows], targets[rows], bench.truth.people[rows])
        hits += list(head.logits(bench.features[own]).argmax(axis=1) == target)
    before = bench.untaught()[targets < len(bench.inventory.gestures)].mean()
    yield ["Gestures recognised by the default", "After teaching that left their class out"]
    yield [percent(before), percent(np.mean(hits))]


def speed(corpus: Path, tier: str, model: Path | None, copies: int) -> str:
    """The whole command on shifted copies of the labels, after a first run has tracked the faces."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(corpus, Path(name) / "corpus"))
        for path in list(folder.glob("*.eaf")):
            for copy in range(1, copies):
                eaf = pympi.Eaf(str(path))
                eaf.timeslots = {slot: ms + 80 * (copy % 3) for slot, ms in eaf.timeslots.items()}
                eaf.to_file(str(path.with_stem(f"{path.stem}-{copy}")))
        command = [sys.executable, "-m", "elan_mouthgest", "train", str(folder), "--label-tier", tier]
        command += ["--output", f"{name}/model", *(["--model", str(model)] if model else [])]
        subprocess.run([*command, "--folds", "0"], check=True, capture_output=True)
        began, before = time.perf_counter(), sum(psutil.Process().cpu_times()[2:4])
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        wall, cpu = time.perf_counter() - began, sum(psutil.Process().cpu_times()[2:4]) - before
    extent = output.splitlines()[0].split(" from ")[-1]
    return f"Training on {extent} It took {cpu:.0f} s of CPU, {wall:.0f} s in all."


def load(corpus: Path, tier: str, path: Path | None) -> tuple[Bench, Bench]:
    """The corpus in the default classes, and in classes whose names tell the model nothing."""
    settings, omissions, model = Settings(), Omissions(), load_model(path)
    examples = read_examples(corpus, settings, Source(tier), omissions)
    examples, inventory = in_classes(examples, None, None, model.card.inventory, omissions)
    features, usable = features_of(examples, model, settings, omissions, no_progress)
    examples, features = list(compress(examples, usable)), features[usable]
    renamed = [replace(each, label=OTHER_SCHEME.get(each.label, each.label)) for each in examples]
    other = in_classes(renamed, None, 1, model.card.inventory, omissions)
    return Bench(model, examples, inventory, features), Bench(model, *other, features)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared/corpus/dev"
    )
    parser.add_argument("--label-tier", default="Reference")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--no-speed", action="store_true")
    given = parser.parse_args()
    bench, renamed = load(given.corpus, given.label_tier, given.model)
    print(f"{model_id(given.model)}, {len(bench.examples)} spans of {len(set(bench.people))} signers\n")
    print(markdown_table(list(gains(bench))), end="\n\n")
    series = curves(bench, renamed)
    rows = [[name, *map(with_interval, points.values())] for name, points in series.items()]
    print(markdown_table([["Labels taught", "0", *map(str, SIZES)], *rows]), end="\n\n")
    print(markdown_table(list(withheld(bench))), end="\n\n")
    if given.plot:
        plot_estimates(
            series, given.plot, "Learning curves (model-labelled spans)", "Labels taught", joined=True
        )
    if not given.no_speed:
        print(speed(given.corpus, given.label_tier, given.model, -(-3000 // len(bench.examples))))


if __name__ == "__main__":
    main()
