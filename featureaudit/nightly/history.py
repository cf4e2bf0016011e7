"""One audit's runs, in a plain folder.

Each run is a sub-folder that is filled under a scratch name and then renamed, so it is either
whole or absent. Its number, not the clock, gives the order.
"""

import logging
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from featureaudit.changes.compare import Earlier
from featureaudit.changes.memory import Memory
from featureaudit.errors import AuditError, InputError
from featureaudit.files import write_atomically
from featureaudit.report.index import Failure, RunSummary, render_index
from featureaudit.result import FORMAT_VERSION, Audit
from featureaudit.result.base import Record
from featureaudit.result.storage import read_audit, read_versioned

log = logging.getLogger(__name__)

AUDIT, REPORT, RUN = "audit.json", "report.html", "run.json"
FAILURES, MOST_FAILURES = "failures.json", 100
_RUN_FOLDER = re.compile(r"([0-9]{5,})_[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SCRATCH = f".featureaudit-{'[0-9a-f]' * 12}.tmp"


class Listing(Record, frozen=True, kw_only=True):
    """The part of `run.json` that is read for every run, which spares reading their audits."""

    format_version: int = FORMAT_VERSION
    summary: RunSummary
    held: str | None = None  # The older run that the next one measures drift against.


class Run(Listing, frozen=True, kw_only=True):
    memory: Memory


class Failures(Record, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    failures: tuple[Failure, ...] = ()


class History:
    """Use it only within `locked`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.baseline = folder / "baseline.json"
        self.index = folder / "index.html"
        names = filter(None, (_RUN_FOLDER.fullmatch(path.name) for path in folder.iterdir()))
        numbered = sorted((int(name[1]), name[0]) for name in names)
        self._last_number = numbered[-1][0] if numbered else 0
        self._runs: dict[str, Listing] = {}
        self._compared_with: str | None = None
        self._warned: set[str] = set()
        for _, name in numbered:
            # Retention leaves a run's folder behind if someone has put a file of their own in it.
            if (folder / name / RUN).exists() or (folder / name / AUDIT).exists():
                with self._passing_over_damage():
                    self._runs[name] = read_versioned(
                        folder / name / RUN, Listing, "a run's record"
                    )

    def latest(self) -> Earlier | None:
        """The newest run that is whole."""
        for name in reversed(list(self._runs)):
            with self._passing_over_damage():
                run = read_versioned(self.folder / name / RUN, Run, "a run's record")
                audit, held = read_audit(self.folder / name / AUDIT), None
                if run.held in self._runs:
                    with self._passing_over_damage():
                        held = read_audit(self.folder / run.held / AUDIT)
                self._compared_with = run.held if held else name
                return Earlier(audit, run.memory, held)
        return None

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A folder for the new run's files; unless it is recorded, it is thrown away."""
        staged = self.folder / f".featureaudit-{secrets.token_hex(6)}.tmp"
        try:
            staged.mkdir()
            yield staged
        finally:
            shutil.rmtree(staged, ignore_errors=True)

    def record(self, staged: Path, summary: RunSummary, memory: Memory, hold: bool) -> None:
        """With `hold`, the next run measures drift against the same run as this one did."""
        run = Run(summary=summary, memory=memory, held=self._compared_with if hold else None)
        write_atomically(staged / RUN, msgspec.json.encode(run))
        self._last_number += 1
        name = f"{self._last_number:05}_{summary.created[:10]}"
        staged.rename(self.folder / name)
        self._runs[name] = run

    def prune(self, keep_runs: int | None, keep_days: int | None, now: datetime) -> None:
        """Delete the runs beyond either limit, except those that the next run needs."""
        *older, newest = self._runs
        surplus = set(list(self._runs)[:-keep_runs]) if keep_runs else set()
        oldest_kept = (now - timedelta(days=keep_days)).isoformat() if keep_days else ""
        for name in older:
            expired = name in surplus or self._runs[name].summary.created < oldest_kept
            if expired and name != self._runs[newest].held:
                with self._passing_over_damage():
                    self._delete(name)

    def _delete(self, name: str) -> None:
        folder = self.folder / name
        if folder.is_symlink():
            return
        if (folder / AUDIT).exists():
            read_audit(folder / AUDIT)  # What can't be read may not be ours to delete.
        for file in (REPORT, AUDIT, RUN):  # The record goes last, so a kill leaves it to finish.
            (folder / file).unlink(missing_ok=True)
        del self._runs[name]
        with suppress(OSError):
            folder.rmdir()

    def record_failure(self, when: datetime, reason: str) -> None:
        created = when.astimezone(UTC).isoformat(timespec="seconds")
        failure = Failure(created=created, reason=reason, after=self._last_number)
        with self._passing_over_damage():
            failures = Failures(failures=(*self._failures(), failure)[-MOST_FAILURES:])
            write_atomically(self.folder / FAILURES, msgspec.json.encode(failures))

    def _failures(self) -> tuple[Failure, ...]:
        path = self.folder / FAILURES
        return (
            read_versioned(path, Failures, "a list of failed runs").failures
            if path.exists()
            else ()
        )

    def write_index(self, name: str) -> None:
        story: list[tuple[float, RunSummary | Failure]] = []
        for folder, run in self._runs.items():
            link = f"{folder}/{REPORT}" if (self.folder / folder / REPORT).exists() else ""
            story.append((int(folder.partition("_")[0]), replace(run.summary, link=link)))
        oldest = story[0][0] - 1 if story else 0
        with self._passing_over_damage():
            story += [(f.after + 0.5, f) for f in self._failures() if f.after >= oldest]
        story.sort(key=lambda each: each[0])
        write_atomically(self.index, render_index(name, [each for _, each in story]).encode())

    def pinned_baseline(self) -> Audit | None:
        return read_audit(self.baseline) if self.baseline.exists() else None

    @contextmanager
    def _passing_over_damage(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if str(error) not in self._warned:
                log.warning("%s It is left as it is, and that run is passed over.", error)
            self._warned.add(str(error))


@contextmanager
def locked(folder: Path, wait: float) -> Iterator[History]:
    """The system releases the lock when its process ends, so a killed run never blocks the next."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise AuditError(
            f"Another run is using {folder}. Try again when it has ended, or give --wait SECONDS."
        ) from None
    try:
        history = History(folder)
        for staged in filter(Path.is_dir, folder.glob(_SCRATCH)):
            started = datetime.fromtimestamp(staged.stat().st_mtime, UTC)
            history.record_failure(started, "It was killed before it ended.")
        clear_scratch(folder, older_than=None)
        yield history
    finally:
        lock.release()


def clear_scratch(folder: Path, older_than: timedelta | None) -> None:
    """Remove what killed runs left. Where no lock is held, only age shows that it is abandoned."""
    for path in folder.glob(_SCRATCH):
        with suppress(OSError):
            age = datetime.now() - datetime.fromtimestamp(path.stat().st_mtime)
            if older_than is None or age > older_than:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
