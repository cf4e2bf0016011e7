"""Real HTTP and SMTP servers, on loopback."""

import email
import json
import socket
import sys
from email.policy import default
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from aiosmtpd.controller import Controller
from msgspec.structs import replace

from tests.cli.helpers import finding

pytestmark = pytest.mark.filterwarnings("ignore:.imghdr. is deprecated")  # Apprise imports it.
TOKEN = "s3cr3t-t0ken"


@pytest.fixture
def hook(nights, script, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.received += [body] * (server.status == 200)
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status = [], 200
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HOOK", f"json://127.0.0.1:{server.server_port}/{TOKEN}")
        nights.configure('notify = "${HOOK}"\nnew_only = true\noutputs = ["a.md", "a.xml"]')
        yield server
        server.shutdown()


def test_a_webhook_gets_the_news_and_nothing_else(nights, script, hook):
    nights.run()
    script.append(finding())
    nights.run()
    nights.run()
    (sent,) = hook.received
    assert sent["title"] == "t: 1 finding to look at"
    assert sent["message"] == f"new high: weight is at fault. [{nights.audit.findings[0].id}]"


@pytest.mark.parametrize("lasts", [True, False])
def test_news_that_was_not_delivered_is_sent_next_time(nights, script, hook, lasts, monkeypatch):
    monkeypatch.setenv("FEATUREAUDIT_DEBUG", "1")
    script.append(finding())
    hook.status = 500
    refused = nights.run()
    assert refused.exit_code == 3
    assert "Could not notify target 1" in refused.stderr
    files = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert TOKEN not in refused.output and TOKEN.encode() not in files

    hook.status, script[:] = 200, script * lasts
    assert [nights.run().exit_code for _ in range(2)] == [int(lasts), 0]
    (sent,) = hook.received
    assert sent["message"].count("weight is at fault.") == 1
    assert sent["message"].startswith("2026-03-01") != lasts


def test_a_failed_run_is_sent(nights, hook):
    Path("data.csv").unlink()
    assert nights.run().exit_code == 2
    (sent,) = hook.received
    assert sent["title"] == "t: the audit failed"
    assert "data.csv" in sent["message"]


def test_an_email_holds_a_label_as_text(nights, script):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(email.message_from_bytes(envelope.content, policy=default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port)
    url = f"mailto://127.0.0.1:{port}?from=audit@example.org&to=team@example.org"
    nights.configure(f'notify = ["{url}"]')
    script.append(replace(finding(), message="It gains <b>x</b> and @everyone."))
    server.start()
    try:
        assert nights.run().exit_code == 1
    finally:
        server.stop()
    (mail,) = inbox
    assert (mail["Subject"], mail["To"]) == ("t: 1 finding to look at", "team@example.org")
    page = mail.get_body().get_content()
    assert mail.get_body().get_content_type() == "text/plain"
    assert "<b>x</b>" in page and "@everyone" not in page


def test_a_bad_url_is_refused_at_once_and_not_quoted(nights):
    nights.configure(f'notify = "nonsense://{TOKEN}"')
    result = nights.run()
    assert (result.exit_code, nights.runs) == (2, [])
    assert "Target 1" in result.stderr and TOKEN not in result.output


def test_the_extra_is_named_when_it_is_absent(nights, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    nights.configure('notify = "json://127.0.0.1"')
    assert "featureaudit[notify]" in nights.run().stderr
