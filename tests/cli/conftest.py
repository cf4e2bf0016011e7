import pytest

from tests.cli.helpers import clean_table, script_checks


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test starts in a folder of its own that holds `data.csv`."""
    monkeypatch.chdir(tmp_path)
    clean_table().write_csv("data.csv")
    return tmp_path


@pytest.fixture
def script(monkeypatch):
    return script_checks(monkeypatch)
