"""Carries out `run`: each audit in turn, none stopping the others."""

import shlex
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from featureaudit.advice.flagged import FlaggedRows
from featureaudit.cli import outcome
from featureaudit.cli.console import progress_bar, say
from featureaudit.cli.guard import exit_status
from featureaudit.config.options import flags, quotable
from featureaudit.errors import AuditError, InputError, unexpected
from featureaudit.files import protect
from featureaudit.nightly.config import Job, chosen, read_config
from featureaudit.nightly.history import AUDIT, REPORT, History, clear_scratch, locked
from featureaudit.nightly.night import Night, audit_tonight, record
from featureaudit.nightly.notify import Notifier
from featureaudit.nightly.places import Located, history_of, literal, locate, targets_of
from featureaudit.phrasing import counted
from featureaudit.reading.sources.paths import files_of, spelt
from featureaudit.report.outputs import check_outputs

ABANDONED_AFTER = timedelta(hours=12)
SOURCES = {"source", "reference", "dictionary"}


@dataclass(frozen=True)
class Request:
    only: tuple[str, ...]
    overrides: dict[str, Any]
    quiet: bool
    wait: float
    pin_baseline: bool
    summary: Path | None
    collect: Path | None


def local_now() -> datetime:
    return datetime.now().astimezone()


def run_all(config: Path, request: Request) -> int:
    jobs, now = read_config(config, _as_config(request.overrides)), local_now()
    wanted = chosen(jobs, request.only)
    inputs = [jobs[0].config, *_inputs_of(jobs, now)]
    if request.summary:
        protect(inputs, request.summary)
    taken: dict[Path, str] = {}

    def run_one(job: Job) -> int:
        with (
            _failure_sent(job),
            locked(history_of(job), request.wait) as history,
            _failure_recorded(job, history, now),
        ):
            notifier, places = Notifier(targets_of(job)), locate(job, now)
            check_outputs(places.outputs, inputs, places.charts)
            rows = FlaggedRows(places.source, job.settings, places.flagged_rows, inputs)
            _claim(job, places, taken)
            return _run(job, places, history, notifier, request, now, rows)

    return max(exit_status(partial(run_one, job), f"{job.name}: ") for job in wanted)


def _as_config(overrides: dict[str, Any]) -> dict[str, Any]:
    """A path on the command line is relative to the current folder, not to the config."""

    def anchored(path: Any) -> str:
        return str(Path(literal(str(Path.cwd())), path))

    keys = dict(overrides)
    if "outputs" in keys:
        keys["outputs"] = [anchored(path) for path in keys["outputs"]]
    for name in keys.keys() & {"charts", "flagged_rows", "history"}:
        keys[name] = anchored(keys[name])
    for name in keys.keys() & SOURCES:
        as_typed = "://" in keys[name] or keys[name] == "-"
        keys[name] = literal(keys[name]) if as_typed else anchored(literal(keys[name]))
    return keys


def _inputs_of(jobs: Sequence[Job], now: datetime) -> Iterator[Path]:
    """No audit may write over another's input. One that can't be located says so in its turn."""
    for job in jobs:
        with suppress(InputError), chdir(job.config.parent):
            places = locate(job, now)
            sources = [places.source, places.reference, places.baseline, places.dictionary]
            yield from files_of(sources)


def _claim(job: Job, places: Located, taken: dict[Path, str]) -> None:
    for path in filter(None, (*places.outputs, places.charts, places.flagged_rows)):
        if path.resolve().is_relative_to(places.history.resolve()):
            raise InputError(f"The output {path} is in the history folder. Choose another place.")
        if (other := taken.setdefault(path.resolve(), job.name)) != job.name:
            raise InputError(f"The audit {other!r} writes {path} too. Put {{name}} in the name.")


