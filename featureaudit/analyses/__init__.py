"""Named analyses that several checks share. Each is computed on first use."""
