"""What the search finds."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from featureaudit.analyses.segments import Segment
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.scanning.column import Column
from featureaudit.stats.units import UnitChange

# In order of how much each explains: an incident is known by the first of its changes.
ChangeKind = Literal[
    "gap", "unit", "empty", "frozen", "missing", "levels", "count", "level", "spread", "shares",
    "shape", "reversal", "relation",
]  # fmt: skip
KINDS = get_args(ChangeKind)
STATES = ("empty", "frozen")
MovementKind = Literal[
    "season", "rises", "falls", "mix", "fluctuates", "steps", "patchy", "turnover"
]


@dataclass(frozen=True, eq=False)
class Trace:
    """What a chart follows over time: one figure for each place of the timeline."""

    label: str
    figures: np.ndarray
    style: Literal["values", "share", "correlation"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Change:
    """A state that holds from the place `start` up to `stop`; a step has no `stop`."""

    column: Column
    kind: ChangeKind
    start: int
    stop: int | None = None
    size: float  # In standard deviations, or on a scale like them.
    direction: int = 0  # 1 for up and -1 for down, where it has one.
    slack: int = 0  # How many places its dates may be out by.
    verb: str  # Stands between the column's name and the dates.
    figures: str = ""  # Stands after the dates.
    trace: Trace | None = None
    doubtful: bool = False  # Worth a mention, but too slight or too short to raise an alarm.
    brief: bool = False  # Too short to mention, unless other columns share it.
    unit: UnitChange | None = None
    values: tuple[float, ...] = ()  # Those whose share changes, encoded.
    gains: bool = True  # Whether that share grows.
    segment: Segment | None = None  # The one that it is confined to.
    rows: int | None = None  # That it affects, if it was found within its segment.
    account: "Change | None" = None  # The change within its segment that tells it better.
    mix: str = ""  # A sentence, if it comes from the mix of segments.
    innocent: bool = False  # That mix is known to be no effect of the change.

    @property
    def edge(self) -> int:
        """Where the data changes: a state that is there from the start changes by ending."""
        return self.start or self.stop or 0

    @property
    def ends(self) -> tuple[int, ...]:
        return (self.start,) if self.stop is None else (self.start, self.stop)

    @property
    def span(self) -> tuple[int, int]:
        """Of a change that has a `stop`."""
        assert self.stop is not None
        return self.start, self.stop

    @property
    def relabels(self) -> bool:
        """Whether labels are lost or renamed, or a large category comes or goes."""
        sure = self.kind == "levels" and not self.doubtful
        return self.kind in STATES or (sure and (not self.direction or self.size >= 0.8))

    def meets(self, other: "Change", timeline: Timeline) -> bool:
        """Whether the data changes on one date in both."""
        return any(
            timeline.same_date(own, end, self.slack + other.slack)
            for own in self.ends
            for end in other.ends
            if 0 < end < timeline.size
        )


@dataclass(frozen=True, eq=False)
class Movement:
    """A change that has no date."""

    column: Column
    kind: MovementKind
    size: float
    trace: Trace
