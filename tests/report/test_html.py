import re
import subprocess
import sys

import pytest
from msgspec.structs import replace

from featureaudit.report import render_html, write_report
from featureaudit.report.exhibits import in_rows
from featureaudit.report.index import RunSummary, render_index
from featureaudit.report.text import at_underscores, unbroken
from featureaudit.result import Exhibit, Grid, Plot, Series
from featureaudit.result.storage import dumps
from tests.helpers import audit_of
from tests.report.samples import finding, full_audit, loans, table, widened


def visible(html):
    return re.sub(r"<(script|style)\b.*?</\1>|<[^>]+>", "", html, flags=re.DOTALL)


def assert_links_lead_somewhere(html):
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(ids)


def test_it_opens_with_the_changes_then_the_verdict_and_scores():
    html = render_html(full_audit())
    text = visible(html)
    order = ["Since 2024-05-01", "Gone now.", "Do not train", "0.712", "0.998", "Why it matters."]
    assert sorted(order, key=text.index) == order
    assert "Accepted until 2030-01-31: Known: gold" in text and "from a sample" in text
    assert_links_lead_somewhere(html)


def test_another_process_rebuilds_the_same_bytes_without_heavy_imports(tmp_path):
    (tmp_path / "a.json").write_bytes(dumps(full_audit()))
    script = """
import sys
from pathlib import Path
from featureaudit.report import write_report
from featureaudit.result.storage import read_audit
write_report(read_audit(Path("a.json")), Path("again.html"))
assert not {"polars", "numpy", "sklearn", "plotly", "weasyprint"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    write_report(full_audit(), tmp_path / "first.html")
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "first.html").read_bytes()


def test_dates_and_options_are_kept_on_one_line_and_the_rest_stays_text():
    assert unbroken("<b> from 2025-04-01; --time names\n 2003-2004 or a--b.") == (
        '&lt;b&gt; from <span class="whole">2025-04-01</span>; '
        '<span class="whole">--time</span> names\\n 2003-2004 or a--b.'
    )


def test_fifty_columns_fit_in_three_megabytes():
    audit = widened(loans(), 50, like="income")  # A number has the most plots.
    audit = replace(audit, columns=(*audit.columns[:54], audit.columns[-1]))
    assert len(render_html(audit).encode()) < 2_900_000


def test_a_wide_table_shows_what_matters_and_says_what_was_left_out():
    audit = widened(full_audit(), 5000)
    many = [replace(finding("quality/two", "low", "age"), id=f"f-{n}") for n in range(500)]
    html = render_html(replace(audit, findings=(*audit.findings, *many)))
    assert len(html.encode()) < 4_500_000
    assert "1,000 of 5,004 columns" in html and "302 of 504 findings" in html
    assert 'id="column-5000"' in html and 'id="column-5002"' in html  # The best, and the leak.
    assert_links_lead_somewhere(html)


def test_a_very_long_name_is_spelt_out_only_in_its_own_row():
    name = 'Naive "Bayes" ' + "Classifier_" * 9 + "mon_2"
    html = render_html(full_audit(name))
    assert visible(html).count("Classifier_" * 9) == 1
    assert "…assifier_mon_2 has a high fault" in visible(html)
    assert_links_lead_somewhere(html)


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (None, "Leakage was not checked. No target"),
        ("spend", "Mean and spread of spend"),
        ("plan", "each class of plan"),
    ],
)
def test_every_kind_of_target(target, words):
    assert words in visible(render_html(audit_of(table(), target=target, depth="quick")))


def test_the_index_shows_trends_and_links_each_report():
    runs = [
        RunSummary(created=f"2024-05-0{day}T02:00:00+00:00", rows=100 * day, high=day, score=0.8,
                   metric="AUC", link=f"runs/a #{day}.html")
        for day in (1, 2, 3)
    ]  # fmt: skip
    html = render_index("<sales>", runs)
    assert "&lt;sales&gt;" in html and "3 high" in html and html.count("<svg") == 5
    assert re.findall(r'href="\./runs/a%20%23(\d)\.html"', html) == ["3", "3", "2", "1"]
    assert "no run yet" in render_index("sales", [])


def test_a_long_name_wraps_at_its_underscores_and_loses_nothing():
    assert at_underscores("Total_Relationship_Count", 20) == ["Total_Relationship_", "Count"]
    assert at_underscores("debt_to_income", 20) == ["debt_to_income"]
    assert at_underscores("x" * 30 + "_y", 20) == ["x" * 30 + "_", "y"]


def test_small_exhibits_share_a_row():
    plot = Plot(title="Plot", series=(Series(name="s", style="bar", y=(1.0,), x=(1.0,)),))
    grid = Grid(title="Grid", header=("a",), rows=(("1",),))
    small = Exhibit(key="small", section="ranking", title="Small", text=("Words.",), charts=(plot,))
    exhibits = [small, small, replace(small, tables=(grid,)), small]
    assert [len(row) for row in in_rows(exhibits)] == [2, 1, 1]
