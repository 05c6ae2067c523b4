import json
import re
import shutil
from collections import Counter
from datetime import timedelta
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from unittest.mock import patch

from gitthreads import Store, times
from gitthreads.ledger import Ledger
from tests.support.secrets import github_token, private_key


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.ids, self.addresses = Counter(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.ids.update(value for name, value in attributes if name == "id")
        self.addresses += [value for name, value in attributes if name in ("href", "src", "action")]


def words(site, name):
    html = Path(site.folder, name).read_text()
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def rows(site, name):
    """A list's rows, as its script has them."""
    script = Path(site.folder, f"assets/{name}.js").read_text()
    return json.loads(script[script.index("[") : script.rindex("]") + 1])


def assert_links_lead_somewhere(site):
    """Those of every page, of every row of the lists, and of every passage that a search shows."""
    top = Path(site.folder).resolve()
    pages = {path: Page(path.read_text()) for path in top.rglob("*.html")}
    for row in (*rows(site, "threads"), *rows(site, "decisions")):
        addresses = Page(row["html"]).addresses
        passages = [f"{addresses[0]}#{anchor}" for _, anchor in row["parts"]]
        pages[top / "threads.html"].addresses += addresses + passages
    for path, page in pages.items():
        assert max(page.ids.values()) == 1, (path, page.ids.most_common(1))
        for address in page.addresses:
            if not address.startswith(("http", "data:", "mailto:")):
                name, has_anchor, anchor = address.partition("#")
                target = (path.parent / name.partition("?")[0]).resolve() if name else path
                assert address and target.is_file(), (path, address)
                assert not has_anchor or anchor in pages[target].ids, (path, address)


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
            "Overdue Load test Was due 1 Jan 2020, 00:00 · not checked",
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
        "ledger.html": [
            "Give every call a timeout.",
            "3 findings before, 0 after",
            "in call 2",
            "threshold of 2 findings",
        ],
    }
    for name, phrases in expected.items():
        assert [phrase for phrase in phrases if phrase not in words(site, name)] == [], name
    waiting = words(site, f"threads/{project.get('Load test').id}.html")
    assert "Why sizes Due 1 Jan 2020" in waiting and "unknown" not in waiting


def test_the_summary_comes_first_and_folds_no_rule_or_changed_code(project):
    for number in range(7):
        project.append("uploads", f"Choice {number}.", type="decision")
    terms = {"applies_to": "src/", "forbid": r"\.read\("}
    project.append("uploads", "Stream it.", type="constraint", author="reviewer", **terms)
    project.append("uploads", "How old?", type="question")
    site = project.browse()
    assert_links_lead_somewhere(site)
    page = re.sub(r", \d+ \w+ \d{4}", "", words(site, "threads/uploads.html"))
    newest = " ".join(f"Choice {number}. Entry {number + 8}, tester" for number in (6, 5, 4, 3))
    assert page[: page.index("Seen at the café")].count(
        r"What stands Rules and constraints Stream it. Entry 15, reviewer Applies to src/ Forbids "
        rf"\.read\( Decisions {newest} Keep the timeout. Entry 1, tester infra/lb.tf:1 changed "
        "3 more Choice 2."
    )
    assert r"Stream it. Applies to src/ Forbids \.read\(" in words(site, "decisions.html")
    assert "1 question How old? Unanswered · Uploads time out" in words(site, "index.html")


def test_the_weeks_count_is_that_of_its_list_and_of_log(store):
    store.open("Queue")
    for hours, kind in ((169, "decision"), (167, "decision"), (2, "constraint"), (1, "dead-end")):
        with patch.object(times, "now", return_value=times.now() - timedelta(hours=hours)):
            store.append("queue", f"Said {hours} hours ago.", type=kind)
    site = store.browse()
    listed = [r for r in rows(site, "decisions") if "7d" in r["since"] and "decided" in r["type"]]
    assert len(listed) == len(store.log(type="decision", since="7d")) == 2
    assert 'type=decided&amp;since=7d"><b>2</b>' in Path(site.index).read_text()


