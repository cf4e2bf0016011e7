import gzip
import hashlib
import io
import os
import shutil
import sqlite3
import ssl
import subprocess
import sys
from contextlib import closing
from functools import partial
from http.server import ThreadingHTTPServer

import deltalake
import polars as pl
import pytest
from click.testing import CliRunner

from featureaudit.cli import main
from featureaudit.errors import InputError
from featureaudit.reading.sources import remote
from featureaudit.reading.sources.paths import display_name, is_database, spelt
from tests.reading import servers
from tests.reading.support import read

COLUMNS = {"n": [1, 2, 3], "town": ["Oslo", "New York", "Oslo"]}
FRAME = pl.DataFrame(COLUMNS)
CSV = FRAME.write_csv().encode()
LONG = pl.DataFrame({"n": range(40_000)}).write_csv().encode()
SIGNED = "X-Amz-Credential=me%2F2024&X-Amz-Signature=hunter2%3D"

every_scheme = pytest.mark.parametrize("store", ["s3", "gs", "az", "http"], indirect=True)
every_bucket = pytest.mark.parametrize("store", ["s3", "gs", "az"], indirect=True)
on_s3 = pytest.mark.parametrize("store", ["s3"], indirect=True)


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    servers.isolate(monkeypatch)


@pytest.fixture
def store(request, monkeypatch, tmp_path):
    with getattr(servers, request.param)(monkeypatch, tmp_path / "site") as started:
        yield started


def parquet(frame):
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


