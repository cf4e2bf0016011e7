"""The command line."""

from pathlib import Path
from typing import Any

import click

from featureaudit.errors import AuditError


@click.group()
def main() -> None:
    """Audit a table before anyone trains on it."""


@main.command()
@click.argument("data")
@click.option("--target")
@click.option("--time")
@click.option("--group")
@click.option("--depth", default="standard")
@click.option("--redact", is_flag=True)
@click.option("--reference")
@click.option("-o", "outputs", multiple=True, type=Path)
def report(data: str, reference: str | None, outputs: tuple[Path, ...], **options: Any) -> None:
    """Audit DATA."""
    from featureaudit.pipeline import run_audit
    from featureaudit.report import write_report
    from featureaudit.settings import Settings

    try:
        audit = run_audit(
            data, Settings(**options), references=[("reference", reference)] if reference else []
        )
        for path in outputs:
            write_report(audit, path)
    except AuditError as error:
        click.echo(str(error), err=True)
        raise SystemExit(error.exit_status) from None
    for finding in audit.findings:
        click.echo(f"{finding.severity} {finding.check}: {finding.message}")
