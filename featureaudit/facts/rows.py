"""Facts about particular rows."""

from collections.abc import Sequence

from msgspec.structs import asdict

from featureaudit.analyses.row_rules.search import Broken, broken_rules, proposed_of
from featureaudit.config.settings import CheckOptions, Settings
from featureaudit.facts.fact import Fact, Facts
from featureaudit.phrasing import counted
from featureaudit.result import Finding
from featureaudit.rules.flags import Flag
from featureaudit.scanning.scan import Scan

USERS_RULES = "quality/rule"
FEWEST_HARMFUL = 3
MOST_APART = 4  # More findings of one check than this are told as one, with a table.
SEE_THEM = "--flagged-rows lists them."


class RowFact(Fact, frozen=True, kw_only=True):
    flag: Flag


def flagging(fact: Fact, flag: Flag) -> RowFact:
    return RowFact(**asdict(fact), flag=flag)


def flags_by_finding(
    facts: Sequence[Fact], findings: Sequence[Finding]
) -> list[tuple[Finding, Flag]]:
    """Each flag with the finding that triage made of its fact, alone or merged with others."""
    flags = []
    for fact in (fact for fact in facts if isinstance(fact, RowFact)):
        own = [
            finding
            for finding in findings
            if (finding.check, finding.key) == (fact.check, fact.key)
            and set(fact.columns) <= set(finding.columns)
        ]
        if own:
            flags.append((min(own, key=lambda finding: len(finding.columns)), fact.flag))
    return flags


def on_rows(count: int, scan: Scan) -> str:
    return f"on {count:,} of {scan.rows:,} rows"


def learned(
    scan: Scan, settings: Settings, kind: str, share: float, noun: str, plural: str, remedy: str
) -> Facts:
    """The facts of a check of learned rules. They are medium from `share` of the rows."""
    stated = settings.rules if settings.checks.get(USERS_RULES, CheckOptions()).enabled else ()
    found = broken_rules(scan, stated)[kind]
    yield f"{counted(proposed_of(scan, kind), noun)} considered; {len(found)} with exceptions."
    for broken in found:
        yield _fact(scan, broken, share, plural * (len(found) > MOST_APART), remedy)


def is_harmful(rows: int, share: float, scan: Scan) -> bool:
    return rows >= max(FEWEST_HARMFUL, int(share * scan.rows))


def _fact(scan: Scan, broken: Broken, share: float, plural: str, remedy: str) -> Fact:
    rule, details = broken.rule, []
    message = f"{rule.fault} {on_rows(broken.rows, scan)}"
    if broken.told_elsewhere:
        message += f" (and on {broken.told_elsewhere:,} that another finding covers)"
    if broken.subgroup:
        column, level = broken.subgroup
        value = "".join(column.show.examples([level])) or "one particular value"
        details.append(f"Most are rows where {column.name} is {value}, so it may be meant.")
    serious = rule.telling and not broken.subgroup and is_harmful(broken.rows, share, scan)
    return RowFact(
        severity="medium" if serious else "low",
        columns=tuple(column.name for column in rule.columns),
        message=f"{message}, {rule.example}." if rule.example else f"{message}.",
        plural=plural,
        remedy=f"{remedy} {SEE_THEM}",
        details=tuple(details),
        tables=(rule.table,) if rule.table else (),
        key=rule.key,
        size=broken.rows / scan.rows,
        stands_if_dropped=True,
        flag=broken.flag,
    )
