"""Small tables over time for the drift tests."""

import numpy as np
import polars as pl

from tests.helpers import findings_of

START = np.datetime64("2023-01-01")


class Days:
    """Rows spread evenly over some days, with a few columns of noise."""

    def __init__(self, rows=2_190, days=730, seed=0):
        self.random = np.random.default_rng(seed)
        self.rows = rows
        self.day = np.arange(rows) * days // rows
        self.dates = START + self.day

    def noise(self, mean=0.0, spread=1.0):
        return self.random.normal(mean, spread, self.rows)

    def labels(self, *names):
        return self.random.choice(names, self.rows)

    def since(self, first, last="9999-01-01"):
        return (self.dates >= np.datetime64(first)) & (self.dates <= np.datetime64(last))

    def frame(self, **columns):
        columns = {"date": self.dates, "other": self.noise(), **columns}
        return pl.DataFrame(columns, nan_to_null=True).sample(fraction=1, shuffle=True, seed=0)

    def findings(self, target=None, **columns):
        return drift(self.frame(**columns), time="date", target=target)


def drift(frame, **settings):
    return findings_of("drift/", frame, **{"depth": "quick", **settings})


def only(findings, check):
    assert [finding.check for finding in findings] == [f"drift/{check}"]
    return findings[0]


def alarms(findings):
    return [finding.message for finding in findings if finding.severity != "low"]


def days_off(finding, date):
    return abs(int((np.datetime64(finding.at) - np.datetime64(date)).astype(int)))
