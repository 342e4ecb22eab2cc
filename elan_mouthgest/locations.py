"""Where the package's own files and the user's cache are."""

import os
from pathlib import Path

import platformdirs

APP_NAME = "elan-mouthgest"

_PACKAGE = Path(__file__).parent
# Both folders lie inside an installed package, and beside it in a checkout.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES = _ROOT / "resources"
DEFAULT_MODEL = _ROOT / "models" / "default.safetensors"


def cache_folder() -> Path:
    """Holds only what can be computed or fetched again."""
    return Path(os.environ.get("ELAN_MOUTHGEST_CACHE") or platformdirs.user_cache_dir(APP_NAME, False))


def data_folder() -> Path:
    """Holds what must outlive a cleared cache."""
    return Path(os.environ.get("ELAN_MOUTHGEST_DATA") or platformdirs.user_data_dir(APP_NAME, False))
