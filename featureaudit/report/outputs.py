"""Where reports may go, and writing several so that one failure doesn't cost the rest."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from featureaudit import report
from featureaudit.errors import AuditError, InputError, unexpected
from featureaudit.files import protect, write_atomically
from featureaudit.phrasing import listed
from featureaudit.result import Audit
from featureaudit.result.gate import Gate

log = logging.getLogger(__name__)


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path], charts: Path | None) -> None:
    """Refuse at once what would otherwise fail, or do harm, after the audit has run."""
    for path in outputs:
        if path.suffix.lower() not in report.FORMATS:
            formats = listed(report.FORMATS, joint="or")
            raise InputError(f"The name {path} must end in {formats}, which picks the format.")
        protect(inputs, path)
    if charts is not None and os.path.isfile(charts):  # noqa: PTH113
        raise InputError(f"The charts need a folder, and {charts} is a file.")


def write_outputs(
    audit: Audit, outputs: Sequence[Path], charts: Path | None, gate: Gate
) -> tuple[list[Path], list[str]]:
    """The paths written, and a sentence for each that could not be."""
    failing = {finding.id for finding in gate.failing(audit)} if gate.fail_on else None
    written: list[Path] = []
    faults: list[str] = []
    by_format: dict[str, Path] = {}

    def attempt(path: Path, write: Callable[[], object]) -> bool:
        try:
            write()
        except AuditError as error:
            faults.append(str(error))
        except Exception as error:
            log.debug("Writing %s failed", path, exc_info=True)
            faults.append(f"Could not write {path}. {unexpected(error)}")
        else:
            written.append(path)
        return path in written

    for path in dict.fromkeys(outputs):
        if twin := by_format.get(path.suffix.lower()):
            attempt(path, partial(_copy, twin, path))
        elif attempt(path, partial(report.write_report, audit, path, failing)):
            by_format[path.suffix.lower()] = path
    if charts is not None:
        attempt(charts, lambda: report.write_charts(audit, charts))
    return written, faults


def _copy(source: Path, destination: Path) -> None:
    write_atomically(destination, source.read_bytes())
