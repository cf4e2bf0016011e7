"""What counts as new, with findings that the tests dictate."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from featureaudit.errors import NotRun
from tests.cli.helpers import clean_table, finding


def told(result):
    return result.exit_code, bool(result.stdout)


@pytest.mark.parametrize(("keys", "later"), [("", 1), ("new_only = true", 0)])
def test_a_lasting_finding_is_news_once(nights, script, keys, later):
    nights.configure(keys)
    script.append(finding())
    assert told(nights.run()) == (1, True)
    assert told(nights.run(days=0)) == (later, False)
    assert len(nights.runs) == 2


def test_a_finding_that_returns_is_new_again(nights, script):
    script.append(finding())
    nights.run()
    script.clear()
    assert told(nights.run()) == (0, False)
    assert [gone.message for gone in nights.audit.changes.resolved] == ["weight is at fault."]
    script.append(finding())
    assert told(nights.run()) == (1, True)


def test_low_findings_are_news_only_to_those_who_gate_on_them(nights, script):
    script.append(finding(severity="low"))
    assert told(nights.run()) == (0, False)
    assert told(nights.run("--fail-on", "low")) == (1, True)
    script.append(finding("height", "medium"))
    assert told(nights.run()) == (0, True)


def test_slow_growth_adds_up_to_worse(nights, script):
    nights.configure("new_only = true")
    statuses = []
    for size in (0.10, 0.11, 0.12, 0.13, 0.14):
        script[:] = [finding(size=size)]
        statuses.append(nights.run().exit_code)
    assert statuses == [1, 0, 0, 1, 0]


def test_a_rise_in_severity_is_worse_and_a_fall_is_not(nights, script):
    heard = []
    for severity in ("medium", "high", "medium"):
        script[:] = [finding(severity=severity)]
        heard.append(nights.run().stdout)
    assert "new medium" in heard[0]
    assert "worse high" in heard[1]
    assert heard[2] == ""


@pytest.mark.parametrize("seen_first", [True, False])
def test_an_acceptance_notices_worse_without_being_told_the_size(nights, script, seen_first):
    script[:] = [finding(size=0.10)]
    nights.run()
    id_ = nights.audit.findings[0].id
    nights.accept(id_)
    if not seen_first:
        nights.history.rename("elsewhere")
        assert told(nights.run()) == (0, False)
    for size, expected in [(0.11, (0, False)), (0.12, (0, False)), (0.13, (1, True))]:
        script[:] = [finding(size=size)]
        assert told(nights.run()) == expected
    assert nights.audit.changes.worse == (id_,)
    assert told(nights.run()) == (1, False)
    nights.accept(id_, "Looked again.")
    assert told(nights.run()) == (0, False)


@pytest.mark.parametrize("accept", [True, False])
def test_a_finding_on_fewer_columns_is_the_same_and_on_more_is_new(nights, script, accept):
    def night(*columns):
        script[:] = [replace(finding(), columns=columns)]
        return told(nights.run())

    night("weight", "height")
    if accept:
        nights.accept(nights.audit.findings[0].id)
    for _ in range(2):
        assert night("weight") == (int(not accept), False)
        assert nights.audit.changes.resolved == ()
    assert night("weight", "town") == (1, True)


def test_an_acceptance_holds_through_its_last_day(nights, script):
    script.append(finding())
    nights.run()
    nights.accept(nights.audit.findings[0].id, more="expires = 2026-03-02", keys="new_only = true")
    assert told(nights.run()) == (0, False)
    lapsed = nights.run()
    assert lapsed.exit_code == 1
    assert "expired on 2026-03-02" in lapsed.stdout


def test_a_crashed_check_resolves_nothing(nights, script):
    script.append(finding())
    nights.run()
    script[:] = [ZeroDivisionError()]
    crashed = nights.run()
    assert crashed.exit_code == 3
    assert "quality/scripted failed" in crashed.stderr
    assert nights.audit.changes.resolved == ()
    script[:] = [finding()]
    assert told(nights.run()) == (1, False)


def test_a_shallower_run_resolves_nothing(nights, script):
    script.append(finding())
    nights.run("--depth", "standard")
    script[:] = [NotRun("It needs a model.")]
    nights.run()
    assert nights.audit.changes.resolved == ()
    script[:] = [finding()]
    assert told(nights.run()) == (1, False)


def test_news_of_a_run_that_failed_is_repeated(nights, script):
    nights.configure("new_only = true")
    nights.run()
    script.append(finding())
    assert told(nights.run("-o", "data.csv/report.md")) == (3, True)
    assert told(nights.run()) == (1, True)
    assert told(nights.run()) == (0, False)


def test_an_overdue_input_is_news_once(nights, script):
    nights.configure("stale_after_days = 2")
    heard = [nights.run().stdout for _ in range(4)]
    assert [bool(text) for text in heard] == [False, False, True, False]
    assert "since 2026-03-01" in heard[2]
    clean_table(seed=1).write_csv("data.csv")
    assert [bool(nights.run().stdout) for _ in range(3)] == [False, False, True]


def test_a_redacted_run_quotes_no_earlier_message(nights, script):
    script.append(finding())
    nights.run()
    script.clear()
    nights.run("--redact", "-o", "now.json")
    assert len(nights.audit.changes.resolved) == 1
    assert "is at fault" not in Path("now.json").read_text("utf-8")
    nights.run("--redact")
    assert any("is redacted" in note for note in nights.audit.changes.notes)


def test_the_notes_cover_rows_schema_and_ranking(nights, script):
    table = clean_table(rows=400).with_columns(
        **{f"noise{n}": clean_table(n + 1, 400)["height"] for n in range(4)}
    )
    table.write_csv("data.csv")
    nights.run()
    changed = table.head(300).drop("town").with_columns(weight=1.0, extra=table["height"][:300])
    changed.with_columns(noise0=table["town"][:300]).write_csv("data.csv")
    nights.run()
    notes = " ".join(nights.audit.changes.notes)
    assert "fell by 25%, from 400 to 300" in notes
    assert "added: extra" in notes
    assert "removed: town" in notes
    assert "noise0 (numeric to categorical)" in notes
    assert "weight from place 1 to " in notes
