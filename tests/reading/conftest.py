import csv
import io

import pytest

from featureaudit.reading import limits
from featureaudit.reading.text import margins
from tests.reading.support import read


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(params=[100_000, 1], ids=["whole", "row by row"])
def any_partitioning(request, monkeypatch):
    monkeypatch.setattr(limits, "PARTITION_ROWS", request.param)
    monkeypatch.setattr(margins, "TAIL_ROWS", min(request.param, margins.TAIL_ROWS))


@pytest.fixture
def column(saved, any_partitioning):
    """Reads these cells as column x of a CSV file."""

    def read_column(cells, separator=",", **options):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([("n", "x"), *enumerate(cells)])
        return read(saved(text.getvalue()), **options)

    return read_column
