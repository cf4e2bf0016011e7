"""Shortens very long column names throughout an audit, so that its sentences stay readable."""

from collections import Counter

import msgspec
from msgspec.structs import replace

from featureaudit.report.text import shortened
from featureaudit.result import Audit
from featureaudit.result.storage import dumps

LONG, SHORT = 60, 42
MOST_NAMES = 100  # Each costs a pass over the audit.


def with_short_names(audit: Audit) -> Audit:
    """The provenance stays as it is, and so does everything if two names would become alike."""
    short = {c.name: shortened(c.name, SHORT) for c in audit.columns if len(c.name) > LONG}
    uses = Counter([*short.values(), *(column.name for column in audit.columns)])
    if not 0 < len(short) <= MOST_NAMES or any(uses[name] > 1 for name in short.values()):
        return audit
    content = dumps(audit)
    for name in sorted(short, key=len, reverse=True):
        whole, brief = (msgspec.json.encode(text)[1:-1] for text in (name, short[name]))
        content = content.replace(whole, brief)
    return replace(msgspec.json.decode(content, type=Audit), provenance=audit.provenance)
