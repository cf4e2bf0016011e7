"""Files in a bucket or on a web server, copied to the private folder through fsspec."""

import errno
import logging
import pkgutil
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from featureaudit.errors import AuditError, InputError
from featureaudit.reading.batches import first_line, needs_extra
from featureaudit.reading.sources import lakes, paths
from featureaudit.reading.staging import Stage, no_room

_FILE_SYSTEMS = {
    "s3": "s3fs:S3FileSystem",
    "gcs": "gcsfs.core:GCSFileSystem",
    "azure": "adlfs:AzureBlobFileSystem",
    "http": "fsspec.implementations.http:HTTPFileSystem",
}
_UNCACHED = {"skip_instance_cache": True, "use_listings_cache": False}
_AT_ONCE = 8
_ATTEMPTS = 3
_PATIENCE = 60  # Seconds without a byte from a web server.
_ADDRESS = re.compile(r"\S*(?://|\?\S)\S*")

# It logs a failure with its address, which Python prints if nothing handles it.
logging.getLogger("gcsfs").addHandler(logging.NullHandler())

Listing = dict[str, dict[str, Any]]  # What the server says of each file, by its relative path.


def remote_at(url: str) -> "Remote":
    extra = paths.REMOTE_SCHEMES[paths.scheme_of(url)]
    with needs_extra(extra, paths.display_name(url)):
        file_system = pkgutil.resolve_name(_FILE_SYSTEMS[extra])
    with _explained(url):
        return (_Site if extra == "http" else _Bucket)(url, file_system)


def content_if(url: str, opening: re.Pattern[bytes]) -> bytes | None:
    """Of the one file at this URL, if it opens so."""
    remote = remote_at(url)
    if "" not in remote.files:
        return None
    with closing(Stage()) as stage, remote.copied([""], stage)[0].open("rb") as file:
        head = file.read(200)
        return head + file.read() if opening.match(head) else None


