"""Values that are missing, wrong or unfit for training."""
