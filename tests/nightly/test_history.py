from pathlib import Path

import pytest

from featureaudit.nightly import history
from tests.cli.helpers import finding

pytestmark = pytest.mark.usefixtures("script")


@pytest.mark.parametrize("limit", ["keep_runs = 2", "keep_days = 1"])
def test_retention_deletes_only_what_featureaudit_wrote(nights, limit):
    nights.configure(f'{limit}\noutputs = ["{{date}}.md"]')
    nights.run("--pin-baseline")
    own = [nights.runs[0] / "notes.txt", nights.history / "audit.json", Path("2026-03-01.md")]
    for path in own:
        path.write_text("mine")
    outputs = [nights.run().output for _ in range(3)]
    assert outputs == [""] * 3
    assert [run.name for run in nights.runs] == ["00003_2026-03-03", "00004_2026-03-04"]
    assert [path.read_text() for path in own] == ["mine"] * 3
    assert list(own[0].parent.iterdir()) == own[:1]
    assert not (nights.history / "00002_2026-03-02").exists()
    assert (nights.history / "baseline.json").exists()
    assert "00002_" not in (nights.history / "index.html").read_text("utf-8")


@pytest.mark.parametrize("file", ["audit.json", "run.json"])
@pytest.mark.parametrize(
    ("content", "words"),
    [(b'{"format_version": 1, "dat', "is damaged"), (b'{"format_version": 2}', "has format 2")],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(nights, script, file, content, words):
    script.append(finding(severity="medium"))
    nights.run()
    nights.run()
    broken = nights.runs[-1] / file
    broken.write_bytes(content)
    nights.configure("keep_runs = 1")
    result = nights.run()
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr.count(f"{broken} {words}") == 1
    assert nights.audit.changes.since.startswith("2026-03-01")
    assert nights.runs[-1].name.startswith("00003")
    nights.run()
    assert broken.read_bytes() == content


def test_a_damaged_baseline_is_not_pinned_over(nights):
    nights.run()
    (baseline := nights.history / "baseline.json").write_text("{")
    result = nights.run("--pin-baseline")
    assert result.exit_code == 2
    assert "baseline.json is damaged" in result.stderr
    assert baseline.read_text() == "{"


def test_only_the_last_audit_is_read(nights, monkeypatch):
    for _ in range(4):
        nights.run()
    read, real = [], history.read_audit
    monkeypatch.setattr(history, "read_audit", lambda path: read.append(path) or real(path))
    nights.run()
    assert [path.parent.name for path in read] == ["00004_2026-03-04"]


def test_runs_keep_their_order_when_the_clock_goes_back(nights):
    for days in (5, -3, 1):
        nights.run(days=days)
    assert nights.audit.changes.since.startswith("2026-03-02")
