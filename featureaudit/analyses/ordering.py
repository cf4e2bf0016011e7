"""Whether the target follows some order of the rows."""

import numpy as np

from featureaudit.analyses.labelled import Labelled
from featureaudit.phrasing import percent, support
from featureaudit.rules.cuts import fit_cuts
from featureaudit.stats.counts import rank_correlation


def following(sample: Labelled, order: np.ndarray) -> tuple[float, str]:
    """How closely the target follows `order`, from 0 for chance to 1 for a perfect sort; and
    that in words. `order` has a number for each of the labelled rows."""
    known = ~np.isnan(order)
    if not sample.scan.classifies:
        correlation = rank_correlation(order, sample.y)
        bits = -known.sum() / 2 * np.log2(max(1 - correlation**2, 1e-6))
        strength = correlation**2 * sample.beyond_chance(bits)
        return strength, f"their rank correlation is {correlation:.3f}"
    options = [(0.0, "")]
    fit = fit_cuts(order, sample.classes)
    if fit and sample.beyond_chance(fit.bits):
        held = support(len(fit.numbers) - fit.errors, len(fit.numbers))
        options.append((1 - fit.remaining, f"its ranges give the class {held}"))
    classes = sample.classes[known][np.argsort(order[known], kind="stable")]
    by_chance = np.sum((np.bincount(classes) / max(len(classes), 1)) ** 2)
    same = float(np.mean(classes[1:] == classes[:-1])) if len(classes) > 1 else 0.0
    if sample.beyond_chance(len(classes) * (same - by_chance)):
        wording = (
            f"{percent(same)} of neighbours share a class, against {percent(by_chance)} by chance"
        )
        # Neighbours alone are weaker evidence than whole ranges: any slow process gives some.
        options.append((((same - by_chance) / (1 - by_chance)) ** 4, wording))
    return max(options, key=lambda option: option[0])


def time_explains(sample: Labelled, order: np.ndarray) -> bool:
    """Whether the order is that of time, which makes the pattern a trend and no leak."""
    time = sample.scan.time
    return time is not None and abs(rank_correlation(order, sample.values(time))) > 0.95
