"""Totals and averages are skipped wherever they stand, and rows that only look like them stay."""

import numpy as np
import pytest

from featureaudit.reading import limits
from tests.reading.support import read
from tests.reading.test_sources import workbook

HEADER = ["area", "amount", "visits", "y"]
DRAW = np.random.default_rng(0)
GROUPS = {
    area: [
        [area, round(DRAW.uniform(20, 80), 2), int(DRAW.integers(1, 30)), int(DRAW.integers(2))]
        for _ in range(30)
    ]
    for area in ("east", "north", "south", "west")
}
ROWS = [row for rows in GROUPS.values() for row in rows]


def summary(label, rows=ROWS, how=np.sum):
    return [label, *how(np.array([row[1:] for row in rows]), axis=0).round(3).tolist()]


def grouped(*labels, how=np.sum, above=False):
    table = []
    for area, rows in GROUPS.items():
        extra = [summary(label.format(area), rows, how) for label in labels]
        table += extra + rows if above else rows + extra
    return table


def with_label(label, places):
    return [[label, *row[1:]] if at in places else row for at, row in enumerate(ROWS)]


def as_text(rows, separator=","):
    cells = ([("" if cell is None else str(cell)) for cell in row] for row in [HEADER, *rows])
    return "".join(separator.join(row) + "\n" for row in cells)


SUMMARIES = {
    "subtotals": [*grouped("{} Total"), summary("Grand Total")],
    "bare subtotals": [*grouped("Subtotal"), summary("TOTAL:")],
    "subtotals above": [summary("Total"), *grouped("Total for {}", above=True)],
    "means of groups": [*grouped("{} Average", how=np.mean), summary("Grand Average", how=np.mean)],
    "formulas without values": [
        row for area, rows in GROUPS.items() for row in (*rows, [f"{area} Total", 0, 0, 0])
    ],
    "total, then average": [*ROWS, summary("Total"), summary("Average", how=np.mean)],
    "median beside a total": [*ROWS, summary("Median", how=np.median), [], summary("Sum")],
    "average alone": [*ROWS, summary("Mean", how=np.mean)],
    "blanks beside a maximum": [*ROWS, ["Max", 79.9, None, None]],
    "total first": [summary("Total"), *ROWS],
    "total with a remark": [*ROWS, summary("Total (120 shops)"), ["Source: a survey"]],
    "no label": [*ROWS, summary(None)],
    "subtotals without labels": grouped(""),
    "an unknown word": [summary("Yhteensä"), *ROWS],
    "in bold": [*ROWS, summary("**Total**"), summary("**Average**", how=np.mean)],
}
LOOK_ALIKES = {
    "a company": with_label("Total", [119]),
    "a company that recurs": with_label("Total", range(0, 120, 7)),
    "a grade": with_label("Average", range(4, 120, 5)),
    "a grade with its score": [
        [grade, score, score, score]
        for score, grade in enumerate(["Bad", "Poor", "Average", "Good", "Best"], 1)
    ]
    * 9,
    "missing labels": with_label("", [9, 50, 119]),
    "a missing label that adds up by chance": [
        *ROWS[:2],
        summary("", ROWS[:2]),
        *with_label("", [50, 90]),
    ],
    "a company with a gap": [*ROWS[:60], ["Total", None, 3, 1], *ROWS[60:]],
    "a word among numbers": [*ROWS[:60], ["east", "max", 3, 1], *ROWS[60:]],
    "a product": with_label("east Total", [7]),
    "films": with_label("Total Recall", [0, 60, 119]),
    "a first name": with_label("Max", [0, 119]),
    "a level that adds up": [
        row
        for a, b in zip(ROWS[:30], ROWS[30:], strict=False)
        for row in (a, b, summary("Total", [a, b]))
    ],
    "a giant": [*ROWS, ["west", 90_000.5, 70_000, 1]],
    "doubling": [[f"n{n}", 2.0**n, 2**n, 2**n] for n in range(30)],
}


@pytest.mark.parametrize("rows", SUMMARIES.values(), ids=SUMMARIES)
def test_summaries_are_skipped(saved, rows):
    european = as_text(rows, ";").replace(".", ",")
    for content in (as_text(rows), european, workbook(Data=[HEADER, *rows])):
        found = read(saved(content))
        assert list(map(list, zip(*found.columns.values(), strict=True))) == ROWS
        assert "summaries" in found.notes


@pytest.mark.parametrize("rows", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alikes_stay(saved, rows):
    assert read(saved(as_text(rows))).table.rows == len(rows)


@pytest.mark.parametrize(
    "name", ["subtotals", "bare subtotals", "total first", "total, then average"]
)
def test_summaries_of_rows_in_other_partitions(saved, monkeypatch, name):
    monkeypatch.setattr(limits, "PARTITION_ROWS", 50)
    assert read(saved(as_text(SUMMARIES[name]))).table.rows == len(ROWS)


@pytest.mark.parametrize(
    "rows", [with_label("Average", range(4, 100, 5)), with_label("Total Recall", [119])]
)
def test_a_total_below_look_alikes(saved, rows):
    assert read(saved(as_text([*rows, summary("Total")]))).table.rows == len(ROWS)


def test_a_label_beside_the_table(saved):
    assert read(saved(as_text([[*summary(None), "Grand total"], *ROWS]))).table.rows == len(ROWS)


def test_a_label_in_a_later_column(saved):
    rows = [row[::-1] for row in [HEADER, *SUMMARIES["subtotals"]]]
    assert read(saved(workbook(Data=rows))).table.rows == len(ROWS)
