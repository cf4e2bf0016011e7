"""The newest rows of simulated sources, night after night."""

import copy
import pickle
from datetime import timedelta
from functools import cache

import msgspec
import numpy as np
import polars as pl
import pytest

from benchmarks.night_tables import FIRST_DAY, INCIDENTS, OF_THE_PAST, Source
from benchmarks.nights import Nightly, names_it, night_after
from featureaudit.config.settings import Acceptance, CheckOptions, Settings
from featureaudit.result.gate import Gate
from featureaudit.scanning.rereading import Rereader
from featureaudit.stats.forecast import forecast

TUESDAY = 71
LIMITS = ("smallest", "surprise")
CHECKS = ("drift/newest", "drift/lost", "drift/reference")


class Nights:
    def __init__(self, kind, first, checks=CHECKS, edit=lambda table, night: table, **settings):
        time = None if kind == "undated" else "placed"
        self.source, self.night, self.edit = Source(kind, seed=1, rows=250), first - 1, edit
        self.nightly = Nightly(Settings(time=time, depth="quick", **settings), checks)
        self.clock = night_after

    def __call__(self, fault=None, days=1):
        """The next night's news."""
        self.night += days
        if fault:
            self.source.faults[self.night] = fault
        table = self.edit(self.source.table(self.night), self.night)
        self.audit = self.nightly(table, self.clock(self.night))
        return Gate().news(self.audit)


def quiet(nights, count):
    assert [[f.message for f in nights()] for _ in range(count)] == [[]] * count
    return nights


@cache
def _seasoned(kind):
    count = 2 if kind == "growing" else 15
    nights = Nights(kind, TUESDAY - count)
    for _ in range(7 * (kind == "undated")):  # Nothing tells it of weekends in its first week.
        nights()
        count -= 1
    return quiet(nights, count)


def on_monday(kind):
    """The source after some quiet nights, which for a batch include two weekends."""
    nights = copy.copy(_seasoned(kind))
    nights.source, nights.nightly = copy.deepcopy(nights.source), copy.copy(nights.nightly)
    return nights


CASES = [
    (k, i)
    for k in ("growing", "batch")
    for i in INCIDENTS
    if k == "growing" or i not in OF_THE_PAST
]


@pytest.mark.parametrize(
    ("kind", "incident"), [*CASES, ("undated", "half a load"), ("undated", "no load")]
)
def test_an_incident_is_news_on_its_first_night_and_its_repair_is_none(kind, incident):
    nights = on_monday(kind)
    news = nights(incident)
    assert any(names_it(finding, incident) for finding in news)
    assert len({finding.group for finding in news}) == 1
    nights.source.faults.clear()
    quiet(nights, 1)
    assert not [f for f in nights.audit.findings if f.severity != "low"]
    assert nights.audit.changes.resolved


@pytest.mark.parametrize(
    ("check", "threshold", "value", "incident"),
    [
        ("newest-volume", "fall", 0.9, "half a load"),
        ("newest-volume", "rise", 9, "a load that ran twice"),
        ("newest-volume", "surprise", 99, "half a load"),
        *(("newest-duplicates", name, 99, "a load that ran twice") for name in LIMITS),
        *(("newest-missing", name, 99, "a column is half null") for name in LIMITS),
        *(("newest-values", name, 99, "level, 1.5 sd") for name in LIMITS),
    ],
)
def test_a_threshold_can_silence_its_check(check, threshold, value, incident):
    for thresholds in ({}, {threshold: value}):
        nights = on_monday("batch")
        checks = {f"drift/{check}": CheckOptions(thresholds=thresholds)}
        nights.nightly.settings = msgspec.structs.replace(nights.nightly.settings, checks=checks)
        assert (f"drift/{check}" in [f.check for f in nights(incident)]) == (not thresholds)


def test_a_finding_gives_the_day_and_the_figures():
    nights = on_monday("growing")
    (half,) = nights("half a load")
    rows = len(nights.source.day(TUESDAY))
    assert half.message.startswith(
        f"The table has too few rows on 2025-03-18: {rows}, where about 2"
    )
    assert (half.at, half.severity) == ("2025-03-18", "high")
    assert "has “North” replaced by “N” on 2025-03-19" in nights("a category is renamed")[0].message
    assert "amount changes unit (×100) on 2025-03-20" in nights("unit ×100")[0].message


@pytest.mark.parametrize("kind", ["growing", "batch"])
def test_a_lasting_fault_is_news_once_and_never_becomes_normal(kind):
    nights = on_monday(kind)
    (first,) = nights("a column is half null")
    for _ in range(8):
        assert nights("a column is half null") == []
        assert (first.id, first.severity) in [(f.id, f.severity) for f in nights.audit.findings]


