"""`apply`."""

from pathlib import Path
from typing import Any

import click

from featureaudit.cli import options
from featureaudit.cli.console import say


@click.command(
    epilog=options.examples(
        "apply audit.json loans.csv -o clean.parquet",
        "apply audit.json next-month.csv -o features.csv --selected-only",
    )
)
@click.argument("saved", metavar="AUDIT.json", type=options.PATH)
@click.argument("data", type=options.SOURCE)
@click.option(
    "-o", "--output", type=options.PATH, metavar="FILE", required=True, help="The table to write."
)
@click.option("--selected-only", is_flag=True, help="Keep only the selected features.")
@options.reading
def apply(saved: Path, data: str, output: Path, selected_only: bool, **values: Any) -> None:
    """Carry out an audit's recommendations on a table.

    DATA is the audited table or a newer one, and is never changed.
    """
    from featureaudit.advice.apply import apply_audit
    from featureaudit.config.options import settings_from
    from featureaudit.files import protect
    from featureaudit.reading.sources.paths import files_of
    from featureaudit.result.storage import read_audit

    reading = settings_from(options.given(values)).reading
    protect(files_of([saved, data]), output)
    audit = read_audit(saved)
    for line in apply_audit(audit, data, output, reading=reading, selected_only=selected_only):
        say(line)
