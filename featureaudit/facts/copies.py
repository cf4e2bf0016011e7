"""Facts about groups of columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from featureaudit.analyses.copies import Copy, why_kept
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.facts.fact import Fact, Facts, propose
from featureaudit.phrasing import counted, listed
from featureaudit.result import Grid
from featureaudit.scanning.scan import Scan

MOST_FINDINGS = 6
MOST_TABLE_ROWS = 30

Describer = Callable[[Copy], str]  # Gives a clause, such as "b equals a".


def bundled(findings: Sequence[Fact], what: str, remedy: str) -> Iterator[Fact]:
    """A finding for each group, or one for them all when they are many."""
    if len(findings) <= MOST_FINDINGS:
        yield from findings
        return
    columns = tuple(dict.fromkeys(name for finding in findings for name in finding.columns))
    rows = tuple((finding.message, finding.remedy) for finding in findings[:MOST_TABLE_ROWS])
    title = "The groups" if len(rows) == len(findings) else f"The first {len(rows)} groups"
    yield Fact(
        severity=min((finding.severity for finding in findings), key=SEVERITIES.index),
        columns=columns,
        message=f"{len(columns):,} columns form {len(findings):,} groups of {what}.",
        remedy=remedy,
        tables=(Grid(title=title, header=("What was found", "What to do"), rows=rows),),
        sampled=any(finding.sampled for finding in findings),
        proposals=tuple(proposal for finding in findings for proposal in finding.proposals),
    )


def on_rows(scan: Scan, exceptions: int) -> str:
    if exceptions:
        return f"on all but {exceptions:,} of {scan.rows:,} rows"
    return f"on all {scan.rows:,} rows"


def report_copies(
    scan: Scan, copies: Sequence[Copy], severity: Severity, what: str, describe: Describer
) -> Facts:
    by_keeper = defaultdict(list)
    for copy in copies:
        by_keeper[copy.keeper].append(copy)
    findings = [_finding(scan, group, severity, describe) for group in by_keeper.values()]
    yield from bundled(findings, what, "Keep one column of each group, as the table says.")
    yield f"{counted(len(copies), 'spare column')}."


def _finding(scan: Scan, copies: list[Copy], severity: Severity, describe: Describer) -> Fact:
    keeper, spares = copies[0].keeper, [copy.spare for copy in copies]
    sentences = [f"{describe(copy)} {on_rows(scan, copy.exceptions)}." for copy in copies]
    names, why = listed([spare.name for spare in spares]), why_kept(scan, keeper, spares)
    if any(copy.telling for copy in copies):
        remedy = (
            "The rows on which they disagree differ in the target, so find out why they disagree. "
            f"If that is known in time, keep {keeper.name} and a flag for the disagreement."
        )
    elif any(copy.loose for copy in copies):
        remedy = f"If the exceptions are mere errors, drop {names} and keep {keeper.name}: {why}."
    else:
        remedy = f"Drop {names}. Keep {keeper.name}: {why}."
    more = f" Likewise {listed([spare.name for spare in spares[1:]])}." if spares[1:] else ""
    common = keeper.real[1].max() >= 0.99 * keeper.real[1].sum()
    return Fact(
        severity="low" if common or all(copy.loose for copy in copies) else severity,
        columns=(keeper.name, *(spare.name for spare in spares)),
        message=" ".join(sentences) if len(sentences) <= 2 else sentences[0] + more,
        remedy=remedy,
        details=tuple(sentences[1:MOST_TABLE_ROWS]) if len(sentences) > 2 else (),
        proposals=tuple(
            propose(copy.spare, "drop" if copy.needless else "review", sentence)
            for copy, sentence in zip(copies, sentences, strict=True)
        ),
    )