def test_what_the_whole_table_shows_of_a_bad_load_later_is_no_more_news():
    nights = Nights("growing", TUESDAY - 1, ("drift", "quality"))
    nights()
    assert nights("unit ×100")
    assert [nights("unit ×100") for _ in range(4)] == [[]] * 4
    (dated,) = [f for f in nights.audit.findings if f.check == "drift/unit-change"]
    assert dated.group == "load of 2025-03-18"


def test_bad_rows_that_stay_are_low_and_are_never_called_resolved():
    nights = on_monday("growing")
    (half,) = nights("half a load")
    quiet(nights, 1)
    (later,) = nights.audit.findings
    assert (later.id, later.severity, later.until) == (half.id, "low", "2025-03-18")
    for _ in range(2):
        assert (nights(days=16), nights.audit.changes.resolved) == ([], ())
    assert not nights.audit.findings


def test_an_accepted_change_becomes_normal_and_excuses_no_later_one():
    nights = on_monday("batch")
    (renamed,) = nights("a category is renamed")
    accepted = (Acceptance(id=renamed.id, reason="Planned."),)
    nights.nightly.settings = msgspec.structs.replace(nights.nightly.settings, accepted=accepted)
    assert [nights("a category is renamed") for _ in range(5)] == [[]] * 5
    assert not nights.audit.findings
    nights.edit = lambda table, _: table.with_columns(pl.col("region").replace("South", "S"))
    assert nights("a category is renamed")


@pytest.mark.parametrize("kind", ["live", "rolling"])
def test_a_day_still_being_loaded_and_a_window_that_rolls_on_are_no_faults(kind):
    nights = quiet(Nights(kind, 97), 4)
    assert names_it(nights("half a load")[0], "half a load")


def test_a_second_run_in_one_day_is_not_a_missing_load():
    nights = on_monday("growing")
    nights.clock = lambda night: night_after(night, minutes=600)
    assert nights(days=0) == []
    assert nights.audit.changes.stale


def test_old_loads_can_be_replayed_in_one_sitting():
    nights = Nights("growing", TUESDAY - 4)
    nights.clock = lambda night: night_after(500, minutes=night)
    quiet(nights, 4)
    assert "has no new rows on 2025-03-18" in nights("no load")[0].message


def test_an_old_extract_that_never_advanced_has_not_stopped():
    nights = Nights("growing", TUESDAY)
    for day in (300, 301, 302):
        nights.clock = lambda _, day=day: night_after(day)
        assert nights(days=int(day == 300)) == []


def test_a_source_without_weekends_is_not_missing_them():
    nights = Nights(
        "growing", TUESDAY + 2, edit=lambda t, _: t.filter(t["placed"].dt.weekday() < 6)
    )
    quiet(nights, 4)
    assert nights("no load")


def test_a_column_that_is_filled_in_two_days_later_is_not_missing():
    def unshipped(table, night):
        done = pl.col("placed").dt.date() <= FIRST_DAY + timedelta(night - 2)
        return table.with_columns(pl.when(done).then("score"))

    quiet(Nights("growing", TUESDAY, edit=unshipped), 3)


def test_a_column_that_describes_the_day_may_change_with_it():
    def marked(table, night):
        day = pl.col("placed").dt.ordinal_day()
        return table.with_columns(sale=day.is_in([10, 11, 15, TUESDAY + 6]).cast(int))

    quiet(Nights("growing", TUESDAY - 1, edit=marked), 2)


def test_a_redacted_run_hands_on_no_values():
    nights = on_monday("batch")
    assert b"North" in msgspec.json.encode(nights.audit.ledger)
    nights.nightly.settings = msgspec.structs.replace(nights.nightly.settings, redact=True)
    assert nights("a column is half null")
    stored = msgspec.json.encode(nights.audit.ledger)
    assert b"North" not in stored and b"tenths" not in stored


def test_a_finding_that_small_batches_bring_and_take_away_is_news_once():
    def small_on_odd_nights(table, night):
        return table.head(30) if night % 2 else table

    nights = Nights("batch", 0, ("quality/too-few",), small_on_odd_nights, target="returned")
    nights.night = 1
    assert [bool(nights()) for _ in range(4)] == [False, True, False, False]


def test_a_forecast_follows_the_trend_and_the_week():
    periods = np.arange(42)
    values = (0.01 * periods - (periods % 7 == 0))[:, None]
    values[20] += 3  # An old incident.
    usual = forecast(periods, values, np.full(42, 1e-6), 42, 7)
    assert usual.expected == pytest.approx([0.42 - 1])
    assert usual.surprise(np.array([-0.55]), 0) < 3 < usual.surprise(np.array([0.42]), 0)
    assert forecast(periods[:6], values[:6], np.ones(6), 6, 7) is None


