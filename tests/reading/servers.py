"""Buckets and web servers on loopback, and settings that keep each library from looking on."""

import os
import secrets
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

import fsspec
import pytest


@dataclass
class Store:
    url: str  # Of an empty folder.
    fs: Any
    root: str

    def put(self, files):
        for name in files if self.url.startswith("http") else ():
            self.fs.makedirs(f"{self.root}/{name}".rpartition("/")[0], exist_ok=True)
        self.fs.pipe({f"{self.root}/{name}": content for name, content in files.items()})

    def put_folder(self, folder, name):
        files = (path for path in folder.rglob("*") if path.is_file())
        self.put({f"{name}/{path.relative_to(folder)}": path.read_bytes() for path in files})


def isolate(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_GCE_CHECK": "true",
    }.items():
        monkeypatch.setenv(name, value)


def _given(variable, wrapper):
    return os.environ.get(variable) or pytest.skip(f"no server: run the tests through {wrapper}")


def _bucket(scheme, fs):
    name = f"audit-{secrets.token_hex(4)}"
    fs.mkdir(name)
    return Store(f"{scheme}://{name}", fs, name)


@contextmanager
def s3(monkeypatch, folder):
    server = urlsplit(_given("FEATUREAUDIT_TEST_S3", ".ci/s3"))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.port}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", server.username)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", server.password)
    yield _bucket("s3", fsspec.filesystem("s3", skip_instance_cache=True))


@contextmanager
def az(monkeypatch, folder):
    connection = _given("FEATUREAUDIT_TEST_AZURE", ".ci/azure")
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", connection)
    yield _bucket("az", fsspec.filesystem("az", skip_instance_cache=True))


@contextmanager
def gs(monkeypatch, folder):
    from gcp_storage_emulator.server import create_server
    from gcsfs.core import GCSFileSystem

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{port}")
    for protocol in GCSFileSystem.protocol:
        monkeypatch.setitem(fsspec.config.conf, protocol, {"token": "anon", "project": "audit"})
    with create_server("127.0.0.1", port, in_memory=True):
        yield _bucket("gs", GCSFileSystem(skip_instance_cache=True))


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


@contextmanager
def http(monkeypatch, folder, handler=Files):
    folder.mkdir(exist_ok=True)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder))) as url:
        yield Store(url, fsspec.filesystem("file"), str(folder))


@contextmanager
def dropping(url, after, times):
    """A relay to that server which cuts so many connections after so many bytes; and its cuts."""
    cuts = []

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(address) as server:
                threading.Thread(target=ask, args=[self.request, server], daemon=True).start()
                sent = 0
                while piece := server.recv(4096):
                    sent += len(piece)
                    if sent > after and len(cuts) < times:
                        cuts.append(sent)
                        break
                    self.request.sendall(piece)
                self.request.shutdown(socket.SHUT_RDWR)

    def ask(client, server):
        with suppress(OSError):
            while piece := client.recv(4096):
                server.sendall(piece)
            server.shutdown(socket.SHUT_RDWR)

    address = ("127.0.0.1", urlsplit(url).port)
    relay = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    relay.daemon_threads = True
    with serving(relay) as through:
        yield through, cuts
