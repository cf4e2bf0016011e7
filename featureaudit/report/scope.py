"""What a reviewer signs for: what was decided about the table, and what the audit cannot see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.phrasing import counted, listed, number
from featureaudit.report.summary import Summary, acceptance
from featureaudit.report.wording import scored_on_a_sample
from featureaudit.result import Audit, Declaration
from featureaudit.result.judgement import unchecked

_CHOICES = ("where", "weight", "task", "positive", "label_delay")


class Decision(NamedTuple):
    what: str
    columns: Sequence[str] = ()
    reason: str = ""
    finding: str = ""  # Its id.


def purpose(audit: Audit) -> dict[str, str | None]:
    cover = audit.provenance.settings.cover
    stated = {"Purpose": cover.purpose, "Owner": cover.owner}
    return (
        stated | {"Definition of the target": cover.target_definition} if audit.target else stated
    )


def declared(audit: Audit) -> list[Declaration]:
    """The dictionary's rows for the table's columns, with those that a model rests on first."""
    present = {column.name for column in audit.columns}
    entries = {entry.column: entry for entry in audit.dictionary if entry.column in present}
    names = (*audit.selected, *(question.column for question in audit.to_confirm), *entries)
    return [entries.get(n) or Declaration(column=n) for n in dict.fromkeys(names) if entries]


def decisions(summary: Summary) -> list[Decision]:
    """The user's exclusions, overrides and acceptances."""
    audit, settings = summary.audit, summary.audit.provenance.settings
    described = (entry for entry in audit.dictionary if entry.description)
    # The dictionary is the one place where a reason can be given for a column.
    reasons = {e.column: f"The dictionary says: {e.description}" for e in described}
    by_column = {
        "Excluded before the audit": settings.reading.exclude,
        "Left out, as known only afterwards": summary.known_after,
        "Kept, whatever the advice": [entry.column for entry in audit.dictionary if entry.keep],
        "Values shown, though they may be private": settings.show,
    }
    return [
        *_by_reason((what, n, reasons.get(n, "")) for what, ns in by_column.items() for n in ns),
        *_by_reason((f"Read as {kind}", n, "") for n, kind in settings.reading.kinds.items()),
        *_overrides(settings),
        *_acceptances(audit),
    ]


def left_out(summary: Summary) -> list[Decision]:
    """The features that the audit itself would keep from a model."""
    advice = {each.column: each for each in summary.audit.recommendations}
    aside = {entry.column for entry in summary.audit.ranking if entry.set_aside}
    lots = {
        "Dropped as faulty": summary.faulty,
        "Left out until reviewed": [name for name in summary.actions["review"] if name in aside],
        "Dropped as adding little": summary.idle,
    }
    return _by_reason((what, n, advice[n].reason) for what, names in lots.items() for n in names)


def _by_reason(entries: Iterator[tuple[str, str, str]]) -> list[Decision]:
    names = defaultdict(list)
    for what, name, reason in entries:
        names[what, reason].append(name)
    return [Decision(what, columns, reason) for (what, reason), columns in names.items()]


def _overrides(settings: Settings) -> Iterator[Decision]:
    for name, edges in settings.edges.items():
        yield Decision(f"Cut at {', '.join(map(number, edges))}", [name])
    reading = (n for n in ReadOptions.__struct_fields__ if n not in ("kinds", "exclude"))
    for group, names in ((settings, _CHOICES), (settings.reading, reading)):
        for name in (name for name in names if getattr(group, name)):
            value = getattr(group, name)
            shown = ", ".join(value) if isinstance(value, tuple) else value
            title = "Only rows where" if name == "where" else name.replace("_", " ").capitalize()
            yield Decision(title if value is True else f"{title}: “{shown}”")
    for check, options in settings.checks.items():
        changes = [f"{n.replace('_', ' ')} {number(v)}" for n, v in options.thresholds.items()]
        changes += [f"counted as {options.severity}"] if options.severity else []
        if changes or not options.enabled:
            yield Decision(f"Check {check}: {listed(changes) if options.enabled else 'turned off'}")


def _acceptances(audit: Audit) -> Iterator[Decision]:
    accepted = [finding for finding in audit.findings if finding.accepted]
    for finding in accepted:
        what = f"{finding.severity.capitalize()} finding {finding.id}"
        yield Decision(what, finding.columns, acceptance(finding), finding.id)
    in_force = {finding.accepted.reason for finding in accepted if finding.accepted}
    for entry in audit.provenance.settings.accepted:
        if entry.reason not in in_force:
            what = f"Acceptance of {entry.id}, not in force: it expired, or covers no finding now"
            yield Decision(what, entry.columns, entry.reason)


def limits(audit: Audit) -> list[str]:
    """Three lines on what the audit could not see."""
    dataset, asked = audit.dataset, len(audit.to_confirm)
    timing = (
        f"Nobody has confirmed this for {counted(asked, 'column')} that a model would rest on."
        if asked
        else "The audit takes the declarations on trust."
    )
    unmodelled = sum(c.role == "feature" and c.kind in ("text", "nested") for c in audit.columns)
    sampled = dataset.sample_rows < dataset.rows or scored_on_a_sample(audit)
    gaps = [
        f"searches or models saw only a sample of the {dataset.rows:,} rows" * sampled,
        f"{counted(unmodelled, 'column')} of free text or nested values went unmodelled"
        * bool(unmodelled),
        *(f"{family} was not checked" for family in unchecked(audit)),
    ]
    here = f" Here, {listed(gaps)}." if (gaps := list(filter(None, gaps))) else ""
    return [
        f"When a value is recorded: a column filled in after the outcome can look honest. {timing}",
        f"Faults that are faint, rare or of a kind that no check looks for.{here}",
        "Anything outside this table: how its rows were chosen, whether its values are true, and "
        "whether the cases met in use will be like them.",
    ]
