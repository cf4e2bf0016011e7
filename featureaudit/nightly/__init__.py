"""Configured audits, their history and their schedules."""
