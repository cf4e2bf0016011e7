"""Features kept, held-out score and CPU time: featureaudit beside mrmr-selection and Boruta.

    python -m benchmarks.selection CORPUS [--only NAME ...] [--limit 60] [--work FOLDER]

CORPUS holds tables and a manifest.json that lists their targets, leaks and identifiers; those with
no leak are used. Every tool selects on the same two thirds of the rows. A random forest and
boosting are then fitted to those rows, and their mean prediction is scored on the other third.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import ensemble

from benchmarks.peers import Peer
from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.execution.workers import Threads
from featureaudit.models.folds import Fold, split_rows
from featureaudit.models.inputs import Inputs
from featureaudit.models.quiet import quietly
from featureaudit.models.response import Response
from featureaudit.ranking.ranking import rank_features
from featureaudit.reading import open_table
from featureaudit.scanning.passes import scan_table
from featureaudit.scanning.scan import Scan
from featureaudit.triage.triage import Triaged

MOST_ROWS = 15_000
FEWEST_FEATURES = 2
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# The clock starts after the imports, and ends the process when its CPU time is up.
_START = """
import json, signal, time, warnings, numpy as np, pandas as pd
warnings.simplefilter("ignore")
given = np.load(data)
X, y, classifies = given["X"], given["y"], bool(given["classifies"])
signal.setitimer(signal.ITIMER_PROF, float(given["limit"]))
started = time.process_time()
"""
_END = """
seconds = time.process_time() - started
json.dump([[int(place) for place in kept], seconds], open(out, "w"))
"""
MRMR = Peer(
    "mrmr-selection",
    "mrmr-selection==0.2.8",
    f"""import mrmr{_START}
select = mrmr.mrmr_classif if classifies else mrmr.mrmr_regression
kept = select(pd.DataFrame(X), pd.Series(y), K=int(given["size"]), n_jobs=1, show_progress=False)
{_END}""",
)
BORUTA = Peer(
    "Boruta",
    "Boruta==0.4.3 pandas",
    f"""import boruta, sklearn.ensemble as models{_START}
forest = models.RandomForestClassifier if classifies else models.RandomForestRegressor
selector = boruta.BorutaPy(forest(max_depth=5), n_estimators="auto", random_state=0)
kept = np.flatnonzero(selector.fit(X, y).support_)
{_END}""",
)
TOOLS = ("featureaudit", MRMR.name, BORUTA.name)


@dataclass(frozen=True)
class Result:
    kept: int
    score: float
    seconds: float = 0.0


def scanned(data: Path | pl.DataFrame, target: str, exclude: tuple[str, ...] = ()) -> Scan:
    with open_table(data, ReadOptions(exclude=exclude)) as table:
        return scan_table(table, Settings(target=target), Threads())


def judge(matrix: np.ndarray, response: Response, fold: Fold) -> float:
    if not matrix.shape[1]:
        return response.trivial
    forest = {"n_estimators": 100, "min_samples_leaf": 2, "random_state": 0}
    inputs, truth, held = matrix[fold.train], response.values[fold.train], matrix[fold.test]
    if response.classes:
        models = (
            ensemble.RandomForestClassifier(**forest),
            ensemble.HistGradientBoostingClassifier(random_state=0),
        )
        shares = np.mean([model.fit(inputs, truth).predict_proba(held) for model in models], axis=0)
        predicted = shares if response.multiclass else shares[:, 1]
    else:
        models = (
            ensemble.RandomForestRegressor(max_features=0.5, **forest),
            ensemble.HistGradientBoostingRegressor(random_state=0),
        )
        predicted = np.mean([model.fit(inputs, truth).predict(held) for model in models], axis=0)
    return float(response.score(predicted, fold.test, fold.train))


def run_peer(peer: Peer, work: Path, given: Path) -> tuple[list[int], float] | None:
    """The places kept and the seconds taken; None if its time ran out."""
    out = given.with_suffix(".json")
    status = subprocess.run(peer.command(work, given, out), env=os.environ | ONE_THREAD).returncode
    if status > 0:
        raise SystemExit(f"{peer.name} failed.")
    return None if status else json.loads(out.read_text())


def compare(scan: Scan, work: Path, limit: float) -> dict[str, Result]:
    rows, columns, target = scan.labelled(MOST_ROWS), scan.usable, scan.need_target()
    response = Response.of_target(scan, rows)
    fold = split_rows(response, 3, seed=1)[0]
    matrix = Inputs.of(columns, rows).matrix(response, fold.train)

    cells = {column.name: column.cells[rows[fold.train]] for column in (*columns, target)}
    training = scanned(pl.DataFrame(cells), target.name)
    started = time.process_time()
    selected = rank_features(training, "standard", Triaged()).selected
    ours = [place for place, column in enumerate(columns) if column.name in selected]
    chosen = {"all": (range(len(columns)), 0.0), TOOLS[0]: (ours, time.process_time() - started)}

    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder) / "given.npz"
        data = {"X": matrix[fold.train].astype(float), "y": response.values[fold.train]}
        np.savez(given, classifies=response.classes, size=max(len(ours), 1), limit=limit, **data)
        for peer in (MRMR, BORUTA):
            if found := run_peer(peer, work, given):
                chosen[peer.name] = found
    with quietly():
        return {
            name: Result(len(kept), judge(matrix[:, sorted(kept)], response, fold), seconds)
            for name, (kept, seconds) in chosen.items()
        }


def cell(result: Result | None, limit: float) -> str:
    if result is None:
        return f"over {limit:g} s"
    seconds = f" / {result.seconds:.1f} s" if result.seconds else ""
    return f"{result.kept:,} / {result.score:.3f}{seconds}"


def summary(tables: list[dict[str, Result]]) -> None:
    print("\n| tool | tables finished | median share kept | mean score against all | median time |")
    print("|---|---|---|---|---|")
    for tool in TOOLS:
        done = [(results[tool], results["all"]) for results in tables if tool in results]
        if done:
            share = np.median([own.kept / everything.kept for own, everything in done])
            change = np.mean([own.score - everything.score for own, everything in done])
            seconds = np.median([own.seconds for own, _ in done])
            print(f"| {tool} | {len(done)} | {share:.0%} | {change:+.3f} | {seconds:.1f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", help="names in the manifest")
    parser.add_argument("--limit", type=float, default=60, help="CPU seconds a peer has a table")
    parser.add_argument(
        "--work", type=Path, default=Path("benchmarks/.work"), help="for environments"
    )
    options = parser.parse_args()

    print(f"| table | metric | all features | {' | '.join(TOOLS)} |\n{'|---' * 6}|")
    tables = []
    for entry in json.loads((options.corpus / "manifest.json").read_text()):
        if entry["leaks"] or entry["name"] not in (options.only or [entry["name"]]):
            continue
        exclude = (*entry["ids"], *filter(None, [entry["time"]]))
        scan = scanned(options.corpus / entry["file"], entry["target"], exclude)
        if len(scan.usable) >= FEWEST_FEATURES:
            tables.append(compare(scan, options.work, options.limit))
            cells = " | ".join(cell(tables[-1].get(n), options.limit) for n in ("all", *TOOLS))
            metric = "AUC" if scan.classifies else "R²"
            print(f"| {entry['name']} | {metric} | {cells} |", flush=True)
    summary(tables)


if __name__ == "__main__":
    main()
