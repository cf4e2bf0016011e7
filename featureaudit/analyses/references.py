"""Opens the data that an audit is compared with."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from featureaudit.describing.profile import profile
from featureaudit.reading import open_table
from featureaudit.result import Audit
from featureaudit.result.storage import read_audit
from featureaudit.scanning.evidence import Evidence, Reference, ReferenceRole
from featureaudit.scanning.scan import scan


def with_references(
    evidence: Evidence, sources: Sequence[tuple[ReferenceRole, Any]], stack: ExitStack
) -> Evidence:
    opened = tuple(_open(role, source, evidence, stack) for role, source in sources)
    return replace(evidence, references=opened)


def _open(role: ReferenceRole, source: Any, current: Evidence, stack: ExitStack) -> Reference:
    if _is_audit_file(source):
        source = read_audit(Path(source))
    if isinstance(source, Audit):
        return Reference(source.dataset.name, role, source.dataset.rows, source.columns)
    # A test set often lacks the target, so nothing that names a column may be required of it.
    settings = current.settings
    request = settings.read_request(tuple(column.name for column in current.columns))
    reading = msgspec.structs.replace(request, kinds={}, exclude=())
    table = stack.enter_context(open_table(source, reading, current.workers))
    names = {field.name for field in table.fields}
    group = settings.group if settings.group in names else None
    settings = msgspec.structs.replace(settings, target=None, time=None, group=group, edges={})
    evidence = scan(table, settings, current.workers)
    kept = (c for c in evidence.columns if c.name not in settings.reading.exclude)
    return Reference(table.name, role, table.rows, tuple(map(profile, kept)), evidence)


def _is_audit_file(source: Any) -> bool:
    """A `.json` file may as well be a table; an audit opens with its format version."""
    if not isinstance(source, str | Path) or not str(source).lower().endswith(".json"):
        return False
    if not Path(source).is_file():
        return False
    with Path(source).open("rb") as file:
        return re.match(rb'\s*\{\s*"format_version"', file.read(200)) is not None
