import msgspec
import numpy as np
import polars as pl
import pytest

from featureaudit.models import quiet
from featureaudit.models.redrawing import redrawn
from featureaudit.ranking.ranking import rank_features
from featureaudit.scanning import sampling
from featureaudit.triage.triage import Exclusion, Triaged
from tests.helpers import ranking_of, scan_of


@pytest.fixture
def random():
    return np.random.default_rng(0)


def noise(random, rows, columns):
    return {f"n{place}": random.normal(size=rows) for place in range(columns)}


def analysis_of(table, target="y", **settings):
    analysis = ranking_of(table, target=target, **settings)
    msgspec.json.encode(analysis)  # Fails on a stray numpy value.
    return analysis


def exhibit(analysis, key):
    return next(exhibit for exhibit in analysis.exhibits if exhibit.key == key)


def mixed_table(kind, rows=500):
    """`size` and `colour` matter, and `echo` only repeats `size` with noise."""
    random = np.random.default_rng(1)
    size, colour = random.normal(size=rows), random.integers(0, 5, rows)
    y = size + 2 * (colour % 2) + random.normal(size=rows) / 3
    return noise(random, rows, 3) | {
        "size": np.where(random.random(rows) < 0.02, np.nan, size),
        "echo": size + random.normal(size=rows),
        "colour": [f"tint{code}" for code in colour],
        "shop": [f"s{code}" for code in random.integers(0, 25, rows)],
        "y": {"binary": y > 1, "multiclass": np.digitize(y, [0, 1, 2]), "regression": y}[kind],
    }


@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_the_real_causes_are_selected_confirmed_and_first(kind):
    analysis = analysis_of(mixed_table(kind))
    assert {"size", "colour"} <= set(analysis.selected) <= {"size", "colour", "echo"}
    assert {entry.column for entry in analysis.ranking[:2]} == {"size", "colour"}
    for entry in analysis.ranking:
        assert (entry.boruta == "confirmed") == (entry.column in ("size", "colour", "echo"))
        assert entry.rank_range[0] <= entry.rank <= entry.rank_range[1]
    for key in ("forest", "boosting"):
        assert max(entry.scores[key] for entry in analysis.ranking) == pytest.approx(100)
    assert [method.key for method in analysis.methods if method.not_run] == ["forward"]

    [curve] = exhibit(analysis, "curve").charts
    assert int(curve.categories[curve.marks[0].at]) == len(analysis.selected)
    assert analysis.scores.selected.value > analysis.scores.honest.value - 0.015
    assert [entry.chosen for entry in analysis.ranking[:2]] == [1, 1]
    assert analysis.ranking[-1].chosen == 0


@pytest.mark.parametrize("kind", ["binary", "regression"])
def test_deep_adds_forward_selection_and_the_baselines(kind):
    analysis = analysis_of(mixed_table(kind, rows=150), depth="deep")
    assert not [method for method in analysis.methods if method.not_run]
    first = {entry.column for entry in analysis.ranking if entry.ranks.get("forward", 9) <= 2}
    assert first == {"size", "colour"}
    scores = {k: v for k, v in exhibit(analysis, "baselines").figures.items() if "selected" in k}
    trivial = scores.pop("Trivial predictor: selected")
    assert len(scores) == (6 if kind == "binary" else 5)
    assert min(scores.values()) > trivial + 0.25


def test_quick_selects_by_a_rule_and_says_so():
    analysis = analysis_of(mixed_table("regression"), depth="quick")
    assert {"size", "colour"} <= set(analysis.selected) <= {"size", "colour", "echo"}
    assert analysis.scores.honest is None
    assert "quick" in exhibit(analysis, "model-free-selection").text[0]
    assert all(bool(m.not_run) == (m.family != "filter") for m in analysis.methods)


