"""The real checks, over changing data."""

from pathlib import Path

import polars as pl

from tests.cli.helpers import clean_table, with_leak

OUTPUTS = 'outputs = ["reports/{name}-{date}.html", "reports/{date}.md", "junit.xml"]'


def serious(audit):
    return [f for f in audit.findings if f.severity != "low" and not f.accepted]


def rank_of(audit, column):
    return next(entry.rank for entry in audit.ranking if entry.column == column)


def in_grams(table):
    return table.with_columns(pl.col("weight") * 1000)


def test_five_nights(nights):
    nights.configure(OUTPUTS)

    clean = nights.run()
    assert (clean.exit_code, clean.output) == (0, "")
    assert nights.audit.changes is None
    assert not serious(nights.audit)

    same = nights.run()
    assert (same.exit_code, same.output) == (0, "")
    changes = nights.audit.changes
    assert changes.stale
    assert changes.new == changes.worse == changes.resolved == ()
    assert "not been refreshed" in Path("reports/t-2026-03-02.html").read_text("utf-8")

    with_leak(clean_table(seed=3)).write_csv("data.csv")
    leaky = nights.run()
    (leak,) = [f for f in nights.audit.findings if f.severity == "high"]
    assert (leaky.exit_code, leak.family, leak.columns) == (1, "leakage", ("ward",))
    assert f"new high: {leak.message} [{leak.id}]" in leaky.stdout
    assert leak.id in nights.audit.changes.new
    assert "1 column added: ward." in nights.audit.changes.notes
    assert not nights.audit.changes.stale
    assert rank_of(nights.audit, "ward") is None
    assert leak.id in Path("reports/t-2026-03-03.html").read_text("utf-8")
    assert "<failure" in Path("junit.xml").read_text("utf-8")

    nights.accept(leak.id, "Wards are assigned at the door.", keys=OUTPUTS)
    with_leak(clean_table(seed=4)).write_csv("data.csv")
    accepted = nights.run()
    assert (accepted.exit_code, accepted.output) == (0, "")
    assert not serious(nights.audit)
    assert rank_of(nights.audit, "ward") == 1
    assert "assigned at the door" in Path("reports/t-2026-03-04.html").read_text("utf-8")
    assert "<failure" not in Path("junit.xml").read_text("utf-8")

    in_grams(with_leak(clean_table(seed=5))).write_csv("data.csv")
    rescaled = nights.run()
    (unit,) = serious(nights.audit)
    assert (rescaled.exit_code, unit.family, unit.columns) == (1, "drift", ("weight",))
    assert unit.id in rescaled.stdout
    assert unit.id in nights.audit.changes.new
    assert unit.id in Path("reports/t-2026-03-05.html").read_text("utf-8")

    names = [f"0000{day}_2026-03-0{day}" for day in range(1, 6)]
    assert [run.name for run in nights.runs] == names
    index = (nights.history / "index.html").read_text("utf-8")
    assert all(f'href="./{name}/report.html"' in index for name in names)
    assert len(list(Path("reports").iterdir())) == 10


def test_a_change_of_unit_fails_every_night_until_it_is_undone(nights):
    nights.configure("keep_runs = 1")
    nights.run()
    for seed in (1, 2, 3):
        in_grams(clean_table(seed)).write_csv("data.csv")
        night = nights.run()
        assert night.exit_code == 1
        assert bool(night.output) == (seed == 1)
        assert not [gone for gone in nights.audit.changes.resolved if gone.severity != "low"]
    (unit,) = serious(nights.audit)
    assert any("that of 2026-03-01" in note for note in nights.audit.changes.notes)
    assert [run.name[:5] for run in nights.runs] == ["00001", "00004"]

    clean_table(seed=4).write_csv("data.csv")
    night = nights.run()
    assert (night.exit_code, night.output) == (0, "")
    assert unit.id in [gone.id for gone in nights.audit.changes.resolved]
    assert len(nights.runs) == 1


def test_an_accepted_change_becomes_normal_and_excuses_no_later_one(nights):
    nights.run()
    in_grams(clean_table(1)).write_csv("data.csv")
    nights.run()
    (unit,) = serious(nights.audit)
    nights.accept(unit.id)
    assert nights.run().exit_code == 0
    assert unit.id in [f.id for f in nights.audit.findings if f.accepted]
    assert nights.run().exit_code == 0
    assert unit.id not in [f.id for f in (*nights.audit.findings, *nights.audit.changes.resolved)]
    in_grams(in_grams(clean_table(2))).write_csv("data.csv")
    assert nights.run().exit_code == 1


def test_a_pinned_baseline_shows_drift_that_no_single_night_does(nights):
    nights.run("--pin-baseline")
    for step in range(1, 9):
        clean_table().with_columns(pl.col("height") + step * 1.2).write_csv("data.csv")
        nights.run()
    (drift,) = serious(nights.audit)
    assert drift.columns == ("height",)
    assert "Drift against the baseline: height." in nights.audit.changes.notes
    nights.run("--pin-baseline", days=0)
    nights.run(days=0)
    assert not serious(nights.audit)


def test_a_change_from_both_the_baseline_and_the_previous_run_is_one_finding(nights):
    nights.run("--pin-baseline")
    in_grams(clean_table(1)).write_csv("data.csv")
    assert nights.run().exit_code == 1
    (unit,) = serious(nights.audit)
    later = nights.run()
    assert (later.exit_code, later.output) == (1, "")
    assert [finding.id for finding in serious(nights.audit)] == [unit.id]
