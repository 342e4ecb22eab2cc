"""Tracked frames on disk. Any entry may vanish or be damaged; it is then computed again."""

import hashlib
import os
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from elan_mouthgest.errors import UsageError
from elan_mouthgest.files import replacing
from elan_mouthgest.locations import cache_folder

LIMIT_VARIABLE = "ELAN_MOUTHGEST_CACHE_GB"
_DEFAULT_LIMIT_GB = 4
_written_since_trim = 0


def frames_folder() -> Path:
    return cache_folder() / "frames"


def limit_bytes() -> int:
    try:
        return int(float(os.environ.get(LIMIT_VARIABLE) or _DEFAULT_LIMIT_GB) * 1e9)
    except ValueError as error:
        raise UsageError(f"{LIMIT_VARIABLE} must be a number of gigabytes, such as 10.") from error


def size_bytes() -> int:
    return sum(size for _, size, _ in _entries())


def clear() -> None:
    """Remove every stored picture. The face models stay."""
    shutil.rmtree(frames_folder(), ignore_errors=True)


def load(key: str) -> np.ndarray | None:
    path = _path(key)
    try:
        # The zip's checksum is what finds damage.
        with zipfile.ZipFile(path) as archive, archive.open("rows.npy") as entry:
            rows = np.lib.format.read_array(entry)
        path.touch()
    except Exception:  # Damage shows as many kinds of error, and they all mean the same.
        return None
    return rows


def store(key: str, rows: np.ndarray) -> None:
    global _written_since_trim
    with suppress(OSError):  # A full or read-only cache only costs time.
        frames_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(_path(key), durable=False) as temporary, temporary.open("wb") as file:
            np.savez(file, rows=rows)
    # Listing the folder is slow, so it is done on the first write and then per 2% of the limit.
    is_due = _written_since_trim == 0
    _written_since_trim += rows.nbytes
    if _written_since_trim > limit_bytes() / 50:
        is_due, _written_since_trim = True, 1
    if is_due:
        _trim()


def _path(key: str) -> Path:
    return frames_folder() / f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}.npz"


def _entries() -> list[tuple[float, int, Path]]:
    entries = []
    for path in frames_folder().glob("*"):
        with suppress(OSError):
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    return entries


def _trim() -> None:
    room = limit_bytes()
    for _, size, path in sorted(_entries(), reverse=True):
        room -= size
        if room < 0:
            with suppress(OSError):
                path.unlink()