@pytest.mark.parametrize(("columns", "depth"), [(40, "standard"), (400, "standard"), (40, "quick")])
def test_an_xor_pair_is_selected_from_noise(random, columns, depth):
    a, b = random.normal(size=(2, 500))
    table = noise(random, 500, columns) | {"a": a, "b": b, "y": (a > 0) ^ (b > 0)}
    analysis = analysis_of(table, depth=depth)
    assert set(analysis.selected) == {entry.column for entry in analysis.ranking[:2]} == {"a", "b"}
    if depth == "standard":
        assert [entry.boruta for entry in analysis.ranking[:2]] == ["confirmed"] * 2
        figures = exhibit(analysis, "pairs").figures
        assert max(figures["a"], figures["b"]) < 0.6 < 0.95 < figures["a + b"]
        assert exhibit(analysis, "pairs").tables[0].rows[0][-1] == "yes"


@pytest.mark.parametrize("depth", ["quick", "standard"])
@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_a_shuffled_target_selects_nothing(random, kind, depth):
    table = mixed_table(kind)
    analysis = analysis_of(table | {"y": random.permutation(table["y"])}, depth=depth)
    assert (analysis.selected, analysis.combinations, analysis.scores.selected) == ((), (), None)


def test_selecting_among_many_columns_does_not_flatter_the_score(random):
    analysis = analysis_of(noise(random, 60, 1_500) | {"y": np.arange(60) % 2})
    [line] = exhibit(analysis, "curve").charts[0].series
    assert analysis.selected == ()
    assert np.mean(line.y) < 0.65
    assert "confirmed" not in {entry.boruta for entry in analysis.ranking}


def test_a_feature_that_only_names_the_group_is_not_selected(random):
    person = np.repeat(np.arange(40), 10)
    table = {"person": person, "height": random.normal(size=40)[person]}
    table["y"] = random.normal(size=40)[person] + random.normal(size=400) / 10
    assert analysis_of({k: table[k] for k in ("height", "y")}).selected == ("height",)
    assert analysis_of(table, group="person").selected == ()


def test_a_leak_is_measured_but_neither_ranked_nor_used(random):
    x, y = random.normal(size=200), random.random(200) < 0.5
    scan = scan_of({"x": x + y, "result": y * 3, "y": y}, target="y")
    done = Triaged(excluded={"result": Exclusion("leak", "drop", "")})
    analysis = rank_features(scan, "standard", done)
    leak = analysis.ranking[-1]
    assert (leak.rank, leak.set_aside, leak.gain_ratio) == (None, "leak", pytest.approx(1))
    assert analysis.selected == ("x",)
    assert analysis.scores.honest.value < 0.85 < 0.99 < analysis.scores.leaky.value


def test_a_ratio_is_suggested_only_when_it_gains(random):
    debt, income = np.exp(random.normal(size=(2, 600)) / 4 + random.normal(size=600))
    table, error = {"debt": debt, "income": income}, random.normal(size=600) / 10
    [found] = analysis_of(table | {"y": debt / income + error}).combinations
    assert (found.operation, found.left, found.right) == ("ratio", "debt", "income")
    a, b = random.uniform(1, 2, (2, 600))
    assert analysis_of({"a": a, "b": b, "y": a + b + error}).combinations == ()


def test_a_difference_of_look_alikes_is_found_among_noise(random):
    start, delay = random.normal(size=600), random.normal(size=600) / 5
    table = noise(random, 600, 20) | {"start": start, "end": start + delay, "y": delay > 0}
    analysis = analysis_of(table)
    assert set(analysis.selected) == {"start", "end"}
    assert [found.operation for found in analysis.combinations] == ["difference"]


def test_the_tree_gives_the_rule_in_the_users_units_unless_redacted(random):
    age, plan = random.integers(18, 80, 600), random.choice(["gold", "iron", "wood"], 600)
    table = {"age": age, "plan": plan, "y": np.where((age > 47) & (plan == "gold"), "won", "lost")}
    rules = {row[0]: row[2] for row in exhibit(analysis_of(table), "tree").tables[0].rows}
    assert rules["plan is gold; age > 47"] == "won (100%)"
    hidden = msgspec.json.encode(exhibit(analysis_of(table, redact=True), "tree")).decode()
    assert not [word for word in ("gold", "iron", "> 47", "won") if word in hidden]


