"""What the HTML and the PDF show of an audit, within the room that each has."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from featureaudit.report import wording
from featureaudit.report.charts.drawing import AnyChart
from featureaudit.report.charts.target import TargetPlots, target_plots
from featureaudit.report.exhibits import PlacedExhibit, in_rows
from featureaudit.report.names import with_short_names
from featureaudit.report.summary import Summary
from featureaudit.report.text import at_underscores, printable, unbroken
from featureaudit.result import (
    Audit,
    CheckRun,
    ColumnProfile,
    Exhibit,
    Finding,
    Method,
    Ranked,
    Recommendation,
)
from featureaudit.result.judgement import unchecked


@dataclass(frozen=True)
class Room:
    """The most of each thing that is shown; the report says what was left out."""

    paper: bool
    headlines: int
    names: int
    evidence: int  # Findings shown in full.
    brief: int  # Other findings, in a line or two.
    members: int  # Of one group, beside its lead.
    table_rows: int
    ranked: int
    votes: int  # Features in the table of methods.
    crosses: int
    spreads: int
    columns: int


SCREEN = Room(
    paper=False, headlines=8, names=14, evidence=30, brief=300, table_rows=100, ranked=60,
    votes=30, crosses=60, spreads=16, columns=1000, members=300,
)  # fmt: skip
PAPER = Room(
    paper=True, headlines=8, names=10, evidence=12, brief=40, table_rows=10, ranked=20,
    votes=10, crosses=10, spreads=4, columns=60, members=50,
)  # fmt: skip


class Page:
    def __init__(self, audit: Audit, room: Room) -> None:
        self.audit, self.room = with_short_names(audit), room
        self.full_names = [column.name for column in audit.columns]
        self.charts: list[AnyChart] = []  # Those drawn so far.

    def register(self, chart: AnyChart) -> int:
        self.charts.append(chart)
        return len(self.charts) - 1

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.audit)

    @cached_property
    def sections(self) -> dict[str, str]:
        """Titles by anchor, of the sections that have something to show."""
        audit = self.audit
        ranks = audit.ranking or audit.methods or self.exhibits("ranking")
        titles = {
            "findings": audit.findings and "Findings",
            "changes": self.exhibits("changes") and "Changes in detail",
            "ranking": ranks and "Ranking and selection",
            "target": self.plots and "Relation to the target",
            "redundancy": self.exhibits("redundancy") and "Redundancy",
            "drift": self.exhibits("drift") and "Drift",
            "columns": "Columns",
            "checks": "Checks",
            "provenance": "Provenance and sign-off" if self.room.paper else "Provenance",
        }
        return {anchor: title for anchor, title in titles.items() if isinstance(title, str)}

    def exhibits(self, section: str) -> list[Exhibit]:
        return [exhibit for exhibit in self.audit.exhibits if exhibit.section == section]

    def exhibit_rows(self, section: str) -> list[list[PlacedExhibit]]:
        return in_rows(self.exhibits(section), self.room.paper)

    @cached_property
    def in_full(self) -> list[Finding]:
        return self.summary.pressing[: self.room.evidence]

    @cached_property
    def in_brief(self) -> list[Finding]:
        summary = self.summary
        rest = [*summary.pressing[self.room.evidence :], *summary.accepted, *summary.minor]
        return rest[: self.room.brief]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number under which each finding is shown, by its id. A group has one."""
        return {
            finding.id: place
            for place, lead in enumerate((*self.in_full, *self.in_brief), 1)
            for finding in self.summary.groups[lead.id].findings[: self.room.members + 1]
        }

    def references(self, ids: Iterable[str]) -> dict[int, str]:
        """The items that show these findings: each one's number, and the first id under it."""
        found: dict[int, str] = {}
        for id_ in (id_ for id_ in ids if id_ in self.numbers):
            found.setdefault(self.numbers[id_], id_)
        return found

    @cached_property
    def runs(self) -> dict[str, CheckRun]:
        return {run.check: run for run in self.audit.checks}

    @cached_property
    def checks(self) -> list[CheckRun]:
        order = ("failed", "flagged", "passed", "not run")
        return sorted(self.audit.checks, key=lambda run: order.index(run.status))

    @cached_property
    def statuses(self) -> str:
        found = Counter(run.status for run in self.checks)
        return ", ".join(f"{count} {status}" for status, count in found.items())

    @cached_property
    def unchecked(self) -> dict[str, str]:
        return unchecked(self.audit)

    def findings_of(self, check: str) -> list[str]:
        return [finding.id for finding in self.audit.findings if finding.check == check]

    @cached_property
    def advice(self) -> dict[str, Recommendation]:
        return {advice.column: advice for advice in self.audit.recommendations}

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {entry.column: entry.rank for entry in self.audit.ranking if entry.rank is not None}

    @cached_property
    def ranked(self) -> list[Ranked]:
        """The best-ranked features, then a few of those set aside."""
        ranked = [entry for entry in self.audit.ranking if entry.rank is not None]
        aside = [entry for entry in self.audit.ranking if entry.rank is None]
        ranked.sort(key=lambda entry: entry.rank or 0)
        aside.sort(key=lambda entry: -(entry.gain_ratio or 0))
        return [
            *wording.about(ranked, self.room.ranked),
            *wording.about(aside, self.room.ranked // 4),
        ]

    @property
    def scored_on_a_sample(self) -> bool:
        honest, target = self.audit.scores.honest, self.audit.target
        return bool(honest and target and honest.rows < target.rows)

    @cached_property
    def voters(self) -> list[Method]:
        """The methods that ranked something."""
        used = {key for entry in self.ranked for key in (*entry.ranks, *entry.scores)}
        return [method for method in self.audit.methods if method.key in used]

    @cached_property
    def decimals(self) -> dict[str, int]:
        return {method.key: wording.decimals(method, self.ranked) for method in self.voters}

    @cached_property
    def related(self) -> list[ColumnProfile]:
        """The columns that have target plots: best-ranked first, those set aside last."""
        related = (column for column in self.audit.columns if column.relation)
        return sorted(related, key=lambda column: self.ranks.get(column.name, len(self.ranks) + 1))

    @cached_property
    def plots(self) -> list[TargetPlots]:
        return target_plots(self.audit, self.related[: self.room.crosses])

    @cached_property
    def spreads(self) -> list[TargetPlots]:
        return [plots for plots in self.plots if plots.boxes][: self.room.spreads]

    @cached_property
    def plotted(self) -> set[str]:
        return {plots.column.name for plots in self.plots}

    @cached_property
    def columns(self) -> list[ColumnProfile]:
        """In the table's order. If they don't all fit, those that matter most are kept."""
        pressing = (name for finding in self.in_full for name in finding.columns[:3])
        wanted = [
            *(column.name for column in self.audit.columns if column.role != "feature"),
            *pressing,
            *self.audit.selected,
            *sorted(self.ranks, key=self.ranks.__getitem__),
            *(column.name for column in self.audit.columns),
        ]
        kept = set(list(dict.fromkeys(wanted))[: self.room.columns])
        return [column for column in self.audit.columns if column.name in kept]

    @cached_property
    def places(self) -> dict[str, int]:
        """Anchors go by position, since a name can be anything."""
        return {column.name: place for place, column in enumerate(self.audit.columns, 1)}

    @cached_property
    def _listed(self) -> set[str]:
        return {column.name for column in self.columns}

    def wrapped(self, name: str, width: int) -> Markup:
        """A name for a cell about `width` characters wide. WeasyPrint passes over `<wbr>`."""
        joint = Markup("<br>" if self.room.paper else "<wbr>")
        return joint.join(at_underscores(printable(name), width))

    def link(self, name: str, width: int | None = None) -> Markup:
        """A column's name, linked to its row if it has one."""
        shown = self.wrapped(name, width) if width else printable(name)
        if name not in self._listed:
            return Markup('<span class="name">{}</span>').format(shown)
        link = Markup('<a class="name" href="#column-{}">{}</a>')
        return link.format(self.places[name], shown)

    def linked(self, finding: Finding) -> Markup:
        """A finding's message, with the first mention of its columns and the target linked."""
        # A column called "a" or "12" cannot be told from the sentence's own words.
        target = [self.audit.target.name] if self.audit.target else []
        names = {
            name
            for name in (*finding.columns[:50], *target)
            if not re.fullmatch(r"[aAs]?|\W|\d+", name)
        }
        # A doubled space may be the very fault that is reported, so it must not collapse.
        message = finding.message.replace("  ", "\xa0 ")
        if not names:
            return unbroken(message)
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        parts: list[str] = []
        for place, part in enumerate(re.split(rf"(?<!\w)({longest_first})(?!\w)", message)):
            if place % 2 and part in names:
                names.remove(part)
                parts.append(self.link(part))
            else:
                parts.append(unbroken(part))
        return Markup().join(parts)
