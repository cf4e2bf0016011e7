"""Which findings make an audit fail, and which are news."""

from featureaudit.config.settings import SEVERITIES, Options, Severity
from featureaudit.errors import InputError
from featureaudit.result import Audit, Finding


class Gate(Options, frozen=True, kw_only=True):
    fail_on: Severity | None = None
    new_only: bool = False

    def __post_init__(self) -> None:
        if self.new_only and self.fail_on is None:
            raise InputError("To fail on new findings only, also say how severe: give --fail-on.")

    def failing(self, audit: Audit) -> list[Finding]:
        return _open_findings(audit, self.fail_on, self.new_only) if self.fail_on else []

    def news(self, audit: Audit) -> list[Finding]:
        """What is worth an e-mail: low findings are, only to those who gate on them."""
        return _open_findings(audit, "low" if self.fail_on == "low" else "medium", new_only=True)


def _open_findings(audit: Audit, at_least: Severity, new_only: bool) -> list[Finding]:
    """Those that nobody has accepted. With no earlier run to go by, every one of them is new."""
    serious = SEVERITIES[: SEVERITIES.index(at_least) + 1]
    found = [f for f in audit.findings if f.severity in serious and not f.accepted]
    if new_only and audit.changes is not None:
        fresh = {*audit.changes.new, *audit.changes.worse}
        return [finding for finding in found if finding.id in fresh]
    return found


def crashed_checks(audit: Audit) -> list[str]:
    """A sentence for each check that failed; with any, no audit can be called clean."""
    return [
        f"The check {run.check} failed. {run.value}"
        for run in audit.checks
        if run.status == "failed"
    ]
