"""Fitters of rules that give one column from others: lookups, cuts and formulas."""
