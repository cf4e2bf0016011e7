"""The scores in words, for every format."""

import math

from featureaudit.phrasing import listed, percent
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


def measures(score: Score) -> list[str]:
    """The figures that stand beside an AUC."""
    found = [f"Gini {2 * score.value - 1:.3f}"] * (score.metric == "AUC")
    if score.ks is not None:
        found.append(f"KS {score.ks:.3f}")
    if score.average_precision is not None and score.lift is not None:
        rate = percent(score.positive_rate or 0)
        found.append(f"average precision {score.average_precision:.3f} at a base rate of {rate}")
        found.append(f"lift {score.lift:.1f}× in the top tenth")
    return found


def caveats(audit: Audit) -> list[str]:
    """Sentences to stand under the score."""
    honest, found = audit.scores.honest, list(audit.scores.caveats)
    shuffled = next(
        (e.figures.get("random") for e in audit.exhibits if e.key == "forward-score"), None
    )
    # An inferred time may be a mere attribute, such as a car's date of manufacture.
    gap = shuffled - honest.value - 2 * honest.error if honest and shuffled else 0
    if audit.dataset.time_inferred and gap > LEAST_GAP and honest and honest.interval:
        found.append(
            "The time column was inferred. If the rows to predict are no later than these, "
            f"expect {shuffled:.3f}, as on a random split."
        )
    if honest and audit.to_confirm:
        found.append("The score holds only if the columns to confirm are known in time.")
    return found


def expectation(audit: Audit) -> str:
    """What to expect of a model; empty if none was fitted."""
    honest, leaky = audit.scores.honest, inflated(audit)
    if honest is None:
        return ""
    contrast = f", not the {leaky.value:.3f} that the leaks give" if leaky else ""
    basis = (
        f"Cross-validated, {honest.folds}{'; ' * bool(measures(honest))}{listed(measures(honest))}."
    )
    return " ".join([f"Expect {stated(honest)}{contrast}.", basis, *caveats(audit)])
