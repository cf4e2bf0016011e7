"""The ids of drift findings: what keeps two changes apart, and one the same from run to run."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.facts.fact import Fact
from featureaudit.result.findings import finding_id
from featureaudit.scanning.clock import as_dates
from featureaudit.scanning.outline import DAY

# Real changes cluster on the 1st and the 15th, so a key's month turns at about the 20th.
MONTH_OFFSET = 12 * DAY


def dated_keys(timeline: Timeline, what: str, place: int, slack: int) -> list[str]:
    """The key of a change, then those that another estimate of its date could give it.

    Without the month, a later change would take over the id of one that has left a rolling window.
    """
    if not timeline.calendar:
        return [what]
    reach = min(2 * slack + timeline.size // 200, timeline.size // 12) + 1
    moments = timeline.moments[np.r_[place, max(place - reach, 0) : timeline.size][: 2 * reach + 2]]
    months = as_dates(moments + MONTH_OFFSET).astype("M8[M]")
    return [f"{what} near {month}" for month in dict.fromkeys([months[0], *np.unique(months)])]


def identified(check: str, keyed: Sequence[tuple[Fact, list[str]]]) -> Iterator[Fact]:
    """Each fact under its first key. The others become aliases, unless another fact has them."""
    taken = {(fact.columns, keys[0]) for fact, keys in keyed}
    turns: Counter[tuple[tuple[str, ...], str]] = Counter()
    for fact, (key, *others) in keyed:
        turns[own := (fact.columns, key)] += 1
        free = (other for other in others if (fact.columns, other) not in taken)
        aliases = {finding_id(check, fact.columns, other): fact.size for other in free}
        key += f", {turns[own]}" * (turns[own] > 1)
        yield replace(fact, key=key, aliases=fact.aliases | aliases)


def also_listed(check: str, facts: Sequence[Fact]) -> list[Fact]:
    """Stored acceptances and histories may know these facts as one finding on all their columns."""
    if len(facts) < 2:
        return list(facts)
    whole = finding_id(check, (fact.columns[0] for fact in facts), facts[0].key)
    return [replace(fact, aliases={whole: facts[0].size}) for fact in facts]
