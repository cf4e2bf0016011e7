"""What a run hands on to the next, beside its audit."""

from featureaudit.config.settings import Depth, Severity
from featureaudit.result import Audit, Finding
from featureaudit.result.base import Figure, Record
from featureaudit.result.changes import Event


class Known(Record, frozen=True, kw_only=True):
    """A finding that the team has been told of."""

    id: str
    check: str
    columns: tuple[str, ...] = ()
    key: str = ""
    # As they stood when it was last news, so that slow growth adds up to "worse" in the end.
    severity: Severity
    size: Figure = None
    accepted: bool = False
    depth: Depth = "standard"  # Of the run that last saw it.
    against_previous: bool = False
    absent: int = 0  # The runs since it was last found.

    @classmethod
    def of(cls, finding: Finding, audit: Audit) -> "Known":
        return cls(
            id=finding.id,
            check=finding.check,
            columns=finding.columns,
            key=finding.key,
            severity=finding.severity,
            size=finding.size,
            accepted=finding.accepted is not None,
            depth=audit.provenance.settings.depth,
            against_previous=finding.is_against("previous run"),
        )


class Memory(Record, frozen=True, kw_only=True):
    known: tuple[Known, ...] = ()
    # Acceptances, as id and reason, of changes that have since become the normal state.
    spent: tuple[tuple[str, str], ...] = ()
    # For an accepted id that drift findings knew only as an alias, those findings' own ids.
    successors: dict[str, tuple[str, ...]] = {}
    loads: dict[str, Severity] = {}  # The bad loads that have been news.
    unsent: tuple[Event, ...] = ()  # News that has yet to reach those to be notified.
    refreshed: str = ""  # When a run first saw this input, as an ISO timestamp.
    overdue: bool = False  # It has been said that the input is overdue.
    fail_on: Severity | None = None
    new_only: bool = False

    @property
    def unsettled(self) -> bool:
        """Whether a change from the previous run has been neither undone nor accepted.

        Comparing the next run with this one would then make a lasting fault look normal.
        """
        return any(
            known.against_previous and known.severity != "low" and not known.accepted
            for known in self.known
        )
