"""What the user asked for. The command line, the config file and the Python API all build this."""

import math
from datetime import date
from typing import Literal

from msgspec import Struct, structs

from featureaudit.config.durations import seconds_in
from featureaudit.errors import InputError

Depth = Literal["quick", "standard", "deep"]
Severity = Literal["high", "medium", "low"]
Timing = Literal["before", "after"]  # The moment of prediction.
Paper = Literal["A4", "Letter"]
Task = Literal["binary", "multiclass", "regression"]
Kind = Literal[
    "numeric", "categorical", "boolean", "datetime", "text", "identifier", "nested", "empty"
]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")
MOST_BINS = 100


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of the groups of settings."""


class ReadOptions(Options, frozen=True, kw_only=True):
    """Overrides of what reading would otherwise decide from the data."""

    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    header_row: int | None = None
    no_header: bool = False
    missing: tuple[str, ...] = ()
    sheet: str | None = None
    query: str | None = None
    table: str | None = None
    kinds: dict[str, Kind] = {}
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.query is not None and self.table is not None:
            raise InputError("Give a query or a table, not both.")
        if self.header_row is not None and self.no_header:
            raise InputError("Give --header-row or --no-header, not both.")
        if self.header_row is not None and self.header_row < 1:
            raise InputError(f"--header-row counts from 1, so it can't be {self.header_row}.")


class ReadRequest(ReadOptions, frozen=True, kw_only=True):
    """The options, and what else is known of a table before it is read."""

    redact: bool = False
    named: tuple[str, ...] = ()  # Columns that the user named.
    expected: tuple[str, ...] = ()  # All the columns of a table that this one should be like.
    usual_encoding: str | None = None  # For text that is not Unicode.


class CheckOptions(Options, frozen=True, kw_only=True):
    enabled: bool = True
    severity: Severity | None = None
    thresholds: dict[str, float] = {}

    def __post_init__(self) -> None:
        for name, value in self.thresholds.items():
            if not math.isfinite(value):
                raise InputError(f"The threshold {name!r} must be a finite number.")


class Acceptance(Options, frozen=True, kw_only=True):
    """A finding that the team has looked at and decided to live with."""

    id: str
    reason: str
    expires: date | None = None
    # The finding as it stood when accepted; one that has grown past this counts again.
    severity: Severity | None = None
    size: float | None = None
    columns: tuple[str, ...] = ()  # With these, it also covers the same finding on fewer of them.

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise InputError(f"Give the reason for accepting {self.id!r}.")

    def has_expired(self, today: date) -> bool:
        return self.expires is not None and self.expires < today


class Rule(Options, frozen=True, kw_only=True):
    """A condition that every row must meet."""

    sql: str
    name: str | None = None
    severity: Severity = "high"
    tolerance: float = 0.0  # The share of rows that may break it.

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < 1:
            raise InputError(f"A rule's tolerance is a share below 1, not {self.tolerance}.")


class Cover(Options, frozen=True, kw_only=True):
    title: str | None = None
    author: str | None = None
    purpose: str | None = None
    owner: str | None = None
    target_definition: str | None = None
    paper: Paper = "A4"


class Settings(Options, frozen=True, kw_only=True):
    target: str | None = None
    time: str | None = None
    group: str | None = None
    key: tuple[str, ...] = ()
    segment: str | None = None
    weight: str | None = None
    task: Task | None = None
    positive: str | None = None
    label_delay: str | None = None
    where: str | None = None
    rules: tuple[Rule, ...] = ()
    known: dict[str, Timing] = {}
    depth: Depth = "standard"
    redact: bool = False
    show: tuple[str, ...] = ()
    bins: int = 10
    edges: dict[str, tuple[float, ...]] = {}
    reading: ReadOptions = ReadOptions()
    checks: dict[str, CheckOptions] = {}
    accepted: tuple[Acceptance, ...] = ()
    cover: Cover = Cover()
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.label_delay is not None:
            seconds_in(self.label_delay, "--label-delay")
        if not 2 <= self.bins <= MOST_BINS:
            raise InputError(f"The number of bins must be from 2 to {MOST_BINS}, not {self.bins}.")
        for name, edges in self.edges.items():
            if not 0 < len(edges) < MOST_BINS or not all(map(math.isfinite, edges)):
                raise InputError(f"Give {name!r} from 1 to {MOST_BINS - 1} finite edges.")
        roles = [
            name for name in (self.target, self.time, self.group, self.weight) if name is not None
        ]
        for place, name in enumerate(roles):
            if name in roles[:place]:
                raise InputError(f"{name!r} can be only one of the target, time, group and weight.")
            if name in self.reading.exclude:
                raise InputError(f"{name!r} can't be excluded: it is the target, or has a role.")
        if self.target is None and (self.task or self.positive):
            raise InputError("--task and --positive describe the target, so give --target too.")
        for name in self.key:
            if name == self.target or name in self.reading.exclude:
                raise InputError(f"{name!r} is in the key, so it can't be the target or excluded.")

    @property
    def known_after(self) -> list[str]:
        """The columns that no model may see. Of the target, that goes without saying."""
        return [n for n, when in self.known.items() if when == "after" and n != self.target]

    def read_request(self, expected: tuple[str, ...] = ()) -> ReadRequest:
        options = self.reading
        roles = (self.target, self.time, self.group, self.segment, self.weight, *self.key)
        named = (*roles, *options.kinds, *options.exclude)
        return ReadRequest(
            **structs.asdict(options),
            redact=self.redact,
            named=tuple(filter(None, named)),
            expected=expected,
        )
