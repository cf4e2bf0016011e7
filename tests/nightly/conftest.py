from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from featureaudit.cli import running
from featureaudit.result.storage import read_audit
from tests.cli.conftest import folder, script  # noqa: F401
from tests.cli.helpers import cli


class Nights:
    """Runs the audit `t` of `featureaudit.toml`, a day later each time, from 1 March 2026."""

    history = Path("audit-history/t")

    def __init__(self):
        self.now = datetime(2026, 2, 28, 5, tzinfo=UTC)
        self.configure()

    def configure(self, keys=""):
        base = 'source = "data.csv"\ntarget = "ill"\ndepth = "quick"\nfail_on = "high"'
        Path("featureaudit.toml").write_text(f"[audits.t]\n{base}\n{keys}\n")

    def accept(self, id_, reason="Known.", more="", keys=""):
        self.configure(f'{keys}\n[[audits.t.accepted]]\nid = "{id_}"\nreason = "{reason}"\n{more}')

    def run(self, *words, days=1):
        self.now += timedelta(days)
        return cli("run", "--quiet", *words)

    @property
    def runs(self):
        return sorted(path.parent for path in self.history.glob("0*/run.json"))

    @property
    def audit(self):
        return read_audit(self.runs[-1] / "audit.json")


@pytest.fixture
def nights(monkeypatch):
    nights = Nights()
    monkeypatch.setattr(running, "local_now", lambda: nights.now)
    return nights
