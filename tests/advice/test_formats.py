"""New rows are read as the audit read its own, by `apply` and by the transformer."""

import csv
import io
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from featureaudit.advice.apply import apply_audit
from featureaudit.advice.transformer import AuditTransformer
from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.errors import InputError
from featureaudit.pipeline import run_audit
from featureaudit.reading import limits
from featureaudit.result import Step
from featureaudit.result.storage import dumps

# What the audit sees in each column, and what else may come later.
CELLS = {
    "price": (["1,5", "12,25", "3"], ["5,125", "1.234", "1.234,5", "-0,5", "NA"]),
    "day": (["25/12/2024", "14/02/2024"], ["03/04/2025", "2025-04-03", "1/2/25 9:30", "-"]),
    "country": (["DE", "FR", "ZA"], ["NA", "N/A", "None", " US ", "7"]),
    "weight": (["5 kg", "7,5 kg", "12 kg"], ["5000 kg", "2", "?"]),
    "part": (["A7", "B12", "C3"], ["21E3", "007", "1,5", "yes", "NA", "2024-01-01"]),
    "count": (["1", "20", "300"], ["2,5", "1.000", "007", "None"]),
    "paid": (["yes", "no"], ["Y", "NO", "1", "NULL"]),
}
USUAL = {name: seen[0] for name, (seen, _) in CELLS.items()}


def saved(path, rows, separator=";"):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    path.write_bytes(text.getvalue().encode())
    return path


def keeping_all(audit, **steps):
    """Whatever the checks make of these columns, the tests are about reading them."""
    advice = (
        replace(r, action="keep", steps=steps.get(r.column, ())) for r in audit.recommendations
    )
    return replace(audit, recommendations=tuple(advice), findings=(), combinations=())


def audited(data, **options):
    return keeping_all(run_audit(data, Settings(depth="quick", reading=ReadOptions(**options))))


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    return [{name: str(rng.choice(seen)) for name, (seen, _) in CELLS.items()} for _ in range(90)]


@pytest.fixture(scope="module")
def source(rows, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("audited") / "train.csv", rows)


@pytest.fixture(scope="module")
def audit(source):
    return keeping_all(audited(source), day=(Step(operation="split-date", labels=("month",)),))


@pytest.fixture(scope="module")
def transformer(audit, rows):
    return AuditTransformer(audit, output="labels").fit(pl.DataFrame(rows))


def applied(audit, data, folder, **options):
    apply_audit(audit, data, folder / "out.parquet", reading=ReadOptions(**options))
    return pl.read_parquet(folder / "out.parquet")


@pytest.mark.parametrize(
    ("name", "cell", "made", "value"),
    [
        ("price", "5,125", "price", 5.125),
        ("price", "1.234", "price", 1234),
        ("day", "03/04/2025", "day_month", 4),
        ("country", "NA", "country", "NA"),
        ("part", "21E3", "part", "21E3"),
        ("part", "NA", "part", None),
        ("count", "2,5", "count", 2.5),
    ],
)
def test_a_lone_row_is_not_guessed_at(audit, transformer, tmp_path, name, cell, made, value):
    row = USUAL | {name: cell}
    assert applied(audit, saved(tmp_path / "new.csv", [row], ","), tmp_path)[made].item() == value
    assert transformer.transform(pl.DataFrame([row]))[made].item() == value


ROWS = st.fixed_dictionaries({n: st.sampled_from(["", *a, *b]) for n, (a, b) in CELLS.items()})


