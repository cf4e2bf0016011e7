"""The table and its target, as the result describes them."""

from collections.abc import Sequence

from msgspec.structs import replace

from featureaudit.config.settings import SEVERITIES
from featureaudit.result import Dataset, Finding, Scores, Target
from featureaudit.scanning.evidence import Evidence


def dataset_of(evidence: Evidence) -> Dataset:
    table, time, group = evidence.table, evidence.time, evidence.group
    return Dataset(
        name=table.name,
        rows=evidence.rows,
        columns=len(evidence.columns),
        sample_rows=len(evidence.positions),
        checksum=table.checksum(),
        reading=table.notes,
        format=table.format,
        time=time.name if time else None,
        time_inferred=time is not None and time.role != "time",
        group=group.name if group else None,
        references=tuple(reference.name for reference in evidence.references),
    )


def target_of(evidence: Evidence) -> Target | None:
    target = evidence.target
    if target is None or evidence.task is None:
        return None
    classes = target.bin_rows[:-1].nonzero()[0].tolist() if evidence.classifies else []
    return Target(
        name=target.name,
        task=evidence.task,
        rows=int(target.bin_rows[:-1].sum()),
        classes=tuple(target.bin_names[place] for place in classes),
        counts=tuple(int(target.bin_rows[place]) for place in classes),
    )


def with_price(finding: Finding, scores: Scores) -> Finding:
    """A leak's finding, with what the leaks add to a model's score."""
    honest, leaky = scores.honest, scores.leaky
    if not (honest and leaky and finding.family == "leakage" and finding.proposals):
        return finding
    if finding.severity == "low" or finding.accepted:
        return finding
    price = (
        f"The cross-validated {honest.metric} is {leaky.value:.3f} with the table's leaks, and "
        f"{honest.value:.3f} without them."
    )
    return replace(finding, details=(*finding.details, price))


def in_order_of_urgency(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Accepted findings last; otherwise by severity, then as the checks ran."""
    return tuple(sorted(findings, key=lambda f: (bool(f.accepted), SEVERITIES.index(f.severity))))
