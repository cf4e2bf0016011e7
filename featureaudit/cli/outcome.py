"""The steps that `report` and `run` share, from the start of an audit to its exit status."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from featureaudit import report
from featureaudit.cli.console import coloured, complain, say
from featureaudit.errors import AuditError
from featureaudit.phrasing import counted, listed
from featureaudit.report.groups import grouped
from featureaudit.report.outputs import write_outputs
from featureaudit.report.summary import Summary
from featureaudit.report.terminal import verdict
from featureaudit.report.text import printable
from featureaudit.result import Audit, Finding
from featureaudit.result.gate import Gate, crashed_checks

if TYPE_CHECKING:
    from featureaudit.advice.flagged import FlaggedRows

MOST_LISTED = 20


@contextmanager
def warming_up(outputs: Sequence[Path]) -> Iterator[None]:
    """Load the renderers on another core while the block runs the audit.

    Not scikit-learn: its import would hold the interpreter lock against the threads that read.
    """
    thread = Thread(target=report.warm_up, args=[{path.suffix for path in outputs}])
    thread.start()
    try:
        yield
    finally:
        thread.join()


@dataclass(frozen=True)
class Delivery:
    """An audit once its reports are written: what fails the gate, and what went wrong."""

    audit: Audit
    failing: list[Finding]
    written: list[Path]
    faults: list[str]

    @property
    def status(self) -> int:
        return AuditError.exit_status if self.faults else int(bool(self.failing))


def deliver(
    audit: Audit, outputs: Sequence[Path], charts: Path | None, gate: Gate, rows: "FlaggedRows"
) -> Delivery:
    written, faults = write_outputs(audit, outputs, charts, gate)
    written, faults = [*written, *rows.written], [*faults, *rows.faults]
    return Delivery(audit, gate.failing(audit), written, [*crashed_checks(audit), *faults])


def say_verdict(delivery: Delivery) -> None:
    say(verdict(delivery.audit, coloured()).rstrip("\n"), styled=True)
    if delivery.failing:
        say(f"\nThe gate fails on {counted(len(delivery.failing), 'finding')}:")
        _say_list([f"{f.severity:<8}  {f.id}  {listed(f.columns)}" for f in delivery.failing])


def say_news(name: str, audit: Audit, findings: Sequence[Finding]) -> None:
    groups = grouped(findings)
    say(f"{name}: {counted(len(groups), 'finding')} to look at.")
    change = Summary(audit).change if audit.changes else lambda finding: "new"
    _say_list(
        [
            f"{change(g.lead)} {g.lead.severity}: {g.lead.message}{g.also} [{g.lead.id}]".lstrip()
            for g in groups
        ]
    )
    for note in audit.changes.notes if audit.changes else ():
        say(f"  {printable(note)}")


def _say_list(lines: list[str]) -> None:
    if len(lines) > MOST_LISTED:
        lines = [*lines[:MOST_LISTED], f"and {len(lines) - MOST_LISTED:,} more, in the report"]
    say("\n".join(f"  {printable(line)}".rstrip() for line in lines))


def say_written(paths: Sequence[Path]) -> None:
    for path in paths:
        say(f"Wrote {nearby(path)}")


def nearby(path: Path) -> Path:
    """The path as short as it can be given from the current folder, without going up."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def complain_of(faults: Sequence[str], prefix: str = "") -> None:
    for fault in faults:
        complain(f"{prefix}{fault}")
