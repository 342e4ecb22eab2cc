"""What the review keeps in the user's data folder, away from the corpus and its disk."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.files import replacing
from elan_mouthgest.locations import data_folder
from elan_mouthgest.text import fold

FORMAT = 1


def stored_path(folder: str, files: Sequence[Path], annotator: str, suffix: str) -> Path:
    """The place for something about these files and this annotator, however their names are spelled."""
    names = sorted(os.path.normcase(os.path.realpath(path)) for path in files)
    digest = hashlib.sha256(json.dumps([names, fold(annotator)]).encode()).hexdigest()
    return data_folder() / folder / f"{digest[:24]}{suffix}"


def check_format(found: int, path: Path) -> None:
    if found > FORMAT:
        raise MouthGestError(f"{path} was written by a newer elan-mouthgest. Update this one to go on.")


def read_stored(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or damaged: these files hold conveniences, never decisions."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        check_format(content["format"], path)
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    return content


def write_stored(path: Path, content: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, durable=False) as temporary:
        temporary.write_text(json.dumps({"format": FORMAT, **content}), encoding="ascii")
