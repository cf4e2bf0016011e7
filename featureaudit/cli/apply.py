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
        "apply audit.json loans.csv -o clean.csv --set-aside broken.csv",
    )
)
@click.argument("saved", metavar="AUDIT.json", type=options.PATH)
@click.argument("data", type=options.SOURCE)
@click.option(
    "-o", "--output", type=options.PATH, metavar="FILE", required=True, help="The table to write."
)
@click.option("--selected-only", is_flag=True, help="Keep only the selected features.")
@click.option(
    "--set-aside",
    type=options.PATH,
    metavar="FILE",
    help="Write the rows that break the audit's rules or its key to this file instead.",
)
@click.option(
    "--rule",
    "rules",
    metavar="SQL",
    multiple=True,
    help="Set rows aside by this rule, and not by the audit's. Repeatable.",
)
@options.reading
def apply(
    saved: Path, data: str, output: Path, selected_only: bool, set_aside: Path | None, **values: Any
) -> None:
    """Carry out an audit's recommendations on a table.

    DATA is the audited table or a newer one, and is never changed.
    """
    from featureaudit.advice.apply import apply_audit
    from featureaudit.config.options import settings_from
    from featureaudit.files import protect
    from featureaudit.reading.sources.paths import files_of
    from featureaudit.result.storage import read_audit

    settings = settings_from(options.given(values))
    for path in filter(None, (output, set_aside)):
        protect(files_of([saved, data]), path)
    for line in apply_audit(
        read_audit(saved),
        data,
        output,
        reading=settings.reading,
        selected_only=selected_only,
        set_aside=set_aside,
        rules=settings.rules,
    ):
        say(line)
