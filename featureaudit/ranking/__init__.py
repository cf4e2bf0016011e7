"""Ways to rank and select the features, and their consensus."""
