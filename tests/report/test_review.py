"""What a review board reads: the order of the PDF, its decisions, and its wording."""

import html
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from featureaudit.config.settings import Acceptance
from featureaudit.report.environment import render
from featureaudit.report.html import render_html
from featureaudit.report.markdown import render_markdown
from featureaudit.report.notebook import summary_html
from featureaudit.report.page import PAPER, Page
from featureaudit.report.summary import named_remedy
from featureaudit.report.terminal import verdict
from featureaudit.report.text import without_hints
from featureaudit.result import Proposal, Recommendation, Scores, Segment
from featureaudit.result.storage import read_audit
from tests.helpers import findings_of
from tests.report.samples import finding, full_audit, loans
from tests.report.test_html import assert_links_lead_somewhere

STORED = sorted((Path(__file__).parents[1] / "fixtures" / "format-1").rglob("audit.json"))


def words(markup):
    bare = re.sub(r"<(script|style)\b.*?</\1>|<[^>]+>", " ", markup, flags=re.DOTALL)
    return " ".join(html.unescape(bare).split())


def paper(audit):
    """As it goes to the typesetter."""
    markup = render("paper.html", page=Page(audit, PAPER), abridged=False)
    assert_links_lead_somewhere(markup)
    return words(re.sub("<nav>.*</nav>", "", markup, flags=re.DOTALL))


def every_format(audit):
    opening = words(render_html(audit).partition("</header>")[0])
    notebook = words(summary_html(audit))
    return [opening, paper(audit), notebook, render_markdown(audit), verdict(audit, False)]


def test_what_is_decided_comes_before_the_signature_and_method_after():
    main, _, appendix = paper(loans()).partition("Reviewed by")
    order = [
        "Approve loans.", "Credit risk", "Ninety days late.", "Net income <b> Yes",
        "Excluded before the audit note The dictionary says: Typed by agents",
        "Kept, whatever the advice branch None recorded", "Check quality/skew: turned off",
        "Dropped as faulty fee", "Drop fee before training", "grade rising Bin Rows Events",
        "PSI of grade", "Group Rows Missing Event rate",
        "What this audit could not see",
    ]  # fmt: skip
    assert sorted(order, key=main.index) == order
    assert "income can stand in for the protected column age" in main
    assert "Gain ratio" in appendix and "Gain ratio" not in main
    assert "Principal components" in render_html(loans()) and "Principal" not in main + appendix
    assert not re.search(r"\s--[a-z]", main + appendix.partition("To repeat it")[0])


def test_acceptances_are_listed_with_their_reasons_even_when_lapsed():
    audit = full_audit()
    lapsed = Acceptance(id="gone-1", reason="Was fine once.")
    settings = replace(audit.provenance.settings, accepted=(lapsed,))
    text = paper(replace(audit, provenance=replace(audit.provenance, settings=settings)))
    scope = text.partition("What the audit leaves out")[0]
    assert "age Accepted until 2030-01-31: Known: gold" in scope
    assert re.search("gone-1, not in force.* Was fine once.", scope)


def test_page_one_counts_the_checks_once():
    opening = paper(replace(full_audit(), findings=())).partition("Scope and decisions")[0]
    assert re.findall(r"(\d+) checks", opening) == ["4", "4"]


def test_every_format_gives_the_score_with_its_interval_split_and_companions():
    audit = full_audit()
    score = replace(audit.scores.honest, interval=(0.68, 0.74), ks=0.31)
    score = replace(score, lift=2.5, average_precision=0.2, positive_rate=0.05)
    for text in every_format(replace(audit, scores=Scores(honest=score))):
        for part in ("0.68 to 0.74", "Gini 0.424", "KS 0.310", "lift 2.5×", "5 folds"):
            assert part in text
        assert "±" not in text and "average precision 0.200 at a base rate of 5%" in text


@pytest.mark.parametrize("stored_with_grounds", [True, False])
def test_every_format_keeps_faulty_apart_from_adding_little(stored_with_grounds):
    # With grounds, the cited findings would mislead.
    cases = [("plan", "faulty", ()), ("age", "adds little", ("two-low",))]
    if not stored_with_grounds:
        cases = [("plan", None, ("one-high",)), ("age", None, ())]
    advice = (
        Recommendation(column=name, action="drop", reason="", ground=ground, findings=cited)
        for name, ground, cited in cases
    )
    for text in every_format(replace(full_audit(), recommendations=tuple(advice))):
        for name, ground in (("plan", "faulty"), ("age", "adding little")):
            assert re.search(rf"(?i){name}, as {ground}|{ground}( \(1\))?:\** {name}", text)


def test_the_ranking_shows_how_often_a_feature_is_chosen_and_a_finding_its_segment():
    audit = full_audit()
    first, *rest = audit.findings
    audit = replace(
        audit,
        ranking=tuple(replace(entry, chosen=0.85) for entry in audit.ranking),
        findings=(replace(first, segment=Segment(column="city", value="Perth")), *rest),
    )
    for text in (paper(audit), words(render_html(audit))):
        assert "Selected if resampled" in text and " 85% " in text
        assert "Only where city is Perth" in text


@pytest.mark.parametrize(
    ("remedy", "named"),
    [
        ("Drop it, and shuffle the rows.", "Drop fee, and shuffle the rows."),
        ("Shift it, or drop it.", "For fee: shift it, or drop it."),
        ("Mend the feed.", "For fee: mend the feed."),
        ("Mend fee.", "Mend fee."),
    ],
)
def test_a_remedy_names_its_column(remedy, named):
    proposal = Proposal(column="fee", action="drop", reason="")
    leak = finding("leakage/one", "high", "fee", proposals=(proposal,))
    assert named_remedy(replace(leak, remedy=remedy)) == named


@pytest.mark.parametrize("exceptions", [0, 3])
def test_exactly_is_said_only_of_a_rule_without_exceptions(exceptions):
    y = [row >= 500 or 100 <= row < 100 + exceptions for row in range(1000)]
    table = {"x": [row / 7 for row in range(1000)], "y": y}
    (found,) = findings_of("leakage/determines-target", table, target="y")
    assert (" exactly when x" in found.message) == (not exceptions) and " when" in found.message


def test_hints_leave_the_sentence_whole():
    assert without_hints("Read a as dates (--date-format); --time names another.") == (
        "Read a as dates."
    )
    assert without_hints("It needs --key, not a--b.") == "It needs the setting “key”, not a--b."


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.parent.name)
def test_audits_of_the_first_release_render(path):
    audit = read_audit(path)
    assert all(audit.verdict.text in text for text in every_format(audit))
    assert_links_lead_somewhere(render_html(audit))
