"""The audit from end to end: read, scan, check, rank, advise."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from msgspec.structs import replace

from featureaudit.advice.decide import recommend
from featureaudit.advice.reconcile import reconciled
from featureaudit.analyses.references import with_references
from featureaudit.checks.drift import overview as drift_overview
from featureaudit.checks.redundancy import overview as redundancy_overview
from featureaudit.checks.runner import run_checks, validate_options
from featureaudit.config.options import recorded
from featureaudit.config.settings import Settings
from featureaudit.describing.profile import profile
from featureaudit.describing.relation import relations
from featureaudit.describing.summary import dataset_of, in_order_of_urgency, target_of, with_price
from featureaudit.execution.cluster import workers_at
from featureaudit.ranking.analysis import analyse
from featureaudit.reading import open_table
from featureaudit.result import Audit, Provenance
from featureaudit.result.storage import as_stored
from featureaudit.scanning.evidence import ReferenceRole
from featureaudit.scanning.scan import scan

Progress = Callable[[str, float], None]  # What is starting, and the share of the work done.


def run_audit(
    data: Any,
    settings: Settings,
    *,
    references: Sequence[tuple[ReferenceRole, Any]] = (),
    command: str = "",
    now: datetime | None = None,
    progress: Progress = lambda step, done: None,
) -> Audit:
    """Audit `data`. A reference is anything that `data` can be, an audit's JSON, or an `Audit`."""
    now = now or datetime.now(UTC)
    validate_options(settings)
    with ExitStack() as stack:
        workers = stack.enter_context(workers_at(settings.scheduler))
        progress("Reading", 0.0)
        table = stack.enter_context(open_table(data, settings.read_request(), workers))
        progress("Counting", 0.25)
        evidence = with_references(scan(table, settings, workers), references, stack)
        evidence, runs = run_checks(evidence, now.date(), lambda name: progress(name, 0.5))
        progress("Ranking", 0.7)
        analysis = analyse(evidence)
        progress("Describing", 0.9)
        exhibits = (
            *analysis.exhibits,
            *redundancy_overview.exhibits(evidence),
            *drift_overview.exhibits(evidence),
        )
        related = relations(evidence, analysis.ranking)
        columns = tuple(
            replace(profile(column), relation=related.get(column.name))
            for column in evidence.columns
        )
        recommendations = recommend(evidence, analysis)
        findings = reconciled(evidence, recommendations)
    audit = Audit(
        dataset=dataset_of(evidence),
        target=target_of(evidence),
        provenance=Provenance(
            version=version("featureaudit"),
            created=now.isoformat(timespec="seconds"),
            command=command,
            settings=recorded(settings),
            files=table.files,
        ),
        columns=columns,
        findings=in_order_of_urgency([with_price(f, analysis.scores) for f in findings]),
        checks=tuple(runs),
        ranking=analysis.ranking,
        methods=analysis.methods,
        selected=analysis.selected,
        scores=analysis.scores,
        exhibits=exhibits,
        recommendations=recommendations,
        combinations=analysis.combinations,
    )
    return as_stored(audit)
