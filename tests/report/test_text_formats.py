import re
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from featureaudit.errors import AuditError
from featureaudit.report import write_report
from featureaudit.report.junit import render_junit
from featureaudit.report.markdown import escape, render_markdown
from featureaudit.report.notebook import summary_html
from featureaudit.report.summary import Summary
from featureaudit.report.terminal import verdict
from tests.report.samples import AWKWARD, finding, full_audit


@pytest.mark.parametrize(
    ("first", "sentence"),
    [
        (0, "Do not train on this table yet: 1 column gives away the target, and 1 more finding"),
        (1, "Review before training: 1 probable problem needs a look"),
        (2, "Confirm before training: 4 checks found nothing serious beyond 1 accepted finding,"),
        (4, "Confirm before training: 4 checks found nothing wrong, but the score rests on"),
    ],
)
def test_the_verdict_follows_the_worst_open_finding(first, sentence):
    audit = full_audit()
    assert Summary(replace(audit, findings=audit.findings[first:])).verdict.startswith(sentence)


def test_no_all_clear_after_a_crash_or_without_a_target():
    audit = replace(full_audit(), findings=())
    crashed = replace(audit, checks=(replace(audit.checks[0], status="failed"),))
    assert Summary(crashed).verdict == "The audit is incomplete: 1 check failed to run."
    assert "without a target" in Summary(replace(audit, target=None)).verdict


def test_the_terminal_gives_findings_scores_and_actions():
    text = verdict(full_audit(), colour=False)
    assert "Since 2024-05-01 02:00 UTC: 1 new and 1 resolved findings." in text
    assert "(new) spend has a medium fault." in text
    assert "Expect AUC 0.712, not the 0.998 that the leaks give." in text
    assert re.search(r"drop +plan", text) and "\x1b" not in text


@pytest.mark.parametrize("colour", [False, True])
def test_control_characters_never_reach_the_terminal(colour):
    text = verdict(full_audit(AWKWARD), colour)
    assert "\x1b[31m" not in text and r"\x1b[31m\n" in text


def test_markdown_tables_keep_their_shape_and_hold_no_markup():
    text = render_markdown(full_audit(AWKWARD, AWKWARD))
    unescaped = re.sub(r"\\.", "", text)
    assert {line.count("|") for line in unescaped.splitlines() if "|" in line} == {5}
    assert set(re.findall(r"</?(\w+)", unescaped)) == {"details", "summary", "sub"}
    assert "@me" not in text and "[l]" not in unescaped
    assert "Accepted until 2030-01-31: Known" in text


def test_markdown_leaves_snake_case_readable():
    assert escape("monthly_income _x_") == r"monthly_income \_x\_"


def test_markdown_fits_a_pull_request_comment():
    audit = full_audit()
    many = [finding("quality/two", severity, "n" * 900) for severity in ("high", "low") * 300]
    accepted = [replace(one, accepted=audit.findings[3].accepted) for one in many]
    text = render_markdown(replace(audit, findings=(*many, *accepted)))
    assert len(text) < 65_536 and "more are in the full report" in text


def outcomes(xml):
    root = ElementTree.fromstring(xml)
    return root, {case.get("name"): [c.tag for c in case] for case in root.iter("testcase")}


def test_junit_has_a_case_per_check():
    root, cases = outcomes(render_junit(full_audit(AWKWARD, AWKWARD)))
    assert [root.get(total) for total in ("tests", "failures", "skipped")] == ["5", "2", "1"]
    assert [name for name, tags in cases.items() if "failure" in tags] == [
        "leakage/one",
        "quality/two",
    ]
    assert root.find(".//failure").get("message").startswith("<b>x</b></script>")


def test_junit_follows_the_gate(tmp_path):
    write_report(full_audit(), tmp_path / "a.XML", failing={"two-low"})
    _, cases = outcomes((tmp_path / "a.XML").read_bytes())
    assert [name for name, tags in cases.items() if "failure" in tags] == ["quality/two"]


def test_the_notebook_summary_is_escaped():
    html = summary_html(full_audit(AWKWARD))
    assert "Do not train" in html and "&lt;b&gt;x" in html and "<b>x" not in html


def test_an_unknown_format_or_an_unwritable_path_is_a_clear_error(tmp_path):
    with pytest.raises(AuditError, match=r"end its name in \.html"):
        write_report(full_audit(), tmp_path / "a.docx")
    (tmp_path / "file").touch()
    with pytest.raises(AuditError, match="Could not write"):
        write_report(full_audit(), tmp_path / "file" / "a.md")
