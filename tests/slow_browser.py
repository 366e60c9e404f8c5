"""The report in headless Chromium, offline."""

import shutil

import pytest
from helpers import HOSTILE, hostile_report
from playwright.sync_api import sync_playwright


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_stands_alone_and_fits(width, tmp_path):
    alone = tmp_path / "alone.html"
    shutil.copy(hostile_report(tmp_path / "results").page, alone)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(alone.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
        assert not complaints
        assert page.title().startswith("banditcheck")
        assert HOSTILE[:40] in page.locator("section").first.inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth > 0)") == [True]
        assert page.locator("math mfrac").first.bounding_box()["height"] > 25
        page.locator("summary").first.click()
        assert page.locator("details pre").first.is_visible()
