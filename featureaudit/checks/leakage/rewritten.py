"""A column was rewritten when the outcome arrived.

Finds: columns that differ between this table and an earlier extract of it (`--reference`, with the
rows matched by `--key`) far more often, or far less, on the rows whose outcome arrived in between
than on the others. A column that changes for all rows alike, as an age does, is innocent.

Why: the table then holds what the column became after the outcome, and a model in use sees what it
was before. The link may be too weak to stand out in either table alone.

Wrong when: the change came between the extracts but before the outcome, as an early sign of it.
Extracts that are closer together tell the two apart.

Do: take the column from an extract made before the outcome, or drop it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featureaudit.analyses.labelled import SURPRISE
from featureaudit.analyses.references import Reference
from featureaudit.analyses.snapshots import Matched, Versions
from featureaudit.config.settings import Severity
from featureaudit.errors import NotRun
from featureaudit.facts.accusations import accusation
from featureaudit.facts.bars import bars
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, listed, percent
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.counts import crosstab
from featureaudit.stats.information import bits_of

MOST_CLASSES = 5
FEWEST_ROWS = 5  # On each side of a comparison.
RARE_ORIGIN = 0.05  # An earlier state that fewer of the outcomes come from is an error.
KINDS_OF_CHANGE = 5


@dataclass(frozen=True, eq=False)
class Arrival:
    """The matched rows with some outcome, and those that they are compared with."""

    rows: np.ndarray
    others: np.ndarray
    wording: str  # Follows "the rows where".
    dated: bool  # Whether the outcome is known to have come between the extracts.


@dataclass(frozen=True, eq=False)
class Rewriting:
    verb: str
    arrival: Arrival
    table: np.ndarray  # The others, then the arrivals × unchanged, then changed.

    @property
    def shares(self) -> np.ndarray:
        return self.table[:, 1] / self.table.sum(axis=1)

    def severity(self, min_ratio: float, min_odds: float) -> Severity | None:
        elsewhere, share = self.shares
        if share >= min_ratio * elsewhere:
            return "high"
        odds = (self.table[:, 1] + 0.5) / (self.table[:, 0] + 0.5)
        # Rows whose outcome is old stand still in any case.
        frozen = self.arrival.dated and odds[0] >= min_odds * odds[1]
        return "medium" if frozen or odds[1] >= min_odds * odds[0] else None


def run(
    scan: Scan, references: Sequence[Reference], *, min_ratio: float = 10.0, min_odds: float = 4.0
) -> Facts:
    reference = next((each for each in references if each.matched), None)
    if reference is None or (matched := reference.matched) is None:
        raise NotRun("It needs --key, and an earlier extract of the table as --reference.")
    sample = "a sample of " * matched.sampled
    yield f"Matched {sample}{counted(matched.rows, 'row')} with {reference.name}."
    yield from _key_faults(matched, reference.name)
    if not matched.enough:
        return
    compared = [column for column in scan.features if column.name in matched.columns]
    changed = [column for column in compared if matched.columns[column.name].changed.any()]
    arrivals = [
        a for a in _arrivals(scan, matched) if min(a.rows.sum(), a.others.sum()) >= FEWEST_ROWS
    ]
    yield f"Columns rewritten: {len(changed):,} of {len(compared):,}."
    if changed and not arrivals:
        yield _unjudged(changed, matched)
        return
    needed = SURPRISE + np.log2(max(len(changed) * len(arrivals), 1) * KINDS_OF_CHANGE)
    innocent = []
    for column in changed:
        found = [
            (severity, rewriting)
            for rewriting in _rewritings(column, matched.columns[column.name], arrivals)
            if bits_of(rewriting.table) >= needed
            and (severity := rewriting.severity(min_ratio, min_odds))
        ]
        if found:
            best = max(found, key=lambda f: (f[0] == "high", round(bits_of(f[1].table), 6)))
            yield _finding(column, *best, matched.sampled)
        else:
            innocent.append(column.name)
    if innocent:
        yield f"Much alike whatever the outcome: {listed(innocent, 20)}."


def _arrivals(scan: Scan, matched: Matched) -> Iterator[Arrival]:
    target, now = scan.target, matched.target
    if target is None or now is None:
        return
    known, versions = ~np.isnan(now), matched.columns.get(target.name)
    moved = versions.changed & known if versions else np.zeros_like(known)
    outcomes = list(_outcomes(scan, target, now))
    if versions is None or moved.sum() < FEWEST_ROWS:
        for rows, name in outcomes:
            yield Arrival(rows, known & ~rows, f"{target.name} is {name}", dated=False)
        return
    states = (
        np.nan_to_num(versions.then, nan=np.inf) if scan.classifies else np.isnan(versions.then)
    )
    became = [(rows & moved, f"became {name}") for rows, name in outcomes]
    for rows, verb in [*became, (moved, "changed")]:
        # Only rows that stood as these did could have had the outcome too.
        origins, counts = np.unique(states[rows], return_counts=True)
        at_risk = np.isin(states, origins[counts >= RARE_ORIGIN * rows.sum()])
        wording = f"{target.name} {verb} since the earlier extract"
        yield Arrival(rows, at_risk & ~rows, wording, dated=True)


def _outcomes(scan: Scan, target: Column, now: np.ndarray) -> Iterator[tuple[np.ndarray, str]]:
    """The rows of each class but the commonest, or those with a high number."""
    if not scan.classifies:
        yield now > target.percentiles[50], "higher than its median"
        return
    codes = target.plan.binning(now)
    for code in np.argsort(-target.bin_rows[:-1], kind="stable")[1 : MOST_CLASSES + 1]:
        yield codes == code, f"“{target.bin_names[code]}”"


def _rewritings(
    column: Column, versions: Versions, arrivals: Sequence[Arrival]
) -> Iterator[Rewriting]:
    then, now, changed = versions.then, versions.now, versions.changed
    kinds = {"was filled in": changed & np.isnan(then), "was emptied": changed & np.isnan(now)}
    if versions.ordered and column.kind != "boolean":
        up, down = (
            ("moved later", "moved earlier") if column.kind == "datetime" else ("rose", "fell")
        )
        kinds |= {up: changed & (now > then), down: changed & (now < then)}
    for verb, happened in (kinds | {"changed": changed}).items():
        for arrival in arrivals if happened.any() else ():
            rows = arrival.rows | arrival.others
            yield Rewriting(verb, arrival, crosstab(arrival.rows[rows], happened[rows], (2, 2)))


def _finding(column: Column, severity: Severity, found: Rewriting, sampled: bool) -> Fact:
    (elsewhere, share), (others, rows) = found.shares.tolist(), found.table.sum(axis=1).tolist()
    claim = (
        f"{found.verb} on {percent(share)} of the rows where {found.arrival.wording}, and on "
        f"{percent(elsewhere)} of the others"
    )
    title = f"Rows on which {column.name} {found.verb}"
    shares = {"with the outcome": share, "the others": elsewhere}
    return accusation(
        [column],
        severity,
        f"{column.name} {claim}.",
        f"It {claim}.",
        remedy=f"Take {column.name} from an extract made before the outcome, or drop it.",
        details=(f"That compares {counted(rows, 'row')} with {counted(others, 'other')}.",),
        size=abs(share - elsewhere),
        sampled=sampled,
        chart=bars(title, "share of rows", shares, y_scale="share"),
    )


def _unjudged(changed: Sequence[Column], matched: Matched) -> Fact:
    names = tuple(column.name for column in changed)
    why = "there is no target" if matched.target is None else "too few outcomes arrived"
    return Fact(
        severity="low",
        columns=names,
        message=f"{listed(names)} changed since the earlier extract, and {why} to compare with.",
        remedy="Train on the values that were known at the moment of prediction.",
        key="unjudged",
        sampled=matched.sampled,
    )


def _key_faults(matched: Matched, reference: str) -> Iterator[Fact]:
    key = listed(matched.key)
    if not matched.enough:
        yield Fact(
            severity="medium",
            columns=matched.key,
            message=f"Too few rows match {reference} by {key} ({matched.rows:,}) to show when "
            "the columns are written, so it was compared as a separate table.",
            remedy="Give an earlier extract of this table, with the keys written the same way.",
            key="unmatched",
            stands_if_dropped=True,
        )
    elif matched.ambiguous:
        yield Fact(
            severity="low",
            columns=matched.key,
            message=f"The key ({key}) repeats or is missing on {percent(matched.ambiguous)} of "
            "the rows of an extract. Those rows were not compared.",
            remedy="Repeat --key for each column that it takes to identify a row.",
            key="ambiguous",
            size=matched.ambiguous,
            sampled=matched.sampled,
            stands_if_dropped=True,
        )