def test_each_row_gets_the_same_values_alone(audit, transformer, tmp_path):
    def by_apply(rows):
        return applied(audit, saved(tmp_path / "new.csv", rows), tmp_path).rows()

    def by_polars(rows):
        return transformer.transform(pl.DataFrame(rows)).rows()

    def by_pandas(rows):
        out = transformer.transform(pd.DataFrame(rows))
        return [tuple(None if pd.isna(v) else v for v in row) for row in out.itertuples(False)]

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(st.lists(ROWS.filter(lambda row: any(row.values())), min_size=2, max_size=6))
    def check(new):
        whole = by_apply(new)
        for way in (by_apply, by_polars, by_pandas):
            assert way(new) == [way([row])[0] for row in new] == whole

    check()


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("weight", "5000 g"),
        ("price", "5%"),
        ("price", "2.5"),
        ("day", "04/13/2025"),
        ("paid", "maybe"),
        ("count", "99999999999999999999"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(
    audit, transformer, tmp_path, monkeypatch, name, cell
):
    monkeypatch.setattr(limits, "PARTITION_ROWS", 50)
    new, message = [USUAL] * 120 + [USUAL | {name: cell}], f"Row 121 of column '{name}'.*{cell}"
    with pytest.raises(InputError, match=message):
        applied(audit, saved(tmp_path / "new.csv", new), tmp_path)
    with pytest.raises(InputError, match=message):
        transformer.transform(pd.DataFrame(new))
    assert not (tmp_path / "out.parquet").exists()


def test_a_refusal_does_not_quote_a_hidden_column(audit, tmp_path):
    hidden = replace(audit, columns=tuple(replace(c, hidden=True) for c in audit.columns))
    with pytest.raises(InputError, match="Row 1 of column 'weight'") as refusal:
        applied(hidden, pl.DataFrame([USUAL | {"weight": "8131 g"}]), tmp_path)
    assert "8131" not in str(refusal.value)


def test_options_say_how_a_new_table_differs(audit, tmp_path):
    row = USUAL | {"price": "2.5", "day": "04/13/2025", "weight": "5000 g"}
    options = {"decimal": ".", "date_format": "%m/%d/%Y", "kinds": {"weight": "numeric"}}
    out = applied(audit, pl.DataFrame([row]), tmp_path, **options)
    assert out["price", "day_month", "weight"].row(0) == (2.5, 4, 5000)


def test_a_comma_is_refused_where_the_audit_met_no_mark(tmp_path):
    audit, new = audited(pl.DataFrame({"x": [1.5, 2.5, 4.0]})), pl.DataFrame({"x": ["5,125"]})
    with pytest.raises(InputError, match=r"no comma.*--decimal"):
        applied(audit, new, tmp_path)
    assert applied(audit, new, tmp_path, decimal=",").item() == 5.125


def test_typed_values_are_not_read_as_text(transformer):
    new = pd.DataFrame([USUAL] * 3).assign(
        price=[1.234, Decimal("12.500"), "5,125"], day=datetime(2025, 4, 3), part=[7.0, 8.0, None]
    )
    out = transformer.transform(new)
    assert out["price"].tolist() == [1.234, 12.5, 5.125]
    assert out["day_month"].tolist() == [4] * 3
    assert out["part"][:2].tolist() == ["7", "8"]


def test_missing_labels_stay_missing_in_pandas(transformer):
    out = transformer.transform(pd.DataFrame([USUAL, USUAL | {"part": None}]))
    assert out["part"].isna().tolist() == [False, True]


def test_an_all_missing_column_keeps_its_type(audit, transformer, source, rows, tmp_path):
    blank = dict.fromkeys(USUAL, "") | {"other": "x"}
    out = applied(audit, saved(tmp_path / "new.csv", [blank]), tmp_path).drop("other")
    assert out.schema == applied(audit, source, tmp_path).schema
    for kind in (pl.Null, pl.Float64, pl.String):
        empty = pl.DataFrame([dict.fromkeys(USUAL)], schema=dict.fromkeys(USUAL, kind))
        assert (
            transformer.transform(empty).schema == transformer.transform(pl.DataFrame(rows)).schema
        )


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_unaudited_columns_pass_untouched(audit, tmp_path, suffix):
    extra = {"rate": "5%", "code": "21E3", "note": " NA ", "when": "03/04/2025", "*": "-1,50"}
    output = tmp_path / f"out.{suffix}"
    apply_audit(audit, saved(tmp_path / "new.csv", [USUAL | extra]), output)
    out = pl.read_csv(output, infer_schema=False) if suffix == "csv" else pl.read_parquet(output)
    assert extra.items() <= out.row(0, named=True).items()


def test_unaudited_columns_keep_their_types(audit, tmp_path):
    extra = pl.DataFrame({"d": [Decimal("1.50")], "l": [[1, 2]], "t": [date(2024, 1, 31)]})
    new = pl.DataFrame([USUAL]).hstack(extra)
    assert applied(audit, new, tmp_path)[extra.columns].equals(extra)
    apply_audit(audit, new, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().endswith(',1.50,"[1, 2]",2024-01-31\n')


def test_a_late_part_may_widen_a_type_or_add_a_column(tmp_path, monkeypatch):
    audit = audited(pl.DataFrame({"n": [1, 2, 4], "d": [date(2024, 1, d) for d in (1, 2, 4)]}))
    monkeypatch.setattr(limits, "PARTITION_ROWS", 1)
    lines = '{"n": 1, "d": "2024-05-06"}\n{"n": 2.5, "d": "2024-05-06 07:00", "z": "a"}\n'
    (tmp_path / "new.jsonl").write_text(lines)
    assert applied(audit, tmp_path / "new.jsonl", tmp_path).rows() == [
        (1, datetime(2024, 5, 6), None),
        (2.5, datetime(2024, 5, 6, 7), "a"),
    ]


def test_nanoseconds_are_written(tmp_path):
    table = pl.DataFrame({"at": pl.Series(np.arange(30) + 17 * 10**17).cast(pl.Datetime("ns"))})
    audit = audited(table)
    assert audit.columns[0].distinct == 30
    assert audit.columns[0].percentiles[50] == pytest.approx(17e8)
    assert applied(audit, table, tmp_path).equals(table)


def test_the_layout_and_the_encoding_follow_the_audit(tmp_path):
    towns = ["São João", "Málaga y Köln", "Besançon"] * 9
    (tmp_path / "a.csv").write_text("".join(f"{t},{t[0]}\n" for t in towns), "cp1252")
    (tmp_path / "b.csv").write_text("café,£5\n", "cp1252")
    out = applied(audited(tmp_path / "a.csv"), tmp_path / "b.csv", tmp_path)
    assert out.to_dicts() == [{"column_1": "café", "column_2": "£5"}]


def test_the_audited_file_is_never_overwritten(rows, tmp_path):
    (tmp_path / "parts").mkdir()
    part, single = saved(tmp_path / "parts/1.csv", rows), saved(tmp_path / "one.csv", rows)
    saved(tmp_path / "parts/2.csv", rows)
    of_folder, of_file = audited(tmp_path / "parts"), audited(single)
    saved(part, rows[:5])
    for audit, output in ((of_folder, part), (of_file, single.rename(tmp_path / "parts/one.csv"))):
        before = output.read_bytes()
        with pytest.raises(InputError, match="the file that was audited"):
            apply_audit(audit, pl.DataFrame([USUAL]), output)
        assert output.read_bytes() == before


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
def test_formulas_stay_text_and_are_counted(audit, tmp_path, suffix, separator):
    labels = ["=1+1", "@SUM(A1)", "-A1", "+cmd|x", "-5", "++", "a=b"]
    new = pl.DataFrame([USUAL | {"part": label, "=name": "\t=A1"} for label in labels])
    lines = apply_audit(audit, new, tmp_path / f"out.{suffix}")
    out = pl.read_csv(tmp_path / f"out.{suffix}", separator=separator)
    assert out["part"].to_list() == [f"'{label}" for label in labels[:4]] + labels[4:]
    assert set(out["'=name"]) == {"'\t=A1"}
    assert any("before 12 labels" in line for line in lines)
    assert applied(audit, new, tmp_path)["part"].to_list() == labels


def test_the_stored_formats_hold_no_cell(audit):
    stored = dumps(audit.dataset.format).decode()
    assert "kg" in stored
    assert not [cell for cell in ("12,25", "25/12", "DE", "B12", "300") if cell in stored]


def test_an_audit_without_formats_works_where_nothing_is_in_doubt(audit, source, rows, tmp_path):
    old = replace(audit, dataset=replace(audit.dataset, format=None))
    assert applied(old, source, tmp_path).equals(applied(audit, source, tmp_path))
    new = pl.DataFrame([USUAL | {"price": "5,125", "part": "21E3"}])
    assert applied(old, new, tmp_path)["price", "part"].row(0) == (5.125, "21E3")
    ambiguous = pl.DataFrame([USUAL | {"day": "03/04/2025"}])
    with pytest.raises(InputError, match=r"day can be read in two ways.*Audit again"):
        applied(old, ambiguous, tmp_path)
    assert AuditTransformer(old).fit(pl.DataFrame(rows)).transform(ambiguous)["day_month"][0] == 4
