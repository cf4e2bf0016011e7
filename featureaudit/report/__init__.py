"""Reports, rendered from the result alone. Each format is imported when first asked for."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from featureaudit.errors import InputError
from featureaudit.files import write_atomically
from featureaudit.result import Audit

FORMATS = (".html", ".pdf", ".json", ".md", ".xml")


def write_report(audit: Audit, path: Path, failing: Collection[str] | None = None) -> None:
    """Write the report whose format the extension names.

    `failing` holds the ids of the findings that fail the gate, for JUnit; by default, those that
    are high or medium and not accepted.
    """
    write_atomically(path, _render(audit, path, failing))


def _render(audit: Audit, path: Path, failing: Collection[str] | None) -> bytes:
    match path.suffix.lower():
        case ".html":
            return render_html(audit).encode()
        case ".pdf":
            from featureaudit.report.pdf import render_pdf

            return render_pdf(audit)
        case ".json":
            from featureaudit.result.storage import dumps

            return dumps(audit)
        case ".md":
            from featureaudit.report.markdown import render_markdown

            return render_markdown(audit).encode()
        case ".xml":
            from featureaudit.report.junit import render_junit

            return render_junit(audit, failing)
    raise InputError(f"Cannot tell the format of {path}: end its name in {', '.join(FORMATS)}.")


def render_html(audit: Audit) -> str:
    from featureaudit.report import html

    return html.render_html(audit)


def write_charts(audit: Audit, folder: Path) -> list[Path]:
    from featureaudit.report import export

    return export.write_charts(audit, folder)


def warm_up(suffixes: Iterable[str]) -> None:
    """Do the slow preparation for these formats; meant for a thread beside the audit."""
    wanted = {suffix.lower() for suffix in suffixes}
    # Whatever goes wrong here goes wrong again, and is reported, when the report is written.
    if ".html" in wanted:
        with suppress(Exception):
            from featureaudit.report import html

            html.prepare()
    if ".pdf" in wanted:
        with suppress(Exception):
            from featureaudit.report import pdf

            pdf.prepare()
