"""Labels that have yet to arrive look like an outage of the target, and are none."""

from datetime import datetime

from featureaudit.facts.fact import Fact
from featureaudit.scanning.outline import DAY
from featureaudit.scanning.scan import Scan


def is_awaited(scan: Scan, fact: Fact) -> bool:
    late, target = scan.late, scan.target
    if not (late and target and fact.at) or fact.until:
        return False
    # An outage is dated on a sample, and from where the labels begin to thin out.
    earliest = late.start - (late.end - late.start) / 2 - 2 * DAY
    recent = datetime.fromisoformat(f"{fact.at}T00:00Z").timestamp() >= earliest
    return recent and (fact.check, fact.columns) == ("drift/outage", (target.name,))
