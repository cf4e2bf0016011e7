import re
import shlex
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

import featureaudit
from featureaudit.checks.runner import validate_options
from featureaudit.nightly.config import KEYS, read_config
from featureaudit.nightly.places import locate
from featureaudit.result.storage import read_audit
from tests.cli.helpers import ROOT, clean_table, cli, finding


def configure(text):
    Path("featureaudit.toml").write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('tagret = "ill"', "Unknown key 'tagret'. Did you mean 'target'?"),
        ('fail-on = "high"', "Did you mean 'fail_on'?"),
        ('fail_on = "severe"', "fail_on must be 'high', 'low' or 'medium', not 'severe'"),
        ('kinds = { town = "string" }', "kinds.town must be"),
        ('checks.x.severty = "low"', "in 'checks.x'. Did you mean 'severity'?"),
        ("checks.'quality/scriptd'.enabled = false", "Did you mean 'quality/scripted'?"),
        ("checks.'quality/scripted'.thresholds.limt = 1", "Did you mean 'limit'?"),
        ('accepted = [{ id = "a", reason = "b", expiry = 2030-01-01 }]', "mean 'expires'?"),
        ('accepted = [{ id = "a" }]', "Missing the key reason"),
        ("keep_runs = 0", ">= 1 in 'keep_runs'"),
        ('outputs = "a.html"', "Expected array, got str in 'outputs'"),
        ('outputs = ["{day}.html"]', "Unknown placeholder {day}"),
        ('outputs = ["audit-history/t/index.html"]', "in the history folder"),
        ('reference = "${NO_SUCH_VARIABLE}"', "NO_SUCH_VARIABLE is not set"),
        ("bins = 1", "from 2 to 100"),
        ("new_only = true", "--fail-on"),
        ("target = ill", "not valid TOML"),
    ],
)
def test_a_fault_in_the_config_is_named(script, keys, words):
    configure(f'[audits.t]\nsource = "data.csv"\n{keys}\n')
    result = cli("run")
    assert result.exit_code == 2
    assert words in result.stderr


def test_an_audit_cannot_be_named_as_a_path():
    configure('[audits."../up"]\nsource = "data.csv"')
    assert cli("run").exit_code == 2


def test_one_failure_stops_no_other_audit_and_the_status_is_the_worst(script):
    script.append(finding())
    configure(
        '\ufeffdepth = "quick"\nfail_on = "high"\noutputs = ["{name}.json"]\n'
        '[audits.lost]\nsource = "gone.csv"\n[audits.found]\nsource = "data.csv"\n'
    )
    result = cli("run")
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: lost: ")
    assert read_audit(Path("found.json")).dataset.rows == 600
    assert cli("run", "--only", "found").exit_code == 1
    assert "Did you mean 'found'?" in cli("run", "--only", "fuond").stderr


def test_no_audit_writes_over_the_input_or_the_output_of_another(script):
    clean_table().write_json("b.json")
    before = Path("b.json").read_bytes()
    configure(
        'depth = "quick"\noutputs = ["same.md"]\nsource = "data.csv"\n'
        '[audits.a]\noutputs = ["b.json"]\n[audits.b]\nsource = "b.json"\n[audits.c]\n'
    )
    errors = cli("run").stderr
    assert "b.json is also an input" in errors
    assert "The audit 'b' writes" in errors
    assert Path("b.json").read_bytes() == before


def test_paths_follow_the_config_and_options_the_shell(script, monkeypatch, folder):
    configure('[audits.t]\nsource = "data.csv"\nbins = 4\nkinds.town = "text"\noutputs = ["a.md"]')
    (elsewhere := folder / "else {where} $x").mkdir()
    monkeypatch.chdir(elsewhere)
    assert cli("run", "..", "--depth", "quick", "--summary", "summary").exit_code == 0
    assert (
        Path("summary").read_text("utf-8").strip() == (folder / "a.md").read_text("utf-8").strip()
    )

    clean_table(rows=50).write_csv("small.csv")
    words = [
        "--source",
        "small.csv",
        "--bins",
        "3",
        "--kind",
        "ill=categorical",
        "--depth",
        "quick",
    ]
    assert cli("run", "../featureaudit.toml", *words, "-o", "b.json").exit_code == 0
    audit = read_audit(Path("b.json"))
    settings = audit.provenance.settings
    assert (audit.dataset.rows, settings.bins) == (50, 3)
    assert settings.reading.kinds == {"town": "text", "ill": "categorical"}
    assert cli(*shlex.split(audit.provenance.command)[1:], "-o", "c.json").exit_code == 0
    assert read_audit(Path("c.json")).provenance.settings == settings


