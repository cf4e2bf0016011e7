"""One action per column: the findings' proposals weighed against each other and the ranking."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl
from msgspec.structs import replace

from featureaudit.advice import improvements
from featureaudit.advice.operations import BY_LABEL, CLEANING, LEARNT, ORDER, carry_out, learn
from featureaudit.advice.worth import Worth
from featureaudit.analyses.parts import compound_split
from featureaudit.phrasing import lowered
from featureaudit.ranking.ranking import Ranking
from featureaudit.reading.types.numbers import as_text
from featureaudit.result import Action, Finding, Proposal, Recommendation, Step
from featureaudit.result.advice import Ground
from featureaudit.result.dictionary import KNOWN_AFTER
from featureaudit.scanning.column import Column
from featureaudit.scanning.scan import Scan
from featureaudit.stats.spelling import folded
from featureaudit.triage.triage import Exclusion, Triaged

MOST_REASONS = 3
ROLES = {
    "target": "It is the target.",
    "time": "It orders the rows: split by it, and don't give it to the model.",
    "group": "It marks rows that belong together: split by it, and don't give it to the model.",
    "weight": "It weights the rows: fit and score by it, and don't give it to the model.",
    "key": "It identifies the rows: join by it, and don't give it to the model.",
}


@dataclass(frozen=True)
class Suggestion:
    """A proposal, and the finding that makes it, if any."""

    proposal: Proposal
    finding: Finding | None = None


def recommend(
    scan: Scan, done: Triaged, ranking: Ranking, keep: Collection[str] = ()
) -> tuple[Recommendation, ...]:
    """What triage has set aside stays aside. The rest is kept, mended, or dropped as useless.

    The columns to `keep` are the user's own decision, which overrides both.
    """
    scan = scan.setting_aside(done.excluded)
    suggestions = defaultdict(list)
    for finding in (finding for finding in done.findings if not finding.accepted):
        for proposal in finding.proposals:
            suggestions[proposal.column].append(Suggestion(proposal, finding))
    worth = Worth(scan, done.findings, ranking)
    for column in (c for c in scan.columns if c not in scan.aside):
        suggestions[column.name] = _improved(scan, column, suggestions[column.name], worth)
    plain = [c for c in scan.usable if c.kind == "numeric" and not _reshaped(suggestions[c.name])]
    for proposal in improvements.rescale(plain):
        suggestions[proposal.column].append(Suggestion(proposal))
    advice = []
    for column in scan.columns:
        own, excluded = suggestions[column.name], done.excluded.get(column.name)
        found = _decide(scan, column, own, excluded, worth.why_useless(column), worth)
        if column.name in keep and (excluded or found.action == "drop"):
            mended = _decide(scan, column, [s for s in own if s.proposal.step], None, "", worth)
            reason = f"The dictionary keeps it, against this advice: {lowered(found.reason)}"
            action: Action = "transform" if mended.steps else "keep"
            found = replace(found, action=action, reason=reason, steps=mended.steps, ground=None)
        advice.append(found)
    return tuple(advice)


def _reshaped(suggestions: Sequence[Suggestion]) -> bool:
    return any(r.proposal.step and r.proposal.step.operation not in CLEANING for r in suggestions)


def _improved(
    scan: Scan, column: Column, suggestions: list[Suggestion], worth: Worth
) -> list[Suggestion]:
    if column.role in ("key", "weight"):  # A key that is mended no longer joins.
        return []
    suggestions = [
        *suggestions,
        *(
            Suggestion(p)
            for p in improvements.flag(scan, column, [s.proposal for s in suggestions])
        ),
    ]
    if column.role in ("target", "group") or column.mixed:
        return suggestions
    if compound := compound_split(scan, column):
        return [
            *(suggestion for suggestion in suggestions if not _reshaped([suggestion])),
            Suggestion(compound),
        ]
    proposal = improvements.split_date(
        scan, column, worth.calendar if column is scan.time else None
    )
    alone = column.role == "feature" and column.name not in worth.combined
    if proposal is None and alone and not _reshaped(suggestions):
        proposal = improvements.bin_noisy(scan, column)
    return [*suggestions, Suggestion(proposal)] if proposal else suggestions


def _decide(
    scan: Scan,
    column: Column,
    suggestions: list[Suggestion],
    excluded: Exclusion | None,
    useless: str,
    worth: Worth,
) -> Recommendation:
    if excluded and excluded.action == "drop":
        drops = [suggestion for suggestion in suggestions if suggestion.proposal.action == "drop"]
        ground: Ground = "declared" if excluded.cause == KNOWN_AFTER else "faulty"
        return replace(_recommendation(column, "drop", drops, excluded.reason), ground=ground)
    if column.role != "feature":  # It is never dropped, and its values are only put right.
        suggestions = [r for r in suggestions if r.finding is None or not _reshaped([r])]
    review, transform = (
        [suggestion for suggestion in suggestions if suggestion.proposal.action == action]
        for action in ("review", "transform")
    )
    if column.role == "feature" and not excluded:
        if column.kind == "nested":
            reason = "It holds lists or records; a model needs them flattened into columns."
            return _recommendation(column, "review", [], reason)
        # A change of unit, say, can hide a column's worth: it must be repaired to be judged.
        in_doubt = any(r.finding and r.finding.family == "drift" for r in review)
        if useless and not (in_doubt or compound_split(scan, column)):
            return replace(_recommendation(column, "drop", [], useless), ground="adds little")
    if deciding := [*review, *transform]:
        steps = _steps(scan, column, [r.proposal.step for r in suggestions if r.proposal.step])
        reasons = list(dict.fromkeys(r.proposal.reason for r in deciding))[:MOST_REASONS]
        action: Action = "review" if review else "transform"
        return _recommendation(column, action, deciding, " ".join(reasons), steps)
    return _recommendation(column, "keep", [], ROLES.get(column.role) or worth.why_kept(column))


def _recommendation(
    column: Column, action: Action, suggestions: list[Suggestion], reason: str,
    steps: tuple[Step, ...] = (),
) -> Recommendation:  # fmt: skip
    findings = tuple(dict.fromkeys(r.finding.id for r in suggestions if r.finding))
    return Recommendation(
        column=column.name, action=action, reason=reason, steps=steps, findings=findings
    )


def _steps(scan: Scan, column: Column, proposed: list[Step]) -> tuple[Step, ...]:
    """In working order, with the parameters that `apply` needs, in a form that may be stored."""
    steps = {step.operation: step for step in reversed(proposed)}
    if steps.keys() & {"to-category", "group-rare-levels", "target-encode"}:
        # Codes have no size to cap or to scale.
        steps = {name: s for name, s in steps.items() if name not in ("cap-outliers", "log")}
    if "to-number" in steps:
        steps = {name: step for name, step in steps.items() if name in CLEANING[:4]}
    ordered = [steps[name] for name in ORDER if name in steps]
    if not steps.keys() & LEARNT:
        return tuple(ordered)
    values = column.cells[scan.uniform()]
    for place, step in enumerate(ordered):
        if step.operation in LEARNT and not (step.operation == "cap-outliers" and step.numbers):
            step = learn(step, values, scan.rows / scan.drawn)
            ordered[place] = _disclosed(column, step, values)
        values = carry_out(step, values).get("", values)
    return tuple(ordered)


def _disclosed(column: Column, step: Step, values: pl.Series) -> Step:
    if step.operation == "log":  # Its unit is a mere power of ten, which gives no value away.
        return step
    if step.operation not in BY_LABEL:
        return replace(step, numbers=column.show.parameters(step.numbers))
    rows = dict(as_text(values).drop_nulls().alias("label").value_counts().iter_rows())
    shown = tuple(label for label in step.labels if column.show.allows_label(label, rows[label]))
    withheld = set(step.labels) - set(shown)
    if step.operation == "merge-spellings":  # Only a label that has variants need be recognised.
        labels = pl.Series(list(rows), dtype=pl.String)
        withheld &= set(labels.filter(folded(labels).is_duplicated()))
    return replace(step, labels=shown, digests=column.show.digests(withheld))
