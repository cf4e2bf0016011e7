"""Columns with so many values that a model can memorise them."""