def test_what_the_remnant_of_a_table_shows_is_no_more_news():
    nights = on_monday("growing")
    nights.edit = lambda table, night: table.tail(300)
    assert nights()
    assert nights("a column is wholly null") == []
    nights.edit = lambda table, night: table
    assert {finding.columns for finding in nights()} == {("age",)}


def test_withheld_labels_are_followed_by_their_digests():
    def staffed(table, night):
        names = {"North": "ann@example.org", "N": "cy@example.org"}
        return table.with_columns(pl.col("region").replace_strict(names, default="bo@example.org"))

    nights = quiet(Nights("batch", 63, edit=staffed), 8)
    (renamed,) = nights("a category is renamed")
    assert "gains 1 withheld category" in renamed.message
    assert b"@example" not in msgspec.json.encode(nights.audit)


def test_a_column_whose_categories_are_always_turning_over_is_normal():
    def campaigns(table, night):
        return table.with_columns(offer=pl.format("C{}", pl.col("placed").dt.ordinal_day() // 5))

    def mixed(table, night):
        offer = pl.when(pl.col("region") == "North").then("offer").otherwise(pl.lit("none"))
        return campaigns(table, night).with_columns(offer=offer)

    quiet(Nights("growing", 73, edit=mixed), 3)


def test_a_few_rows_dated_far_ahead_are_not_the_newest_day():
    nights = on_monday("growing")
    ahead = pl.col("placed") + pl.duration(days=200)
    nights.edit = lambda table, _: pl.concat([table, table.tail(40).with_columns(ahead)])
    assert not [finding for finding in nights() if finding.check == "drift/newest-volume"]


def test_a_quiet_weekend_without_dates_is_learnt_in_the_first_week():
    def small_sundays(table, night):
        return table.head(60) if night % 7 == 6 else table

    nights = Nights("undated", 63, ("drift/lost",), small_sundays)
    assert [bool(nights()) for _ in range(14)][7:] == [False] * 7


def test_a_few_odd_hours_in_a_normal_batch_are_no_news():
    nights = on_monday("batch")
    nights.nightly.checks = Nightly(Settings(), ("drift/outage",)).checks
    gap = pl.col("placed").dt.hour().is_between(8, 9)
    nights.edit = lambda table, _: table.with_columns(pl.when(~gap).then("age"))
    assert nights() == []
    assert [finding.severity for finding in nights.audit.findings] == ["medium"]


def test_a_further_loss_is_news_while_the_first_is_open():
    def without(*days):
        return lambda table, _: table.filter(~pl.col("placed").dt.ordinal_day().is_in(days))

    nights = on_monday("growing")
    nights.edit = without(20)
    assert nights()
    quiet(nights, 1)
    nights.edit = without(20, TUESDAY + 6)
    assert "to 2025-03-18" in nights()[0].message


def test_an_earlier_day_that_is_loaded_again_is_judged_again():
    nights = on_monday("growing")
    nights.source.faults[TUESDAY - 4] = "a load that ran twice"
    assert ("drift/newest-duplicates", "2025-03-14") in [(f.check, f.at) for f in nights()]


def test_a_week_in_each_batch_is_judged_day_by_day():
    def last_week(table, night):
        return table.filter(pl.col("placed").dt.date() > FIRST_DAY + timedelta(night - 7))

    nights = Nights("growing", TUESDAY - 27, edit=last_week)
    assert [nights(days=7) for _ in range(3)] == [[]] * 3
    nights.source.faults[nights.night + 2] = "a column is half null"
    assert [(f.columns, f.at) for f in nights(days=7)] == [(("income",), "2025-03-13")]


def test_partitions_and_a_sample_give_the_same_figures(monkeypatch):
    def ledger():
        nights = Nights("growing", 20, ("drift/newest",), target="returned", label_delay="5d")
        nights("a load that ran twice")
        return nights.audit.ledger

    whole = ledger()
    monkeypatch.setattr("featureaudit.scanning.sampling.MOST_ROWS", 1_000)
    monkeypatch.setattr("featureaudit.reading.limits.partition_rows", lambda *_: 700)
    # As on a cluster, the work travels by pickle.
    monkeypatch.setattr("featureaudit.scanning.rereading.Rereader.map", _pickling(Rereader.map))
    assert ledger() == whole


def _pickling(method):
    def pickled(self, columns, work):
        return method(self, columns, pickle.loads(pickle.dumps(work)))

    return pickled
