"""Writing files so that a crash or a full disk never leaves half of one."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from featureaudit.errors import AuditError, InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    final = path.resolve()
    scratch = final.with_name(f".featureaudit-{secrets.token_hex(6)}.tmp")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        try:
            if final.exists():
                scratch.chmod(final.stat().st_mode)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(final)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise AuditError(f"Could not write {path}: {error.strerror or error}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def protect(inputs: Sequence[Path], output: Path) -> None:
    # Unlike pathlib's, these tests don't raise for a name that is too long or out of reach.
    if os.path.isdir(output):  # noqa: PTH112
        raise InputError(f"The output {output} is a folder.")
    for path in inputs:
        with suppress(OSError):
            if output.resolve().samefile(path):
                raise InputError(f"The output {output} is also an input. Choose another name.")
