"""pandas labels its columns with anything, such as 0 or ("sales", "sum"). Here they are text."""

from collections.abc import Mapping
from typing import Any


def column_name(label: Any) -> str:
    if isinstance(label, tuple):
        return "_".join(column_name(part) for part in label if part != "")
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    return "" if label is None else str(label)


def with_column_names(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with each column that they mention named as reading names it."""
    named = {option: value for option, value in options.items() if value is not None}
    for option, value in named.items():
        if option in ("target", "time", "group", "segment", "weight"):
            named[option] = value if isinstance(value, list) else column_name(value)
        elif option in ("key", "show", "exclude"):
            several = hasattr(value, "__iter__") and not isinstance(value, str | bytes)
            named[option] = list(map(column_name, value if several else [value]))
        elif option in ("kinds", "known", "edges") and isinstance(value, Mapping):
            named[option] = {column_name(label): each for label, each in value.items()}
    return named