def test_a_folder_has_the_decisions_that_why_gives(repo, store):
    for path in ("src/api/a.py", "src/ui/b.js", "docs/c.txt"):
        repo.write(path, "x\n")
    store.open("Layout")
    for place in ("src/", "src/api/a.py", "src/ui/b.js", "docs/"):
        store.append("layout", f"Cites {len(place)}", type="decision", files=[place])
    for glob in ("*.py", "src/ui/**"):
        store.append("layout", f"Holds {len(glob)}", type="constraint", applies_to=glob)
    listed = rows(store.browse(), "decisions")
    for folder, count in {"src/": 5, "src/api/": 3, "src/ui/": 3, "docs/": 1}.items():
        here = {row["name"].partition(" Layout")[0] for row in listed if folder in row["folder"]}
        assert here == {note.content for note in store.why(repo.path / folder).notes}
        assert len(here) == count


def test_the_ledger_page(repo, project):
    Ledger(project.repository).record("no-timeout", "infra/lb.tf", 2, thread="late")
    assert "Untested no-timeout" in (page := words(project.browse(), "ledger.html"))
    assert "4 findings before, 0 after" in page
    repo.write("agents.toml", "[patterns]\nthreshold = 0\n")
    page = words(project.browse(), "ledger.html")
    assert "agents.toml:2" in page and "fix the value" in page and "verify" not in page


def test_all_that_the_author_wrote_can_be_read_and_found(repo, store):
    repo.write(
        ".planning/threads/odd.md",
        "---\ntitle: Odd\nstatus: w1\nw2: [w3, {w4: w5}]\nupdated: 2026-01-02 (w6)\n# w7\n---\n"
        "# w8\n\nCreated: 2026-01-01 (w9)\n\n**Next steps:**\n- w10\n\n## w11\n\n## Notes\n\n"
        "<!-- w12 -->\n[w13](w14.py)\n\n[w15]: w16\n\n| a |\n|---|\n| `w17 | w18` |\n\n"
        "## Open questions w19\n\n- w20?\n\n## Sessions\n\n### Session 2026-01-01, w21\n\nw22\n",
    )
    entry = {"content": "w1", "w2": "w3"}
    thread = {"title": "J", "status": "w4", "w5": {"w6": 1}, "entries": [entry]}
    repo.write(".aether/data/threads/KT-001.json", json.dumps(thread))
    store.open("Plain", tags=["a"], context="Nothing else.")
    store.append("plain", "Why?", type="question")
    store.close("plain", "Because.")
    site = store.browse()
    assert_links_lead_somewhere(site)
    for name, count in (("odd", 22), ("KT-001", 6)):
        found = next(row for row in rows(site, "threads") if f"{name}.html" in row["html"])
        for text in (words(site, f"threads/{name}.html"), str(found["parts"])):
            assert {int(n) for n in re.findall(r"\bw(\d+)", text)} == set(range(1, count + 1))
    assert "File .planning/threads/plain.md As of" in words(site, "threads/plain.html")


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
        f"---\ntags: [{token}]\nkey: {token}\n---\n# Thread: {token}\n\n<!--\n{key}\n-->\n\n"
        f"| {escaped} |\n|---|\n| a |\n\n## Context\n\n{escaped} `{token}` "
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


def test_real_threads_build(repo, shared):
    for folder in shared.glob("corpus/*/.planning"):
        shutil.copytree(folder, repo.path / ".planning", dirs_exist_ok=True)
    site = Store.discover(repo.path, notify=print).browse()
    assert site.threads > 15
    assert_links_lead_somewhere(site)
    assert sum(map(int, re.findall(r"(\d+) questions? ", words(site, "index.html")))) == 12
    labels = {"thread", "slug", "title", "status", "created", "updated", "opened", "date", "x"}
    for path in (repo.path / ".planning/threads").glob("*.md"):
        if path.name == "INDEX.md":
            continue
        page = words(site, f"threads/{path.stem}.html").lower()
        written = set(re.findall(r"[^\W\d_]+", re.sub(r"```\w+", "", path.read_text().lower())))
        assert [word for word in written - labels if word not in page] == [], path.name
