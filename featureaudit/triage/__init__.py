"""From facts to findings: merged, graded and accepted once, with the fate of each column."""
