"""The PDF report."""

from featureaudit.report.html import render_html
from featureaudit.result import Audit


def prepare() -> None:
    """Load what rendering needs."""


def render_pdf(audit: Audit) -> bytes:
    import weasyprint

    return weasyprint.HTML(string=render_html(audit)).write_pdf()
