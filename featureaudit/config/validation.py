"""Turns plain values into typed settings, naming the key at fault when it can't."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from featureaudit.errors import InputError, did_you_mean
from featureaudit.phrasing import listed

Typed = TypeVar("Typed")


def converted(plain: Any, wanted: type[Typed]) -> Typed:
    plain = _plain(plain)
    _explain_faults(plain, inspect.type_info(wanted), "")
    try:
        return msgspec.convert(plain, wanted)
    except msgspec.ValidationError as error:
        fault, _, where = str(error).replace("`", "").partition(" - at ")
        fault = fault.replace("Object missing required field", "Missing the key")
        where = re.sub(r"\[\.\.\.\]|^.*?\$\.?", "", where)
        raise InputError(f"{fault}{_within(where)}.") from error


def refuse_unknown(keys: Iterable[Any], known: Iterable[str], where: str = "") -> None:
    known = list(known)
    for key in keys:
        if key not in known:
            hint = did_you_mean(str(key), known) or f" The keys are {listed(known, most=40)}."
            raise InputError(f"Unknown key {key!r}{_within(where)}.{hint}")


def _plain(value: Any) -> Any:
    """Python's own types in place of numpy's and pandas', which users often have at hand."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple | range) else value


def _within(where: str) -> str:
    return f" in {where!r}" if where else ""


def _explain_faults(value: Any, wanted: inspect.Type, where: str) -> None:
    """msgspec refuses unknown keys and choices too, but doesn't say which would be right."""
    match wanted:
        case inspect.UnionType(types=types) if value is not None:
            for option in types:
                _explain_faults(value, option, where)
        case inspect.LiteralType(values=choices) if value not in choices:
            allowed = listed([repr(choice) for choice in choices], most=20, joint="or")
            raise InputError(f"{where} must be {allowed}, not {value!r}.")
        case inspect.StructType(fields=fields) if isinstance(value, Mapping):
            by_name = {field.name: field.type for field in fields}
            refuse_unknown(value, by_name, where)
            for key, item in value.items():
                _explain_faults(item, by_name[key], f"{where}.{key}".lstrip("."))
        case inspect.DictType(value_type=inner) if isinstance(value, Mapping):
            for key, item in value.items():
                _explain_faults(item, inner, f"{where}.{key}")
        case inspect.VarTupleType(item_type=inner) if isinstance(value, list | tuple):
            for item in value:
                _explain_faults(item, inner, where)
