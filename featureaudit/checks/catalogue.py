"""Finds the checks. Adding one means adding a file, and nothing else.

A check is a module of a family's package that has a function `run(evidence, *, threshold=default)`.
Its place gives its name (`leakage/formula.py` is `leakage/formula`), its keyword defaults are its
thresholds, and its docstring is its manual: a title line, then the paragraphs `Finds:`, `Why:`,
`Wrong when:` and `Do:`. `run` yields findings, and may yield one string that says what it measured;
it raises `NotRun` where it does not apply. Within a family, checks run by their `ORDER`, then by
name. A module without `run` is a helper.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from featureaudit.errors import InputError, did_you_mean
from featureaudit.result import Finding

# Later families see what earlier ones found, so that one cause gives one finding.
FAMILIES = ("leakage", "cardinality", "redundancy", "quality", "drift")
SECTIONS = ("Finds", "Why", "Wrong when", "Do")

Outcome = Iterator[Finding | str]


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    manual: dict[str, str]  # By section.
    thresholds: dict[str, float]
    order: int
    run: Callable[..., Outcome]


@cache
def all_checks() -> tuple[Check, ...]:
    return tuple(
        check
        for family in FAMILIES
        for check in sorted(_checks_of(family), key=lambda check: (check.order, check.name))
    )


def find_check(name: str) -> Check:
    by_name = {check.name: check for check in all_checks()}
    if name not in by_name:
        raise InputError(f"There is no check {name!r}.{did_you_mean(name, by_name)}")
    return by_name[name]


def _checks_of(family: str) -> Iterator[Check]:
    package = importlib.import_module(f"featureaudit.checks.{family}")
    for found in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{found.name}")
        if not hasattr(module, "run"):
            continue
        title, *paragraphs = (" ".join(p.split()) for p in (module.__doc__ or "").split("\n\n"))
        parameters = inspect.signature(module.run).parameters.values()
        yield Check(
            name=f"{family}/{found.name.replace('_', '-')}",
            title=title.removesuffix("."),
            manual={head: text for head, _, text in (p.partition(": ") for p in paragraphs)},
            thresholds={p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY},
            order=getattr(module, "ORDER", 50),
            run=module.run,
        )
