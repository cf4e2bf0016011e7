from datetime import date

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace
from polars.testing import assert_frame_equal

from featureaudit.advice.apply import apply_audit
from featureaudit.config.settings import CheckOptions, ReadOptions, Settings
from featureaudit.errors import InputError
from featureaudit.pipeline import run_audit
from featureaudit.reading import limits
from featureaudit.result import Combination
from featureaudit.result.storage import dumps
from tests.helpers import audit_of

READERS = {
    "csv": pl.read_csv,
    "tsv": lambda path: pl.read_csv(path, separator="\t"),
    "parquet": pl.read_parquet,
    "arrow": lambda path: pl.read_ipc(path.read_bytes()),
}


@pytest.fixture
def applied(tmp_path):
    def apply(audit, data, **options):
        apply_audit(audit, data, tmp_path / "out.parquet", **options)
        return pl.read_parquet(tmp_path / "out.parquet")

    return apply


def audited_file(tmp_path, text, **settings):
    path = tmp_path / "in.csv"
    path.write_text(text)
    return path, run_audit(path, Settings(depth="quick", **settings))


def test_each_step_is_carried_out(audit, train, applied):
    out = applied(audit, train)
    assert not {"id", "copy", "refund", "cabin"} & set(out.columns)
    assert out["signal"].equals(train["signal"]) and out["y"].equals(train["y"])
    assert out["heat"].to_list() == [None if v == -999 else v for v in train["heat"]]
    assert out["ratio"].null_count() == 40
    assert out["load"].max() == train["load"].filter(train["load"] < 100).max()
    assert out["income"].to_numpy() == pytest.approx(np.log1p(train["income"].to_numpy()))
    assert out["dose"].equals(train["dose"].cast(pl.Float64, strict=False))
    assert set(out["city"]) == {"NY", "LA", None}
    assert set(out["make"]) == {"a", "b", "(other)"}
    assert out["cabin_1"][0] + f"/{out['cabin_2'][0]:.0f}" == train["cabin"][0]
    assert out["wave"].value_counts()["count"].to_list() == [400] * 10
    assert (out["bytes"].mean(), out["bytes"].std(ddof=0)) == pytest.approx((0, 1))
    assert (out["budget"].min(), out["budget"].max()) == (0, 1)
    assert out["zip_code"][0] == str(train["zip_code"][0])
    assert out["born_days"][0] == (train["born"][0].date() - date(1970, 1, 1)).days


def test_a_row_gets_the_same_result_alone_and_without_its_target(audit, fresh, applied, tmp_path):
    whole = applied(audit, fresh).drop("y")
    for row in (0, 1):
        fresh.drop("y", "refund")[row].write_csv(tmp_path / "row.csv")
        assert_frame_equal(applied(audit, tmp_path / "row.csv"), whole[row])


@pytest.mark.parametrize("suffix", READERS)
def test_every_format_in_many_parts(audit, fresh, applied, tmp_path, monkeypatch, suffix):
    expected = applied(audit, fresh)
    monkeypatch.setattr(limits, "partition_rows", lambda *_: 70)
    lines = apply_audit(audit, fresh, tmp_path / f"parts.{suffix}")
    out = READERS[suffix](tmp_path / f"parts.{suffix}")
    assert_frame_equal(out.cast(dict(expected.schema)), expected)
    assert "Left out 3 columns, as the audit advises: id, copy and refund." in lines


