"""The Python API."""

from typing import Any

from featureaudit.options import repeating
from featureaudit.result import Audit
from featureaudit.settings import Settings


def audit_once(
    data: Any, settings: Settings, reference: Any, previous: Any, progress: Any
) -> Audit:
    from featureaudit.pipeline import run_audit

    return run_audit(
        data,
        settings,
        references=[] if reference is None else [("reference", reference)],
        command=repeating(data, settings, reference=reference, previous=previous),
        progress=progress,
    )
