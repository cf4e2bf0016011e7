"""What the user asked for. The command line, the config file and the Python API all build this."""

from datetime import date
from typing import Literal

from msgspec import Struct

Depth = Literal["quick", "standard", "deep"]
Severity = Literal["high", "medium", "low"]
Kind = Literal[
    "numeric", "categorical", "boolean", "datetime", "text", "identifier", "nested", "empty"
]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of the groups of settings."""


class ReadOptions(Options, frozen=True, kw_only=True):
    """Overrides of what reading would otherwise decide from the data."""

    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    sheet: str | None = None
    query: str | None = None
    table: str | None = None
    kinds: dict[str, Kind] = {}
    exclude: tuple[str, ...] = ()


class CheckOptions(Options, frozen=True, kw_only=True):
    enabled: bool = True
    severity: Severity | None = None
    thresholds: dict[str, float] = {}


class Acceptance(Options, frozen=True, kw_only=True):
    """A finding that the team has looked at and decided to live with."""

    id: str
    reason: str
    expires: date | None = None
    # The finding as it stood when accepted; one that has grown past this counts again.
    severity: Severity | None = None
    size: float | None = None


class Cover(Options, frozen=True, kw_only=True):
    title: str | None = None
    author: str | None = None
    paper: Literal["A4", "Letter"] = "A4"


class Settings(Options, frozen=True, kw_only=True):
    target: str | None = None
    time: str | None = None
    group: str | None = None
    depth: Depth = "standard"
    redact: bool = False
    bins: int = 10
    edges: dict[str, tuple[float, ...]] = {}
    reading: ReadOptions = ReadOptions()
    checks: dict[str, CheckOptions] = {}
    accepted: tuple[Acceptance, ...] = ()
    cover: Cover = Cover()
    scheduler: str | None = None
