"""Each kind of learned rule: a planted fault, and the innocent things that look like one."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from benchmarks.planted_rows import PLANTS, mistyped
from benchmarks.rules import flagged
from featureaudit.analyses.row_rules.search import rules_that_hold
from featureaudit.config.settings import Rule
from featureaudit.rules.conditions import Condition
from tests.helpers import findings_of, scan_of

ROWS = 2_000
CHECKS = {
    "key": "repeated-key",
    "lookup": "contradictions",
    "order of dates": "out-of-order",
    "order of numbers": "out-of-order",
    "sum": "wrong-total",
    "difference": "wrong-total",
    "product": "wrong-total",
    "sign": "out-of-bounds",
    "share": "out-of-bounds",
    "format": "odd-format",
    "typo": "misspellings",
    "gap": "unexpected-gaps",
}
SOME = np.arange(7, ROWS, 100)  # 20 rows.
DAYS = np.datetime64("2020-01-01") + np.arange(ROWS) % 700


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def base(rng):
    amounts = {name: rng.gamma(3, 20, ROWS).round(2) + 1 for name in ("net", "tax", "fee")}
    return pl.DataFrame({**amounts, "town": rng.choice(["Leeds", "Bristol", "Glasgow"], ROWS)})


def learned(columns, **settings):
    found = findings_of("quality/", columns, **settings)
    return [f for f in found if f.check.partition("/")[2] in CHECKS.values()]


def told(columns, **settings):
    return [(f.severity, f.message) for f in learned(columns, **settings)]


def changed(values, new, rows=SOME):
    values = np.array(values, dtype=object if isinstance(values[0], str) else None)
    values[rows] = new
    return values.tolist() if values.dtype == object else values


@pytest.mark.parametrize("kind", CHECKS)
def test_a_planted_fault_is_one_finding_with_exactly_its_rows(kind, rng):
    frame, rows = PLANTS[kind](base(rng), SOME, rng)
    cells = flagged(frame)
    assert sorted(cells["row"] - 1) == sorted(rows)
    assert cells["check"].unique().to_list() == [f"quality/{CHECKS[kind]}"]
    (finding,) = learned(frame)
    assert f"on {len(rows)} of 2,000 rows" in finding.message


@pytest.mark.parametrize("kind", [kind for kind in PLANTS if kind not in ("sign", "typo")])
def test_a_rule_without_exceptions_is_no_finding(kind, rng):
    assert not learned(PLANTS[kind](base(rng), SOME[:0], rng)[0])


def test_dates_in_the_future_are_reported_once_even_if_they_are_outliers(rng):
    today = np.datetime64(date.today())
    for spread, check in ((20_000, "quality/out-of-bounds"), (100, "quality/outliers")):
        days = today - rng.integers(0, spread, ROWS)
        (finding,) = findings_of("quality/", {"born": changed(days, today + 3_000 + SOME)})
        assert (finding.check, finding.severity) == (check, "medium")
        assert "is in the future" in finding.message


def test_the_wording(rng):
    shipped = DAYS + changed(rng.integers(0, 9, ROWS), -2)
    assert told({"ordered": DAYS, "shipped": shipped}) == [
        ("medium", "shipped is before ordered on 20 of 2,000 rows.")
    ]


def test_a_contradiction_gives_the_expected_value():
    codes = np.arange(ROWS) % 43
    cities = np.array(["Leeds", "Bristol", "Glasgow", "Cardiff"])
    city = changed(cities[codes % 4].tolist(), "Bristol", [0])
    (finding,) = learned({"postcode": [f"P{code}" for code in codes], "city": city})
    assert finding.message.endswith("such as “Bristol” where “P0” calls for “Leeds”.")


def test_the_majority_of_a_row_decides_which_cell_is_wrong(rng):
    shop = rng.integers(0, 40, ROWS)
    columns = {name: [f"{name} {n}" for n in shop] for name in ("shop", "street", "manager")}
    columns["shop"] = changed(columns["shop"], [f"shop {(n + 1) % 40}" for n in shop[SOME]])
    cells = flagged(pl.DataFrame(columns))
    assert cells.select("row", "column").rows() == [(row + 1, "shop") for row in SOME]


def test_a_very_dirty_table(rng):
    shop = rng.integers(0, 50, ROWS)
    words = ["".join(rng.choice(list("abcdefghijklmnop"), 9)) for _ in range(200)]
    columns, wrong = {}, set()
    for place, name in enumerate(("shop", "street", "town", "manager")):
        clean = [words[50 * place + n] for n in shop]
        columns[name] = list(clean)
        for row in np.flatnonzero(rng.random(ROWS) < 0.15):
            cell = (mistyped(clean[row], rng), clean[row - 1], None)[rng.integers(3)]
            columns[name][row] = cell
            wrong |= {(row + 1, name)} if cell != clean[row] else set()
    found = set(flagged(pl.DataFrame(columns)).select("row", "column").rows())
    assert 2 * len(found & wrong) / (len(found) + len(wrong)) > 0.95


def test_one_cause_is_one_finding(rng):
    quantity, price = rng.integers(1, 20, ROWS), rng.gamma(3, 5, ROWS).round(2) + 1
    table = {"quantity": changed(quantity, -quantity[SOME]), "price": price}
    table["total"] = (quantity * price).round(2)
    assert [f.check for f in learned(table)] == ["quality/out-of-bounds"]
    assert not learned(table, rules=(Rule(sql="quantity > 0"),))


def test_an_abbreviation_counts_where_another_column_calls_for_the_full_label(rng):
    item = rng.integers(0, 60, ROWS)
    fat = np.where(item % 2, "Low Fat", "Regular").astype(object)
    fat[(item % 2 == 1) & (rng.random(ROWS) < 0.1)] = "LF"
    (finding,) = learned({"item": [f"I{n}" for n in item], "fat": fat.tolist()})
    assert finding.check == "quality/misspellings" and "“LF” for “Low Fat”" in finding.message


def test_exceptions_that_are_one_group_are_low_and_say_so(rng):
    amount = rng.gamma(3, 20, ROWS).round(2)
    table = {"amount": changed(amount, -amount[SOME]), "sort": changed(["sale"] * ROWS, "refund")}
    (finding,) = learned(table)
    assert finding.severity == "low" and "where sort is “refund”" in finding.details[0]


def test_a_gap_without_exceptions_explains_the_missing_values(rng):
    team = rng.choice(["sewing", "finishing"], ROWS)
    table = {"team": team, "wip": np.where(team == "sewing", rng.normal(size=ROWS), np.nan)}
    (finding,) = findings_of("quality/missing", table)
    assert finding.message.endswith("exactly where team is “finishing”.")


def innocent(rng):
    normal, code = rng.normal(size=ROWS), rng.integers(0, 40, ROWS)
    low, row = rng.gamma(3, 20, ROWS), np.arange(ROWS)
    fee = changed(np.zeros(ROWS), rng.integers(5, 30, len(SOME)))
    mixed = np.where((code < 4) & (rng.random(ROWS) < 0.2), 5, code % 5)
    common = rng.choice(["typical angina", "no pain"], ROWS).tolist()
    lands = [chr(65 + n) * 3 for n in range(20)]
    minutes = rng.integers(300, 1400, ROWS)
    landing = (minutes + rng.integers(45, 70, ROWS)) % 1440
    return {
        "a tail that crosses zero": {"heat": (normal + 2.2) * 5},
        "a heavy tail that crosses 100": {"amount": 20 * rng.pareto(2.5, ROWS) + 20},
        "a placeholder": {"age": changed(rng.integers(18, 90, ROWS), -999)},
        "dates that run on past today": {
            "due": np.datetime64(date.today()) + 15 - rng.integers(0, 700, ROWS)
        },
        "a number that is merely larger": {"a": normal, "b": rng.normal(3.2, 1, ROWS)},
        "a gap that crosses zero": {"a": 9 * normal, "b": 9 * normal + rng.normal(2.2, 1, ROWS)},
        "landing after midnight": {
            name: times // 60 * 100 + times % 60 for name, times in (("a", minutes), ("b", landing))
        },
        "a date on the day of a moment": {
            "ordered": DAYS.astype("M8[ms]") + 9 * 3_600_000,
            "shipped": DAYS + changed(rng.integers(1, 9, ROWS), 0),
        },
        "a total of rounded parts": {
            "a": low.round(), "b": low[::-1].round(), "total": (low + low[::-1]).round()
        },
        "a rare term": {"a": low, "b": low[::-1], "fee": fee, "total": low + low[::-1] + fee},
        "keys with two answers": {"key": [f"k{n}" for n in code], "v": [f"v{n}" for n in mixed]},
        "a rare flag": {"key": [f"k{n}" for n in code], "v": changed(["off"] * ROWS, "on")},
        "a label with a prefix": {"pain": changed(common, "atypical angina")},
        "another word": {"grade": changed(["grade A"] * ROWS, "grade B", SOME[:2])},
        "another number": {"size": changed(["size 100"] * ROWS, "size 101", SOME[:2])},
        "codes": {"month": changed(rng.choice(["jun", "jul", "may"], ROWS).tolist(), "mar")},
        "a counter": {"ticket": [f"T{n}" for n in range(9_910, 9_910 + ROWS)]},
        "names of two words": {"town": changed([f"T{'o' * n}wn" for n in code], "New Town")},
        "random numbers that collide": {"id": rng.integers(10**7, 10**7 + 4 * 10**5, ROWS)},
        "a small number with a long tail": {"km": changed(low / 8, np.geomspace(30, 3e4, 20))},
        "a few large values of the smaller number": {
            "a": changed(normal, np.geomspace(8, 40, 20)), "b": rng.normal(9, 1, ROWS),
        },
        "keys that are mixed to different degrees": {
            "key": [f"k{n}" for n in code],
            "v": [f"v{n % 9}" for n in np.where(rng.random(ROWS) < (code > 15) / 5, row, code)],
        },
        "one small key with a rare value": {
            "key": [f"k{n}" for n in changed(code, 99, [0, 1, 2, 3, 4])],
            "v": changed(["off"] * ROWS, "on", [0, 1, 2, 3, 4, 5]),
        },
        "one key with a second value": {
            "key": ["web" if n else "shop" for n in row % 20],
            "v": changed(["card" if n else "cash" for n in row % 20], "voucher"),
        },
        "an amount that mostly goes with a label": {
            "minutes": 37 * code, "v": [f"v{n % 9}" for n in np.where(row % 7, code, row)],
        },
        "the codes of many countries": {
            "land": changed([lands[n] for n in code % 20], [f"Z{land[1:]}" for land in lands]),
        },
        "a rank with ties": {"no": changed(np.arange(ROWS), SOME - 1)},
    }  # fmt: skip


@pytest.mark.parametrize("case", innocent(np.random.default_rng(0)))
def test_look_alikes_are_left_alone(case, rng):
    assert not told(innocent(rng)[case])


def test_one_negative_amount_where_most_rows_have_none(rng):
    limit = np.where(rng.random(ROWS) < 0.8, 0, rng.integers(3, 10, ROWS) * 1_000)
    assert told({"limit": changed(limit, -1_200, [5])})[0][1].startswith("limit is negative on 1 ")


def test_a_wide_table_of_noise_is_quiet(rng):
    assert not told({f"x{n}": rng.normal(2.5, 1, 150) for n in range(300)})


def test_rows_loaded_twice_are_duplicates_and_no_more(rng):
    table = base(rng).with_columns(id=pl.format("K-{}", pl.int_range(10_000, 10_000 + ROWS)))
    found = findings_of("quality/", pl.concat([table, table.head(30)]))
    assert [f.check for f in found if "30 rows" in f.message] == ["quality/duplicate-rows"]
    assert "quality/repeated-key" not in [f.check for f in found]


@pytest.mark.parametrize(
    "names",
    [
        ("end", "from", "select"),
        ("case", "interval", "date"),
        ("*", 'a"b', "A'; --"),
        ("a", "A", "a b"),
    ],
)
def test_any_names_and_sizes_can_be_put_in_sql(names, rng):
    a, b = (rng.integers(10**9, 9 * 10**9, ROWS) // 100 * 100 for _ in range(2))
    table = dict(zip(names, (a, b, changed(1.0 * a * b, 5e19)), strict=True))
    scan = scan_of(table)
    with np.errstate(all="ignore"):
        offered = dict(rules_that_hold(scan))
    assert sorted(offered.values()) == [0, 0, 0, 20]
    for sql in offered:  # As the user would state it.
        Condition.of(sql, scan.table.source.fields).verify(scan.table.source.format.columns)
