"""Real processes that overlap, are killed, or run out of room."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

from featureaudit.nightly.history import locked
from tests.cli.helpers import COMMAND, clean_table, process


def snapshot():
    """But for the files that tell of a failed run."""
    files = (path for path in Path().rglob("*") if path.name not in ("index.html", "failures.json"))
    return {path: path.read_bytes() for path in files if path.is_file()}


def test_overlapping_runs_take_turns(nights):
    with locked(nights.history, wait=0):
        refused = process("run")
        patient = [subprocess.Popen([*COMMAND, "run", "-q", "--wait", "300"]) for _ in range(2)]
    assert [run.wait() for run in patient] == [0, 0]
    assert refused.returncode == 3
    assert "Another run is using" in refused.stderr
    assert [run.name[:5] for run in nights.runs] == ["00001", "00002"]
    assert nights.audit.changes is not None


def test_a_kill_at_any_step_leaves_everything_whole(nights):
    clean_table(rows=200).select("town", "ill").write_csv("data.csv")
    nights.configure('keep_runs = 1\noutputs = ["latest.json"]')
    killer = Path(__file__).with_name("killer.py")
    done = subprocess.run([sys.executable, "-B", killer], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert int(done.stdout) >= 10
    assert len(nights.runs) == 1
    assert not list(nights.history.glob(".featureaudit-*"))


def test_a_full_disk_costs_nothing_that_was_there(nights):
    nights.configure('outputs = ["latest.html"]')
    clean_table().write_parquet("data.parquet")
    nights.run()
    before = snapshot()

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    full = process("run", "--source", "data.parquet", preexec_fn=fill)
    assert full.returncode == 3
    assert "latest.html: File too large" in full.stderr
    assert "Traceback" not in full.stderr
    assert snapshot() == before
    assert nights.run().exit_code == 0
    assert len(nights.runs) == 2


def test_room_for_the_audit_but_not_its_report_records_nothing(nights):
    nights.configure("keep_runs = 1")
    nights.run()
    before = snapshot()
    room = (nights.runs[0] / "report.html").stat().st_size // 2
    assert (nights.runs[0] / "audit.json").stat().st_size < room / 2
    full = process("run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room,) * 2))
    assert full.returncode == 3
    assert "could not be added to the history" in full.stderr
    assert snapshot() == before


@pytest.mark.parametrize("limit", ["keep_runs = 1", "keep_days = 1"])
@pytest.mark.parametrize("fault", ["output", "check"])
def test_a_failed_run_pushes_out_no_whole_one(nights, script, limit, fault):
    nights.configure(limit)
    nights.run()
    (whole,) = nights.runs
    script += [ZeroDivisionError()] if fault == "check" else []
    outputs = ["-o", "data.csv/latest.html"] if fault == "output" else []
    assert nights.run(*outputs, days=2).exit_code == 3
    assert (whole / "report.html").exists()
    script.clear()
    assert nights.run(days=2).exit_code == 0
    assert len(nights.runs) == 1


def test_an_unreadable_source_costs_nothing_that_was_there(nights):
    nights.configure('outputs = ["latest.html"]')
    nights.run()
    Path("data.csv").write_bytes(b"")
    before = snapshot()
    lost = process("run", "--quiet")
    assert (lost.returncode, lost.stdout, lost.stderr.count("\n")) == (2, "", 1)
    assert snapshot() == before
    clean_table().write_csv("data.csv")
    assert nights.run().exit_code == 0
