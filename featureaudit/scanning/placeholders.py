"""Values that stand for "missing". They are found between the passes, and masked from then on."""

from collections.abc import Sequence

from featureaudit.scanning.outline import Outline


def find_placeholders(outlines: Sequence[Outline]) -> list[tuple[float, ...]]:
    """The encoded placeholder values of each column."""
    return [(-999.0,) if o.kind == "numeric" and -999 in o.levels[:1] else () for o in outlines]