@every_scheme
def test_a_file(store, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (7)")
    shop = (tmp_path / "shop.db").read_bytes()
    store.put({"d/my é [1].csv": CSV, "t.gz": gzip.compress(CSV), "shop.db": shop})
    found = read(f"{store.url}/d/my é [1].csv")
    assert found.columns == read(f"{store.url}/t.gz").columns == COLUMNS
    assert found.table.name == f"{store.url}/d/my é [1].csv"
    assert found.table.checksum() == hashlib.sha256(CSV).hexdigest()
    assert read(f"{store.url}/shop.db", table="t").columns == {"n": [7]}
    with pytest.raises(InputError, match=r"no (such )?file"):
        read(f"{store.url}/t")
    with pytest.raises(InputError, match="for databases"):
        read(f"{store.url}/t.gz", table="t")


@every_scheme
def test_a_folder(store):
    parts = {f"t/k={k}/town=A%20B/0.parquet": parquet(pl.DataFrame({"n": [k]})) for k in (10, 2)}
    store.put(parts | {"t/_SUCCESS": b"1", "t/README.md": b"Hello", "t2/0.csv": CSV})
    assert read(f"{store.url}/t/").columns == {"n": [2, 10], "k": [2, 10], "town": ["A B"] * 2}


@every_bucket
def test_a_glob(store):
    store.put({f"t/k={k}/{name}": b"n\n%d\n" % k for k in (1, 2) for name in ("a.csv", "b.csv")})
    assert read(f"{store.url}/t/*/a.csv").columns == {"n": [1, 2], "k": [1, 2]}
    assert read(f"{store.url}/t/k=1/?.csv").columns == {"n": [1, 1]}
    assert read(f"{store.url}/t/k=*").table.rows == read(f"{store.url}/t").table.rows == 4
    with pytest.raises(InputError, match="no file"):
        read(f"{store.url}/t/*.parquet")


@on_s3
def test_a_listing_of_several_pages(store):
    store.put({f"t/part-{n}.csv": b"n\n%d\n" % n for n in range(1_010)})
    assert read(f"{store.url}/t").columns == {"n": list(range(1_010))}


@pytest.fixture
def delta(tmp_path):
    folder = tmp_path / "sales"
    for _ in range(2):
        deltalake.write_deltalake(folder, FRAME.to_arrow(), mode="overwrite", partition_by="town")
    deltalake.DeltaTable(folder).create_checkpoint()
    deltalake.DeltaTable(folder).delete("n = 3")
    return folder


@every_scheme
def test_a_delta_table_is_fetched_without_its_past(store, delta, monkeypatch):
    store.put_folder(delta, "sales")
    fetched, download = [], remote.Remote._download
    monkeypatch.setattr(remote.Remote, "_download", lambda *a: [fetched.append(a[1]), download(*a)])
    found = read(f"{store.url}/sales/")
    assert sorted(zip(*found.columns.values(), strict=True)) == [(1, "Oslo"), (2, "New York")]
    assert "version 2 of a Delta Lake table" in found.notes
    assert sum(name.startswith("town=") for name in fetched) == 2
    assert f"_delta_log/{0:020}.json" not in fetched
    with pytest.raises(InputError, match=f"{store.url}/sales is a Delta Lake table"):
        read(f"{store.url}/")


@every_bucket
def test_the_files_of_a_lake_are_not_read_without_its_log(store, delta):
    store.put_folder(delta, "sales")
    store.put({"ice/metadata/v1.metadata.json": b"{}", "ice/data/0.parquet": parquet(FRAME)})
    for part in ("sales/town=Oslo", "sales/*/*.parquet", "ice", "ice/data"):
        with pytest.raises(InputError, match="may hold deleted rows"):
            read(f"{store.url}/{part}")


@pytest.mark.parametrize("store", ["http"], indirect=True)
def test_a_log_cannot_lead_to_other_files(store, delta, tmp_path):
    FRAME.write_parquet(tmp_path / "own.parquet")
    log = delta / "_delta_log" / f"{2:020}.json"
    kept = next(uri for uri in deltalake.DeltaTable(delta).file_uris() if "Oslo" in uri)
    text = log.read_text()
    for other in (f"file://{tmp_path}/own.parquet", "town=Oslo/gone.parquet"):
        log.write_text(text.replace(kept.removeprefix(f"{delta}/"), other))
        store.put_folder(delta, "sales")
        with pytest.raises(InputError, match="not in its folder"):
            read(f"{store.url}/sales/")


@pytest.mark.parametrize("store", ["s3", "http"], indirect=True)
@pytest.mark.parametrize("times", [1, 1_000])
def test_a_connection_that_drops_gives_every_row_or_none(store, monkeypatch, times):
    store.put({"t.csv": LONG})
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)  # Which spares its waits.
    server = os.environ.get("AWS_ENDPOINT_URL", store.url)
    with servers.dropping(server, after=len(LONG) // 2, times=times) as (relay, cuts):
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay)
        url = f"{store.url}/t.csv".replace(server, relay)
        if times == 1:
            assert read(url).columns == {"n": list(range(40_000))}
        else:
            with pytest.raises(InputError, match="Could not read"):
                read(url)
    assert cuts


@every_bucket
def test_a_file_that_is_replaced_meanwhile(store, monkeypatch):
    store.put({"t.csv": CSV})
    copy = remote.Remote.copy
    monkeypatch.setattr(remote.Remote, "copy", lambda *a: [copy(*a), store.put({"t.csv": LONG})])
    with pytest.raises(InputError, match="changed while"):
        read(f"{store.url}/t.csv")


@on_s3
def test_the_usual_credentials_of_s3(store, monkeypatch, tmp_path):
    store.put({"t.csv": CSV})
    key, secret = os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    for url in (f"{store.url}/t.csv", store.url.replace("//", f"//{key}:hun/ter2@")):
        with pytest.raises(InputError, match=r"Could not read|from the environment") as refusal:
            read(url)
        assert "ter2" not in str(refusal.value)
        assert refusal.value.__cause__ is None
    (tmp_path / "keys").write_text(f"[me]\naws_access_key_id={key}\naws_secret_access_key={secret}")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    monkeypatch.setenv("AWS_PROFILE", "me")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert read(f"{store.url}/t.csv").columns == COLUMNS


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_https_checks_the_certificate(tmp_path, saved):
    saved(CSV)
    pem = tmp_path / "own.pem"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(servers.Files, directory=tmp_path))
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with servers.serving(server) as address:
        url = f"{address.replace('http', 'https')}/data.csv"
        with pytest.raises(InputError, match="certificate"):
            read(url)
        # Another process, since the trusted certificates are loaded only once.
        code = f"from tests.reading.support import read; assert read({url!r}).table.rows == 3"
        trusting = os.environ | {"SSL_CERT_FILE": str(pem)}
        subprocess.run([sys.executable, "-c", code], env=trusting, check=True)


