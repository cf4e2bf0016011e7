"""A feature's relation to the target changes.

Finds: A date from which a feature's correlation with the target weakens, reverses or strengthens,
although neither column need change by itself. A gradual change is reported as low.

Why: A model learns the average of the two relations, which holds on neither side. A relation that
appears late may be a leak that was introduced then.

Wrong when: The mix of rows changed, and the relation still holds within each sort of row.

Do: Find out whether the feature's meaning changed. Train on the later rows, or leave it out.
"""

from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.stakes import SERIOUS
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.incidents import by_date
from featureaudit.analyses.timeline.relations import (
    FEWEST_BLOCKS,
    MOST_SCREENED,
    ROWS_PER_BLOCK,
    relation_changes,
)
from featureaudit.analyses.timeline.search import history_of, together
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.errors import NotRun
from featureaudit.facts.drift.reporting import findings_of, owned_by
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious: float = SERIOUS) -> Facts:
    target, history = scan.need_target(), history_of(scan)
    timeline = history.timeline
    if timeline.size < FEWEST_BLOCKS * ROWS_PER_BLOCK:
        raise NotRun(
            f"It takes {FEWEST_BLOCKS * ROWS_PER_BLOCK} rows to follow a relation over time."
        )
    usable = set(model_inputs(scan))
    features = [c for c in history.columns if c in usable and c.kind != "datetime"]
    if len(features) > MOST_SCREENED:
        yield f"Only the first {MOST_SCREENED:,} of {len(features):,} features were followed."
    explained = [e for p in owned_by(scan, "unreliable_period") for e in p.unreliable or ()]
    changes = [
        change
        for change in relation_changes(history, target, features)
        if not any(together(edge, change.start, change.slack, timeline) for edge in explained)
    ]
    yield from findings_of(scan, by_date(timeline, changes), _remedy, serious)


def _remedy(change: Change, timeline: Timeline) -> str:
    return (
        "Find out whether its meaning or its coding changed on that date. Train on the later rows, "
        "or leave it out, and validate forward in time."
    )
