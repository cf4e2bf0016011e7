"""What the HTML and the PDF show of an audit, within the room that each has."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

from markupsafe import Markup

from featureaudit.report import mentions, wording
from featureaudit.report.charts.drawing import AnyChart
from featureaudit.report.charts.target import TargetPlots, by_period, target_plots
from featureaudit.report.exhibits import SCREEN_ONLY, PlacedExhibit, in_rows
from featureaudit.report.names import with_short_names
from featureaudit.report.summary import Summary
from featureaudit.report.text import at_underscores, printable, unbroken, without_hints
from featureaudit.result import (
    Audit,
    CheckRun,
    ColumnProfile,
    Declaration,
    Exhibit,
    Finding,
    Method,
    Plot,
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
    declared: int  # Rows of the dictionary.
    binned: int  # Selected features with their binning tables.
    crosses: int  # In the gallery of target plots.
    drawn: int  # Columns whose own place has its plot drawn; the browser draws the others.
    spreads: int
    columns: int


SCREEN = Room(
    paper=False, headlines=8, names=14, evidence=30, brief=300, table_rows=100, ranked=60,
    declared=100, binned=60, crosses=12, drawn=60, spreads=6, columns=1000, members=300,
)  # fmt: skip
PAPER = Room(
    paper=True, headlines=8, names=10, evidence=5, brief=50, table_rows=10, ranked=15,
    declared=30, binned=30, crosses=4, drawn=0, spreads=0, columns=60, members=50,
)  # fmt: skip
MAIN_FEATURES = 14  # On paper, the binning tables of further selected features go in the appendix.
PROXY = "redundancy/proxy"
_MORE = re.compile(r"(?<= and )(\d[\d,]* more)")


class Page:
    def __init__(self, audit: Audit, room: Room) -> None:
        self.audit, self.room = with_short_names(audit), room
        self.full_names = [column.name for column in audit.columns]
        self.charts: list[AnyChart] = []  # Those drawn so far.
        self._lists = count(1)

    def register(self, chart: AnyChart) -> int:
        self.charts.append(chart)
        return len(self.charts) - 1

    def anchor(self) -> str:
        """For the folded part of a list of names."""
        return f"more-{next(self._lists)}"

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.audit)

    @cached_property
    def sections(self) -> dict[str, str]:
        """Titles by anchor, of the sections that have something to show."""
        audit = self.audit
        ranks = audit.ranking or audit.methods or self.exhibits("ranking")
        paper, scope = self.room.paper, {"scope": "Scope and decisions"}
        titles = {
            **(scope if paper else {}),
            "findings": (self.summary.pressing if paper else audit.findings) and "Findings",
            "changes": self.exhibits("changes") and "Changes in detail",
            **scope,
            "selected": self.selected and "Selected features",
            "stability": audit.stability and "Stability over time",
            "protected": audit.protected and "Protected columns",
            "limits": "What this audit could not see",
            "sign-off": paper and "Sign-off",
            "minor": paper and self.in_appendix and "Low and accepted findings",
            "further": paper and self.selected[MAIN_FEATURES:] and "More selected features",
            "ranking": ranks and "Ranking",
            "target": self.gallery and "Relation to the target",
            "redundancy": self.exhibits("redundancy") and "Redundancy",
            "drift": self.exhibits("drift") and "Drift",
            "columns": "Columns",
            "checks": "Checks",
            "provenance": "Provenance",
        }
        return {anchor: title for anchor, title in titles.items() if isinstance(title, str)}

    @property
    def appendix(self) -> list[str]:
        """The sections that follow the sign-off."""
        anchors = list(self.sections)
        return anchors[anchors.index("sign-off") + 1 :] if self.room.paper else []

    def exhibits(self, section: str) -> list[Exhibit]:
        spared = SCREEN_ONLY if self.room.paper else ()
        return [e for e in self.audit.exhibits if e.section == section and e.key not in spared]

    def exhibit_rows(self, section: str) -> list[list[PlacedExhibit]]:
        return in_rows(self.exhibits(section))

    def said(self, sentence: str) -> Markup:
        """One of the audit's own sentences. A signed document gives no command-line hints."""
        return unbroken(without_hints(sentence) if self.room.paper else sentence)

    @cached_property
    def in_full(self) -> list[Finding]:
        return self.summary.pressing[: self.room.evidence]

    @cached_property
    def in_brief(self) -> list[Finding]:
        summary = self.summary
        rest = [*summary.pressing[self.room.evidence :], *summary.accepted, *summary.minor]
        return rest[: self.room.brief]

    @cached_property
    def in_appendix(self) -> list[Finding]:
        """The findings in brief that paper keeps out of its main part."""
        return [f for f in self.in_brief if self.room.paper and (f.accepted or f.severity == "low")]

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
    def plots(self) -> dict[str, TargetPlots]:
        """By column, best-ranked first."""
        related = self.related[: self.room.columns]
        return {plots.column.name: plots for plots in target_plots(self.audit, related)}

    @cached_property
    def selected(self) -> list[TargetPlots]:
        shown = self.audit.selected[: self.room.binned]
        return [self.plots[name] for name in shown if name in self.plots]

    def selected_in(self, anchor: str) -> list[TargetPlots]:
        split = MAIN_FEATURES if self.room.paper else len(self.selected)
        return self.selected[:split] if anchor == "selected" else self.selected[split:]

    @cached_property
    def gallery(self) -> list[TargetPlots]:
        """Paper does not draw a selected feature's plot twice."""
        drawn = {p.column.name for p in self.selected if self.room.paper and not p.relation.binning}
        return [plots for name, plots in self.plots.items() if name not in drawn][
            : self.room.crosses
        ]

    @cached_property
    def drawn(self) -> list[str]:
        return list(self.plots)[: self.room.drawn]

    @cached_property
    def spreads(self) -> list[str]:
        return [name for name, plots in self.plots.items() if plots.boxes][: self.room.spreads]

    @cached_property
    def by_period(self) -> Plot | None:
        return by_period(self.audit)

    @cached_property
    def entries(self) -> dict[str, Ranked]:
        return {entry.column: entry for entry in self.audit.ranking}

    @cached_property
    def declarations(self) -> dict[str, Declaration]:
        return {entry.column: entry for entry in self.audit.dictionary}

    @cached_property
    def findings_by_column(self) -> dict[str, list[tuple[Finding, str]]]:
        return mentions.findings_by_column(self.audit)

    @cached_property
    def distances_by_column(self) -> dict[str, list[str]]:
        return mentions.distances_by_column(self.audit)

    @property
    def sought_proxies(self) -> bool:
        return PROXY in self.runs and self.runs[PROXY].status in ("passed", "flagged")

    def proxies(self, name: str) -> list[Finding]:
        return [f for f, _ in self.findings_by_column.get(name, ()) if f.check == PROXY]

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

    def unnamed(self, finding: Finding) -> bool:
        """Whether its message leaves some of its columns out."""
        return any(name not in finding.message for name in finding.columns)

    def with_more(self, text: str, finding: Finding) -> Markup:
        """The text, in which "472 more" leads to the finding, which lists them."""
        if self.room.paper or finding.id not in self.numbers:
            return unbroken(text)
        link = Markup('<a class="more" href="#{}">{}</a>')
        parts = enumerate(_MORE.split(text))
        return Markup().join(link.format(finding.id, p) if i % 2 else unbroken(p) for i, p in parts)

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
        # Where every column is named, "3 more" counts something else, such as labels.
        plain = partial(self.with_more, finding=finding) if self.unnamed(finding) else unbroken
        if not names:
            return plain(message)
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        parts: list[str] = []
        for place, part in enumerate(re.split(rf"(?<!\w)({longest_first})(?!\w)", message)):
            if place % 2 and part in names:
                names.remove(part)
                parts.append(self.link(part))
            else:
                parts.append(plain(part))
        return Markup().join(parts)
