"""A model's score forward in time, beside its score on a random split."""

from featureaudit.analyses.copies import model_inputs
from featureaudit.analyses.timeline.timeline import timeline_of
from featureaudit.config.settings import Depth
from featureaudit.models.scoring import held_out_score
from featureaudit.result import Score
from featureaudit.scanning.scan import Scan


def both_scores(scan: Scan, depth: Depth) -> tuple[Score, Score]:
    """Forward in time, and at random."""
    timeline_of(scan)  # Declines without a time column that can be trusted.
    forward = held_out_score(scan, model_inputs(scan), depth, "forward")
    return forward, held_out_score(scan, model_inputs(scan), depth, "random")
