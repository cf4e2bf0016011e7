"""What a run hands on to the next, so that newly arrived rows can be held against earlier ones."""

from collections.abc import Iterable
from typing import Literal

from featureaudit.config.settings import Severity
from featureaudit.result.base import Figure, Record
from featureaudit.result.findings import Finding

Unit = Literal["day", "week", "month"]
NEWEST, LOST_ROWS = "drift/newest-", "drift/lost-rows"  # The checks that use it.


class Figures(Record, frozen=True, kw_only=True, omit_defaults=True):
    """One column in one period. The counts are of the period's `sampled` rows."""

    missing: int = 0
    zeros: int = 0
    commonest: int = 0  # The rows of the commonest number other than zero.
    tenths: tuple[Figure, ...] = ()  # The middle of each tenth of the numbers other than zero.
    levels: dict[str, int] | None = None


class Period(Record, frozen=True, kw_only=True):
    rows: int = 0
    sampled: int = 0
    hashed: int = 0  # The rows among which repeats were counted.
    copies: int = 0
    repeated_keys: int = 0
    columns: dict[str, Figures] = {}


class Sighting(Record, frozen=True, kw_only=True):
    """How far the source had got when a run looked."""

    at: float  # In seconds since 1970.
    newest: int  # Periods are numbered from 1970.
    rows: int  # Of that period, if the table holds its own past.
    advanced: bool


class Fault(Record, frozen=True, kw_only=True):
    """The periods that a finding was about. Unless it is accepted, they teach no normal range."""

    id: str
    check: str
    columns: tuple[str, ...]
    severity: Severity  # The highest that it has had.
    at: str
    first: int
    last: int
    accepted: bool = False

    @property
    def incident(self) -> str:
        """What the faults share that different checks find in one load."""
        return " ".join([self.at, *self.columns])


class Ledger(Record, frozen=True, kw_only=True):
    content: str = ""  # The version of polars, and its hash of the rows in any order.
    time: str | None = None  # Without one, a period is the day of a run.
    unit: Unit = "day"
    ahead: int = 0  # The days that runs in quick succession have stood for.
    key: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()  # The columns whose labels were stored unscreened.
    rows: dict[int, int] = {}  # By period, if the table holds its own past.
    periods: dict[int, Period] = {}  # Each as it was when it was new.
    judged: int | None = None  # The latest period whose rows have been judged.
    seasoned: bool = False  # There were like periods to judge that run's by.
    sightings: tuple[Sighting, ...] = ()
    faults: tuple[Fault, ...] = ()


def mostly_lost(findings: Iterable[Finding]) -> bool:
    """Whether so few of the rows are left that they say nothing of the table's other faults."""
    return any(f.check == LOST_ROWS and not f.accepted and (f.size or 0) >= 0.5 for f in findings)
