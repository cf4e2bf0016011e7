"""How many bad loads are news on their first night, and how many other nights bring news.

python -m benchmarks.nights [--sources 4] [--seed 10000] [--command] [--kind growing]
python -m benchmarks.nights --corpus FOLDER

Each night runs the scan and the checks of drift and quality, and is compared with the night before
as `run` would. With --command it is `featureaudit run` itself, with only its clock set.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, chdir
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl
from click.testing import CliRunner

from benchmarks.night_tables import FIRST_DAY, INCIDENTS, KINDS, OF_THE_PAST, PAST, Source
from featureaudit.analyses.arrivals import Watch, next_ledger
from featureaudit.analyses.references import open_reference
from featureaudit.changes.compare import Earlier, compare, with_pinned_acceptances
from featureaudit.checks.catalogue import all_checks
from featureaudit.checks.runner import run_checks
from featureaudit.cli import main as command
from featureaudit.config.settings import Settings
from featureaudit.describing.profile import profile
from featureaudit.describing.summary import dataset_of
from featureaudit.execution.workers import Threads
from featureaudit.reading import open_table
from featureaudit.result import Audit, Finding, Provenance
from featureaudit.result.gate import Gate
from featureaudit.result.ledger import Ledger
from featureaudit.result.storage import as_stored, read_audit
from featureaudit.scanning.passes import scan_table
from featureaudit.triage.triage import triage

LEARNING = 14  # The nights of a batch source before its first incident.
REPLAYED = 30
BETWEEN = 4  # Nights from one incident to the next, each of which lasts one or two.


class Nightly:
    """Audits one table after another. `checks` are the openings of the checks' names."""

    def __init__(self, settings: Settings, checks: tuple[str, ...] = ("drift", "quality")) -> None:
        self.settings, self.earlier = settings, None
        self.checks = [check for check in all_checks() if check.name.startswith(checks)]

    def __call__(self, frame: pl.DataFrame, now: datetime) -> Audit:
        earlier, previous = self.earlier, self.earlier and (self.earlier.held or self.earlier.audit)
        settings = with_pinned_acceptances(self.settings, earlier) if earlier else self.settings
        watch = Watch(earlier.ledger if earlier else Ledger(), now)
        with ExitStack() as stack:
            table = stack.enter_context(open_table(frame, settings.read_request()))
            scan = scan_table(table, settings, Threads())
            opening = (scan, settings, stack, watch)
            others = [open_reference("previous run", previous, *opening)] if previous else []
            checked = run_checks(scan, settings, others, checks=self.checks)
            assert not (failed := [run for run in checked.runs if run.status == "failed"]), failed
            findings = triage(scan, checked.facts, settings, now.date()).findings
            audit = Audit(
                dataset=dataset_of(scan, []),
                provenance=Provenance(
                    version="", created=now.isoformat(), command="", settings=settings
                ),
                columns=tuple(map(profile, scan.columns)),
                findings=tuple(findings),
                checks=tuple(checked.runs),
                ranking=(),
                recommendations=(),
                ledger=next_ledger(checked.scan, watch, findings),
            )
        audit = as_stored(audit)
        self.earlier = Earlier.of(audit)
        if earlier:
            audit, memory = compare(audit, earlier)
            self.earlier = Earlier(audit, memory, previous if memory.unsettled else None)
        return audit


def through_the_command(
    settings: Settings, folder: Path, frame: pl.DataFrame, now: datetime
) -> Audit:
    keys = {"source": "orders.csv", "target": settings.target, "time": settings.time}
    lines = [f'{key} = "{value}"' for key, value in keys.items() if value]
    with chdir(folder), patch("featureaudit.cli.running.local_now", lambda: now):
        Path("featureaudit.toml").write_text("\n".join(["keep_runs = 1", "[audits.t]", *lines]))
        frame.write_csv("orders.csv")
        done = CliRunner().invoke(command, ["run", "--quiet", "--depth", "quick", "-o", "now.json"])
        audit = read_audit(Path("now.json"))
    assert (done.exit_code, bool(done.output)) == (0, bool(Gate().news(audit))), done.output
    return audit


def night_after(day: int, minutes: float = 0) -> datetime:
    return datetime.combine(FIRST_DAY + timedelta(day + 1), time(5, 15), UTC) + timedelta(
        minutes=minutes
    )


