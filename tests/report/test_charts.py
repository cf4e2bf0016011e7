import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featureaudit.report import write_charts
from featureaudit.report.charts.axes import axis_over
from featureaudit.report.charts.canvas import PALETTE
from featureaudit.report.charts.drawing import svg
from featureaudit.report.charts.lettering import fit, measure
from featureaudit.result import Mark, Plot, Series
from tests.report.samples import AWKWARD, full_audit

figures = st.none() | st.floats(allow_nan=False, allow_infinity=False)
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@quick
@given(
    points=st.lists(st.tuples(figures, figures), max_size=5),
    style=st.sampled_from(["bar", "line", "dots"]),
    x_scale=st.sampled_from(["number", "time"]),
    y_scale=st.sampled_from(["number", "share"]),
)
def test_any_figures_are_drawn_inside_the_picture(points, style, x_scale, y_scale):
    series = Series(name="s", style=style, x=[x for x, _ in points], y=[y for _, y in points])
    plot = Plot(title="t", series=(series,), x_scale=x_scale, y_scale=y_scale,
                marks=(Mark(axis="y", at=0.5, label="m"),))  # fmt: skip
    picture = ElementTree.fromstring(svg(plot))
    for path in picture.iter("path"):
        assert all(0 <= float(n) <= 420 for n in re.split("[MLHVhz ]+", path.get("d")) if n)


@quick
@given(st.text(max_size=200), st.integers(40, 300), st.integers(1, 3))
def test_labels_fit_their_room(text, room, most_lines):
    lines = fit(text, room, most_lines)
    assert len(lines) <= most_lines and all(measure(line) <= room for line in lines)


def test_long_names_wrap_and_keep_their_ends():
    first, second = fit("Naive_Bayes_" + "Classifier_" * 12 + "mon_2", 120, 2)
    assert first.startswith("Naive_Bayes_") and second.endswith("mon_2")


@pytest.mark.parametrize(
    ("values", "unit", "labels"),
    [
        ([0, 0.553], "share", ["0%", "20%", "40%", "60%"]),
        ([0, 38_000], "number", ["0", "10k", "20k", "30k", "40k"]),
        ([1990, 2010], "number", ["1990", "1995", "2000", "2005", "2010"]),
        ([-0.1, 0.3], "number", ["−0.1", "0", "0.1", "0.2", "0.3"]),
        ([1.6e9, 1.7e9], "time", ["2021", "2022", "2023"]),
    ],
)
def test_ticks_are_round(values, unit, labels):
    assert [label for _, label in axis_over(values, unit, 4).ticks] == labels


def test_bars_are_in_proportion():
    series = Series(name="s", style="bar", y=(10.0, 40.0))
    picture = ElementTree.fromstring(svg(Plot(title="t", series=(series,), categories=("a", "b"))))
    outline = picture.find(f"path[@fill='{PALETTE[0]}']").get("d")
    low, high = (float(b) - float(a) for a, b in re.findall(r" ([\d.]+)H[\d.]+V([\d.]+)", outline))
    assert high == pytest.approx(4 * low, rel=0.01)


def test_charts_are_exported_under_safe_names_with_their_text_as_text(tmp_path):
    paths = write_charts(full_audit("../" + AWKWARD), tmp_path / "charts")
    assert sorted(paths) == sorted(tmp_path.rglob("*.svg"))
    assert all(re.fullmatch(r"[\w-]+\.svg", path.name) for path in paths)
    names = {path.name for path in paths}
    assert {f"column-01-age-{kind}.svg" for kind in ("cross", "boxes", "densities")} <= names
    pictures = [ElementTree.parse(path).getroot() for path in paths]
    tags = {element.tag.partition("}")[2] for picture in pictures for element in picture.iter()}
    assert tags == {"svg", "title", "style", "rect", "path", "g", "text"}
    assert any("<b>x</b>" in "".join(picture.itertext()) for picture in pictures)
