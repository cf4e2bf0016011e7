"""The scores in words, for every format."""

import math

from featureaudit.phrasing import percent
from featureaudit.result import Audit, Score

LEAST_GAP = 0.005


def interval(score: Score) -> str:
    """As in "0.91 to 0.93"; empty for an audit that was stored without one."""
    if score.interval is None:
        return ""
    low, high = score.interval  # Rounded outwards, so that it holds the score as shown.
    return f"{math.floor(100 * low) / 100:.2f} to {math.ceil(100 * high) / 100:.2f}"


def stated(score: Score) -> str:
    """As in "AUC 0.921 (0.91 to 0.93)"."""
    span = f" ({interval(score)})" if score.interval else ""
    return f"{score.metric} {score.value:.3f}{span}"


def inflated(audit: Audit) -> Score | None:
    """The score with the leaks put back, if it is really higher."""
    honest, leaky = audit.scores.honest, audit.scores.leaky
    if not (honest and leaky):
        return None
    return leaky if leaky.value > honest.value + max(honest.error, LEAST_GAP) else None


def rare_class(score: Score) -> str:
    """A sentence, if one class is rare or was named."""
    if None in (score.average_precision, score.lift, score.positive_rate):
        return ""
    return (
        f"For {score.positive}, on {percent(score.positive_rate or 0)} of the rows, average "
        f"precision is {score.average_precision:.2f}, and lift in the top tenth {score.lift:.1f}."
    )


def caveats(audit: Audit) -> list[str]:
    """Sentences to stand under the score."""
    proviso = "The score holds only if the columns to confirm are known in time."
    return [*audit.scores.caveats, *[proviso] * bool(audit.scores.honest and audit.to_confirm)]


def expectation(audit: Audit) -> str:
    """What to expect of a model; empty if none was fitted."""
    honest, leaky = audit.scores.honest, inflated(audit)
    if honest is None:
        return ""
    split = f", {honest.folds}" if honest.interval else ""
    contrast = f", not the {leaky.value:.3f} that the leaks give" if leaky else ""
    sentences = [f"Expect {stated(honest)}{split}{contrast}.", rare_class(honest), *caveats(audit)]
    return " ".join(filter(None, sentences))
