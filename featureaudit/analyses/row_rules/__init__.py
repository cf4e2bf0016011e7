"""Rules that nearly all rows obey: one file proposes each kind, and `search.py` confirms them."""
