"""The evidence, turned into the profiles and target plots of the result."""
