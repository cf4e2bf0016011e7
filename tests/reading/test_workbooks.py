"""What a workbook says of its own cells."""

import io
import zipfile
from datetime import datetime

import pytest
import xlsxwriter

from tests.reading.support import read
from tests.reading.test_sources import workbook, zipped


def sheet_with(fill, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        fill(book.add_worksheet(), lambda code: book.add_format({"num_format": code}))
    return file.getvalue()


def test_a_merged_cell_belongs_to_each_of_its_rows(saved):
    def fill(sheet, _):
        sheet.merge_range("B2:F2", "Sales")
        sheet.merge_range("B4:B5", "area")
        sheet.merge_range("C4:D4", "Q1")
        sheet.merge_range("E4:F4", "Q2")
        sheet.write_row("C5", ["min", "max", "min", "max"])
        sheet.merge_range("B6:B8", "east")
        for row in range(5, 10):
            sheet.write_row(row, 2, [row, 2, 30, 4])
        sheet.write("B10", "west")
        sheet.merge_range("B12:F12", "Source: a survey")

    found = read(saved(sheet_with(fill))).columns
    assert list(found) == ["area", "Q1 min", "Q1 max", "Q2 min", "Q2 max"]
    assert found["area"] == ["east", "east", "east", None, "west"]


@pytest.mark.parametrize("from_1904", [False, True])
def test_durations_and_times_in_either_date_system(saved, from_1904):
    def fill(sheet, styled):
        sheet.write_row(0, 0, ["took", "at", "day"])
        for row, days in enumerate([0.25, 1.5, 70.125], 1):
            sheet.write(row, 0, days, styled("[h]:mm:ss"))
            sheet.write(row, 1, days % 1, styled("h:mm"))
            sheet.write(row, 2, datetime(2020, 1, row, 3), styled("yyyy-mm-dd hh:mm"))

    assert read(saved(sheet_with(fill, date_1904=from_1904))).columns == {
        "took": [6 * 3600, 36 * 3600, (70 * 24 + 3) * 3600],
        "at": [6 * 3600, 12 * 3600, 3 * 3600],
        "day": [datetime(2020, 1, day, 3) for day in (1, 2, 3)],
    }


@pytest.mark.parametrize("error", [b"#SPILL!", b"#CALC!", b"#BLOCKED!", b"#NEWER!"])
def test_an_error_cell_is_missing(saved, error):
    def fill(sheet, _):
        sheet.write_column("A1", ["n", 1, 2])
        sheet.write_column("B1", ["x", 5])
        sheet.write_formula("B3", "=1/0", None, "#DIV/0!")

    with zipfile.ZipFile(io.BytesIO(sheet_with(fill))) as book:
        parts = {name: book.read(name).replace(b"#DIV/0!", error) for name in book.namelist()}
    assert read(saved(zipped(parts))).columns == {"n": [1, 2], "x": [5, None]}


def test_an_open_document_sheet(saved):
    cell = '<table:table-cell office:value-type="{0}" office:{1}value="{2}"/>'
    cells = [cell.format("string", "string-", "x"), cell.format("float", "", 2.5)]
    rows = "".join(f"<table:table-row>{each}</table:table-row>" for each in cells)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="Data">{rows}</table:table>',
    }
    assert read(saved(zipped(parts))).columns == {"x": [2.5]}


def test_a_table_below_is_not_read(saved):
    rows = [["n", "x"], *([n, 2.5] for n in range(70)), [], ["Rates"], ["k", "v", "w"], ["a", 1, 2]]
    found = read(saved(workbook(Data=rows)))
    assert found.columns == {"n": list(range(70)), "x": [2.5] * 70}
    assert "1 table further down" in found.notes
