import inspect
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import featureaudit
from featureaudit import Acceptance, AuditError, InputError
from featureaudit.cli import main
from featureaudit.config.options import NAMES
from tests.cli import conftest
from tests.cli.helpers import clean_table, cli, finding, with_leak

folder, script = conftest.folder, conftest.script
LEAKY = with_leak(clean_table())


def quick(data=LEAKY, **options):
    return featureaudit.audit(data, target="ill", depth="quick", **options)


@pytest.fixture(scope="module")
def result():
    return quick()


def test_it_has_the_options_of_the_command_line():
    keywords = set(inspect.signature(featureaudit.audit).parameters)
    options = {param.name for param in main.commands["report"].params}
    assert options - keywords == {
        "quiet",
        "skip",
        "severities",
        "thresholds",
    }  # `checks` has those.
    assert keywords >= set(NAMES)


def test_the_result_has_the_keys_of_the_json(result):
    assert (result.format_version, result.dataset.rows) == (1, 600)
    assert result.columns["name"].to_list() == LEAKY.columns
    assert result.findings.row(0, named=True)["columns"] == ["ward"]
    assert dict(result.ranking.select("column", "rank").rows())["weight"] == 1
    assert dict(result.recommendations.select("column", "action").rows())["ward"] == "drop"
    assert result.selected == result.to_dict()["selected"]
    assert result.verdict in str(result)
    assert "ward" in result._repr_html_()


def test_a_result_without_findings_has_the_same_frames(result, script):
    assert quick().findings.schema == result.findings.schema


def test_it_is_saved_and_loaded(result):
    result.save("a.json", Path("a.md"))
    assert featureaudit.load("a.json").audit == result.audit
    with pytest.raises(AuditError, match="Could not write"):
        result.save("a.md/b.md", "c.md")
    assert Path("c.md").exists()
    with pytest.raises(InputError, match="must end in"):
        result.save("a.txt")


def test_it_is_never_saved_over_its_input():
    LEAKY.write_json("table.json")
    with pytest.raises(InputError, match="also an input"):
        quick("table.json", outputs="table.json")
    with pytest.raises(InputError, match="also an input"):
        quick("table.json").save("table.json")


def test_assert_clean_names_what_is_wrong(result):
    leak = result.findings["id"][0]
    with pytest.raises(AssertionError, match=leak):
        result.assert_clean()
    assert not result.passed
    quick(clean_table()).assert_clean()
    quick(accepted=[Acceptance(id=leak, reason="Known.")]).assert_clean("high")
    assert quick(previous=result, fail_on="high", new_only=True).passed


def test_a_crashed_check_is_not_clean(script):
    script[:] = [finding(severity="low")]
    assert quick().passed
    assert not quick(fail_on="low").passed
    script[:] = [KeyError()]
    assert not quick().passed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": 1}, "from 2 to 100"),
        ({"bins": "5"}, "Expected int"),
        ({"kinds": {"town": "string"}}, "kinds.town must be"),
        ({"fail_on": "severe"}, "fail_on must be"),
        ({"checks": {"x": {"severty": "low"}}}, "Did you mean 'severity'"),
        ({"time": "wieght"}, "Did you mean 'weight'"),
    ],
)
def test_bad_options_are_input_errors(options, message):
    with pytest.raises(InputError, match=message):
        quick(**options)


def test_options_may_be_numpy_and_pandas_values(script):
    options = {"edges": {"weight": np.array([60, 70.5])}, "exclude": pd.Index(["town"])}
    settings = quick(bins=np.int64(4), **options).audit.provenance.settings
    assert (settings.bins, settings.edges) == (4, {"weight": (60, 70.5)})
    assert settings.reading.exclude == ("town",)


def test_the_recorded_command_repeats_the_audit(script):
    options = {"bins": 5, "checks": {"quality/scripted": {"severity": "low"}}, "exclude": "town"}
    first = quick(Path("data.csv"), **options).audit.provenance
    cli(*shlex.split(first.command)[1:], "-o", "a.json")
    assert featureaudit.load("a.json").audit.provenance.settings == first.settings
    call = quick(**options).audit.provenance.command
    again = eval(call, {"featureaudit": featureaudit, "data": LEAKY})
    assert again.audit.provenance.settings == first.settings


def test_frames_are_left_as_they_were(result):
    frame, twin = LEAKY.to_pandas(), LEAKY.clone()
    assert_frame_equal(quick(frame).findings, result.findings)
    pd.testing.assert_frame_equal(frame, LEAKY.to_pandas())
    quick(twin)
    assert_frame_equal(twin, with_leak(clean_table()))


def test_the_transformer_follows_the_advice(result):
    transformer = result.transformer().fit(LEAKY.drop("ill"), LEAKY["ill"])
    assert "ward" not in transformer.get_feature_names_out()


GLOBAL_STATE = """
import sys
import featureaudit
assert not {"polars", "numpy", "msgspec"} & set(sys.modules)

import logging, os, random, signal, threading, warnings
import lightgbm, numpy, polars, scipy.stats, sklearn.ensemble, threadpoolctl

def state():
    own = logging.getLogger("featureaudit")
    return {
        "random": (random.getstate(), repr(numpy.random.get_state())),
        "numpy": numpy.geterr(),
        "warnings": list(warnings.filters),
        "logging": (list(logging.root.handlers), logging.root.level, list(own.handlers), own.level),
        "process": (dict(os.environ), os.getcwd(), os.listdir(), signal.getsignal(signal.SIGTERM)),
        "threads": [pool["num_threads"] for pool in threadpoolctl.threadpool_info()],
        "libraries": (polars.Config.state(), sklearn.get_config()),
    }

before = state()
featureaudit.audit("data.csv", target="ill")._repr_html_()
changed = [name for name, value in state().items() if value != before[name]]
assert not changed, changed
"""


def test_importing_is_light_and_auditing_changes_no_global_state():
    done = subprocess.run([sys.executable, "-c", GLOBAL_STATE], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("name", ["^a$", "*"])
def test_a_name_that_polars_takes_for_a_pattern(name):
    frame = pl.DataFrame({name: [1.5, 2.5, 3.0, 4.0] * 9, "b": range(36)})
    assert featureaudit.audit(frame, depth="quick").columns["name"].to_list() == [name, "b"]
