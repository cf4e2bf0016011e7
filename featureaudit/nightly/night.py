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
from featureaudit.nightly.story import events_of, summary_of
from featureaudit.phrasing import counted
from featureaudit.result import Audit, Finding
from featureaudit.result.changes import Event
from featureaudit.result.ledger import Ledger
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
    def to_send(self) -> list[Event]:
        """The news, and what could not be sent before and has not come up again."""
        news = self.news
        again = {finding.id for finding in news}
        late = [event for event in self.before.unsent if event.id not in again]
        if self.job.settings.redact:  # It may be from before the values were hidden.
            late = [replace(event, message="See that run's report.") for event in late]
        return [*events_of(self.audit, news), *late]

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
            ledger=earlier.ledger if earlier else Ledger(),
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


def record(night: Night, history: History, staged: Path, faults: list[str], sent: bool) -> None:
    """Add the night to the history. After any of the `faults`, its news is news again next time."""
    memory, job, audit = night.memory, night.job, night.audit
    hold = memory.unsettled and not night.pin_baseline
    if faults:
        memory = replace(night.before, refreshed=memory.refreshed, spent=memory.spent)
    memory = replace(memory, unsent=() if sent else tuple(night.to_send))
    history.record(staged, summary_of(audit, faults), memory, hold)
    if night.pin_baseline:
        write_atomically(history.baseline, dumps(audit))
    if not faults:  # A run that failed must not push out one that is whole.
        now = datetime.fromisoformat(audit.provenance.created)
        history.prune(job.limits.keep_runs, job.limits.keep_days, now)
    history.write_index(job.name)
