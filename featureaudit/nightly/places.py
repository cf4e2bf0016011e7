"""Fills in the `${VARIABLES}`, `{name}`, `{date}` and `{time}` of a job's sources and outputs."""

import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import asdict

from featureaudit.errors import InputError
from featureaudit.nightly.config import Job, Places

# A doubled dollar sign or opening brace stands for a single one.
_FIELD = re.compile(r"(?P<doubled>\$\$|\{\{)|\$\{(?P<variable>\w+)\}|\{(?P<field>\w+)\}")


@dataclass(frozen=True)
class Located:
    """Sources stay as text, since they may be URLs or globs, and relative to the config."""

    source: str
    reference: str | None
    baseline: str | None
    dictionary: str | None
    outputs: tuple[Path, ...]
    charts: Path | None
    flagged_rows: Path | None
    history: Path


def locate(job: Job, now: datetime) -> Located:
    fields = {"name": job.name, "date": f"{now:%Y-%m-%d}", "time": f"{now:%H%M%S}"}

    def path(template: str) -> Path:
        return job.config.parent / _filled(template, fields)

    places = job.places
    return Located(
        source=_filled(places.source, fields),
        reference=_filled(places.reference, fields) if places.reference else None,
        baseline=_filled(places.baseline, fields) if places.baseline else None,
        dictionary=_filled(places.dictionary, fields) if places.dictionary else None,
        outputs=tuple(map(path, places.outputs)),
        charts=path(places.charts) if places.charts else None,
        flagged_rows=path(places.flagged_rows) if places.flagged_rows else None,
        history=history_of(job),
    )


def history_of(job: Job) -> Path:
    return job.config.parent / _filled(job.places.history, {}) / job.name


def targets_of(job: Job) -> list[str]:
    """The URLs to notify."""
    return [_filled(url, {"name": job.name}) for url in _each(job.places.notify)]


def literal(text: str) -> str:
    """The template that gives exactly this text."""
    return text.replace("$", "$$").replace("{", "{{")


def variables_in(places: Places) -> dict[str, list[str]]:
    """By the key that holds them."""
    return {
        key: [
            m["variable"] for text in _each(value) for m in _FIELD.finditer(text) if m["variable"]
        ]
        for key, value in asdict(places).items()
    }


def _each(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value or ()


def _filled(template: str, fields: dict[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        if match["doubled"]:
            return match[0][0]
        if field := match["field"]:
            if field not in fields:
                known = ", ".join(f"{{{name}}}" for name in fields) or "none"
                raise InputError(f"Unknown placeholder {match[0]}. Here there are: {known}.")
            return fields[field]
        if not (text := os.environ.get(match["variable"])):
            raise InputError(f"The environment variable {match['variable']} is not set.")
        # A password may hold characters that mean something in a URL.
        in_login = "://" in template[: match.start()] and "@" in template[match.end() :]
        return quote(text, safe="") if in_login else text

    return os.path.expanduser(_FIELD.sub(value, template))  # noqa: PTH111 (Path would fold "//")
