"""Ways to plant a leak in a clean table, one for each mechanism that the audit looks for."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from benchmarks.random_rules import random_formula, random_lookup, random_quantity

TARGET = "y"
START = np.datetime64("2023-01-01")


@dataclass
class Case:
    """A table whose features are `f0`, `f1`, …, and whose target `y` is 0, 1, … or a number."""

    frame: pl.DataFrame
    classifies: bool
    noise: float  # The share of rows on which a planted rule is broken.
    rng: np.random.Generator
    leaks: list[str] = field(default_factory=list)
    either: list[str] = field(default_factory=list)  # Parts of the mechanism, and no leak alone.
    time: str | None = None
    reference: pl.DataFrame | None = None
    check: str | None = None  # The check that must speak, where no column is at fault.

    @property
    def rows(self) -> int:
        return self.frame.height

    @property
    def y(self) -> np.ndarray:
        return self.frame[TARGET].to_numpy()

    @property
    def event(self) -> np.ndarray:
        """The rows of the second commonest class."""
        return self.y == np.argsort(-np.bincount(self.y), kind="stable")[1]

    def add(self, values: np.ndarray, blame: list[str] | None = None) -> str:
        name = f"f{self.frame.width}"
        self.frame = self.frame.with_columns(pl.Series(name, values, nan_to_null=True))
        if blame is not None:
            blame.append(name)
        return name

    def leak(self, values: np.ndarray) -> None:
        self.add(self.slipped(values), self.leaks)

    def retarget(self, values: np.ndarray) -> None:
        self.frame = self.frame.with_columns(pl.Series(TARGET, self.slipped(values)))

    def slipped(self, values: np.ndarray) -> np.ndarray:
        """With some rows given another row's value."""
        return np.where(
            self.rng.random(self.rows) < self.noise, self.rng.permutation(values), values
        )

    def amount(self) -> np.ndarray:
        return self.rng.lognormal(4, 0.5, self.rows).round(2)

    def unit_noise(self) -> np.ndarray:
        return self.rng.normal(size=self.rows)


Plant = Callable[[Case], None]
PLANTS: dict[str, tuple[Plant, str]] = {}


def plant(targets: str) -> Callable[[Plant], Plant]:
    """Registers a plant for "classes", "numbers" or "any" targets."""

    def register(function: Plant) -> Plant:
        PLANTS[function.__name__.replace("_", " ")] = function, targets
        return function

    return register


def suits(name: str, classifies: bool) -> bool:
    return PLANTS[name][1] in ("any", "classes" if classifies else "numbers")


@plant("any")
def copy(case: Case) -> None:
    case.leak(case.y)


@plant("classes")
def recode(case: Case) -> None:
    case.leak(np.char.add("k", (case.y * 7 % 31).astype(str)))


@plant("numbers")
def rescale(case: Case) -> None:
    case.leak((case.y * 1.8 + 32).round(3))


@plant("numbers")
def logarithm(case: Case) -> None:
    case.leak(np.log(case.y - case.y.min() + 1).round(5))


@plant("numbers")
def rank(case: Case) -> None:
    case.leak(case.frame[TARGET].rank("min", descending=True).to_numpy().astype(int))


@plant("classes")
def threshold(case: Case) -> None:
    case.leak((case.y + case.rng.random(case.rows)).round(3) ** 2)


@plant("numbers")
def binned_target(case: Case) -> None:
    cuts = np.quantile(case.y, np.sort(case.rng.uniform(0.15, 0.85, case.rng.integers(1, 4))))
    case.leak(np.char.add("b", np.searchsorted(cuts, case.y).astype(str)))


@plant("classes")
def class_indicator(case: Case) -> None:
    case.leak(case.event.astype(int))


@plant("classes")
def finer_label(case: Case) -> None:
    case.leak(np.char.add("s", (case.y * 3 + case.rng.integers(0, 3, case.rows)).astype(str)))


@plant("classes")
def filled_for_one_outcome(case: Case) -> None:
    case.leak(np.where(_some(case, 0.4, 1), case.amount(), np.nan))


@plant("classes")
def nonzero_for_one_outcome(case: Case) -> None:
    case.leak(np.where(_some(case, 0.4, 1), case.amount(), 0))


