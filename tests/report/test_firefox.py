"""Links and Back in Firefox, driven over Marionette, as Playwright drives only its own build."""

import json
import shutil
import socket
import subprocess
import time

import pytest

from featureaudit.report import write_report
from tests.report.samples import full_audit

FIREFOX = shutil.which("firefox-esr")
pytestmark = pytest.mark.skipif(FIREFOX is None, reason="firefox-esr is not on the PATH")
# It picks a free port, and can look up no host.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
SHOWN = """return [...document.querySelectorAll("article")]
    .filter((article) => article.checkVisibility()).map((article) => article.id)"""


@pytest.fixture
def firefox(tmp_path):
    """Sends a WebDriver command, and returns its value."""
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env={"HOME": str(tmp_path)}, **quiet) as process:
        try:
            port = tmp_path / "MarionetteActivePort"
            until(lambda: port.exists() and port.read_text())
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection,
                connection.makefile("rb") as stream,
            ):

                def receive():
                    return json.loads(stream.read(int(b"".join(iter(next_digit, b":")))))

                def next_digit():
                    return stream.read(1) or b":"

                def send(name, **parameters):
                    message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
                    connection.sendall(b"%d:%s" % (len(message), message))
                    *_, error, result = receive()
                    assert error is None
                    return result.get("value")

                receive()
                send("NewSession")
                yield send
        finally:
            process.terminate()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_links_and_back(firefox, tmp_path):
    def run(script):
        return firefox("ExecuteScript", script=script, args=[])

    write_report(full_audit(), path := tmp_path / "audit.html")
    firefox("Navigate", url=path.as_uri())
    everything = run(SHOWN)
    run('document.querySelector("#severities [value=medium]").click()')
    filtered = [id_ for id_ in everything if id_ != "two-medium"]
    assert run(SHOWN) == filtered != everything

    firefox("Navigate", url="about:blank")
    firefox("Back")
    assert run(SHOWN) == filtered
    assert run('return document.querySelector("#severities [value=medium]").checked') is False

    firefox("Navigate", url=f"{path.as_uri()}#two-medium")
    until(lambda: run(SHOWN) == everything)
    top = 'return document.getElementById("two-medium").getBoundingClientRect().top / innerHeight'
    until(lambda: 0 <= run(top) < 0.5)
    firefox("Back")
    until(lambda: run(SHOWN) == filtered)
