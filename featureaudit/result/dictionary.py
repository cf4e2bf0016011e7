"""What the user has declared of the columns."""

from featureaudit.config.settings import Timing
from featureaudit.result.base import Record

KNOWN_AFTER = "known after"  # As `Ranked.set_aside`.


class Declaration(Record, frozen=True, kw_only=True):
    """A row of the data dictionary. The fields are its header."""

    column: str
    description: str = ""
    known: Timing | None = None
    protected: bool = False
    keep: bool = False
