"""The standalone HTML report."""

from featureaudit.report.notebook import summary_html
from featureaudit.result import Audit


def prepare() -> None:
    """Load what rendering needs."""


def render_html(audit: Audit) -> str:
    return f'<!doctype html><meta charset="utf-8">{summary_html(audit)}'
