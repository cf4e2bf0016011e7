"""An audit as JSON, and back."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from featureaudit.errors import InputError
from featureaudit.result.audit import FORMAT_VERSION, Audit
from featureaudit.result.judgement import with_verdict

Stored = TypeVar("Stored")


class _Versioned(msgspec.Struct):
    format_version: int


def _plain(value: Any) -> Any:
    return value.tolist()  # numpy's scalars and arrays


def dumps(audit: Audit) -> bytes:
    return msgspec.json.encode(audit, enc_hook=_plain)


def loads(content: bytes, name: str) -> Audit:
    return with_verdict(_decoded(content, name, Audit, "an audit's JSON"))


def read_audit(path: Path) -> Audit:
    return with_verdict(read_versioned(path, Audit, "an audit's JSON"))


def read_versioned(path: Path, wanted: type[Stored], noun: str) -> Stored:
    try:
        return _decoded(path.read_bytes(), str(path), wanted, noun)
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from error


def _decoded(content: bytes, name: str, wanted: type[Stored], noun: str) -> Stored:
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{name} has format {version}, and this release reads up to format "
                f"{FORMAT_VERSION}. Upgrade featureaudit to open it."
            )
        return msgspec.json.decode(content, type=wanted)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is damaged, or is not {noun}: {error}.") from error


def as_stored(audit: Audit) -> Audit:
    """The audit as its JSON gives it back, so that a report is the same from either."""
    return msgspec.json.decode(dumps(audit), type=Audit)
