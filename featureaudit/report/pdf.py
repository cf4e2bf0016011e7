"""The PDF report, typeset by WeasyPrint."""

import gc
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from unicodedata import name as character_name

from msgspec.structs import replace

from featureaudit.phrasing import counted
from featureaudit.report.environment import compile_templates, render
from featureaudit.report.page import PAPER, Page
from featureaudit.report.pango import load_weasyprint
from featureaudit.result import Audit
from featureaudit.result.storage import dumps

log = logging.getLogger("featureaudit")

LARGEST_ATTACHMENT = 10_000_000  # Bytes of JSON: about 3,000 columns.


def prepare() -> None:
    load_weasyprint()
    compile_templates("paper.html")


def render_pdf(audit: Audit) -> bytes:
    weasyprint = load_weasyprint()
    page, attached = Page(audit, PAPER), dumps(audit)
    if abridged := len(attached) > LARGEST_ATTACHMENT:
        attached = dumps(_abridged(audit, page))
    html = render("paper.html", page=page, abridged=abridged)
    created = datetime.fromisoformat(audit.provenance.created)
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    attachment = weasyprint.Attachment(
        string=attached,
        name="audit.json",
        description="The audit's result, from which `featureaudit render` rebuilds a report.",
        created=created,
        modified=created,
        relationship="Source",
        url_fetcher=fetcher,
    )
    missing = _MissingGlyphs()
    weasyprint.LOGGER.addFilter(missing)
    try:
        document = weasyprint.HTML(string=html, url_fetcher=fetcher)
        with _collector_paused(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No fonts configured")  # We bring our own.
            content: bytes = document.write_pdf(attachments=[attachment])
    finally:
        weasyprint.LOGGER.removeFilter(missing)
    if missing.characters:
        first = min(missing.characters)
        log.warning(
            "No installed font has %s of this report, such as U+%04X (%s), so the PDF shows empty "
            "boxes there. Install a font that does (on Debian or Ubuntu: fonts-noto-core, "
            "fonts-noto-cjk or fonts-noto-color-emoji) and write the PDF again.",
            counted(len(missing.characters), "character"),
            ord(first),
            character_name(first, "unnamed").lower(),
        )
    return content


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching the layout's many live objects for garbage would take a sixth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _abridged(audit: Audit, page: Page) -> Audit:
    """Without the bulky parts of the profiles that the PDF does not show."""
    shown = {page.places[column.name] for column in page.columns}
    columns = (
        column if place in shown else replace(column, percentiles=(), levels={}, distribution=None)
        for place, column in enumerate(audit.columns, 1)
    )
    return replace(audit, columns=tuple(columns))


class _MissingGlyphs(logging.Filter):
    """Gathers WeasyPrint's warning about each glyph, to be reported once."""

    def __init__(self) -> None:
        super().__init__()
        self.characters: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if str(record.msg).startswith(".notdef") and isinstance(record.args, tuple):
            self.characters.add(str(record.args[0]))
            return False
        return True
