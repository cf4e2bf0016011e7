"""Carries out `run`: each audit in turn, none stopping the others."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import chdir, suppress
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
from featureaudit.errors import AuditError, InputError
from featureaudit.files import protect
from featureaudit.nightly.config import Job, chosen, read_config
from featureaudit.nightly.history import AUDIT, REPORT, clear_scratch, locked
from featureaudit.nightly.night import Night, audit_tonight, record
from featureaudit.nightly.places import Located, literal, locate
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
        places = locate(job, now)
        check_outputs(places.outputs, inputs, places.charts)
        rows = FlaggedRows(places.source, job.settings, places.flagged_rows, inputs)
        _claim(job, places, taken)
        return _run(job, places, request, now, rows)

    return max(exit_status(partial(run_one, job), f"{job.name}: ") for job in wanted)


def _as_config(overrides: dict[str, Any]) -> dict[str, Any]:
    """A path on the command line is relative to the current folder, not to the config."""

    def anchored(path: Any) -> str:
        return str(Path(literal(str(Path.cwd())), path))

    keys = dict(overrides)
    if "outputs" in keys:
        keys["outputs"] = [anchored(path) for path in keys["outputs"]]
    for name in keys.keys() & {"charts", "flagged_rows"}:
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


def _run(job: Job, places: Located, request: Request, now: datetime, rows: FlaggedRows) -> int:
    prefix = f"{job.name}: "
    for folder in {path.parent for path in places.outputs}:
        with suppress(OSError):
            clear_scratch(folder, ABANDONED_AFTER)
    with locked(places.history, request.wait) as history, history.staging() as staged:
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
            done = outcome.deliver(
                night.audit, [*places.outputs, *own], places.charts, job.gate, rows
            )
        outcome.complain_of([fault.replace(staged.name, "…") for fault in done.faults], prefix)
        # The news goes out before it is recorded: a kill in between repeats it, and never loses it.
        _tell(night, done, [path for path in done.written if path not in own], request.quiet)
        if request.summary:
            _append_summary(night, request.summary)
        if not set(own) <= set(done.written):
            raise AuditError("This run could not be added to the history.")
        record(night, history, staged, delivered=not done.faults)
    if not request.quiet or night.news or night.alarm:
        say(f"History: {outcome.nearby(history.index)}\n")
    return done.status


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
