"""What every format opens with: the verdict, the scores, and what to do with the columns."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from featureaudit.config.settings import SEVERITIES
from featureaudit.phrasing import counted, listed, lowered
from featureaudit.report.groups import Group, grouped, resolved_lines
from featureaudit.report.scores import expectation, inflated
from featureaudit.report.text import shortened
from featureaudit.result import Action, Audit, CheckRun, Finding, Question, Recommendation, Verdict
from featureaudit.result.advice import Ground
from featureaudit.result.judgement import judge
from featureaudit.result.verdict import MOST_ASKED

ACTIONS: tuple[Action, ...] = ("drop", "review", "transform", "keep")
IDLE: Ground = "adds little"
TONES = {"stop": "high", "review": "medium", "confirm": "confirm", "clear": "clear"}


class Lot(NamedTuple):
    """Features that share their advice."""

    action: Action
    ground: str  # For dropping them.
    names: list[str]


@dataclass(frozen=True)
class Summary:
    audit: Audit
    answer = "Answer with --known COLUMN=before or --known COLUMN=after, or in a dictionary."

    @property
    def title(self) -> str:
        return self.audit.provenance.settings.cover.title or f"Audit of {self.audit.dataset.name}"

    @property
    def subject(self) -> str:
        """The table's size and the roles of its columns."""
        dataset, target = self.audit.dataset, self.audit.target
        parts = [f"{counted(dataset.rows, 'row')} × {counted(dataset.columns, 'column')}"]
        parts.append(f"target {target.name}" if target else "no target")
        if dataset.time:
            parts.append(f"time {dataset.time}{' (inferred)' if dataset.time_inferred else ''}")
        if dataset.group:
            parts.append(f"group {dataset.group}")
        return " · ".join(parts)

    @cached_property
    def _groups(self) -> list[Group]:
        return grouped(self.audit.findings)

    @cached_property
    def leads(self) -> list[Finding]:
        """Each stands for its group in every list and count below."""
        return [group.lead for group in self._groups]

    @cached_property
    def groups(self) -> dict[str, Group]:
        """By the id of the lead."""
        return {group.lead.id: group for group in self._groups}

    @cached_property
    def pressing(self) -> list[Finding]:
        """The findings that matter: high or medium, and not accepted."""
        return [f for f in self.leads if f.severity != "low" and not f.accepted]

    @cached_property
    def minor(self) -> list[Finding]:
        return [f for f in self.leads if f.severity == "low" and not f.accepted]

    @cached_property
    def accepted(self) -> list[Finding]:
        return [finding for finding in self.leads if finding.accepted]

    @cached_property
    def counts(self) -> dict[str, int]:
        """Findings that are not accepted, by severity."""
        found = Counter(finding.severity for finding in (*self.pressing, *self.minor))
        return {severity: found[severity] for severity in SEVERITIES}

    @cached_property
    def failed(self) -> list[CheckRun]:
        return [run for run in self.audit.checks if run.status == "failed"]

    @property
    def tone(self) -> str:
        return TONES[self._verdict.status]

    @property
    def verdict(self) -> str:
        return self._verdict.text

    @property
    def verdict_parts(self) -> list[str]:
        """The judgement, and its ground."""
        return self.verdict.split(": ", 1)

    @cached_property
    def _verdict(self) -> Verdict:
        return judge(self.audit)

    @property
    def question(self) -> str:
        """What is asked of the `asked` columns."""
        subject = "Is this column" if len(self.audit.to_confirm) == 1 else "Are these columns"
        return f"{subject} known at the moment of prediction?"

    @cached_property
    def asked(self) -> dict[str, str]:
        """The first columns to confirm, each with what is at stake, if that is known."""
        return {q.column: self._stake(q) for q in self.audit.to_confirm[:MOST_ASKED]}

    def _stake(self, question: Question) -> str:
        score = self.audit.scores.honest
        twins = listed([shortened(name, 40) for name in question.twins], 3)
        if score is None or question.score_without is None:
            return f"much like {twins}" if twins else ""
        kin = f" and its twin{'s' * (len(question.twins) > 1)} {twins}" if twins else ""
        return f"{score.metric} about {question.score_without:.2f} without it{kin}"

    @property
    def also_asked(self) -> str:
        names = [shortened(q.column, 40) for q in self.audit.to_confirm[MOST_ASKED:]]
        return f"Also to confirm: {listed(names, 8)}." if names else ""

    @property
    def how_to_answer(self) -> str:
        return f"{self.also_asked} {self.answer}".strip()

    @cached_property
    def known_after(self) -> list[str]:
        """The columns that are left out because the user declared them so."""
        late = {entry.column for entry in self.audit.dictionary if entry.known == "after"}
        return [c.name for c in self.audit.columns if c.name in late and c.role != "target"]

    @property
    def tally(self) -> str:
        parts = [f"{count:,} {severity}" for severity, count in self.counts.items() if count]
        if self.accepted:
            parts.append(f"{len(self.accepted):,} accepted")
        total, more = len(self.leads), len(self.audit.findings) - len(self.leads)
        within = f" ({more:,} more in their groups)" * bool(more)
        return (
            f"{counted(total, 'finding')}: {', '.join(parts)}{within}" if total else "No findings"
        )

    @property
    def score(self) -> str:
        """The score beside the leaky one, and how it was measured; empty if no model was fitted."""
        return expectation(self.audit)

    @cached_property
    def actions(self) -> dict[Action, list[str]]:
        """The features by what should happen to them, the most pressing or best-ranked first."""
        features = {column.name for column in self.audit.columns if column.role == "feature"}
        rank = {entry.column: entry.rank or 0 for entry in self.audit.ranking}
        pressing = (self.groups[lead.id].findings for lead in self.pressing)
        urgency = {f.id: place for place, findings in enumerate(pressing) for f in findings}

        def order(advice: Recommendation) -> tuple[float, int]:
            cited = (urgency.get(id, math.inf) for id in advice.findings if advice.action != "keep")
            return min(cited, default=math.inf), rank.get(advice.column, 0)

        grouped: dict[Action, list[str]] = {action: [] for action in ACTIONS}
        for advice in sorted(self.audit.recommendations, key=order):
            if advice.column in features:
                grouped[advice.action].append(advice.column)
        return grouped

    @cached_property
    def grounds(self) -> dict[str, Ground]:
        """Of the features to drop. An audit that was stored without grounds implies them."""
        late = set(self.known_after)
        advice = {each.column: each for each in self.audit.recommendations}

        def implied(name: str) -> Ground:
            return "declared" if name in late else "faulty" if advice[name].findings else IDLE

        return {name: advice[name].ground or implied(name) for name in self.actions["drop"]}

    @cached_property
    def faulty(self) -> list[str]:
        return [name for name, ground in self.grounds.items() if ground == "faulty"]

    @cached_property
    def idle(self) -> list[str]:
        return [name for name, ground in self.grounds.items() if ground == IDLE]

    @cached_property
    def lots(self) -> list[Lot]:
        """The advice as every format lists it."""
        declared = (name for name, ground in self.grounds.items() if ground == "declared")
        kept = {*self.actions["keep"], *self.actions["transform"]}  # By the dictionary.
        lots = [
            Lot("drop", "faulty", self.faulty),
            Lot("drop", "known only afterwards", [n for n in self.known_after if n not in kept]),
            Lot("drop", "declared", [name for name in declared if name not in self.known_after]),
            Lot("drop", "adding little", self.idle),
            *(Lot(action, "", names) for action, names in self.actions.items() if action != "drop"),
        ]
        return [lot for lot in lots if lot.names]

    @property
    def news(self) -> str:
        """What changed since the last run, in a sentence; empty unless this is a nightly run."""
        if self.audit.changes is None:
            return ""
        words = [self.change(group.lead) for group in self.changed]
        counts = Counter(words + ["resolved"] * len(self.resolved))
        parts = [f"{counts[w]:,} {w}" for w in ("new", "worse", "resolved") if counts[w]]
        if not parts:
            return "No finding has changed."
        return f"{listed(parts)} {'finding' if counts.total() == 1 else 'findings'}."

    @cached_property
    def changed(self) -> list[Group]:
        """The new and worse findings, grouped among themselves."""
        return grouped(filter(self.change, self.audit.findings))

    @cached_property
    def resolved(self) -> list[str]:
        return resolved_lines(self.audit.changes.resolved if self.audit.changes else ())

    def news_first(self, leads: list[Finding]) -> list[Group]:
        """So that cutting a list short never hides news."""
        groups = (self.groups[lead.id] for lead in leads)
        return sorted(groups, key=lambda group: not any(map(self.change, group.findings)))

    def standing(self, finding: Finding) -> str:
        """As in "medium, new"."""
        return ", ".join(filter(None, [finding.severity, self.change(finding)]))

    def remedy(self, finding: Finding) -> str:
        """What to do, with a word on the columns that are to go anyway for adding nothing."""
        idle = [p.column for p in finding.proposals if self.grounds.get(p.column) == IDLE]
        if not idle or finding.accepted or "The advice is to" in finding.remedy:
            return named_remedy(finding)
        note = f"The advice is to drop {listed(idle)} anyway, as adding little to a model."
        return f"{named_remedy(finding)} {note}"

    def details(self, finding: Finding) -> tuple[str, ...]:
        """For a leak, also what the leaks add to a model's score."""
        honest, leaky = self.audit.scores.honest, inflated(self.audit)
        serious = finding.family == "leakage" and finding.severity != "low"
        if not (honest and leaky and serious and finding.proposals) or finding.accepted:
            return finding.details
        price = (
            f"The cross-validated {honest.metric} is {leaky.value:.3f} with the table's leaks, and "
            f"{honest.value:.3f} without them."
        )
        return tuple(dict.fromkeys((*finding.details, price)))

    def change(self, finding: Finding) -> str:
        """Either "new", "worse" or nothing."""
        changes = self.audit.changes
        if changes and finding.id in changes.new:
            return "new"
        return "worse" if changes and finding.id in changes.worse else ""


def named_remedy(finding: Finding) -> str:
    """With its columns named, since the "it" of a remedy could be taken for the target."""
    names = list(dict.fromkeys(p.column for p in finding.proposals)) or finding.columns
    remedy, subject = finding.remedy, listed(names, 4)
    if not names or any(re.search(rf"(?<!\w){re.escape(n)}(?!\w)", remedy) for n in names[:4]):
        return remedy
    pronoun = re.search(r"\b(it|them)\b", remedy)
    if pronoun and finding.proposals and remedy[: pronoun.start()].lower().endswith("drop "):
        return remedy[: pronoun.start()] + subject + remedy[pronoun.end() :]
    return f"For {'these columns' if names[4:] else subject}: {lowered(remedy)}"


def acceptance(finding: Finding) -> str:
    if finding.accepted is None:
        return ""
    until = f" until {finding.accepted.expires}" if finding.accepted.expires else ""
    return f"Accepted{until}: {finding.accepted.reason}"
