"""Results go to stdout; progress, warnings and errors go to stderr."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from featureaudit.errors import AuditError
from featureaudit.report.text import printable


def debugging() -> bool:
    return os.environ.get("FEATUREAUDIT_DEBUG", "0") not in ("", "0")


def coloured() -> bool:
    return _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")


def say(text: str, *, styled: bool = False) -> None:
    """Print a result. Text that is `styled` has had its users' names made harmless already."""
    try:
        _write(sys.stdout, text if styled else _harmless(text))
    except BrokenPipeError:
        pass  # The reader has seen enough; the work, and its exit status, still count.
    except OSError as error:
        raise AuditError(f"Could not write to standard output: {error.strerror}.") from error


def complain(text: str, label: str = "Error") -> None:
    clear_line = "\r\x1b[K" if _is_terminal(sys.stderr) else ""  # A progress bar may be there.
    with suppress(OSError):
        _write(sys.stderr, f"{clear_line}{label}: {_harmless(text)}")


def _harmless(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _write(stream: TextIO, text: str) -> None:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError:
        # Otherwise Python would fail again, aloud, when it flushes the stream at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(self.format(record), record.levelname.capitalize())


@contextmanager
def warnings_shown() -> Iterator[None]:
    logger, handler = logging.getLogger("featureaudit"), _Warnings()
    level = logger.level
    logger.setLevel(logging.DEBUG if debugging() else logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Callable[[str, float], None]]:
    """Yields a function that takes the step now starting, and the share of the work done."""
    if quiet or not _is_terminal(sys.stderr):
        yield lambda step, done: None
        return
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, leave=False) as bar:

        def advance(step: str, done: float) -> None:
            bar.n = done
            bar.set_description_str(step)

        yield advance
