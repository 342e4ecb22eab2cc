"""ELAN files: reading them, finding signers, videos and spans, adding our tiers, and saving safely."""

from elan_mouthgest.corpus.adoption import adopt_plugin_tiers, unassigned_plugin_tiers
from elan_mouthgest.corpus.decisions import Decision, annotators, read_decisions, write_decisions
from elan_mouthgest.corpus.document import Document
from elan_mouthgest.corpus.intervals import Intervals, coincide, overlap_ms
from elan_mouthgest.corpus.opening import Files, find_inputs, from_pympi, new_document, open_document
from elan_mouthgest.corpus.project import write_project_tier
from elan_mouthgest.corpus.saving import FileChangedError
from elan_mouthgest.corpus.signers import find_signers, for_signer, label_tier
from elan_mouthgest.corpus.spans import choose_spans, gloss_during, glosses, signs_during
from elan_mouthgest.corpus.suggestions import (
    read_corrections,
    read_suggestions,
    recorded_fingerprint,
    suggestion_model,
    write_suggestions,
)
from elan_mouthgest.corpus.templates import class_colours, template_files
from elan_mouthgest.corpus.times import Annotation
from elan_mouthgest.corpus.views import find_views, named_video, remember_choice
from elan_mouthgest.corpus.vocabularies import vocabulary

__all__ = [
    "Annotation",
    "Decision",
    "Document",
    "FileChangedError",
    "Files",
    "Intervals",
    "adopt_plugin_tiers",
    "annotators",
    "choose_spans",
    "class_colours",
    "coincide",
    "find_inputs",
    "find_signers",
    "find_views",
    "for_signer",
    "from_pympi",
    "gloss_during",
    "glosses",
    "label_tier",
    "named_video",
    "new_document",
    "open_document",
    "overlap_ms",
    "read_corrections",
    "read_decisions",
    "read_suggestions",
    "recorded_fingerprint",
    "remember_choice",
    "signs_during",
    "suggestion_model",
    "template_files",
    "unassigned_plugin_tiers",
    "vocabulary",
    "write_decisions",
    "write_project_tier",
    "write_suggestions",
]
