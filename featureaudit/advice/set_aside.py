"""For `apply`: the rows that break the user's rules, which go to a second file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from featureaudit.advice import writing
from featureaudit.advice.intake import Reader
from featureaudit.analyses.repeated_values import any_missing, hashes_of, repeated
from featureaudit.config.options import WITHHELD
from featureaudit.config.settings import Rule, Settings
from featureaudit.errors import InputError, unknown_column
from featureaudit.reading.raw import RawTable
from featureaudit.reading.table import Field
from featureaudit.reading.types.values import untouched
from featureaudit.rules.conditions import Condition, columns_in

Part = dict[str, pl.Series]


def rules_of(settings: Settings, given: Sequence[Rule]) -> tuple[Rule, ...]:
    """Those that were given, or else the audit's."""
    rules = tuple(given) or settings.rules
    if any(rule.sql == WITHHELD for rule in rules):
        raise InputError("A redacted audit does not keep its rules. Give them again with --rule.")
    if not (rules or settings.key):
        raise InputError("The audit has no rules and no key to set rows aside by. Give --rule.")
    return rules


def columns_needed(rules: Sequence[Rule], key: Sequence[str], table: RawTable) -> list[str]:
    names = [*key, *(name for rule in rules for name in columns_in(rule.sql, "--rule"))]
    for name in names:
        if name not in table.names:
            raise unknown_column(name, "the key, or part of a rule", table.names)
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class Sorter:
    """Says of each row which rules it breaks."""

    table: RawTable
    reader: Reader
    conditions: Sequence[tuple[str, Condition]]  # Each after its name.
    key: Sequence[str]
    repeated_keys: pl.Series

    @classmethod
    def of(
        cls, table: RawTable, reader: Reader, rules: Sequence[Rule], key: Sequence[str]
    ) -> "Sorter":
        fields = [
            Field(name, column.storage, column.booleans or Field.spellings)
            for name, column in reader.formats.items()
        ]
        conditions = [(rule.name or rule.sql, Condition.of(rule.sql, fields)) for rule in rules]
        for _, condition in conditions:
            condition.verify(reader.formats)
        hashes = [np.array([], np.uint64)]
        for before, raw in table.parts() if key else ():
            cells = [reader.read(name, raw[name], before) for name in key]
            hashes.append(hashes_of(cells, len(cells[0])))
        return cls(table, reader, conditions, key, pl.Series(repeated(np.concatenate(hashes))))

    def reasons(self, before: int, raw: Part) -> pl.Series:
        """Empty for a row that breaks none."""
        cells = {name: self.reader.read(name, raw[name], before) for name in self.reader.formats}
        by_place = dict(enumerate(cells.values()))
        broken = [(name, condition.broken(by_place)) for name, condition in self.conditions]
        if key := [cells[name] for name in self.key]:
            lacking, hashes = (f(key, len(key[0])) for f in (any_missing, hashes_of))
            twice = pl.Series(hashes).is_in(self.repeated_keys.implode()).to_numpy()
            broken += [("the key is missing", lacking), ("the key repeats", twice & ~lacking)]
        names = [pl.when(pl.lit(pl.Series(rows))).then(pl.lit(name)) for name, rows in broken]
        return pl.select(pl.concat_str(names, separator="; ", ignore_nulls=True)).to_series()

    def set_aside(self) -> Iterator[Part]:
        """Those rows with every column as the source has it, then their number and the reasons."""
        for before, raw in self.table.parts():
            reasons = self.reasons(before, raw)
            places = (reasons != "").arg_true()
            part = {name: untouched(cells).gather(places) for name, cells in raw.items()}
            part[writing.spare_name("row", part)] = places.cast(pl.Int64) + before + 1
            part[writing.spare_name("broken_rules", part)] = reasons.gather(places)
            yield part
