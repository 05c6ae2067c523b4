"""The pages in real Chromium, from file://."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")

MARKUP = (
    "</script><script>window.ran=1</script> <img src=x onerror=window.ran=1> {{ 7*7 }} "
    '" onfocus="window.ran=1 [a](javascript:window.ran=1) [b](data:text/html,x) [c](//127.0.0.1:9) '
    "![d](http://127.0.0.1:9/d.png) <javascript:window.ran=1>"
)


@pytest.fixture
def page():
    """It fails the test on a script error, a blocked load, or a request for anything but a file."""
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        yield page
    assert faults == []


def titles(page):
    return page.locator("#rows a.title").all_inner_texts()


def test_search_filters_keyboard_and_theme(page, project):
    for number in range(40):
        project.open(f"Filler {number}")
    top = Path(project.browse().folder).as_uri()
    page.goto(f"{top}/index.html")
    page.keyboard.type("/CAFE balancer")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert titles(page) == ["Uploads time out"]
    page.click("#clear")
    assert len(titles(page)) == 40
    page.click("#more")
    assert len(titles(page)) == 43

    chosen = {"status": "resolved", "tag": "api", "type": "constraint", "author": "reviewer"}
    for name, value in chosen.items():
        page.select_option(f"[name={name}]", value)
        assert page.url == f"{top}/threads.html?{name}={value}"
        page.reload()
        assert titles(page) == ["Uploads time out" if name == "author" else "Rate limits"]
        page.click("#clear")
    page.keyboard.type("gigabytes")
    page.click("#rows .gist a")
    assert "Two gigabytes." in page.inner_text("li:target")
    page.go_back()
    page.keyboard.press("/")
    page.keyboard.press("ArrowDown")
    assert page.inner_text(":focus") == "Uploads time out"
    page.goto(f"{top}/threads.html?tag=unheard-of")
    assert page.is_visible("#none")

    page.goto(f"{top}/decisions.html")
    page.click(".folders [value='src/']")
    assert page.locator("#rows .prose").all_inner_texts() == ["Never raise it."]
    assert page.url.endswith("?folder=src%2F")
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.click(".theme")
    page.reload()
    assert page.evaluate(colour) != light


def test_users_text_stays_text_and_fits_a_phone(page, project):
    project.open(MARKUP, id="odd", context=MARKUP, tags=['"><b>'])
    table = f"| {'a' * 200} | b |\n|--:|---|\n| 1 | 2 |\n\n```\n{'x' * 300}\n```\n\n{'y' * 300}"
    for kind, text in (("decision", MARKUP), ("next", MARKUP), ("constraint", table)):
        project.append("odd", text, type=kind, author="<i>me</i>")
    top = Path(project.browse().folder).as_uri()
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("index.html", "threads.html?q=onerror", "decisions.html", "threads/odd.html"):
        page.goto(f"{top}/{name}")
        assert "<script>window.ran=1</script>" in page.inner_text("main"), name
        assert page.locator("body :is(script, img, i, [onfocus])").count() == 0, name
        links = page.evaluate("[...document.links].map(link => link.href)")
        assert all(link.startswith((top, "http://127.0.0.1:9/d.png")) for link in links), name
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
