"""Facts about groups of columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from featureaudit.analyses.copies import Copy, exceptions_tell, is_loose, is_spare, why_kept
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted, listed
from featureaudit.result import Action, Grid, Proposal
from featureaudit.scanning.scan import Scan

MOST_FINDINGS = 6
MOST_TABLE_ROWS = 30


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
    scan: Scan,
    copies: Sequence[Copy],
    severity: Severity,
    what: str,
    describe: Callable[[Copy], str],
) -> Facts:
    """`describe` gives a clause, such as "b equals a"."""
    by_keeper = defaultdict(list)
    for copy in copies:
        by_keeper[copy.keeper].append(copy)
    findings = [_finding(scan, group, severity, describe) for group in by_keeper.values()]
    yield from bundled(findings, what, "Keep one column of each group, as the table says.")
    yield f"{counted(len(copies), 'spare column')}."


def _finding(
    scan: Scan, copies: list[Copy], severity: Severity, describe: Callable[[Copy], str]
) -> Fact:
    keeper, spares = copies[0].keeper, [copy.spare for copy in copies]
    sentences = [f"{describe(copy)} {on_rows(scan, copy.exceptions)}." for copy in copies]
    telling = [exceptions_tell(scan, copy) for copy in copies]
    loose = [is_loose(scan, copy) for copy in copies]
    actions: list[Action] = ["drop" if is_spare(scan, copy) else "review" for copy in copies]
    names = listed([spare.name for spare in spares])
    if any(telling):
        remedy = (
            "The rows on which they disagree differ in the target, so find out why they disagree. "
            f"If that is known in time, keep {keeper.name} and a flag for the disagreement."
        )
    elif any(loose):
        why = why_kept(scan, keeper, spares)
        remedy = f"If the exceptions are mere errors, drop {names} and keep {keeper.name}: {why}."
    else:
        remedy = f"Drop {names}. Keep {keeper.name}: {why_kept(scan, keeper, spares)}."
    more = f" Likewise {listed([spare.name for spare in spares[1:]])}." if spares[1:] else ""
    common = keeper.real[1].max() >= 0.99 * keeper.real[1].sum()
    return Fact(
        severity="low" if common or all(loose) else severity,
        columns=(keeper.name, *(spare.name for spare in spares)),
        message=" ".join(sentences) if len(sentences) <= 2 else sentences[0] + more,
        remedy=remedy,
        details=tuple(sentences[1:MOST_TABLE_ROWS]) if len(sentences) > 2 else (),
        proposals=tuple(
            Proposal(column=spare.name, action=action, reason=sentence)
            for spare, action, sentence in zip(spares, actions, sentences, strict=True)
        ),
    )
