"""An audit's advice as a recipe, which both `apply` and the transformer follow."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import polars as pl

from featureaudit.advice.operations import CLEANING, Parts, carry_out, combine, learn
from featureaudit.config.settings import Kind
from featureaudit.errors import InputError, did_you_mean
from featureaudit.phrasing import listed
from featureaudit.result import Audit, Combination, Role, Step


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    role: Role
    steps: tuple[Step, ...]
    kept: bool  # Otherwise it is read only for a combination.
    keeps_original: bool = False  # Beside its parts, as the time column does in a file.

    def made(self, values: pl.Series, steps: Collection[Step]) -> Parts:
        flags: Parts = {}
        for step in steps:
            parts = carry_out(step, values)
            if "" not in parts:  # A split ends the steps.
                return ({"": values} if self.keeps_original else {}) | parts | flags
            values = parts.pop("")
            flags |= parts
        return {"": values} | flags

    def cleaned(self, values: pl.Series) -> pl.Series:
        return self.made(values, [step for step in self.steps if step.operation in CLEANING])[""]

    def fitted(self, values: pl.Series) -> "Entry":
        steps = []
        for step in self.steps:
            steps.append(learn(step, values))
            values = carry_out(steps[-1], values).get("", values)
        return replace(self, steps=tuple(steps))


@dataclass(frozen=True)
class Recipe:
    entries: tuple[Entry, ...]
    combinations: tuple[Combination, ...]
    left_out: dict[str, list[str]]  # The columns, by why.
    audited: frozenset[str]

    @classmethod
    def of(cls, audit: Audit, *, selected_only: bool, for_model: bool) -> "Recipe":
        """`for_model` leaves out the target, the group and the time column."""
        if selected_only and not (audit.selected and audit.target):
            raise InputError(
                "The audit selected no features. That needs a target which the features predict, "
                "and a depth of standard or deep."
            )
        why_out = _why_left_out(audit, selected_only)
        combinations = tuple(
            c for c in audit.combinations
            if {why_out.get(c.left), why_out.get(c.right)} <= {None, NOT_SELECTED}
        )  # fmt: skip
        terms = {name for c in combinations for name in (c.left, c.right)}
        steps = {advice.column: advice.steps for advice in audit.recommendations}
        entries = []
        for column in audit.columns:
            name, own = column.name, steps.get(column.name, ())
            splits = any(step.operation == "split-date" for step in own)
            kept = name not in why_out and (not for_model or column.role == "feature" or splits)
            if kept or name in terms:
                original = name == audit.dataset.time and not for_model
                entries.append(Entry(name, column.kind, column.role, own, kept, original))
        left_out: dict[str, list[str]] = {}
        for name, why in why_out.items():
            left_out.setdefault(why, []).append(name)
        return cls(tuple(entries), combinations, left_out, frozenset(steps))

    def fitted(self, columns: Mapping[str, pl.Series]) -> "Recipe":
        entries = (e.fitted(columns[e.name]) if e.steps else e for e in self.entries)
        return replace(self, entries=tuple(entries))

    def run(self, columns: Mapping[str, pl.Series]) -> dict[str, pl.Series]:
        """The new table, of those entries that are among `columns`. Each row stands alone."""
        made: dict[str, pl.Series] = {}
        for entry in self.entries:
            if entry.kept and entry.name in columns:
                for suffix, values in entry.made(columns[entry.name], entry.steps).items():
                    made[self.new_name(entry.name + suffix, made) if suffix else entry.name] = (
                        values
                    )
        by_name = {entry.name: entry for entry in self.entries}
        for c in self.combinations:
            left, right = (by_name[name].cleaned(columns[name]) for name in (c.left, c.right))
            made[self.new_name(c.name, made)] = combine(c.operation, left, right)
        return made

    def new_name(self, name: str, taken: Collection[str]) -> str:
        while name in self.audited or name in taken:
            name += "_"
        return name

    def require(self, present: Collection[str], optional: Collection[str] = ()) -> None:
        absent = [e.name for e in self.entries if e.name not in present and e.name not in optional]
        if absent:
            raise lacking(absent, set(present) - self.audited)

    def refuse_withheld_placeholders(self) -> None:
        names = [
            entry.name
            for entry in self.entries
            for step in entry.steps
            if step.operation == "placeholders-to-missing"
            and not (step.numbers or step.labels)
            and entry.kind in ("numeric", "datetime")
        ]
        if names:
            raise withheld(names)


NOT_SELECTED = "not selected"


def _why_left_out(audit: Audit, selected_only: bool) -> dict[str, str]:
    leaks = {entry.column for entry in audit.ranking if entry.set_aside == "leak"}
    actions = {advice.column: advice.action for advice in audit.recommendations}
    selected, why = set(audit.selected), {}
    insisted = {entry.column for entry in audit.dictionary if entry.keep}
    for name in (column.name for column in audit.columns):
        if actions.get(name) == "drop":
            why[name] = "as the audit advises"
    for name in (c.name for c in audit.columns if c.role == "feature" and c.name not in why):
        if name in leaks:
            why[name] = "suspected of leakage; accept the finding and audit again to keep one"
        elif selected_only and name not in selected:
            why[name] = NOT_SELECTED
    return {name: reason for name, reason in why.items() if name not in insisted}


def lacking(absent: list[str], spare: Collection[str]) -> InputError:
    return InputError(
        f"The data lacks {listed([repr(name) for name in absent])}, which the audit's advice "
        f"keeps.{did_you_mean(absent[0], spare)}"
    )


def withheld(names: list[str]) -> InputError:
    return InputError(
        f"The audit is redacted, so it lacks the values that the advice for {listed(names)} needs. "
        "Use an audit made without --redact."
    )
