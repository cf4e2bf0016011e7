"""The command that repeats an audit."""

import shlex
from typing import Any

from featureaudit.config.options import flags, options_of, quotable
from featureaudit.config.settings import Rule, Settings
from featureaudit.reading.sources.paths import is_named, spelt


def repeating(data: Any, settings: Settings, **others: Any) -> str:
    """The shell command that repeats an audit or, where none can, the Python call.

    `others` are the further sources, such as a reference, by the name of their option.
    """
    options = quotable(options_of(settings), settings.redact)
    others = {name: source for name, source in others.items() if source is not None}
    # --accept takes only an id and a reason, and --rule only a condition.
    plain = not any(e.expires or e.severity or e.size or e.columns for e in settings.accepted)
    plain = plain and all(rule == Rule(sql=rule.sql) for rule in settings.rules)
    if plain and all(map(is_named, (data, *others.values()))):
        name = spelt(data)
        sources = {option: spelt(source) for option, source in others.items()}
        first = f"./{name}" if name.startswith("-") and name != "-" else name
        return shlex.join(["featureaudit", "report", first, *flags(options | sources)])
    arguments = [
        repr(spelt(data)) if is_named(data) else "data",
        *(f"{name}={value!r}" for name, value in options.items()),
        *(f"{name}={repr(spelt(s)) if is_named(s) else name}" for name, s in others.items()),
    ]
    return f"featureaudit.audit({', '.join(arguments)})"
