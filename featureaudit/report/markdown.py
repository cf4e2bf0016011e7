"""Markdown for a pull-request comment or a job summary."""

import re

from featureaudit.phrasing import counted, listed
from featureaudit.report.groups import Group
from featureaudit.report.summary import Summary, acceptance
from featureaudit.report.text import moment, printable, shortened
from featureaudit.report.wording import checks_run
from featureaudit.result import Audit, Finding

# These keep the whole under the 65,536 characters of a GitHub comment.
MOST_FINDINGS = 20
MOST_NAMES = 30
MOST_MEMBERS = 60  # Of the groups in one table, beside their leads.
LONGEST_SENTENCE = 500

# An underscore inside a word is no emphasis, so snake_case names stay readable as source.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )")
# Hosts turn these into mentions, links and emoji even when escaped; a word joiner stops them.
_AUTOLINK = re.compile(r"@|:(?=//|[a-z_+-]+:)|www(?=\.)|#(?=\d)", re.IGNORECASE)


def escape(text: str) -> str:
    text = printable(shortened(text, LONGEST_SENTENCE))
    return _MARKUP.sub(r"\\\g<0>", _AUTOLINK.sub("\\g<0>\u2060", text))


def render_markdown(audit: Audit) -> str:
    summary = Summary(audit)
    blocks = [
        f"## {escape(summary.title)}",
        f"**{summary.verdict}** {escape(summary.score)}".rstrip(),
        f"{escape(summary.subject)} · {summary.tally}",
        *_changes(summary),
        *_findings("Findings that matter", summary.pressing, summary),
        *_questions(summary),
        *_actions(summary),
        *_folded("low finding", summary.minor, summary),
        *_folded("accepted finding", summary.accepted, summary),
        *(f"**Failed to run:** {escape(f'{r.check}. {r.value}')}" for r in summary.failed),
        _footer(audit),
    ]
    return "\n\n".join(blocks) + "\n"


def _changes(summary: Summary) -> list[str]:
    changes = summary.audit.changes
    if changes is None:
        return []
    resolved = (f"Resolved: {line}" for line in summary.resolved)
    lines = [summary.news, *changes.notes, *resolved][:MOST_FINDINGS]
    heading = f"### Since {escape(moment(changes.since))}"
    return [heading, "\n".join(f"- {escape(line)}" for line in lines)]


def _findings(heading: str, findings: list[Finding], summary: Summary) -> list[str]:
    return [f"### {heading}", _table(findings, summary)] if findings else []


def _folded(noun: str, findings: list[Finding], summary: Summary) -> list[str]:
    opening = f"<details><summary>{counted(len(findings), noun)}</summary>"
    return [opening, _table(findings, summary), "</details>"] if findings else []


def _table(findings: list[Finding], summary: Summary) -> str:
    lines = ["| Severity | Finding | What to do | Id |", "|---|---|---|---|"]
    room = MOST_MEMBERS
    for group in summary.news_first(findings)[:MOST_FINDINGS]:
        lead = group.lead
        message = escape(lead.message + group.also + " (From a sample.)" * lead.sampled)
        advice = escape(acceptance(lead) or summary.remedy(lead))
        cells = (message + _members(group, summary, room), advice, escape(lead.id))
        lines.append(f"| **{summary.standing(lead)}** | {' | '.join(cells)} |")
        room = max(room - len(group.others), 0)
    if len(findings) > MOST_FINDINGS:
        lines.append(f"| | {len(findings) - MOST_FINDINGS:,} more are in the full report. | | |")
    return "\n".join(lines)


def _members(group: Group, summary: Summary, most: int) -> str:
    lines = [
        f"{summary.standing(f)}: {escape(shortened(listed(f.columns), 40))} ({escape(f.id)})"
        for f in group.others[:most]
    ]
    if group.others[most:]:
        lines.append(f"{len(group.others) - most:,} more are in the full report.")
    opening = f"<details><summary>{len(group.others):,} more in this group</summary>"
    return f" {opening}{'<br>'.join(lines)}</details>" if lines else ""


def _questions(summary: Summary) -> list[str]:
    lines = [
        f"- **{escape(shortened(name, 60))}**" + (f": {escape(loss)}" if loss else "")
        for name, loss in summary.asked.items()
    ]
    blocks = [f"### {summary.question}", "\n".join(lines), escape(summary.how_to_answer)]
    return blocks if lines else []


def _actions(summary: Summary) -> list[str]:
    lines = [
        f"- **{action.capitalize()}{f', as {ground}' * bool(ground)} ({len(names):,}):** "
        + listed([escape(shortened(name, 60)) for name in names], MOST_NAMES)
        for action, ground, names in summary.lots
    ]
    return ["### What to do with the columns", "\n".join(lines)] if lines else []


def _footer(audit: Audit) -> str:
    provenance = audit.provenance
    made = f"featureaudit {provenance.version}, {moment(provenance.created)}"
    return f"<sub>{checks_run(audit)} · {escape(made)}</sub>"
