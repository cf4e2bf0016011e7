"""An audit as Python code handles it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from featureaudit.config.settings import Severity
from featureaudit.config.validation import converted
from featureaudit.errors import AuditError, InputError
from featureaudit.report.outputs import check_outputs, write_outputs
from featureaudit.report.summary import Summary
from featureaudit.result import Audit, Changes, Dataset, Scores, Status
from featureaudit.result.gate import Gate, crashed_checks
from featureaudit.result.judgement import judge
from featureaudit.result.storage import dumps

if TYPE_CHECKING:
    import polars as pl

    from featureaudit.advice.flagged import FlaggedRows
    from featureaudit.advice.transformer import AuditTransformer, Output

StrPath = str | os.PathLike[str]


class AuditResult:
    """What an audit found. The tables are polars frames; `audit` holds every detail, typed."""

    def __init__(
        self, audit: Audit, gate: Gate | None = None, inputs: Sequence[Path] = (),
        flagged: "FlaggedRows | None" = None,
    ) -> None:  # fmt: skip
        self.audit = audit
        self._gate = gate or Gate()
        self._inputs = inputs
        self._flagged = flagged

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled result must not take the table, or a database's password, along."""
        return AuditResult, (self.audit, self._gate, self._inputs)

    @property
    def format_version(self) -> int:
        return self.audit.format_version

    @property
    def dataset(self) -> Dataset:
        return self.audit.dataset

    @property
    def verdict(self) -> str:
        """The words with which every report opens."""
        return judge(self.audit).text

    @property
    def status(self) -> Status:
        """The verdict in a word: stop, review, confirm or clear."""
        return judge(self.audit).status

    @property
    def to_confirm(self) -> "pl.DataFrame":
        """A row per column to declare as known before or after the prediction, likeliest first."""
        return _frame(self.audit.to_confirm, column=str, score_without=float, twins=list[str])

    @property
    def findings(self) -> "pl.DataFrame":
        """A row per finding, most pressing first. `accepted` holds the reason, if there is one."""
        schema = {"id": str, "check": str, "severity": str, "columns": list[str], "message": str}
        frame = _frame(self.audit.findings, **schema, remedy=str, at=str, size=float)
        reasons = [f.accepted.reason if f.accepted else None for f in self.audit.findings]
        return frame.hstack(_from_columns({"accepted": reasons}, {"accepted": str}))

    @property
    def ranking(self) -> "pl.DataFrame":
        """A row per feature, with a `score_KEY` column for each further method that ran."""
        ranking = self.audit.ranking
        measures = ("entropy", "mutual_information", "gain_ratio", "adjusted_information")
        figures = dict.fromkeys(measures, float)
        frame = _frame(
            ranking, column=str, rank=int, set_aside=str, **figures, boruta=str, chosen=float
        )
        keys = dict.fromkeys(k for entry in ranking for k in entry.scores if k not in measures)
        scores = {f"score_{key}": [entry.scores.get(key) for entry in ranking] for key in keys}
        return frame.hstack(_from_columns(scores, dict.fromkeys(scores, float)).get_columns())

    @property
    def columns(self) -> "pl.DataFrame":
        """A row per column, with its profile."""
        counts = dict.fromkeys(("missing", "distinct", "placeholders", "zeros", "infinite"), int)
        moments = dict.fromkeys(("mean", "std", "skewness", "kurtosis"), float)
        return _frame(self.audit.columns, name=str, kind=str, role=str, **counts, **moments)

    @property
    def recommendations(self) -> "pl.DataFrame":
        """A row per column: keep, transform, review or drop, and why."""
        return _frame(self.audit.recommendations, column=str, action=str, reason=str, ground=str)

    @property
    def selected(self) -> list[str]:
        """The smallest set of features that scores about as well as the best."""
        return list(self.audit.selected)

    @property
    def scores(self) -> Scores:
        return self.audit.scores

    @property
    def changes(self) -> Changes | None:
        """What differs from the previous audit, if there was one."""
        return self.audit.changes

    @property
    def passed(self) -> bool:
        """Whether `assert_clean()` would pass."""
        return not self._faults(None, None)

    def assert_clean(
        self, fail_on: Severity | None = None, *, new_only: bool | None = None
    ) -> None:
        """Raise `AssertionError`, naming each finding at or above `fail_on` that is not accepted.

        `fail_on` defaults to the one given to `audit()`, or else to "medium". A check that
        crashed fails the assertion too.
        """
        __tracebackhide__ = True  # pytest then points at the caller's line.
        if faults := self._faults(fail_on, new_only):
            raise AssertionError("\n  ".join([f"{self.dataset.name} is not clean:", *faults]))

    def _faults(self, fail_on: Severity | None, new_only: bool | None) -> list[str]:
        asked = {
            "fail_on": fail_on or self._gate.fail_on or "medium",
            "new_only": self._gate.new_only if new_only is None else new_only,
        }
        failing = converted(asked, Gate).failing(self.audit)
        lines = [f"{finding.severity}: {finding.message} [{finding.id}]" for finding in failing]
        return [*lines, *crashed_checks(self.audit)]

    def save(self, *paths: StrPath, charts: StrPath | None = None) -> None:
        """Write reports (.html, .pdf, .json, .md, .xml), and the charts as SVG into a folder.

        If one fails, the others are still written before `AuditError` is raised.
        """
        outputs, folder = list(map(path_of, paths)), None if charts is None else path_of(charts)
        check_outputs(outputs, self._inputs, folder)
        _, faults = write_outputs(self.audit, outputs, folder, self._gate)
        if faults:
            raise AuditError(" ".join(faults))

    def flagged_rows(self) -> "pl.DataFrame":
        """A row per flagged cell: `row` (from 1), `column`, `value`, `check`, `finding`, the key.

        It reads the table again, and raises `InputError` if that has changed.
        """
        if self._flagged is None:
            raise InputError("A saved audit holds no rows. Audit the table again to get them.")
        return self._flagged.frame()

    def to_dict(self) -> dict[str, Any]:
        """The audit's JSON, as plain values."""
        return msgspec.json.decode(dumps(self.audit))

    def transformer(
        self, *, selected_only: bool = False, output: "Output" = "trees"
    ) -> "AuditTransformer":
        """The recommendations as a scikit-learn transformer, which learns in `fit`.

        `output` is "trees" (numbers and NaN), "linear" (finite and scaled) or "labels".
        """
        from featureaudit.advice.transformer import AuditTransformer

        return AuditTransformer(self.audit, selected_only=selected_only, output=output)

    def __str__(self) -> str:
        from featureaudit.report.terminal import verdict

        return verdict(self.audit, colour=False)

    def __repr__(self) -> str:
        return f"<AuditResult of {self.dataset.name!r}: {Summary(self.audit).tally}>"

    def _repr_html_(self) -> str:
        from featureaudit.report.notebook import summary_html

        return summary_html(self.audit)


def path_of(path: StrPath) -> Path:
    return Path(path).expanduser()


def _frame(records: Sequence[Any], **schema: Any) -> "pl.DataFrame":
    return _from_columns({name: [getattr(r, name) for r in records] for name in schema}, schema)


def _from_columns(columns: dict[str, list[Any]], schema: dict[str, Any]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(columns, schema=schema)
