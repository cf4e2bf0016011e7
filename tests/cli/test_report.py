import os
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from featureaudit import pipeline, report
from featureaudit.config.settings import Settings
from featureaudit.describing.command import repeating
from featureaudit.result.storage import read_audit
from tests.cli.helpers import clean_table, cli, finding, with_leak

QUICK = ("report", "data.csv", "--target", "ill", "--depth", "quick")


def test_the_default_report_is_html_named_after_the_table():
    result = cli(*QUICK)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.endswith("Wrote data-audit.html\n")
    assert "</html>" in Path("data-audit.html").read_text("utf-8")


@pytest.mark.parametrize(("level", "status"), [("high", 0), ("medium", 1), ("low", 1)])
def test_the_gate_sets_the_status_and_the_reports_are_written(script, level, status):
    script.append(finding(severity="medium"))
    result = cli(*QUICK, "--fail-on", level, "-o", "a.json", "-o", "a.xml", "--quiet")
    assert result.exit_code == status
    assert (read_audit(Path("a.json")).findings[0].id in result.stdout) == bool(status)
    assert ("<failure" in Path("a.xml").read_text("utf-8")) == bool(status)


def test_new_only_and_accept_pass_what_is_known(script):
    script.append(finding(size=0.1))
    cli(*QUICK, "-o", "old.json")
    gated = (*QUICK, "-o", "a.json", "--fail-on", "high", "--previous", "old.json", "-q")
    accept = ("--accept", f"{read_audit(Path('old.json')).findings[0].id}=a=b")
    assert [cli(*gated, *more).exit_code for more in ((), ["--new-only"], accept)] == [1, 0, 0]
    script[:] = [finding(size=0.2)]
    assert [cli(*gated, *more).exit_code for more in (["--new-only"], accept)] == [1, 1]


def test_a_crashed_check_still_gives_the_reports(script):
    script.append(KeyError("a private value"))
    result = cli(*QUICK, "-o", "a.json")
    assert result.exit_code == 3
    assert "quality/scripted failed" in result.stderr
    assert "private" not in result.output + Path("a.json").read_text("utf-8")


