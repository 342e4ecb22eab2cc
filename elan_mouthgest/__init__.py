"""Mouth-gesture suggestions for ELAN files. Names are loaded on first use, so importing this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elan_mouthgest.api import check as check
    from elan_mouthgest.api import classify as classify
    from elan_mouthgest.api import suggest as suggest
    from elan_mouthgest.api import suggest_eaf as suggest_eaf
    from elan_mouthgest.errors import MouthGestError as MouthGestError
    from elan_mouthgest.errors import UsageError as UsageError
    from elan_mouthgest.results import export as export
    from elan_mouthgest.results import report as report
    from elan_mouthgest.settings import load_settings as load_settings
    from elan_mouthgest.study.evaluation import evaluate as evaluate
    from elan_mouthgest.study.teaching import train as train

_HOMES = {
    **dict.fromkeys(("suggest", "check", "classify", "suggest_eaf"), "api"),
    **dict.fromkeys(("MouthGestError", "UsageError"), "errors"),
    **dict.fromkeys(("export", "report"), "results"),
    **dict.fromkeys(("train", "evaluate"), "study"),
    "load_settings": "settings",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
