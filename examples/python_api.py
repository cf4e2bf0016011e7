"""Audit a frame, read the result and save it. Writes into the current folder."""

from pathlib import Path

import polars as pl

import featureaudit

loans = pl.read_csv(Path(__file__).with_name("loans.csv"), try_parse_dates=True)
result = featureaudit.audit(loans, target="defaulted", time="applied_on")

print(result.verdict)
for severity, message in result.findings.select("severity", "message").iter_rows():
    print(f"{severity:>8}  {message}")
print("Known before the prediction?", ", ".join(result.to_confirm["column"]))
print(result.ranking.drop_nulls("rank").sort("rank").select("rank", "column", "gain_ratio").head())
print("Selected:", ", ".join(result.selected))

result.save("loans-audit.html", "loans-audit.json")
assert featureaudit.load("loans-audit.json").selected == result.selected
