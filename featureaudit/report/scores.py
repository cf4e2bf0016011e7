"""The scores in words, for every format."""

from featureaudit.result import Audit, Score


def interval(score: Score) -> str:
    """As in "0.91 to 0.93"; empty for an audit that was stored without one."""
    return "{:.2f} to {:.2f}".format(*score.interval) if score.interval else ""


def stated(score: Score) -> str:
    """As in "AUC 0.921 (0.91 to 0.93)"."""
    span = f" ({interval(score)})" if score.interval else ""
    return f"{score.metric} {score.value:.3f}{span}"


def inflated(audit: Audit) -> Score | None:
    """The score with the leaks put back, if it is really higher."""
    honest, leaky = audit.scores.honest, audit.scores.leaky
    return leaky if honest and leaky and leaky.value > honest.value + honest.error else None


def caveats(audit: Audit) -> list[str]:
    """Sentences to stand under the score."""
    unconfirmed = audit.scores.honest and audit.to_confirm
    return ["That holds only if the columns to confirm are known in time."] if unconfirmed else []


def expectation(audit: Audit) -> str:
    """What to expect of a model; empty if none was fitted."""
    honest, leaky = audit.scores.honest, inflated(audit)
    if honest is None:
        return ""
    contrast = f", not the {leaky.value:.3f} that the leaks give" if leaky else ""
    return " ".join([f"Expect {stated(honest)}{contrast}.", *caveats(audit)])
