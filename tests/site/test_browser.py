"""The pages in real Chromium and Firefox. Each is started once, and the pages are built once."""

import os
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from selenium.webdriver import Keys

from tests.support.browser import PROGRAMS, Browser, find

MARKUP = (
    "</script><script>window.ran=1</script> <img src=x onerror=window.ran=1> {{ 7*7 }} "
    '" onfocus="window.ran=1 [a](javascript:window.ran=1) [b](data:text/html,x) [c](//127.0.0.1:9) '
    "![d](http://127.0.0.1:9/d.png) <javascript:window.ran=1>"
)
TYPED = "Ran 2*3*4 in __init__.py:\n- src/**/*.py\n    + C:\\temp\\*"
PROSE = f"""---
tags: [INFRA]
---
# Prose

Status: parked until spring

It is *very* slow, says [the vendor](https://example.invalid) today. It’s a “soft” limit.

{"가나다 " * 80}배포 {"라마바 " * 80}

| {"a" * 200} | Second | {MARKUP} |
|--:|---|---|
| 1 | 2 | 3 |

{MARKUP}
"""


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    if not find(request.param):
        pytest.skip(f"{request.param} or its driver is not on PATH")
    browser = Browser(request.param, tmp_path_factory.mktemp("browser"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(browser):
    """It fails the test on a script's error, or a load that fails or is blocked."""
    browser.faults.clear()
    browser.resize(1280)
    yield browser
    assert browser.faults == []


@pytest.fixture
def top(request, built_once, tmp_path):
    def build():
        project, repo = map(request.getfixturevalue, ("project", "repo"))
        for number in range(40):
            repo.write(f".planning/threads/filler-{number}.md", f"# Filler {number}\n")
        repo.write(".planning/threads/prose.md", PROSE)
        project.open(MARKUP, id="odd", context=MARKUP, tags=['"><b>'])
        code = f"```\n{'x' * 300}\n```\n\n{'y' * 300}"
        for kind, text in {"decision": MARKUP, "next": MARKUP, "constraint": code}.items():
            project.append("odd", text, type=kind, author="<i>me</i>")
        project.append("odd", TYPED)
        project.browse(tmp_path / "pages")

    built_once("pages", build, tmp_path / "pages")
    return (tmp_path / "pages").as_uri()


def titles(page):
    return page.texts("#rows a.title")


def search(page, query):
    page.run("document.querySelector('#clear').click()")
    page.run("document.execCommand('insertText', false, arguments[0])", query)


def test_search_filters_and_theme(page, top):
    page.go(f"{top}/index.html")
    page.press("/CAFE balancer", Keys.ENTER)
    page.wait_for("document.querySelector('#clear:not([hidden])')")
    assert titles(page) == ["Uploads time out"]
    page.click("#clear")
    page.press("gigabytes")
    page.click("#rows .gist a")
    page.wait_for("document.querySelector('li:target')?.innerText.includes('Two gigabytes.')")

    page.go(f"{top}/threads.html?status=resolved&type=constraint")
    page.run("document.querySelector('[name=tag]').focus()")
    page.press("a")
    assert page.run("location.search") == "?status=resolved&tag=api&type=constraint"
    assert titles(page) == ["Rate limits"]
    page.go(f"{top}/threads.html?tag=Infra")
    assert titles(page) == ["Uploads time out", "Prose"]
    page.go(f"{top}/threads.html?author=reviewer")
    assert titles(page) == ["Uploads time out"]
    page.go(f"{top}/threads.html?tag=unheard-of")
    assert page.run("document.querySelector('#none').checkVisibility()")

    for query, passage in {
        "parked spring": "parked until spring",
        "limits.py": "src/api/limits.py:1",
        '"is very slow, says the vendor today"': "is very slow",
        "“it's a”": "It’s a “soft” limit",
        "배포": "가나다 배포 라마바",
        "src/**/*.py": "src/**/*.py",
    }.items():
        search(page, query)
        assert [passage in text for text in page.texts("#rows .gist")] == [True], query
    search(page, "배포")
    marked = "(at) => at.startContainer.data.slice(at.startOffset, at.endOffset)"
    assert page.run(f"[...CSS.highlights.get('match')].map({marked})") == ["배포"]

    page.go(f"{top}/decisions.html")
    page.click(".folders [value='src/']")
    assert page.texts("#rows .prose") == ["Never raise it."]
    assert page.run("location.search") == "?folder=src%2F"
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.run(colour)
    page.click(".theme")
    page.driver.refresh()
    assert page.run(colour) != light


def test_the_keyboard_and_back_keep_their_place(page, top):
    page.go(f"{top}/threads.html")
    page.press("/", Keys.DOWN)
    assert page.texts(":focus") == titles(page)[:1]
    page.run("document.querySelector('#rows li:last-child a').focus()")
    page.press("j")
    shown = titles(page)
    assert (len(shown), page.texts(":focus")) == (45, shown[40:41])
    page.press(Keys.ENTER)
    page.wait_for("document.querySelector('.thread-head')")
    page.driver.back()
    page.driver.refresh()  # or the browser might only show the page that it kept
    assert titles(page) == shown

    page.go(f"{top}/threads/uploads.html")
    page.click("[aria-label='Link to entry 2']")
    page.press("j")
    assert page.texts(":focus") == ["#3"]
    page.press(Keys.TAB)
    assert page.texts(":focus") == ["Corrects entry 2"]
    page.press("j")
    assert page.texts(":focus") == ["#4"]
    page.press("kk")
    assert page.texts(":focus") == ["#2"]


def test_users_text_stays_text_and_fits_a_phone(page, top):
    page.resize(360)
    lists = ("index.html", "threads.html?q=onerror", "decisions.html")
    for name in (*lists, "threads/odd.html", "threads/prose.html"):
        page.go(f"{top}/{name}")
        assert "<script>window.ran=1</script>" in page.texts("main")[0], name
        assert page.texts("body :is(script, img, i, [onfocus])") == [], name
        links = page.run("[...document.links].map(link => link.href)")
        allowed = (top, "http://127.0.0.1:9/d.png", "https://example.invalid")
        assert all(link.startswith(allowed) for link in links), name
        overflows = "(one) => one.scrollWidth > one.clientWidth"
        assert not page.run(f"[...document.querySelectorAll('html, table')].some({overflows})"), (
            name
        )
        assert page.run("window.ran") is None, name
        if name == "threads/odd.html":
            assert page.texts(".timeline .prose")[-1] == TYPED
            assert page.run("document.querySelector('main section').id") == ("stands")
    cell = "document.querySelector('td + td')"
    assert page.run(f"{cell}.dataset.title") == "Second"
    assert page.run(f"getComputedStyle({cell}, '::before').content") != "none"


class CachingHost(SimpleHTTPRequestHandler):
    """As a CDN does, it keeps each asset that it has served, and lets the browser keep it too."""

    def do_GET(self):
        if "/assets/" not in self.path:
            return super().do_GET()
        file = Path(self.translate_path(self.path))
        body = self.server.kept.setdefault(self.path, file.read_bytes())
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        return self.wfile.write(body)


def test_a_republish_gets_past_caches(page, store, tmp_path):
    store.open("Queue")
    site = store.browse(tmp_path / "host/team")
    os.utime(Path(site.folder, "threads.html"), (time.time() - 60,) * 2)
    handler = partial(CachingHost, directory=tmp_path / "host")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.kept = {}
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            page.go(f"http://127.0.0.1:{server.server_port}/team/threads.html")
            assert titles(page) == ["Queue"]
            store.open("Retries")
            store.browse(site.folder)
            page.driver.refresh()
            assert sorted(titles(page)) == ["Queue", "Retries"]
            assert len(server.kept) == 5  # only the list has a new address
        finally:
            server.shutdown()