def _reason(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "It was interrupted."
    return str(error) if isinstance(error, AuditError) else unexpected(error)


@contextmanager
def _failure_sent(job: Job) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        with suppress(InputError):  # The targets themselves may be what is wrong.
            title = f"{job.name}: the audit failed"
            faults = Notifier(targets_of(job)).send(title, [_reason(error)])
            outcome.complain_of(faults, f"{job.name}: ")
        raise


@contextmanager
def _failure_recorded(job: Job, history: History, now: datetime) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        with suppress(AuditError):  # On a full disk, the first error is the one to tell.
            history.record_failure(now, _reason(error))
            history.write_index(job.name)
        raise


def _run(
    job: Job,
    places: Located,
    history: History,
    notifier: Notifier,
    request: Request,
    now: datetime,
    rows: FlaggedRows,
) -> int:
    for folder in {path.parent for path in places.outputs}:
        with suppress(OSError):
            clear_scratch(folder, ABANDONED_AFTER)
    with history.staging() as staged:
        own = [staged / AUDIT, staged / REPORT]
        with progress_bar(request.quiet) as progress:
            with outcome.warming_up([*places.outputs, *own]):
                night = audit_tonight(
                    job,
                    places,
                    history,
                    now=now,
                    command=_command(job, request.overrides),
                    pin_baseline=request.pin_baseline,
                    progress=progress,
                    while_open=rows,
                )
            progress("Writing", 0.95)
            outputs = [*places.outputs, *own]
            done = outcome.deliver(
                night.audit, outputs, places.charts, job.gate, rows, history.index
            )
        faults = [fault.replace(staged.name, "…") for fault in done.faults]
        # The news goes out before it is recorded: a kill in between repeats it, and never loses it.
        unsent = _notify(night, notifier, faults)
        outcome.complain_of([*faults, *unsent], f"{job.name}: ")
        _tell(night, done, [path for path in done.written if path not in own], request.quiet)
        if request.summary:
            _append_summary(night, request.summary)
        if request.collect:
            private = {own[0], *rows.written}  # The flagged rows hold raw values.
            _collect(
                [path for path in done.written if path not in private], request.collect / job.name
            )
        if not set(own) <= set(done.written):
            raise AuditError("This run could not be added to the history.")
        record(night, history, staged, [*faults, *unsent], sent=not unsent)
    if not request.quiet or night.news or night.alarm:
        say(f"History: {outcome.nearby(history.index)}\n")
    return AuditError.exit_status if unsent else done.status


def _notify(night: Night, notifier: Notifier, faults: list[str]) -> list[str]:
    events, today = night.to_send, night.audit.provenance.created[:10]
    news = [
        event.line if event.date == today else f"{event.date}, {event.line}" for event in events
    ]
    lines = [*filter(None, [night.alarm]), *faults, *news]
    subject = f"{counted(len(news), 'finding')} to look at" if news else "the audit needs a look"
    return notifier.send(f"{night.job.name}: {subject}", lines) if lines else []


def _collect(paths: Sequence[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names: Counter[str] = Counter()
    for path in paths:
        names[path.name] += 1
        copy = folder / (f"{names[path.name]}-" * (names[path.name] > 1) + path.name)
        if path.is_dir():
            shutil.copytree(path, copy, dirs_exist_ok=True)
        else:
            shutil.copyfile(path, copy)


def _tell(night: Night, done: outcome.Delivery, written: list[Path], quiet: bool) -> None:
    if not quiet:
        say(f"[{night.job.name}]")
        outcome.say_verdict(done)
    elif night.news:
        outcome.say_news(night.job.name, night.audit, night.news)
    if night.alarm:
        say(f"{night.job.name}: {night.alarm}")
    if not quiet or night.news:
        outcome.say_written(written)


def _append_summary(night: Night, path: Path) -> None:
    from featureaudit.report.markdown import render_markdown

    with path.open("a", encoding="utf-8") as file:
        file.write(f"{render_markdown(night.audit)}\n")


def _command(job: Job, overrides: dict[str, Any]) -> str:
    """Secrets stay in the environment, so naming the config repeats the run without them."""
    kept = {
        name: value
        for name, value in overrides.items()
        if name not in ("outputs", "charts", "flagged_rows")
    }
    kept |= {name: spelt(kept[name]) for name in kept.keys() & SOURCES}
    words = ["featureaudit", "run", str(outcome.nearby(job.config)), "--only", job.name]
    return shlex.join([*words, *flags(quotable(kept, job.settings.redact))])
