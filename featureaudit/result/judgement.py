"""The verdict that follows from an audit."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from featureaudit.config.settings import SEVERITIES
from featureaudit.phrasing import counted, listed
from featureaudit.result import Audit, Finding, Question, Status, Verdict
from featureaudit.result.verdict import MOST_ASKED

NO_TARGET = "Leakage cannot be judged without a target."


def judge(audit: Audit) -> Verdict:
    status, text = _judgement(audit)
    gaps = [NO_TARGET] if audit.target is None and status != "stop" else []
    families = [name for name in unchecked(audit) if audit.target or name != "leakage"]
    if families and status in ("confirm", "clear"):
        gaps.append(f"No {listed(families, joint='or')} check ran.")
    return Verdict(status=status, text=" ".join([text, *gaps]))


def judged(audit: Audit) -> Audit:
    return replace(audit, verdict=judge(audit))


def with_verdict(audit: Audit) -> Audit:
    """An audit that was stored without one asked nothing, which must not pass for an all-clear."""
    if audit.verdict:
        return audit
    ranked = [entry.column for entry in audit.ranking if entry.rank]
    names = (audit.selected or ranked[:MOST_ASKED]) if audit.target else ()
    return judged(replace(audit, to_confirm=tuple(Question(column=name) for name in names)))


def unchecked(audit: Audit) -> dict[str, str]:
    """The families of which no check ran, each with the commonest reason."""
    families = defaultdict(list)
    for run in audit.checks:
        families[run.check.partition("/")[0]].append(run)
    return {
        family: Counter(run.value for run in runs).most_common(1)[0][0]
        for family, runs in families.items()
        if all(run.status == "not run" for run in runs)
    }


def _judgement(audit: Audit) -> tuple[Status, str]:
    findings = _one_per_group(audit.findings)
    pressing = [f for f in findings if f.severity != "low" and not f.accepted]
    if any(finding.severity == "high" for finding in pressing):
        return "stop", f"Do not train on this table yet: {_what_blocks(pressing)}."
    if failed := sum(run.status == "failed" for run in audit.checks):
        return "review", f"The audit is incomplete: {counted(failed, 'check')} failed to run."
    if not any(entry.rank for entry in audit.ranking):
        return "review", "Nothing to train on: no usable feature is left."
    rests = "the score rests on" if audit.scores.honest else "a model would rest on"
    columns = f"{rests} {counted(len(audit.to_confirm), 'column')}"
    if pressing:
        problems = f"{_agree(len(pressing), 'probable problem', 'need')} a look"
        more = f", and {columns} to confirm" if audit.to_confirm else ""
        return "review", f"Review before training: {problems}{more}."
    ran = sum(run.status != "not run" for run in audit.checks)
    accepted = sum(bool(finding.accepted) for finding in findings)
    minor = len(findings) > accepted
    ground = f"{counted(ran, 'check')} found nothing {'serious' if minor else 'wrong'}"
    if accepted:
        ground += f" beyond {counted(accepted, 'accepted finding')}"
    if audit.to_confirm:
        undeclared = "that nobody has declared as known before the prediction"
        return "confirm", f"Confirm before training: {ground}, but {columns} {undeclared}."
    if audit.target is None:
        return "clear", f"No obstacle found: {ground}."
    if not audit.selected:
        return "clear", f"No obstacle found: {ground}, but no feature clearly predicts the target."
    declared = f"the columns that {rests} are declared as known before the prediction"
    return "clear", f"No obstacle to training: {ground}, and {declared}."


def _one_per_group(findings: Sequence[Finding]) -> list[Finding]:
    """Findings with a common cause count once, as the worst of them."""
    worst: dict[object, Finding] = {}
    for place, finding in enumerate(sorted(findings, key=lambda f: SEVERITIES.index(f.severity))):
        worst.setdefault((finding.group or place, bool(finding.accepted)), finding)
    return list(worst.values())


def _what_blocks(pressing: list[Finding]) -> str:
    high = [finding for finding in pressing if finding.severity == "high"]
    leaks = [f for f in high if f.family == "leakage" and f.proposals]
    leaking = {proposal.column for finding in leaks for proposal in finding.proposals}
    if leaking:
        first, told = f"{_agree(len(leaking), 'column', 'give')} away the target", len(leaks)
    else:
        first, told = f"{counted(len(high), 'serious problem')} must be settled", len(high)
    others = len(pressing) - told
    return f"{first}, and {_agree(others, 'more finding', 'need')} a look" if others else first


def _agree(count: int, noun: str, verb: str) -> str:
    return f"{counted(count, noun)} {verb}{'s' if count == 1 else ''}"
