"""Learning from a corpus's own labels, and measuring models on them.

The names are looked up on first use, because all but `compare_annotators` load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elan_mouthgest.study.agreement import Agreement as Agreement
    from elan_mouthgest.study.agreement import compare_annotators as compare_annotators
    from elan_mouthgest.study.evaluation import Evaluation as Evaluation
    from elan_mouthgest.study.evaluation import evaluate as evaluate
    from elan_mouthgest.study.experiment import ExperimentReport as ExperimentReport
    from elan_mouthgest.study.experiment import run_experiment as run_experiment
    from elan_mouthgest.study.teaching import TrainingReport as TrainingReport
    from elan_mouthgest.study.teaching import train as train

_MODULES = {
    "agreement": ("Agreement", "compare_annotators"),
    "evaluation": ("Evaluation", "evaluate"),
    "experiment": ("ExperimentReport", "run_experiment"),
    "teaching": ("TrainingReport", "train"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
