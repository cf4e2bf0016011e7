"""Two passes of mergeable summaries, which turn a table into evidence."""
