"""Sentences on how a table differs from the run before: rows, schema, drift and ranking."""

from collections.abc import Iterator

from featureaudit.phrasing import counted, listed, percent
from featureaudit.result import Audit

# Further down, and over fewer places, ranks swap by chance.
TOP = 10
LEAST_MOVE = 3


def table_notes(audit: Audit, previous: Audit, held: Audit | None) -> Iterator[str]:
    yield from _rows(audit.dataset.rows, previous.dataset.rows)
    yield from _schema(audit, previous)
    yield from _drift(audit, held)
    if (held or previous).provenance.settings.redact:
        yield "The previous run is redacted, so drift in the columns' values can't be seen."
    yield from _ranking(audit, previous)


def _rows(now: int, before: int) -> Iterator[str]:
    if now != before:
        verb, share = "rose" if now > before else "fell", percent(abs(now - before) / before)
        yield f"The row count {verb} by {share}, from {before:,} to {now:,}."


def _schema(audit: Audit, previous: Audit) -> Iterator[str]:
    now, before = ({c.name: c.kind for c in each.columns} for each in (audit, previous))
    if added := [name for name in now if name not in before]:
        yield f"{counted(len(added), 'column')} added: {listed(added)}."
    if removed := [name for name in before if name not in now]:
        yield f"{counted(len(removed), 'column')} removed: {listed(removed)}."
    changed = [
        f"{name} ({before[name]} to {kind})"
        for name, kind in now.items()
        if before.get(name, kind) != kind
    ]
    if changed:
        yield f"{counted(len(changed), 'column')} of another kind: {listed(changed)}."


def _drift(audit: Audit, held: Audit | None) -> Iterator[str]:
    for role in ("previous run", "baseline"):
        findings = [f for f in audit.findings if f.is_against(role) and f.severity != "low"]
        if columns := list(dict.fromkeys(name for f in findings for name in f.columns)):
            yield f"Drift against the {role}: {listed(columns)}."
    if held:
        yield (
            f"For drift, the previous run is that of {held.provenance.created[:10]}, until the "
            "changes found since then are undone or accepted."
        )


def _ranking(audit: Audit, previous: Audit) -> Iterator[str]:
    basis, basis_before = (a.provenance.settings for a in (audit, previous))
    if (basis.depth, basis.target) != (basis_before.depth, basis_before.target):
        return
    before = {entry.column: entry.rank for entry in previous.ranking}
    moves = [
        f"{entry.column} from {_place(before[entry.column])} to {_place(entry.rank)}"
        for entry in audit.ranking
        if entry.column in before and _moved(before[entry.column], entry.rank)
    ]
    if moves:
        yield f"Moved in the ranking: {listed(moves)}."


def _moved(before: int | None, now: int | None) -> bool:
    if before is None or now is None:
        return 0 < (before or now or 0) <= TOP
    return min(before, now) <= TOP and abs(before - now) >= LEAST_MOVE


def _place(rank: int | None) -> str:
    return "set aside" if rank is None else f"place {rank}"
