"""Files of format 1 open in every release, and the published schema describes them."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

import featureaudit
from tests.cli.helpers import ROOT, cli

FIXTURES = ROOT / "tests/fixtures/format-1"
AUDITS = sorted(FIXTURES.rglob("audit.json"))
SCHEMA = json.loads((ROOT / "docs/audit.schema.json").read_bytes())


@pytest.mark.parametrize("path", AUDITS, ids=lambda path: path.parent.name)
def test_an_audit_opens_renders_and_fits_the_schema(path):
    assert featureaudit.load(path).dataset.rows in (200, 400, 1_000)
    assert cli("render", path, "-o", "a.html", "-o", "a.md", "-o", "a.xml").exit_code == 0
    jsonschema.validate(json.loads(path.read_bytes()), SCHEMA)


def test_a_config_runs_on_its_history():
    shutil.copytree(FIXTURES, "old")
    result = cli("run", "old", "--quiet", "-o", "now.json")
    assert (result.exit_code, result.stderr) == (0, "")
    now = featureaudit.load("now.json").audit
    assert now.changes.since.startswith("2026-03-02")
    # The ids still match: the leak is accepted, and the change of unit is seen and is not new.
    assert [f.columns for f in now.findings if f.accepted] == [("ward",)]
    (unit,) = [f for f in now.findings if f.is_against("previous run")]
    assert unit.id not in now.changes.new
    assert len(list(Path("old/history/t").glob("0*"))) == 3


def test_the_schema_takes_a_new_audit_and_refuses_a_wrong_one():
    plain = featureaudit.audit(ROOT / "examples/loans.csv", target="defaulted").to_dict()
    jsonschema.validate(plain, SCHEMA)
    plain["findings"][0]["severity"] = "grave"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(plain, SCHEMA)
