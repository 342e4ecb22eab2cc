"""Replacing a user's file: whole or not at all, with backups, and never over somebody else's change."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from elan_mouthgest.corpus.xmlfile import parse
from elan_mouthgest.errors import MouthGestError

ORIGINAL_SUFFIX = ".original.bak"
PREVIOUS_SUFFIX = ".previous.bak"
_LOCK_WAIT_S = 60


class FileChangedError(MouthGestError):
    """The file is no longer what was read. Open it again and repeat the edit."""


def check_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    for name in (path, target):
        lock = name.with_name(f"~{name.name}.lock")
        if os.path.lexists(lock):
            raise MouthGestError(f"{path} is open in ELAN. Close it there; if it is not open, delete {lock}.")
    folder = next(parent for parent in target.parents if os.path.lexists(parent))
    if not folder.is_dir():
        raise MouthGestError(f"{path} cannot be written: {folder} is not a folder.")
    for place in (folder, target):
        if os.path.lexists(place) and not os.access(place, os.W_OK):
            raise MouthGestError(
                f"{path} cannot be written: {place} is read-only. Allow writing, or use --output-dir."
            )


def save(path: Path, data: bytes, expected: bytes | None) -> None:
    """Write `data` if the file still holds `expected`, which is None for a file that should not exist."""
    check_writable(path)
    target = Path(os.path.realpath(path))  # A symbolic link stays one.
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _exclusive(target):
            _refuse_if_changed(path, expected)
            with _staged(target, data, like=None if expected is None else target) as staged:
                parse(read_back := staged.read_bytes(), path)
                if read_back != data:
                    raise MouthGestError(
                        f"{path} was left as it was: the disk did not store the new version."
                    )
                if expected is not None:
                    _back_up(target, expected)
                # ELAN does not know our lock, so look once more at the last moment.
                _refuse_if_changed(path, expected)
    except OSError as error:
        raise MouthGestError(
            f"{path} could not be saved and was left as it was: {error.strerror or 'another run holds it'}."
        ) from error


@contextmanager
def _exclusive(target: Path) -> Iterator[None]:
    """Keep other runs out. The system drops the lock of a killed process, so none goes stale."""
    from filelock import FileLock  # Slow to import, and most commands never save.

    marker = target.with_name(f".{target.name}.saving")
    with FileLock(marker, timeout=_LOCK_WAIT_S):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows refuses, and filelock removes it there on release.
                marker.unlink()


def _refuse_if_changed(path: Path, expected: bytes | None) -> None:
    if (path.read_bytes() if path.exists() else None) != expected:
        raise FileChangedError(
            f"{path} was changed by another program meanwhile, so nothing was written. Try again."
        )


def _back_up(target: Path, content: bytes) -> None:
    for suffix in (ORIGINAL_SUFFIX, PREVIOUS_SUFFIX):
        backup = target.with_name(target.name + suffix)
        if suffix == PREVIOUS_SUFFIX or not backup.exists():
            with _staged(backup, content, like=target):
                pass


@contextmanager
def _staged(path: Path, data: bytes, like: Path | None) -> Iterator[Path]:
    """Write `data` beside `path`, which it replaces if the block succeeds.

    Under the lock the name can be a fixed one, so the next save clears away what a killed run left.
    """
    staged = path.with_name(f".{path.name}.new")
    staged.unlink(missing_ok=True)
    try:
        with staged.open("xb") as file:
            if like is not None:
                _copy_permissions(like, staged)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield staged
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def _copy_permissions(source: Path, destination: Path) -> None:
    status = source.stat()
    if hasattr(os, "chown"):
        # A team's shared file must keep its group. Only root may also keep another's ownership.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(destination, owner, group)
    with suppress(PermissionError):  # Memory sticks and some network drives have no permissions.
        shutil.copymode(source, destination)
