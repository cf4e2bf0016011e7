"""Columns that repeat each other."""
