import re
import shutil
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest

from gitthreads import Store
from gitthreads.site.links import SiteLinks
from gitthreads.site.markdown import Markdown
from tests.support.secrets import github_token, private_key


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.addresses = set(), []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.ids |= {value for name, value in attributes if name == "id"}
        self.addresses += [value for name, value in attributes if name in ("href", "src")]


def words(site, name):
    html = Path(site.folder, name).read_text()
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def assert_links_lead_somewhere(site):
    pages = {path: Page(path) for path in Path(site.folder).resolve().rglob("*.html")}
    for path, page in pages.items():
        for address in page.addresses:
            if not address.startswith(("http", "data:", "mailto:")):
                name, _, anchor = address.partition("#")
                target = (path.parent / name.partition("?")[0]).resolve() if name else path
                assert target.is_file(), (path, address)
                assert not anchor or anchor in pages[target].ids, (path, address)


def test_the_pages_say_what_stands(repo, project):
    before = repo.git("status", "--porcelain", "--ignored")
    site = project.browse()
    assert repo.git("status", "--porcelain", "--ignored") == before
    assert not (repo.path / "ran").exists()
    assert (site.threads, site.problems) == (3, [])
    assert_links_lead_somewhere(site)
    expected = {
        "index.html": [
            "4 need attention",
            "Overdue Load test Was due 1 Jan 2020",
            "Disagreement The proxy is at fault.",
            "Code changed Keep the timeout. infra/lb.tf:1",
            "Due a rule open-file",
            "Try chunks.",
            "2 decided in 7 days",
        ],
        "threads/uploads.html": [
            "Corrected by entry 3",
            "Corrects entry 2",
            "Answered by entry 6",
            "infra/lb.tf:1 changed",
            "Mentioned in Rate limits",
        ],
        "decisions.html": ["Never raise it. src/api/limits.py:1 current", "src/ 1 api/ 1"],
        "ledger.html": ["Give every call a timeout.", "3 findings before, 0 after", "in call 2"],
    }
    for name, phrases in expected.items():
        assert [phrase for phrase in phrases if phrase not in words(site, name)] == [], name


def test_a_badge_is_set_apart_from_the_words_after_it(store):
    store.open("Queue")
    store.append("queue", "Use Redis.", type="decision")
    folder = Path(store.browse().folder)
    assert re.search(r"In progress</span>\s+Opened", (folder / "threads/queue.html").read_text())
    assert re.search(r"Decision</span>\s+<a", (folder / "decisions.html").read_text())


def test_an_empty_repository_says_what_to_type(store):
    site = store.browse()
    for name in ("index", "threads", "decisions", "ledger"):
        assert re.search(
            r"No \w+ yet .* gitthreads (open|append|ledger)", words(site, f"{name}.html")
        )


def test_fragments_are_shown(store):
    store.init(fragments=True)
    store.open("Queue")
    store.commit()
    store.append("queue", "Written apart.", type="decision")
    assert "Written apart." in words(store.browse(), "threads/queue.html")


def test_no_file_holds_a_secret(repo, store, stores_secrets):
    token, key = github_token(), private_key()
    escaped = token.replace("_", "\\_")
    repo.write(
        f".planning/threads/{token}.md",
        f"---\ntags: [{token}]\n---\n# Thread: {token}\n\n## Context\n\n{escaped} `{token}` "
        f"[a](https://example.invalid/{escaped}) ![{token}](x)\n\n## Decisions\n\n{key}\n\n"
        f"- Use {'long ' * 23}{token}\n\n## Sessions\n\n### Session 2026-01-01\n\n"
        f"- **next** (2026-01-01T00:00:00Z, {token}): Rotate {token}\n",
    )
    files = [path for path in Path(store.browse().folder).rglob("*") if path.is_file()]
    written = "".join(f"{path.name}{path.read_text()}" for path in files)
    assert "Rotate [secret]" in written
    assert token[4:14] not in written
    assert key.split("\n")[1][:20] not in written


def test_every_thread_has_a_page_of_its_own(repo, store):
    names = ["a b", "a-b", "A-b", "日本", "_x", "q?#%", "index", "sub/a-b"]
    for name in names:
        repo.write(f".planning/threads/{name}.md", "# Thread: Same\n\nSee [it](a%20b.md).\n")
    site = store.browse()
    pages = {path.name.lower() for path in Path(site.folder, "threads").iterdir()}
    assert len(pages) == site.threads == len(store.list("all")) >= len(names) - 1
    assert_links_lead_somewhere(site)


@pytest.mark.parametrize(
    "text", ["Plain, with 1 > 0.", "Two  spaces ", "Wow! #1 - a | b", 'Say "it" = so', "é\tb"]
)
def test_the_shortcut_for_plain_text_agrees_with_the_parser(store, text):
    thread = store.open("Any")
    markdown = Markdown(SiteLinks([thread]))
    parsed = markdown.block(f"\n{text}", thread)
    assert str(markdown.block(text, thread)).replace(" </p>", "</p>") == parsed.strip()


def test_real_threads_build(repo, shared):
    for folder in shared.glob("corpus/*/.planning"):
        shutil.copytree(folder, repo.path / ".planning", dirs_exist_ok=True)
    site = Store.discover(repo.path, notify=print).browse()
    assert site.threads > 15
    assert_links_lead_somewhere(site)
