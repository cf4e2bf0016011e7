"""What the methods have found so far. Columns go by their place among the usable ones."""

from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from featureaudit.ranking.boruta import BorutaVerdict
from featureaudit.ranking.consensus import consensus
from featureaudit.ranking.selection import Idle, Selection
from featureaudit.ranking.vote import Vote
from featureaudit.result import Combination, Exhibit, Method, Scores
from featureaudit.scanning.column import Column


@dataclass
class Standings:
    columns: tuple[Column, ...]
    methods: tuple[Method, ...]  # All that apply to this kind of audit.
    votes: list[Vote] = field(default_factory=list)
    not_run: str = ""  # Why the methods without a vote have none.
    associations: list[str] = field(default_factory=list)
    boruta: dict[int, BorutaVerdict] = field(default_factory=dict)
    selected: np.ndarray = field(default_factory=lambda: np.arange(0))
    scores: Scores = field(default_factory=Scores)
    exhibits: list[Exhibit] = field(default_factory=list)
    combinations: tuple[Combination, ...] = ()
    selection: Selection | None = None  # If models were fitted.
    idle: Idle | None = None
    calendar: tuple[str, ...] | None = None
    sampled: bool = False  # Whether the exhibits come from only some of the rows.

    def proven(self) -> np.ndarray:
        """Whether each column is selected or confirmed."""
        proven = np.zeros(len(self.columns), bool)
        proven[self.selected] = True
        proven[[place for place, verdict in self.boruta.items() if verdict == "confirmed"]] = True
        return proven

    def scores_of(self, method: Method) -> np.ndarray:
        """Zero where the method gave none."""
        found = (vote.scores for vote in self.votes if vote.method is method)
        return np.nan_to_num(next(found, np.zeros(len(self.columns))))

    def ranks(self) -> np.ndarray:
        return consensus(self.votes, self.proven())

    def account(self) -> tuple[Method, ...]:
        """Each method with the rows that it ran on, or why it did not run."""
        ran = {vote.method.key: vote.account() for vote in self.votes}
        return tuple(ran.get(m.key) or replace(m, not_run=self.not_run) for m in self.methods)
