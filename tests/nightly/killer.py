"""Kills a run just before each of its changes to the disk, in turn; then runs it to the end.

Each run is a fork, which spares the imports. This process itself never starts polars' threads.
"""

import itertools
import json
import os
import signal
import sys
from pathlib import Path

import featureaudit.cli.running
import featureaudit.pipeline  # noqa: F401
from featureaudit import report
from featureaudit.checks.catalogue import all_checks
from featureaudit.cli import main


def run(kill_at=None):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    steps = itertools.count()

    def watch(event, details):
        deletes = event in ("os.remove", "os.rmdir") and "/000" in str(details[0])
        if (deletes or event == "os.rename") and next(steps) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    os._exit(main(["run", "--quiet"], standalone_mode=False))


def assert_whole():
    for path in Path().rglob("*.json"):
        json.loads(path.read_bytes())
    for path in Path().rglob("*.html"):
        assert path.read_bytes().rstrip().endswith(b"</html>"), path


all_checks()
report.warm_up([".html"])
assert run() == 0
for step in itertools.count():
    status = run(kill_at=step)
    if status == 0:
        break
    assert status == -signal.SIGKILL
    assert_whole()
    assert run() == 0
print(step)
