"""Frozen, serialisable types: the only thing that reports are rendered from."""

from featureaudit.result.advice import Action, Combination, Proposal, Recommendation, Step
from featureaudit.result.audit import FORMAT_VERSION, Audit, Dataset, Provenance, Target, Task
from featureaudit.result.base import Basis, Figure, Grid
from featureaudit.result.changes import Changes, Resolved
from featureaudit.result.charts import Chart, HeatMap, Mark, Plot, Series
from featureaudit.result.columns import (
    BinningTable,
    Box,
    ColumnProfile,
    Densities,
    Distribution,
    Relation,
    Role,
)
from featureaudit.result.dictionary import Declaration
from featureaudit.result.findings import Accepted, CheckRun, Finding, Segment
from featureaudit.result.groups import Protected, Stability, Subgroup
from featureaudit.result.ranking import Exhibit, Method, Ranked, Score, Scores
from featureaudit.result.verdict import Question, Status, Verdict

__all__ = [
    "FORMAT_VERSION", "Accepted", "Action", "Audit", "Basis", "BinningTable", "Box", "Changes",
    "Chart", "CheckRun", "ColumnProfile", "Combination", "Dataset", "Declaration", "Densities",
    "Distribution", "Exhibit", "Figure", "Finding", "Grid", "HeatMap", "Mark", "Method", "Plot",
    "Proposal", "Protected", "Provenance", "Question", "Ranked", "Recommendation", "Relation",
    "Resolved", "Role", "Score", "Scores", "Segment", "Series", "Stability", "Status", "Step",
    "Subgroup", "Target", "Task", "Verdict",
]  # fmt: skip
