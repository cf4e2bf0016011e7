"""The audit from end to end: read, scan, check, triage, rank, advise."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, TypeVar

from msgspec.structs import replace

from featureaudit.advice.decide import recommend
from featureaudit.analyses.arrivals import Watch, next_ledger
from featureaudit.analyses.references import Reference, ReferenceRole, open_reference
from featureaudit.checks.runner import failed, run_checks, validate_options
from featureaudit.config.options import recorded
from featureaudit.config.settings import Settings
from featureaudit.describing.profile import profile
from featureaudit.describing.protected import protected_groups
from featureaudit.describing.relation import relations, with_information_values
from featureaudit.describing.stability import stability
from featureaudit.describing.summary import dataset_of, target_of
from featureaudit.errors import AuditError
from featureaudit.execution.cluster import workers_at
from featureaudit.exhibits import associations, components, drift
from featureaudit.facts.fact import Fact
from featureaudit.ranking.ranking import rank_features, unranked
from featureaudit.reading import open_table
from featureaudit.reading.dictionary import declarations, read_dictionary
from featureaudit.reading.naming import settings_for
from featureaudit.reading.sources.paths import files_of, path_hash
from featureaudit.result import Audit, CheckRun, Exhibit, Finding, Provenance
from featureaudit.result.judgement import judged
from featureaudit.result.ledger import Ledger
from featureaudit.result.storage import as_stored
from featureaudit.rules.subset import check_conditions, rows_where
from featureaudit.scanning.passes import scan_table
from featureaudit.scanning.scan import Scan
from featureaudit.triage.triage import accounted, triage

Part = TypeVar("Part")
Progress = Callable[[str, float], None]  # What is starting, and the share of the work done.
WhileOpen = Callable[[Scan, Sequence[Fact], Sequence[Finding]], None]  # For work on the rows.


def run_audit(
    data: Any,
    settings: Settings,
    *,
    references: Sequence[tuple[ReferenceRole, Any]] = (),
    dictionary: Any = None,
    ledger: Ledger | None = None,
    command: str = "",
    now: datetime | None = None,
    progress: Progress = lambda step, done: None,
    while_open: WhileOpen = lambda scan, facts, findings: None,
) -> Audit:
    """Audit `data`. A reference is anything that `data` can be, an audit's JSON, or an `Audit`.

    Given the `ledger` of the run before, or an empty one, the audit keeps one for the next.
    """
    now = now or datetime.now(UTC)
    validate_options(settings)
    check_conditions(settings)
    described = read_dictionary(dictionary)
    with ExitStack() as stack:
        workers = stack.enter_context(workers_at(settings.scheduler))
        progress("Reading", 0.0)
        table = stack.enter_context(open_table(data, settings.read_request(), workers))
        settings = settings_for(table, settings)
        as_given = recorded(settings)
        check_conditions(settings, table)
        table = rows_where(table, settings.where, workers)
        progress("Counting", 0.25)
        scan = scan_table(table, settings, workers)
        watch = Watch(ledger, now) if ledger else None
        others = [open_reference(*each, scan, settings, stack, watch) for each in references]
        # A column that has just gone from the table is for the checks to report.
        gone = [*settings.reading.exclude, *(p.name for each in others for p in each.profiles)]
        names = dict.fromkeys([*scan.by_name, *gone])
        declared = declarations(described, settings.known, names, table.descriptions)
        known = {d.column: d.known for d in declared if d.known and d.column in scan.by_name}
        settings = replace(settings, known=known)
        protected = [entry.column for entry in declared if entry.protected]
        checked = run_checks(
            scan, settings, others, lambda name: progress(name, 0.5), protected=protected
        )
        done = triage(scan, checked.facts, settings, now.date())
        guard = _Guard(accounted(checked.runs, done))
        if watch:
            ledger = (
                guard("ledger", lambda: next_ledger(checked.scan, watch, done.findings)) or ledger
            )

        progress("Ranking", 0.7)
        ranking = guard("ranking", lambda: rank_features(scan, settings.depth, done))
        ranking = ranking or unranked(scan, done)
        progress("Describing", 0.9)
        exhibits = [
            exhibit
            for name, make in _exhibits(checked.scan, settings, others).items()
            for exhibit in guard(name, make) or ()
        ]
        related = (
            guard("target-plots", lambda: relations(scan, ranking.ranking, settings.edges)) or {}
        )
        recommendations = recommend(scan, done, ranking, {d.column for d in declared if d.keep})
        by_period = guard("stability", lambda: stability(checked.scan))
        dropped = (advice.column for advice in recommendations if advice.action == "drop")
        modelled = scan.setting_aside([*done.excluded, *dropped])
        groups = guard("protected-groups", lambda: protected_groups(modelled, protected, settings))
        while_open(checked.scan, checked.facts, done.findings)

    audit = Audit(
        to_confirm=ranking.questions,
        dataset=dataset_of(scan, [reference.name for reference in others]),
        target=target_of(scan),
        provenance=Provenance(
            version=version("featureaudit"),
            created=now.isoformat(timespec="seconds"),
            command=command,
            settings=as_given,
            files=(*table.files, *map(path_hash, files_of([dictionary]))),
        ),
        columns=tuple(replace(profile(c), relation=related.get(c.name)) for c in scan.columns),
        dictionary=declared,
        findings=tuple(done.findings),
        checks=tuple(guard.runs),
        ranking=with_information_values(ranking.ranking, related),
        methods=ranking.methods,
        selected=ranking.selected,
        scores=ranking.scores,
        stability=by_period,
        protected=groups or (),
        exhibits=(*ranking.exhibits, *exhibits),
        recommendations=recommendations,
        combinations=ranking.combinations,
        ledger=ledger,
    )
    return as_stored(judged(audit))


def _exhibits(
    scan: Scan, settings: Settings, references: Sequence[Reference]
) -> dict[str, Callable[[], list[Exhibit]]]:
    return {
        "associations": lambda: associations.exhibits(scan),
        "variance-inflation": lambda: components.inflation(scan),
        "principal-components": lambda: components.principal_components(scan),
        "drift": lambda: drift.exhibits(scan, settings.depth, references),
    }


@dataclass
class _Guard:
    """A part of the report that crashes is listed beside the checks, and the rest is kept."""

    runs: list[CheckRun]

    def __call__(self, name: str, make: Callable[[], Part]) -> Part | None:
        try:
            return make()
        except AuditError:
            raise
        except Exception as error:
            title = f"The report's {name.replace('-', ' ')}"
            why = "Without it, the report is incomplete."
            run = CheckRun(check=f"report/{name}", title=title, why=why, status="failed")
            self.runs.append(failed(run, error))
            return None
