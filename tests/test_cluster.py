"""A real loopback cluster of worker processes gives the same audit as this machine's threads."""

import os
import signal
import socket
import time
from contextlib import contextmanager

import polars as pl
import pytest

import featureaudit
from benchmarks.tables import synthetic
from featureaudit.config.settings import Settings
from featureaudit.errors import InputError
from featureaudit.execution import cluster
from featureaudit.pipeline import run_audit
from tests.rules.test_stated import faulty
from tests.verdict.tables import extracts

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")

ROLES = {"target": "target", "time": "timestamp", "depth": "quick"}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            env={"POLARS_MAX_THREADS": "1"},
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
        ) as local,
        distributed.Client(local, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    frame = synthetic(80_000, 12).with_columns(
        refund=pl.when(pl.col("target") == 1).then(pl.col("float_0").abs()),
        twin=pl.col("int_0"),
    )
    for place, part in enumerate(frame.iter_slices(10_000)):
        part.write_parquet(folder / f"part-{place}.parquet")
        part.write_csv(folder / f"part-{place}.csv")
    return folder


def essentials(audit):
    counts = [(c.name, c.kind, c.missing, c.distinct, c.relation) for c in audit.columns]
    return audit.dataset.rows, counts, [(f.id, f.message) for f in audit.findings], audit.ranking


@pytest.mark.parametrize("pattern", ["*.parquet", "*.csv"])
def test_cluster_equals_local(client, folder, pattern):
    local = run_audit(str(folder / pattern), Settings(**ROLES))
    remote = run_audit(str(folder / pattern), Settings(**ROLES, scheduler=client.scheduler.address))
    assert ("refund",) in [finding.columns for finding in local.findings]
    assert essentials(remote) == essentials(local)


def test_extracts_are_matched_on_the_cluster(client, tmp_path):
    for name, extract in zip(("march", "june"), extracts(70_000), strict=True):
        for place, part in enumerate(extract.iter_slices(20_000)):
            part.write_parquet(tmp_path / f"{name}-{place}.parquet")

    def findings(scheduler):
        settings = Settings(target="churned", key=("customer",), depth="quick", scheduler=scheduler)
        earlier = [("reference", str(tmp_path / "march-*"))]
        found = run_audit(str(tmp_path / "june-*"), settings, references=earlier).findings
        return [finding for finding in found if finding.check == "leakage/rewritten"]

    (local,) = findings(None)
    assert local.columns == ("calls",)
    assert findings(client.scheduler.address) == [local]


def test_worker_killed_midway(client, folder, monkeypatch):
    data = str(folder / "*.parquet")
    local = run_audit(data, Settings(**ROLES))
    victim = min(client.run(os.getpid).values())
    outcome, calls = cluster.Cluster._outcome, []

    def kill_during_the_scan(self, future):
        calls.append(future.key)
        if len(calls) == 11:
            os.kill(victim, signal.SIGKILL)
        return outcome(self, future)

    monkeypatch.setattr(cluster.Cluster, "_outcome", kill_during_the_scan)
    remote = run_audit(data, Settings(**ROLES, scheduler=client.scheduler.address))
    assert len(calls) > 16
    assert essentials(remote) == essentials(local)


@contextmanager
def worker_with(client, package, version):
    """A further worker process, whose copy of the package calls itself that version."""
    preload = f"import {package}\n{package}.__version__ = {version!r}"
    local, before = client.cluster, set(client.cluster.worker_spec)
    options = {**local.new_spec["options"], "preload": [preload]}
    local.worker_spec["odd"] = {**local.new_spec, "options": options}
    local.scale(len(local.worker_spec))
    try:
        client.wait_for_workers(3, timeout=120)
        yield
    finally:
        local.sync(local.scale_down, set(local.worker_spec) - before)


@pytest.mark.parametrize("package", ["polars", "featureaudit"])
def test_a_worker_of_another_version_is_refused_whenever_it_joins(client, folder, package):
    address, refusal = client.scheduler.address, f"has {package} 0.0.1. Install {package} "
    with cluster.workers_at(address) as workers:
        assert list(workers.map(abs, [-1, -2])) == [1, 2]
        with worker_with(client, package, "0.0.1"):
            with pytest.raises(InputError, match=refusal):
                list(workers.map(time.sleep, [0.05] * 200))
            with pytest.raises(InputError, match=refusal):
                run_audit(str(folder / "part-0.parquet"), Settings(scheduler=address))


def test_unreachable_scheduler(folder, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.5)
    with socket.socket() as reserved:  # Bound but not listening, so nothing else can answer.
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match="Could not reach a Dask scheduler"):
            run_audit(str(folder / "*.parquet"), Settings(scheduler=address))


def test_flagged_rows_on_the_cluster(client, tmp_path):
    for place, part in enumerate(faulty(70_000).iter_slices(25_000)):
        part.write_parquet(tmp_path / f"{place}.parquet")
    options = {"target": "y", "rules": "size > 38", "where": "way <> 'rail' OR size > 40"}
    local, remote = (
        featureaudit.audit(tmp_path, depth="quick", scheduler=scheduler, **options).flagged_rows()
        for scheduler in (None, client.scheduler.address)
    )
    assert local["check"].n_unique() >= 8 and remote.equals(local)
