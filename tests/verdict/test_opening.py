"""Every format that opens with the verdict asks the questions, and keeps names as text."""

import html

import pytest
from pypdf import PdfReader

import featureaudit
from featureaudit.report import pango
from featureaudit.report.markdown import escape
from tests.verdict.tables import calls

NAME = "<b>talk</b>|*time*"


@pytest.fixture(scope="module")
def result():
    table = calls().rename({"duration": NAME})
    return featureaudit.audit(table, target="bought", known={"wealth": "after"})


def saved(result, path):
    result.save(path)
    return path.read_text("utf-8")


def test_each_format_asks_with_the_score_at_stake(result, tmp_path):
    loss = f"AUC about {result.audit.to_confirm[0].score_without:.2f} without it"
    opening = saved(result, tmp_path / "a.html").partition("</header>")[0]
    for text, name in [
        (str(result), NAME),
        (saved(result, tmp_path / "a.md"), escape(NAME)),
        (result._repr_html_(), html.escape(NAME)),
        (opening, html.escape(NAME)),
    ]:
        before, _, after = text.partition("Are these columns known at the moment of prediction?")
        assert "Confirm before training" in before
        assert name in after
        assert loss in after
        assert "known only afterwards" in text.lower()
        assert ", honest" not in text


def test_the_first_page_of_the_pdf_asks(result, tmp_path):
    try:
        pango.load_weasyprint()
    except featureaudit.AuditError as error:
        pytest.skip(str(error))
    result.save(tmp_path / "a.pdf")
    page = PdfReader(tmp_path / "a.pdf").pages[0].extract_text()
    assert "known at the moment of prediction?" in page
    assert "unconfirmed" in page
    assert "Known only afterwards: wealth" in page


def test_a_score_is_honest_once_its_columns_are_declared(tmp_path):
    known = {"duration": "after", "age": "before", "wealth": "before"}
    result = featureaudit.audit(calls(), target="bought", known=known)
    page = saved(result, tmp_path / "a.html")
    assert ", honest" in page
    assert 'id="to-confirm"' not in page
    assert result.verdict.startswith("No obstacle to training")
