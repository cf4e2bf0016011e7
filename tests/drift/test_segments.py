"""Faults in one segment, and what only looks like them."""

import json
from datetime import date

import msgspec
import numpy as np
import polars as pl
import pytest

import featureaudit
from benchmarks.drift_tables import segmented
from featureaudit.analyses.segments import segmentations_of
from featureaudit.analyses.timeline import segment_changes
from featureaudit.analyses.timeline.attribution import Contrast
from featureaudit.config.settings import Acceptance, CheckOptions
from featureaudit.errors import InputError
from featureaudit.result.findings import Segment
from tests.drift import lookalikes
from tests.drift.lookalikes import slow, wave
from tests.drift.tables import Days, alarms, days_off, drift, only
from tests.helpers import audit_of, findings_of, scan_of

DATE = "2023-11-06"
TOWNS = np.array(["Perth", "Ayr", "Bath", "Cork", "Derby", "Ely", "Fife", "Hull"])
PERTH = Segment(column="town", value="Perth")


class Towns(Days):
    """A row for each town and day, or towns at random."""

    def __init__(self, towns=8, days=540, seed=0, panel=True):
        super().__init__(rows=towns * days, days=days, seed=seed)
        self.code = np.arange(self.rows) % towns if panel else self.labels(*range(towns))
        self.town, self.perth = TOWNS[self.code], self.code == 0
        self.late = self.since(DATE)
        self.hit = self.perth & self.late
        self.x = 50 + 3 * self.code + self.noise(spread=5)

    def table(self, kept=True, **columns):
        columns = {"date": self.dates, "town": self.town, "x": self.x, **columns}
        return pl.DataFrame(columns, nan_to_null=True).filter(np.broadcast_to(kept, self.rows))

    def found(self, kept=True, settings=None, **columns):
        return drift(self.table(kept, **columns), time="date", **settings or {})


@pytest.fixture
def t():
    return Towns()


def local(findings):
    return [f.message for f in findings if f.segment and f.severity != "low"]


NAMED = {"segment": "town"}
FAULTS = {
    "frozen": lambda t: {"x": np.where(t.hit, 50, t.x)},
    "outage": lambda t: {"x": np.where(t.hit, np.nan, t.x)},
    "unit-change": lambda t: {"x": np.where(t.hit, t.x / 100, t.x)},
    "shift": lambda t: {"x": t.x + 10 * t.hit},
    "row-count": lambda t: {"kept": ~t.hit | (t.day % 4 == 0)},
}


@pytest.mark.parametrize("panel", [True, False], ids=["panel", "events"])
@pytest.mark.parametrize("check", FAULTS)
def test_a_fault_in_one_segment_is_dated_and_named(check, panel):
    t = Towns(panel=panel)
    findings = t.found(**FAULTS[check](t))
    found = only([f for f in findings if f.columns != ("town",)], check)
    assert found.segment == PERTH and found.severity != "low"
    assert days_off(found, DATE) <= 12 and len({f.group for f in findings}) == 1


def test_the_message_counts_every_row_although_the_search_saw_a_sample():
    t = Towns(days=9_000)
    t.hit = t.perth & t.since("2040-01-01")
    found = audit_of(t.table(**FAULTS["frozen"](t)), time="date", depth="quick").findings[0]
    rows = np.count_nonzero(t.perth & t.since(found.at))
    assert found.sampled and days_off(found, "2040-01-01") <= 5
    assert (
        found.message == f"x is stuck at 50 in town Perth from {found.at} onwards ({rows:,} rows)."
    )


@pytest.mark.parametrize("last", ["2024-01-15", "9999-01-01"], ids=["gap", "stop"])
def test_a_group_without_rows_is_found(t, last):
    settings = {"group": "town", "show": ("town",)}
    found = only(t.found(~(t.perth & t.since(DATE, last)), settings), "row-count")
    assert (found.segment, found.at, found.until) == (PERTH, DATE, last if last < "9" else None)


def test_a_step_is_seen_through_the_moves_that_all_segments_share(t):
    found = t.found(x=t.x + 15 * slow(t, 0.9) + 8 * t.hit)
    assert [(f.segment, days_off(f, DATE) <= 5) for f in found if f.at] == [(PERTH, True)]


def test_wrong_values_stop_a_model_and_missing_ones_do_not(t):
    settings, y = {"target": "y"}, t.x + t.noise()
    stuck, empty = (t.found(settings=settings, y=y, **FAULTS[c](t)) for c in ("frozen", "outage"))
    assert (stuck[0].severity, empty[0].severity) == ("high", "medium")


