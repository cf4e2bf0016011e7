"""What the leakage checks share: the rows, the suspects, the guard against chance, the verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from featureaudit.config.settings import Severity
from featureaudit.errors import NotRun
from featureaudit.phrasing import percent
from featureaudit.result import Action, Finding, Proposal
from featureaudit.scanning.binning import Binning
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.information import mutual_information

ROWS = 20_000
FEWEST_ROWS = 20
MOST_SINGLED_OUT = 3
# A pattern must be about this many bits less likely than the search was wide: 1 in 30,000.
SURPRISE = 15
REMEDY = "Drop {them} before training, or rebuild {them} from what is known at prediction time."


@dataclass(frozen=True, eq=False)
class Contrast:
    """The target's classes as they are, or one of them against the rest. It holds no data."""

    names: list[str]
    binning: Binning
    merged: np.ndarray  # The class of each of the target's bins, "missing" included.

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return self.merged[self.binning(y)]


@dataclass(frozen=True, eq=False)
class Inquiry:
    evidence: Evidence
    target: Column
    rows: np.ndarray

    @classmethod
    def of(cls, evidence: Evidence, most: int = ROWS) -> "Inquiry":
        rows = evidence.labelled(most)
        if len(rows) < FEWEST_ROWS:
            raise NotRun(f"Fewer than {FEWEST_ROWS} rows have a target; chance could do anything.")
        return cls(evidence, evidence.need_target(), rows)

    @cached_property
    def y(self) -> np.ndarray:
        return self.target.values[self.rows]

    @cached_property
    def classes(self) -> np.ndarray:
        """The target's class, or its bin if it is a number."""
        return self.target.codes[self.rows].astype(np.intp)

    @property
    def sampled(self) -> bool:
        return len(self.rows) + self.target.infinite < self.target.bin_rows[:-1].sum()

    @property
    def class_count(self) -> int:
        return self.target.size - 1

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """All the classes, then each common one against the rest: a rule may define only one."""
        names, binning = self.target.bin_names[:-1], self.target.plan.binning
        bins = np.arange(self.target.size)
        found = [Contrast(names, binning, bins)]
        sizes = np.bincount(self.classes)
        for one in np.argsort(-sizes, kind="stable")[: MOST_SINGLED_OUT * (len(names) > 2)]:
            merged = np.append(bins[:-1] == one, 2)
            found.append(Contrast([f"not {names[one]}", names[one]], binning, merged))
        return found

    @cached_property
    def suspects(self) -> list[Column]:
        """The features not yet accused, so that one leak neither hides another nor counts twice."""
        accused = {
            proposal.column
            for finding in self.evidence.findings
            for proposal in finding.proposals
            if finding.severity != "low" or proposal.action == "drop"
        }
        return [c for c in self.evidence.features if c.varies and c.name not in accused]

    @property
    def numbers(self) -> list[Column]:
        return [column for column in self.suspects if column.kind in ("numeric", "boolean")]

    def values(self, column: Column) -> np.ndarray:
        return column.values[self.rows]

    def need_classes(self) -> None:
        if not self.evidence.classifies:
            raise NotRun("It applies to a target of classes.")

    def need_numeric_target(self) -> None:
        if not self.target.ordered or self.evidence.task == "binary":
            raise NotRun("It applies to a numeric target.")

    def beyond_chance(self, bits: float, tries: float = 1) -> bool:
        """Whether `bits` of evidence survive `tries` looks at each of the features."""
        return bits >= np.log2(max(len(self.evidence.features), 1) * tries) + SURPRISE


def bits_of(table: np.ndarray) -> float:
    """The evidence in a count table against independence: half its G statistic, in bits."""
    return mutual_information(table) * float(table.sum())


def support(holding: int, rows: int) -> str:
    share = "" if holding == rows else f" ({percent(holding / rows)})"
    return f"on {holding:,} of {rows:,} rows{share}"


def accuse(
    columns: Iterable[Column], severity: Severity, message: str, reason: str, **more: Any
) -> Finding:
    names = tuple(column.name for column in columns)
    remedy = REMEDY.format(them="it" if len(names) == 1 else "them")
    if severity != "high":
        remedy = f"Check when this is recorded. If not before the outcome: {_lower(remedy)}"
    action: Action = "drop" if severity == "high" else "review"
    return Finding(
        severity=severity,
        columns=names,
        message=message,
        proposals=tuple(Proposal(column=n, action=action, reason=reason) for n in names),
        **{"remedy": remedy, **more},
    )


def _lower(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def searched(columns: Sequence[Column]) -> str:
    return f"Columns searched: {len(columns):,}."
