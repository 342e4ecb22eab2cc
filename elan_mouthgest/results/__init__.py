"""Handing results to other tools: a table, a report and ELAN templates."""

from elan_mouthgest.results.page import report
from elan_mouthgest.results.rows import Outcome
from elan_mouthgest.results.table import export
from elan_mouthgest.results.template import write_template

__all__ = ["Outcome", "export", "report", "write_template"]
