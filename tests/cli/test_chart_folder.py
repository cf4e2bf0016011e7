from pathlib import Path

from tests.cli.helpers import cli

CHARTS = Path("charts")
REPORT = ["report", "data.csv", "--target", "ill", "--depth", "quick", "--charts", CHARTS]


def test_an_excluded_column_leaves_no_chart():
    cli(*REPORT)
    assert list(CHARTS.glob("*town*"))
    assert cli(*REPORT, "--exclude", "town").exit_code == 0
    cli(*REPORT[:-1], "fresh", "--exclude", "town")
    assert not list(CHARTS.glob("*town*"))
    assert {path.name for path in CHARTS.iterdir()} == {p.name for p in Path("fresh").iterdir()}


def test_the_users_files_stay():
    cli(*REPORT)
    (edited,) = CHARTS.glob("*town-cross.svg")
    chart = edited.read_bytes()
    own = {
        edited: chart.replace(b"Ayr", b"Ayrshire"),
        CHARTS / "column-09-copy-cross.svg": chart,
        CHARTS / "finding-01-mine.svg": b"<svg/>",
        CHARTS / "empty.svg": b"",
        CHARTS / "kept.svg" / edited.name: chart,
    }
    for path, content in own.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    assert cli(*REPORT, "--exclude", "town").exit_code == 0
    assert {path: path.read_bytes() for path in own} == own
