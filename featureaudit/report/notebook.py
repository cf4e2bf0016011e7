"""The summary that a notebook shows for a result."""

from featureaudit.report.environment import render
from featureaudit.report.summary import Summary
from featureaudit.result import Audit


def summary_html(audit: Audit) -> str:
    """A fragment with inline styles only, so that it leaves the notebook's own alone."""
    return render("notebook.html", summary=Summary(audit))
