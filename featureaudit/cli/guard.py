"""However a command ends, the user gets a sentence and an exit status, and no file is left over."""

import logging
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from featureaudit.cli.console import complain, warnings_shown
from featureaudit.errors import AuditError, unexpected

log = logging.getLogger(__name__)


class GuardedGroup(click.Group):
    """Its commands return their exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # In the order of use, not of the alphabet.

    def invoke(self, ctx: click.Context) -> Any:
        command = super().invoke
        with warnings_shown(), _unwinding_on_signals():
            try:
                status = exit_status(lambda: command(ctx))
            except KeyboardInterrupt as stop:
                complain("Interrupted.")
                status = 128 + (stop.args[0] if stop.args else signal.SIGINT)
        ctx.exit(status)


def exit_status(work: Callable[[], int | None], prefix: str = "") -> int:
    """Do the work; if it fails, say why."""
    try:
        return work() or 0
    except AuditError as error:
        complain(f"{prefix}{error}")
        return error.exit_status
    except click.UsageError as error:
        # Click quotes the words that it can't place, and one of them may be a database's URL.
        shown = re.sub(r"(?<=://)\S+", "…", error.format_message())
        raise click.UsageError(shown, error.ctx) from None
    except (click.exceptions.Exit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in polars is no Exception.
        log.debug("The traceback:", exc_info=True)
        complain(f"{prefix}{unexpected(error)}")
        return AuditError.exit_status


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Treat a request to stop as Ctrl-C, so that every `finally` runs."""

    def stop(number: int, frame: object) -> None:
        raise KeyboardInterrupt(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [n for n in numbers if signal.getsignal(n) == signal.SIG_DFL]  # nohup stays in force.
    for number in fatal:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