EVERYWHERE = {
    "step": lambda t: {"x": t.x + 12 * t.late},
    "uneven step": lambda t: {"x": t.x + np.where(t.perth, 45, 15) * t.late},
    "step in all the others": lambda t: {"x": t.x + 10 * slow(t, 0.5) + 25 * (t.late & ~t.perth)},
    "step in some": lambda t: {"x": t.x + np.where(t.perth, 22, 14) * t.late * (t.code % 4 < 3)},
    "unit": lambda t: {"x": np.where(t.late, t.x * 100, t.x)},
    "outage": lambda t: {"x": np.where(t.late, np.nan, t.x)},
    "yearly outage": lambda t: {"x": np.where((t.day % 365 < 60 + t.code), np.nan, t.x)},
    "gap": lambda t: {"kept": ~t.since(DATE, "2024-01-15")},
    "fewer rows": lambda t: {"kept": ~t.late | (t.random.random(t.rows) < 0.3)},
    "uneven fall": lambda t: {
        "kept": ~t.late | (t.random.random(t.rows) < np.where(t.perth, 0.6, 0.1))
    },
    "fewer rows in all the others": lambda t: {"kept": ~t.late | t.perth | (t.day % 5 == 0)},
}


@pytest.mark.parametrize("change", EVERYWHERE)
def test_a_change_in_the_other_segments_too_is_not_pinned_on_one(t, change):
    found = t.found(**EVERYWHERE[change](t))
    assert not [f.message for f in found if f.segment == PERTH and f.columns != ("town",)]


def each(t, make):
    """A series of its own for each town."""
    return np.choose(t.code, [make() for _ in range(t.code.max() + 1)])


def on_own_dates(t):
    return t.day > 60 + 55 * t.code


