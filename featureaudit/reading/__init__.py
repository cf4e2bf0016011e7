"""Files, frames and databases, as typed partitions. Importing this loads no heavy library."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from featureaudit.config.settings import ReadOptions
from featureaudit.execution.workers import Threads, Workers

if TYPE_CHECKING:
    from featureaudit.reading.table import Table


def open_table(
    data: Any, options: ReadOptions, workers: Workers | None = None
) -> AbstractContextManager["Table"]:
    """Read `data`; its partitions can be loaded until the block ends.

    `data` is a path, a folder, a glob, "-" for standard input, a database URL, or a frame.
    """
    from featureaudit.reading.opening import opened

    return opened(data, options, workers or Threads())
