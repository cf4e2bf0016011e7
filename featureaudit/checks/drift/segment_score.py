"""A model does much worse in one segment.

Finds: A segment, such as a place or a product, in which a model keeps less than half the held-out
skill that it has in the others. It is medium if the column was given with --segment or --group.

Why: The table's score hides it. The segment's features may be broken, or mean something else there.

Wrong when: The target is simply harder to predict there.

Do: Look at that segment's data. Give it a model of its own, or do not use the model there.
"""

import numpy as np

from featureaudit import phrasing
from featureaudit.analyses.segment_scores import segment_scores
from featureaudit.analyses.segments import scatter
from featureaudit.config.settings import Depth
from featureaudit.facts.fact import Fact, Facts
from featureaudit.scanning.scan import Scan

SURE = 3.0  # In standard errors.
LEAST_SKILL = 0.2  # An AUC of 0.6. With less, there is little to lose.


def run(scan: Scan, depth: Depth, *, lost_share: float = 0.5) -> Facts:
    scores = segment_scores(scan, depth)
    yield f"Scored {phrasing.counted(len(scores), 'segment')}."
    for segment, score in scores.items() if len(scores) > 1 else ():
        others = np.array([s.value for other, s in scores.items() if other != segment])
        usual, chance = float(np.median(others)), 0.5 if score.metric == "AUC" else 0.0
        # Segments differ by more than their errors, and a few folds give a rough error.
        rows = np.count_nonzero(segment.of.codes == segment.code)
        error = max(score.error, scatter(others - usual), (1 - chance) / np.sqrt(rows))
        lost, skill = usual - score.value, usual - chance
        if skill < LEAST_SKILL * (1 - chance):
            continue
        if lost >= max(lost_share * skill, SURE * error):
            yield Fact(
                severity="medium" if segment.of.named else "low",
                columns=(segment.of.column.name,),
                message=(
                    f"A model does much worse in {segment.name}: {score.metric} "
                    f"{score.value:.2f}, against a median of {usual:.2f} in the other segments."
                ),
                remedy=(
                    "Look for a fault in its features or its labels. If there is none, give it a "
                    "model of its own, or do not rely on the model there."
                ),
                segment=segment.shown,
                details=segment.note,
                sampled=not scan.complete,
                key=segment.key,
                size=round(min(lost / skill, 1.0), 3),
                group="scores by segment",
                stands_if_dropped=True,
            )
