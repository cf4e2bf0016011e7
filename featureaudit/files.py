"""Writing files so that a crash or a full disk leaves neither half of one, nor raw rows."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from featureaudit.errors import AuditError, InputError

_PREFIX, _LOCK, _CONTENT = "featureaudit-", "featureaudit.lock", "featureaudit.scratch"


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


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder under TMPDIR. If the process is killed, the next one removes it."""
    from filelock import FileLock

    remove_abandoned_scratch()
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK), thread_local=False),
    ):
        content = Path(folder, _CONTENT)
        content.mkdir()  # Only under the lock, so a folder that is just starting is never removed.
        yield content


def remove_abandoned_scratch() -> None:
    """The system releases a lock when its process ends, so a free one marks a dead owner."""
    with suppress(OSError):  # Most tables need no temporary folder, so there may be none.
        for content in list(Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_CONTENT}")):
            from filelock import FileLock

            with suppress(OSError):  # Such as the Timeout of a lock that is held.
                with FileLock(content.with_name(_LOCK), timeout=0):
                    shutil.rmtree(content)
                shutil.rmtree(content.parent)


def protect(inputs: Sequence[Path], output: Path) -> None:
    # Unlike pathlib's, these tests don't raise for a name that is too long or out of reach.
    if os.path.isdir(output):  # noqa: PTH112
        raise InputError(f"The output {output} is a folder.")
    for path in inputs:
        with suppress(OSError):
            if output.resolve().samefile(path):
                raise InputError(f"The output {output} is also an input. Choose another name.")
