"""Audit a table before anyone trains on it: `featureaudit.audit(data, target="y")`."""

from importlib import import_module
from typing import TYPE_CHECKING

from featureaudit.errors import AuditError, InputError

__all__ = ["Acceptance", "AuditError", "AuditResult", "CheckOptions", "InputError", "audit", "load"]

if TYPE_CHECKING:
    from featureaudit.api import audit, load
    from featureaudit.audit_result import AuditResult
    from featureaudit.config.settings import Acceptance, CheckOptions
else:
    _HOMES = {
        "audit": "api",
        "load": "api",
        "AuditResult": "audit_result",
        "Acceptance": "config.settings",
        "CheckOptions": "config.settings",
    }

    def __getattr__(name: str) -> object:
        """Import on first use, so that importing the package costs nothing."""
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
