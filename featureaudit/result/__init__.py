"""Frozen, serialisable types: the only thing that reports are rendered from."""

from featureaudit.result.advice import Action, Combination, Proposal, Recommendation, Step
from featureaudit.result.audit import FORMAT_VERSION, Audit, Dataset, Provenance, Target, Task
from featureaudit.result.base import Basis, Figure, Grid
from featureaudit.result.changes import Changes, Resolved
from featureaudit.result.charts import Chart, HeatMap, Mark, Plot, Series
from featureaudit.result.columns import Box, ColumnProfile, Densities, Distribution, Relation, Role
from featureaudit.result.findings import Accepted, CheckRun, Finding
from featureaudit.result.ranking import Exhibit, Method, Ranked, Score, Scores

__all__ = [
    "FORMAT_VERSION", "Accepted", "Action", "Audit", "Basis", "Box", "Changes", "Chart", "CheckRun",
    "ColumnProfile", "Combination", "Dataset", "Densities", "Distribution", "Exhibit", "Figure",
    "Finding", "Grid", "HeatMap", "Mark", "Method", "Plot", "Proposal", "Provenance", "Ranked",
    "Recommendation", "Relation", "Resolved", "Role", "Score", "Scores", "Series", "Step", "Target",
    "Task",
]  # fmt: skip