LOOKALIKES = {
    "seasons of their own": lambda t: {"x": each(t, lambda: 3 * wave(t)) + t.noise()},
    "moves of their own": lambda t: {"x": each(t, lambda: slow(t)) + t.noise(spread=0.5)},
    "bursts of holes": lambda t: {"x": np.where(each(t, lambda: slow(t, 0.9)) > 0.7, np.nan, t.x)},
    "a list price": lambda t: {"x": 9.5 + t.code + 2 * t.hit},
    "a slight step": lambda t: {"x": t.x + 3 * t.hit},
    "a little wider": lambda t: {"x": t.noise() * np.where(t.hit, 2, 1)},
    "a mild spell": lambda t: {"x": t.noise() + 1.2 * (t.perth & t.since(DATE, "2024-03-01"))},
    "a busy fortnight": lambda t: {
        "kept": (t.random.random(t.rows) < 0.04 + 0.96 * (abs(t.day - 300) < 9)) | ~t.perth
    },
    "closed at weekends": lambda t: {"kept": ~t.perth | (t.day % 7 < 5)},
    "closed in winter": lambda t: {"kept": ~t.perth | (abs(t.day % 365 - 70) > 40)},
    "customers who leave": lambda t: {"kept": ~on_own_dates(t) | (t.code > 5)},
    "a short closure each": lambda t: {
        "x": np.where(abs(t.day - 60 * t.code - 40) < 9, np.nan, t.x)
    },
    "fading out": lambda t: {"kept": ~t.perth | (t.random.random(t.rows) < 1 - t.day / 400)},
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_a_lookalike_raises_no_alarm(t, name):
    assert not local(t.found(settings={"group": "town"}, **LOOKALIKES[name](t)))


def innocent(name, towns, seed):
    """A change in every town, or one of the whole table's look-alikes drawn for each town."""
    t = Towns(towns, seed=seed, panel=seed % 2)
    if name in EVERYWHERE:
        return t.table(**EVERYWHERE[name](t))
    drawn = [lookalikes.LOOKALIKES[name](t) for _ in range(towns)]
    return t.table(**{key: np.choose(t.code, [own[key] for own in drawn]) for key in drawn[0]})


# For each guard, a table on which a segment is wrongly blamed without it.
GUARDS = {
    "the change in the whole table is not there without it": ("uneven step", 8, 0),
    "a step stands out among the segments": ("heavy-tailed moves", 8, 4),
    "the segment itself moves": ("step in all the others", 3, 0),
    "a step lasts": ("heavy-tailed moves", 3, 2),
    "the screen allows for the moves of all segments": ("busy spells", 8, 0),
}


@pytest.mark.parametrize("guard", GUARDS)
def test_a_guard_raises_no_alarm_nor_doubt(guard):
    found = drift(innocent(*GUARDS[guard]), time="date", segment="town")
    assert not [finding.message for finding in found if " in town " in finding.message]


@pytest.mark.parametrize("table", [(5, "events", 2), (5, "events", 11)], ids=str)
def test_a_steady_table_raises_no_alarm_nor_doubt(table):
    found = drift(segmented(*table).frame(), time="date", target="outcome")
    assert not [finding.message for finding in found if finding.segment]


def test_a_dry_season_in_one_town_is_no_stuck_gauge(t):
    rain = np.maximum(t.noise() + 3 * t.perth - 9 * t.hit, 0)
    assert "drift/frozen" not in {finding.check for finding in t.found(x=rain)}


def test_a_spike_of_a_few_days_is_not_mentioned(t):
    assert not t.found(x=t.x + 30 * (t.perth & t.since(DATE, "2023-11-13")))


def test_sensors_that_die_one_after_another_are_all_reported(t):
    found = t.found(x=np.where(on_own_dates(t) & (t.code < 6), np.nan, t.x))
    assert len([message for message in local(found) if "is empty in" in message]) == 6


def test_the_levels_of_an_unnamed_column_are_trusted_less():
    t = Towns(panel=False)
    columns = {f"x{k}": t.noise() + 2 * (t.code == k) * (t.day > 120 * k) for k in (1, 2, 3)}
    assert (len(local(t.found(**columns))), len(local(t.found(True, NAMED, **columns)))) == (0, 3)
    stuck = np.where(t.late & (t.code == 5), 0.5, t.noise())
    assert len(local(t.found(**columns, w=stuck))) == 1


def test_a_renamed_segment_has_not_lost_its_rows(t):
    found = only(t.found(town=np.where(t.hit, "Perth WA", t.town)), "categories")
    assert "renamed" in found.message


def test_segments_whose_labels_go_missing_have_not_lost_their_rows(t):
    assert only(t.found(True, NAMED, town=np.where(t.late, None, t.town).tolist()), "outage")


def test_a_fault_in_a_town_is_not_told_again_of_its_region():
    t = Towns(panel=False)
    found = t.found(region=np.where(t.code < 2, "West", "East"), x=t.x + 25 * t.hit)
    assert only(found, "shift").segment == PERTH


def test_a_change_of_mix_is_told_from_a_change_within():
    t = Towns(towns=3, days=2_000, panel=False)
    x, kept = t.noise() + 4 * t.perth, ~t.perth | t.since("2025-06-01") | (t.day % 6 == 0)
    (mix,) = [f for f in t.found(kept, NAMED, x=x) if f.columns == ("x",)]
    assert "comes from the mix of town" in mix.message and "Perth goes from" in mix.message
    assert mix.severity == "low" and mix.segment is None
    # A column that nobody named may itself be an effect of the change.
    assert [f.severity for f in t.found(kept, x=x) if "mix of" in f.message] == ["medium"]
    within = only(t.found(True, NAMED, x=x + 3 * t.since("2025-06-01")), "shift")
    assert "mix" not in within.message and within.segment is None


def test_a_changed_relation_is_given_its_segment():
    t = Towns(towns=3, days=1_500)
    x = t.noise()
    y = np.where(t.perth & t.since("2025-01-01"), -x, x) + t.noise(spread=0.3)
    found = only(t.found(settings={"target": "y"}, x=x, y=y), "relation")
    assert found.segment == PERTH and "town Perth alone" in found.message


def test_the_mean_jump_within_segments_by_hand():
    # Jumps of 1 and 4, with weights 10 × 10 / 20 and 30 × 10 / 40.
    rows = np.array([[10, 30], [10, 10]])
    contrast = Contrast(rows, rows * np.array([[0, 2], [1, 6]]), variance=2.0)
    assert contrast.within() == pytest.approx(((5 + 30) / 12.5, np.sqrt(2 / 12.5)))
    assert contrast.departure(1) == pytest.approx(3 / np.sqrt(2 / 7.5 + 2 / 5))


def test_two_segments_have_two_ids_that_outlast_a_change_in_their_order(t):
    x = np.where(t.late & (t.code < 2), 50, t.x)
    ids = {f.segment.value: f.id for f in t.found(x=x)}
    fewer = t.found(~((t.code == 1) & (t.day % 50 == 0)), x=x)
    assert len(set(ids.values())) == 2 and {f.segment.value: f.id for f in fewer} == ids


def test_an_acceptance_of_the_whole_table_s_finding_holds(t, monkeypatch):
    columns = FAULTS["outage"](t)
    with monkeypatch.context() as unsegmented:
        unsegmented.setattr("featureaudit.analyses.segments._suitable", lambda *_: [])
        old = only(t.found(**columns), "outage")
    entry = Acceptance(id=old.id, reason="Known.", severity=old.severity, size=old.size)
    new = only(t.found(settings={"accepted": (entry,)}, **columns), "outage")
    assert (old.severity, new.severity) == ("low", "medium") and new.accepted


def test_skipping_the_segment_s_check_leaves_the_whole_table_s_account():
    t = Towns(towns=3)
    x, off = np.where(t.hit, 90, t.x), {"checks": {"drift/frozen": CheckOptions(enabled=False)}}
    only(t.found(x=x), "frozen")
    assert only(t.found(settings=off, x=x), "shift").segment == PERTH


@pytest.mark.parametrize("settings", [{"group": "town"}, {"redact": True}], ids=str)
def test_a_withheld_label_is_nowhere(t, settings):
    table = t.table(x=np.where(t.late & (t.code < 2), 50, t.x), y=t.x + t.noise())
    audit = audit_of(table, time="date", target="y", depth="quick", **settings)
    stuck = [f for f in audit.findings if f.check == "drift/frozen"]
    assert len({f.id for f in stuck}) == len({f.segment for f in stuck}) == 2
    assert "Perth" not in json.dumps(msgspec.to_builtins(audit))


def test_withheld_numbers_are_told_apart():
    t = Days(rows=12 * 300, days=300)
    shop = np.arange(t.rows) % 12 + 7_001
    x = np.where(t.since("2023-06-01") & (shop < 7_003), 0.5, t.noise())
    found = drift(t.frame(shop=shop, x=x), time="date", group="shop", redact=True)
    assert len({f.segment.value for f in found}) == 2 and "700" not in str([f.key for f in found])


def test_the_columns_that_are_chosen(t):
    def chosen(table, **settings):
        return [each.column.name for each in segmentations_of(scan_of(table, **settings))]

    others = {"hue": t.labels("red", "green", "blue"), "stars": t.labels(1, 2, 3, 4)}
    table = t.table(**others).with_columns(weekday=pl.col("date").dt.strftime("%a"))
    assert chosen(table) == chosen(table.with_columns(town=t.code)) == ["town"]
    assert chosen(table, group="town") == ["town", "hue"]
    assert chosen(table, segment="stars", group="town") == ["stars"]
    assert chosen(table.drop("date")) == []


@pytest.mark.parametrize("name", ["date", "x", "nowhere"])
def test_the_segment_must_be_another_column(t, name):
    with pytest.raises(InputError, match=name):
        featureaudit.audit(t.table(), time="date", target="x", segment=name)


def test_a_segment_with_too_many_levels_says_so(t):
    audit = audit_of(t.table(y=t.noise()), time="date", target="y", segment="x", depth="quick")
    (run,) = [run for run in audit.checks if run.check == "drift/segment-score"]
    assert "No two levels of x" in run.value


def test_the_close_looks_are_bounded_among_a_thousand_segments(monkeypatch):
    t, looks = Days(rows=50_000, days=50), []
    shop, plain = np.arange(t.rows) % 1_000, segment_changes.examine
    monkeypatch.setattr(segment_changes, "examine", lambda *a: looks.append(1) or plain(*a))
    x = t.noise() + 5 * (shop < 300) * (t.day > 10 + shop % 30)
    z = np.where((shop == 700) & (t.day >= 25), 0.5, t.noise())
    found = drift(t.frame(shop=shop, x=x, z=z), time="date", segment="shop")
    assert len(looks) == segment_changes.MOST_EXAMINED
    assert [(f.segment.value, f.at) for f in found if f.columns == ("z",)] == [
        ("700", str(date(2023, 1, 26)))
    ]


def scored(t, strength):
    x = t.noise()
    return t.table(x=x, y=strength * x + t.noise() > 0).drop("date")


def test_a_segment_in_which_the_model_fails_is_flagged_and_shown():
    t = Towns(towns=5)
    table = scored(t, 2 * ~t.perth)
    audit = audit_of(table, target="y", segment="town")
    found = only([f for f in audit.findings if f.family == "drift"], "segment-score")
    assert (found.segment, found.severity) == (PERTH, "medium")
    (exhibit,) = [exhibit for exhibit in audit.exhibits if exhibit.key == "segments"]
    (row,) = [row for row in exhibit.tables[0].rows if row[0] == "Perth"]
    rate = table.filter(town="Perth")["y"].mean()
    assert row[1] == "20%" and float(row[2][:-1]) == pytest.approx(100 * rate, abs=0.05)
    assert exhibit.charts[0].categories[0] == "Perth"


@pytest.mark.parametrize(
    ("days", "strengths"),
    [(540, [1, 2, 2, 2, 2]), (32, [1, 1, 1]), (4_000, [0, 0.18, 0.18])],
    ids=["a little worse", "few rows", "little to lose"],
)
def test_a_lookalike_of_a_worse_score(days, strengths):
    t = Towns(towns=len(strengths), days=days)
    table = scored(t, np.array(strengths)[t.code])
    assert not alarms(findings_of("drift/segment-score", table, target="y", segment="town"))
