"""What only a real process shows: signals, pipes, terminals and imports."""

import os
import pty
import signal
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest

from tests.cli.helpers import COMMAND, WITH_COMMAND, clean_table, process, with_leak

QUICK = ("report", "data.csv", "--target", "ill", "--depth", "quick", "-o", "a.json")
SIGNAL_WHILE_WRITING = """
import os, signal, sys
from featureaudit.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
os.fsync = lambda file: signal.raise_signal({number})
main(sys.argv[1:])
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_file_behind(number):
    Path("tmp").mkdir()
    Path("a.json").write_text("earlier")
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            SIGNAL_WHILE_WRITING.format(number=number),
            "report",
            "-",
            *QUICK[2:],
        ],
        input=Path("data.csv").read_text(),
        env=os.environ | {"TMPDIR": "tmp"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (128 + number, "Error: Interrupted.\n")
    assert sorted(map(str, Path().rglob("*"))) == ["a.json", "data.csv", "tmp"]
    assert Path("a.json").read_text() == "earlier"


def test_a_broken_pipe_is_quiet_and_keeps_the_status():
    with_leak(clean_table()).write_csv("data.csv")
    reader, writer = os.pipe()
    os.close(reader)
    words = [*COMMAND, *QUICK, "--fail-on", "high"]
    done = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_terminal_gets_a_progress_bar_and_any_encoding_will_do():
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen(
        [*COMMAND, *QUICK], stdout=subprocess.DEVNULL, stderr=terminal, env=ascii_only
    ) as child:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert child.returncode == 0
    assert b"% |" in shown
    assert b"Reading" in shown


def test_a_file_on_standard_input_is_an_input_too():
    clean_table().write_json("a.json")
    with Path("a.json").open() as table:
        assert "also an input" in process("report", "-", "-o", "a.json", stdin=table).stderr


def test_help_loads_no_heavy_library():
    done = process("report", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"polars", "numpy", "scipy", "sklearn", "pandas", "jinja2", "weasyprint"}


def test_bash_completes_commands_and_options():
    script = """
        eval "$(featureaudit completion bash)"
        COMP_WORDS=(featureaudit report --fail-on h) COMP_CWORD=3
        _featureaudit_completion featureaudit
        echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(["bash", "-c", script], env=WITH_COMMAND, capture_output=True, text=True)
    assert done.stdout == "high\n"
