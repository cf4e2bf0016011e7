"""Changes over time, and against a reference."""
