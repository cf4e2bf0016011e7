"""What the drift checks say, and the charts that show it."""
