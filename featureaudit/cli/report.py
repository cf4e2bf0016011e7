"""`report` and `render`."""

from pathlib import Path
from typing import Any

import click

from featureaudit.cli import options
from featureaudit.cli.console import progress_bar
from featureaudit.config.settings import Severity
from featureaudit.errors import AuditError, InputError
from featureaudit.result.gate import Gate


@click.command(
    epilog=options.examples(
        "report loans.csv --target defaulted --time applied_on -o audit.html -o audit.pdf",
        "report calls.csv --target bought --known duration=after --dictionary columns.csv",
        "report june.csv --target churned --key customer --reference march.csv",
        "report test.csv --reference train.csv --depth quick",
        "report loans.csv --target defaulted --fail-on high -o audit.md -o audit.xml",
        "report orders.csv --key order --rule 'shipped >= ordered' --flagged-rows bad.xlsx",
        "report sqlite:///shop.db --table orders --target returned",
    )
)
@click.argument("data", type=options.SOURCE)
@options.roles
@options.declarations
@options.rules
@options.outputs
@options.flagged_rows
@options.depth
@options.reference
@click.option(
    "--previous",
    type=options.PATH,
    metavar="AUDIT.json",
    help="An earlier audit of this table; the report opens with what has changed.",
)
@options.gate
@options.quiet
@options.privacy
@options.reading
@options.tuning
@options.cover
def report(
    data: str,
    outputs: tuple[Path, ...],
    charts: Path | None,
    flagged_rows: Path | None,
    reference: str | None,
    dictionary: str | None,
    previous: Path | None,
    fail_on: Severity | None,
    new_only: bool | None,
    quiet: bool,
    **values: Any,
) -> int:
    """Audit a table, and write the reports.

    DATA is a CSV, Parquet, Arrow, Excel, JSON, SAS, Stata or SPSS file, or a folder or glob of
    them, here or at an s3://, gs://, az:// or https:// URL; a database's URL or file; or - for
    standard input. Without -o, the report is NAME-audit.html in the current folder. A database's
    password may come from FEATUREAUDIT_DB_PASSWORD.
    """
    from featureaudit.api import audit_once
    from featureaudit.cli import outcome
    from featureaudit.config.options import settings_from
    from featureaudit.reading.sources.paths import files_of
    from featureaudit.report.outputs import check_outputs

    settings = settings_from(options.given(values))
    gate = Gate(fail_on=fail_on, new_only=bool(new_only))
    if new_only and not previous:
        raise InputError("--new-only needs --previous AUDIT.json, to know which findings are old.")
    outputs = outputs or (Path(f"{options.stem_of(data)}-audit.html"),)
    inputs = files_of([data, reference, previous, dictionary])
    check_outputs(outputs, inputs, charts)
    with progress_bar(quiet) as progress:
        with outcome.warming_up(outputs):
            from featureaudit.advice.flagged import FlaggedRows

            rows = FlaggedRows(data, settings, flagged_rows, inputs)
            audit = audit_once(data, settings, reference, previous, dictionary, progress, rows)
        progress("Writing", 0.95)
        done = outcome.deliver(audit, outputs, charts, gate, rows)
    if not quiet:
        outcome.say_verdict(done)
        outcome.say_written(done.written)
    elif news := gate.news(audit) if previous else done.failing:
        outcome.say_news(audit.dataset.name, audit, news)
        outcome.say_written(done.written)
    outcome.complain_of(done.faults)
    return done.status


@click.command(epilog=options.examples("render audit.json -o audit.html -o audit.pdf"))
@click.argument("saved", metavar="AUDIT.json", type=options.PATH)
@options.outputs
@options.cover
def render(saved: Path, outputs: tuple[Path, ...], charts: Path | None, **cover: Any) -> int:
    """Rebuild reports from an audit's JSON, without the data.

    Without -o, the report is AUDIT.html beside the JSON.
    """
    from msgspec.structs import replace

    from featureaudit.cli import outcome
    from featureaudit.report.outputs import check_outputs, write_outputs
    from featureaudit.result.storage import read_audit

    audit = read_audit(saved)
    outputs = outputs or (() if charts else (saved.with_suffix(".html"),))
    check_outputs(outputs, [saved], charts)
    settings = audit.provenance.settings
    settings = replace(settings, cover=replace(settings.cover, **options.given(cover)))
    audit = replace(audit, provenance=replace(audit.provenance, settings=settings))
    written, faults = write_outputs(audit, outputs, charts, Gate())
    outcome.say_written(written)
    outcome.complain_of(faults)
    return AuditError.exit_status if faults else 0
