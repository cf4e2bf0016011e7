"""Measures of association, corrected for chance. Each takes arrays as well as numbers."""

from typing import Any

import numpy as np


def cramers_v(phi_squared: Any, rows: float, height: Any, width: Any) -> np.ndarray:
    """From χ² / rows, with Bergsma's correction."""
    bias = 1 / max(rows - 1, 1)
    room = np.minimum(*(side - 1 - (side - 1) ** 2 * bias for side in (height, width)))
    excess = phi_squared - (height - 1) * (width - 1) * bias
    return np.sqrt(np.clip(excess / np.where(room > 1e-9, room, np.inf), 0, 1))


def correlation_ratio(explained: Any, rows: Any, groups: Any) -> np.ndarray:
    """η, from the share of the variance that lies between the groups, as Kelley corrects it."""
    adjusted = 1 - (1 - explained) * (rows - 1) / np.maximum(rows - groups, 1)
    return np.sqrt(np.clip(np.where((rows > groups) & (groups > 1), adjusted, 0), 0, 1))
