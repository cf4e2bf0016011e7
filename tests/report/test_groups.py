"""Findings with a common cause are one item, in which each can still be found."""

import re
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from featureaudit.cli.outcome import say_news
from featureaudit.report.environment import render
from featureaudit.report.junit import render_junit
from featureaudit.report.markdown import render_markdown
from featureaudit.report.page import PAPER, SCREEN, Page
from featureaudit.report.summary import Summary
from featureaudit.report.terminal import verdict
from featureaudit.result import Accepted, Changes, Resolved
from featureaudit.result.gate import Gate
from tests.drift.tables import Days
from tests.helpers import audit_of
from tests.report.samples import AWKWARD


@cache
def outage():
    """Forty columns go missing on the day on which the target steps."""
    t = Days(rows=730)
    late = t.since("2024-03-05")
    columns = {f"c{i}": np.where(late, np.nan, t.noise()) for i in range(40)}
    audit = audit_of(
        t.frame(**columns, y=t.noise() + 2 * late), time="date", target="y", depth="quick"
    )
    findings = tuple(finding for finding in audit.findings if finding.group)
    assert len(findings) == 41
    return replace(audit, findings=findings)


def findings_section(audit, room):
    return render("sections/findings.html", page=Page(audit, room))


def test_the_verdict_counts_a_group_once():
    summary = Summary(outage())
    assert sum(summary.counts.values()) == 1
    assert "more finding" not in summary.verdict and "41" not in summary.verdict


@pytest.mark.parametrize("room", [SCREEN, PAPER], ids=["screen", "paper"])
def test_a_page_has_one_item_with_a_link_to_every_member(room):
    html = findings_section(outage(), room)
    assert html.count("<article") == 1
    for finding in outage().findings:
        assert html.count(f'id="{finding.id}"') == 1
        assert re.search(rf'href="#{finding.id}">[^<]*{finding.severity}<', html)


@pytest.mark.parametrize("text_of", [render_markdown, lambda audit: verdict(audit, colour=False)])
def test_text_has_every_id_and_the_step_in_the_target_in_a_line_or_two(text_of):
    text = text_of(outage())
    assert all(finding.id in text for finding in outage().findings)
    assert "The target y steps up" in text
    assert sum("outage-" in line or "is empty" in line for line in text.splitlines()) <= 2


def test_the_gate_and_junit_go_by_finding():
    assert len(Gate(fail_on="medium").failing(outage())) == 41
    failures = "".join(re.findall("<failure.*?</failure>", render_junit(outage()).decode(), re.S))
    assert all(finding.id in failures for finding in outage().findings)


def test_an_accepted_member_stands_apart():
    first, *rest = outage().findings
    summary = Summary(
        replace(outage(), findings=(*rest, replace(first, accepted=Accepted(reason="r"))))
    )
    assert [len(group.findings) for group in summary.groups.values()] == [40, 1]


def test_the_news_of_a_group_is_one_line(capsys):
    findings = outage().findings
    gone = (
        Resolved(id=f.id, check=f.check, severity="low", message="Gone.", group="g")
        for f in findings
    )
    new = tuple(finding.id for finding in findings)
    audit = replace(
        outage(), changes=Changes(since="2026-03-01T05:00:00", new=new, resolved=(*gone,))
    )
    say_news("t", audit, findings)
    assert len(capsys.readouterr().out.splitlines()) == 2
    assert Summary(audit).news == "1 new and 1 resolved findings."
    assert render_markdown(audit).count("Gone.") == 1


def test_a_members_text_stays_text():
    *rest, last = outage().findings
    odd = replace(last, columns=(AWKWARD,), message=AWKWARD, remedy=AWKWARD, size=0.0)
    audit = replace(outage(), findings=(*rest, odd))
    assert "<b>x" not in findings_section(audit, SCREEN) + render_markdown(audit)
    assert "\x1b" not in verdict(audit, colour=False)
