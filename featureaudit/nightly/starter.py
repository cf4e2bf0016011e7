"""The config that `init` writes."""

import json
import os
import re
from pathlib import Path
from typing import Any

import msgspec

from featureaudit.analyses.row_rules.search import rules_that_hold
from featureaudit.config.options import options_of
from featureaudit.config.settings import Rule, Settings
from featureaudit.errors import InputError
from featureaudit.nightly.config import DEFAULT_HISTORY, check_name
from featureaudit.nightly.places import literal
from featureaudit.phrasing import counted
from featureaudit.reading.sources.paths import display_name, scheme_of, sqlite_path
from featureaudit.scanning.scan import Scan

_TEMPLATE = """\
# `featureaudit run` runs every audit in this file; `featureaudit schedule` has it done nightly.
# Paths are relative to this file. ${{NAME}} in a source is filled in from the environment.

history = "{history}"  # Every run, and an index page with the trends.
# keep_runs = 90           # Delete older runs from the history.

[audits.{name}]
{keys}
outputs = ["reports/{{name}}-{{date}}.html"]  # Also .pdf, .json, .md and .xml (JUnit).
fail_on = "{fail_on}"  # Exit with 1 while a finding is this severe: high, medium or low.
# new_only = true       # Fail only on the night when it appears or gets worse.
# stale_after_days = 2  # Speak up when the input stops changing.
# flagged_rows = "rows/{{name}}-{{date}}.csv"  # Each flagged cell, with its raw value.

# What every row must meet. Those behind a # were learned from the table: remove it to adopt one.
# A rule may also have a name, a severity (high by default) and a tolerance (a share of the rows).
rules = [
{rules}]

# Tune a check; `featureaudit explain` lists them and their thresholds.
# [audits.{name}.checks."leakage/determines-target"]
# severity = "medium"
# thresholds = {{ max_exceptions = 0.05 }}

# Accept a finding by the id that the report gives it.
# [[audits.{name}.accepted]]
# id = "determines-target-1a2b3c4d"
# reason = "Known when we predict."
# expires = 2030-12-31
"""
_HINTS = {
    "target": '# target = "COLUMN"  # What you predict. Without it, leakage is not judged.',
    "time": '# time = "COLUMN"    # When each row was known.',
    "kinds": '# kinds = { COLUMN = "categorical" }',
}
URL_VARIABLE = "DATABASE_URL"


class Starter:
    """Its arguments are checked at once, and it `learn`s from the audit that follows."""

    def __init__(
        self, name: str, data: str, config: Path, settings: Settings, dictionary: str, fail_on: str
    ) -> None:
        check_name(name)
        if data == "-":
            raise InputError("A nightly audit needs a file or a database, not standard input.")
        if scheme_of(dictionary) or dictionary == "-":
            raise InputError("Give the dictionary of a nightly audit as the path of a file.")
        self._name, self._fail_on, self._hints = name, fail_on, dict(_HINTS)
        self._keys = {"source": _source(data, config.parent), **options_of(settings)}
        self._keys["dictionary"] = _relative(dictionary, config.parent)
        self._rules = [f"{_toml(_stated(rule))}," for rule in self._keys.pop("rules", ())]

    def learn(self, scan: Scan, *_: object) -> None:
        for sql, broken in rules_that_hold(scan):
            note = f"  # Broken on {counted(broken, 'row')} today." * bool(broken)
            self._rules.append(f"# {_toml({'sql': sql})},{note}")
        if keys := [c for c in scan.features if c.like_a_key and c.distinct == c.rows]:
            self._hints["key"] = f"# key = {_toml([keys[0].name])}  # Identifies a row."

    def text(self) -> str:
        lines = [f"{key} = {_toml(value)}" for key, value in self._keys.items()]
        lines += [hint for key, hint in self._hints.items() if key not in self._keys]
        return _TEMPLATE.format(
            history=DEFAULT_HISTORY,
            name=_key(self._name),
            keys="\n".join(lines),
            fail_on=self._fail_on,
            rules="".join(f"  {line}\n" for line in self._rules),
        )


def _stated(rule: dict[str, Any]) -> dict[str, Any]:
    defaults = msgspec.to_builtins(Rule(sql=""))
    return {key: value for key, value in rule.items() if value != defaults[key]}


def may_hold_secret(data: str) -> bool:
    return bool(scheme_of(data)) and not sqlite_path(data) and display_name(data) != data


def _source(data: str, folder: Path) -> str:
    if may_hold_secret(data):
        return f"${{{URL_VARIABLE}}}"
    if file := sqlite_path(data):
        return f"sqlite:///{_relative(str(file), folder)}"
    return literal(data) if scheme_of(data) else _relative(data, folder)


def _relative(path: str, folder: Path) -> str:
    elsewhere = Path(path).is_absolute() and not Path(path).is_relative_to(folder.absolute())
    if elsewhere or path.startswith("~"):
        return literal(path)
    return literal(Path(os.path.relpath(path, folder.resolve())).as_posix())


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(k)} = {_toml(v)}' for k, v in value.items())} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
