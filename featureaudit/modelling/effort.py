"""How much work each depth puts into the models."""

from dataclasses import dataclass

from featureaudit.settings import Depth


@dataclass(frozen=True)
class Effort:
    rows: int  # That the folds share out.
    tree_rows: int  # That one tree sees; each tree draws its own.
    forest_rows: int  # Summed over a forest's trees, so small tables get more trees.
    most_trees: int
    folds: int
    boruta_rounds: int = 0
    boosting_rounds: int = 0
    costly: bool = False  # Forward selection and all the baselines.

    def trees(self, rows: int) -> int:
        return min(self.forest_rows // max(min(rows, self.tree_rows), 1), self.most_trees)


EFFORTS: dict[Depth, Effort] = {
    "quick": Effort(8_000, 0, 0, 0, folds=4),
    "standard": Effort(16_000, 4_000, 28_000, 40, folds=4, boruta_rounds=20, boosting_rounds=21),
    "deep": Effort(
        40_000, 8_000, 128_000, 100, folds=8, boruta_rounds=40, boosting_rounds=90, costly=True
    ),
}
