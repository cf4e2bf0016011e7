"""What a check states, and the wording and charts that several checks share."""