@plant("classes")
def level_for_one_outcome(case: Case) -> None:
    case.leak(np.where(_some(case, 0.3, 0.7), "d", case.rng.choice(list("abc"), case.rows)))


@plant("classes")
def rare_flag(case: Case) -> None:
    case.leak(_some(case, 0.15, 0.3).astype(int))


def _some(case: Case, low: float, high: float) -> np.ndarray:
    return case.event & (case.rng.random(case.rows) < case.rng.uniform(low, high))


@plant("numbers")
def sum_of_parts(case: Case) -> None:
    parts = [case.amount() for _ in range(case.rng.integers(2, 6))]
    for part in parts:
        case.add(np.where(case.rng.random(case.rows) < case.noise, np.nan, part), case.leaks)
    case.retarget(np.sum(parts, axis=0).round(2))


@plant("numbers")
def difference(case: Case) -> None:
    base = 100 * case.amount()
    case.add(base, case.either)
    case.leak((base + case.y * 50 / case.y.std()).round(4))


@plant("numbers")
def mean_of_parts(case: Case) -> None:
    parts = [case.rng.integers(20, 100, case.rows) for _ in range(3)]
    for part in parts:
        case.add(part, case.leaks)
    case.retarget(np.mean(parts, axis=0).round(1))


@plant("numbers")
def product(case: Case) -> None:
    price, quantity = case.amount(), case.rng.integers(1, 20, case.rows)
    case.add(price, case.leaks)
    case.add(quantity, case.leaks)
    case.retarget((price * quantity).round(2))


@plant("numbers")
def ratio(case: Case) -> None:
    above, below = case.amount(), case.amount()
    case.add(above, case.leaks)
    case.add(below, case.leaks)
    case.retarget((above / below).round(3))


@plant("numbers")
def rate_from_target(case: Case) -> None:
    """The partner is honest, so accusing it is a false alarm."""
    units = case.rng.integers(20, 300, case.rows)
    case.add(units)
    case.leak((case.y / units).round(int(case.rng.choice([4, 12]))))


@plant("numbers")
def share_from_target(case: Case) -> None:
    rest = (case.amount() * np.abs(case.y).mean() / 60).round(2)
    case.add(rest, case.either)
    case.leak((np.abs(case.y) / (np.abs(case.y) + rest)).round(6))


@plant("classes")
def threshold_of_formula(case: Case) -> None:
    parts = [case.amount() for _ in range(case.rng.integers(2, 4))]
    for part in parts:
        case.add(part, case.leaks)
    value = parts[0] / parts[1] if len(parts) == 2 else np.sum(parts, axis=0)
    case.retarget((value > np.quantile(value, case.rng.uniform(0.4, 0.8))).astype(int))


@plant("classes")
def or_of_conditions(case: Case) -> None:
    flags = [case.rng.random(case.rows) < 0.1 for _ in range(2)]
    for flag in flags:
        case.add(flag.astype(int), case.leaks)
    level = case.amount()
    case.add(level, case.leaks)
    case.retarget((flags[0] | flags[1] | (level > 95)).astype(int))


@plant("classes")
def picked_by_outcome(case: Case) -> None:
    first, second = case.amount(), case.amount()
    case.add(first)
    case.add(second)
    case.leak(np.where(case.event, first, second))


@plant("any")
def identifier_order(case: Case) -> None:
    order = np.lexsort((case.rng.random(case.rows), case.slipped(case.y)))
    serial = np.argsort(order) + 10_000
    case.add(
        serial if case.rng.random() < 0.5 else np.char.add("ID", serial.astype(str)), case.leaks
    )


@plant("any")
def date_distance(case: Case) -> None:
    opened = START + case.rng.integers(0, 700, case.rows)
    case.time = case.add(opened)
    if case.classifies:
        days = np.where(case.event, 1, 31) + case.rng.integers(0, 30, case.rows)
    else:
        days = (20 * (case.y - case.y.min()) / case.y.std()).astype(int)
    case.add(opened + case.slipped(days), case.leaks)


