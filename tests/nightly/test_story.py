"""What the history's index tells, and what counts as fresh or resolved."""

import gzip
import re
from pathlib import Path
from urllib.parse import unquote

import polars as pl
import pytest

from tests.cli.helpers import clean_table, finding


def index_of(nights):
    page = (nights.history / "index.html").read_text("utf-8").partition("<main>")[2]
    return " ".join(re.sub(r"<[^>]+>", " ", page).split())


def test_the_index_lists_what_was_new_worse_and_resolved(nights, script):
    for severity in ("medium", "high"):
        script[:] = [finding(severity=severity)]
        nights.run()
    assert "0 low findings; 1 worse." in index_of(nights)
    script.clear()
    nights.run()
    assert (
        "2026-03-03 05:00 UTC resolved High. weight is at fault. "
        "2026-03-02 05:00 UTC worse High. weight is at fault. "
        "2026-03-01 05:00 UTC new Medium. weight is at fault."
    ) in index_of(nights)


def test_a_failed_night_heads_the_index_until_a_run_ends(nights, script):
    nights.run()
    Path("data.csv").rename("away.csv")
    nights.run()
    assert "The latest run failed , at 2026-03-02" in index_of(nights)
    assert "The last run that ended , at 2026-03-01" in index_of(nights)
    Path("away.csv").rename("data.csv")
    (nights.history / ".featureaudit-0123456789ab.tmp").mkdir()
    nights.run()
    assert "The latest run , at 2026-03-03" in index_of(nights)
    assert re.search(
        "Failed: It was killed.* 2026-03-02 05:00 UTC Failed: .*data.csv", index_of(nights)
    )


def test_each_report_links_back_to_the_index(nights, script):
    nights.configure('outputs = ["out/put/a.html", "a.json"]\nhistory = "my #1"')
    nights.run()
    (own,) = Path("my #1/t").glob("0*/report.html")
    for page in (own, Path("out/put/a.html")):
        link = re.search(r'href="([^"#]*)">← All runs', page.read_text("utf-8"))[1]
        assert (page.parent / unquote(link)).samefile("my #1/t/index.html")


def test_a_file_that_is_only_packed_or_sorted_anew_is_not_fresh(nights, script):
    def stale(table, stamp):
        Path("d.csv.gz").write_bytes(gzip.compress(table.write_csv().encode(), mtime=stamp))
        nights.run("--source", "d.csv.gz")
        return nights.audit.changes and nights.audit.changes.stale

    table = clean_table()
    swapped = table.with_columns(pl.col("height").reverse())
    tables = [table, table, table.reverse(), swapped]
    assert [stale(each, stamp) for stamp, each in enumerate(tables)] == [None, True, True, False]


@pytest.mark.parametrize("returns", [False, True])
def test_a_lost_column_is_resolved_only_by_its_return(nights, returns):
    nights.run("--pin-baseline")
    clean_table(1).drop("town").write_csv("data.csv")
    assert "lacks town" in nights.run().stdout
    clean_table(2).drop([] if returns else "town").write_csv("data.csv")
    nights.run("--pin-baseline")
    resolved = [gone.message for gone in nights.audit.changes.resolved]
    assert any("lacks town" in message for message in resolved) == returns


def test_a_table_without_dates_that_loses_most_of_its_rows_fails_until_they_are_back(nights):
    nights.run()
    clean_table().head(200).write_csv("data.csv")
    assert "lost 400 rows" in nights.run().stdout
    assert nights.run().exit_code == 1
    clean_table().write_csv("data.csv")
    back = nights.run()
    assert (back.exit_code, back.output) == (0, "")
