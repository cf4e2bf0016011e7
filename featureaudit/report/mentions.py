"""All that the findings and the drift tables say of each column, gathered under its name."""

from collections import defaultdict

from featureaudit.result import Audit, Finding

FEW_COLUMNS = 5


def findings_by_column(audit: Audit) -> dict[str, list[tuple[Finding, str]]]:
    """Each finding with its message; or, if it is of many columns, with what concerns this one."""
    titles = {run.check: run.title for run in audit.checks}
    found = defaultdict(list)
    for finding in audit.findings:
        own = {row[0]: row[1] for table in finding.tables for row in table.rows if len(row) == 2}
        general = finding.message
        if len(finding.columns) > FEW_COLUMNS:
            general = (
                f"{titles.get(finding.check, finding.check)}: {len(finding.columns):,} columns."
            )
        for name in dict.fromkeys((*finding.columns, *(p.column for p in finding.proposals))):
            found[name].append((finding, own[name] if name in own.get(name, "") else general))
    return found


def distances_by_column(audit: Audit) -> dict[str, list[str]]:
    """A line for each table of drift in which the column has a row."""
    found = defaultdict(list)
    for exhibit in (e for e in audit.exhibits if e.section in ("drift", "changes")):
        for table in (table for table in exhibit.tables if table.header[0] == "Column"):
            for name, *cells in table.rows:
                pairs = zip(table.header[1:], cells, strict=True)
                figures = ", ".join(f"{title} {cell}" for title, cell in pairs if cell)
                found[name].append(f"{exhibit.title}: {figures}.")
    return found
