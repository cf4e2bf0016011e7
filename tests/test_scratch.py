"""Raw rows under TMPDIR outlive neither their run, nor a kill by more than one run."""

import os
import stat
import subprocess
import time
from contextlib import contextmanager

import pytest

from featureaudit.files import remove_abandoned_scratch, scratch_folder
from tests.cli.helpers import COMMAND
from tests.reading.support import read


@pytest.fixture
def tmpdir(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


def holds_rows(folder):
    return any(b"secret" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


@contextmanager
def reading_a_pipe(tmpdir):
    """A run that has put rows in TMPDIR, and waits for more."""
    words, env = [*COMMAND, "report", "-"], os.environ | {"TMPDIR": str(tmpdir)}
    with subprocess.Popen(words, stdin=subprocess.PIPE, env=env, cwd=tmpdir.parent) as run:
        try:
            run.stdin.write(b"secret,1\n" * 300_000)
            run.stdin.flush()
            deadline = time.monotonic() + 60
            while not holds_rows(tmpdir):
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield
        finally:
            run.kill()


def test_the_next_run_removes_a_killed_runs_rows_but_not_a_live_ones(tmpdir, tmp_path):
    (small := tmp_path / "small.csv").write_text("n\n1\n2\n")
    with reading_a_pipe(tmpdir):
        read(small)
        assert holds_rows(tmpdir)
    assert holds_rows(tmpdir)
    read(small)
    assert not list(tmpdir.iterdir())


def test_folders_of_one_process_are_private_and_spare_each_other(tmpdir):
    with scratch_folder() as first:
        (first / "rows").write_text("secret")
        with scratch_folder() as second:
            assert stat.S_IMODE(second.parent.stat().st_mode) == 0o700
        assert (first / "rows").read_text() == "secret"
    assert not list(tmpdir.iterdir())


def test_the_users_folders_are_left_alone(tmpdir):
    (own := tmpdir / "featureaudit-reports").mkdir()
    (own / "audit.html").write_text("mine")
    remove_abandoned_scratch()
    assert list(own.iterdir()) == [own / "audit.html"]
