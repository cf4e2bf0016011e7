"""The Python API."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from featureaudit.audit_result import AuditResult, StrPath, path_of
from featureaudit.changes.compare import Earlier, compare, with_pinned_acceptances
from featureaudit.config.labels import with_column_names
from featureaudit.config.options import NAMES, settings_from
from featureaudit.config.settings import (
    Acceptance,
    CheckOptions,
    Depth,
    Kind,
    Paper,
    Rule,
    Settings,
    Severity,
    Task,
    Timing,
)
from featureaudit.config.validation import converted
from featureaudit.describing.command import repeating
from featureaudit.errors import AuditError
from featureaudit.reading.sources.paths import files_of
from featureaudit.report.outputs import check_outputs
from featureaudit.result import Audit
from featureaudit.result.gate import Gate
from featureaudit.result.storage import read_audit


def audit(
    data: Any,
    *,
    target: Any = None,
    time: str | None = None,
    group: str | None = None,
    key: str | Sequence[str] = (),
    segment: str | None = None,
    weight: str | None = None,
    task: Task | None = None,
    positive: str | int | None = None,
    label_delay: str | None = None,
    where: str | None = None,
    rules: str | Sequence[str | Rule | Mapping[str, Any]] = (),
    known: Mapping[str, Timing] | None = None,
    dictionary: Any = None,
    depth: Depth = "standard",
    reference: Any = None,
    previous: StrPath | AuditResult | None = None,
    outputs: StrPath | Sequence[StrPath] = (),
    charts: StrPath | None = None,
    flagged_rows: StrPath | None = None,
    fail_on: Severity | None = None,
    new_only: bool = False,
    redact: bool = False,
    show: str | Sequence[str] = (),
    sheet: str | None = None,
    query: str | None = None,
    table: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    missing: str | Sequence[str] = (),
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    kinds: Mapping[str, Kind] | None = None,
    exclude: str | Sequence[str] = (),
    bins: int = 10,
    edges: Mapping[str, Sequence[float]] | None = None,
    checks: Mapping[str, CheckOptions | Mapping[str, Any]] | None = None,
    accepted: Sequence[Acceptance | Mapping[str, Any]] = (),
    scheduler: str | None = None,
    title: str | None = None,
    author: str | None = None,
    purpose: str | None = None,
    owner: str | None = None,
    target_definition: str | None = None,
    paper: Paper = "A4",
) -> AuditResult:
    """Audit a table: a path, a database URL, or a pandas or polars frame, which is left as it is.

    The options are those of `featureaudit report`. `target` is a column's name or, for a frame, a
    series or array with a value for each row. `reference` is another table or an earlier
    audit; `previous` is an earlier audit of this one, against which `changes` are found.
    `dictionary` is a path or a frame. Nothing is written unless `outputs`, `charts` or
    `flagged_rows` ask for it. `fail_on` and `new_only` set the gate of `AuditResult.passed` and
    `AuditResult.assert_clean`.

    Raises `InputError` if the data or an option is at fault, and `AuditError` if an output fails.
    """
    if not isinstance(target, Hashable):
        from featureaudit.reading.sources.outside_target import joined

        data, target = joined(data, target)
    given = dict(locals())
    from featureaudit.advice.flagged import FlaggedRows

    settings = settings_from(with_column_names({name: given[name] for name in NAMES}))
    gate = converted({"fail_on": fail_on, "new_only": new_only}, Gate)
    paths = list(map(path_of, [outputs] if isinstance(outputs, str | os.PathLike) else outputs))
    inputs = files_of([data, reference, previous, dictionary])
    check_outputs(paths, inputs, None if charts is None else path_of(charts))
    other, last = (s.audit if isinstance(s, AuditResult) else s for s in (reference, previous))
    rows = FlaggedRows(
        data, settings, None if flagged_rows is None else path_of(flagged_rows), inputs
    )
    found = audit_once(data, settings, other, last, dictionary, while_open=rows)
    result = AuditResult(found, gate, inputs, rows)
    result.save(*paths, charts=charts)
    if rows.faults:
        raise AuditError(" ".join(rows.faults))
    return result


def load(path: StrPath) -> AuditResult:
    """Read back an audit that was saved as JSON."""
    return AuditResult(read_audit(path_of(path)))


def audit_once(
    data: Any,
    settings: Settings,
    reference: Any = None,
    previous: StrPath | Audit | None = None,
    dictionary: Any = None,
    progress: Callable[[str, float], None] = lambda step, done: None,
    while_open: Callable[..., None] = lambda *found: None,
) -> Audit:
    """An audit that keeps no history, though it may be given the one before."""
    from featureaudit.pipeline import run_audit

    command = repeating(
        data, settings, reference=reference, previous=previous, dictionary=dictionary
    )
    run = partial(run_audit, data, dictionary=dictionary, command=command, progress=progress)
    run = partial(run, while_open=while_open)
    references: list[Any] = [] if reference is None else [("reference", reference)]
    if previous is None:
        return run(settings, references=references)
    earlier = Earlier.of(previous if isinstance(previous, Audit) else read_audit(path_of(previous)))
    references.append(("previous run", earlier.audit))
    found = run(
        with_pinned_acceptances(settings, earlier), references=references, ledger=earlier.ledger
    )
    return compare(found, earlier)[0]
