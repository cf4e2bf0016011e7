"""`featureaudit.toml`: named audits, each with its source, settings, outputs and gate."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from featureaudit.config.options import NAMES, settings_from
from featureaudit.config.settings import Options, Settings
from featureaudit.config.validation import converted, refuse_unknown
from featureaudit.errors import InputError, did_you_mean
from featureaudit.result.gate import Gate

DEFAULT_NAME = "featureaudit.toml"
DEFAULT_HISTORY = "audit-history"
Count = Annotated[int, Meta(ge=1, le=100_000)]


class Places(Options, frozen=True, kw_only=True):
    """Where an audit reads and writes, with `${VARIABLES}` and `{date}` still to be filled in."""

    source: Annotated[str, Meta(min_length=1)]
    reference: str | None = None
    baseline: str | None = None
    dictionary: str | None = None
    outputs: tuple[str, ...] = ()
    charts: str | None = None
    flagged_rows: str | None = None
    history: str = DEFAULT_HISTORY
    notify: str | tuple[str, ...] = ()

    @property
    def inputs(self) -> tuple[str | None, ...]:
        return self.source, self.reference, self.baseline, self.dictionary


class Limits(Options, frozen=True, kw_only=True):
    keep_runs: Count | None = None
    keep_days: Count | None = None
    stale_after_days: Count | None = None


KEYS = (*Places.__struct_fields__, *NAMES, *Gate.__struct_fields__, *Limits.__struct_fields__)


@dataclass(frozen=True)
class Job:
    name: str
    config: Path  # Absolute; the job's paths are relative to its folder.
    places: Places
    settings: Settings
    gate: Gate
    limits: Limits


def read_config(path: Path, overrides: Mapping[str, Any] | None = None) -> list[Job]:
    """Keys at the top of the file hold for every audit; `overrides` beat both."""
    if path.is_dir():
        path = path / DEFAULT_NAME
    try:
        shared = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"There is no {path}. `featureaudit init DATA` writes one.") from None
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    where = str(path)
    try:
        refuse_unknown(shared, ("audits", *KEYS))
        audits = shared.pop("audits", None)
        if not audits or not isinstance(audits, dict):
            raise InputError("It names no audit. Start one with a line such as [audits.loans].")
        jobs = []
        for name, own in audits.items():
            where = f"{path}, audit {name!r}"
            if not isinstance(own, dict):
                raise InputError("Give the audit a name, as in [audits.loans].")
            keys = _overlaid(_overlaid(shared, own), overrides or {})
            jobs.append(_job(name, path.absolute(), keys))
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    return jobs


def chosen(jobs: list[Job], names: tuple[str, ...]) -> list[Job]:
    known = [job.name for job in jobs]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" It has: {', '.join(known)}."
            raise InputError(f"The config has no audit {name!r}.{hint}")
    return [job for job in jobs if job.name in names or not names]


def _overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge, and acceptances, exclusions and rules add up; any other value replaces."""
    merged = dict(under)
    for key, value in over.items():
        below = merged.get(key)
        if isinstance(below, dict) and isinstance(value, dict):
            value = _overlaid(below, value)
        elif key in ("accepted", "exclude", "show", "rules") and isinstance(below, list):
            value = [*value, *below] if isinstance(value, list | tuple) else value
        merged[key] = value
    return merged


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise InputError(f"The name {name!r} becomes a folder's: use letters, digits, '-' and '_'.")


def _job(name: str, config: Path, keys: dict[str, Any]) -> Job:
    check_name(name)
    refuse_unknown(keys, KEYS)

    def part(names: tuple[str, ...]) -> dict[str, Any]:
        return {key: value for key, value in keys.items() if key in names}

    return Job(
        name=name,
        config=config,
        places=converted(part(Places.__struct_fields__), Places),
        settings=settings_from(part(NAMES)),
        gate=converted(part(Gate.__struct_fields__), Gate),
        limits=converted(part(Limits.__struct_fields__), Limits),
    )
