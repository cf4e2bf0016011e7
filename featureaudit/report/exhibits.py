"""Exhibits arranged on the page: two small ones share a row, and one alone sits by its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from featureaudit.report.charts.drawing import is_wide
from featureaudit.report.wording import is_narrow
from featureaudit.result import Chart, Exhibit, Grid

# They are about method, which is not worth a printed page.
SCREEN_ONLY = frozenset(
    {
        "baselines",
        "drift-distances",
        "importance",
        "pairs",
        "pca",
        "rank-differences",
        "tree",
        "vif",
    }
)


@dataclass(frozen=True)
class PlacedExhibit:
    """`chart` or else `table` fits in half the page; `charts` and `tables` follow below."""

    exhibit: Exhibit
    chart: Chart | None
    table: Grid | None
    charts: tuple[Chart, ...]
    tables: tuple[Grid, ...]

    @property
    def halved(self) -> bool:
        return bool(self.chart or self.table)

    @property
    def continues(self) -> bool:
        return bool(self.charts or self.tables)


def in_rows(exhibits: Sequence[Exhibit]) -> list[list[PlacedExhibit]]:
    rows: list[list[PlacedExhibit]] = []
    for placed in map(_placed, exhibits):
        last = rows[-1] if rows else []
        if placed.halved and len(last) == 1 and last[0].halved and not last[0].continues:
            last.append(placed)
        else:
            rows.append([placed])
    return rows


def _placed(exhibit: Exhibit) -> PlacedExhibit:
    charts, tables = exhibit.charts, exhibit.tables
    narrow = [chart for chart in charts if not is_wide(chart)]
    if len(narrow) == 1:
        return PlacedExhibit(exhibit, narrow[0], None, tuple(filter(is_wide, charts)), tables)
    if exhibit.text and not charts and tables and is_narrow(tables[0]):
        return PlacedExhibit(exhibit, None, tables[0], (), tables[1:])
    return PlacedExhibit(exhibit, None, None, charts, tables)
