"""What a model file says about itself. Reading this needs no torch."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from safetensors import SafetensorError, safe_open

from elan_mouthgest.clipspec import ClipSpec
from elan_mouthgest.errors import UsageError
from elan_mouthgest.inventory import Inventory
from elan_mouthgest.locations import DEFAULT_MODEL
from elan_mouthgest.yamlfile import Record, validated

FORMAT_VERSION = 1
METADATA_KEY = "elan-mouthgest"


class ModelCard(Record):
    """`labels` names the network's outputs in order: the inventory's gestures and any other outcomes."""

    format_version: int = FORMAT_VERSION
    name: str
    network: Literal["compact", "paper"]
    inventory: Inventory
    labels: tuple[str, ...]
    clip: ClipSpec
    threshold: float = Field(default=0.5, ge=0, le=1)
    """The least probability at which a gesture is suggested for an unmarked span."""
    mark_odds: float = Field(default=1.0, gt=0)
    """How likely an `other` or `hidden` span is to carry a gesture mark, relative to a gesture."""
    training_data: str = ""
    participants: tuple[str, ...] = ()
    label_counts: dict[str, int] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _labels_are_the_inventorys(self) -> Self:
        if not set(self.inventory.gestures) <= set(self.labels) <= set(self.inventory.labels):
            raise ValueError("its labels do not match its classes")
        return self


def read_card(path: Path | None = None) -> ModelCard:
    """The card of a model file, or of the default model."""
    path = path or DEFAULT_MODEL
    if not path.is_file():
        raise UsageError(f"The model {path} does not exist.")
    try:
        with safe_open(path, framework="numpy") as file:
            fields: dict[str, Any] = json.loads((file.metadata() or {})[METADATA_KEY])
        is_newer = fields["format_version"] > FORMAT_VERSION
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f'{path} is damaged, or is not a model made by "elan-mouthgest train".') from error
    if is_newer:
        raise UsageError(f"{path} was made by a newer elan-mouthgest. Update this program to use it.")
    return validated(ModelCard, fields, f"The model {path}")


def model_id(path: Path | None = None) -> str:
    """Names these very weights in the user's files, as in `default-3fa91c2e`."""
    name, path = read_card(path).name, path or DEFAULT_MODEL
    status = path.stat()
    return f"{name}-{_digest(path, status.st_ino, status.st_mtime_ns)[:8]}"


@lru_cache(maxsize=8)
def _digest(path: Path, _inode: int, _modified: int) -> str:
    """Of the whole file, since teaching changes only a small part of it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
