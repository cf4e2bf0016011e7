import dataclasses
import io
import re
import subprocess
import sys
from functools import cache

import pytest
from msgspec.structs import replace
from pypdf import PdfReader

from featureaudit.config.settings import Cover
from featureaudit.errors import AuditError
from featureaudit.report import pango
from featureaudit.report.page import PAPER
from featureaudit.report.pdf import render_pdf
from featureaudit.result.storage import dumps, loads
from tests.report.samples import AWKWARD, full_audit, widened


@pytest.fixture
def typesetter():
    try:
        pango.load_weasyprint()
    except AuditError as error:
        pytest.skip(str(error))


@cache
def fifty_columns():
    audit = widened(full_audit(AWKWARD), 46)
    cover = Cover(title="Churn <data>", author="Risk team", paper="Letter")
    provenance = replace(audit.provenance, settings=replace(audit.provenance.settings, cover=cover))
    audit = replace(audit, provenance=provenance)
    content = render_pdf(audit)
    reader = PdfReader(io.BytesIO(content))
    return audit, content, reader, [" ".join(p.extract_text().split()) for p in reader.pages]


def test_size_cover_and_first_page(typesetter):
    _, content, reader, pages = fifty_columns()
    assert len(content) < 2_000_000 and len(pages) <= 30
    assert (reader.metadata.title, reader.metadata.author) == ("Churn <data>", "Risk team")
    assert reader.pages[0].mediabox[2:] == [612, 792]
    for words in ("Churn <data>", "Risk team", "Do not train", "0.712", "0.998", "<b>x</b>"):
        assert words in pages[0]
    signed = next(place for place, page in enumerate(pages) if "Reviewed by" in page)
    assert signed < 6 and "Appendix Low and accepted findings" in pages[signed + 1]


def test_contents_agree_with_the_bookmarks(typesetter):
    _, _, reader, pages = fifty_columns()
    sections = [entry for entry in reader.outline if not isinstance(entry, list)][1:]
    assert len(sections) == 13
    for entry in (entry for entry in sections if entry.title != "Appendix"):
        number = reader.get_destination_page_number(entry) + 1
        assert re.search(rf"{entry.title}[ .]+{number}\b", " ".join(pages[:2]))


def test_headers_repeat_and_charts_are_vectors(typesetter):
    _, _, reader, pages = fifty_columns()
    assert all("Churn <data>" in page for page in pages)
    assert sum("Missing Distinct Shape" in page for page in pages) > 1
    assert not any(page.images for page in reader.pages)


def test_the_audit_is_attached(typesetter):
    audit, _, reader, _ = fifty_columns()
    assert list(reader.attachments) == ["audit.json"]
    assert loads(reader.attachments["audit.json"][0], "attachment") == audit


def test_a_very_large_attachment_is_abridged_and_says_so(typesetter, monkeypatch):
    monkeypatch.setattr("featureaudit.report.pdf.LARGEST_ATTACHMENT", 1000)
    monkeypatch.setattr(
        "featureaudit.report.pdf.PAPER", dataclasses.replace(PAPER, columns=3, crosses=1)
    )
    reader = PdfReader(io.BytesIO(render_pdf(full_audit())))
    attached = loads(reader.attachments["audit.json"][0], "attachment")
    assert [bool(column.distribution) for column in attached.columns] == [False, True, True, True]
    assert "without the percentiles" in "".join(page.extract_text() for page in reader.pages)


def test_missing_glyphs_give_one_clear_message(typesetter, caplog):
    render_pdf(full_audit("a\U0010fffd\U0010fffc"))
    (message,) = (record.getMessage() for record in caplog.records if record.levelname != "INFO")
    assert message.startswith("No installed font has 2 characters of this report, such as U+10FFFC")


def test_without_pango_the_other_outputs_are_written_and_stdout_stays_clean(tmp_path):
    (tmp_path / "a.json").write_bytes(dumps(full_audit()))
    script = """
import cffi
def absent(*arguments): raise OSError("cannot load library")
cffi.FFI.dlopen = absent
from featureaudit.report import warm_up
warm_up([".pdf"])
from featureaudit.cli import main
main(["render", "a.json", "-o", "a.pdf", "-o", "a.md"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (3, "Wrote a.md\n")
    assert pango.install_line() in done.stderr and "Traceback" not in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.json", "a.md"]


@pytest.mark.parametrize(
    ("system", "release", "tool"),
    [
        ("linux", {"ID": "linuxmint", "ID_LIKE": "ubuntu debian"}, "apt"),
        ("linux", {"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "dnf"),
        ("linux", {"ID": "nixos"}, "conda"),
        ("darwin", {"ID": ""}, "brew"),
    ],
)
def test_the_install_line_suits_the_system(monkeypatch, system, release, tool):
    monkeypatch.setattr(pango.sys, "platform", system)
    monkeypatch.setattr(pango.platform, "freedesktop_os_release", lambda: release)
    assert tool in pango.install_line().split()
