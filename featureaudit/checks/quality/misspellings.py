"""Misspelt and shortened labels.

Finds: Rare labels that are a few keystrokes from a much commoner one, in a column whose real labels
are further apart; and abbreviations such as `LF` that stand where another column calls for `Low
Fat`. It is medium from the share `share` of the rows, unless the exceptions could well be natural.

Why: A model takes each for a level of its own, and learns nothing from its few rows.

Wrong when: Two real labels are nearly alike, and one of them is rare.

Do: Replace each by the label that was meant.
"""

from featureaudit.config.settings import Settings
from featureaudit.facts.fact import Facts
from featureaudit.facts.rows import learned
from featureaudit.scanning.scan import Scan

REMEDY = "Replace each by the label that was meant."


def run(scan: Scan, settings: Settings, *, share: float = 0.001) -> Facts:
    return learned(
        scan, settings, "spellings", share, "spelling list", "have misspelt labels", REMEDY
    )
