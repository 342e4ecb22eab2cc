"""What the whole command costs, beside merely decoding and the paper's pipeline. Needs ffmpeg and Linux.

    python benchmarks/suggest_speed.py FOLDER [decoding|forms|workers|many|memory ...]

FOLDER keeps the videos between runs. Every run starts with an empty cache.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from material import ffmpeg, transcript, video
from measure import PROGRAM, Cost, measure, print_row

from elan_mouthgest.vision.face_models import FOLDER_VARIABLE, ensure_face_models


def suggest(films: list[Path], seconds: int, *options: object) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        for number, film in enumerate(films):
            transcript(Path(scratch, f"{number}.eaf"), film, seconds)
        return measure([*PROGRAM, scratch, *options], Path(scratch, ".cache"))


def compare(folder: Path, cases: list[tuple[str, int, tuple[str, ...]]]) -> None:
    print_row("Video", "Spans", "CPU s", "Decoding s", "Ratio", "Paper's s", "Ratio", "Peak MB")
    for form, seconds, modes in cases:
        film = video(folder, form, seconds)
        signs = len(transcript(folder / "signs.eaf", film, seconds))
        decoding = measure(ffmpeg("-threads", 1, "-i", film, "-f", "null", "-")).cpu_s
        name = f"{form}, {seconds} s, {film.stat().st_size * 8e-6 / seconds:.1f} Mbit/s"
        for mode in modes:
            ours, paper = suggest([film], seconds, "--spans", mode, "--jobs", 1), ("", "")
            if mode == "hand":
                stock = stock_cost(film, seconds, signs)
                paper = (f"{stock:.0f}", f"{ours.cpu_s / stock:.2f}")
            figures = (f"{ours.cpu_s:.1f}", f"{decoding:.1f}", f"{ours.cpu_s / decoding:.2f}")
            print_row(
                name, f"{signs} hand" if mode == "hand" else mode, *figures, *paper, round(ours.peak_mb)
            )


def stock_cost(film: Path, seconds: int, signs: int) -> float:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    code = f"from stock_pipeline import *; print(stock_cpu_s(Path(sys.argv[1]), {seconds}, {signs}))"
    command = [sys.executable, "-c", f"import sys; {code}", str(film)]
    return float(subprocess.check_output(command, cwd=Path(__file__).parent))


def decoding(folder: Path) -> None:
    compare(folder, [("720p50", 600, ("hand",))])


def forms(folder: Path) -> None:
    every = ("hand", "mouth", "scan")
    cases = [("720p50", 600, every[1:]), ("720p50", 60, every[:1]), ("720p50-clean", 600, every[:1])]
    compare(folder, [*cases, ("1080p25", 600, every[:1]), ("mpeg1", 600, every)])


def workers(folder: Path) -> None:
    print_row("Files", "One worker s", "Two workers s", "Throughput")
    long, short = video(folder, "720p50", 600), video(folder, "720p50", 120)
    for name, films, seconds in (("1 of 10 min", [long], 600), ("6 of 2 min", distinct(short, 6), 120)):
        one, two = (suggest(films, seconds, "--spans", "hand", "--jobs", jobs).wall_s for jobs in (1, 2))
        print_row(name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}")


def many(folder: Path) -> None:
    films = distinct(video(folder, "mpeg1", 3), 1000)
    with tempfile.TemporaryDirectory() as scratch:
        transcript(Path(scratch, "0.eaf"), films[0], 3)
        text = Path(scratch, "0.eaf").read_text("utf-8")
        for number, film in enumerate(films):
            Path(scratch, f"{number}.eaf").write_text(text.replace(films[0].name, film.name), "utf-8")
        print_row("Run", "Wall s", "CPU s", "Peak MB")
        run = [*PROGRAM, scratch, "--jobs", 2]
        for name, command in (("1,000 files of 3 s", run), ("again", run), ("--help", [*PROGRAM, "--help"])):
            cost = measure(command, Path(scratch, ".cache"))
            print_row(name, f"{cost.wall_s:.1f}", f"{cost.cpu_s:.1f}", round(cost.peak_mb))


def memory(folder: Path) -> None:
    print_row("Minutes of MPEG-1", "CPU s", "Peak MB")
    for minutes in (10, 100):
        cost = suggest([video(folder, "mpeg1", 60 * minutes)], 60 * minutes, "--spans", "hand", "--jobs", 1)
        print_row(minutes, f"{cost.cpu_s:.1f}", round(cost.peak_mb))


def distinct(film: Path, count: int) -> list[Path]:
    """Copies that differ in their padding, so that none profits from another's cache entries."""
    (film.parent / "copies").mkdir(exist_ok=True)
    copies = [film.parent / "copies" / f"{number}-{film.name}" for number in range(count)]
    for number, copy in enumerate(copies):
        shutil.copyfile(film, copy)
        os.truncate(copy, copy.stat().st_size + 8 * number)
    return copies


if __name__ == "__main__":
    parts: dict[str, Callable[[Path], None]] = {
        f.__name__: f for f in (decoding, forms, workers, many, memory)
    }
    os.environ[FOLDER_VARIABLE] = str(ensure_face_models())
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]).absolute())
        print()
