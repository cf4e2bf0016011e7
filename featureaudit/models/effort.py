"""How much work each depth puts into the models."""

from dataclasses import dataclass

from featureaudit.config.settings import Depth


@dataclass(frozen=True)
class Effort:
    rows: int  # That the ranking's folds share out. The score takes the whole sample.
    tree_rows: int  # That one tree sees; each tree draws its own.
    fewest_trees: int
    folds: int
    boruta_rounds: int = 0
    boosting_rounds: int = 0  # At the least.
    costly: bool = False  # Forward selection and all the baselines.

    def trees(self, rows: int) -> int:
        """Up to four times as many when they are small."""
        return round(self.fewest_trees * min(max(self.tree_rows / rows, 1) ** 0.5, 4))


EFFORTS: dict[Depth, Effort] = {
    "quick": Effort(8_000, 0, 0, folds=4),
    "standard": Effort(16_000, 4_000, 7, folds=4, boruta_rounds=20, boosting_rounds=40),
    "deep": Effort(40_000, 8_000, 16, folds=8, boruta_rounds=40, boosting_rounds=100, costly=True),
}