def nights_of(source: Source, real: bool) -> Iterator[tuple[int, str | None, list[Finding]]]:
    """For each night but the first: its number, the incident that began in it, and its news."""
    random = np.random.default_rng([source.seed, 4])
    names = [name for name in INCIDENTS if source.whole or name not in OF_THE_PAST]
    first = PAST + int(random.integers(7))
    start = first + (2 if source.whole else LEARNING)
    plan = {start + BETWEEN * k: str(name) for k, name in enumerate(random.permutation(names))}
    timed = "placed" if source.kind != "undated" else None
    settings = Settings(target="returned", time=timed, depth="quick")
    nightly, repair = Nightly(settings), None
    with TemporaryDirectory() as folder:
        for night in range(first, max(plan) + BETWEEN):
            if night in plan:
                days = range(night, night + random.integers(1, 3))
                source.faults |= dict.fromkeys(days, plan[night])
                repair = days if random.random() < 0.5 else None  # Or else the rows stay bad.
            if repair and night == repair.stop:
                source.faults = {day: f for day, f in source.faults.items() if day not in repair}
            frame, now = source.table(night), night_after(night, random.uniform(-30, 30))
            audit = (
                through_the_command(settings, Path(folder), frame, now)
                if real
                else nightly(frame, now)
            )
            if night > first:
                yield night - first, plan.get(night), Gate().news(audit)


def names_it(finding: Finding, incident: str) -> bool:
    if column := INCIDENTS[incident][1]:
        return finding.family == "drift" and column in finding.columns
    return finding.check.startswith(("drift/newest", "drift/lost")) and not finding.columns


def replay(corpus: Path) -> None:
    """Real tables, loaded a day at a time. Nothing is planted in them."""
    for entry in json.loads((corpus / "manifest.json").read_text()):
        if not (name := entry.get("time")):
            continue
        with open_table(corpus / entry["file"], Settings().read_request()) as table:
            frame = pl.concat([partition.load() for partition in table.partitions])
            frame.columns = [field.name for field in table.fields]
        if not frame[name].dtype.is_temporal():
            continue
        days = frame[name].cast(pl.Date)
        known = days.drop_nulls().unique().sort().tail(REPLAYED + 50).to_list()
        if len(known) < REPLAYED + 50 or (known[-1] - known[0]).days > 2 * len(known):
            continue
        nightly, alerts = Nightly(Settings(time=name), ("drift/newest", "drift/lost")), 0
        for day in known[-REPLAYED - 1 :]:
            rows = frame.filter(days.is_between(known[0], day))
            news = Gate().news(nightly(rows, night_after((day - FIRST_DAY).days)))
            alerts += bool(news)
            print(*(f"  {finding.message}\n" for finding in news[:3]), sep="", end="")
        print(f"{entry['name']}: news on {alerts} of {REPLAYED} nights", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=4, help="of each kind")
    parser.add_argument("--seed", type=int, default=10_000)
    parser.add_argument("--kind", choices=KINDS, action="append")
    parser.add_argument("--command", action="store_true")
    parser.add_argument("--corpus", type=Path, help="replay its daily tables instead")
    given = parser.parse_args()
    if given.corpus:
        replay(given.corpus)
        return
    lines = [
        "| Source | Incidents reported on their first night | Other nights with news "
        "| In the first two weeks |",
        "|---|---|---|---|",
    ]
    for place, kind in enumerate(KINDS):
        if kind not in (given.kind or KINDS):
            continue
        count: Counter[str] = Counter()
        for seed in range(given.seed + 100 * place, given.seed + 100 * place + given.sources):
            source = Source(kind, seed)
            for night, incident, news in nights_of(source, given.command):
                learning = not source.whole and night < LEARNING
                what = "incidents" if incident else "learning" if learning else "others"
                right = any(names_it(f, incident) for f in news) if incident else not news
                count.update([what, *[f"wrong {what}"] * (not right)])
                if not right:
                    told = [f"{f.check}: {f.message}" for f in news]
                    print(kind, seed, f"night {night}", incident or "false alert", told, flush=True)
        found = count["incidents"] - count["wrong incidents"]
        cells = [f"{count[f'wrong {what}']} of {count[what]}" for what in ("others", "learning")]
        lines.append(f"| {KINDS[kind]} | {found} of {count['incidents']} | {' | '.join(cells)} |")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
