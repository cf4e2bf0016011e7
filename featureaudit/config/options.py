"""Settings as users spell them: one flat set of names, in Python, the config and the shell."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from featureaudit.config.settings import Cover, ReadOptions, Settings
from featureaudit.config.validation import converted, refuse_unknown

_GROUPS: dict[str, Any] = {"reading": ReadOptions, "cover": Cover}
_OWN = tuple(name for name in Settings.__struct_fields__ if name not in _GROUPS)
NAMES = (*_OWN, *ReadOptions.__struct_fields__, *Cover.__struct_fields__)
WITHHELD = "(withheld)"


def settings_from(options: Mapping[str, Any]) -> Settings:
    """An option whose value is None takes its default."""
    refuse_unknown(options, NAMES)
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"key", "show", "exclude", "missing", "rules"}:
        given[name] = [given[name]] if isinstance(given[name], str) else given[name]
    if "positive" in given:  # A class may be a number, or true.
        given["positive"] = str(given["positive"])
    if isinstance(given.get("rules"), list | tuple):
        given["rules"] = [{"sql": r} if isinstance(r, str) else r for r in given["rules"]]
    groups = {
        key: converted(
            {name: given[name] for name in given.keys() & group.__struct_fields__}, group
        )
        for key, group in _GROUPS.items()
    }
    return converted({name: given[name] for name in given.keys() & _OWN} | groups, Settings)


def options_of(settings: Settings) -> dict[str, Any]:
    """The options that differ from their defaults, as plain values."""
    flat, defaults = (_flattened(s) for s in (settings, Settings()))
    return {name: value for name, value in flat.items() if value != defaults[name]}


def recorded(settings: Settings) -> Settings:
    """The settings as an audit keeps them. Edges are cut points, and SQL can quote labels."""
    if not settings.redact:
        return settings
    reading = replace(settings.reading, query=settings.reading.query and WITHHELD)
    rules = tuple(replace(rule, sql=WITHHELD) for rule in settings.rules)
    where, positive = settings.where and WITHHELD, settings.positive and WITHHELD
    return replace(settings, edges={}, reading=reading, rules=rules, where=where, positive=positive)


def quotable(options: Mapping[str, Any], redact: bool) -> dict[str, Any]:
    """Options as a recorded command spells them, with a stand-in for what `recorded` hides."""
    shown = dict(options)
    if redact:
        shown |= {name: WITHHELD for name in ("query", "where", "positive") if shown.get(name)}
    if redact and shown.get("rules"):
        shown["rules"] = [{"sql": WITHHELD} for _ in shown["rules"]]
    if redact and shown.get("edges"):
        shown["edges"] = {column: [WITHHELD] for column in shown["edges"]}
    return shown


def _flattened(settings: Settings) -> dict[str, Any]:
    plain = msgspec.to_builtins(settings)
    return {name: plain[name] for name in _OWN} | plain["reading"] | plain["cover"]


def flags(options: Mapping[str, Any]) -> Iterator[str]:
    """The options as words of a command line."""
    for name, value in options.items():
        if isinstance(value, bool):
            yield _flag(name if value else f"no_{name}")
        else:
            yield from chain.from_iterable(_pairs(name, value))


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _pairs(name: str, value: Any) -> list[tuple[str, str]]:
    """The options that hold several values repeat a flag for each."""
    match name:
        case "exclude" | "show" | "key" | "missing":
            return [(_flag(name), each) for each in value]
        case "rules":
            return [("--rule", rule if isinstance(rule, str) else rule["sql"]) for rule in value]
        case "kinds":
            return [("--kind", f"{column}={kind}") for column, kind in value.items()]
        case "known":
            return [("--known", f"{column}={when}") for column, when in value.items()]
        case "edges":
            return [("--edges", f"{c}={','.join(map(str, cuts))}") for c, cuts in value.items()]
        case "accepted":
            return [("--accept", f"{entry['id']}={entry['reason']}") for entry in value]
        case "checks":
            return [pair for check, given in value.items() for pair in _check_pairs(check, given)]
    return [(_flag(name), str(value))]


def _check_pairs(check: str, given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if not given.get("enabled", True):
        yield "--skip", check
    if given.get("severity"):
        yield "--severity", f"{check}={given['severity']}"
    for threshold, value in given.get("thresholds", {}).items():
        yield "--threshold", f"{check}:{threshold}={value}"
