"""The steps that `report` and `run` share, from the start of an audit to its exit status."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING
from urllib.parse import quote

from msgspec.structs import replace

from featureaudit import report
from featureaudit.cli.console import coloured, complain, say
from featureaudit.errors import AuditError
from featureaudit.nightly.story import events_of
from featureaudit.phrasing import counted, listed
from featureaudit.report.outputs import write_outputs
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
    audit: Audit,
    outputs: Sequence[Path],
    charts: Path | None,
    gate: Gate,
    rows: "FlaggedRows",
    index: Path | None = None,
) -> Delivery:
    """Each HTML report links to the history's `index`, from wherever it is."""
    pages = {
        path: quote(Path(os.path.relpath(index, path.parent)).as_posix(), errors="surrogateescape")
        for path in outputs
        if index and path.suffix.lower() == ".html"
    }
    written, faults = write_outputs(audit, [p for p in outputs if p not in pages], charts, gate)
    written, faults = [*written, *rows.written], [*faults, *rows.faults]
    for path, link in pages.items():
        more = write_outputs(replace(audit, history=link), [path], None, gate)
        written, faults = written + more[0], faults + more[1]
    return Delivery(audit, gate.failing(audit), written, [*crashed_checks(audit), *faults])


def say_verdict(delivery: Delivery) -> None:
    say(verdict(delivery.audit, coloured()).rstrip("\n"), styled=True)
    if delivery.failing:
        say(f"\nThe gate fails on {counted(len(delivery.failing), 'finding')}:")
        _say_list([f"{f.severity:<8}  {f.id}  {listed(f.columns)}" for f in delivery.failing])


def say_news(name: str, audit: Audit, findings: Sequence[Finding]) -> None:
    events = events_of(audit, findings)
    say(f"{name}: {counted(len(events), 'finding')} to look at.")
    _say_list([event.line for event in events])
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
