"""Profiles and settings, put into words for the report's tables."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeVar

from featureaudit.phrasing import counted, number, percent
from featureaudit.report.charts.axes import day
from featureaudit.report.text import moment, shortened
from featureaudit.result import (
    Audit,
    CheckRun,
    ColumnProfile,
    Figure,
    Grid,
    Method,
    Ranked,
    Stability,
    Target,
)

Item = TypeVar("Item")
BOXES = (
    "A box spans the middle half of the values, and its whiskers the middle 90%; the bar is the "
    "median and the dot the mean."
)
_FIGURE = re.compile(r"(over |[≈<>+−-] ?)?\d[\d,.]*(e[-+]?\d+)?[%×]?( ± [\d.]+)?|[–-]?")


def fixed(value: Figure, places: int = 3) -> str:
    if value is None:
        return "–"
    return f"{value + 0.0:z.{places}f}".replace("-", "−")


def rate(share: float) -> str:
    """With a decimal always, so that a column lines up, and with more for rare events."""
    return f"{share:.{1 if not share or share >= 0.01 else 2 if share >= 0.001 else 3}%}"


def decimals(method: Method, ranking: Sequence[Ranked]) -> int:
    """How many decimals suit the scale of a method's scores."""
    return 0 if any(abs(entry.scores.get(method.key) or 0) > 20 for entry in ranking) else 3


def figure_columns(table: Grid) -> set[int]:
    """The columns of figures, which are set flush right. The first always holds labels."""
    columns = enumerate(zip(*table.rows, strict=False))
    return {place for place, cells in columns if place and all(map(_FIGURE.fullmatch, cells))}


def is_narrow(table: Grid) -> bool:
    """Whether it fits in half the page. Headers can wrap between words."""
    header = [max(title.split() or [""], key=len) for title in table.header]
    widths = (max(map(len, cells)) + 3 for cells in zip(header, *table.rows, strict=False))
    return sum(widths) <= 62 and len(table.rows) <= 15


def about(items: Sequence[Item], most: int, slack: int = 3) -> Sequence[Item]:
    """The first `most`, or all if saying what was left out would take as much room."""
    return items if len(items) <= most + slack else items[:most]


def names_that_fit(names: Sequence[str], most: int) -> int:
    """Fewer than `most` if they are long, and at least one."""
    return max(sum(length <= 12 * most for length in accumulate(map(len, names[:most]))), 1)


def thresholds(run: CheckRun) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {number(v)}" for name, v in run.thresholds.items())


def checks_run(audit: Audit) -> str:
    """Counted as the verdict counts them: without those that did not apply."""
    found = Counter(run.status for run in audit.checks if run.status != "not run")
    parts = [f"{found[status]} {status}" for status in sorted(found)]
    return f"{counted(found.total(), 'check')} ran{': ' * bool(parts)}{', '.join(parts)}"


def scored_on_a_sample(audit: Audit) -> bool:
    honest, target = audit.scores.honest, audit.target
    return bool(honest and target and honest.rows < target.rows)


def strength(association: str) -> str:
    """The size of the effect that an association's words open with, to sort by."""
    found = re.search(r"\d\.\d+", association)
    return found[0] if found else ""


def standing(entry: Ranked, selected: bool) -> str:
    """A feature's row of the ranking, in a line."""
    low, high = entry.rank_range or (0, 0)
    figures = {
        "IV": entry.information_value,
        "gain ratio": entry.gain_ratio,
        "mutual information": entry.mutual_information,
        "entropy": entry.entropy,
    }
    parts = [
        f"Rank {entry.rank}" if entry.rank else f"Set aside ({entry.set_aside or 'not ranked'})",
        f"{low}–{high} if resampled" * (low != high),
        "selected" * selected,
        "" if entry.chosen is None else f"selected in {percent(entry.chosen)} of resamples",
        *(f"{name} {fixed(value, 4)}" for name, value in figures.items() if value is not None),
        entry.association,
        entry.boruta and f"Boruta: {entry.boruta}",
    ]
    return " · ".join(filter(None, parts))


