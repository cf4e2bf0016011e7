"""Your own rules.

Finds: The rows on which a condition given as `--rule`, or under `rules` in the config, is false. It
is counted on every row. A row on which a missing value leaves it open passes, as in a CHECK
constraint; add `AND x IS NOT NULL` to refuse those. Each rule is listed as a check of its own.

Why: You know what a valid row is, and the data alone can't say.

Wrong when: The rule is too strict. Loosen it, or give it a `tolerance` in the config.

Do: Correct those rows at their source, or set them aside with `apply --set-aside`.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from featureaudit.checks.catalogue import Check
from featureaudit.config.settings import CheckOptions, Rule, Settings
from featureaudit.errors import NotRun
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import SEE_THEM, USERS_RULES, RowFact, on_rows
from featureaudit.phrasing import counted, listed, percent
from featureaudit.rules.conditions import Condition, columns_in, where_option
from featureaudit.rules.flags import where_broken
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    raise NotRun("No rules were given.")


def with_rules(checks: Sequence[Check], settings: Settings) -> Iterator[Check]:
    """The checks, with one for each of the user's rules in the place of this one."""
    for check in checks:
        if check.name != USERS_RULES or not settings.rules or not _options(settings).enabled:
            yield check
            continue
        for place, (rule, name) in enumerate(zip(settings.rules, _names(settings), strict=True)):
            title = f"The rule {_called(rule, settings)}"
            yield replace(check, name=name, title=title, run=partial(_run, settings, place))


def _options(settings: Settings) -> CheckOptions:
    return settings.checks.get(USERS_RULES, CheckOptions())


def _names(settings: Settings) -> Iterator[str]:
    """They go into ids, so they hold no part of the SQL but its columns."""
    taken: Counter[str] = Counter()
    for rule in settings.rules:
        words = re.findall(r"[^\W_]+", rule.name or " ".join(columns_in(rule.sql, "--rule")))
        name = "-".join([USERS_RULES, *(words or ["unnamed"])]).lower()[:80]
        taken[name] += 1
        yield name if taken[name] == 1 else f"{name}.{taken[name]}"


def _called(rule: Rule, settings: Settings) -> str:
    if rule.name:
        return f"“{rule.name}”" + f" ({rule.sql})" * (not settings.redact)
    return f"on {listed(columns_in(rule.sql, '--rule'))}" if settings.redact else rule.sql


def _run(settings: Settings, place: int, scan: Scan) -> Facts:
    rule = settings.rules[place]
    condition, broken, undecided = _counted(scan, settings.rules)[place]
    allowed = f", where {percent(rule.tolerance)} may be" * bool(rule.tolerance)
    yield f"Broken {on_rows(broken, scan)}{allowed}."
    if undecided:
        yield f"A missing value leaves it open on {counted(undecided, 'row')}, which pass."
    if broken / scan.rows > rule.tolerance:
        keep = f"({rule.sql}) IS NOT FALSE" if undecided else rule.sql
        keep = f"({settings.where}) AND ({keep})" if settings.where else keep
        yield RowFact(
            severity=_options(settings).severity or rule.severity,
            columns=tuple(field.name for field in condition.fields.values()),
            message=f"The rule {_called(rule, settings)} is broken {on_rows(broken, scan)}"
            + f", more than the {percent(rule.tolerance)} allowed" * bool(rule.tolerance)
            + ".",
            remedy=f"Correct those rows at their source; {SEE_THEM}"
            + f" To audit the others: {where_option(keep)}" * (not settings.redact),
            size=broken / scan.rows,
            stands_if_dropped=True,
            flag=where_broken(condition),
        )


@analysis
def _counted(scan: Scan, rules: tuple[Rule, ...]) -> list[tuple[Condition, int, int]]:
    """Each rule's rows that break it and that leave it open, in one pass."""
    conditions = [Condition.of(rule.sql, scan.table.source.fields) for rule in rules]
    reads = sorted({at for condition in conditions for at in condition.fields})
    parts = scan.table.map([scan.columns[at] for at in reads], partial(_count, conditions, reads))
    counts = np.sum(list(parts), axis=0).tolist()
    return [
        (each, broken, undecided)
        for each, (broken, undecided) in zip(conditions, counts, strict=True)
    ]


def _count(
    conditions: list[Condition], reads: list[int], _: np.ndarray, cells: list[pl.Series]
) -> list[tuple[int, int]]:
    verdicts = (condition(dict(zip(reads, cells, strict=True))) for condition in conditions)
    return [(int((~holds).sum()), holds.null_count()) for holds in verdicts]
