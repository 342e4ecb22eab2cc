"""Replacing a file so that it is always whole, and noticing that one has changed."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elan_mouthgest.errors import MouthGestError

_SAMPLES = 8
_SAMPLE_BYTES = 16_384


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary path to write to, which takes the place of `path` if the block succeeds."""
    temporary = path.with_name(f".mouthgest-{secrets.token_hex(6)}.tmp")
    try:
        yield temporary
        if durable:
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def identity(path: Path) -> str:
    """Stands for a large file's content without reading it all, and survives moving and copying."""
    digest = hashlib.sha256()
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            for part in range(_SAMPLES + 1):
                file.seek(max(0, size - _SAMPLE_BYTES) * part // _SAMPLES)
                digest.update(file.read(_SAMPLE_BYTES))
    except OSError as error:
        raise MouthGestError(f"{path} cannot be read: {error.strerror}.") from error
    return f"{size}-{digest.hexdigest()[:24]}"
