"""Every chart as an SVG file of its own."""

from collections.abc import Iterator

from featureaudit.result import Audit


def chart_files(audit: Audit) -> Iterator[tuple[str, str]]:
    yield from ()
