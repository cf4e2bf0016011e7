"""The whole result: everything that any report shows."""

from featureaudit.config.settings import Settings, Task
from featureaudit.result.advice import Combination, Recommendation
from featureaudit.result.base import Record
from featureaudit.result.changes import Changes
from featureaudit.result.columns import ColumnProfile
from featureaudit.result.dictionary import Declaration
from featureaudit.result.findings import CheckRun, Finding
from featureaudit.result.formats import TableFormat
from featureaudit.result.groups import Protected, Stability
from featureaudit.result.ledger import Ledger
from featureaudit.result.ranking import Exhibit, Method, Ranked, Scores
from featureaudit.result.verdict import Question, Verdict

FORMAT_VERSION = 1


class Dataset(Record, frozen=True, kw_only=True):
    name: str
    rows: int
    columns: int
    sample_rows: int  # Equal to `rows` when nothing was sampled.
    checksum: str = ""  # SHA-256, in hexadecimal.
    reading: tuple[str, ...] = ()  # How the file was read, a sentence per decision.
    format: TableFormat | None = None  # The same, for `apply` and the transformer.
    time: str | None = None
    time_inferred: bool = False
    group: str | None = None
    references: tuple[str, ...] = ()


class Target(Record, frozen=True, kw_only=True):
    name: str
    task: Task
    rows: int  # Those whose target is known.
    classes: tuple[str, ...] = ()  # Of two, the second is the one whose share is plotted.
    counts: tuple[int, ...] = ()
    event: str = ""  # For classes: what event rates count, as in "defaulted is yes".


class Provenance(Record, frozen=True, kw_only=True):
    version: str
    created: str  # An ISO timestamp, in UTC.
    command: str  # Repeats the audit; holds no password.
    settings: Settings
    files: tuple[str, ...] = ()  # A hash of the path of each input file, to protect it.


class Audit(Record, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    verdict: Verdict | None = None  # Filled in on opening an audit that was stored without it.
    to_confirm: tuple[Question, ...] = ()  # Most suspect first.
    dataset: Dataset
    target: Target | None = None
    provenance: Provenance
    columns: tuple[ColumnProfile, ...]
    dictionary: tuple[Declaration, ...] = ()  # With what `known` declares.
    findings: tuple[Finding, ...]  # Most pressing first.
    checks: tuple[CheckRun, ...]
    ranking: tuple[Ranked, ...]
    methods: tuple[Method, ...] = ()
    selected: tuple[str, ...] = ()
    scores: Scores = Scores()
    stability: Stability | None = None
    protected: tuple[Protected, ...] = ()
    exhibits: tuple[Exhibit, ...] = ()
    recommendations: tuple[Recommendation, ...]
    combinations: tuple[Combination, ...] = ()
    changes: Changes | None = None
    ledger: Ledger | None = None  # Kept by `run`, and with `previous`.
    history: str = ""  # The index of the runs, as a URL relative to the report.
