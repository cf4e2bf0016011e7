"""Imports WeasyPrint, and says how to install the Pango library that it needs."""

import platform
import sys
import threading
from contextlib import redirect_stdout, suppress
from importlib import import_module
from types import ModuleType
from typing import Any, TextIO

from featureaudit.errors import AuditError

INSTALL = {
    "debian": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "alpine": "apk add pango harfbuzz-subset",
    "arch": "sudo pacman -S pango",
    "suse": "sudo zypper install libpango-1_0-0 libharfbuzz-subset0",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in an MSYS2 shell)",
}
_importing = threading.Lock()


def load_weasyprint() -> ModuleType:
    # Without Pango, the import prints advice of its own to standard output, where results go.
    with _importing, redirect_stdout(_MutedInThisThread(sys.stdout)):
        try:
            return import_module("weasyprint")
        except OSError as error:
            raise AuditError(
                f"The PDF needs the Pango library, which could not be loaded. Install it with: "
                f"{install_line()}"
            ) from error


def install_line() -> str:
    systems = [sys.platform]
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    known = (INSTALL[system] for system in systems if system in INSTALL)
    return next(known, "conda install -c conda-forge pango")


class _MutedInThisThread:
    """Stands in for a stream that other threads may be writing to."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._thread = stream, threading.get_ident()

    def write(self, text: str) -> int:
        return len(text) if threading.get_ident() == self._thread else self._stream.write(text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