def test_one_failing_output_does_not_stop_the_others(script, monkeypatch):
    monkeypatch.setattr(report, "render_html", lambda audit: 1 / 0)
    result = cli(*QUICK, "-o", "data.csv/a.md", "-o", "a.html", "-o", "a.md", "-o", "b.md")
    assert result.exit_code == 3
    assert result.stderr.count("Could not write") == 2
    assert Path("a.md").read_bytes() == Path("b.md").read_bytes() != b""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "a.docx"], "must end in .html"),
        (["-o", "link.json"], "also an input"),
        (["-o", "hard.json"], "also an input"),
        (["-o", "new/../other.json", "--reference", "other.json"], "also an input"),
        (["-o", "other.json", "--previous", "other.json"], "also an input"),
        (["--charts", "data.csv"], "is a file"),
        (["--kind", "town"], "COL=KIND"),
        (["--kind", "town=string"], "not 'string'"),
        (["--edges", "weight=a,b"], "COL=1,2,3"),
        (["--edges", "weight=1,nan"], "finite"),
        (["--bins", "1"], "from 2 to 100"),
        (["--time", "ill"], "only one of"),
        (["--exclude", "ill"], "can't be excluded"),
        (["--query", "a", "--table", "b"], "not both"),
        (["--fail-on", "high", "--new-only"], "--previous"),
    ],
)
def test_bad_usage_is_refused_before_the_audit_starts(monkeypatch, words, message):
    monkeypatch.setattr(pipeline, "run_audit", lambda *a, **k: pytest.fail("The audit started."))
    Path("link.json").symlink_to("data.csv")
    os.link("data.csv", "hard.json")
    Path("other.json").write_text("[]")
    result = cli(*QUICK, *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_unexpected_error_is_a_sentence_unless_debugging(monkeypatch):
    def crash(*args, **options):
        raise RuntimeError("a password")

    monkeypatch.setattr(pipeline, "run_audit", crash)
    result = cli(*QUICK, env={"FEATUREAUDIT_DEBUG": None})
    assert (result.exit_code, result.stderr.count("\n")) == (3, 1)
    assert "RuntimeError" in result.stderr
    assert "password" not in result.stderr
    assert "Traceback" in cli(*QUICK, env={"FEATUREAUDIT_DEBUG": "1"}).stderr


def test_a_name_cannot_steer_the_terminal(script):
    script.append(finding("\x1b[2J"))
    assert "\x1b" not in cli(*QUICK, "--fail-on", "high", "-o", "a.json").output
    assert "\x1b" not in cli("report", "\x1b[2J.csv").output


def test_the_recorded_command_repeats_the_audit(script):
    table = clean_table().rename({"town": "-it's a=b"}).with_columns(day=pl.lit("01/02/2026"))
    table.write_csv("-my data.csv", separator=";")
    words = shlex.split(
        """--target ill --depth quick --bins 4 --edges weight=60,70.5 --separator ';'
        --kind "-it's a=b=text" --exclude height --title 'A $title' --author Us --paper Letter
        --encoding utf-8 --decimal . --date-format %d/%m/%Y --reference './-my data.csv'
        --severity quality/scripted=low --threshold quality/scripted:limit=0.25
        --skip quality/scripted --accept 'some-id=Why not.'"""
    )
    assert cli("report", *words, "-o", "a.json", "--", "-my data.csv").stderr == ""
    first = read_audit(Path("a.json"))
    assert first.provenance.settings.checks["quality/scripted"].thresholds == {"limit": 0.25}
    assert cli(*shlex.split(first.provenance.command)[1:], "-o", "b.json").stderr == ""
    second = read_audit(Path("b.json"))
    assert second.provenance.settings == first.provenance.settings
    assert (second.columns, second.dataset) == (first.columns, first.dataset)


def test_the_recorded_command_holds_no_password():
    urls = "postgresql://me:s3cret@db/shop", "postgresql://db/shop?password=s3cret"
    command = repeating(urls[0], Settings(), reference=urls[1])
    assert "s3cret" not in command
    assert command.count("db/shop") == 2


def test_a_usage_error_holds_no_password():
    result = cli("report", "data.csv", "postgresql://me:s3cret@db/shop")
    assert result.exit_code == 2
    assert "s3cret" not in result.output


def test_the_recorded_command_repeats_a_query(script):
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.execute("create table orders as select 1 as a union select 2")
    cli("report", "sqlite:///shop.db", "--query", "select * from orders", "-o", "a.json")
    command = shlex.split(read_audit(Path("a.json")).provenance.command)
    assert cli(*command[1:], "-o", "a.json").exit_code == 0


def test_render_rebuilds_the_same_html_without_the_data():
    cli(*QUICK, "-o", "a.json", "-o", "first.html")
    Path("data.csv").unlink()
    assert cli("render", "a.json").exit_code == 0
    assert Path("a.html").read_bytes() == Path("first.html").read_bytes()
    assert (
        cli("render", "a.json", "-o", "a.md", "--title", "Retitled", "--charts", "c").exit_code == 0
    )
    assert "Retitled" in Path("a.md").read_text("utf-8")
    assert list(Path("c").glob("*.svg"))
    assert cli("render", "a.json", "-o", "a.json").exit_code == 2
    assert "not an audit's JSON" in cli("render", "a.md").stderr


def test_apply_writes_a_new_table_and_never_its_inputs():
    with_leak(clean_table()).write_csv("data.csv")
    before = Path("data.csv").read_bytes()
    cli(*QUICK, "-o", "a.json")
    result = cli("apply", "a.json", "data.csv", "-o", "clean.csv")
    assert result.exit_code == 0
    assert "ward" in result.stdout
    assert "ward" not in pl.read_csv("clean.csv").columns
    assert cli("apply", "a.json", "data.csv", "-o", "data.csv").exit_code == 2
    assert cli("apply", "a.json", "data.csv", "-o", "a.json").exit_code == 2
    assert Path("data.csv").read_bytes() == before
