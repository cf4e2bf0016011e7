"""One action per column: the findings' proposals weighed against each other and the ranking."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from featureaudit.advice import improvements
from featureaudit.advice.operations import CLEANING, LEARNT, ORDER, carry_out, learn
from featureaudit.advice.worth import Worth
from featureaudit.ranking.analysis import Analysis
from featureaudit.result import Action, Finding, Proposal, Recommendation, Step
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence

MOST_REASONS = 3
ROLES = {
    "target": "It is the target.",
    "time": "It orders the rows: split by it, and don't give it to the model.",
    "group": "It marks rows that belong together: split by it, and don't give it to the model.",
}


@dataclass(frozen=True)
class Voice:
    proposal: Proposal
    finding: Finding | None = None


def recommend(evidence: Evidence, analysis: Analysis) -> tuple[Recommendation, ...]:
    voices = defaultdict(list)
    for finding in (finding for finding in evidence.findings if not finding.accepted):
        for proposal in finding.proposals:
            voices[proposal.column].append(Voice(proposal, finding))
    worth = Worth(evidence, analysis)
    for column in evidence.columns:
        voices[column.name] = _improved(evidence, column, voices[column.name], worth)
    plain = [c for c in evidence.usable if c.kind == "numeric" and not _reshaped(voices[c.name])]
    for proposal in improvements.rescale(plain):
        if not evidence.by_name[proposal.column].hidden:
            voices[proposal.column].append(Voice(proposal))
    return tuple(_decide(evidence, c, voices[c.name], worth) for c in evidence.columns)


def _reshaped(voices: Sequence[Voice]) -> bool:
    return any(v.proposal.step and v.proposal.step.operation not in CLEANING for v in voices)


def _improved(evidence: Evidence, column: Column, voices: list[Voice], worth: Worth) -> list[Voice]:
    if column.role in ("target", "group") or column.name in evidence.leaks:
        return voices
    # In a column of compounds, having many levels is only a symptom.
    causes = [v for v in voices if not (v.finding and v.finding.check == "cardinality/many-levels")]
    if column.mixed or any(voice.proposal.action == "drop" for voice in causes):
        return voices
    if compound := improvements.split_compound(evidence, column):
        return [*(voice for voice in causes if not _reshaped([voice])), Voice(compound)]
    proposal = improvements.split_date(evidence, column)
    alone = column.role == "feature" and not (column.hidden or column.name in worth.combined)
    if proposal is None and alone and not _reshaped(voices):
        proposal = improvements.bin_noisy(evidence, column)
    return [*voices, Voice(proposal)] if proposal else voices


def _decide(
    evidence: Evidence, column: Column, voices: list[Voice], worth: Worth
) -> Recommendation:
    if column.role != "feature":
        # The target, the time and the group are never dropped, and their values only put right.
        voices = [
            v
            for v in voices
            if v.finding is None or (v.proposal.action != "drop" and not _reshaped([v]))
        ]
    by_action: dict[Action, list[Voice]] = defaultdict(list)
    for voice in voices:
        by_action[voice.proposal.action].append(voice)
    if drops := by_action["drop"]:
        return _recommendation(column, "drop", drops, drops[0].proposal.reason)
    if column.role == "feature" and column.name not in evidence.leaks:
        if column.kind == "nested":
            reason = "It holds lists or records; a model needs them flattened into columns."
            return _recommendation(column, "review", [], reason)
        # A change of unit, say, can hide a column's worth: it must be repaired to be judged.
        in_doubt = any(v.finding and v.finding.family == "drift" for v in by_action["review"])
        if not in_doubt and (reason := worth.why_useless(column)):
            return _recommendation(column, "drop", [], reason)
    steps = _steps(evidence, column, [v.proposal.step for v in voices if v.proposal.step])
    deciding = [*by_action["review"], *by_action["transform"]]
    reasons = list(dict.fromkeys(voice.proposal.reason for voice in deciding))[:MOST_REASONS]
    if deciding:
        action: Action = "review" if by_action["review"] else "transform"
        return _recommendation(column, action, deciding, " ".join(reasons), steps)
    return _recommendation(column, "keep", [], ROLES.get(column.role) or worth.why_kept(column))


def _recommendation(
    column: Column, action: Action, voices: list[Voice], reason: str, steps: tuple[Step, ...] = ()
) -> Recommendation:
    findings = tuple(dict.fromkeys(voice.finding.id for voice in voices if voice.finding))
    return Recommendation(
        column=column.name, action=action, reason=reason, steps=steps, findings=findings
    )


def _steps(evidence: Evidence, column: Column, proposed: list[Step]) -> tuple[Step, ...]:
    """In working order, with the parameters that `apply` needs and that the audit may show."""
    steps = {step.operation: step for step in reversed(proposed)}
    if steps.keys() & {"to-category", "group-rare-levels", "target-encode"}:
        # Codes have no size to cap or to scale.
        steps = {name: s for name, s in steps.items() if name not in ("cap-outliers", "log")}
    if "to-number" in steps:
        steps = {name: step for name, step in steps.items() if name in CLEANING[:3]}
    ordered = [steps[name] for name in ORDER if name in steps]
    if not steps.keys() & LEARNT:
        return tuple(ordered)
    values = column.cells[evidence.uniform()]
    for place, step in enumerate(ordered):
        # A logarithm's unit is a mere power of ten, which gives no value away.
        if not step.numbers and (not column.hidden or step.operation == "log"):
            step = ordered[place] = learn(step, values, evidence.rows / evidence.drawn)
        if step.operation not in LEARNT or step.numbers or step.labels:
            values = carry_out(step, values).get("", values)
    return tuple(ordered)
