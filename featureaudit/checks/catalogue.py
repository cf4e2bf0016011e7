"""Finds the checks. Adding one means adding a file, and nothing else.

A check is a module of a family's package with a function `run(scan, *, threshold=default)`. Its
place gives its name (`leakage/formula.py` is `leakage/formula`), its keyword defaults are its
thresholds, and its docstring is its manual: a title line, then the paragraphs `Finds:`, `Why:`,
`Wrong when:` and `Do:`. `run` yields facts, and strings that say what it measured; it raises
`NotRun` where it does not apply. It is also given `depth`, `references`, `protected` or `settings`
if it names them.

A leakage check that weighs columns against each other lists their kinds in `JOINT`, and runs again
whenever a column of such a kind is set aside. It may name `proven`: the columns of each rule found
so far.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import cache

from featureaudit.config.settings import Kind
from featureaudit.errors import InputError, did_you_mean
from featureaudit.facts.fact import Facts

FAMILIES = ("leakage", "cardinality", "redundancy", "quality", "drift")
SECTIONS = ("Finds", "Why", "Wrong when", "Do")


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    manual: dict[str, str]  # By section.
    thresholds: dict[str, float]
    needs: tuple[str, ...]  # The parameters of `run` after the scan.
    joint: Set[Kind]  # The kinds of column that a leakage check weighs against each other.
    run: Callable[..., Facts]


@cache
def all_checks() -> tuple[Check, ...]:
    return tuple(check for family in FAMILIES for check in _checks_of(family))


def find_check(name: str) -> Check:
    by_name = {check.name: check for check in all_checks()}
    if name not in by_name:
        raise InputError(f"There is no check {name!r}.{did_you_mean(name, by_name)}")
    return by_name[name]


def _checks_of(family: str) -> Iterator[Check]:
    package = importlib.import_module(f"featureaudit.checks.{family}")
    for found in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{found.name}")
        title, *paragraphs = (" ".join(p.split()) for p in (module.__doc__ or "").split("\n\n"))
        parameters = inspect.signature(module.run).parameters.values()
        yield Check(
            name=f"{family}/{found.name.replace('_', '-')}",
            title=title.removesuffix("."),
            manual={head: text for head, _, text in (p.partition(": ") for p in paragraphs)},
            thresholds={p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY},
            needs=tuple(p.name for p in parameters if p.kind is not p.KEYWORD_ONLY)[1:],
            joint=getattr(module, "JOINT", set()),
            run=module.run,
        )
