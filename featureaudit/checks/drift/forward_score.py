"""A model does worse on later rows.

Finds: A model that scores clearly lower when it is trained on earlier rows and tested on later ones
than when the rows are split at random.

Why: The random split lets it learn from the future, so that score will not be met in use.

Wrong when: The earlier folds simply have fewer rows to learn from, or have not seen every season.

Do: Quote the forward score, and choose between models on forward splits.
"""

import math

from featureaudit.analyses.forward_score import both_scores
from featureaudit.analyses.timeline.timeline import timeline_of
from featureaudit.config.settings import Depth
from featureaudit.facts.drift.dated import axis_note
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan


def run(scan: Scan, depth: Depth, *, lost_share: float = 0.25) -> Facts:
    forward, random = both_scores(scan, depth)
    figures = (
        f"{forward.metric} {forward.value:.2f} forward in time, "
        f"against {random.value:.2f} on a random split"
    )
    yield f"{figures}."
    skill = random.value - (0.5 if random.metric == "AUC" else 0.0)
    lost = random.value - forward.value
    if (
        lost >= max(lost_share * skill, 2 * math.hypot(forward.error, random.error))
        and skill >= 0.1
    ):
        groups = ("The forward split also keeps each group to one side.",) if scan.group else ()
        yield Fact(
            severity="low",
            columns=(),
            message=f"A random split flatters a model of this table: it scores {figures}.",
            remedy="Quote the forward score, and choose between models on forward splits.",
            details=(*axis_note(timeline_of(scan)), *groups),
            sampled=forward.rows < int(scan.need_target().bin_rows[:-1].sum()),
            size=round(lost / skill, 3),
        )