class Remote:
    """What a URL stands for. A single file has the relative path ""."""

    url: str
    files: Listing
    _fs: Any

    def parts(self) -> list[str]:
        """The files that hold the table."""
        if "" in self.files:
            return [""]
        name = paths.display_name(self.url)
        lakes.refuse_logs(f"{name.rstrip('/')}/{file}" for file in self.files)
        if chosen := paths.table_names(list(self.files)):
            return chosen
        raise InputError(f"There is no file at {name}, and no table below it.")

    def copied(self, names: list[str], stage: Stage) -> list[Path]:
        copies = {name: stage.new_path() for name in names}
        self.copy(copies)
        return list(copies.values())

    def copy(self, copies: Mapping[str, Path]) -> None:
        # Unlike an executor's, these threads don't hold up Ctrl-C until their download ends.
        with _explained(self.url), ThreadPool(_AT_ONCE) as pool:
            list(pool.imap_unordered(lambda pair: self._download(*pair), copies.items()))

    def _download(self, name: str, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = self.files[name]
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                self._fs.get_file(file["name"], str(path))
                if path.stat().st_size < (file.get("size") or 0):
                    raise ConnectionError("the download ended early")
                return
            except Exception as error:
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                    raise no_room(error) from None
                if attempt == _ATTEMPTS:
                    raise


class _Site(Remote):
    """An address that ends in a slash is a folder, if its page links to files below it."""

    def __init__(self, url: str, file_system: Any) -> None:
        from aiohttp import ClientTimeout

        client = {
            "timeout": ClientTimeout(sock_connect=_PATIENCE, sock_read=_PATIENCE),
            "trust_env": True,  # Proxies and .netrc.
            "auto_decompress": False,  # So that the limits on unpacking apply.
            "headers": {"Accept-Encoding": "identity"},
        }
        # A signature holds only for the address exactly as it was given.
        self._fs = file_system(encoded=True, client_kwargs=client, **_UNCACHED)
        self.url, address = url, quote(url, safe="%/:?#[]@!$&'()*+,;=")
        is_folder = address.endswith("/") and "?" not in address
        self.files = {
            unquote(link.removeprefix(address)): {"name": link}
            for link in (self._links(address) if is_folder else ())
        } or {"": {"name": address}}

    def _links(self, folder: str) -> Iterator[str]:
        for link in self._fs.ls(folder, detail=False):
            name = link.removeprefix(folder).removeprefix("./")
            if re.fullmatch(r"(?!\.\.?/?$)[^/?#]+/?", name):
                yield from self._links(folder + name) if name.endswith("/") else [folder + name]


class _Bucket(Remote):
    def __init__(self, url: str, file_system: Any) -> None:
        place, query = paths.split_query(url)
        name, rest = paths.display_name(url), place.partition("://")[2]
        if place != name or (query and "abfs" not in file_system.protocol):
            raise InputError(
                f"The URL of {name} holds a login or parameters. Leave them out: credentials come"
                " from the environment, as for the cloud's own tools."
            )
        place = f"{paths.scheme_of(url)}://{rest}"
        options = file_system._get_kwargs_from_urls(place) | ({"sas_token": query} if query else {})
        self.url, self._fs = url, file_system(**options, **_UNCACHED)
        self._path = self._fs._strip_protocol(place).rstrip("/")
        self._folder = re.sub(r"/[^/]*[*?[].*", "", self._path)  # Of a glob, the fixed part.
        self.files = self._listed()

    def parts(self) -> list[str]:
        if "" in self.files or not self.files:
            return super().parts()
        is_glob = self._folder != self._path
        names = sorted(self.files, key=paths.natural) if is_glob else super().parts()
        with _explained(self.url):
            lakes.refuse_logs(self._logs_above(names if is_glob else [""]))
        return names

    def copied(self, names: list[str], stage: Stage) -> list[Path]:
        """A file that was replaced meanwhile could be part old and part new."""
        copies = super().copied(names, stage)
        with _explained(self.url):
            now = self._listed()
        for key in ("size", "ETag", "etag"):
            if any(now.get(name, {}).get(key) != self.files[name].get(key) for name in names):
                raise InputError(f"{paths.display_name(self.url)} changed while it was being read.")
        return copies

    def _listed(self) -> Listing:
        # An account may have the right to list a folder, and none to ask after its name.
        with suppress(FileNotFoundError, PermissionError):
            if (file := self._fs.info(self._path))["type"] == "file":
                return {"": file | {"name": self._path}}
        if self._folder == self._path:
            return self._below(self._path)
        found: Listing = {}
        for match, file in self._fs.glob(self._path, detail=True).items():
            if paths.is_litter(self._relative(match)):
                continue
            if file["type"] == "file":
                found[self._relative(match)] = file
            else:
                inner = self._below(match)
                found |= {name: inner[name] for name in paths.table_names(list(inner))}
        return found

    def _below(self, folder: str) -> Listing:
        found = self._fs.find(folder, detail=True).items()
        return {self._relative(path): file for path, file in found if not path.endswith("/")}

    def _relative(self, path: str) -> str:
        return path.removeprefix(f"{self._folder}/")

    def _logs_above(self, names: list[str]) -> Iterator[str]:
        """As far up as the account may look. A key=value folder is never a table's own."""
        above = {f for name in names for f in PurePosixPath(self._folder, name).parents}
        for folder in sorted(f for f in above if f.name and "=" not in f.name):
            with suppress(PermissionError, FileNotFoundError):
                for log in lakes.LOGS:
                    for path in self._fs.glob(f"{folder}/{log}"):
                        yield f"{paths.scheme_of(self.url)}://{path}"


def _reason(error: Exception, url: str) -> str:
    """The libraries quote the address, or the signed one to which they were sent on."""
    if isinstance(error, FileNotFoundError):
        return "there is no such file or bucket"
    text = _ADDRESS.sub("…", paths.without_secrets(str(error), url))
    return first_line(Exception(text or type(error).__name__))


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except AuditError:
        raise
    # Each library raises what it likes, and the cause is dropped because it may quote a secret.
    except Exception as error:
        reason = _reason(error, url)
        raise InputError(f"Could not read {paths.display_name(url)}: {reason}.") from None
