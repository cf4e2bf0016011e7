"""Where rows wait between passes: in memory up to a budget, then in a private folder."""

import itertools
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from featureaudit.errors import AuditError
from featureaudit.files import remove_abandoned_scratch, scratch_folder
from featureaudit.reading import limits
from featureaudit.reading.batches import Batch, first_line
from featureaudit.reading.table import key

_VIEW_BYTES = 16  # What polars spends on each string beyond its estimate.


@dataclass(frozen=True)
class Held:
    """Named columns, in memory or in an Arrow file."""

    places: dict[str, int]
    store: list[pl.Series] | Path
    file: str = ""  # That they came from, where a table may be made of several.

    def take(self, names: Sequence[str]) -> dict[str, pl.Series]:
        """Those of the named columns that are here."""
        places = {name: self.places[name] for name in names if name in self.places}
        if not isinstance(self.store, Path):
            return {name: self.store[place] for name, place in places.items()}
        if not places:
            return {}
        with self.store.open("rb") as file:
            frame = pl.read_ipc(file, columns=[key(place) for place in places.values()])
        return {name: frame[key(place)] for name, place in places.items()}

    def read(self) -> Batch:
        return Batch(self.take(list(self.places)), self.file)


class Stage:
    def __init__(self) -> None:
        remove_abandoned_scratch()  # Even if this table will fit in memory.
        self._cleanup = ExitStack()
        self._folder: Path | None = None
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._bytes = 0

    def close(self) -> None:
        self._cleanup.close()

    def new_path(self) -> Path:
        with self._lock:
            try:
                self._folder = self._folder or self._cleanup.enter_context(scratch_folder())
            except OSError as error:
                raise no_room(error) from error
            return self._folder / str(next(self._numbers))

    def hold(self, columns: dict[str, pl.Series]) -> Held:
        places = {name: place for place, name in enumerate(columns)}
        size = sum(
            int(values.estimated_size()) + _VIEW_BYTES * len(values) * (values.dtype == pl.String)
            for values in columns.values()
        )
        with self._lock:
            if self._bytes + size <= limits.STAGED_BYTES:
                self._bytes += size
                return Held(places, list(columns.values()))
        path = self.new_path()
        frame = pl.DataFrame({key(places[name]): values for name, values in columns.items()})
        try:
            frame.write_ipc(path, compression="uncompressed")
        except (OSError, pl.exceptions.ComputeError) as error:
            raise no_room(error) from error
        return Held(places, path)


def no_room(error: Exception) -> AuditError:
    return AuditError(
        f"Could not write to the temporary folder ({first_line(error)})."
        " Set TMPDIR to a folder with room for the table."
    )
