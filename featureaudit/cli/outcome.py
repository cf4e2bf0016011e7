"""The steps that `report` and `run` share, from the start of an audit to its exit status."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from featureaudit import gate, report
from featureaudit.cli.console import coloured, complain, say
from featureaudit.errors import AuditError
from featureaudit.outputs import write_outputs
from featureaudit.phrasing import counted
from featureaudit.report.terminal import verdict
from featureaudit.result import Audit, Finding
from featureaudit.settings import Severity

MOST_LISTED = 20


@contextmanager
def warming_up(outputs: Sequence[Path]) -> Iterator[None]:
    """Load the renderers on another core while the block runs the audit."""
    thread = Thread(target=report.warm_up, args=[{path.suffix for path in outputs}])
    thread.start()
    try:
        yield
    finally:
        thread.join()


@dataclass(frozen=True)
class Outcome:
    audit: Audit
    failing: list[Finding]
    written: list[Path]
    faults: list[str]

    @property
    def status(self) -> int:
        return AuditError.exit_status if self.faults else int(bool(self.failing))


def deliver(
    audit: Audit,
    outputs: Sequence[Path],
    charts: Path | None,
    fail_on: Severity | None,
    new_only: bool,
) -> Outcome:
    failing = gate.failing(audit, fail_on, new_only)
    ids = {finding.id for finding in failing} if fail_on else None
    written, faults = write_outputs(audit, outputs, charts, ids)
    return Outcome(audit, failing, written, [*gate.crashed_checks(audit), *faults])


def say_verdict(outcome: Outcome) -> None:
    say(verdict(outcome.audit, coloured()).rstrip("\n"), styled=True)
    if outcome.failing:
        say(f"\nThe gate fails on {counted(len(outcome.failing), 'finding')}:")
        say(_listing([f"{f.severity:<6} {f.id}" for f in outcome.failing]))


def say_findings(heading: str, findings: Sequence[Finding]) -> None:
    say(heading)
    say(_listing([f"{f.severity:<6} {f.message} [{f.id}]" for f in findings]))


def _listing(lines: list[str]) -> str:
    if len(lines) > MOST_LISTED:
        lines = [*lines[:MOST_LISTED], f"and {len(lines) - MOST_LISTED:,} more, in the report"]
    return "\n".join(f"  {' '.join(line.splitlines())}" for line in lines)


def say_written(paths: Sequence[Path]) -> None:
    for path in paths:
        say(f"Wrote {path}")


def complain_of(faults: Sequence[str], prefix: str = "") -> None:
    for fault in faults:
        complain(f"{prefix}{fault}")
