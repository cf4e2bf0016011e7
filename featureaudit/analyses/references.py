"""Opens the data that an audit is compared with."""

import logging
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from featureaudit.analyses.arrivals import Watch
from featureaudit.analyses.snapshots import Matched, match_rows
from featureaudit.config.settings import Settings
from featureaudit.describing.profile import profile
from featureaudit.errors import InputError, did_you_mean
from featureaudit.reading import open_table
from featureaudit.reading.sources.paths import display_name, is_remote
from featureaudit.result import Audit, ColumnProfile
from featureaudit.result.ledger import Ledger
from featureaudit.result.storage import loads, read_audit
from featureaudit.rules.subset import like_rows
from featureaudit.scanning.passes import scan_table
from featureaudit.scanning.scan import Scan

log = logging.getLogger(__name__)

ReferenceRole = Literal["reference", "earlier extract", "previous run", "baseline"]
# A reference table in which the key finds this table's rows.
EARLIER_EXTRACT: ReferenceRole = "earlier extract"
_AUDIT = re.compile(rb'\s*\{\s*"format_version"')


@dataclass(frozen=True, eq=False)
class Reference:
    """Other data to compare with: a table, or only the profiles that an earlier audit kept."""

    name: str
    role: ReferenceRole
    rows: int
    profiles: tuple[ColumnProfile, ...]  # Without the columns that the user excludes.
    scan: Scan | None = None  # Its columns have encoders and bins of their own.
    matched: Matched | None = None
    ledger: Ledger | None = None  # That audit's own.
    watch: Watch | None = None  # Of the previous run: with the latest ledger, if that is later.


def open_reference(
    role: ReferenceRole, source: Any, current: Scan, settings: Settings, stack: ExitStack,
    watch: Watch | None = None,
) -> Reference:  # fmt: skip
    """A table stays open until the `stack` closes."""
    if is_remote(source) and display_name(source).lower().endswith(".json"):
        source = _audit_at(source) or source
    elif _is_audit_file(source):
        source = read_audit(Path(source))
    excluded = settings.reading.exclude
    if isinstance(source, Audit):
        if settings.key and role == "reference":
            log.warning("An audit holds no rows to match by --key. Give the earlier table itself.")
        kept = tuple(column for column in source.columns if column.name not in excluded)
        name, rows, watch = (
            source.dataset.name,
            source.dataset.rows,
            watch if role == "previous run" else None,
        )
        return Reference(name, role, rows, kept, ledger=source.ledger, watch=watch)
    # A test set often lacks the target, so nothing that names a column may be required of it.
    reading = replace(settings.read_request(tuple(current.by_name)), kinds={}, exclude=())
    workers = current.table.workers
    table = stack.enter_context(open_table(source, reading, workers))
    table = like_rows(table, settings.where, workers)
    names = [field.name for field in table.fields]
    group = settings.group if settings.group in names else None
    key = tuple(dict.fromkeys(settings.key)) if role == "reference" else ()
    if absent := [name for name in key if name not in names]:
        hint = did_you_mean(absent[0], names)
        raise InputError(f"The reference has no column {absent[0]!r} (given as --key).{hint}")
    keys = tuple(c.name for c in current.columns if c.role == "key" and c.name in names)
    unset: dict[str, Any] = dict.fromkeys(
        ("target", "time", "segment", "weight", "task", "positive", "label_delay")
    )
    settings = replace(settings, **unset, group=group, key=keys, edges={}, show=())
    scan = scan_table(table, settings, workers)
    kept = tuple(profile(column) for column in scan.columns if column.name not in excluded)
    matched = match_rows(current, scan, key) if key else None
    role = EARLIER_EXTRACT if matched and matched.enough else role
    return Reference(table.name, role, table.rows, kept, scan, matched)


def _is_audit_file(source: Any) -> bool:
    """A `.json` file may as well be a table; an audit opens with its format version."""
    if not isinstance(source, str | Path) or not str(source).lower().endswith(".json"):
        return False
    if not Path(source).is_file():
        return False
    with Path(source).open("rb") as file:
        return _AUDIT.match(file.read(200)) is not None


def _audit_at(url: str) -> Audit | None:
    from featureaudit.reading.sources.remote import content_if

    content = content_if(url, _AUDIT)
    return loads(content, display_name(url)) if content else None
