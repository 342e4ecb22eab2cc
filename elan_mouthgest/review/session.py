"""One sitting of one annotator: the open files, the queue, and the work that goes on behind it."""

import getpass
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from elan_mouthgest.corpus import find_inputs
from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.filejob import FileReport, about, suggest_file
from elan_mouthgest.inventory import default_inventory
from elan_mouthgest.records import Progress, Video
from elan_mouthgest.review import learning
from elan_mouthgest.review.background import Background
from elan_mouthgest.review.items import Item
from elan_mouthgest.review.opening import (
    Opened,
    Outcome,
    Question,
    Source,
    Unclassified,
    Unwritable,
    answer,
    open_source,
)
from elan_mouthgest.review.place import place_of, read_place, resume, write_place
from elan_mouthgest.review.queue import Queue
from elan_mouthgest.review.saver import Saver
from elan_mouthgest.settings import Settings
from elan_mouthgest.text import counted
from elan_mouthgest.workers import default_jobs, on_processes

_CRASHED = "The work stopped twice. A video may be damaged, or memory ran out."


def login_name() -> str:
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return getpass.getuser()
    return "annotator"


class Session:
    """Whoever shows it calls `poll` often, and reads its attributes when that returns True."""

    def __init__(self, names: Iterable[str | Path], settings: Settings, annotator: str) -> None:
        annotator = " ".join(annotator.split())
        if not annotator or not annotator.isprintable():
            raise UsageError("Give your name: it goes on the tier with your decisions.")
        self.settings, self.annotator = settings, annotator
        self.files = [path.absolute() for path in find_inputs(names, settings.output_dir)]
        self._place = read_place(self.files, annotator)
        self.background = Background()
        self.messages: list[str] = []
        self.saver = Saver(self.background, self.messages.append)
        self.queue = self.saver.queue = Queue(default_inventory(), annotator, self.saver.record)
        self.queue.selection = self._place.selection
        self.questions: list[Question] = []
        self.unwritable: list[Unwritable] = []
        self.failures: list[str] = []
        self.learned: tuple[str, Path] | None = None
        self.activity: tuple[str, float] | None = None
        """What a model is doing, and the share that is done."""
        self.is_learning = False
        self.on_screen: Sequence[Item] = ()
        self._has_failed = False
        self._remarks: set[str] = set()
        self._named = list(self.files)
        self._unclassified: list[Source] = []
        # The file to resume in goes first, so that its clip can play while the others are read.
        self._open(Source(path, settings) for path in sorted(self.files, key=self._is_not_resumed))

    @property
    def is_preparing(self) -> bool:
        return bool(
            self.background.pending["opening"] or self.background.pending["models"] > self.is_learning
        )

    @property
    def has_failed(self) -> bool:
        """Whether a file could not be opened, or is not saved."""
        return self._has_failed or bool(self.unwritable or self.saver.failures)

    def poll(self) -> bool:
        changed = self.background.poll()
        self._has_failed |= bool(self.failures)
        if self._unclassified and not self.background.pending["opening"]:
            sources, self._unclassified = self._unclassified, []
            self.background.run("models", partial(self._classify, sources), self._rest, self._fail_model)
        return changed

    def add(self, names: Iterable[str | Path]) -> None:
        known = {path.resolve() for path in self.files} | {
            store.path.resolve() for store in self.saver.stores
        }
        new = [
            path.absolute()
            for path in find_inputs(names, self.settings.output_dir)
            if path.resolve() not in known
        ]
        self.files += new
        self._open(Source(path, self.settings) for path in new)

    def choose(self, question: Question, choice: Video | Path) -> None:
        self.questions.remove(question)
        self._start(question.source, partial(answer, question, choice, self.annotator))

    def leave_out(self, question: Question) -> None:
        self.questions.remove(question)
        if question.has_company:
            self._open([replace(question.source, left_out=question.source.left_out | {question.signer.tag})])

    def work_elsewhere(self, folder: Path) -> None:
        """Go on in `folder` with every file that cannot be written where it is."""
        sources, self.unwritable = [each.source for each in self.unwritable], []
        self._open(
            replace(each, settings=each.settings.model_copy(update={"output_dir": folder}))
            for each in sources
        )
        self.saver.save_elsewhere(folder)

    def retry(self) -> None:
        sources, self.unwritable = [each.source for each in self.unwritable], []
        self._open(sources)
        self.saver.save()

    def save(self, wait: bool = False) -> None:
        """Save what is new, take in what has changed outside, and note the place."""
        self.saver.save(wait)
        if self.queue.tracks:
            with suppress(OSError):  # Without it, work resumes at the first open item.
                write_place(self._named, self.annotator, place_of(self.queue))

    def learn(self) -> None:
        if self.is_learning:
            return
        if not any(len(track.decisions) for track in self.queue.tracks):
            raise MouthGestError("There are no decisions to learn from yet.")
        self.save(wait=True)
        if self.saver.failures:
            raise MouthGestError("Learning reads the saved files, so save them first.")
        left = learning.open_items(self.queue.tracks)
        lesson = learning.lesson_for(self.queue.tracks, left, self.annotator, self.settings)
        self.is_learning, self.learned = True, None
        self.background.run(
            "models", partial(self._learn, lesson), partial(self._rerank, left), self._fail_lesson
        )

    def close(self) -> None:
        self.background.close()

    def _is_not_resumed(self, path: Path) -> bool:
        return path.stem != Path(self._place.file).stem

    def _open(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self._start(source, partial(open_source, source, self.annotator))

    def _start(self, source: Source, job: Callable[[], Outcome]) -> None:
        self.background.run(
            "opening", job, self._take, lambda error: self.failures.append(about(source.path, error))
        )

    def _take(self, outcome: Outcome) -> None:
        match outcome:
            case Question():
                self.questions.insert(0 if outcome.problem else len(self.questions), outcome)
            case Unwritable():
                self.unwritable.append(outcome)
            case Unclassified(source):
                self._unclassified.append(replace(source, classified=True))
            case Opened(store, inventory, remarks):
                if not self.queue.tracks:
                    self.queue.inventory = inventory
                was_empty = self.queue.current is None
                self.messages += [remark for remark in remarks if remark not in self._remarks]
                self._remarks.update(remarks)
                self.queue.add(store.tracks)
                self.saver.add(store)
                if was_empty:
                    resume(self.queue, store.tracks, self._place)

    def _in_processes(
        self, title: str, job: Callable[[Any, Progress], Any], tasks: Sequence[Any]
    ) -> Iterator[tuple[int, Any]]:
        """Runs in the models' thread. One core is left to the window."""
        shares = [0.0] * len(tasks)

        def advance(index: int, share: float) -> None:
            if self.background.is_closed:
                raise CancelledError
            shares[index] = max(shares[index], share)
            self.background.post(partial(setattr, self, "activity", (title, sum(shares) / len(shares))))

        advance(0, 0)
        count = self.settings.jobs or max(1, default_jobs() - 1)
        for index, result in on_processes(job, tasks, count, advance):
            shares[index] = 1
            yield index, result

    def _classify(self, sources: list[Source]) -> None:
        for index, report in self._in_processes("Making suggestions", _suggest, sources):
            self.background.post(partial(self._classified, sources[index], report))

    def _classified(self, source: Source, report: FileReport | None) -> None:
        if error := report.error if report else about(source.path, _CRASHED):
            self.failures.append(error)
        # An .eaf can be reviewed even so, by its signs; a bare video must not leave an empty file behind.
        if not error or source.path.suffix.lower() == ".eaf":
            self._open([source])

    def _learn(self, lesson: learning.Lesson) -> learning.Learned:
        ((_, learned),) = self._in_processes("Learning", learning.learn, [lesson])
        if learned is None:
            raise MouthGestError(_CRASHED)
        return learned

    def _rerank(self, left: list[list[Item]], learned: learning.Learned) -> None:
        self.activity, self.is_learning = None, False
        # The annotator may be about to accept what is on screen, so that must not change under their finger.
        count, changed = learning.rerank(left, learned, spare=self.on_screen)
        self.queue.refresh()
        outcome = f"Ranked {counted(count, 'open suggestion')} again; {changed:,} changed class."
        self.learned = f"{learned.summary} {outcome}", learned.path
        with suppress(OSError):  # They then last for this sitting only.
            for store in self.saver.stores:
                learning.keep_rankings(store.path, store.tracks, self.annotator)

    def _rest(self, _: None) -> None:
        self.activity = None

    def _fail_model(self, error: str) -> None:
        self.activity = None
        self.failures.append(error)

    def _fail_lesson(self, error: str) -> None:
        self.activity, self.is_learning = None, False
        self.messages.append(f"Nothing was learned. {error}")


def _suggest(source: Source, progress: Progress) -> FileReport:
    return suggest_file(source.path, source.settings, progress, only_new=True, left_out=source.left_out)
