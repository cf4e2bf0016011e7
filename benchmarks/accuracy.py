"""Whether page one's score is what a user gets, and what following the advice costs.

    python -m benchmarks.accuracy CORPUS [--only NAME ...] [--results FILE]

CORPUS holds tables and a manifest.json that lists their targets, times, leaks and identifiers;
those with no leak are used, beside synthetic tables. The judges are LightGBM with its defaults,
and a penalised linear model. They get their matrices from pandas and scikit-learn.
"""

import argparse
import json
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import featureaudit
from featureaudit.config.settings import ReadOptions
from featureaudit.reading import open_table

NEAR = {"AUC": 0.01, "R²": 0.03}
ADVICE, SELECTION = 0.005, 0.02
SMALL = 2_500  # A smaller table is split several times.
RESAMPLES, PERIODS = 25, 10

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Case:
    name: str
    frame: pd.DataFrame
    target: str
    classifies: bool
    time: str | None = None
    unused: tuple[str, ...] = ()  # Identifiers, which no user would give to a model.

    def moments(self, time: str) -> np.ndarray:
        """The share of the rows up to each one's time, which may be split over several columns."""
        ticks = self.frame.groupby([time] if time in self.frame else time.split(",")).ngroup()
        return ticks.rank(method="min", pct=True).to_numpy()

    def audit(self, rows: np.ndarray | slice = slice(None)) -> featureaudit.AuditResult:
        task = None if self.classifies else "regression"
        frame = self.frame.iloc[rows]
        return featureaudit.audit(frame, target=self.target, time=self.time, task=task)


def corpus_cases(folder: Path, only: list[str] | None) -> Iterator[Case]:
    for entry in json.loads((folder / "manifest.json").read_text()):
        if entry["leaks"] or entry["name"] not in (only or [entry["name"]]):
            continue
        with open_table(folder / entry["file"], ReadOptions()) as table:
            frame = pl.concat(part.load() for part in table.partitions)
            frame.columns = [field.name for field in table.fields]
        target, classifies = entry["target"], entry["task"] != "regression"
        absent = entry["placeholders"].get(target, [])
        frame = frame.drop_nulls(target).to_pandas()
        frame = frame[~frame[target].isin(absent if isinstance(absent, list) else [absent])]
        if frame.shape[1] > 2:
            yield Case(entry["name"], frame, target, classifies, entry["time"], tuple(entry["ids"]))


def synthetic_cases(seed: int) -> Iterator[Case]:
    """Rows, strong and weak features, the weak ones' weight, noise columns, and the intercept."""
    for name, (rows, strong, weak, weight, noise, intercept) in {
        "weak_rare": (20_000, 3, 77, 0.1, 0, -3.4),
        "weak_few_events": (2_400, 3, 40, 0.15, 0, -3.4),
        "weak_in_noise": (12_000, 2, 30, 0.12, 50, 0),
        "weak_numbers": (8_000, 3, 60, 0.1, 20, None),
        "few_in_noise": (8_000, 5, 0, 0, 45, -1),
        "xor": (4_000, 0, 0, 0, 40, 0),
    }.items():
        random = np.random.default_rng([seed, rows, noise])
        matrix = random.normal(size=(rows, strong + weak + noise))
        signal = matrix @ np.repeat([0.7, weight, 0], [strong, weak, noise])
        if name == "xor":
            signal = 2 * np.sign(matrix[:, 0] * matrix[:, 1])
        outcome = signal + random.logistic(size=rows)
        frame = pd.DataFrame(matrix).add_prefix("x")
        frame["y"] = outcome if intercept is None else (outcome + intercept > 0).astype(int)
        yield Case(name, frame, "y", intercept is not None)


def splits(case: Case, time: str | None, repeats: int) -> list[Split]:
    """Forward from three quarters and from half of the rows; or in four, with copies together."""
    if time:
        order = case.moments(time)
        return [
            (np.flatnonzero(order <= at), np.flatnonzero((order > at) & (order <= at + 0.25)))
            for at in (0.75, 0.5)
        ]
    frame = case.frame.drop(columns=list(case.unused))
    copies = pd.util.hash_pandas_object(frame, index=False)
    kind = StratifiedGroupKFold if case.classifies else GroupKFold
    return [
        split
        for seed in range(repeats)
        for split in kind(4, shuffle=True, random_state=seed).split(
            frame, frame[case.target], copies
        )
    ]


