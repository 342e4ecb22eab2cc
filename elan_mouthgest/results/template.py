"""Writing an inventory's ELAN template and vocabulary."""

import re
from collections.abc import Sequence
from pathlib import Path

from elan_mouthgest.corpus import template_files
from elan_mouthgest.errors import MouthGestError
from elan_mouthgest.inventory import Inventory, default_inventory
from elan_mouthgest.results.output import writing


def write_template(
    folder: str | Path = ".", inventory: Inventory | None = None, signers: Sequence[str] = ()
) -> list[Path]:
    """Write NAME.etf, NAME.ecv and the template's colours in NAME.pfsx. No other content is overwritten."""
    inventory = inventory or default_inventory()
    stem = re.sub(r"[^\w-]+", "-", inventory.name).strip("-") or "custom"
    files = {Path(folder, stem + suffix): data for suffix, data in template_files(inventory, signers).items()}
    for path, data in files.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == data):
            raise MouthGestError(f"{path} already exists. Move it away, or choose another --output-dir.")
    for path, data in files.items():
        with writing(path) as temporary:
            temporary.write_bytes(data)
    return list(files)
