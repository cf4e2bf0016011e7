"""Reports, rendered from the result alone."""

from pathlib import Path

from featureaudit.files import write_atomically
from featureaudit.result import Audit
from featureaudit.result.storage import dumps

FORMATS = (".html", ".pdf", ".json", ".md", ".xml")


def write_report(audit: Audit, path: Path) -> None:
    """Write the report whose format the extension names."""
    if path.suffix.lower() == ".json":
        write_atomically(path, dumps(audit))