class Signed(servers.Files):
    """Serves only the signed address, letter for letter, and sends /moved on to a wrong one."""

    def do_GET(self):
        if self.path.endswith(f"?{SIGNED}"):
            return super().do_GET()
        self.send_response(302 if self.path == "/moved" else 403)
        self.send_header("Location", "/t.csv?Signature=hunter2")
        return self.end_headers()


def test_a_signed_url_serves_every_command_and_shows_nowhere(monkeypatch, tmp_path):
    table = pl.DataFrame({"x": [n * 7 % 23 / 3 for n in range(60)], "y": [0, 1, 1] * 20})
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    said = []

    def run(command, status=0):
        done = CliRunner().invoke(main, command.split())
        said.append(done.output)
        assert done.exit_code == status, done.output

    with servers.http(monkeypatch, tmp_path / "site", Signed) as store:
        store.put({"t.csv": table.write_csv().encode()})
        plain = f"{store.url}/t.csv"
        url = f"{plain.replace('//', '//ann:hunter2@')}?{SIGNED}"
        run(f"report {url} --reference {url} --depth quick -o a.json -o a.md")
        run(f"apply a.json {url} -o clean.csv")
        store.put({"a.json": (work / "a.json").read_bytes()})
        run(f"init {url} --depth quick")
        monkeypatch.setenv("DATABASE_URL", url)
        run(f"run --source {url} --reference {store.url}/a.json?{SIGNED}")
        run("run")
        run(f"report {plain}?Signature=hunter2", status=2)
        run(f"report {store.url}/moved", status=2)
    assert "403" in said[-1]
    assert f"featureaudit report {plain} " in (work / "a.json").read_text()
    assert pl.read_csv("clean.csv").height == 60
    assert len(list(work.glob("audit-history/t/**/audit.json"))) == 2
    written = [path.read_text() for path in work.rglob("*") if path.is_file()]
    assert not [text for text in said + written if "hunter2" in text or "X-Amz" in text]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://host:8443/t.csv?to=a@b&sig=hunter2#hunter2", "https://host:8443/t.csv"),
        ("https://hunter2@host/t.csv", "https://host/t.csv"),
        ("https://ann:hun?ter2@host/t.csv", "https://…"),
        ("HTTP://[::1]:80/t.csv#hunter2", "HTTP://[::1]:80/t.csv"),
        ("s3://KEY:hun/ter2@bucket/t", "s3://bucket/t"),
        ("s3://bucket/by=a@b/part-?.csv", "s3://bucket/by=a@b/part-?.csv"),
        ("az://box/t?sv=1&sig=hunter2", "az://box/t"),
        ("abfss://box@shop.dfs.core.windows.net/t", "abfss://box@shop.dfs.core.windows.net/t"),
    ],
)
def test_names_hold_no_secret(url, name):
    assert display_name(url) == spelt(url) == name
    assert not is_database(url)


@pytest.mark.parametrize(
    ("scheme", "module", "extra"),
    [("s3", "s3fs", "s3"), ("gs", "gcsfs", "gcs"), ("az", "adlfs", "azure")],
)
def test_the_extra_is_named(monkeypatch, scheme, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setitem(sys.modules, f"{module}.core", None)
    with pytest.raises(InputError, match=rf"featureaudit\[{extra}\]"):
        read(f"{scheme}://bucket/t.csv")
