"""Writes the pages that follow from the code. Run `python docs/generate.py` after changing it."""

import inspect
import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click
import msgspec

from featureaudit.checks.catalogue import all_checks
from featureaudit.cli import main
from featureaudit.result import FORMAT_VERSION, Audit

NOTICE = "<!-- Written by `python docs/generate.py`; change the code, not this page. -->"


def commands() -> Iterator[str]:
    yield from (NOTICE, "# Commands")
    root = click.Context(main, info_name="featureaudit")
    yield from _paragraphs(main.help)
    yield "`featureaudit --version` prints the release, and every command takes `--help`."
    for name, command in main.commands.items():
        ctx = click.Context(command, info_name=name, parent=root)
        yield f"## {name}"
        yield f"```text\nfeatureaudit {name} {' '.join(command.collect_usage_pieces(ctx))}\n```"
        yield from _paragraphs(command.help)
        options = [param for param in command.params if isinstance(param, click.Option)]
        if records := [record for option in options if (record := option.get_help_record(ctx))]:
            rows = (f"| `{flags}` | {text} |" for flags, text in map(_cells, records))
            yield "\n".join(["| Option | Meaning |", "|---|---|", *rows])
        examples = (command.epilog or "").partition("Examples:\n")[2]
        yield "\n".join(["```sh", *map(str.strip, examples.splitlines()), "```"])


def _paragraphs(text: str | None) -> list[str]:
    return [" ".join(part.split()) for part in inspect.cleandoc(text or "").split("\n\n")]


def _cells(record: tuple[str, str]) -> list[str]:
    return [" ".join(cell.split()).replace("|", "\\|") for cell in record]


def checks() -> Iterator[str]:
    yield from (NOTICE, "# Checks")
    yield (
        "`featureaudit explain CHECK` prints the same text. Change a threshold with "
        "`--threshold CHECK:NAME=VALUE`, or in the [config](nightly.md#the-config)."
    )
    rows = (f"| [`{c.name}`](#{c.name.replace('/', '')}) | {c.title} |" for c in all_checks())
    yield "\n".join(["| Check | Finds |", "|---|---|", *rows])
    for family, members in groupby(all_checks(), lambda check: check.name.partition("/")[0]):
        yield f"## {family.capitalize()}"
        for check in members:
            yield from (f"### {check.name}", f"{check.title}.")
            yield from (f"**{head}:** {text}" for head, text in check.manual.items())
            if thresholds := [f"`{name}={value}`" for name, value in check.thresholds.items()]:
                yield f"**Thresholds:** {', '.join(thresholds)}"


def schema() -> dict[str, object]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A featureaudit result, format {FORMAT_VERSION}",
        **msgspec.json.schema(Audit),
    }


def pages() -> dict[str, str]:
    return {
        "commands.md": "\n\n".join(commands()) + "\n",
        "checks.md": "\n\n".join(checks()) + "\n",
        "audit.schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
    }


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