def test_a_secret_comes_from_the_environment_and_is_encoded_for_its_url(monkeypatch):
    monkeypatch.setenv("PW", "p@ss/${HOME}")
    monkeypatch.setenv("HOST", "db:5432")
    configure('[audits.t]\nsource = "postgresql://me:${PW}@${HOST}/shop"')
    (job,) = read_config(Path("featureaudit.toml"))
    source = locate(job, datetime.now()).source
    assert source == "postgresql://me:p%40ss%2F%24%7BHOME%7D@db:5432/shop"


@pytest.mark.parametrize(
    "url", ["postgresql://me:s3:c@r/et@db/shop", "postgresql://me@db:1/shop?password=s3&a=b"]
)
def test_init_writes_no_password(url, monkeypatch):
    audit = featureaudit.audit("data.csv", depth="quick").audit
    monkeypatch.setattr("featureaudit.api.audit_once", lambda *_, **__: audit)
    result = cli("init", url, "--query", "select 1")
    text = Path("featureaudit.toml").read_text("utf-8")
    assert "s3" not in text + result.output
    assert 'source = "${DATABASE_URL}"' in text
    assert "DATABASE_URL" in result.stdout


@pytest.mark.parametrize("name", ["data.csv", 'a "b" {date} ${HOME} é.csv'])
def test_init_writes_a_config_that_runs(script, name):
    clean_table().rename({"ill": 'i"l\\l'}).write_csv(name)
    config = Path("conf/nightly.toml")
    words = ["init", name, "--target", 'i"l\\l', "--kind", "town=text", "--depth", "quick"]
    assert cli(*words, "-o", config, "--name", "t").exit_code == 0
    assert cli("run", config).exit_code == 0
    assert len(list(Path("conf/reports").glob("t-20*.html"))) == 1
    config.write_text("mine")
    assert cli(*words, "-o", config).exit_code == 2
    assert config.read_text() == "mine"


def test_init_follows_a_sqlite_file(script):
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.execute("create table orders as select 1 as a union select 2")
    assert cli("init", "sqlite:///shop.db", "--table", "orders", "-o", "c/f.toml").exit_code == 0
    assert cli("run", "c/f.toml", "--depth", "quick").exit_code == 0
    assert Path("c/audit-history/orders/index.html").exists()


def test_the_examples_that_init_comments_out_are_valid():
    cli("init", "data.csv")
    text = Path("featureaudit.toml").read_text("utf-8").replace("COLUMN", "ill", 1)
    lines = [line[2:] if re.match(r"# (\[|\w+ = )", line) else line for line in text.splitlines()]
    configure("\n".join(lines).replace("COLUMN", "height", 1).replace("COLUMN", "town"))
    (job,) = read_config(Path("featureaudit.toml"))
    validate_options(job.settings)
    assert job.settings.accepted and job.settings.checks and job.limits.keep_runs


def test_init_checks_the_columns():
    result = cli("init", "data.csv", "--target", "il")
    assert result.exit_code == 2
    assert "Did you mean 'ill'?" in result.stderr
    assert not Path("featureaudit.toml").exists()


def test_the_manual_has_every_key_and_its_config_is_valid():
    manual = (ROOT / "docs/nightly.md").read_text("utf-8")
    assert [key for key in KEYS if f"`{key}" not in manual] == []
    configure(manual.split("```toml")[1].split("```")[0])
    validate_options(read_config(Path("featureaudit.toml"))[0].settings)
