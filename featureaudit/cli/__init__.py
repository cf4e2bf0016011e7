"""The command line. Commands import what is heavy when they run, so that `--help` is quick."""

import click

from featureaudit.cli.apply import apply
from featureaudit.cli.completion import completion
from featureaudit.cli.explain import explain
from featureaudit.cli.guard import GuardedGroup
from featureaudit.cli.nightly import init, run, schedule
from featureaudit.cli.options import examples
from featureaudit.cli.report import render, report


@click.group(
    "featureaudit",
    cls=GuardedGroup,
    commands=[report, render, apply, explain, init, run, schedule, completion],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "report loans.csv --target defaulted --time applied_on -o audit.html",
        "explain",
        "init loans.csv --target defaulted",
    ),
)
@click.version_option(package_name="featureaudit", message="%(package)s %(version)s")
def main() -> None:
    """Audit a table before anyone trains on it: leakage, drift, redundancy, quality and ranking.

    Exit status: 0 done; 1 findings at or above --fail-on; 2 bad usage or input; 3 the audit or an
    output failed. Set FEATUREAUDIT_DEBUG=1 to see the traceback of an unexpected error.
    """
