"""What happened to each column over time. The checks beside this package report it."""
