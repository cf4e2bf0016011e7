"""Which findings are new, worse or resolved since the run before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from msgspec.structs import replace

from featureaudit.changes.incidents import (
    cause_of,
    in_their_groups,
    may_recur,
    obscured,
    premature,
    within_one_batch,
)
from featureaudit.changes.memory import Known, Memory
from featureaudit.changes.notes import table_notes
from featureaudit.config.settings import SEVERITIES, Acceptance, Depth, Settings, Severity
from featureaudit.result import Audit, Changes, Finding, Resolved
from featureaudit.result.changes import is_worse
from featureaudit.result.judgement import judged
from featureaudit.result.ledger import Ledger

DEPTHS = get_args(Depth)


@dataclass(frozen=True)
class Earlier:
    """The run before, and the one that drift is measured against if that is an older one."""

    audit: Audit
    memory: Memory
    held: Audit | None = None

    @classmethod
    def of(cls, audit: Audit) -> "Earlier":
        return cls(audit, first_memory(audit))

    @property
    def ledger(self) -> Ledger:
        return self.audit.ledger or Ledger()


def first_memory(audit: Audit) -> Memory:
    known = tuple(Known.of(finding, audit) for finding in audit.findings)
    successors = _successors(audit, Memory())
    return Memory(
        known=known, successors=successors, loads=_loads(audit), refreshed=audit.provenance.created
    )


def with_pinned_acceptances(settings: Settings, earlier: Earlier) -> Settings:
    """Give each acceptance the severity and size that its finding had when it was first accepted.

    Those travel from run to run in the audit's settings. A new reason makes a new acceptance.
    """
    pins = {(entry.id, entry.reason): entry for entry in earlier.audit.provenance.settings.accepted}
    last_seen: dict[str, Known | Finding] = {known.id: known for known in earlier.memory.known}
    last_seen |= {finding.id: finding for finding in earlier.audit.findings}
    accepted = []
    for entry in _under_own_ids(settings.accepted, earlier.memory):
        pin = pins.get((entry.id, entry.reason))
        level = (pin if pin and (pin.columns or pin.severity) else last_seen.get(entry.id)) or entry
        if entry.severity or entry.size:
            accepted.append(replace(entry, columns=level.columns))
        elif (entry.id, entry.reason) not in earlier.memory.spent:
            accepted.append(
                replace(entry, severity=level.severity, size=level.size, columns=level.columns)
            )
    return replace(settings, accepted=tuple(accepted))


def _under_own_ids(entries: Sequence[Acceptance], memory: Memory) -> Iterator[Acceptance]:
    """An alias may pass to a later change, so an acceptance stays with those that it first met."""
    for entry in entries:
        successors = None if entry.severity or entry.size else memory.successors.get(entry.id)
        yield from (replace(entry, id=id_) for id_ in successors or [entry.id])


def _successors(audit: Audit, memory: Memory) -> dict[str, tuple[str, ...]]:
    accepted = [f for f in audit.findings if f.accepted and f.family == "drift"]
    latest = {
        entry.id: ids
        for entry in audit.provenance.settings.accepted
        if (ids := tuple(f.id for f in accepted if entry.id in f.aliases))
    }
    return latest | {
        first: tuple(new for id_ in ids for new in latest.get(id_, [id_]))
        for first, ids in memory.successors.items()
    }


def compare(audit: Audit, earlier: Earlier) -> tuple[Audit, Memory]:
    """The audit with its `changes`, and what to remember of it."""
    before = _as_known(audit.findings, earlier.memory)
    change = {f.id: _change(f, before.get(f.id), audit) for f in audit.findings}
    fresh = [id_ for id_, word in change.items() if word]
    audit, waiting = judged(in_their_groups(audit, fresh)), premature(audit, earlier.memory, fresh)
    change |= {f.id: "" for f in audit.findings if _told_before(f, audit, earlier.memory, before)}
    change |= {f.id: "" for f in audit.findings if f.id in waiting or within_one_batch(f, audit)}
    lasting = {known.id for known in before.values()}
    gone = [known for known in earlier.memory.known if known.id not in lasting]
    unchecked = [k for k in gone if obscured(k, audit) or not _looked_for(k, audit)]
    gone = [known for known in gone if known not in unchecked]
    lapsed = [replace(known, absent=known.absent + 1) for known in gone if may_recur(known, audit)]
    gone = [known for known in gone if not known.absent]
    # Once a run that has the change is the one compared with, the change is no longer seen.
    absorbed = {known.id for known in gone if known.against_previous and earlier.held is None}
    unmended = absorbed | {known.id for known in gone if _out_of_sight(known, audit)}
    stale = _same_input(audit, earlier.audit)
    changes = Changes(
        since=earlier.audit.provenance.created,
        new=tuple(id_ for id_, word in change.items() if word == "new"),
        worse=tuple(id_ for id_, word in change.items() if word == "worse"),
        resolved=tuple(_resolved([k for k in gone if k.id not in unmended], audit, earlier.audit)),
        notes=(
            *([_stale_note(earlier.memory)] if stale else []),
            *table_notes(audit, earlier.audit, earlier.held),
            *dict.fromkeys(_acceptance_notes(audit, earlier.memory)),
        ),
        stale=stale,
    )
    accepted = audit.provenance.settings.accepted
    spent = [(entry.id, entry.reason) for entry in accepted if entry.id in absorbed]
    known = [
        before[f.id] if f.id in waiting else _remembered(f, before.get(f.id), change[f.id], audit)
        for f in audit.findings
        if f.id in before or f.id not in waiting
    ]
    memory = Memory(
        known=(*known, *unchecked, *lapsed),
        spent=tuple(dict.fromkeys([*earlier.memory.spent, *spent])),
        successors=_successors(audit, earlier.memory),
        loads=_loads(audit),
        refreshed=earlier.memory.refreshed if stale else audit.provenance.created,
    )
    return replace(audit, changes=changes), memory


def _as_known(findings: Sequence[Finding], memory: Memory) -> dict[str, Known]:
    """What is known of each finding, by its id. Losing a column changes that id, but is no news."""
    by_id = {known.id: known for known in memory.known}
    matched = {finding.id: by_id.pop(finding.id) for finding in findings if finding.id in by_id}
    for finding in (f for f in findings if f.id not in matched):
        for alias in finding.aliases.keys() & by_id.keys():
            # Its size was measured under that id, so only its growth carries over.
            known, now = by_id[alias], finding.aliases[alias]
            size = known.size * finding.size / now if known.size and finding.size and now else None
            matched[finding.id] = replace(known, size=size)
    for finding in (f for f in findings if f.columns and f.id not in matched):
        for known in by_id.values():
            alike = (known.check, known.key) == (finding.check, finding.key)
            if alike and set(finding.columns) < set(known.columns):
                matched[finding.id] = known
    return matched


def _change(finding: Finding, before: Known | None, audit: Audit) -> str:
    if finding.accepted:
        return ""
    if before is None:
        return "new"
    if before.accepted:
        entry = _acceptance_of(finding, audit)
        return "worse" if entry and not _lapsed(entry, audit) else "new"
    return "worse" if is_worse(finding, before.severity, before.size) else ""


def _loads(audit: Audit) -> dict[str, Severity]:
    faults = sorted((audit.ledger or Ledger()).faults, key=lambda f: -SEVERITIES.index(f.severity))
    return {fault.incident: fault.severity for fault in faults}


def _told_before(finding: Finding, audit: Audit, memory: Memory, before: dict[str, Known]) -> bool:
    """Whether it only restates a bad load that has been news, and makes it no graver."""
    cause = cause_of(finding, audit)
    if cause is None or (finding.id in before and before[finding.id].accepted):
        return False
    told = memory.loads.get(cause.incident)
    return told is not None and not is_worse(finding, told, None)


def _out_of_sight(known: Known, audit: Audit) -> bool:
    """Whether a finding has gone only because its check now looks elsewhere."""
    if known.check == "drift/reference-schema" and known.key.endswith(": lost"):
        return not {*known.columns} <= {column.name for column in audit.columns}
    # A bad day that is still in the table is followed for a while, and then only remembered.
    ledger = audit.ledger or Ledger()
    return bool(ledger.rows) and any(fault.id == known.id for fault in ledger.faults)


def _remembered(finding: Finding, before: Known | None, change: str, audit: Audit) -> Known:
    known = Known.of(finding, audit)
    if before and before.size and not change and before.severity == finding.severity:
        return replace(known, size=before.size)
    return known


def _looked_for(known: Known, audit: Audit) -> bool:
    """A finding whose check crashed, is turned off or needs more depth may well be there still."""
    settings = audit.provenance.settings
    if known.check in settings.checks and not settings.checks[known.check].enabled:
        return False
    status = next((run.status for run in audit.checks if run.check == known.check), None)
    shallower = DEPTHS.index(settings.depth) < DEPTHS.index(known.depth)
    return status != "failed" and not (status == "not run" and shallower)


def _resolved(gone: list[Known], audit: Audit, previous: Audit) -> Iterator[Resolved]:
    # An older message may quote values that this audit has to hide.
    then, now = previous.provenance, audit.provenance
    as_strict = then.settings.redact >= now.settings.redact and {*then.settings.show} <= {
        *now.settings.show
    }
    quotable = as_strict and then.version == now.version
    messages = {finding.id: finding.message for finding in previous.findings if quotable}
    groups = {finding.id: finding.group for finding in previous.findings}
    titles = {run.check: run.title for run in audit.checks}
    for known in gone:
        message = messages.get(known.id) or f"{titles.get(known.check, known.check)}."
        yield Resolved(
            id=known.id,
            check=known.check,
            severity=known.severity,
            message=message,
            group=groups.get(known.id, ""),
        )


def _same_input(audit: Audit, previous: Audit) -> bool:
    """By content, so that a file which is only packed or sorted anew is the same."""
    if audit.dataset.checksum and audit.dataset.checksum == previous.dataset.checksum:
        return True
    now, then = ((each.ledger or Ledger()).content.partition(":") for each in (audit, previous))
    if now[0] and now[0] == then[0]:  # Hashes differ between versions of polars.
        return now == then
    return audit.dataset.rows == previous.dataset.rows and audit.columns == previous.columns


def _stale_note(memory: Memory) -> str:
    return f"The input has not been refreshed: it is the same as on {memory.refreshed[:10]}."


def _acceptance_of(finding: Finding, audit: Audit) -> Acceptance | None:
    return next(
        (e for e in audit.provenance.settings.accepted if e.id in (finding.id, *finding.aliases)),
        None,
    )


def _lapsed(entry: Acceptance, audit: Audit) -> bool:
    return entry.has_expired(datetime.fromisoformat(audit.provenance.created).date())


def _acceptance_notes(audit: Audit, memory: Memory) -> Iterator[str]:
    """Why a finding counts although the config accepts its id."""
    renew = "To accept it as it stands, give a new reason."
    for finding in audit.findings:
        if finding.accepted:
            continue
        entry = _acceptance_of(finding, audit)
        if entry and _lapsed(entry, audit):
            yield f"The acceptance of {entry.id} expired on {entry.expires}."
        elif entry:
            yield f"{entry.id} is worse than when it was accepted. {renew}"
        elif finding.id in dict(memory.spent):
            yield f"{finding.id} is a later change than the one that was accepted. {renew}"
