"""Overviews that the report shows whether or not anything was flagged."""