def test_with_no_target_the_clusters_rank_the_features(random):
    kind = random.integers(0, 3, 300)
    table = {"a": kind * 9 + random.normal(size=300), "b": (kind + 1) % 3 * 9 + random.random(300)}
    table |= {"label": np.array(["ash", "elm", "oak"])[kind]} | noise(random, 300, 1)
    analysis = analysis_of(table, target=None)
    assert analysis.ranking[-1].column == "n0"
    assert (analysis.selected, analysis.ranking[0].mutual_information) == ((), None)
    profile = {row[0]: row[1:] for row in exhibit(analysis, "clusters").tables[0].rows}
    assert sorted(profile["label"]) == ["ash (100%)", "elm (100%)", "oak (100%)"]


def test_threads_do_not_change_the_result(monkeypatch):
    table = mixed_table("multiclass", rows=200)
    together = analysis_of(table)
    monkeypatch.setattr(quiet, "THREADS", 1)
    assert analysis_of(table) == together


AWKWARD = {
    "two rows": {"x": [1.5, 2.5], "y": [0, 1]},
    "five rows": {"x": [1.5, 2, None, 4, 4], "c": list("abcab"), "y": [0.5, 1, 2, 3, 4]},
    "no usable feature": {"x": [7] * 30, "gone": [None] * 30, "y": [0, 1] * 15},
    "only the target": {"y": [0, 1] * 15},
    "classes of one row": {"x": np.arange(30) / 7, "y": [*"abcdefghij", *"z" * 20]},
    "one positive": {"x": np.arange(30) / 7, "y": [1, *[0] * 29]},
    "huge": {"x": [1e308, -1e308, np.inf] * 10, "y": np.linspace(-1, 1, 30) * 1e308},
    "varies where unlabelled": {"x": [1.5] * 30 + [2.5], "y": [0, 1] * 15 + [None]},
}


@pytest.mark.parametrize("target", ["y", None])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_list_every_feature_and_account_for_every_method(name, target):
    analysis = analysis_of(AWKWARD[name], target)
    assert {entry.column for entry in analysis.ranking} == AWKWARD[name].keys() - {target}
    assert all((entry.rank is None) == bool(entry.set_aside) for entry in analysis.ranking)
    assert all(bool(method.rows) != bool(method.not_run) for method in analysis.methods)


@pytest.mark.parametrize(
    ("depth", "sampled"), [("standard", False), ("quick", False), ("standard", True)]
)
def test_the_order_of_rows_and_columns_does_not_matter(random, monkeypatch, depth, sampled):
    if sampled:
        monkeypatch.setattr(sampling, "MOST_ROWS", 200)
    table = pl.DataFrame(mixed_table("binary", rows=400))
    table = pl.concat([table, table[:60]])
    shuffled = table[random.permutation(460)].select(reversed(table.columns))
    first, second = (analysis_of(each, depth=depth) for each in (table, shuffled))
    assert (first.selected, first.scores) == (second.selected, second.scores)
    assert [(e.column, e.chosen) for e in first.ranking] == [
        (e.column, e.chosen) for e in second.ranking
    ]


def test_drawing_by_content_keeps_the_share_of_a_much_repeated_row(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 2_000)
    scan = scan_of({"x": np.arange(20_000) % 4 == 0, "y": np.arange(20_000) < 100}, target="y")
    drawn = redrawn(scan, may_read=True)
    assert drawn.by_name["x"].values[drawn.uniform()].mean() == pytest.approx(0.25, abs=0.03)
    assert drawn.target.values.sum() == 100
    assert (drawn.by_name["x"].values == (drawn.positions % 4 == 0)).all()
