import subprocess
import sys
from pathlib import Path

from featureaudit.result.storage import read_audit
from tests.cli.helpers import clean_table

AS_ON_WINDOWS = """
import os, types, click.core
from featureaudit.cli import start

click.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
start()
"""


def test_a_quoted_glob_stays_one_table():
    clean_table(seed=1).write_csv("more.csv")
    words = ["report", "*.csv", "--depth", "quick", "-o", "audit.json"]
    done = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS, *words], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert read_audit(Path("audit.json")).dataset.rows == 1200
