"""How much each feature is worth, alone and in company."""

from typing import Literal

from featureaudit.result.base import Figure, Grid, Record
from featureaudit.result.charts import Chart


class Ranked(Record, frozen=True, kw_only=True):
    column: str
    rank: int | None  # The consensus; None for a column set aside.
    set_aside: str = ""  # Why, in a word or two.
    entropy: Figure = None
    mutual_information: Figure = None
    gain_ratio: Figure = None
    adjusted_information: Figure = None  # Mutual information less what chance gives.
    information_value: Figure = None  # For a binary target.
    sampled: bool = False  # Of the information measures.
    scores: dict[str, Figure] = {}  # By `Method.key`.
    ranks: dict[str, int] = {}  # By `Method.key`.
    rank_range: tuple[int, int] | None = None  # Under resampling.
    chosen: Figure = None  # The share of resamples in which it is selected.
    association: str = ""  # The correlation or test that suits the kinds, in words.
    boruta: Literal["confirmed", "tentative", "rejected"] | None = None


class Method(Record, frozen=True, kw_only=True):
    """A way of ranking or selecting, whether or not it ran."""

    key: str
    title: str  # Short enough to head a table column.
    family: Literal["filter", "embedded", "wrapper", "clustering"]
    description: str
    rows: int = 0
    not_run: str = ""


class Score(Record, frozen=True, kw_only=True):
    """A cross-validated score; larger is better."""

    metric: str  # "AUC" or "R²"
    value: float
    error: float  # One standard error.
    rows: int
    folds: str  # How the rows were split, in words.
    interval: tuple[float, float] | None = None  # 95%, of the score on fresh rows.
    # Of the class of interest, which is the rarer of two unless one is named:
    events: int | None = None  # Its rows in the table.
    ks: Figure = None  # The Kolmogorov–Smirnov distance between the classes' predictions.
    # These only if that class is rare or named:
    positive: str = ""
    positive_rate: Figure = None
    average_precision: Figure = None
    lift: Figure = None  # The rate of the class of interest in the top tenth, over that in all.


class Exhibit(Record, frozen=True, kw_only=True):
    """A titled piece of analysis that is no finding: the selection curve, PCA, a drift map."""

    key: str
    section: Literal["ranking", "redundancy", "drift", "changes"]
    title: str
    text: tuple[str, ...] = ()
    charts: tuple[Chart, ...] = ()
    tables: tuple[Grid, ...] = ()
    figures: dict[str, Figure] = {}  # The main numbers again, for programs.
    sampled: bool = False


class Scores(Record, frozen=True, kw_only=True):
    honest: Score | None = None  # Of the features that the advice keeps.
    leaky: Score | None = None  # The same, with the leaks put back.
    selected: Score | None = None
    caveats: tuple[str, ...] = ()  # Sentences to stand under the score.
