"""The PDF report, typeset by WeasyPrint."""

import logging
from datetime import datetime
from unicodedata import name as character_name

from featureaudit.phrasing import counted
from featureaudit.report.environment import compile_templates, render
from featureaudit.report.page import PAPER, Page
from featureaudit.report.pango import load_weasyprint
from featureaudit.result import Audit
from featureaudit.result.storage import dumps

log = logging.getLogger("featureaudit")


def prepare() -> None:
    load_weasyprint()
    compile_templates("paper.html")


def render_pdf(audit: Audit) -> bytes:
    weasyprint = load_weasyprint()
    html = render("paper.html", page=Page(audit, PAPER))
    created = datetime.fromisoformat(audit.provenance.created)
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    attachment = weasyprint.Attachment(
        string=dumps(audit),
        name="audit.json",
        description="The whole audit. `featureaudit render` rebuilds any report from it.",
        created=created,
        modified=created,
        relationship="Source",
        url_fetcher=fetcher,
    )
    missing = _MissingGlyphs()
    weasyprint.LOGGER.addFilter(missing)
    try:
        document = weasyprint.HTML(string=html, url_fetcher=fetcher)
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
