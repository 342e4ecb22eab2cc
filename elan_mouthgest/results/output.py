"""Writing a result file without harming the corpus."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elan_mouthgest.errors import MouthGestError, UsageError
from elan_mouthgest.files import replacing


def require_suffix(path: Path, *suffixes: str) -> None:
    """`--output *.eaf`, with the name forgotten, must not overwrite the first file of a corpus."""
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"The output must be a {' or '.join(suffixes)} file, not {path}.")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            yield temporary
    except OSError as error:
        raise MouthGestError(
            f"{path} cannot be written: {error.strerror}. If it is open in another program, close it."
        ) from error
