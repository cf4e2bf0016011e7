"""Profiles and settings, put into words for the report's tables."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeVar

from featureaudit.phrasing import counted, number, percent
from featureaudit.report.charts.axes import day
from featureaudit.report.text import moment, shortened
from featureaudit.result import Audit, CheckRun, ColumnProfile, Figure, Grid, Method, Ranked, Target

Item = TypeVar("Item")
_FIGURE = re.compile(r"(over |[≈<>+−-] ?)?\d[\d,.]*(e[-+]?\d+)?[%×]?( ± [\d.]+)?|[–-]?")


def fixed(value: Figure, places: int = 3) -> str:
    if value is None:
        return "–"
    return f"{value + 0.0:z.{places}f}".replace("-", "−")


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
        "Target": _target(audit),
        "Compared with": ", ".join(dataset.references),
        "Sampling": f"{sample}.",
        "Settings": _settings(audit),
        "Withheld": privacy,
        "Made": f"{moment(audit.provenance.created)}, by featureaudit {audit.provenance.version}",
    }
    return {name: fact for name, fact in facts.items() if fact}


def _target(audit: Audit) -> str:
    target = audit.target
    if target is None:
        return "None given."
    task = {"binary": "two classes", "regression": "a number"}
    words = f"{target.name}, {task.get(target.task, f'{len(target.classes):,} classes')}"
    words += f", known in {counted(target.rows, 'row')}"
    return f"{words}: {shares}" if (shares := class_shares(target)) else words


def _settings(audit: Audit) -> str:
    settings = audit.provenance.settings
    reading = settings.reading
    parts = [f"depth {settings.depth}", f"{settings.bins} bins"]
    for name, edges in settings.edges.items():
        parts.append(f"{name} cut at {', '.join(map(number, edges))}")
    for name in ("encoding", "separator", "decimal", "date_format", "sheet", "table", "query"):
        if (value := getattr(reading, name)) is not None:
            parts.append(f"{name.replace('_', ' ')} “{value}”")
    parts += [f"{name} read as {kind}" for name, kind in reading.kinds.items()]
    if reading.exclude:
        parts.append(f"excluding {', '.join(reading.exclude)}")
    for name, options in settings.checks.items():
        if not options.enabled:
            parts.append(f"{name} turned off")
        elif options.severity:
            parts.append(f"{name} counted as {options.severity}")
    return "; ".join(parts)
