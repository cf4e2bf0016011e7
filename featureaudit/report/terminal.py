"""The short verdict that the command prints."""

import shutil
import textwrap

from featureaudit.phrasing import counted, listed
from featureaudit.report.summary import Summary
from featureaudit.report.text import moment, printable, shortened
from featureaudit.result import Audit

MOST_FINDINGS = 8
MOST_MEMBERS = 50  # Of one group.
INDENT = 10
_STYLES = {
    "high": "1;31", "medium": "1;33", "confirm": "1;34", "clear": "1;32", "strong": "1",
    "faint": "2",
}  # fmt: skip


def verdict(audit: Audit, colour: bool) -> str:
    summary = Summary(audit)
    # Lines are wrapped only for a terminal, so that a log can be searched for a whole message.
    width = max(50, min(shutil.get_terminal_size().columns, 110)) if colour else 0

    def paint(text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{printable(text)}\x1b[0m" if colour else printable(text)

    def entry(label: str, text: str, style: str = "strong") -> str:
        lines = [printable(text)]
        if width:
            lines = textwrap.wrap(lines[0], width - INDENT - 2, break_on_hyphens=False)
        return f"  {paint(label.ljust(INDENT), style)}" + f"\n  {' ' * INDENT}".join(lines)

    blocks = [
        [
            paint(f"{audit.dataset.name}: {summary.subject}", "faint"),
            paint(summary.verdict, summary.tone),
        ]
    ]
    if changes := audit.changes:
        news = f"Since {moment(changes.since)}: {summary.news}"
        blocks.append([entry("changes", news), *(entry("", note) for note in changes.notes)])
    shown, findings = summary.news_first(summary.pressing)[:MOST_FINDINGS], []
    for group in shown:
        lead = group.lead
        news = f"({change}) " if (change := summary.change(lead)) else ""
        findings.append(entry(lead.severity, news + lead.message + group.also, lead.severity))
        if members := [
            f"{listed(f.columns)} ({summary.standing(f)}, {f.id})" for f in group.others
        ]:
            findings.append(entry("", f"With {lead.id}: {listed(members, MOST_MEMBERS)}."))
    findings += [entry("failed", f"{run.check}: {run.value}", "high") for run in summary.failed]
    if rest := len(summary.leads) - len(shown):
        more = counted(rest, "more finding" if shown else "finding")
        findings.append(entry("", f"{more} in the report ({summary.tally})."))
    advice = [entry("score", summary.score)] if summary.score else []
    for action, ground, names in summary.lots:
        shown_names = listed([shortened(name, 40) for name in names])
        advice.append(entry(action, f"{shown_names}, as {ground}" if ground else shown_names))
    blocks += [findings, advice]
    if summary.asked:
        lines = [": ".join(filter(None, [shortened(n, 40), s])) for n, s in summary.asked.items()]
        rest_of_it = (entry("", line) for line in (*lines, summary.how_to_answer))
        blocks.append([entry("confirm", summary.question, "confirm"), *rest_of_it])
    return "\n\n".join("\n".join(block) for block in blocks if block)
