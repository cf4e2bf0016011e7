"""Whether the target follows some order of the rows."""

from dataclasses import dataclass

import numpy as np

from featureaudit.checks.leakage import charts
from featureaudit.checks.leakage.cut_rules import fit_cuts
from featureaudit.checks.leakage.inquiry import Inquiry, support
from featureaudit.checks.leakage.strength import rank_correlation
from featureaudit.phrasing import percent
from featureaudit.result import Plot
from featureaudit.stats.counts import average_ranks


@dataclass(frozen=True)
class Following:
    strength: float  # 0 for chance, 1 for a perfect sort.
    wording: str


def following(inquiry: Inquiry, order: np.ndarray) -> Following:
    """How closely the target follows `order`, which has a number for each of the inquiry's rows."""
    known = ~np.isnan(order)
    if not inquiry.evidence.classifies:
        correlation = rank_correlation(order, inquiry.y)
        bits = -known.sum() / 2 * np.log2(max(1 - correlation**2, 1e-6))
        strength = correlation**2 * inquiry.beyond_chance(bits)
        return Following(strength, f"their rank correlation is {correlation:.3f}")
    options = [Following(0.0, "")]
    fit = fit_cuts(order, inquiry.classes)
    if fit and inquiry.beyond_chance(fit.bits):
        held = support(len(fit.numbers) - fit.errors, len(fit.numbers))
        options.append(Following(1 - fit.remaining, f"its ranges give the class {held}"))
    classes = inquiry.classes[known][np.argsort(order[known], kind="stable")]
    by_chance = np.sum((np.bincount(classes) / max(len(classes), 1)) ** 2)
    same = float(np.mean(classes[1:] == classes[:-1])) if len(classes) > 1 else 0.0
    if inquiry.beyond_chance(len(classes) * (same - by_chance)):
        wording = (
            f"{percent(same)} of neighbours share a class, against {percent(by_chance)} by chance"
        )
        # Neighbours alone are weaker evidence than whole ranges: any slow process gives some.
        options.append(Following(((same - by_chance) / (1 - by_chance)) ** 4, wording))
    return max(options, key=lambda option: option.strength)


def time_explains(inquiry: Inquiry, order: np.ndarray) -> bool:
    """Whether the order is that of time, which makes the pattern a trend and no leak."""
    time = inquiry.evidence.time
    return time is not None and abs(rank_correlation(order, inquiry.values(time))) > 0.95


def by_tenths(inquiry: Inquiry, subject: str, order: np.ndarray) -> Plot:
    ranks = average_ranks(np.nan_to_num(order, nan=np.inf))
    tenths = np.where(np.isnan(order), 10, (ranks - 1) * 10 // np.sum(~np.isnan(order))).astype(int)
    names = [*(f"{10 * k}–{10 * k + 10}%" for k in range(10)), "missing"]
    return charts.by_groups(inquiry, subject, names, tenths)