def outcome(audit: Audit) -> tuple[str, Callable[[float], str]]:
    """The name of the figure that sums up the target in a group of rows, and its spelling."""
    target = audit.target
    if target is None or target.classes:
        return "Event rate", rate
    profile = next(column for column in audit.columns if column.name == target.name)
    if profile.hidden:
        return f"Mean percentile of {target.name}", number
    return f"Mean {target.name}", day if profile.kind == "datetime" else number


def period(stability: Stability) -> str:
    """How long a period is, as in "3 months"."""
    unit, step = stability.unit, stability.step
    return f"{step} × {unit}".removeprefix("1 × ") if " " in unit else counted(step, unit)


def class_shares(target: Target) -> str:
    """Empty unless the target has a few classes."""
    if not 0 < len(target.classes) <= 6:
        return ""
    pairs = zip(target.classes, target.counts, strict=True)
    return ", ".join(f"{shortened(name, 24)} ({percent(n / target.rows)})" for name, n in pairs)


def gist(column: ColumnProfile, rows: int) -> str:
    """Where a column's values lie."""
    if column.percentiles and column.kind != "boolean" and column.distinct > 2:
        spell: Callable[[float], str] = day if column.kind == "datetime" else number
        low, median, high = (spell(column.percentiles[place] or 0) for place in (0, 50, 100))
        roughly = "" if column.percentiles_basis == "exact" else "≈ "
        return f"{low} to {high}, median {roughly}{median}"
    if column.hidden:
        if column.withheld:
            return f"Withheld: {column.withheld}"
        return "Values withheld" if column.mean is None else "Range withheld"
    levels = list(column.levels.items())
    if not levels and column.distribution:
        levels = list(zip(column.distribution.labels, column.distribution.counts, strict=True))
        rows = rows if column.distribution.basis == "exact" else sum(column.distribution.counts)
    return ", ".join(f"{shortened(label, 32)} ({percent(n / rows)})" for label, n in levels[:3])


def shape(column: ColumnProfile, rows: int) -> str:
    """A numeric column's moments, and its special values."""
    parts = []
    if column.kind == "numeric" and column.distinct > 1:
        moments = {"mean": column.mean, "sd": column.std}
        parts += [f"{name}\xa0{number(v)}" for name, v in moments.items() if v is not None]
        moments = {"skew": column.skewness, "kurtosis": column.kurtosis}
        parts += [f"{name}\xa0{fixed(v, 1)}" for name, v in moments.items() if v is not None]
        if column.zeros:
            parts.append(f"zeros\xa0{percent(column.zeros / rows)}")
    if column.infinite:
        parts.append(f"{column.infinite:,}\xa0infinite")
    return ", ".join(parts)


def provenance(audit: Audit) -> dict[str, str]:
    dataset, settings = audit.dataset, audit.provenance.settings
    sample = "Counts are from all rows. Figures marked “from a sample” or ≈ are estimates"
    if dataset.sample_rows < dataset.rows:
        sample += f", from at most {dataset.sample_rows:,} rows"
    privacy = "No raw rows, no rare labels, and no identifiers, free text or personal data."
    if settings.show:
        privacy += f" Shown on request: {', '.join(settings.show)}."
    if settings.redact:
        privacy += " Redacted: no category labels, extremes or cut points either."
    facts = {
        "Data": dataset.name,
        "SHA-256": dataset.checksum,
        "Size": f"{counted(dataset.rows, 'row')}, {counted(dataset.columns, 'column')}",
        "Reading": " ".join(dataset.reading),
        "Compared with": ", ".join(dataset.references),
        "Sampling": f"{sample}.",
        "Settings": f"Depth {settings.depth}, {settings.bins} bins.",
        "Withheld": privacy,
        "Made": f"{moment(audit.provenance.created)}, by featureaudit {audit.provenance.version}",
    }
    return {name: fact for name, fact in facts.items() if fact}


def target_facts(audit: Audit) -> str:
    target = audit.target
    if target is None:
        return "None given."
    task = {"binary": "two classes", "regression": "a number"}
    words = f"{target.name}, {task.get(target.task, f'{len(target.classes):,} classes')}"
    words += f", known in {counted(target.rows, 'row')}"
    return f"{words}: {shares}" if (shares := class_shares(target)) else words
