"""The command line. Commands import what is heavy when they run, so that `--help` is quick."""

import gc
import os
import sys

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


def start() -> None:
    """The program's entry point. It owns the process, so it may tune what the API must not."""
    # The audit runs threads of its own, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    sys.setswitchinterval(0.0005)  # A thread back from numpy or polars waits less for the lock.
    try:
        # Globs are ours to expand, and a * in a query is none.
        main(prog_name="featureaudit", windows_expand_args=False)
    finally:
        gc.freeze()  # Spares the collections at exit.
