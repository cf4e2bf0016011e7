"""One model's held-out score within each segment."""

import numpy as np

from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.segments import FEWEST_ROWS, Segment, segmentations_of
from featureaudit.config.settings import Depth
from featureaudit.errors import NotRun
from featureaudit.models.scoring import scores_by_level
from featureaudit.result import Score
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.scan import Scan

MOST_SCORED = 50


def leading_segments(scan: Scan) -> list[Segment]:
    """The largest segments of the column that was named, or else of the one that suits best."""
    scan.need_target()
    for segments in segmentations_of(scan):
        return [Segment(segments, code) for code in range(min(segments.size, MOST_SCORED))]
    if named := scan.segment or scan.group:
        raise NotRun(f"No two levels of {named.name} have {FEWEST_ROWS} rows in the sample.")
    raise NotRun("No column was given with --segment, and none was chosen.")


@analysis
def segment_scores(scan: Scan, depth: Depth) -> dict[Segment, Score]:
    segments = leading_segments(scan)
    of = segments[0].of
    scores = scores_by_level(
        scan,
        model_inputs(scan),
        depth,
        of.column,
        lambda c: np.minimum(of.codes_in(c), len(segments)),
    )
    return {segment: scores[segment.code] for segment in segments if segment.code in scores}
