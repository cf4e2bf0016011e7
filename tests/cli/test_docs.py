"""The generated pages are fresh, and what the README and the examples show does run."""

import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.helpers import ROOT, WITH_COMMAND, cli


@pytest.fixture
def examples():
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("audit-history"))


def test_the_generated_pages_are_fresh():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    stale = [n for n, text in pages.items() if (ROOT / "docs" / n).read_text("utf-8") != text]
    assert not stale, "Run `python docs/generate.py`."


def commands_in(markdown):
    """The words after `featureaudit` on each such line of the shell blocks."""
    blocks = re.findall(r"^```(?:sh|bash|shell|console)\n(.*?)^```", markdown, re.M | re.S)
    lines = "".join(blocks).replace("\\\n", " ")
    found = re.findall(r"^(?:\$ )?(?:\S*/)?featureaudit (.*)", lines, re.M)
    return [shlex.split(line, comments=True) for line in found]


def test_the_readme_commands_run(examples):
    commands = commands_in((ROOT / "README.md").read_text("utf-8"))
    assert commands
    for words in commands:
        result = cli(*words)
        # The example table has planted faults, so a gate is right to fail.
        gated = "--fail-on" in words or words[0] == "run"
        assert result.exit_code in ((0, 1) if gated else (0,)), (words, result.stderr)


def test_the_nightly_example_speaks_once(examples):
    first, second = (cli("run", "examples/nightly", "-q", "--depth", "quick") for _ in range(2))
    assert first.exit_code == 1
    assert "account_status" in first.stdout
    assert (second.exit_code, second.output) == (0, "")


def test_the_ci_example_fails_on_the_planted_leaks(examples):
    done = subprocess.run(["examples/ci/gate.sh"], env=WITH_COMMAND, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "<failure" in Path("audit/junit.xml").read_text("utf-8")
    assert Path("audit/summary.md").exists()


def test_the_python_example_runs(capsys):
    runpy.run_path(str(ROOT / "examples/python_api.py"))
    assert "account_status" in capsys.readouterr().out
    assert Path("loans-audit.html").exists()