def as_it_comes(case: Case) -> pd.DataFrame:
    """What a user would give a model with no audit."""
    frame = case.frame.drop(columns=[case.target, *case.unused, *filter(None, [case.time])])
    for name, kind in frame.dtypes.items():
        if kind.kind == "M":
            frame[name] = (frame[name] - pd.Timestamp(0)).dt.days
        elif kind.kind not in "biuf":
            frame[name] = frame[name].astype("str").astype("category")
    return frame.set_axis([f"c{place}" for place in range(frame.shape[1])], axis=1)


def judge(case: Case, kind: str) -> Any:
    if kind == "trees":
        model = lightgbm.LGBMClassifier if case.classifies else lightgbm.LGBMRegressor
        return model(verbose=-1, n_jobs=1, force_col_wise=True)
    return LogisticRegression(max_iter=300) if case.classifies else RidgeCV(np.logspace(-1, 4, 6))


def plain_linear(model: Any) -> Any:
    labels = OneHotEncoder(handle_unknown="ignore", max_categories=100, sparse_output=False)
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    by_kind = (labels, make_column_selector(dtype_include="category"))
    return make_pipeline(make_column_transformer(by_kind, remainder=numbers), model)


def predictions(case: Case, model: Any, features: pd.DataFrame, split: Split) -> np.ndarray:
    train, test = split
    model.fit(features.iloc[train], case.frame[case.target].iloc[train])
    if not case.classifies:
        return model.predict(features.iloc[test])
    shares = pd.DataFrame(model.predict_proba(features.iloc[test]), columns=model.classes_)
    return shares.reindex(columns=np.unique(case.frame[case.target]), fill_value=0).to_numpy()


def score(case: Case, rows: np.ndarray, predicted: np.ndarray) -> float:
    truth = case.frame[case.target].to_numpy()
    if not case.classifies:
        return r2_score(truth[rows], predicted)
    sides = np.unique(truth, return_inverse=True)[1][rows, None] == np.arange(predicted.shape[1])
    present = [at for at in range(sides.shape[1]) if 0 < sides[:, at].sum() < len(rows)]
    present = present[-1:] if sides.shape[1] == 2 else present
    return float(np.mean([roc_auc_score(sides[:, at], predicted[:, at]) for at in present]))


def loss(
    case: Case, tests: list[np.ndarray], plain: list, advised: list, time: str | None
) -> tuple[float, float]:
    """The mean over the splits, and its standard error by the bootstrap: of periods, if timed."""
    random, moments = np.random.default_rng(0), time and case.moments(time)

    def gap(resample: bool) -> float:
        gaps = []
        for rows, a, b in zip(tests, plain, advised, strict=True):
            at = np.argsort(moments[rows]) if time else np.arange(len(rows))
            if resample and time:
                periods = np.array_split(at, PERIODS)
                at = np.concatenate([periods[p] for p in random.integers(0, PERIODS, PERIODS)])
            elif resample:
                at = random.choice(at, len(at))
            gaps.append(score(case, rows[at], a[at]) - score(case, rows[at], b[at]))
        return float(np.nanmean(gaps))

    return gap(False), float(np.std([gap(True) for _ in range(RESAMPLES)]))


