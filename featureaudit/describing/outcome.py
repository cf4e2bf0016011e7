"""The one figure that sums up the target in a group of rows: an event's rate, or a mean."""

import numpy as np

from featureaudit.result import Figure
from featureaudit.scanning.disclosure import FEWEST_ROWS
from featureaudit.scanning.scan import Scan


def _last_is_event(scan: Scan) -> bool:
    return scan.task == "binary" or scan.positive is not None


def has_two_sides(scan: Scan) -> bool:
    """Whether the event stands for the target. Among several classes, one must hold most rows."""
    sizes = scan.need_target().bin_rows[:-1]
    return _last_is_event(scan) or (scan.classifies and 2 * sizes.max() > sizes.sum())


def event_of(scan: Scan) -> tuple[np.ndarray, str]:
    """Which of the target's bins count as the event, and that in words.

    It is the positive class, if one is named; of two, the second; of more, any but the commonest.
    """
    target = scan.need_target()
    sizes = target.bin_rows[:-1]
    codes = np.arange(len(sizes))
    if _last_is_event(scan):
        last = scan.classes[-1]
        return codes == last, f"{target.name} is {target.bin_names[last]}"
    return codes != sizes.argmax(), f"{target.name} is not {target.bin_names[sizes.argmax()]}"


def rates(events: np.ndarray, table: np.ndarray) -> list[Figure]:
    """In each row of a table of groups × the target's bins."""
    return ratios(table[:, events].sum(axis=1), table.sum(axis=1))


def means(scan: Scan, groups: np.ndarray, size: int) -> list[Figure]:
    """A numeric target's, or its percentile's if it is hidden. `groups` numbers the sample."""
    target, rows = scan.need_target(), scan.labelled()
    _, values = target.show.axis("", target.values[rows])
    return ratios(np.bincount(groups[rows], values, size), np.bincount(groups[rows], None, size))


def ratios(sums: np.ndarray, rows: np.ndarray) -> list[Figure]:
    """None where the rows are so few that the figure would tell of single ones."""
    pairs = zip(sums.tolist(), rows.tolist(), strict=True)
    return [total / count if count >= FEWEST_ROWS else None for total, count in pairs]
