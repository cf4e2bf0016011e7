"""A model does worse on later rows.

Finds: A model that scores clearly lower when it is trained on earlier rows and tested on later ones
than when the rows are split at random.

Why: The random split lets it learn from the future, so that score will not be met in use.

Wrong when: The earlier folds simply have fewer rows to learn from, or have not seen every season.

Do: Quote the forward score, and choose between models on forward splits.
"""

import math

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.drift.history.timeline import timeline_of
from featureaudit.checks.drift.reporting import axis_note
from featureaudit.models.scoring import held_out_score
from featureaudit.result import Finding, Score
from featureaudit.scanning.evidence import Evidence

ORDER = 35


def both_scores(evidence: Evidence) -> tuple[Score, Score]:
    """Forward in time, and at random."""
    timeline_of(evidence)  # Declines without a time column that can be trusted.
    forward = held_out_score(evidence, evidence.usable, "forward")
    return forward, held_out_score(evidence, evidence.usable, "random")


def run(evidence: Evidence, *, lost_share: float = 0.25) -> Outcome:
    forward, random = both_scores(evidence)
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
        groups = ("The forward split also keeps each group to one side.",) if evidence.group else ()
        yield Finding(
            severity="low",
            columns=(),
            message=f"A random split flatters a model of this table: it scores {figures}.",
            remedy="Quote the forward score, and choose between models on forward splits.",
            details=(*axis_note(timeline_of(evidence)), *groups),
            sampled=forward.rows < int(evidence.need_target().bin_rows[:-1].sum()),
            size=round(lost / skill, 3),
        )
