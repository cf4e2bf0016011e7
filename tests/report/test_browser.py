"""The HTML report in real Chromium."""

import re
import shlex
import shutil
import tomllib
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from featureaudit.config.options import settings_from
from featureaudit.report import write_report
from tests.report.samples import AWKWARD, full_audit, loans

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking"]
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens the report, and fails if it then logged an error or made a request."""
    folder = tmp_path_factory.mktemp("report")
    write_report(full_audit(AWKWARD, "<i>gold</i>"), folder / "awkward.html")
    write_report(loans(), folder / "loans.html")

    @contextmanager
    def open_page(anchor="", report="awkward", **options):
        errors, requests, path = [], [], folder / f"{report}.html"
        with browser.new_context(offline=True, **options) as context:
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda m: m.type in ("error", "warning") and errors.append(m.text))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri() + anchor)
            yield page
        assert not errors
        assert {url.partition("#")[0] for url in requests if url[:5] != "data:"} == {path.as_uri()}

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser,
    ):
        yield open_page


def shown(page, selector):
    return [element.get_attribute("id") for element in page.locator(f"{selector}:visible").all()]


def test_it_reads_without_javascript(opened):
    with opened(java_script_enabled=False) as page:
        assert page.locator(".verdict").is_visible()
        assert page.locator("#one-high svg").is_visible()
        assert not shown(page, "button") and not shown(page, "input")
        page.click("#column-1 th a")
        assert page.locator("#column-1 .chart svg").first.is_visible()


def test_the_severity_filter_and_links_to_what_it_hides(opened):
    with opened() as page:
        page.uncheck("#severities [value=high]")
        page.uncheck("#severities [value=accepted]")
        assert shown(page, "article") == ["two-medium", "two-low"]
        page.click(".matters a[href='#one-high']")
        assert "one-high" in shown(page, "article")


def test_a_link_to_a_low_finding_opens_its_evidence(opened):
    with opened("#two-low") as page:
        assert page.locator("#two-low details p").first.is_visible()


def test_search_and_sorting_by_keyboard(opened):
    with opened() as page:
        page.keyboard.press("/")
        page.keyboard.type("SPEND")
        assert shown(page, "article") == ["two-medium"]
        assert shown(page, ".columns > tbody") == ["column-3"]
        page.fill("#search", "")
        page.get_by_role("button", name="Distinct").focus()
        page.keyboard.press("Enter")
        rising = ["column-4", "column-2", "column-1", "column-3"]
        assert shown(page, ".columns > tbody") == rising
        page.keyboard.press("Enter")
        assert shown(page, ".columns > tbody") == rising[::-1]


def test_every_chart_turns_into_plotly_with_its_labels_as_text(opened):
    with opened() as page:
        assert page.evaluate("window.Plotly") is None
        for chart in page.locator("[data-chart]:visible").all():
            chart.locator("> button").click()
            chart.get_by_text("Back to the plain chart").wait_for()
            assert chart.locator(".trace, .hm").count()
        assert not page.locator(".js-plotly-plot tspan[style], .js-plotly-plot svg a").count()
        cross = page.locator("#plot-2")
        assert "<i>gold</i>" in cross.locator(".ytick").all_text_contents()
        cross.locator(".point").first.hover(force=True)
        assert "%" in cross.locator(".hovertext").text_content()
        cross.get_by_text("Back to the plain chart").click()
        assert cross.locator("svg[role=img]").is_visible()


def test_no_label_leaves_its_chart(opened):
    with opened() as page:
        outside = """async () => {
            await document.fonts.ready;
            return [...document.querySelectorAll(".chart text")].filter((text) => {
                const [t, s] = [text, text.ownerSVGElement].map((e) => e.getBoundingClientRect());
                return t.left < s.left - 1 || t.right > s.right + 1 || t.bottom > s.bottom + 1;
            }).map((text) => text.textContent);
        }"""
        assert page.evaluate(outside) == []
        font = page.locator(".chart text").first.evaluate("(t) => getComputedStyle(t).fontFamily")
        assert font.startswith('"Audit Sans", Arial')


def test_a_phone_in_dark_mode(opened):
    with opened(viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        style = "(element, name) => getComputedStyle(element)[name]"
        assert page.locator("html").evaluate(style, "backgroundColor") == "rgb(20, 25, 31)"
        assert page.locator("#plot-1 text").first.evaluate(style, "fill") == "rgb(158, 170, 184)"


def column(page, name):
    return page.locator(".columns > tbody").filter(has=page.locator(f"th a:text-is('{name}')"))


def hovered(chart, selector):
    chart.locator("> button").click()
    chart.locator(selector).first.hover(force=True)
    return chart.locator(".hovertext").text_content()


def test_a_column_has_everything_in_one_place(opened):
    with opened(report="loans") as page:
        place = column(page, "income")
        assert not place.locator(".place").is_visible()
        place.locator("td").first.click()
        text = place.inner_text()
        for words in ("Net income", "skew", "gain ratio", "PSI by period", "Keep.", "WoE"):
            assert words in text
        assert place.locator(".chart svg").first.is_visible()
        links = {link.get_attribute("href") for link in place.locator("a.badge").all()}
        assert links == {f"#{f.id}" for f in loans().findings if "income" in f.columns} != set()


def test_a_column_far_down_the_ranking_has_its_plot_and_scores(opened):
    with opened(report="loans") as page:
        last = max(loans().ranking, key=lambda entry: entry.rank or 0)
        place = column(page, last.column)
        assert not place.locator(".chart svg").count()
        place.locator("th a").click()
        place.locator(".js-plotly-plot .point").first.wait_for()
        assert f"Rank {last.rank}" in place.inner_text()


def test_hovering_names_percentiles_and_periods_in_any_time_zone(opened):
    with opened(report="loans", timezone_id="America/Los_Angeles") as page:
        place = column(page, "income")
        place.locator("th a").click()
        words = hovered(place.locator("figure", has_text="The mean is").locator(".chart"), ".box")
        assert "95th percentile: " in words and "max" not in words
        volume = page.locator("#drift figure", has_text="Rows over time").locator(".chart")
        volume.locator("> button").click()
        volume.locator(".js-line").wait_for(state="attached")
        plot = volume.locator(".js-plotly-plot")
        plot.evaluate("(plot) => Plotly.Fx.hover(plot, [{curveNumber: 0, pointNumber: 0}])")
        assert volume.locator(".hovertext").text_content().startswith("Period starting 2024-01Rows")
        # The middle of January, as UTC has it.
        assert plot.evaluate("(plot) => plot.data[0].x[0]").startswith("2024-01-16 05:")


def test_a_pasted_link_opens_a_finding_that_is_filtered_out(opened):
    with opened() as page:
        address = page.url
        for _ in range(2):  # The second time, the address has not changed.
            page.uncheck("#severities [value=medium]")
            assert "two-medium" not in shown(page, "article")
            page.goto(address + "#two-medium")
            expect(page.locator("#two-medium")).to_be_in_viewport()


def test_back_shows_the_filters_as_they_were_left(opened):
    with opened() as page:
        page.uncheck("#severities [value=medium]")
        page.fill("#search", "fault")
        left = shown(page, "article"), shown(page, "section")
        page.goto("about:blank")
        page.go_back()
        assert (shown(page, "article"), shown(page, "section")) == left
        assert not page.is_checked("#severities [value=medium]") and "two-medium" not in left[0]
        page.click("nav a[href='#checks']")
        assert page.input_value("#search") == ""
        page.go_back()
        expect(page.locator("#search")).to_have_value("fault")


def test_search_finds_every_match_and_puts_a_named_column_first(opened):
    with opened(report="loans") as page:
        before = page.inner_text("main")
        for query, sections in [
            ("income", {"redundancy", "drift", "ranking", "findings"}),
            ("PSI", {"stability", "drift"}),
            ("Boruta", {"ranking"}),
        ]:
            page.fill("#search", query)
            assert sections <= set(shown(page, "section"))
        for name in ("age", "V1"):
            page.fill("#search", name)
            assert shown(page, "section")[0] == "columns"
            assert page.locator(".columns th a:visible").first.inner_text() == name
            marked = "(marks) => marks.map((m) => m.previousSibling.data.slice(-1) + m.textContent"
            around = page.locator("mark").evaluate_all(
                marked + " + m.nextSibling.data.slice(0, 1))"
            )
            assert around and all(re.fullmatch(rf"(?i)\W?{name}\W?", each) for each in around)
        page.fill("#search", "no such (thing")
        assert page.inner_text("#matches") == "No matches"
        page.fill("#search", "")
        assert page.inner_text("main") == before


def test_figures_sort_by_size(opened):
    with opened(report="loans") as page:
        page.locator(".ranking").get_by_role("button", name="Association").click()
        cells = page.locator(".ranking td[data-sort]").all_inner_texts()
        sizes = [abs(float(re.search(r"= (\S+),", cell)[1])) for cell in cells if cell]
        assert sizes == sorted(sizes) and len({cell[0] for cell in cells if cell}) > 1
    with opened() as page:
        page.locator("#one-high").get_by_role("button", name="Rows").click()
        counts = page.locator("#one-high td:last-child").all_inner_texts()
        assert counts == ["90", "481 rows", "1,200", "10,426 rows"]


def test_more_is_a_link_and_a_finding_can_be_accepted_by_pasting(opened):
    with opened(report="loans", permissions=["clipboard-read", "clipboard-write"]) as page:
        kept = page.locator(".actions p", has=page.locator("a.more")).first
        count = int(kept.locator(".action").inner_text().split()[-1])
        kept.locator("a.more").click()
        assert kept.locator("a.name:visible").count() == count
        first, copied = page.locator("article").first, []
        for label in ("Copy for the config", "Copy"):
            first.get_by_role("button", name=label, exact=True).click()
            copied.append(page.evaluate("navigator.clipboard.readText()"))
        id_ = first.get_attribute("id")
        assert settings_from(tomllib.loads(copied[0])).accepted[0].id == id_
        assert shlex.split(copied[1]) == ["--accept", f"{id_}=REASON"]
        assert first.locator(".permalink").get_attribute("href") == f"#{id_}"


def test_headers_stay_in_view_and_a_phone_shows_names_and_reasons(opened):
    with opened("#column-40", report="loans") as page:
        expect(page.locator(".columns > thead")).to_be_in_viewport()
    with opened(report="loans", viewport={"width": 360, "height": 700}) as page:
        page.locator(".actions a.name").first.click()
        for part in ("th", "td:last-child"):
            expect(page.locator(f"tbody:target > :first-child > {part}")).to_be_in_viewport(ratio=1)
        page.locator(".ranking td:last-child").first.scroll_into_view_if_needed()
        expect(page.locator(".ranking .feature a").first).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
