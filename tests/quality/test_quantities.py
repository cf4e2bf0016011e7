"""Quantities that reading cannot settle, and targets that are nearly binary."""

import numpy as np
import polars as pl
import pytest

import featureaudit
from featureaudit.advice.apply import apply_audit
from featureaudit.advice.intake import Reader
from featureaudit.config.settings import ReadOptions
from featureaudit.errors import InputError
from tests.helpers import findings_of, scan_of
from tests.reading.support import read

AMOUNTS = [f"{value:.3f}" for value in np.random.default_rng(0).uniform(1, 9, 200)]


@pytest.mark.parametrize(
    ("values", "key"),
    [
        (AMOUNTS + ["<0.05"] * 50, "words"),
        (AMOUNTS[:4] + ["<0.05"] * 196, "words"),
        (AMOUNTS[:30] + ["not tested", "trace"] * 200, "words"),
        ([f"0:{n // 60:02}:{n % 60:02}" for n in range(200)] + ["DNF"], "a word"),
        ([f"{value} {'kg' if n % 2 else 'lb'}" for n, value in enumerate(AMOUNTS)], "units"),
        ([f"{n}K" for n in range(200)], "units"),
        ([f"{n // 4}:{n % 60:02}" for n in range(200)], "units"),
        ([*AMOUNTS, "51.2 p"], "flags"),
    ],
)
def test_what_is_left_open_is_reported_and_is_no_identifier(values, key):
    (finding,) = findings_of("quality/mixed-types", {"x": values})
    assert key in finding.message
    assert scan_of({"x": values}).columns[0].kind == (
        "numeric" if key == "flags" else "categorical"
    )


@pytest.mark.parametrize(
    "values",
    [
        [f"{n // 10}:{n % 60:02}" for n in range(200)],
        [f"{n}E{n % 7}" for n in range(200)] + ["none"],
        ["<1", "1", "2", "3", ">3"] * 20,
        AMOUNTS[:20] + [f"lot {a}{b}" for a in "abcdef" for b in "uvwxyz"],
    ],
)
def test_labels_are_not_mixed(values):
    assert findings_of("quality/mixed-types", {"x": values}) == []


@pytest.mark.parametrize(
    "values",
    [
        [0, 1] * 180 + [45, 40, 42, 167],
        [0, 1] * 180 + [2],
        [0.0, 1.0] * 300 + [n + 0.5 for n in range(12)],
        ["won", "lost"] * 8_000 + ["wno"] * 12,
    ],
)
def test_a_binary_target_with_strays(values):
    (finding,) = findings_of("quality/stray-target", {"y": values}, target="y")
    assert finding.severity == "medium" and "two values but for" in finding.message


@pytest.mark.parametrize(
    "values",
    [
        [0, 1] * 100,
        [0] * 900 + [1] * 90 + [2] * 6 + [3],
        [0, 1] * 200 + [5] * 15,
        [0] * 500 + [3] * 9 + [7] * 8,
        [0, 1] * 50 + [*range(5, 11)] * 2,
        ["won", "lost"] * 100 + ["drawn"],
    ],
    ids=["binary", "a count", "a small class", "two small classes", "many others", "a tiny class"],
)
def test_targets_without_strays(values):
    assert findings_of("quality/stray-target", {"y": values}, target="y") == []


def test_new_rows_are_read_as_the_audit_read_its_own(tmp_path):
    written = {
        "cap": ["1.2M", "850K", "n.v."],
        "fee": ["$-", "$5.50", "$7"],
        "rate": ["51.2 p", ":", "3"],
        "lead": ["<0.05", "0.3", "1"],
        "took": ["1 days 00:00:01", "00:12:30", "3:00"],
        "born": ["24/04/65", "24/04/45", "24/04/99"],
        "week": ["2023-W05", "2023-W06", "2023-W09"],
        "season": ["2010-11", "2012-13", "2013-14"],
    }
    path = tmp_path / "data.csv"
    pl.concat([pl.DataFrame(written)] * 10).write_csv(path)
    options = {"kinds": {"lead": "numeric"}, "missing": "n.v.", "depth": "quick"}
    featureaudit.audit(path, outputs=tmp_path / "audit.json", **options)
    audit = featureaudit.load(tmp_path / "audit.json").audit
    reader = Reader.of(audit, written, ReadOptions(), None, "")
    expected = read(path, kinds={"lead": "numeric"}, missing=("n.v.",)).columns
    for name, cells in written.items():
        assert [reader.read(name, pl.Series([cell]))[0] for cell in cells] == expected[name][:3]
    assert reader.read("took", pl.Series(["750.0"]))[0] == 750
    for name, cell in [("rate", "<5"), ("lead", "5K"), ("took", "soon")]:
        with pytest.raises(InputError, match="doesn't fit"):
            reader.read(name, pl.Series([cell]))
    assert "30 rows" in apply_audit(audit, path, tmp_path / "clean.csv")[-1]
