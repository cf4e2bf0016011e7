"""Whether the table may be trained on, and what must be confirmed first."""

from typing import Literal

from featureaudit.result.base import Figure, Record

Status = Literal["stop", "review", "confirm", "clear"]
MOST_ASKED = 5  # Of the questions, so many are scored and shown first.


class Verdict(Record, frozen=True, kw_only=True):
    status: Status
    text: str  # A judgement, a colon, and its ground.


class Question(Record, frozen=True, kw_only=True):
    """A column that matters, of which nobody has said whether it is known before the prediction."""

    column: str
    score_without: Figure = None  # An estimate, to set against `Scores.honest`.
    twins: tuple[str, ...] = ()  # They carry much the same, so that score is without them too.