@plant("any")
def next_period(case: Case) -> None:
    order = case.rng.permutation(case.rows)
    case.time = case.add(START + order)
    case.leak(case.y[np.argsort(order)][np.minimum(order + 1, case.rows - 1)])


@plant("any")
def group_mean(case: Case) -> None:
    groups = case.rng.integers(0, max(case.rows // 20, 12), case.rows)
    y = case.event.astype(float) if case.classifies else case.y
    sums, sizes = np.bincount(groups, y)[groups], np.bincount(groups)[groups]
    case.add(np.char.add("g", groups.astype(str)))
    leaves_own_out = case.rng.random() < 0.5
    means = (sums - y) / np.maximum(sizes - 1, 1) if leaves_own_out else sums / sizes
    case.add(means.round(6), case.leaks)


@plant("any")
def model_score(case: Case) -> None:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    features = case.frame.drop(TARGET).select(pl.all().rank("dense")).to_numpy()
    if case.classifies:
        model = HistGradientBoostingClassifier(max_iter=40, early_stopping=False)
        score = model.fit(features, case.event).predict_proba(features)[:, 1]
    else:
        model = HistGradientBoostingRegressor(max_iter=40, early_stopping=False)
        score = model.fit(features, case.y).predict(features)
    case.add(score.round(6), case.leaks)


@plant("any")
def noisy_measurement(case: Case) -> None:
    """The target, measured again with an error."""
    spread = 0.28 if case.classifies else 0.08 * np.subtract(*np.quantile(case.y, [0.75, 0.25]))
    case.add((case.y + spread * case.unit_noise()).round(4), case.leaks)


@plant("any")
def row_order(case: Case) -> None:
    case.frame = case.frame[np.argsort(case.slipped(case.y), kind="stable")]
    case.check = "leakage/row-order"


@plant("any")
def repeated_entities(case: Case) -> None:
    """Each row stands for an entity, which is recorded several times."""
    entities = case.rng.integers(0, case.rows // 4, case.rows)
    case.retarget(case.y[entities])
    case.add(np.char.add("e", entities.astype(str)), case.either)
    case.check = "leakage/repeated-entities"


@plant("any")
def rows_shared_with_reference(case: Case) -> None:
    half, shared = case.rows // 2, int(case.rows * case.rng.uniform(0.03, 0.2))
    case.frame, case.reference = case.frame[:half], case.frame[half - shared :]
    case.check = "leakage/shared-with-reference"


def _defined_by(case: Case, inputs: list[np.ndarray], number: np.ndarray, share: float = 0) -> None:
    for values in inputs:
        case.add(values, case.leaks)
    above = number > np.quantile(number, share or case.rng.uniform(0.3, 0.7))
    case.retarget(above.astype(int) if case.classifies else (100 + 10 * number).round(3))


@plant("any")
def random_formula_of_two(case: Case, count: int = 2) -> None:
    inputs = [random_quantity(case.rng, case.rows) for _ in range(count)]
    _defined_by(case, inputs, random_formula(case.rng, inputs))


@plant("any")
def random_formula_of_three(case: Case) -> None:
    random_formula_of_two(case, 3)


@plant("classes")
def random_weights(case: Case) -> None:
    inputs = [random_quantity(case.rng, case.rows) for _ in range(case.rng.integers(2, 5))]
    weights = case.rng.uniform(0.5, 1.5, len(inputs)) * case.rng.choice([-1, 1], len(inputs))
    _defined_by(case, inputs, weights @ [values / values.std() for values in inputs])


@plant("any")
def random_table_of_categories(case: Case) -> None:
    while True:  # Until every category matters, also after a cut at the middle.
        inputs, number = random_lookup(case.rng, case.rows)
        above = (number > np.median(number)) * 1.0
        frame = pl.DataFrame({str(k): values for k, values in enumerate(inputs)} | {"n": above})
        spreads = (
            frame.select(
                (pl.col("n") - pl.col("n").mean().over(sorted({*frame.columns} - {"n", name})))
                .abs()
                .mean()
            )
            for name in frame.columns[:-1]
        )
        if min(spread.item() for spread in spreads) > 0.15:
            break
    _defined_by(case, inputs, number, 0.5)
