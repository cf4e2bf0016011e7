import uuid

import numpy as np
import pytest

from tests.helpers import findings_of, scan_of

ROWS = 3_000
RNG = np.random.default_rng(5)


def found(values, y=None, name="x"):
    y = np.random.default_rng(1).random(ROWS) < 0.4 if y is None else y
    return findings_of("cardinality/", {name: values, "y": y}, target="y")


@pytest.mark.parametrize(
    "values",
    [
        RNG.permutation(ROWS) + 1,
        RNG.permutation(ROWS * 4)[:ROWS],
        RNG.integers(10**8, 10**9, ROWS),
        10**18 + np.arange(ROWS),
        [str(uuid.UUID(bytes=RNG.bytes(16))) for _ in range(ROWS)],
    ],
    ids=["counter", "thinned counter", "account number", "beyond floats", "uuid"],
)
def test_identifier(values):
    (finding,) = found(values)
    assert finding.check == "cardinality/identifier"
    assert "can only memorise" in finding.message
    assert finding.proposals[0].action == "drop"


@pytest.mark.parametrize(
    "values",
    [RNG.normal(size=ROWS), RNG.lognormal(13, 1, ROWS).astype(int), RNG.integers(0, 60_000, ROWS)],
    ids=["float", "price", "count"],
)
def test_measurement_is_no_identifier(values):
    assert found(values) == []


def test_free_text_and_a_short_list_of_long_labels():
    words = RNG.choice(["late", "parcel", "kind", "driver", "broken", "box"], (ROWS, 9))
    sentences = [" ".join(row) for row in words]
    assert [finding.check for finding in found(sentences)] == ["cardinality/free-text"]
    assert found(RNG.choice(sentences[:6], ROWS)) == []


@pytest.mark.parametrize(("helps", "action"), [(True, "transform"), (False, "drop")])
def test_many_levels_that_help_or_only_memorise(helps, action):
    level = RNG.integers(0, 200, ROWS)
    y = RNG.random(ROWS) < (RNG.random(200)[level] if helps else 0.4)
    (finding,) = found(np.char.add("v", level.astype(str)), y)
    assert finding.proposals[0].action == action
    assert ("do help predict" in finding.message) == helps


def test_code_stored_as_a_number_and_a_smooth_quantity():
    level = RNG.integers(100, 160, ROWS)
    noise = RNG.normal(size=ROWS)
    (finding,) = found(level, RNG.normal(size=160)[level] + noise)
    assert finding.check == "cardinality/numeric-code"
    assert found(level, np.sin(level / 9) + noise) == []


def test_identifier_values_are_private():
    column = scan_of({"x": [f"key-{k}" for k in range(50)]}).columns[0]
    assert "key" not in column.show(0)


@pytest.mark.parametrize(("effect", "action"), [(1.0, "transform"), (0.0, "drop")])
def test_a_few_rows_a_level_can_help_with_a_numeric_target(effect, action):
    rng, level = np.random.default_rng(0), np.arange(90) // 3
    y = effect * rng.normal(size=30)[level] + rng.normal(size=90)
    (finding,) = found(np.char.add("v", level.astype(str)), y)
    assert finding.proposals[0].action == action
