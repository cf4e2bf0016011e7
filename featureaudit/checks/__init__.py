"""The checks: one file each, found by their place in this package."""
