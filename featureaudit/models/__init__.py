"""Model inputs, folds and held-out scores, shared by the checks and the ranking."""
