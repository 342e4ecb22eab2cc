"""Many files, each finished or failed on its own."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from elan_mouthgest.corpus import Files, find_inputs
from elan_mouthgest.errors import UsageError
from elan_mouthgest.filejob import FileReport, about, suggest_file
from elan_mouthgest.learning.card import read_card
from elan_mouthgest.records import Progress, no_progress
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import fold
from elan_mouthgest.vision.face_models import ensure_face_models
from elan_mouthgest.workers import default_jobs, on_cluster, on_processes


def suggest(
    names: Files,
    settings: Settings,
    progress: Progress = no_progress,
    on_report: Callable[[FileReport], None] = lambda report: None,
) -> list[FileReport]:
    """Suggest for files, folders and patterns. The reports come back in the order of the files."""
    paths = find_inputs(names, settings.output_dir)
    read_card(settings.model)
    if not settings.scheduler:
        ensure_face_models()
    reports = name_clashes(paths, settings)
    for report in reports.values():
        on_report(report)
    todo = [path for path in paths if path not in reports]
    weights = [_weight(path) for path in todo]
    shares, total, done = [0.0] * len(todo), sum(weights), 0.0

    def advance(index: int, share: float) -> None:
        nonlocal done
        done += max(share - shares[index], 0) * weights[index]
        shares[index] = max(share, shares[index])
        progress(min(done / total, 1))

    with closing(_results(todo, settings, advance)) as results:
        for index, result in results:
            path = todo[index]
            crash = "the worker stopped twice on this file. Its video may be damaged, or memory ran out."
            reports[path] = result or FileReport(path, error=about(path, crash))
            advance(index, 1)
            on_report(reports[path])
    return [reports[path] for path in paths]


def name_clashes(paths: Sequence[Path], settings: Settings) -> dict[Path, FileReport]:
    """Failures for the files whose result would land where an earlier file's does."""
    first: dict[str, Path] = {}
    clashes = {}
    for path in paths if settings.output_dir else ():
        if (owner := first.setdefault(fold(path.stem), path)) != path:
            problem = f"{path} would replace the result for {owner}. Give them different output folders."
            clashes[path] = FileReport(path, error=problem)
    return clashes


def _results(
    paths: list[Path], settings: Settings, advance: Callable[[int, float], None]
) -> Generator[tuple[int, FileReport | None], None, None]:
    jobs = settings.jobs or default_jobs()
    if settings.scheduler:
        # The workers have their own working folders.
        job = partial(_guarded, settings=settings.anchored(Path.cwd()), threads=1)
        for index, report in on_cluster(job, [path.absolute() for path in paths], settings.scheduler):
            yield index, report and replace(report, path=paths[index])
    elif len(paths) == 1:
        yield 0, _guarded(paths[0], partial(advance, 0), settings, jobs)
    else:
        job = partial(_guarded, settings=settings, threads=max(1, jobs // len(paths)))
        yield from on_processes(job, paths, min(jobs, len(paths)), advance)


def _guarded(path: Path, progress: Progress, settings: Settings, threads: int) -> FileReport:
    """Whatever goes wrong with one file, the others are still to be done."""
    cancelled: list[Exception] = []

    def watched(share: float) -> None:
        try:
            progress(share)
        except Exception as request:
            cancelled.append(request)
            raise

    try:
        return suggest_file(path, settings, watched, threads)
    except Exception as error:
        if cancelled or isinstance(error, UsageError):
            raise
        return FileReport(path, error=f"{path}: unexpected {type(error).__name__}: {error}")


def _weight(path: Path) -> int:
    """A file's size goes with its number of annotations, or a video's with its length."""
    with suppress(OSError):
        return path.stat().st_size + 1
    return 1
