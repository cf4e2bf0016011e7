"""Wall time and peak memory of whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.peers import NO_TELEMETRY

WORK = Path(__file__).parent / ".work"
FEATUREAUDIT = str(Path(sys.executable).with_name("featureaudit"))

# Linux counts a parent's memory in its child's peak, so a small process stands between them.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def measure(command: list[str], runs: int = 1) -> Timing:
    """The median run."""
    return sorted(_once(command) for _ in range(runs))[runs // 2]


def _once(command: list[str]) -> Timing:
    environment = {**os.environ, **NO_TELEMETRY}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
        done = subprocess.run(launch, env=environment, cwd=folder, capture_output=True, text=True)
        seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return Timing(seconds, int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10))
