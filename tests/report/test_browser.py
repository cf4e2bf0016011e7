"""The HTML report in real Chromium."""

import shutil
from contextlib import contextmanager

import pytest

from featureaudit.report import write_report
from tests.report.samples import AWKWARD, full_audit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens the report, and fails if it then logged an error or made a request."""
    from playwright.sync_api import sync_playwright

    path = tmp_path_factory.mktemp("report") / "audit.html"
    write_report(full_audit(AWKWARD, "<i>gold</i>"), path)

    @contextmanager
    def open_page(anchor="", **options):
        errors, requests = [], []
        with browser.new_context(offline=True, **options) as context:
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda m: m.type in ("error", "warning") and errors.append(m.text))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri() + anchor)
            yield page
        assert not errors
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        yield open_page


def shown(page, selector):
    return [element.get_attribute("id") for element in page.locator(f"{selector}:visible").all()]


def test_it_reads_without_javascript(opened):
    with opened(java_script_enabled=False) as page:
        assert page.locator(".verdict").is_visible()
        assert page.locator("#one-high svg").is_visible()
        assert not shown(page, "button") and not shown(page, "input")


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
        assert shown(page, ".columns tbody tr") == ["column-3"]
        page.fill("#search", "")
        page.get_by_role("button", name="Distinct").focus()
        page.keyboard.press("Enter")
        rising = ["column-4", "column-2", "column-1", "column-3"]
        assert shown(page, ".columns tbody tr") == rising
        page.keyboard.press("Enter")
        assert shown(page, ".columns tbody tr") == rising[::-1]


def test_every_chart_turns_into_plotly_with_its_labels_as_text(opened):
    with opened() as page:
        assert page.evaluate("window.Plotly") is None
        for chart in page.locator("[data-chart]").all():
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
