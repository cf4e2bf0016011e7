"""Which findings make an audit fail."""

from featureaudit.result import Audit, Finding
from featureaudit.settings import SEVERITIES, Severity


def open_findings(audit: Audit, at_least: Severity, *, new_only: bool = False) -> list[Finding]:
    """Those that nobody has accepted. With no earlier run to go by, every one of them is new."""
    serious = SEVERITIES[: SEVERITIES.index(at_least) + 1]
    found = [f for f in audit.findings if f.severity in serious and not f.accepted]
    if new_only and audit.changes is not None:
        fresh = {*audit.changes.new, *audit.changes.worse}
        return [finding for finding in found if finding.id in fresh]
    return found


def failing(audit: Audit, fail_on: Severity | None, new_only: bool) -> list[Finding]:
    return open_findings(audit, fail_on, new_only=new_only) if fail_on else []


def news(audit: Audit, fail_on: Severity | None) -> list[Finding]:
    """What is worth an e-mail: low findings are, only to those who gate on them."""
    return open_findings(audit, "low" if fail_on == "low" else "medium", new_only=True)


def crashed_checks(audit: Audit) -> list[str]:
    """A sentence for each check that failed; with any, no audit can be called clean."""
    return [
        f"The check {run.check} failed. {run.value}"
        for run in audit.checks
        if run.status == "failed"
    ]
