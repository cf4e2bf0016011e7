"""Reports, rendered from the result alone."""
