"""Findings about groups of columns."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.redundancy.copies import Copy, unfit, why_kept
from featureaudit.checks.redundancy.screen import Pair
from featureaudit.config.settings import SEVERITIES, Severity
from featureaudit.phrasing import counted, listed, number
from featureaudit.result import Action, Finding, Grid, Proposal
from featureaudit.scanning.column import Column
from featureaudit.scanning.evidence import Evidence
from featureaudit.stats.counts import crosstab
from featureaudit.stats.pairwise import surely_related

MOST_FINDINGS = 6
MOST_TABLE_ROWS = 30
SPARE_EXCEPTIONS = 0.01  # With more, the columns may differ in meaning.


def bundled(findings: Sequence[Finding], what: str, remedy: str) -> Iterator[Finding]:
    """A finding for each group, or one for them all when they are many."""
    if len(findings) <= MOST_FINDINGS:
        yield from findings
        return
    columns = tuple(dict.fromkeys(name for finding in findings for name in finding.columns))
    rows = tuple((finding.message, finding.remedy) for finding in findings[:MOST_TABLE_ROWS])
    title = "The groups" if len(rows) == len(findings) else f"The first {len(rows)} groups"
    yield Finding(
        severity=min((finding.severity for finding in findings), key=SEVERITIES.index),
        columns=columns,
        message=f"{len(columns):,} columns form {len(findings):,} groups of {what}.",
        remedy=remedy,
        tables=(Grid(title=title, header=("What was found", "What to do"), rows=rows),),
        sampled=any(finding.sampled for finding in findings),
        proposals=tuple(proposal for finding in findings for proposal in finding.proposals),
    )


def unreported(evidence: Evidence, pairs: Iterable[Pair]) -> list[Pair]:
    """The pairs whose likeness no finding has told of, not even an accepted one."""
    told: dict[str, set[str]] = defaultdict(set)
    for finding in evidence.findings:
        if finding.family == "redundancy" and finding.check != "redundancy/linear-combination":
            for name in finding.columns:
                told[name].add(finding.id)
    return [(left, right) for left, right in pairs if told[left.name].isdisjoint(told[right.name])]


def on_rows(evidence: Evidence, exceptions: int) -> str:
    if exceptions:
        return f"on all but {exceptions:,} of {evidence.rows:,} rows"
    return f"on all {evidence.rows:,} rows"


def formula(subject: Column, terms: Sequence[tuple[float, Column]], constant: float) -> str:
    """As in "F = 1.8 × C + 32"; without its numbers if a column's values are withheld."""
    if any(c.hidden or c.kind == "datetime" for c in (subject, *(c for _, c in terms))):
        return f"{subject.name} is a linear function of {listed([c.name for _, c in terms])}"
    parts = [
        (weight, f"{number(abs(weight))} × {c.name}".removeprefix("1 × ")) for weight, c in terms
    ]
    if len(parts) > 8:
        parts[7:] = [(1, f"({len(parts) - 7} more terms)")]
    if constant:
        parts.insert(
            0 if parts[0][0] < 0 < constant else len(parts), (constant, number(abs(constant)))
        )
    text = " ".join(f"{'−' if weight < 0 else '+'} {part}" for weight, part in parts)
    return f"{subject.name} = {text[2:] if text[0] == '+' else '−' + text[2:]}"


def report_copies(
    evidence: Evidence,
    copies: Sequence[Copy],
    severity: Severity,
    what: str,
    describe: Callable[[Copy], str],
) -> Outcome:
    """`describe` gives a clause, such as "b equals a"."""
    by_keeper = defaultdict(list)
    for copy in copies:
        by_keeper[copy.keeper].append(copy)
    findings = [_finding(evidence, group, severity, describe) for group in by_keeper.values()]
    yield from bundled(findings, what, "Keep one column of each group, as the table says.")
    yield f"{counted(len(copies), 'spare column')}."


def _finding(
    evidence: Evidence, copies: list[Copy], severity: Severity, describe: Callable[[Copy], str]
) -> Finding:
    keeper, spares = copies[0].keeper, [copy.spare for copy in copies]
    sentences = [f"{describe(copy)} {on_rows(evidence, copy.exceptions)}." for copy in copies]
    telling = [_telling(evidence, copy) for copy in copies]
    loose = [copy.exceptions > max(SPARE_EXCEPTIONS * evidence.rows, 3) for copy in copies]
    actions: list[Action] = [
        "review" if any(p) else "drop" for p in zip(telling, loose, strict=True)
    ]
    names = listed([spare.name for spare in spares])
    moot = keeper.role == "feature" and unfit(evidence, keeper)
    if moot:
        remedy = "Keep none of them: each is already set aside for another reason."
    elif any(telling):
        remedy = (
            "The rows on which they disagree differ in the target, so find out why they disagree. "
            f"If that is known in time, keep {keeper.name} and a flag for the disagreement."
        )
    elif any(loose):
        why = why_kept(evidence, keeper, spares)
        remedy = f"If the exceptions are mere errors, drop {names} and keep {keeper.name}: {why}."
    else:
        remedy = f"Drop {names}. Keep {keeper.name}: {why_kept(evidence, keeper, spares)}."
    more = f" Likewise {listed([spare.name for spare in spares[1:]])}." if spares[1:] else ""
    common = keeper.real[1].max() >= 0.99 * keeper.real[1].sum()
    return Finding(
        severity="low" if moot or common or all(loose) else severity,
        columns=(keeper.name, *(spare.name for spare in spares)),
        message=" ".join(sentences) if len(sentences) <= 2 else sentences[0] + more,
        remedy=remedy,
        details=tuple(sentences[1:MOST_TABLE_ROWS]) if len(sentences) > 2 else (),
        proposals=tuple(
            Proposal(column=spare.name, action=action, reason=sentence)
            for spare, action, sentence in zip(spares, actions, sentences, strict=True)
        ),
    )


def _telling(evidence: Evidence, copy: Copy) -> bool:
    """Whether the exceptions predict the target, as a delivery abroad may predict fraud."""
    if not copy.exceptions or evidence.target is None:
        return False
    rows = evidence.labelled()
    target = evidence.target.codes[rows]
    odd = copy.rule(copy.keeper.values[rows], copy.spare.values[rows])
    return surely_related(crosstab(odd, target, (2, evidence.target.size)))
