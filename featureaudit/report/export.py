"""Every chart as an SVG file of its own."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featureaudit.files import write_atomically
from featureaudit.report.charts.canvas import INK
from featureaudit.report.charts.drawing import AnyChart, canvas_for, draw
from featureaudit.report.charts.target import target_plots
from featureaudit.report.environment import render
from featureaudit.result import Audit

_SIGNATURE = b"\n<!-- featureaudit "


def write_charts(audit: Audit, folder: Path) -> list[Path]:
    """Write every chart in place of an earlier audit's, and return the files' paths."""
    paths = []
    for name, svg in _chart_files(audit):
        paths.append(folder / name)
        write_atomically(paths[-1], _signed(name, svg.encode()))
    for path in set(folder.glob("*.svg")) - set(paths):
        if _is_untouched_chart(path):
            path.unlink(missing_ok=True)
    return paths


def _signed(name: str, svg: bytes) -> bytes:
    """The checksum covers the name too, so a chart that is renamed or edited becomes the user's."""
    checksum = hashlib.sha256(name.encode(errors="replace") + svg).hexdigest()
    return svg + _SIGNATURE + f"{checksum} -->\n".encode()


def _is_untouched_chart(path: Path) -> bool:
    with suppress(OSError):
        content = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
        return content == _signed(path.name, content.rpartition(_SIGNATURE)[0])
    return False


def _chart_files(audit: Audit) -> Iterator[tuple[str, str]]:
    """File names, and their content."""
    for stem, chart, sampled in _charts(audit):
        canvas = canvas_for(chart)
        canvas.paragraph(chart.title, 3, INK)
        canvas.paragraph(chart.reading + (" From a sample." if sampled else ""), 5)
        canvas.height += 8
        draw(canvas, chart)
        yield f"{stem}.svg", render("chart.svg", title=chart.title, canvas=canvas)


def _charts(audit: Audit) -> Iterator[tuple[str, AnyChart, bool]]:
    """Numbers keep the names apart, even where the file system ignores case."""
    for place, finding in enumerate(audit.findings, 1):
        if finding.chart:
            yield f"finding-{place:02}-{_safe(finding.id)}", finding.chart, finding.sampled
    charts = ((exhibit, chart) for exhibit in audit.exhibits for chart in exhibit.charts)
    for place, (exhibit, chart) in enumerate(charts, 1):
        yield f"{exhibit.section}-{place:02}-{_safe(exhibit.key)}", chart, exhibit.sampled
    places = {column.name: place for place, column in enumerate(audit.columns, 1)}
    for plots in target_plots(audit, list(audit.columns)):
        stem = f"column-{places[plots.column.name]:02}-{_safe(plots.column.name)}"
        sampled = plots.relation.boxes_sampled
        yield f"{stem}-cross", plots.cross, sampled and bool(plots.cross.boxes)
        if plots.boxes:
            yield f"{stem}-boxes", plots.boxes, sampled
        if plots.densities:
            yield f"{stem}-densities", plots.densities, sampled


def _safe(name: str) -> str:
    return re.sub(r"\W+", "-", name)[:40].strip("-") or "unnamed"
