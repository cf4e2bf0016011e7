"""A feature's relation to the target changes.

Finds: A date from which a feature's correlation with the target weakens, reverses or strengthens,
although neither column need change by itself. A gradual change is reported as low.

Why: A model learns the average of the two relations, which holds on neither side. A relation that
appears late may be a leak that was introduced then.

Wrong when: The mix of rows changed, and the relation still holds within each sort of row.

Do: Find out whether the feature's meaning changed. Train on the later rows, or leave it out.
"""

from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.incidents import beside, incidents_of
from featureaudit.analyses.timeline.located import located
from featureaudit.analyses.timeline.relations import (
    FEWEST_BLOCKS,
    MOST_SCREENED,
    ROWS_PER_BLOCK,
    relation_changes,
)
from featureaudit.analyses.timeline.search import drift_over_time
from featureaudit.analyses.timeline.timeline import Timeline
from featureaudit.errors import NotRun
from featureaudit.facts.drift.dated import dated_facts
from featureaudit.facts.drift.severity import SERIOUS
from featureaudit.facts.fact import Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, *, serious: float = SERIOUS) -> Facts:
    target, drift = scan.need_target(), drift_over_time(scan)
    timeline = drift.timeline
    if timeline.size < FEWEST_BLOCKS * ROWS_PER_BLOCK:
        raise NotRun(
            f"It takes {FEWEST_BLOCKS * ROWS_PER_BLOCK} rows to follow a relation over time."
        )
    usable = set(model_inputs(scan))
    features = [c for c in drift.columns if c in usable and c.kind != "datetime"]
    if len(features) > MOST_SCREENED:
        yield f"Only the first {MOST_SCREENED:,} of {len(features):,} features were followed."
    changes = located(scan, relation_changes(drift, target, features))
    incidents = beside(timeline, incidents_of(scan), changes)
    yield from dated_facts(scan, "drift/relation", _remedy, serious, incidents=incidents)


def _remedy(change: Change, timeline: Timeline) -> str:
    return (
        "Find out whether its meaning or its coding changed on that date. Train on the later rows, "
        "or leave it out, and validate forward in time."
    )
