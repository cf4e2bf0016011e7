"""`init`, `run` and `schedule`."""

import os
import shlex
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from featureaudit.cli import options
from featureaudit.cli.console import complain, progress_bar, say
from featureaudit.config.settings import SEVERITIES
from featureaudit.errors import InputError
from featureaudit.files import write_atomically
from featureaudit.phrasing import listed

CONFIG = "featureaudit.toml"
config_argument = click.argument("config", type=options.PATH, default=CONFIG)


@click.command(
    epilog=options.examples(
        "init loans.csv --target defaulted --time applied_on",
        "init postgresql://audit@db/shop --table orders --target returned",
    )
)
@click.argument("data", type=options.SOURCE)
@options.roles
@options.declarations
@options.rules
@click.option("--name", help="The audit's name. Default: the table's.")
@click.option(
    "-o",
    "--config",
    type=options.PATH,
    default=CONFIG,
    metavar="FILE",
    help=f"The file to write; it must not exist. Default: {CONFIG}.",
)
@click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES),
    default="high",
    help="The gate's severity. Default: high.",
)
@options.depth
@options.privacy
@options.reading
def init(
    data: str, name: str | None, config: Path, dictionary: str | None, fail_on: str, **values: Any
) -> None:
    """Write a config for auditing a table every night, and draft its data dictionary.

    The table is audited once, to check the options and to put the columns to confirm first in the
    dictionary. That is NAME-dictionary.csv beside the config, or --dictionary; one that exists is
    used as it is. A URL with a password is not written down.
    """
    from featureaudit.api import audit_once
    from featureaudit.config.options import settings_from
    from featureaudit.nightly.draft import draft_dictionary, questions_first
    from featureaudit.nightly.starter import URL_VARIABLE, Starter, may_hold_secret
    from featureaudit.report.text import printable

    if config.exists():
        raise InputError(f"{config} exists already. Add the audit to it, or give --config FILE.")
    name = name or options.stem_of(values["table"] or data)
    settings = settings_from(options.given(values))
    dictionary = dictionary or str(config.parent / f"{name}-dictionary.csv")
    starter = Starter(name, data, config, settings, dictionary, fail_on)
    path = Path(dictionary).expanduser()
    exists = os.path.lexists(path)
    if not exists and (path.suffix.lower() != ".csv" or path.resolve() == config.resolve()):
        raise InputError(f"There is no {path}. To have it drafted, give it a name ending in .csv.")
    with progress_bar(quiet=False) as progress:
        audit = audit_once(
            data,
            settings,
            dictionary=path if exists else None,
            progress=progress,
            while_open=starter.learn,
        )
    if not exists:
        write_atomically(path, draft_dictionary(questions_first(audit)))
    write_atomically(config, starter.text().encode())
    named = "" if config == Path(CONFIG) else f" {shlex.quote(str(config))}"
    say(f"Wrote {config}")
    say(f"Kept {path} as it is" if exists else f"Wrote {path}")
    if asked := [printable(question.column) for question in audit.to_confirm]:
        say(f"Under `known`, say before or after the moment of prediction for {listed(asked)}.")
    if may_hold_secret(data):
        say(f"The URL is not in it: put that in the environment variable {URL_VARIABLE}.")
    say(f"Try it with `featureaudit run{named}`, then see `featureaudit schedule{named}`.")


@click.command(
    epilog=options.examples(
        "run", "run nightly.toml --quiet", "run --only loans --depth deep", "run --pin-baseline"
    )
)
@config_argument
@click.option("--only", metavar="NAME", multiple=True, help="Run this audit alone. Repeatable.")
@options.quiet
@options.gate
@click.option("--pin-baseline", is_flag=True, help="Keep this run as the baseline for later ones.")
@click.option(
    "--wait",
    type=click.FloatRange(min=0),
    default=0,
    metavar="SECONDS",
    help="Wait this long for a run that is still going, instead of exiting with 3.",
)
@click.option(
    "--summary",
    type=options.PATH,
    metavar="FILE",
    help="Append each audit's Markdown to this file, such as $GITHUB_STEP_SUMMARY.",
)
@click.option(
    "--collect",
    type=options.PATH,
    metavar="DIR",
    help="Also copy this run's reports into DIR/NAME, such as for a CI artifact.",
)
@click.option("--history", type=options.PATH, metavar="DIR", help="The folder of the runs.")
@click.option("--source", type=options.SOURCE, metavar="DATA", help="The table to audit.")
@options.roles
@options.declarations
@options.rules
@options.outputs
@options.flagged_rows
@options.depth
@options.reference
@options.privacy
@options.reading
@options.tuning
@options.cover
def run(
    config: Path,
    only: tuple[str, ...],
    quiet: bool,
    pin_baseline: bool,
    wait: float,
    summary: Path | None,
    collect: Path | None,
    **values: Any,
) -> int:
    """Run a config's audits, and compare each with its history.

    CONFIG defaults to featureaudit.toml, and options override it. An audit that fails doesn't stop
    the others; the exit status is the worst.
    """
    from featureaudit.cli.running import Request, run_all

    overrides = options.given(values)
    return run_all(config, Request(only, overrides, quiet, wait, pin_baseline, summary, collect))


@click.command(
    epilog=options.examples(
        "schedule --at 04:30",
        "schedule --for systemd -o ~/.config/systemd/user",
        "schedule --for github -o .github/workflows",
    )
)
@config_argument
@click.option(
    "--for",
    "--format",
    "system",
    type=click.Choice(["cron", "systemd", "github"]),
    default="cron",
    help="A crontab line (the default), a systemd timer or a GitHub Actions workflow.",
)
@click.option(
    "--at",
    type=click.DateTime(["%H:%M"]),
    default="05:15",
    metavar="HH:MM",
    help="The time of day: local, but UTC on GitHub. Default: 05:15.",
)
@click.option(
    "--install",
    metavar="REQUIREMENT",
    help="What the workflow has pip install. Default: the git commit that this copy came from, "
    "or else the URL in the repository variable FEATUREAUDIT_SOURCE.",
)
@click.option(
    "-o",
    "--output",
    "folder",
    type=options.PATH,
    metavar="DIR",
    help="Write the files into this folder instead of printing them; none may exist.",
)
def schedule(
    config: Path, system: str, at: datetime, install: str | None, folder: Path | None
) -> None:
    """Print what runs a config every night. Nothing is installed or started."""
    from featureaudit.nightly import schedules, workflow
    from featureaudit.nightly.config import read_config

    jobs = read_config(config)
    if system == "github":
        plan = workflow.github(jobs, at.time(), install)
    else:
        plan = (schedules.cron if system == "cron" else schedules.systemd)(jobs, at.time())
    if folder is None:
        several = len(plan.files) > 1
        texts = (f"# {name}\n{text}" if several else text for name, text in plan.files.items())
        say("\n".join(texts).rstrip("\n"))
    else:
        if clash := [name for name in plan.files if (folder / name).exists()]:
            raise InputError(f"{folder / clash[0]} exists already. Remove it to write it afresh.")
        for name, text in plan.files.items():
            write_atomically(folder / name, text.encode())
            say(f"Wrote {folder / name}")
    complain(plan.next_step, "Next")
