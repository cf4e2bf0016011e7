"""One night's audit: measured against the history, and then added to it."""

from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from featureaudit.changes.compare import compare, first_memory, with_pinned_acceptances
from featureaudit.changes.memory import Memory
from featureaudit.errors import InputError
from featureaudit.files import write_atomically
from featureaudit.nightly.config import Job
from featureaudit.nightly.history import History
from featureaudit.nightly.places import Located
from featureaudit.phrasing import counted
from featureaudit.report.index import RunSummary
from featureaudit.report.summary import Summary
from featureaudit.result import Audit, Finding
from featureaudit.result.storage import dumps


@dataclass(frozen=True)
class Night:
    job: Job
    audit: Audit
    before: Memory
    memory: Memory
    pin_baseline: bool

    @property
    def news(self) -> list[Finding]:
        """What is new or worse, and whatever fails a gate that has just been changed."""
        gate = self.job.gate
        ids = {finding.id for finding in gate.news(self.audit)}
        if (gate.fail_on, gate.new_only) != (self.before.fail_on, self.before.new_only):
            ids |= {finding.id for finding in gate.failing(self.audit)}
        return [finding for finding in self.audit.findings if finding.id in ids]

    @property
    def alarm(self) -> str:
        """A sentence, on the night when the input becomes overdue."""
        days = self.job.limits.stale_after_days
        if days and self.memory.overdue and not self.before.overdue:
            since = self.memory.refreshed[:10]
            return f"The input has not been refreshed for {counted(days, 'day')}, since {since}."
        return ""


def audit_tonight(
    job: Job,
    places: Located,
    history: History,
    *,
    now: datetime,
    command: str,
    pin_baseline: bool,
    progress: Callable[[str, float], None],
    while_open: Callable[..., None],
) -> Night:
    from featureaudit.pipeline import run_audit

    if pin_baseline and places.baseline:
        raise InputError("The config names a baseline. Remove that key to pin this run instead.")
    earlier = history.latest()
    baseline = places.baseline or history.pinned_baseline()
    sources: dict[Any, Any] = {
        "reference": places.reference,
        "previous run": earlier and (earlier.held or earlier.audit),
        "baseline": None if pin_baseline else baseline,
    }
    with chdir(job.config.parent):  # Also makes globs and SQLite URLs relative to the config.
        audit = run_audit(
            places.source,
            with_pinned_acceptances(job.settings, earlier) if earlier else job.settings,
            references=[(role, source) for role, source in sources.items() if source],
            dictionary=places.dictionary,
            command=command,
            now=now.astimezone(UTC),
            progress=progress,
            while_open=while_open,
        )
    audit, memory = compare(audit, earlier) if earlier else (audit, first_memory(audit))
    days = job.limits.stale_after_days
    unchanged_for = now.astimezone(UTC).date() - datetime.fromisoformat(memory.refreshed).date()
    before = earlier.memory if earlier else Memory()
    memory = replace(
        memory,
        fail_on=job.gate.fail_on,
        new_only=job.gate.new_only,
        overdue=days is not None and unchanged_for >= timedelta(days),
    )
    return Night(job, audit, before, memory, pin_baseline)


def record(night: Night, history: History, staged: Path, *, delivered: bool) -> None:
    """Add the night to the history. News that was not `delivered` whole is news again next time."""
    memory, job, audit = night.memory, night.job, night.audit
    hold = memory.unsettled and not night.pin_baseline
    if not delivered:
        memory = replace(night.before, refreshed=memory.refreshed, spent=memory.spent)
    history.record(staged, _summary_of(audit), memory, hold)
    if night.pin_baseline:
        write_atomically(history.baseline, dumps(audit))
    if delivered:  # A run that failed must not push out one that is whole.
        now = datetime.fromisoformat(audit.provenance.created)
        history.prune(job.limits.keep_runs, job.limits.keep_days, now)
    history.write_index(job.name)


def _summary_of(audit: Audit) -> RunSummary:
    counts, score = Summary(audit).counts, audit.scores.honest
    return RunSummary(
        created=audit.provenance.created,
        rows=audit.dataset.rows,
        high=counts["high"],
        medium=counts["medium"],
        low=counts["low"],
        new=len(audit.changes.new) if audit.changes else sum(counts.values()),
        score=score.value if score else None,
        metric=score.metric if score else "",
        status=audit.verdict.status if audit.verdict else None,
    )
