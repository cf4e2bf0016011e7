"""The standalone HTML report."""

import base64
import threading
import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from markupsafe import Markup

from featureaudit.errors import AuditError
from featureaudit.report.environment import compile_templates, render
from featureaudit.report.page import SCREEN, Page
from featureaudit.result import Audit

_packing = threading.Lock()


def prepare() -> None:
    _packed_plotly()
    compile_templates("report.html")


def render_html(audit: Audit) -> str:
    page = Page(audit, SCREEN)
    return render(
        "report.html", page=page, plotly=_packed_plotly(), chart_data=lambda: _chart_data(page)
    )


def _chart_data(page: Page) -> Markup:
    return _pack(msgspec.json.encode(page.charts))


def _packed_plotly() -> Markup:
    with _packing:  # Waits for a warm-up under way, instead of repeating it.
        return _pack_plotly()


@cache
def _pack_plotly() -> Markup:
    """plotly.js, found without importing plotly."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise AuditError("The HTML report needs plotly: pip install plotly")
    script = Path(spec.origin).with_name("package_data") / "plotly.min.js"
    return _pack(script.read_bytes())


def _pack(content: bytes) -> Markup:
    """Level 5 is within 1% of the smallest, in about half the time."""
    return Markup(base64.b64encode(zlib.compress(content, level=5)).decode())