def measure(case: Case) -> dict[str, Any]:
    whole, small = case.audit(), len(case.frame) < SMALL
    promised = whole.scores.honest
    time = whole.dataset.time if "forward" in promised.folds else None
    features, plain = case.frame.drop(columns=case.target), as_it_comes(case)
    each = splits(case, time, 3 if small else 1)
    pipeline = make_pipeline(whole.transformer(), judge(case, "trees"))
    got = np.mean([score(case, s[1], predictions(case, pipeline, features, s)) for s in each])

    # From here on, the audit never sees the rows that it is judged on.
    each = each[: 4 if small else 1]
    audits = [case.audit(train) for train, _ in each]
    tests, found = [test for _, test in each], {}
    for kind in ("trees", "linear"):
        model = judge(case, kind) if kind == "trees" else plain_linear(judge(case, kind))
        base = [predictions(case, model, plain, split) for split in each]
        for label in ("advice", "selected"):
            advised = []
            for audit, split in zip(audits, each, strict=True):
                only = label == "selected" and bool(audit.selected)
                steps = audit.transformer(selected_only=only, output=kind), judge(case, kind)
                advised.append(predictions(case, make_pipeline(*steps), features, split))
            found[f"{kind} {label}"] = loss(case, tests, base, advised, time)
            if (kind, label) == ("trees", "advice"):
                unseen = [score(case, *pair) for pair in zip(tests, advised, strict=True)]
    return {
        "table": case.name,
        "rows": len(case.frame),
        "metric": promised.metric,
        "forward": bool(time),
        "promised": promised.value,
        "got": float(got),
        "unseen": [[*a.scores.honest.interval, s] for a, s in zip(audits, unseen, strict=True)],
        "features": plain.shape[1],
        "selected": [len(audit.selected) for audit in (whole, *audits)],
        "losses": found,
    }


def row(result: dict[str, Any]) -> str:
    split = "forward" if result["forward"] else "random"
    cells = [
        result["table"],
        f"{result['metric']}, {split}",
        *(f"{result[key]:.3f}" for key in ("promised", "got")),
        f"{result['selected'][0]:,} of {result['features']:,}",
        *(f"{mean:+.3f} ± {error:.3f}" for mean, error in result["losses"].values()),
    ]
    return f"| {' | '.join(cells)} |"


def summary(results: list[dict[str, Any]]) -> None:
    gaps = {r["table"]: abs(r["promised"] - r["got"]) / NEAR[r["metric"]] for r in results}
    far = [name for name, gap in gaps.items() if gap > 1]
    print(f"\nPage one is near on {len(gaps) - len(far)} of {len(gaps)} tables; not on {far}.")
    for forward in (False, True):
        unseen = [each for r in results if r["forward"] == forward for each in r["unseen"]]
        inside = sum(low <= got <= high for low, high, got in unseen)
        print(f"Forward={forward}: {inside} of {len(unseen)} unseen scores are in the interval.")
    for key in results[0]["losses"]:
        bar = ADVICE if key.endswith("advice") else SELECTION
        losses = {result["table"]: result["losses"][key] for result in results}
        worst = max(losses, key=lambda name: losses[name][0])
        beyond = [name for name, (mean, error) in losses.items() if mean - 2 * error > bar]
        means = [mean for mean, _ in losses.values()]
        print(
            f"{key}: mean loss {np.mean(means):+.4f}, median {np.median(means):+.4f}, worst "
            f"{losses[worst][0]:+.3f} ({worst}); over {bar} beyond noise: {beyond}."
        )


def _saved(path: Path) -> dict[str, dict[str, Any]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = path.read_text().splitlines() if path.exists() else []
    return {result["table"]: result for result in map(json.loads, lines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", help="names of tables")
    parser.add_argument("--seed", type=int, default=1, help="of the synthetic tables")
    parser.add_argument(
        "--results",
        type=Path,
        default=Path("benchmarks/.work/accuracy.jsonl"),
        help="a JSON Lines file, to resume from",
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    synthetic = [c for c in synthetic_cases(options.seed) if c.name in (options.only or [c.name])]
    losses = "trees, advice | trees, selected | linear, advice | linear, selected"
    print(f"| table | score | page one | LightGBM | selected | {losses} |\n{'|---' * 9}|")
    for case in (*corpus_cases(options.corpus, options.only), *synthetic):
        if case.name not in (results := _saved(options.results)):
            results[case.name] = measure(case)
            with options.results.open("a") as file:
                print(json.dumps(results[case.name]), file=file)
        print(row(results[case.name]), flush=True)
    summary(list(_saved(options.results).values()))


if __name__ == "__main__":
    main()
