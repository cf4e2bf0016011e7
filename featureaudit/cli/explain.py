"""`explain`."""

import re
import textwrap
from typing import TYPE_CHECKING

import click

from featureaudit.cli.console import say
from featureaudit.cli.options import examples

if TYPE_CHECKING:
    from featureaudit.checks.catalogue import Check


def _complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from featureaudit.checks.catalogue import all_checks

    return [check.name for check in all_checks() if check.name.startswith(typed)]


@click.command(epilog=examples("explain", "explain leakage", "explain quality/disguised-missing"))
@click.argument("name", metavar="[CHECK]", required=False, shell_complete=_complete)
def explain(name: str | None) -> None:
    """List the checks, or explain one.

    CHECK is a check's name, with or without its family; a family; or a finding's id.
    """
    from featureaudit.checks.catalogue import all_checks, find_check

    if name is None:
        say(_listing(list(all_checks())))
        say("\nFor more on one: featureaudit explain CHECK")
    elif family := [c for c in all_checks() if c.name.partition("/")[0] == name.rstrip("/")]:
        say(_listing(family))
    else:
        spellings = (name, re.sub(r"-[0-9a-f]{8}$", "", name))
        found = [check for check in all_checks() if check.name.partition("/")[2] in spellings]
        say("\n\n".join(map(_manual, found or [find_check(name)])))


def _listing(checks: list["Check"]) -> str:
    width = max((len(check.name) for check in checks), default=0)
    return "\n".join(f"{check.name:<{width}}  {check.title}" for check in checks)


def _manual(check: "Check") -> str:
    paragraphs = [f"{head}: {text}" for head, text in check.manual.items()]
    if check.thresholds:
        values = ", ".join(f"{name}={value}" for name, value in check.thresholds.items())
        paragraphs.append(f"Thresholds: {values}")
    wrapped = (textwrap.fill(text, 80, break_on_hyphens=False) for text in paragraphs)
    return "\n\n".join([f"{check.name}: {check.title}", *wrapped])
