from dataclasses import dataclass

import polars as pl

from featureaudit.config.settings import ReadRequest
from featureaudit.reading import open_table
from featureaudit.reading.table import Table, key
from featureaudit.reading.types.inference import dtype_of


@dataclass
class Read:
    table: Table
    columns: dict

    @property
    def storages(self):
        return {field.name: field.storage for field in self.table.fields}

    @property
    def notes(self):
        return " ".join(self.table.notes)


def read(data, workers=None, **options):
    """Read it all, and hold each partition to the contract on the way."""
    with open_table(data, ReadRequest(**options), workers) as table:
        frames = [partition.load() for partition in table.partitions]
        schema = {key(at): dtype_of(f) for at, f in enumerate(table.format.columns.values())}
        for frame, partition in zip(frames, table.partitions, strict=True):
            assert (dict(frame.schema), frame.height) == (schema, partition.rows)
            assert partition.load([frame.width - 1]).equals(frame[:, -1:])
    values = (column.to_list() for column in pl.concat(frames))
    return Read(table, dict(zip((field.name for field in table.fields), values, strict=True)))
