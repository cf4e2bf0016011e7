"""The config that `init` writes."""

import json
import os
import re
from pathlib import Path
from typing import Any

from featureaudit.config.options import options_of
from featureaudit.config.settings import Settings
from featureaudit.errors import InputError
from featureaudit.nightly.config import DEFAULT_HISTORY, check_name
from featureaudit.nightly.places import literal
from featureaudit.reading.sources.paths import display_name, scheme_of, sqlite_path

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


def starter_config(
    name: str, data: str, config: Path, settings: Settings, dictionary: str, fail_on: str
) -> str:
    check_name(name)
    if data == "-":
        raise InputError("A nightly audit needs a file or a database, not standard input.")
    if scheme_of(dictionary) or dictionary == "-":
        raise InputError("Give the dictionary of a nightly audit as the path of a file.")
    keys = {"source": _source(data, config.parent), **options_of(settings)}
    keys["dictionary"] = _relative(dictionary, config.parent)
    lines = [f"{key} = {_toml(value)}" for key, value in keys.items()]
    lines += [hint for key, hint in _HINTS.items() if key not in keys]
    return _TEMPLATE.format(
        history=DEFAULT_HISTORY, name=_key(name), keys="\n".join(lines), fail_on=fail_on
    )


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
