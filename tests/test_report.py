"""The HTML report, in a real browser."""

import shutil

import pytest
from conftest import SAMPLES
from playwright.sync_api import sync_playwright

import normalizer
from normalizer import Document

pytestmark = pytest.mark.one_size

PATHS = [SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns")]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def opened(browser, report):
    """Opens the report, which may neither fail nor ask for anything else."""
    page, troubles = browser.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on(
        "request", lambda request: request.url == report.as_uri() or troubles.append(request.url)
    )
    yield lambda: page.goto(report.as_uri()) and page
    assert troubles == []


def test_impact_is_filtered_by_keyboard(annonorm, report, opened):
    assert annonorm("impact", *PATHS, "--report", report).status == 0
    page = opened()
    assert "28.57" in page.inner_text("main") and page.locator(".step").count() >= 4
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for typed in ("tagger", "brackets", "nplcit", "change: f", "teixeira"):
        page.keyboard.press("Tab")
        page.keyboard.type(typed)
    assert page.inner_text("#status") == "1 to 1 of 1"
    assert page.locator("#rows mark").all_inner_texts() == [")", ")"]


def test_audit_in_light_and_dark(annonorm, report, opened):
    assert annonorm("audit", PATHS[0], "--report", report).status == 0
    page, backgrounds = opened(), set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2 and "brackets" in page.inner_text("#rows")


def test_corpus_text_stays_text(report, opened):
    text, label = "</script><!--<img src=x onerror=alert(1)>", '"><img src=y>'
    result = normalizer.score(
        Document(text, text, [(0, len(text), label)]), Document(text, text), errors=True
    )
    normalizer.write_report(result, report)
    page = opened()
    assert text in page.inner_text("#rows") and label in page.inner_text("table >> nth=1")
    assert page.locator("img").count() == 0


def test_twenty_thousand_rows_are_paged(annonorm, write, report, opened):
    reference = write("r.txt", "".join(f"<a>w{number}</a>\n" for number in range(20_000)))
    run = write("h.txt", "".join(f"w{number}\n" for number in range(20_000)))
    assert annonorm("score", reference, run, "--report", report).status == 0
    page = opened()
    page.click("#next")
    assert (page.inner_text("#status"), page.locator("#rows li").count()) == (
        "51 to 100 of 20,000",
        50,
    )
    page.fill("input", "r.txt:19999:")
    assert page.inner_text("#status") == "1 to 1 of 1"