def test_untouched_columns_keep_their_values(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        f"2024-03-{row % 28 + 1:02}T10:00:00+02:00,{rng.choice(['007', '012'])},"
        f"{rng.choice(['Yes', 'No'])},{rng.choice(['NA', 'ZA', 'DE'])},{rng.normal()}\n"
        for row in range(100)
    ]
    path, audit = audited_file(tmp_path, "at,^code$,*,country,x\n" + "".join(rows), time="at")
    apply_audit(audit, path, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == path.read_text()


def test_the_time_column_stays_a_date_beside_its_parts(applied):
    days = pl.date_range(date(2024, 1, 1), date(2024, 12, 31), eager=True)
    table = pl.DataFrame({"day": days, "y": days.dt.weekday() > 5})
    out = applied(audit_of(table, target="y", time="day", depth="quick"), table)
    assert out["day"].equals(table["day"]) and out.schema["day"] == pl.Date
    assert out["day_weekday"][:2].to_list() == [1, 2]


def test_the_input_is_never_overwritten(audit, fresh, tmp_path):
    fresh.write_csv(source := tmp_path / "in.csv")
    (tmp_path / "link.csv").symlink_to(source)
    before = source.read_bytes()
    for data, output in ((source, source), (source, tmp_path / "link.csv"), (tmp_path, source)):
        with pytest.raises(InputError, match="also an input"):
            apply_audit(audit, data, output)
    assert source.read_bytes() == before


def test_clear_refusals_leave_no_file(audit, train, fresh, tmp_path):
    output = tmp_path / "out.csv"
    with pytest.raises(InputError, match=r"lacks 'signal'.*'Signal'"):
        apply_audit(audit, fresh.rename({"signal": "Signal"}), output)
    with pytest.raises(InputError, match="Row 1 of column 'heat'"):
        apply_audit(audit, fresh.with_columns(heat=pl.lit("warm")), output)
    with pytest.raises(InputError, match="selected no features"):
        apply_audit(replace(audit, selected=()), fresh, output, selected_only=True)
    with pytest.raises(InputError, match="must end in"):
        apply_audit(audit, fresh, tmp_path / "out.xlsx")
    with pytest.raises(InputError, match=r"redacted.*heat"):
        apply_audit(audit_of(train, target="y", depth="quick", redact=True), fresh, output)
    assert not list(tmp_path.iterdir())


def test_a_redacted_audit_works_when_it_needs_no_values(train, applied):
    table = train["id", "signal", "copy", "ratio", "income"]
    out = applied(audit_of(table, depth="quick", redact=True), table)
    assert out.columns == ["signal", "ratio", "income"]


def test_ambiguous_dates_in_new_data_are_refused(audit, fresh, applied):
    data = fresh.with_columns(born=pl.lit("01/02/1980"))
    with pytest.raises(InputError, match="--date-format"):
        applied(audit, data)
    out = applied(audit, data, reading=ReadOptions(date_format="%d/%m/%Y"))
    assert out["born_days"][0] == (date(1980, 2, 1) - date(1970, 1, 1)).days


def test_selected_only_with_a_combination_of_cleaned_columns(audit, fresh, applied):
    ratio = Combination(name="r", operation="ratio", left="heat", right="income", gain=1, reason="")
    chosen = replace(audit, selected=("signal",), combinations=(ratio,))
    out = applied(chosen, fresh.with_columns(extra=1), selected_only=True)
    assert out.columns == ["signal", "y", "r"]
    assert out["r"][:2].to_list() == [pytest.approx(fresh["heat"][0] / fresh["income"][0]), None]


def test_a_leak_under_review_is_left_out(audit, fresh, applied):
    advice = tuple(
        replace(r, action="review") if r.column == "refund" else r for r in audit.recommendations
    )
    assert "refund" not in applied(replace(audit, recommendations=advice), fresh).columns


def test_splitting_exposes_no_formula(tmp_path):
    table = pl.DataFrame({"x": [f"k{n % 7}|={n % 9}+A1" for n in range(630)]})
    apply_audit(audit_of(table, depth="quick"), table, tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["x_2"][0] == "'=0+A1"


def test_the_recipe_works_on_withheld_labels_without_holding_them(tmp_path):
    rng = np.random.default_rng(0)
    mails = [f"zq{n}@example.org" for n in rng.integers(0, 6, 2_000)]
    mails[:12] = [f"zqrare{n}@example.org" for n in range(12)]
    mails[100:130] = ["ZQ1@example.org"] * 30
    table = pl.DataFrame({"mail": mails, "x": rng.normal(size=2_000)})
    audit = audit_of(table, depth="quick")
    assert b"zq" not in dumps(audit).lower()
    apply_audit(audit, table, tmp_path / "out.parquet")
    written = pl.read_parquet(tmp_path / "out.parquet")["mail"]
    assert written.n_unique() == 7 and set(written[:12]) == {"(other)"}
    assert written[100] == "zq1@example.org"
    assert written[mails.index("zq2@example.org")] == "zq2@example.org"


def test_the_threshold_for_rare_levels_is_that_of_the_step(tmp_path):
    table = pl.DataFrame({"make": ["a", "b"] * 900 + ["c", "d", "e"] * 30})
    checks = {"quality/rare-levels": CheckOptions(thresholds={"rows": 50})}
    apply_audit(audit_of(table, depth="quick", checks=checks), table, tmp_path / "out.parquet")
    assert set(pl.read_parquet(tmp_path / "out.parquet")["make"]) == {"a", "b", "(other)"}
