"""Running the command, in this process or in one of its own, on small tables."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from click.testing import CliRunner

from featureaudit.checks import runner
from featureaudit.checks.catalogue import SECTIONS, Check
from featureaudit.cli import main
from featureaudit.facts.fact import Fact

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "featureaudit"]
# So that scripts and shells find the `featureaudit` under test.
WITH_COMMAND = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}


def cli(*words, **options):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **options)


def process(*words, **options):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, **options)


def clean_table(seed=0, rows=600):
    random = np.random.default_rng(seed)
    weight, height = random.normal(70, 8, rows), random.normal(170, 9, rows)
    chance = 1 / (1 + np.exp(-(weight - 70) / 8))
    return pl.DataFrame(
        {
            "weight": weight.round(1),
            "height": height.round(1),
            "town": random.choice(["Ayr", "Bath", "Cork"], rows),
            "ill": np.where(random.random(rows) < chance, "yes", "no"),
        }
    )


def with_leak(table):
    return table.with_columns(ward=pl.col("ill").replace_strict({"yes": "east", "no": "none"}))


def finding(column="weight", severity="high", **fields):
    message = f"{column} is at fault."
    return Fact(severity=severity, columns=(column,), message=message, remedy="Fix.", **fields)


def script_checks(monkeypatch):
    """Replace the checks with one that yields, or raises, what the returned list holds."""
    script = []

    def run(scan, *, limit=0.5):
        for item in script:
            if isinstance(item, BaseException):
                raise item
            yield item

    manual = dict.fromkeys(SECTIONS, "Because.")
    check = Check("quality/scripted", "Scripted fault", manual, {"limit": 0.5}, (), False, run)
    monkeypatch.setattr(runner, "all_checks", lambda: (check,))
    monkeypatch.setattr("featureaudit.checks.catalogue.all_checks", lambda: (check,))
    return script
