"""What a `data` argument stands for. Cheap to import: the command line asks before it reads."""

import glob
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

STANDARD_INPUT = "-"
TABLE_SUFFIXES = frozenset(
    [
        ".csv",
        ".tsv",
        ".tab",
        ".psv",
        ".parquet",
        ".parq",
        ".pq",
        ".arrow",
        ".feather",
        ".ipc",
        ".jsonl",
        ".ndjson",
    ]
)
_WEAKER_SUFFIXES = frozenset(
    [".json", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"]
) | {".sas7bdat", ".xpt", ".dta", ".sav", ".zsav"}
_PACKED_SUFFIXES = frozenset([".gz", ".zst", ".bz2", ".xz", ".zip"])

PASSWORD_VARIABLE = "FEATUREAUDIT_DB_PASSWORD"
# With the extra that reads each.
REMOTE_SCHEMES = {
    **dict.fromkeys(["s3", "s3a"], "s3"),
    **dict.fromkeys(["gs", "gcs"], "gcs"),
    **dict.fromkeys(["az", "abfs", "abfss"], "azure"),
    **dict.fromkeys(["http", "https"], "http"),
}

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.:-]+)://(?P<rest>.*)", re.DOTALL)
_SECRET_PARAMETER = re.compile(r"(?i)[?&;][\w.-]*(?:pass|pwd|secret|token|key|odbc_connect)\w*=")
_SECRET_VARIABLE = re.compile(
    rf"{PASSWORD_VARIABLE}|(AWS|AZURE|FSSPEC)_\w*(KEY|KEY_ID|SECRET|TOKEN|CONNECTION_STRING)"
)


def scheme_of(data: Any) -> str:
    """Of a URL; of anything else, nothing."""
    url = _URL.match(data) if isinstance(data, str) else None
    return url["scheme"].lower() if url else ""


def is_remote(data: Any) -> bool:
    """Whether this is the URL of files in a bucket or on a web server."""
    return scheme_of(data) in REMOTE_SCHEMES


def is_database(data: Any) -> bool:
    return bool(scheme_of(data)) and not is_remote(data)


def split_query(url: str) -> tuple[str, str]:
    """In a bucket, a question mark may as well be a wildcard."""
    mark = r"[?#]" if scheme_of(url).startswith("http") else r"\?(?=[^/]*[=@])"
    place, *query = re.split(mark, url, maxsplit=1)
    return place, "".join(query)


def _remote_name(url: str) -> str:
    scheme, _, rest = split_query(url)[0].partition("://")
    # A secret may hold slashes. Azure writes its container where others have a user.
    login = r"[^/]*:.*@" if scheme.lower().startswith("abfs") else r"[^/]*:.*@|[^/]*@"
    rest = re.sub(f"(?s)^(?:{login})", "", rest)
    is_cut_login = re.match(r"[^/[]*:(?!\d+(/|$))", rest)  # By a ? or a # in the password.
    return f"{scheme}://{'…' if is_cut_login else rest}"


def without_secrets(message: str, url: str) -> str:
    secrets = re.findall(r"://[^:/]*:(.+)@", url)
    secrets += re.findall(r"(?i)(?:pass|pwd|secret|token|key|sig)\w*=([^&;]+)", unquote(url))
    secrets += [value for name, value in os.environ.items() if _SECRET_VARIABLE.fullmatch(name)]
    spellings = {form(secret) for secret in secrets if secret for form in (str, quote, unquote)}
    for secret in sorted(spellings, key=len, reverse=True):
        message = message.replace(secret, "***")
    return message


def display_name(data: Any) -> str:
    """A name for reports and messages. Of a URL, it keeps neither password nor parameters."""
    if not isinstance(data, str | Path):
        return "data frame"
    if is_remote(data):
        return _remote_name(str(data)).encode(errors="replace").decode()
    if url := _URL.match(str(data)):
        rest = _SECRET_PARAMETER.split(url["rest"])[0]
        # A password may hold any character, so all up to the last @ is taken for one.
        login, at, place = rest.rpartition("@")
        if not at and "@" in url["rest"]:
            return f"{url['scheme']}://{rest.partition(':')[0]}"
        return f"{url['scheme']}://{login.partition(':')[0]}{at}{place.partition('?')[0]}"
    if data == STANDARD_INPUT:
        return "standard input"
    if may_hold_password(str(data)) and not input_paths(data):
        return "the given source"
    # A name in another encoding arrives with surrogates, which no report can hold.
    return (Path(data).name or Path(data).resolve().name).encode(errors="replace").decode()


def may_hold_password(path: str) -> bool:
    """Whether this looks like a database address that lost its scheme."""
    return re.search(r"(?i):.*@|(password|pwd)=", path) is not None


def sqlite_path(url: str) -> Path | None:
    found = re.match(r"sqlite(?:\+\w+)?:///(?:file:)?([^?]+)", url)
    return Path(unquote(found[1])).expanduser() if found else None


def input_paths(data: Any) -> list[Path]:
    """The existing local files that `data` stands for, in the order in which they are read."""
    if not isinstance(data, str | Path) or data == STANDARD_INPUT:
        return []
    if scheme_of(data):
        path = sqlite_path(str(data))
        return [path] if path and path.is_file() else []
    try:
        path = Path(data).expanduser()
        if path.exists():
            return _files_under(path) if path.is_dir() else [path]
    except (OSError, RuntimeError, ValueError):
        return []
    matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    found = {
        file
        for match in matches
        if not is_litter(match.name)
        for file in (_files_under(match) if match.is_dir() else [match])
    }
    return sorted(found, key=natural)


def is_named(source: Any) -> bool:
    """Whether the source is a path or a URL, as opposed to a frame."""
    return isinstance(source, str | os.PathLike)


def spelt(source: Any) -> str:
    """A path as it was given, or a URL without its password and parameters."""
    text = os.fsencode(source).decode(errors="replace")
    return display_name(text) if scheme_of(text) else text


def files_of(sources: Iterable[Any]) -> list[Path]:
    """The files that these sources are read from."""
    return [
        path.absolute()
        for source in sources
        if is_named(source)
        for path in ([Path("/dev/stdin")] if source == "-" else input_paths(source))
    ]


def path_hash(path: Path) -> str:
    """Recognises a file again, without recording where it is."""
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]


def is_litter(relative: str) -> bool:
    """Whether this is what tools leave beside data: _SUCCESS, .crc, __MACOSX, Office locks."""
    parts = Path(relative).parts
    return any(part.startswith((".", "_", "~$")) and "=" not in part for part in parts)


def table_names(names: list[str]) -> list[str]:
    """Those files of a folder or an archive that hold the table, without its README and such."""
    names = [name for name in names if not is_litter(name)]
    for suffixes in (TABLE_SUFFIXES, _WEAKER_SUFFIXES, {""}):
        if chosen := [name for name in names if format_suffix(name) in suffixes]:
            return sorted(chosen, key=natural)
    return []


def format_suffix(name: str) -> str:
    path = Path(name.lower())
    return Path(path.stem).suffix if path.suffix in _PACKED_SUFFIXES else path.suffix


def _files_under(folder: Path) -> list[Path]:
    names = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
    return [folder / name for name in table_names(names)]


def natural(path: Path | str) -> tuple[str, str]:
    """Puts part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), str(path)
